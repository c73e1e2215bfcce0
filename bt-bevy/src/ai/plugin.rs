//! Sets an app up for the kit.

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

/// Adds the kit's nodes, and runs its frame from `Transform`s, in the schedule in which agents tick.
///
/// y is up and a character looks along its -z, so that trees and the debugger show the game's coordinates.
///
/// # Panics
/// When it is added before the [`BehaviorPlugin`], or the library has another built-in node with the
/// name of one of the kit's.
#[derive(Clone, Debug)]
pub struct AiKitPlugin {
    kit: Kit,
    up: Up,
    queries: Vec<AssetPath<'static>>,
}

/// The kit's steps. The first comes before [`BehaviorSystems`], and the others follow it in this order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AiSystems {
    /// Fills the [`AiScene`].
    Sense,
    /// Moves each entity that has an [`AiMotion`]. A game with its own controller turns this set off.
    Move,
    /// Runs timed effects and abilities.
    Abilities,
}

/// Has a kit with no tags, in which nothing blocks the view.
impl Default for AiKitPlugin {
    fn default() -> Self {
        AiKitPlugin::new(Kit::new())
    }
}

impl AiKitPlugin {
    /// Uses this kit's tags and callbacks.
    pub fn new(kit: Kit) -> Self {
        AiKitPlugin { kit, up: Up::Y, queries: Vec::new() }
    }

    /// Loads a `*.query.json` asset for RunQuery nodes to name. No tree compiles until it has been read.
    #[must_use]
    pub fn with_query(mut self, path: impl Into<AssetPath<'static>>) -> Self {
        self.queries.push(path.into());
        self
    }

    /// For a 2D game: z is up, and a character looks along its +x.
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
        self.kit.install(trees.library_mut()).expect("the kit's nodes have names of their own");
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
