//! Runs `bt`'s behavior trees in Bevy 0.20. It needs no renderer.
//!
//! This crate stays on Bevy 0.20. A later Bevy gets a crate of its own, named after its version.
//!
//! | Bevy | `bt-bevy` | Rust |
//! |---|---|---|
//! | 0.20 | 0.1 | 1.97.1 with the `bevy` crate; 1.95 with only its parts, such as `bevy_ecs` |
//! | 0.19 and earlier | None | |
//!
//! On an older Rust, `cargo add bevy` picks 0.19, and the compiler says that [`BehaviorPlugin`] "is not a `Plugin`".
//! Update Rust, and ask for `bevy@0.20`.
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `ai` | The module `ai`: senses, environment queries, tags, abilities and motion |
//! | `navmesh` | The same, with a navigation mesh |
//! | `editor` | `EditorPlugin`, which serves the editor and debugger from the running game |
//!
//! # Examples
//!
//! Add the [`BehaviorPlugin`], and give an entity a [`Behavior`]. Nodes are written as for any other engine.
//!
//! ```
//! use bevy_app::prelude::*;
//! use bevy_asset::prelude::*;
//! use bevy_ecs::prelude::*;
//! use bt_bevy::prelude::*;
//!
//! #[derive(Component)]
//! struct Health(f64);
//!
//! /// Restores some health.
//! #[node_executor(action)]
//! fn heal(#[component] health: &mut Health, #[config(default = 5)] amount: f64) {
//!     health.0 += amount;
//! }
//!
//! let mut app = App::new();
//! // These three are part of Bevy's `DefaultPlugins`.
//! app.add_plugins((TaskPoolPlugin::default(), AssetPlugin::default(), bevy_time::TimePlugin));
//! app.add_plugins(BehaviorPlugin::default());
//!
//! // A game would call `asset_server.load("medic.bt.json")`.
//! let document = bt_core::Document::new(bt_core::NodeSpec::new("Heal"));
//! let tree = app.world_mut().resource_mut::<Assets<TreeAsset>>().add(document);
//! let medic = app.world_mut().spawn((Behavior::new(tree), Health(10.0))).id();
//!
//! app.update();
//! assert_eq!(app.world().get::<Health>(medic).unwrap().0, 15.0);
//! ```

#[cfg(feature = "ai")]
pub mod ai;
mod app;
mod assets;
mod behavior;
mod columns;
mod commands;
#[cfg(feature = "editor")]
mod editor;
mod entity;
mod error;
mod events;
mod home;
mod host;
mod lifecycle;
mod mirror;
mod orphans;
mod params;
mod plugin;
mod save;
mod scheduling;
mod sealed;
mod squad;
mod stored_value;
mod system_action;
mod tick;
mod wrapper;

pub use app::BehaviorApp;
pub use assets::{TreeAsset, Trees};
pub use behavior::Behavior;
pub use commands::NodeCommands;
#[cfg(feature = "editor")]
pub use editor::{AttachedEditor, EditorPlugin};
pub use entity::{ToBevy, ToBt, referrers};
pub use error::BehaviorError;
pub use events::Emitted;
pub use lifecycle::{with_agent, with_host};
pub use plugin::{BehaviorPlugin, BehaviorSystems};
pub use scheduling::{SchedulerState, Scheduling};
pub use squad::{InSquad, Squad, SquadMembers};
pub use system_action::FinishAction;

/// Used by the code that `#[node_executor]` generates. It is not part of the public API.
#[doc(hidden)]
pub mod __private {
    pub use bevy_ecs::world::World;

    pub use crate::params::Param;
    pub use crate::system_action::SystemAction;
}

/// The items that most games need. Import them beside Bevy's prelude with `use bt_bevy::prelude::*`.
///
/// It omits the names in `bt_core::prelude` that would clash with Bevy's: `Text`, `Vec2`, `Vec3` and
/// `Entity`. The last is exported as `BtEntity`.
pub mod prelude {
    pub use bt_core::{
        Agent, Bind, Condition, Context, Ending, Entity as BtEntity, Key, NodeError, NodeExecutor,
        NodeResult, Out, Service, Status, Transient, Value, node_data, node_executor,
    };

    pub use crate::{
        Behavior, BehaviorApp, BehaviorError, BehaviorPlugin, BehaviorSystems, Emitted,
        FinishAction, NodeCommands, ToBevy, ToBt, TreeAsset, Trees,
    };
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/engines.md")]
mod manual {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/tutorials/7-a-guard-in-bevy.md")]
mod tutorial {}
