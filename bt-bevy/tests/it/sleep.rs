//! Agents that sleep, and all that wakes them.

use std::sync::Mutex;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bt_bevy::prelude::*;
use bt_bevy::{Scheduling, with_agent};
use bt_core::document::Declaration;
use bt_core::{Globals, Rng, ValueType};
use serde_json::{Value as Json, json};

use crate::nodes::{Health, Hit, note};
use crate::support::{Game, node, parent};

/// Notes each tick, and sleeps.
#[node_executor(action)]
fn doze(ctx: &mut Context, #[config(default = "doze")] job: &str) -> NodeResult {
    note(ctx, job.into())?;
    ctx.sleep();
    Ok(Status::Running)
}

#[derive(Resource, Default)]
struct Alarm(Mutex<Option<std::task::Waker>>);

/// Gives its waker away.
#[node_executor(action)]
fn await_alarm(ctx: &mut Context) -> NodeResult {
    let waker = ctx.waker();
    *ctx.resource::<Alarm>().unwrap().0.lock().unwrap() = Some(waker);
    note(ctx, "waiting".into())?;
    ctx.sleep();
    Ok(Status::Running)
}

/// Notes its entity and its time.
#[node_executor(action)]
fn sign(ctx: &mut Context, job: &str) -> NodeResult {
    let line = format!("{} {job} at {}", ctx.entity().to_bevy(), ctx.time());
    note(ctx, line).map(|()| Status::Success)
}

/// Sends its target an event, hurts it, and sends itself one while it is lent out.
#[node_executor(action)]
fn poke(ctx: &mut Context, #[config(default = "target")] target: Key<BtEntity>) -> NodeResult {
    let Some(target) = ctx.get(target)? else { return Ok(Status::Failure) };
    ctx.component_of_mut::<Behavior>(target)?.send("poke", Value::NULL);
    ctx.component_of_mut::<Health>(target)?.current -= 3.0;
    ctx.component_mut::<Behavior>()?.set("pokes", 1).unwrap();
    Ok(Status::Success)
}

/// Sleeps, and emits when it is halted.
#[node_executor(action)]
struct Grumble;

impl NodeExecutor for Grumble {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        ctx.sleep();
        Ok(Status::Running)
    }

    fn on_halt(&self, ctx: &mut Context, _: &mut ()) -> NodeResult<()> {
        ctx.emit(Hit(1.0));
        Ok(())
    }
}

fn with_boss() -> (Game, Globals) {
    let globals = Globals::new([Declaration::new("boss", ValueType::Entity)]).unwrap();
    let mut library = bt_nodes::library();
    library.set_globals(globals.clone());
    let mut game = Game::with(BehaviorPlugin::default().with_library(library));
    game.app.register_type::<Health>();
    (game, globals)
}

fn opted_in() -> (Game, Globals) {
    let (mut game, globals) = with_boss();
    game.app.init_resource::<Scheduling>();
    (game, globals)
}

fn observing(type_name: &str, config: Json) -> Json {
    json!({ "type": type_name, "abortType": "both", "config": config })
}

/// Dozes on "yes" while the test holds, and on "no" otherwise.
fn either(test: Json) -> Json {
    let doze = |job| node("Doze", json!({ "job": job }));
    parent("Selector", [parent("Sequence", [test, doze("yes")]), doze("no")])
}

fn if_set(variable: &str) -> Json {
    either(observing("BlackboardExists", json!({ "key": variable })))
}

#[track_caller]
fn asleep(game: &mut Game, bundle: impl Bundle) -> Entity {
    let entity = game.spawn(bundle);
    game.frames(3);
    assert_eq!(game.journal().len(), 1);
    assert!(game.of(entity).is_asleep());
    entity
}

/// The next frame has the one tick that is noted, and the frames after it have none.
#[track_caller]
fn assert_wakes_once(game: &mut Game, line: &str) {
    game.frames(1);
    assert_eq!(game.journal(), [line]);
    game.frames(3);
    assert_eq!(game.journal(), [""; 0]);
    assert_eq!(game.errors(), [""; 0]);
}

fn time(game: &mut Game, entity: Entity) -> f64 {
    game.of(entity).agent().unwrap().time()
}

