// As much of the `bevy` crate as the manual's snippets use. The real one takes too long to build.

pub mod prelude {
    pub use bevy_app::prelude::*;
    pub use bevy_asset::prelude::*;
    pub use bevy_derive::{Deref, DerefMut};
    pub use bevy_ecs::prelude::*;
    pub use bevy_math::prelude::*;
    pub use bevy_time::prelude::*;
    pub use bevy_transform::prelude::*;

    /// Has no window, runs as fast as it can, and panics if the app does not exit.
    pub struct DefaultPlugins;

    impl Plugin for DefaultPlugins {
        fn build(&self, app: &mut App) {
            let frame = std::time::Duration::from_millis(50);
            let runner = bevy_app::ScheduleRunnerPlugin::run_loop(frame / 50);
            let assets = AssetPlugin { file_path: "tests/manual".into(), ..AssetPlugin::default() };
            app.add_plugins((TaskPoolPlugin::default(), assets, bevy_time::TimePlugin, runner))
                .insert_resource(bevy_time::TimeUpdateStrategy::ManualDuration(frame))
                .add_systems(Last, |time: Res<Time>| assert!(time.elapsed_secs() < 1000.0));
        }
    }
}
