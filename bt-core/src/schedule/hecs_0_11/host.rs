use std::any::TypeId;

use hecs::World;

use super::stamp;
use crate::{Entity, Fault, Host, LogLine, Request, RequestMut, Schedule};

/// A world as a [`Host`], for agents that are kept outside it.
pub struct WorldHost<'a, G: ?Sized = dyn Host + 'a> {
    pub(super) world: &'a World,
    pub(super) id: u64,
    /// Whether the [`Schedule`]s are borrowed, so that hecs would panic if a node asked for one.
    lends_schedules: bool,
    game: &'a mut G,
}

impl<'a> WorldHost<'a> {
    /// Components come from `world`. Resources come from `game`, which also receives faults and log lines.
    pub fn new(world: &'a mut World, game: &'a mut dyn Host) -> Self {
        WorldHost { id: stamp::id_of(world), world, lends_schedules: false, game }
    }
}

impl<'a> WorldHost<'a, dyn Host + Sync + 'a> {
    /// [`WorldHost::new`] for a game that threads can share, as a parallel tick needs:
    /// `manager.tick_parallel(dt, &mut WorldHost::new_sync(&mut world, &mut game))`.
    pub fn new_sync(world: &'a mut World, game: &'a mut (dyn Host + Sync)) -> Self {
        WorldHost { id: stamp::id_of(world), world, lends_schedules: false, game }
    }
}

impl<'a, G: ?Sized> WorldHost<'a, G> {
    pub(super) fn with_schedules_lent(self) -> Self {
        WorldHost { lends_schedules: true, ..self }
    }

    #[inline]
    fn entity(&self, entity: Entity) -> Option<hecs::EntityRef<'a>> {
        self.world.entity(entity.try_into().ok()?).ok()
    }
}

impl<G: ?Sized> std::fmt::Debug for WorldHost<'_, G> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("WorldHost").finish_non_exhaustive()
    }
}

impl<G: Host + ?Sized> Host for WorldHost<'_, G> {
    fn component<'w>(&'w self, entity: Entity, request: &mut Request<'w>) {
        if !self.lends_schedules || request.wanted() != TypeId::of::<Schedule>() {
            request.in_hecs = self.entity(entity);
        }
    }

    fn component_mut<'w>(&'w mut self, entity: Entity, request: &mut RequestMut<'w>) {
        if self.lends_schedules && request.wanted() == TypeId::of::<Schedule>() {
            request.refuse("the agents are being ticked");
        } else {
            request.in_hecs = self.entity(entity);
        }
    }

    fn resource<'w>(&'w self, request: &mut Request<'w>) {
        self.game.resource(request);
    }

    fn resource_mut<'w>(&'w mut self, request: &mut RequestMut<'w>) {
        self.game.resource_mut(request);
    }

    fn is_alive(&self, entity: Entity) -> bool {
        entity.try_into().is_ok_and(|entity| self.world.contains(entity))
    }

    fn world_id(&self) -> Option<u64> {
        Some(self.id)
    }

    fn despawn_count(&self) -> Option<u64> {
        self.game.despawn_count()
    }

    fn fault(&mut self, fault: Fault) {
        self.game.fault(fault);
    }

    fn log(&mut self, line: LogLine) {
        self.game.log(line);
    }
}