#[test]
fn nothing_sleeps_until_the_game_opts_in() {
    let (mut game, _) = with_boss();
    let behavior = game.behavior(json!({ "type": "Doze" }));
    let entity = game.spawn(behavior);
    game.frames(3);
    assert_eq!(game.journal().len(), 3);
    game.app.init_resource::<Scheduling>();
    assert_wakes_once(&mut game, "doze");
    assert_eq!(time(&mut game, entity), 1.75);
}

#[test]
fn writes_wake_a_sleeper() {
    let (mut game, _) = opted_in();
    let behavior = game.behavior(if_set("target"));
    let entity = asleep(&mut game, behavior);
    game.of(entity).set("target", 1).unwrap();
    assert_wakes_once(&mut game, "yes");
    game.of(entity).agent_mut().unwrap().unset("target");
    assert_wakes_once(&mut game, "no");
    with_agent(game.world(), entity, |agent, _| agent.set("target", 2).unwrap());
    assert_wakes_once(&mut game, "yes");
    with_agent(game.world(), entity, |agent, host| agent.restart(host));
    assert_wakes_once(&mut game, "yes");
    game.of(entity).send("noise", 1);
    game.frames(1);
    assert_eq!(game.journal(), ["yes"]);
}

#[test]
fn an_agent_that_is_put_in_a_sleepers_place_wakes() {
    let (mut game, _) = opted_in();
    let behavior = game.behavior(if_set("target"));
    let one = asleep(&mut game, behavior.clone());
    let copy = game.of(one).agent().unwrap().clone();
    *game.of(one).agent_mut().unwrap() = copy;
    assert_wakes_once(&mut game, "no");

    let other = asleep(&mut game, behavior.with_variable("target", 1));
    let mut query = game.world().query::<&mut Behavior>();
    let [mut a, mut b] = query.get_many_mut(game.world(), [one, other]).unwrap();
    std::mem::swap(a.agent_mut().unwrap(), b.agent_mut().unwrap());
    game.frames(3);
    assert_eq!(game.journal(), ["yes", "no"]);
}

#[test]
fn a_mirror_wakes_a_sleeper_only_when_it_changes() {
    let (mut game, _) = opted_in();
    let behavior = game.behavior(either(observing(
        "BlackboardCompare",
        json!({ "key": "hp", "compareValue": 1 }),
    )));
    let entity =
        asleep(&mut game, (behavior.with_mirror("hp", "Health.current"), Health { current: 5.0 }));
    game.world().get_mut::<Health>(entity).unwrap().current = 1.0;
    assert_wakes_once(&mut game, "yes");
}

#[test]
fn a_reload_wakes_a_sleeper() {
    let (mut game, _) = opted_in();
    let document = |job| json!({ "root": node("Doze", json!({ "job": job })) });
    game.write("nap.bt.json", document("old"));
    let tree = game.load("nap.bt.json");
    asleep(&mut game, Behavior::new(tree.clone()));
    game.edit("nap.bt.json", document("new"), &tree);
    assert_wakes_once(&mut game, "new");
}

#[test]
fn globals_wake_a_sleeper() {
    let (mut game, globals) = opted_in();
    let behavior = game.behavior(if_set("boss"));
    let (entity, boss) = (asleep(&mut game, behavior), game.spawn(()));
    globals.set("boss", boss.to_bt()).unwrap();
    assert_wakes_once(&mut game, "yes");
    let squad = globals.fresh();
    game.of(entity).set_globals(&squad);
    assert_wakes_once(&mut game, "no");
    squad.set("boss", boss.to_bt()).unwrap();
    assert_wakes_once(&mut game, "yes");
    game.world().despawn(boss);
    assert_wakes_once(&mut game, "no");
}

#[test]
fn a_waker_wakes_a_sleeper() {
    let (mut game, _) = opted_in();
    game.app.init_resource::<Alarm>();
    let behavior = game.behavior(json!({ "type": "AwaitAlarm" }));
    asleep(&mut game, behavior);
    game.world().resource::<Alarm>().0.lock().unwrap().take().unwrap().wake();
    assert_wakes_once(&mut game, "waiting");
}

