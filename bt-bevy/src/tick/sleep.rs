//! Notices when an entity that a sleeper holds is despawned.
//!
//! Bevy counts no despawns, and its hooks and observers hear only of entities that have a given
//! component. So a sleeper keeps a list of the entities that it holds, and each frame compares their
//! generations. That is far cheaper than a search of its variables, and other despawns cost it nothing.

use std::cell::RefCell;

use bevy_ecs::entity::Entities;
use bevy_ecs::prelude::*;
use bt_core::{Agent, Fault, Host, Schedule};

use crate::ToBevy;
use crate::host::is_alive;

/// What a [`Behavior`](crate::Behavior) has once it is scheduled.
#[derive(Default)]
pub(crate) struct Scheduled {
    pub schedule: Schedule,
    /// The entities that the last sweep found. Most agents hold one, which needs no allocation.
    first: Option<Entity>,
    others: Vec<Entity>,
}

impl Scheduled {
    #[inline(always)]
    pub(super) fn holds_only_living(&self, entities: &Entities) -> bool {
        self.first.is_none_or(|first| {
            entities.contains(first) && (self.others.is_empty() || all_live(&self.others, entities))
        })
    }

    /// Sets a resting agent's references to despawned entities to null, and lists the others. Returns
    /// whether it held a despawned one.
    #[inline]
    pub(super) fn sweep(&mut self, agent: &mut Agent, liveness: &Liveness) -> bool {
        if !(self.schedule.is_asleep() || agent.is_paused() || agent.is_stopped()) {
            // Its next tick does this.
            self.first = None;
            return false;
        }
        let has_lost_entity = !self.holds_only_living(liveness.entities);
        self.others.clear();
        let mut host = Recorder { liveness, found: RefCell::new(&mut self.others) };
        agent.forget_dead(&mut host);
        let count = host.found.borrow().len();
        if count > 0 {
            // That began with all the globals, used or not. The agent has copies of those that it uses.
            agent.globals().forget_dead(&host);
            let (all, of_globals) = self.others.split_at(count);
            let skipped = if all.starts_with(of_globals) { of_globals.len() } else { 0 };
            self.others.truncate(count);
            self.others.drain(..skipped);
        }
        self.first = self.others.pop();
        has_lost_entity
    }
}

#[inline(never)]
fn all_live(held: &[Entity], entities: &Entities) -> bool {
    held.iter().all(|entity| entities.contains(*entity))
}

/// Tells the scheduler not to search sleepers for despawned entities.
pub(super) struct NoDespawns;

impl Host for NoDespawns {
    fn despawn_count(&self) -> Option<u64> {
        Some(0)
    }

    // A step that the scheduler refuses is reported by each agent's own tick.
    fn fault(&mut self, _: Fault) {}
}

/// As much of a world as a poll needs.
pub(super) struct Liveness<'w> {
    pub entities: &'w Entities,
    pub shown_id: Option<u64>,
}

impl Host for Liveness<'_> {
    fn is_alive(&self, entity: bt_core::Entity) -> bool {
        is_alive(self.entities, entity)
    }

    fn world_id(&self) -> Option<u64> {
        self.shown_id
    }
}

/// Lists the living entities that it is asked about.
struct Recorder<'a> {
    liveness: &'a Liveness<'a>,
    found: RefCell<&'a mut Vec<Entity>>,
}

impl Host for Recorder<'_> {
    fn is_alive(&self, entity: bt_core::Entity) -> bool {
        let is_alive = self.liveness.is_alive(entity);
        if is_alive {
            self.found.borrow_mut().push(entity.to_bevy());
        }
        is_alive
    }

    fn world_id(&self) -> Option<u64> {
        self.liveness.world_id()
    }

    // An agent from another world gets a turn, and its tick reports that.
    fn fault(&mut self, _: Fault) {}
}
