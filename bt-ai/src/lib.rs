//! Game AI systems for behavior trees: senses that write blackboard variables, environment queries
//! that choose where to stand, abilities that start by tag, and status tags that abort branches.
//!
//! Each system works on plain data, independently and with any engine. The nodes access them
//! through the [`Host`](bt_core::Host): the [`Scene`] as a resource, and [`Tags`], [`Abilities`]
//! and [`Motion`] as components. z is up [by default](Scene::set_up_axis), and angles are in
//! degrees.
//!
//! ```
//! use bt_ai::{Body, Kit, Motion, Scene, Tags, Team};
//! use bt_core::{Agent, Entity, Host, Request, RequestMut, Vec3};
//!
//! #[derive(Default)]
//! struct World { scene: Scene, tags: Tags, motion: Motion }
//!
//! impl Host for World {
//!     fn resource<'w>(&'w self, request: &mut Request<'w>) {
//!         request.offer(&self.scene);
//!     }
//!     fn component<'w>(&'w self, _: Entity, request: &mut Request<'w>) {
//!         request.offer(&self.tags).offer(&self.motion);
//!     }
//!     fn component_mut<'w>(&'w mut self, _: Entity, request: &mut RequestMut<'w>) {
//!         request.offer(&mut self.tags).offer(&mut self.motion);
//!     }
//! }
//!
//! let (mut kit, mut library) = (Kit::new(), bt_nodes::library());
//! let chasing = kit.tags_mut().declare("Status.Chasing")?;
//! kit.install(&mut library)?;
//! let tree = library.load_str(r#"{ "root":
//!     { "type": "SenseTarget", "config": { "radius": 15 }, "children": [
//!         { "type": "HoldTag", "config": { "tag": "Status.Chasing" }, "children": [
//!             { "type": "MoveTo", "config": { "speed": 4 } }
//!         ] }
//!     ] }
//! }"#)?;
//!
//! let (guard, hero) = (Entity::from_bits(1), Entity::from_bits(2));
//! let mut guard_body = Body::new(Vec3::ZERO, Team(1));
//! let hero_body = Body::new(Vec3::new(12.0, 3.0, 0.0), Team(2));
//! let (mut agent, mut world) = (Agent::new(&tree).with_entity(guard), World::default());
//!
//! let dt = 1.0 / 30.0;
//! for _ in 0..60 {
//!     world.scene.update(dt, [(guard, guard_body), (hero, hero_body)]);
//!     agent.tick(dt, &mut world);
//!     guard_body = world.motion.step(guard, &world.scene, dt).unwrap_or(guard_body);
//! }
//! assert!(world.tags.has(&chasing) && guard_body.position.x > 6.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Body`], [`Tags`], [`Abilities`], [`Ability`], [`Motion`], [`Contact`] and [`Scene`] can be
//! serialized with serde, and each stores a `version`. Deserializing data from a newer release
//! fails with an error that says so.
//!
//! The default feature `navmesh` adds `NavMesh`, for pathfinding and crowd avoidance.

mod abilities;
pub mod angles;
mod kit;
mod motion;
mod navigation;
mod nodes;
mod numbers;
pub mod query;
mod scene;
mod sight;
mod tags;
mod teams;
mod up;
mod version;

pub use abilities::{
    Abilities, Ability, AbilityEvent, AbilityEventKind, Activation, ActiveAbility, Hit, Hits,
};
pub use kit::Kit;
pub use motion::{Claim, Goal, Motion, Warp};
#[cfg(feature = "navmesh")]
pub use navigation::{Avoidance, NavMesh};
pub use navigation::{Navigation, Walker};
pub use scene::{Body, Gait, HeardNoise, Noise, Place, Scene};
pub use sight::{Contact, Sight};
pub use tags::{Tag, TagRegistry, Tags};
pub use teams::{Attitude, Attitudes, Team, Teams};
pub use up::Up;
