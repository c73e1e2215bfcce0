//! The same tree and nodes in a Bevy app, one entity a guard. A frame is a whole `App::update`.

use std::time::Duration;

use bevy_app::{App, TaskPoolPlugin};
use bevy_asset::{AssetPlugin, Assets};
use bevy_ecs::entity::Entity;
use bevy_time::{Time, TimePlugin, TimeUpdateStrategy, Virtual};
use bt_bevy::{Behavior, BehaviorPlugin, TreeAsset};
use bt_core::Limits;
use bt_core::diagnostic::Source;
use bt_core::document::TreeFile;

use crate::crowd::acts;
use crate::{Case, DT, Subject};

struct Game {
    app: App,
    guards: Vec<Entity>,
}

pub fn bevy(case: &Case) -> Box<dyn Subject> {
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), AssetPlugin::default(), TimePlugin))
        .add_plugins(BehaviorPlugin::default())
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(DT)));
    let source = Source::new("guard", include_str!("../../trees/guard.bt.json"));
    let file = TreeFile::read(&source, &Limits::default());
    let tree = app.world_mut().resource_mut::<Assets<TreeAsset>>().add(file);
    let behaviors = super::guards(case).map(|guard| {
        Behavior::new(tree.clone())
            .with_variable("dist", guard.dist)
            .with_variable("ammo", guard.ammo)
    });
    let guards = app.world_mut().spawn_batch(behaviors).collect();

    // A paused frame starts the agents and ticks none, as building a manager does.
    app.world_mut().resource_mut::<Time<Virtual>>().pause();
    app.update();
    app.update();
    app.world_mut().resource_mut::<Time<Virtual>>().unpause();
    Box::new(Game { app, guards })
}

impl Subject for Game {
    fn frame(&mut self) {
        self.app.update();
    }

    fn checksum(&self) -> u64 {
        let agent = |guard: &Entity| self.app.world().get::<Behavior>(*guard)?.agent();
        self.guards.iter().filter_map(agent).map(acts).sum()
    }
}
