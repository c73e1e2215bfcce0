//! The AI kit in Bevy: senses, queries, tags, abilities and motion. Requires the feature `ai`.
//!
//! Add the [`AiKitPlugin`], and give each character an [`AiBody`]. To let the kit move it, add an
//! [`AiMotion`] too. The components and the [`AiScene`] are saved and loaded with the world.
//!
//! # Examples
//!
//! ```
//! use bevy_app::prelude::*;
//! use bevy_asset::prelude::*;
//! use bevy_transform::prelude::*;
//! use bt_bevy::ai::{AiBody, AiKitPlugin, AiMotion};
//! use bt_bevy::prelude::*;
//! use bt_core::{Document, NodeSpec};
//!
//! let mut app = App::new();
//! app.add_plugins((TaskPoolPlugin::default(), AssetPlugin::default(), bevy_time::TimePlugin));
//! app.add_plugins((BehaviorPlugin::default(), AiKitPlugin::default()));
//!
//! let chase = Document::new(NodeSpec::new("SenseTarget").child(NodeSpec::new("MoveTo")));
//! let world = app.world_mut();
//! let tree = world.resource_mut::<Assets<TreeAsset>>().add(chase);
//! let hero = world.spawn((AiBody::new(1), Transform::from_xyz(0.0, 0.0, -5.0))).id();
//! let guard = world.spawn((AiBody::new(2), AiMotion::default(), Behavior::new(tree))).id();
//!
//! app.update();
//! assert_eq!(app.world().get::<Behavior>(guard).unwrap().get("target"), Some(hero));
//! ```

mod components;
mod frame;
mod hierarchy;
mod navigation;
mod plugin;
mod queries;

pub use components::{AiAbilities, AiBody, AiMotion, AiScene, AiTags};
pub use navigation::AiNavigation;
pub(crate) use plugin::suggest_plugin;
pub use plugin::{AiKitPlugin, AiSystems};
pub use queries::QueryAsset;

/// The `bt-ai` crate, re-exported so that a game need not depend on it.
pub use bt_ai as kit;