#[test]
fn a_despawn_reaches_a_sleeper_however_it_got_the_entity() {
    let (mut game, globals) = opted_in();
    let [boss, target, a, b, c, d] = [(); 6].map(|()| game.spawn(()));
    globals.set("boss", boss.to_bt()).unwrap();
    let behavior = game.behavior(if_set("target")).with_variable("target", target.to_bt());
    let entity = asleep(&mut game, behavior.with_variable("a", vec![a.to_bt()]));
    let lose = |game: &mut Game, variable, held, expected: Value| {
        game.frames(2);
        game.world().despawn(held);
        game.spawn(());
        game.frames(1);
        assert_eq!(game.get(entity, variable), Some(expected), "{variable}");
    };
    lose(&mut game, "a", a, vec![Value::NULL].into());
    game.of(entity).set("b", b.to_bt()).unwrap();
    lose(&mut game, "b", b, Value::NULL);
    game.of(entity).agent_mut().unwrap().set("c", c.to_bt()).unwrap();
    lose(&mut game, "c", c, Value::NULL);
    with_agent(game.world(), entity, |agent, _| agent.set("d", d.to_bt()).unwrap());
    lose(&mut game, "d", d, Value::NULL);
    game.journal();
    game.world().despawn(target);
    assert_wakes_once(&mut game, "no");
    game.of(entity).set("target", target.to_bt()).unwrap();
    game.frames(1);
    assert_eq!(game.get(entity, "target"), Some(Value::NULL));
}

#[test]
fn a_disabled_sleeper_stands_still_and_misses_no_despawn() {
    let (mut game, _) = opted_in();
    let (behavior, target) = (game.behavior(if_set("target")), game.spawn(()));
    let entity = asleep(&mut game, behavior.with_variable("target", target.to_bt()));
    game.world().entity_mut(entity).insert(Disabled);
    game.world().despawn(target);
    game.frames(4);
    game.world().entity_mut(entity).remove::<Disabled>();
    assert_eq!(time(&mut game, entity), 0.75);
    assert_wakes_once(&mut game, "no");
    assert_eq!(time(&mut game, entity), 1.75);
}

#[test]
fn paused_time_ticks_nothing_and_loses_no_wake() {
    let (mut game, _) = opted_in();
    let (behavior, target) = (game.behavior(if_set("target")), game.spawn(()));
    let entity = asleep(&mut game, behavior.with_variable("target", target.to_bt()));
    game.time().pause();
    game.world().despawn(target);
    game.frames(4);
    assert_eq!(game.get(entity, "target"), Some(Value::NULL));
    assert_eq!((game.journal().len(), time(&mut game, entity)), (0, 0.75));
    game.time().unpause();
    assert_wakes_once(&mut game, "no");
}

#[test]
fn a_sleeper_is_marked_as_changed_only_by_a_tick_or_a_despawn() {
    let (mut game, _) = opted_in();
    let (behavior, friend) = (game.behavior(if_set("boss")), game.spawn(()));
    let entity = asleep(&mut game, behavior.with_variable("friend", friend.to_bt()));
    let changes = |game: &mut Game| {
        let last = |game: &mut Game| {
            game.world().entity(entity).get_ref::<Behavior>().unwrap().last_changed()
        };
        let before = last(game);
        game.frames(1);
        last(game) != before
    };
    assert!(!changes(&mut game));
    game.world().despawn(friend);
    assert_eq!([changes(&mut game), changes(&mut game)], [true, false]);
    let boss = game.spawn(());
    game.trees().library().globals().set("boss", boss.to_bt()).unwrap();
    assert_eq!([changes(&mut game), changes(&mut game)], [true, false]);
}

#[test]
fn the_events_of_a_halt_between_frames_are_forwarded() {
    let (mut game, _) = opted_in();
    game.app.forward_messages::<Hit>();
    game.listen::<Hit>();
    let behavior = game.behavior(json!({ "type": "Grumble" }));
    let entity = game.spawn(behavior);
    game.frames(3);
    game.of(entity).agent_mut().unwrap().stop(&mut ());
    game.frames(1);
    assert_eq!(game.heard::<Hit>(), [Hit(1.0)]);
}

