//! When an agent starts, ticks and is halted.

use bevy_app::prelude::*;
use bevy_asset::Assets;
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};
use bt_bevy::prelude::*;
use bt_bevy::with_agent;
use bt_core::{Document, NodeSpec};
use serde_json::json;

use crate::nodes::{Health, Hit, Journal};
use crate::support::{Game, assert_one_with, node, parent, work};

fn digging() -> (Game, Entity) {
    let mut game = Game::new();
    let behavior = game.behavior(work("dig"));
    let digger = game.spawn((behavior, Health { current: 7.0 }));
    game.frames(1);
    assert_eq!(game.journal(), ["dig 1"]);
    (game, digger)
}

fn time_of(game: &mut Game, entity: Entity) -> f64 {
    game.of(entity).agent().unwrap().time()
}

#[test]
fn agents_follow_virtual_time() {
    let (mut game, digger) = digging();
    assert_eq!(time_of(&mut game, digger), 0.25);
    game.time().set_relative_speed(0.5);
    game.frames(1);
    assert_eq!(time_of(&mut game, digger), 0.375);
    game.time().pause();
    game.frames(3);
    assert_eq!((time_of(&mut game, digger), game.journal()), (0.375, vec!["dig 2".into()]));
}

#[test]
fn the_game_chooses_the_schedule_and_orders_its_systems_around_the_set() {
    let mut game = Game::with(BehaviorPlugin::default().in_schedule(FixedUpdate));
    let say = |line: &'static str| move |mut journal: ResMut<Journal>| journal.0.push(line.into());
    let behavior = game.behavior(work("dig"));
    game.app.insert_resource(Time::<Fixed>::from_seconds(0.125)).add_systems(
        FixedUpdate,
        (say("after").after(BehaviorSystems), say("before").before(BehaviorSystems)),
    );
    let digger = game.spawn(behavior);
    game.frames(1);
    assert_eq!(game.journal(), ["before", "dig 1", "after", "before", "dig 2", "after"]);
    assert_eq!(time_of(&mut game, digger), 0.25);
}

#[test]
fn what_comes_before_the_asset_is_kept() {
    let mut game = Game::new();
    let tree = game.world().resource::<Assets<TreeAsset>>().reserve_handle();
    let early =
        game.spawn(Behavior::new(tree.clone()).with_variable("gold", 5).with_variable("name", 3));
    game.frames(2);
    game.of(early).set("rank", "captain").unwrap();
    game.of(early).send("order", "march");
    assert!(game.of(early).agent().is_none());
    assert_eq!(game.get(early, "gold"), Some(5));

    let wait = NodeSpec::new("WaitForEvent").set("event", "order").set("key", "order");
    let document = Document::new(wait).variable("gold", 0).variable("name", "Al");
    game.world().resource_mut::<Assets<TreeAsset>>().insert(&tree, document.into()).unwrap();
    game.frames(1);
    let variables = game.of(early).agent().unwrap().variables();
    assert_eq!(
        json!(variables),
        json!({"gold": 5.0, "name": "Al", "order": "march", "rank": "captain"})
    );
    assert_one_with(&game.errors(), &["`name` holds a string, not a number"]);
}

#[test]
fn removing_or_despawning_halts_within_reach_of_the_components() {
    let (mut game, digger) = digging();
    game.world().entity_mut(digger).remove::<(Health, Behavior)>();
    assert_eq!(game.journal(), ["dig halted at 7"]);

    let (mut game, digger) = digging();
    game.world().despawn(digger);
    game.frames(1);
    assert_eq!(game.journal(), ["dig halted at 7"]);
}

