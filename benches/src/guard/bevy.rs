//! The same trees and nodes in a Bevy app, one entity a guard. A frame is a whole `App::update`.

use std::time::Duration;

use bevy_app::{App, TaskPoolPlugin, Update};
use bevy_asset::{AssetPlugin, Assets, Handle};
use bevy_ecs::prelude::*;
use bevy_time::{Time, TimePlugin, TimeUpdateStrategy, Virtual};
use bt_bevy::{Behavior, BehaviorPlugin, Scheduling, ToBt, TreeAsset};
use bt_core::diagnostic::Source;
use bt_core::document::TreeFile;
use bt_core::{Agent, Limits, Status};

use super::{Action, Guard};
use crate::crowd::acts;
use crate::{Case, DT, Subject};

struct Game {
    app: App,
    guards: Vec<Entity>,
    /// One guard's part of the checksum.
    count: fn(EntityRef) -> Option<u64>,
}

impl Subject for Game {
    fn frame(&mut self) {
        self.app.update();
    }

    fn checksum(&self) -> u64 {
        self.guards.iter().filter_map(|guard| (self.count)(self.app.world().entity(*guard))).sum()
    }
}

fn app() -> App {
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), AssetPlugin::default(), TimePlugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(DT)));
    app
}

fn app_with_tree(text: &str) -> (App, Handle<TreeAsset>) {
    let mut app = app();
    app.add_plugins(BehaviorPlugin::default());
    let file = TreeFile::read(&Source::new("guard", text), &Limits::default());
    let tree = app.world_mut().resource_mut::<Assets<TreeAsset>>().add(file);
    (app, tree)
}

fn start(
    mut app: App,
    guards: impl Iterator<Item = impl Bundle>,
    count: fn(EntityRef) -> Option<u64>,
) -> Box<dyn Subject> {
    let guards = guards.map(|guard| app.world_mut().spawn(guard).id()).collect();
    // A paused frame starts the agents and ticks none, as building a manager does.
    app.world_mut().resource_mut::<Time<Virtual>>().pause();
    app.update();
    app.update();
    app.world_mut().resource_mut::<Time<Virtual>>().unpause();
    Box::new(Game { app, guards, count })
}

fn agent(guard: EntityRef<'_>) -> Option<&Agent> {
    guard.get::<Behavior>()?.agent()
}

fn acts_of_body(guard: EntityRef) -> Option<u64> {
    Some(guard.get::<Guard>()?.acts.into())
}

/// With its numbers in variables.
pub fn bevy(case: &Case) -> Box<dyn Subject> {
    let (app, tree) = app_with_tree(include_str!("../../trees/guard.bt.json"));
    let behaviors = super::guards(case).map(|guard| {
        Behavior::new(tree.clone())
            .with_variable("dist", guard.dist)
            .with_variable("ammo", guard.ammo)
    });
    start(app, behaviors, |guard| agent(guard).map(acts))
}

/// With its numbers in a component.
pub fn bevy_components(case: &Case) -> Box<dyn Subject> {
    let (app, tree) = app_with_tree(include_str!("../../trees/guard-components.bt.json"));
    start(app, super::guards(case).map(|guard| (Behavior::new(tree.clone()), guard)), acts_of_body)
}

/// A Wait that outlasts the run. Each agent holds an entity of its own.
pub fn bevy_asleep(case: &Case) -> Box<dyn Subject> {
    let (mut app, tree) = app_with_tree(
        r#"{ "blackboard": { "target": null }, "root": { "type": "Wait", "config": { "duration": 3600 } } }"#,
    );
    app.init_resource::<Scheduling>();
    let targets: Vec<_> = (0..case.agents).map(|_| app.world_mut().spawn_empty().id()).collect();
    let holder =
        |target: Entity| Behavior::new(tree.clone()).with_variable("target", target.to_bt());
    start(app, targets.into_iter().map(holder), |guard| {
        let agent = agent(guard)?;
        agent.get::<bt_core::Entity>("target")?;
        Some(
            (guard.get::<Behavior>()?.is_asleep() && agent.status() == Some(Status::Running))
                .into(),
        )
    })
}

#[derive(Component)]
struct Running(Option<Action>);

/// The same logic as a hand-written system.
pub fn bevy_floor(case: &Case) -> Box<dyn Subject> {
    fn act(mut guards: Query<(&mut Guard, &mut Running)>) {
        for (mut guard, mut running) in &mut guards {
            super::floor::tick(&mut guard, &mut running.0);
        }
    }
    let mut app = app();
    app.add_systems(Update, act.run_if(|time: Res<Time<Virtual>>| !time.is_paused()));
    start(app, super::guards(case).map(|guard| (guard, Running(None))), acts_of_body)
}
