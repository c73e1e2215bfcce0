use hecs::World;

use super::stamp;
use crate::node::host::in_hecs::{Components, Rows};
use crate::{Agent, Entity, Fault, Host, LogLine, Request, RequestMut, Schedule};

/// A [`Host`] backed by a hecs world, for agents that are stored outside that world.
pub struct WorldHost<'a, G: ?Sized = dyn Host + 'a> {
    pub(super) components: Components<'a>,
    pub(super) id: u64,
    game: &'a mut G,
}

impl<'a> WorldHost<'a> {
    /// Creates a host. Components come from `world`. Resources come from `game`, which also
    /// receives faults and log lines.
    pub fn new(world: &'a mut World, game: &'a mut dyn Host) -> Self {
        WorldHost::of(world, game)
    }
}

impl<'a> WorldHost<'a, dyn Host + Sync + 'a> {
    /// Like [`WorldHost::new`], but for a game that threads can share, as a parallel tick requires:
    /// `manager.tick_parallel(dt, &mut WorldHost::new_sync(&mut world, &mut game))`.
    pub fn new_sync(world: &'a mut World, game: &'a mut (dyn Host + Sync)) -> Self {
        WorldHost::of(world, game)
    }
}

impl<'a, G: ?Sized> WorldHost<'a, G> {
    fn of(world: &'a mut World, game: &'a mut G) -> Self {
        WorldHost {
            id: stamp::id_of(world),
            components: Components::new::<Agent, Schedule>(world),
            game,
        }
    }
}

impl<G: ?Sized> std::fmt::Debug for WorldHost<'_, G> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("WorldHost").finish_non_exhaustive()
    }
}

impl<G: Host + ?Sized> Host for WorldHost<'_, G> {
    fn component<'w>(&'w self, entity: Entity, request: &mut Request<'w>) {
        self.components.read(entity, request);
    }

    fn component_mut<'w>(&'w mut self, entity: Entity, request: &mut RequestMut<'w>) {
        self.components.write(entity, request);
    }

    fn resource<'w>(&'w self, request: &mut Request<'w>) {
        self.game.resource(request);
    }

    fn resource_mut<'w>(&'w mut self, request: &mut RequestMut<'w>) {
        self.game.resource_mut(request);
    }

    fn is_alive(&self, entity: Entity) -> bool {
        self.components.contains(entity)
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

/// A [`WorldHost`] that knows the row of the agent that is being ticked.
pub(super) struct RowHost<'r, 'a> {
    pub host: WorldHost<'a>,
    pub rows: &'r Rows<'a>,
}

impl Host for RowHost<'_, '_> {
    fn component<'w>(&'w self, entity: Entity, request: &mut Request<'w>) {
        self.rows.read(&self.host.components, entity, request);
    }

    fn component_mut<'w>(&'w mut self, entity: Entity, request: &mut RequestMut<'w>) {
        self.rows.write(&mut self.host.components, entity, request);
    }

    fn resource<'w>(&'w self, request: &mut Request<'w>) {
        self.host.resource(request);
    }

    fn resource_mut<'w>(&'w mut self, request: &mut RequestMut<'w>) {
        self.host.resource_mut(request);
    }

    fn is_alive(&self, entity: Entity) -> bool {
        self.host.is_alive(entity)
    }

    fn world_id(&self) -> Option<u64> {
        self.host.world_id()
    }

    fn despawn_count(&self) -> Option<u64> {
        self.host.despawn_count()
    }

    fn fault(&mut self, fault: Fault) {
        self.host.fault(fault);
    }

    fn log(&mut self, line: LogLine) {
        self.host.log(line);
    }
}
