//! The AI kit's plugin.

use bevy_app::{App, Plugin, PreUpdate};
use bevy_asset::{AssetApp, AssetPath, AssetServer, AssetTrackingSystems};
use bevy_ecs::prelude::*;
use bevy_time::Time;
use bevy_transform::components::Transform;
use bt_ai::{AbilityEvent, Kit, Up};
use bt_core::names::quote;
use bt_core::{Diagnostic, Diagnostics, Library, Registry};

use super::frame::{Axes, fill_scene, move_bodies, run_abilities};
use super::queries::{Queries, QueryFileLoader, install_queries};
use super::{AiAbilities, AiBody, AiMotion, AiScene, AiTags, QueryAsset};
use crate::assets::compile_trees;
use crate::{BehaviorApp, BehaviorPlugin, BehaviorSystems, Trees};

/// A plugin that adds the kit's nodes, and runs its senses, motion and abilities from `Transform`s.
///
/// Its systems run in the schedule in which agents tick. By default y is up and a character faces its -z,
/// so trees and the debugger show the game's own coordinates.
///
/// # Panics
///
/// Adding it panics if the app has no [`BehaviorPlugin`] or `TimePlugin` yet, or if the library already
/// has a different built-in node with the name of one of the kit's.
///
/// # Examples
///
/// ```
/// # use bevy_app::prelude::*;
/// use bt_bevy::BehaviorPlugin;
/// use bt_bevy::ai::AiKitPlugin;
/// use bt_bevy::ai::kit::Kit;
///
/// let mut kit = Kit::new();
/// kit.tags_mut().declare("Cover")?;
/// # let mut app = App::new();
/// # app.add_plugins((TaskPoolPlugin::default(), bevy_asset::AssetPlugin::default(), bevy_time::TimePlugin));
/// app.add_plugins((BehaviorPlugin::default(), AiKitPlugin::new(kit).with_query("cover.query.json")));
/// # Ok::<(), bt_core::Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
pub struct AiKitPlugin {
    kit: Kit,
    up: Up,
    queries: Vec<AssetPath<'static>>,
}

/// The kit's system sets. `Sense` runs before [`BehaviorSystems`], and `Move` and then `Abilities` run after it.
///
/// # Examples
///
/// A game with its own character controller turns `Move` off:
///
/// ```
/// # use bevy_app::prelude::*;
/// # use bevy_ecs::prelude::*;
/// # use bt_bevy::ai::AiSystems;
/// # let mut app = App::new();
/// app.configure_sets(Update, AiSystems::Move.run_if(|| false));
/// ```
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AiSystems {
    /// Updates the [`AiScene`] from the bodies and placed points.
    Sense,
    /// Moves and turns each entity that has an [`AiMotion`].
    Move,
    /// Runs timed effects and abilities.
    Abilities,
}

/// Uses a kit with no tags, in which nothing blocks the line of sight.
impl Default for AiKitPlugin {
    fn default() -> Self {
        AiKitPlugin::new(Kit::new())
    }
}

impl AiKitPlugin {
    /// Creates a plugin that uses the tags and callbacks of `kit`.
    pub fn new(kit: Kit) -> Self {
        AiKitPlugin { kit, up: Up::Y, queries: Vec::new() }
    }

    /// Loads a `*.query.json` asset for RunQuery nodes. No tree compiles until it has loaded or failed to.
    #[must_use]
    pub fn with_query(mut self, path: impl Into<AssetPath<'static>>) -> Self {
        self.queries.push(path.into());
        self
    }

    /// Uses the axes of a 2D game: z is up, and a character faces its +x.
    #[must_use]
    pub fn with_z_up(self) -> Self {
        AiKitPlugin { up: Up::Z, ..self }
    }
}

impl Plugin for AiKitPlugin {
    fn build(&self, app: &mut App) {
        let schedule =
            app.get_added_plugins::<BehaviorPlugin>().first().map(|plugin| plugin.schedule);
        let schedule = schedule.expect("add `BehaviorPlugin` before `AiKitPlugin`");
        let has_time = app.world().contains_resource::<Time>();
        assert!(has_time, "add Bevy's `TimePlugin` before `AiKitPlugin`");
        let mut trees = app.world_mut().resource_mut::<Trees>();
        self.kit.install(trees.library_mut()).expect("a node has the name of one of the AI kit's");
        let loader = QueryFileLoader(*trees.library().limits());
        app.init_asset::<QueryAsset>().register_asset_loader(loader);

        let server = app.world().resource::<AssetServer>();
        let awaited = self.queries.iter().map(|path| server.load(path)).collect();
        let mut scene = AiScene::default();
        scene.set_up_axis(self.up);
        app.insert_resource(Queries::new(self.kit.clone(), awaited))
            .insert_resource(Axes(self.up))
            .insert_resource(scene)
            .register_type::<AiAbilities>()
            .register_type::<AiBody>()
            .register_type::<AiMotion>()
            .register_type::<AiScene>()
            .register_type::<AiTags>()
            .register_type::<Transform>()
            .offer_wrapped::<AiAbilities>()
            .offer_wrapped::<AiMotion>()
            .offer_wrapped::<AiScene>()
            .offer_wrapped::<AiTags>()
            .forward_emitted::<AbilityEvent>()
            .configure_sets(
                schedule,
                (AiSystems::Sense, BehaviorSystems, AiSystems::Move, AiSystems::Abilities).chain(),
            )
            .add_systems(
                PreUpdate,
                install_queries.after(AssetTrackingSystems).before(compile_trees),
            )
            .add_systems(schedule, fill_scene.in_set(AiSystems::Sense))
            .add_systems(schedule, move_bodies.in_set(AiSystems::Move))
            .add_systems(schedule, run_abilities.in_set(AiSystems::Abilities));
    }
}

/// Replaces the help of each error about an unknown node that the kit has.
pub(crate) fn suggest_plugin(problems: Diagnostics) -> Diagnostics {
    let mut kit = Library::new(Registry::new());
    Kit::new().install(&mut kit).expect("the library is empty");
    let names: Vec<_> = kit.registry().nodes().map(|node| quote(&node.name).to_string()).collect();
    let is_about_kit = |error: &Diagnostic| {
        error.code() == "unknown-node" && names.iter().any(|name| error.message().contains(name))
    };
    let mut helped = Diagnostics::new();
    for error in problems.iter().cloned() {
        helped.push(match is_about_kit(&error) {
            true => {
                error.with_help("this node is part of the AI kit: add `AiKitPlugin` to the app")
            }
            false => error,
        });
    }
    // Duplicates are skipped, so this only carries over the count of omitted problems.
    helped.merge(&problems);
    helped
}
