//! Syncs an agent with its tree, its entity and its mirrors before a tick.

use bevy_ecs::prelude::*;
use bt_core::Agent;

use super::Row;
use crate::host::WorldHost;
use crate::{Behavior, ToBt};

impl Behavior {
    /// Returns whether [`WorldHost::prepare`] has nothing to do.
    #[inline(always)]
    pub(super) fn is_ready(&self, entity: Entity, revision: u64) -> bool {
        self.synced == revision && !self.has_mirrors && !self.has_moved(entity)
    }

    #[inline(always)]
    fn has_moved(&self, entity: Entity) -> bool {
        self.agent().is_some_and(|agent| agent.entity() != entity.to_bt())
    }
}

impl<'w> WorldHost<'w> {
    #[inline(always)]
    pub(super) fn prepare(&mut self, row: Row<'w>, revision: u64) {
        if !row.behavior(self).is_ready(row.entity, revision) {
            self.sync_and_mirror(row, revision);
        }
    }

    #[inline(never)]
    fn sync_and_mirror(&mut self, row: Row<'w>, revision: u64) {
        let (world, entity) = (self.id, row.entity);
        row.mark_changed(self);
        let mut held = row.behavior(self);
        let (shown_id, has_moved) = (held.enter(world), held.has_moved(entity));
        if has_moved {
            // It may have fallen asleep under another agent's schedule.
            held.agent.iter_mut().for_each(wake);
        }
        if held.synced != revision || has_moved {
            self.shown_id = shown_id;
            self.sync(entity);
            held = row.behavior(self);
        }
        if held.has_mirrors
            && let Some(mut agent) = held.lend_agent()
        {
            let mut mirrors = std::mem::take(&mut held.rare.mirrors);
            let holder = self.world.entity(entity);
            let problems =
                mirrors.iter_mut().filter_map(|mirror| mirror.copy(holder, &mut agent).err());
            let problems = problems.collect();
            held = row.behavior(self);
            (held.agent, held.is_lent, held.rare.mirrors) = (Some(agent), false, mirrors);
            self.report_setup(entity, problems);
        }
    }
}

fn wake(agent: &mut Agent) {
    if !agent.is_paused() {
        agent.pause();
        agent.resume();
    }
}
