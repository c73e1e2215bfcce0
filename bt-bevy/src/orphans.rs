//! Agents whose component was replaced.
//!
//! Whether such an agent is halted depends on what replaced it. After a load, halting it would release
//! what the loaded nodes still hold, such as a tag or a token. No hook sees both the old and the new value,
//! or a write in place. So a dropped component leaves its agent here, and the next hook or tick decides.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy_asset::Handle;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bt_core::Agent;

use crate::behavior::Origin;
use crate::host::WorldHost;
use crate::{Behavior, ToBevy, ToBt, TreeAsset};

/// Each agent is kept with its tree's handle, so that loading a save does not unload the tree.
#[derive(Resource, Clone, Default)]
pub(crate) struct Orphans(Arc<Mutex<Vec<Orphan>>>);

type Orphan = (Agent, Handle<TreeAsset>);

impl Orphans {
    fn lock(&self) -> MutexGuard<'_, Vec<Orphan>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Behavior {
    fn drop(&mut self) {
        if let (Some(agent), Some(orphans)) = (self.agent.take(), &self.rare.orphans) {
            orphans.lock().push((agent, self.tree().clone()));
        }
    }
}

impl Behavior {
    /// Returns `true` if it holds a saved state of this entity and has not ticked since.
    pub(crate) fn is_restored(&self, entity: Entity) -> bool {
        match self.rare.setup.origin {
            Origin::Game => false,
            Origin::Copy => self.agent().is_some_and(|agent| agent.entity() == entity.to_bt()),
            Origin::Save => true,
        }
    }
}

pub(crate) fn halt_on_insert(world: DeferredWorld, _: HookContext) {
    if world.get_resource::<Orphans>().is_some_and(|orphans| !orphans.lock().is_empty()) {
        let mut host = WorldHost::new(world);
        host.halt_orphans();
        host.finish();
    }
}

impl WorldHost<'_> {
    pub fn halt_orphans(&mut self) {
        let orphans =
            self.world.get_resource::<Orphans>().map(|it| std::mem::take(&mut *it.lock()));
        for (mut agent, _tree) in orphans.into_iter().flatten() {
            self.retire(agent.entity().to_bevy(), &mut agent);
        }
    }

    /// Halts an agent that was replaced, unless a saved state replaced it.
    pub fn retire(&mut self, entity: Entity, agent: &mut Agent) {
        if self.world.get::<Behavior>(entity).is_some_and(|new| new.is_restored(entity)) {
            self.load_tree(entity);
        } else {
            self.halt(agent);
            self.collect_events(agent, entity);
        }
    }
}
