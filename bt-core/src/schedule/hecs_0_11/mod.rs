//! Runs agents that are [`Agent`] components in a `hecs::World`. Requires the feature `hecs-0-11`.
//!
//! ```
//! use bt_core::hecs_0_11::{despawn, tick_all};
//! use bt_core::prelude::*;
//!
//! struct Health(f64);
//!
//! /// Heals a point a second.
//! #[node_executor(action)]
//! fn rest(ctx: &Context, #[component] health: &mut Health) -> Status {
//!     health.0 += ctx.dt();
//!     Status::Running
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

mod host;
mod stamp;

use hecs::{NoSuchEntity, World};
use host::RowHost;
pub use host::WorldHost;

use crate::node::host::in_hecs::Rows;
use crate::vm::{Step, tick_each};
use crate::{Agent, Entity, FromValue, Host, Referrer, Schedule, Scheduler, Value, ValueType};

/// Ticks every [`Agent`] in the world. Each agent's entity is set to the one that it is a component
/// of.
///
/// `game` offers the resources, and receives faults and log lines. `&mut ()` offers none.
pub fn tick_all(world: &mut World, dt: f64, game: &mut dyn Host) {
    let host = WorldHost::new(world, game);
    let (rows, id) = (&Rows::new(&host.components), host.id);
    let mut query = host.components.query::<(hecs::Entity, &mut Agent)>();
    let (mut agents, step) = (query.iter(), Step::new(dt).ok());
    tick_each::<false>(
        step.unwrap_or_default(),
        &mut RowHost { host, rows },
        None,
        #[inline(always)]
        |host| loop {
            let (entity, agent) = agents.next()?;
            rows.step_to(entity);
            agent.set_entity(entity.into());
            if step.is_some() && agent.is_active() && agent.world() == Some(id) {
                return Some((agent, 0));
            }
            agent.tick_alone(dt, host);
        },
    );
}

/// Ticks only the agents that are due. This is [`tick_all`] with sleep, lower tick rates and a
/// frame cap.
///
/// An agent's [`Schedule`] is a component of the same entity, and is added if it is missing.
/// Implement [`Host::despawn_count`] for `game` to avoid checking the entity references of sleeping
/// agents in every frame.
///
/// # Examples
///
/// ```
/// # use bt_core::prelude::*;
/// use bt_core::{Schedule, Scheduler, hecs_0_11::tick_scheduled};
///
/// let tree = bt_nodes::library().load_str(r#"{ "root": { "type": "Idle" } }"#)?;
/// let (mut world, mut scheduler) = (hecs::World::new(), Scheduler::new());
/// let guard = world.spawn((Agent::new(&tree),));
/// world.spawn((Agent::new(&tree), Schedule::every(4))); // far away
///
/// tick_scheduled(&mut world, &mut scheduler, 1.0 / 60.0, &mut ());
/// assert!(world.get::<&Schedule>(guard)?.is_asleep());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn tick_scheduled(world: &mut World, scheduler: &mut Scheduler, dt: f64, game: &mut dyn Host) {
    add_schedules(world);
    let host = WorldHost::new(world, game);
    let rows = &Rows::new(&host.components);
    let mut query = host.components.query::<(hecs::Entity, &mut Agent, &mut Schedule)>();
    let agents = query.iter().inspect(|(entity, ..)| rows.step_to(*entity)).map(as_its_entity);
    scheduler.tick(dt, &mut RowHost { host, rows }, agents);
}

/// Like [`tick_scheduled`], but on the threads of rayon's current pool. Nodes can read components
/// but not write them. See [`Scheduler::tick_parallel`].
#[cfg(feature = "parallel")]
pub fn tick_parallel(
    world: &mut World,
    scheduler: &mut Scheduler,
    dt: f64,
    game: &mut (dyn Host + Sync),
) {
    add_schedules(world);
    let mut host = WorldHost::new_sync(world, game);
    let mut query = host.components.query::<(hecs::Entity, &mut Agent, &mut Schedule)>();
    scheduler.tick_parallel(dt, &mut host, query.iter().map(as_its_entity));
}

#[inline]
fn as_its_entity<'q>(
    (entity, agent, schedule): (hecs::Entity, &'q mut Agent, &'q mut Schedule),
) -> (&'q mut Agent, &'q mut Schedule) {
    agent.set_entity(entity.into());
    (agent, schedule)
}

fn add_schedules(world: &mut World) {
    let lacking = world.query_mut::<hecs::Entity>().with::<&Agent>().without::<&Schedule>();
    for entity in lacking.into_iter().collect::<Vec<_>>() {
        // The query has just returned the entity, so this cannot fail.
        _ = world.insert_one(entity, Schedule::new());
    }
}

/// Halts an entity's running nodes while they can still access its components, and then despawns
/// it.
///
/// Returns the entity's agent, if it had one, so that its last events can be drained.
///
/// # Errors
///
/// Returns an error if the entity does not exist.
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

/// Halts every agent, and despawns every entity. Use it in place of `World::clear` between levels.
///
/// `World::clear` reuses entity ids, so a global or an agent outside the world would refer to the
/// next level's entities. After this function, such references become null.
///
/// ```
/// let mut world = hecs::World::new();
/// let old = world.spawn(("guard",));
/// bt_core::hecs_0_11::clear(&mut world, &mut ());
/// assert_ne!(world.spawn(("chest",)), old);
/// ```
pub fn clear(world: &mut World, game: &mut dyn Host) {
    let mut host = WorldHost::new(world, game);
    for (entity, agent) in host.components.query::<(hecs::Entity, &mut Agent)>().iter() {
        agent.set_entity(entity.into());
        agent.stop(&mut host);
    }
    for entity in world.iter().map(|entity| entity.entity()).collect::<Vec<_>>() {
        // The world has just listed the entity, so this cannot fail.
        _ = world.despawn(entity);
    }
}

/// Returns the variables that refer to `entity`, in the world's agents and their globals.
pub fn referrers(world: &World, entity: hecs::Entity) -> Vec<Referrer<hecs::Entity>> {
    Referrer::find(entity.into(), world.query::<(hecs::Entity, &Agent)>().iter(), None)
}

impl From<hecs::Entity> for Entity {
    #[inline]
    fn from(entity: hecs::Entity) -> Self {
        Entity::from_bits(entity.to_bits().get())
    }
}

impl TryFrom<Entity> for hecs::Entity {
    type Error = NoSuchEntity;

    #[inline]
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