/// Returns all that a crowd did under random meddling, and how many frames its agents slept.
fn meddle(seed: u64, (mut game, globals): (Game, Globals)) -> (Vec<String>, usize) {
    let sign = |job| node("Sign", json!({ "job": job }));
    let wait = |seconds| node("Wait", json!({ "duration": seconds }));
    let branch =
        |test, job, action, seconds| parent("Sequence", [test, sign(job), action, wait(seconds)]);
    let succeed = || json!({ "type": "Succeed" });
    let is_hurt = json!({ "key": "hp", "operator": "lessThan", "compareValue": 5 });
    let crown = json!({ "type": "SetBlackboardValue", "config": { "key": "boss" }, "bindings": { "value": "target" } });
    let tree = |action| {
        json!({ "blackboard": { "target": null, "hp": 9, "pokes": 0 }, "root": parent("Selector", [
            branch(observing("ReceivedEvent", json!({ "event": "poke" })), "poked", succeed(), 0.5),
            branch(observing("BlackboardCompare", is_hurt.clone()), "hurt", succeed(), 1.6),
            branch(observing("BlackboardExists", json!({ "key": "target" })), "hunts", action, 1.0),
            branch(observing("BlackboardExists", json!({ "key": "boss" })), "serves", succeed(), 3.0),
            branch(succeed(), "rests", succeed(), 2.1),
        ]) })
    };
    let trees = [game.tree(tree(json!({ "type": "Poke" }))), game.tree(tree(crown))];
    let rng = Rng::new(seed);
    let spawn = |game: &mut Game| {
        let behavior = Behavior::new(trees[rng.index(2)].clone());
        let behavior =
            if rng.index(2) == 0 { behavior.with_mirror("hp", "Health.current") } else { behavior };
        game.spawn((behavior, Health { current: 9.0 }))
    };
    let mut crowd: Vec<_> = (0..12).map(|_| spawn(&mut game)).collect();
    let (mut lines, mut slept) = (Vec::new(), 0);
    for _ in 0..150 {
        let (place, other) = (rng.index(crowd.len()), crowd[rng.index(crowd.len())]);
        let entity = crowd[place];
        match rng.index(12) {
            0..3 => game.of(entity).set("target", other.to_bt()).unwrap(),
            3 => game.of(entity).send("poke", other.to_bt()),
            4 => game.world().get_mut::<Health>(entity).unwrap().current = rng.index(20) as f32,
            5 => {
                game.world().despawn(entity);
                crowd[place] = spawn(&mut game);
            }
            6 => globals.set("boss", Value::NULL).unwrap(),
            7 => _ = game.world().entity_mut(entity).insert(Disabled),
            8 => {
                crowd.iter().for_each(|one| _ = game.world().entity_mut(*one).remove::<Disabled>())
            }
            9 => game.of(entity).agent_mut().into_iter().for_each(Agent::pause),
            10 => _ = with_agent(game.world(), entity, |agent, host| agent.restart(host)),
            _ => game.time().pause(),
        }
        game.frames(1);
        game.time().unpause();
        lines.extend(game.journal().into_iter().chain(game.errors()));
        for one in &crowd {
            let behavior = game.app.world().get::<Behavior>(*one).unwrap();
            slept += usize::from(behavior.is_asleep());
            lines.push(format!("{one}: {:?}", behavior.agent()));
        }
    }
    (lines, slept)
}

#[test]
fn scheduled_agents_do_what_always_ticked_ones_do() {
    let always_ticked = || {
        let (mut game, globals) = with_boss();
        // A resource takes an entity, and both worlds must have the same ones.
        game.app.init_resource::<Alarm>();
        (game, globals)
    };
    for seed in 0..4 {
        let ((expected, never), (lines, slept)) =
            (meddle(seed, always_ticked()), meddle(seed, opted_in()));
        lines
            .iter()
            .zip(&expected)
            .for_each(|(line, expected)| assert_eq!(line, expected, "seed {seed}"));
        assert_eq!((lines.len(), never), (expected.len(), 0));
        assert!(slept > 600, "{slept}");
        for job in ["poked", "hurt", "hunts", "serves", "rests"] {
            assert!(lines.iter().any(|line| line.contains(&format!("{job} at"))), "{job}");
        }
    }
}
