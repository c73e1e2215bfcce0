//! System parameters in nodes, and the world as a host for other agents.

use bevy_ecs::prelude::*;
use bt_bevy::prelude::*;
use bt_bevy::{Scheduling, with_host};
use bt_core::Manager;
use serde_json::{Value as Json, json};

use crate::nodes::Health;
use crate::support::{Game, assert_one_with, node, parent};

/// No entity ever has it.
#[derive(Component)]
struct Spoiled;

#[derive(Resource)]
struct Threshold(f32);

/// Finds the healthiest, if that is above the threshold.
#[node_executor(action)]
fn find_fittest(
    ctx: &mut Context,
    #[param] all: Query<(Entity, &Health), Without<Spoiled>>,
    #[param] threshold: Res<Threshold>,
    #[config(default = "fittest")] fittest: Out<Entity>,
) -> NodeResult<bool> {
    let fit = all.iter().filter(|(_, health)| health.current > threshold.0);
    let best = fit.max_by(|a, b| a.1.current.total_cmp(&b.1.current));
    best.map_or(Ok(false), |(best, _)| ctx.set(fittest, best).map(|()| true))
}

/// Takes the health of all as its own.
#[node_executor(action)]
fn pool_health(
    #[component] own: &mut Health,
    #[param] all: Query<&Health>,
    #[param] again: Query<&Health>,
) {
    own.current = all.iter().chain(again.iter()).map(|health| health.current).sum::<f32>() / 2.0;
}

#[node_executor(condition)]
fn anyone_has<T: Component>(#[param] found: Query<(), With<T>>) -> bool {
    !found.is_empty()
}

#[node_executor]
type AnyoneLives = AnyoneHas<Health>;

#[node_executor(action)]
fn spawn_in_vain(#[param] mut commands: Commands) {
    commands.spawn_empty();
}

fn finder() -> Json {
    let steps = [node("AnyoneLives", json!({})), node("FindFittest", json!({}))];
    parent("Sequence", steps)
}

#[test]
fn a_query_finds_old_and_new_archetypes_in_turn_and_on_threads() {
    for scheduling in [Scheduling::default(), Scheduling::default().in_parallel()] {
        let mut game = Game::new();
        game.app.insert_resource(scheduling).insert_resource(Threshold(1.0));
        let (behavior, first) = (game.behavior(finder()), game.spawn(Health { current: 2.0 }));
        let seeker = game.spawn(behavior);
        game.frames(1);
        assert_eq!(game.get(seeker, "fittest"), Some(first));
        let second = game.spawn((Health { current: 3.0 }, Name::new("new")));
        game.frames(1);
        assert_eq!((game.get(seeker, "fittest"), game.errors()), (Some(second), vec![]));
    }
}

#[test]
fn a_node_can_write_a_component_beside_its_queries() {
    let mut game = Game::new();
    let behavior = game.behavior(node("PoolHealth", json!({})));
    let [own, _] =
        [game.spawn((behavior, Health { current: 1.0 })), game.spawn(Health { current: 2.0 })];
    game.frames(1);
    assert_eq!(game.world().get(own), Some(&Health { current: 3.0 }));
}

#[test]
fn a_missing_resource_and_a_parameter_that_defers_are_faults() {
    for (name, parts) in [
        ("FindFittest", ["`Res<Threshold>`", "does not exist; if that is expected, wrap"]),
        ("SpawnInVain", ["Commands", "ctx.commands"]),
    ] {
        let mut game = Game::new();
        let behavior = game.behavior(node(name, json!({})));
        game.spawn(behavior);
        game.frames(1);
        assert_one_with(&game.errors(), &parts);
    }
}

#[test]
fn a_manager_runs_in_the_world_with_trees_of_the_apps_library() {
    let mut game = Game::new();
    game.app.insert_resource(Threshold(1.0));
    let (fit, document) =
        (game.spawn(Health { current: 2.0 }), json!({ "root": finder() }).to_string());
    let mut crowd = Manager::new();
    let foreign = bt_nodes::library().load_str(&document).unwrap();
    crowd.add(Agent::new(&foreign));
    with_host(game.world(), |host| crowd.tick(0.25, host));
    game.frames(1);
    assert_one_with(&game.errors(), &["`Trees::library_mut`"]);

    let own = game.world().resource_mut::<Trees>().library_mut().load_str(&document).unwrap();
    let seeker = crowd.add(Agent::new(&own));
    with_host(game.world(), |host| crowd.tick(0.25, host));
    assert_eq!(crowd.get(seeker).unwrap().get("fittest"), Some(fit));
}

#[test]
fn a_scenario_runs_in_the_world() {
    let mut game = Game::new();
    let own = game.spawn(Health { current: 10.0 });
    let steps = json!([{ "expect": { "status": "running" } }]);
    let text =
        json!({ "tree": { "root": crate::support::work("dig") }, "steps": steps }).to_string();
    let source = bt_core::diagnostic::Source::new("scenario", text);
    let scenario =
        bt_nodes::scenario::Scenario::read(&source, "".as_ref(), &Default::default()).unwrap();
    let player = scenario.start(game.trees().library().clone()).unwrap();
    with_host(game.world(), |host| scenario.check(&mut player.in_world(host, own.into()))).unwrap();
    assert_eq!(game.journal(), ["dig 1"]);
}