#[test]
fn a_cleanup_runs_within_reach_of_the_components_however_the_agent_goes() {
    let endings: [fn(&mut Game, Entity); 4] = [
        |game, entity| _ = game.world().despawn(entity),
        |game, entity| _ = game.world().entity_mut(entity).remove::<Behavior>(),
        |game, entity| *game.of(entity) = game.behavior(node("Idle", json!({}))),
        |game, entity| _ = with_agent(game.world(), entity, |agent, host| agent.stop(host)),
    ];
    for end in endings {
        let mut game = Game::new();
        let behavior = game.behavior(parent("Finally", [work("dig"), work("tidy")]));
        let digger = game.spawn((behavior, Health { current: 7.0 }));
        game.frames(1);
        end(&mut game, digger);
        game.frames(1);
        assert_eq!(game.journal(), ["dig 1", "dig halted at 7", "tidy 1", "tidy halted at 7"]);
    }
}

#[test]
fn replacing_halts_the_old_tree_before_the_new_one_starts() {
    let insert = |game: &mut Game, entity: Entity, new: Behavior| {
        game.world().entity_mut(entity).insert(new);
    };
    let overwrite = |game: &mut Game, entity: Entity, new: Behavior| *game.of(entity) = new;
    for replace in [insert as fn(&mut Game, Entity, Behavior), overwrite] {
        let (mut game, digger) = digging();
        let resting = game.behavior(work("rest"));
        replace(&mut game, digger, resting);
        game.frames(1);
        assert_eq!(game.journal(), ["dig halted at 7", "rest 1"]);
    }
}

#[test]
fn a_component_moved_to_another_entity_runs_as_that_one() {
    let (mut game, digger) = digging();
    let behavior = game.world().entity_mut(digger).take::<Behavior>().unwrap();
    let heir = game.spawn((behavior, Health { current: 3.0 }));
    game.frames(1);
    game.world().despawn(heir);
    assert_eq!(game.journal(), ["dig halted at 7", "dig 1", "dig halted at 3"]);
}

/// Cries out, and despawns its own entity.
#[node_executor(action)]
fn vanish(ctx: &mut Context) -> NodeResult {
    let own = ctx.entity().to_bevy();
    ctx.commands(|commands| commands.entity(own).despawn())?;
    ctx.emit(Hit(1.0));
    Ok(Status::Running)
}

#[test]
fn a_node_can_despawn_its_own_entity() {
    let mut game = Game::new();
    game.app.forward_emitted::<Hit>();
    let behavior = game.behavior(parent("Parallel", [node("Vanish", json!({})), work("dig")]));
    let hear = |_: On<Emitted<Hit>>, mut journal: ResMut<Journal>| journal.0.push("cry".into());
    let ghost = game.world().spawn((behavior, Health { current: 7.0 })).observe(hear).id();
    game.frames(2);
    assert_eq!(game.journal(), ["dig 1", "cry", "dig halted at 7"]);
    assert!(game.world().get_entity(ghost).is_err());
    assert_eq!(game.errors(), [""; 0]);
}

#[test]
fn the_game_can_stop_an_agent() {
    let (mut game, digger) = digging();
    assert_eq!(with_agent(game.world(), digger, |agent, host| agent.stop(host)), Some(()));
    game.frames(2);
    assert_eq!(game.journal(), ["dig halted at 7"]);
}

#[test]
fn agents_draw_apart_unless_they_are_given_one_seed() {
    let mut game = Game::new();
    let count = node("ModifyBlackboardValue", json!({ "key": "heads", "value": 1 }));
    let root = parent("Sequence", [node("RandomProbability", json!({})), count]);
    let tree = game.tree(json!({ "root": root }));
    let new = || Behavior::new(tree.clone());
    let agents = [new(), new(), new().with_seed(1), new().with_seed(1)].map(|one| game.spawn(one));
    let mut runs = [const { Vec::new() }; 4];
    for _ in 0..32 {
        game.frames(1);
        runs.iter_mut().zip(agents).for_each(|(run, one)| run.push(game.get::<u32>(one, "heads")));
    }
    assert_ne!(runs[0], runs[1]);
    assert_eq!(runs[2], runs[3]);
}

#[test]
fn an_agent_can_run_once() {
    let mut game = Game::new();
    let count = game.behavior(node("ModifyBlackboardValue", json!({ "key": "runs", "value": 1 })));
    let once = game.spawn(count.with_run_once());
    game.frames(3);
    assert_eq!(game.get(once, "runs"), Some(1));
}
