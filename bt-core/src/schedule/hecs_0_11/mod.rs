//! Agents in a `hecs::World`, as [`Agent`] components. It needs the feature `hecs-0-11`.
//!
//! ```
//! use bt_core::hecs_0_11::{despawn, tick_all};
//! use bt_core::prelude::*;
//!
//! struct Health(f64);
//!
//! /// Heals a point a second.
//! #[node_executor(action)]
//! fn rest(ctx: &mut Context) -> NodeResult {
//!     let healed = ctx.dt();
//!     ctx.component_mut::<Health>()?.0 += healed;
//!     Ok(Status::Running)
//! }
//!
//! let mut library = Library::new(Registry::new());
//! library.registry_mut().discover();
//! let tree = library.load_str(r#"{ "root": { "type": "Rest" } }"#)?;
//!
//! let mut world = hecs::World::new();
//! let guard = world.spawn((Agent::new(&tree), Health(10.0)));
//! tick_all(&mut world, 0.5, &mut ());
//! assert_eq!(world.get::<&Health>(guard)?.0, 10.5);
//! despawn(&mut world, guard, &mut ())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod stamp;

use std::any::TypeId;

use hecs::{NoSuchEntity, World};

use crate::{
    Agent, Entity, Fault, FromValue, Host, LogLine, Referrer, Request, RequestMut, Value, ValueType,
};

/// Ticks every [`Agent`] in the world, each as the entity that holds it.
///
/// `game` offers the resources, and hears of faults and log lines. `&mut ()` offers none.
pub fn tick_all(world: &mut World, dt: f64, game: &mut dyn Host) {
    let mut host = WorldHost::new(world, game);
    for (entity, agent) in host.world.query::<(hecs::Entity, &mut Agent)>().iter() {
        agent.mind.entity = entity.into();
        agent.tick(dt, &mut host);
    }
}

/// Halts an entity's running nodes while they can still reach its components, and despawns it.
///
/// Gives its agent, if it had one, from which the last events can be drained.
pub fn despawn(
    world: &mut World,
    entity: hecs::Entity,
    game: &mut dyn Host,
) -> Result<Option<Agent>, NoSuchEntity> {
    let mut agent = world.remove_one::<Agent>(entity).ok();
    if let Some(agent) = &mut agent {
        agent.stop(&mut WorldHost::new(world, game));
    }
    world.despawn(entity).map(|()| agent)
}

/// Lists who refers to an entity, among the world's agents and their globals.
pub fn referrers(world: &World, entity: hecs::Entity) -> Vec<Referrer<hecs::Entity>> {
    Referrer::find(entity.into(), world.query::<(hecs::Entity, &Agent)>().iter(), None)
}

/// A world as a [`Host`], for agents that are kept outside it.
pub struct WorldHost<'a> {
    world: &'a World,
    id: u64,
    game: &'a mut dyn Host,
}

impl<'a> WorldHost<'a> {
    /// Components come from `world`. Resources come from `game`, which also hears of faults and log lines.
    pub fn new(world: &'a mut World, game: &'a mut dyn Host) -> Self {
        WorldHost { id: stamp::id_of(world), world, game }
    }

    fn entity(&self, entity: Entity) -> Option<hecs::EntityRef<'a>> {
        self.world.entity(entity.try_into().ok()?).ok()
    }
}

opaque_debug!(WorldHost<'_>);

impl Host for WorldHost<'_> {
    fn component<'w>(&'w self, entity: Entity, request: &mut Request<'w>) {
        // `tick_all` has borrowed the agents, and hecs would panic.
        if request.wanted() != TypeId::of::<Agent>() {
            request.in_hecs = self.entity(entity);
        }
    }

    fn component_mut<'w>(&'w mut self, entity: Entity, request: &mut RequestMut<'w>) {
        if request.wanted() == TypeId::of::<Agent>() {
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

    fn fault(&mut self, fault: Fault) {
        self.game.fault(fault);
    }

    fn log(&mut self, line: LogLine) {
        self.game.log(line);
    }
}

impl From<hecs::Entity> for Entity {
    fn from(entity: hecs::Entity) -> Self {
        Entity::from_bits(entity.to_bits().get())
    }
}

impl TryFrom<Entity> for hecs::Entity {
    type Error = NoSuchEntity;

    fn try_from(entity: Entity) -> Result<Self, NoSuchEntity> {
        hecs::Entity::from_bits(entity.to_bits()).ok_or(NoSuchEntity)
    }
}

impl From<hecs::Entity> for Value {
    fn from(entity: hecs::Entity) -> Self {
        Entity::from(entity).into()
    }
}

impl FromValue for hecs::Entity {
    const TYPE: ValueType = ValueType::Entity;

    fn from_value(value: &Value) -> Option<Self> {
        value.to::<Entity>()?.try_into().ok()
    }
}
