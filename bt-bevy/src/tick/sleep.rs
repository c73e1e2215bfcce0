//! Detects when an entity that a sleeping agent refers to is despawned.
//!
//! Bevy does not count despawns, and its hooks and observers run only for entities with a given component.
//! So a sleeping agent keeps a list of the entities that it refers to, and each frame checks their
//! generations. That is far cheaper than searching its variables, and other despawns cost it nothing.

use std::cell::RefCell;

use bevy_ecs::entity::Entities;
use bevy_ecs::prelude::*;
use bt_core::{Agent, Fault, Host, Schedule};

use crate::ToBevy;
use crate::host::is_alive;

/// The state of a [`Behavior`](crate::Behavior) that is scheduled.
#[derive(Default)]
pub(crate) struct Scheduled {
    pub schedule: Schedule,
    /// The entities that the last sweep found. Most agents hold one, which needs no allocation.
    first: Option<Entity>,
    #[expect(clippy::box_collection, reason = "each byte of a `Behavior` slows every frame")]
    others: Option<Box<Vec<Entity>>>,
}

impl Scheduled {
    #[inline(always)]
    pub(super) fn holds_only_living(&self, entities: &Entities) -> bool {
        self.first.is_none_or(|first| {
            entities.contains(first)
                && self.others.as_ref().is_none_or(|others| all_live(others, entities))
        })
    }

    /// For an agent that is asleep, paused or stopped, sets references to despawned entities to null and
    /// lists the others. Returns `true` if it referred to a despawned entity. `found` is scratch space.
    #[inline]
    pub(super) fn sweep(
        &mut self,
        agent: &mut Agent,
        liveness: &Liveness,
        found: &mut Vec<Entity>,
    ) -> bool {
        if !(self.schedule.is_asleep() || agent.is_paused() || agent.is_stopped()) {
            // Its next tick does this.
            self.first = None;
            return false;
        }
        let has_lost_entity = !self.holds_only_living(liveness.entities);
        found.clear();
        let mut host = Recorder { liveness, found: RefCell::new(found) };
        agent.forget_dead(&mut host);
        let count = host.found.borrow().len();
        if count > 0 {
            // The list starts with the entities in all the globals. Remove them, since the agent has its own
            // copies of the globals that it uses.
            agent.globals().forget_dead(&host);
            let (all, of_globals) = found.split_at(count);
            let skipped = if all.starts_with(of_globals) { of_globals.len() } else { 0 };
            found.truncate(count);
            found.drain(..skipped);
        }
        self.first = found.pop();
        if found.is_empty() {
            self.others = None;
        } else {
            Vec::clone_from(self.others.get_or_insert_default(), found);
        }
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

/// The part of a world that a poll needs.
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
