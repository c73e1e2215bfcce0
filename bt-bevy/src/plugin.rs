//! The main plugin.

use std::sync::{Mutex, PoisonError};

use bevy_app::{App, Plugin, PreUpdate, Update};
use bevy_asset::{AssetApp, AssetServer, AssetTrackingSystems};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bt_core::Library;

use crate::assets::{Linked, compile_trees, retry_missing};
use crate::mirror::MirrorsDeclared;
use crate::orphans::Orphans;
use crate::tick::tick_agents;
use crate::{
    Behavior, BehaviorApp, BehaviorError, InSquad, SchedulerState, Squad, SquadMembers, TreeAsset,
    Trees,
};

/// The plugin that loads trees and ticks agents. Add it after Bevy's `AssetPlugin` and `TimePlugin`.
///
/// # Panics
///
/// Adding it panics if the app has no `AssetPlugin`. The first tick panics if the app has no `Time`.
///
/// # Examples
///
/// ```
/// # use bevy_app::prelude::*;
/// # use bt_bevy::prelude::*;
/// # let mut app = App::new();
/// # app.add_plugins((TaskPoolPlugin::default(), bevy_asset::AssetPlugin::default(), bevy_time::TimePlugin));
/// app.add_plugins(BehaviorPlugin::default().in_schedule(FixedUpdate));
/// ```
#[derive(Debug)]
pub struct BehaviorPlugin {
    pub(crate) schedule: InternedScheduleLabel,
    /// In a mutex because `build` takes it through `&self`.
    library: Mutex<Option<Library>>,
    mirrors_declared: bool,
}

/// The system set in which agents start, reload and tick. Their events and commands are applied within it.
///
/// # Examples
///
/// ```
/// # use bevy_app::prelude::*;
/// # use bevy_ecs::prelude::*;
/// # use bt_bevy::prelude::*;
/// # fn sense() {}
/// # fn animate() {}
/// # let mut app = App::new();
/// app.add_systems(Update, (sense.before(BehaviorSystems), animate.after(BehaviorSystems)));
/// ```
#[derive(SystemSet, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BehaviorSystems;

/// Ticks in `Update`, with the built-in nodes and every `#[node_executor]` node in the program.
impl Default for BehaviorPlugin {
    fn default() -> Self {
        BehaviorPlugin {
            schedule: Update.intern(),
            library: Mutex::new(None),
            mirrors_declared: false,
        }
    }
}

impl BehaviorPlugin {
    /// Ticks agents in another schedule, such as `FixedUpdate`. Their `dt` is that schedule's `Time`.
    pub fn in_schedule(self, schedule: impl ScheduleLabel) -> Self {
        BehaviorPlugin { schedule: schedule.intern(), ..self }
    }

    /// Uses the nodes, globals and limits of `library` instead of the defaults.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_bevy::prelude::*;
    /// let mut library = bt_nodes::library();
    /// library.limits_mut().file_bytes = 1 << 20;
    /// let plugin = BehaviorPlugin::default().with_library(library);
    /// ```
    pub fn with_library(self, library: Library) -> Self {
        BehaviorPlugin { library: Mutex::new(Some(library)), ..self }
    }

    /// Treats each declared variable with a dot in its name, such as `Health.current`, as a
    /// [mirror](crate::Behavior::with_mirror) of that field. A designer can then add one without a rebuild.
    pub fn mirror_declared(self) -> Self {
        BehaviorPlugin { mirrors_declared: true, ..self }
    }
}

impl Plugin for BehaviorPlugin {
    fn build(&self, app: &mut App) {
        let server = app.world().get_resource::<AssetServer>().cloned();
        let server = server.expect("add Bevy's `AssetPlugin` before `BehaviorPlugin`");
        let library = self.library.lock().unwrap_or_else(PoisonError::into_inner).take();
        let (trees, loader) = Trees::new(library.unwrap_or_else(bt_nodes::library), server);
        app.init_asset::<TreeAsset>()
            .init_asset::<Linked>()
            .register_asset_loader(loader)
            .register_type::<Behavior>()
            .register_type::<InSquad>()
            .register_type::<SchedulerState>()
            .register_type::<Squad>()
            .register_type::<SquadMembers>()
            .insert_resource(trees)
            .init_resource::<SchedulerState>()
            .init_resource::<Orphans>()
            .add_message::<BehaviorError>()
            .forward_emitted::<bt_core::Event>()
            .add_systems(
                PreUpdate,
                (compile_trees, retry_missing)
                    .chain()
                    .after(AssetTrackingSystems)
                    .before(BehaviorSystems),
            )
            .add_systems(self.schedule, tick_agents.in_set(BehaviorSystems));
        if self.mirrors_declared {
            app.insert_resource(MirrorsDeclared);
        }
    }
}
