//! Syncs an agent with its tree, its entity and its mirrors before a tick.

use bevy_ecs::prelude::*;
use bt_core::Agent;

use super::{Behaviors, behavior};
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

impl WorldHost<'_> {
    #[inline(never)]
    pub(super) fn prepare(
        &mut self,
        entity: Entity,
        revision: u64,
        behaviors: &Behaviors,
    ) -> Option<Mut<'_, Behavior>> {
        let world = self.id;
        let mut held = behavior(entity, behaviors, self)?.into_inner();
        let (shown_id, has_moved) = (held.enter(world), held.has_moved(entity));
        if has_moved {
            // It may have fallen asleep under another agent's schedule.
            held.agent.iter_mut().for_each(wake);
        }
        if held.synced != revision || has_moved {
            self.shown_id = shown_id;
            self.sync(entity);
            held = behavior(entity, behaviors, self)?.into_inner();
        }
        let mut lent = None;
        if held.has_mirrors
            && let Some(agent) = held.lend_agent(&mut lent)
        {
            let mut mirrors = std::mem::take(&mut held.rare.mirrors);
            let holder = self.world.entity(entity);
            let problems = mirrors.iter_mut().filter_map(|mirror| mirror.copy(holder, agent).err());
            let problems = problems.collect();
            held = behavior(entity, behaviors, self)?.into_inner();
            (held.agent, held.is_lent, held.rare.mirrors) = (lent, false, mirrors);
            self.report_setup(entity, problems);
        }
        behavior(entity, behaviors, self)
    }
}

fn wake(agent: &mut Agent) {
    if !agent.is_paused() {
        agent.pause();
        agent.resume();
    }
}
