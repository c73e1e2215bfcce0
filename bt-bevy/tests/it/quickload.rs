//! A save that is loaded over the entities that it came from.

use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use bevy_reflect::PartialReflect;
use bt_ai::Kit;
use bt_bevy::ai::{AiKitPlugin, AiMotion, AiTags};
use bt_bevy::prelude::*;
use bt_bevy::{InSquad, SchedulerState, Scheduling, Squad};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::nodes::note;
use crate::support::{Game, node, over, parent, work};

#[derive(Clone, Copy, Debug)]
enum Way {
    Assign,
    Apply,
    Insert,
}

type Load = Box<dyn FnOnce(&mut World)>;

fn save<C>(game: &mut Game, entity: Entity, way: Way, is_text: bool) -> Load
where
    C: Component<Mutability = Mutable> + PartialReflect + Clone + Serialize + DeserializeOwned,
{
    let live = game.world().get::<C>(entity).unwrap();
    let saved: C =
        if is_text { ron::from_str(&ron::to_string(live).unwrap()).unwrap() } else { live.clone() };
    Box::new(move |world| match way {
        Way::Assign => *world.get_mut::<C>(entity).unwrap() = saved,
        Way::Apply => world.get_mut::<C>(entity).unwrap().apply(&saved),
        Way::Insert => _ = world.entity_mut(entity).insert(saved),
    })
}

/// Returns a guard that holds a token, a tag and a wish, and its squad.
fn attacker() -> (Game, [Entity; 2], bt_ai::Tag) {
    let (mut game, mut kit) = (Game::with_globals(), Kit::new());
    let tag = kit.tags_mut().declare("Attacking").unwrap();
    game.app.add_plugins(AiKitPlugin::new(kit));
    let walk = parent("Parallel", [node("MoveTo", json!({})), work("attack")]);
    let root = over(
        "TakeToken",
        json!({ "key": "tokens" }),
        over("HoldTag", json!({ "tag": "Attacking" }), walk),
    );
    let behavior = Behavior::new(
        game.tree(json!({ "blackboard": { "target": { "x": 90, "y": 0, "z": 0 } }, "root": root })),
    );
    let squad = game.spawn(Squad::new());
    let guard = game.spawn((behavior, AiMotion::default(), InSquad(squad)));
    game.frames(1);
    (game, [guard, squad], tag)
}

#[test]
fn no_stale_halt_runs_in_any_way_or_order_of_loading() {
    for (way, is_text) in
        [Way::Assign, Way::Apply, Way::Insert].into_iter().flat_map(|it| [(it, false), (it, true)])
    {
        for first in 0..4 {
            let (mut game, [guard, squad], tag) = attacker();
            let mut loads = vec![
                save::<Behavior>(&mut game, guard, way, is_text),
                save::<AiTags>(&mut game, guard, way, is_text),
                save::<AiMotion>(&mut game, guard, way, is_text),
                save::<Squad>(&mut game, squad, way, is_text),
            ];
            game.frames(2);
            game.journal();
            loads.rotate_left(first);
            loads.into_iter().for_each(|load| load(game.world()));
            game.frames(1);

            let case = format!("{way:?}, as text: {is_text}, from part {first}");
            assert_eq!(
                (game.journal(), game.errors()),
                (vec!["attack 2".into()], vec![]),
                "{case}"
            );
            let world = game.world();
            assert_eq!(world.get::<AiTags>(guard).unwrap().count(&tag), 1, "{case}");
            assert!(world.get::<AiMotion>(guard).unwrap().destination().is_some(), "{case}");
            assert_eq!(world.get::<Squad>(squad).unwrap().get("tokens"), Some(1), "{case}");
            world.despawn(guard);
            assert_eq!(world.get::<Squad>(squad).unwrap().get("tokens"), Some(0), "{case}");
        }
    }
}

#[test]
fn an_agent_that_is_despawned_straight_after_a_load_is_halted_once() {
    let (mut game, [guard, squad], _) = attacker();
    let loads = [
        save::<Behavior>(&mut game, guard, Way::Apply, true),
        save::<Squad>(&mut game, squad, Way::Apply, true),
    ];
    loads.into_iter().for_each(|load| load(game.world()));
    game.world().despawn(guard);
    game.frames(1);
    assert_eq!(game.journal(), ["attack 1", "attack halted"]);
    assert_eq!(game.world().get::<Squad>(squad).unwrap().get("tokens"), Some(0));
}

#[test]
fn a_copy_of_another_entitys_agent_is_no_load() {
    let mut game = Game::new();
    let [digger, rester] = ["dig", "rest"].map(|job| {
        let behavior = game.behavior(work(job));
        game.spawn(behavior)
    });
    game.frames(1);
    game.journal();
    let copy = game.of(rester).clone();
    game.world().entity_mut(digger).insert(copy);
    assert_eq!(game.journal(), ["dig halted"]);
}

/// Notes its tick.
#[node_executor(action)]
fn clock_in(ctx: &mut Context, #[config(default = "name")] name: Key<f64>) -> NodeResult<()> {
    note(ctx, format!("{} at {} after {}", ctx.get(name)?.unwrap_or(0.0), ctx.time(), ctx.dt()))
}

/// Six agents that mostly sleep, at three rates, and their squad.
fn shift(scheduling: Scheduling) -> (Game, Vec<Entity>, Entity) {
    let mut game = Game::with_globals();
    game.app.insert_resource(scheduling);
    let clock_in = || node("ClockIn", json!({}));
    let alarmed =
        json!({ "type": "BlackboardExists", "abortType": "both", "config": { "key": "alarm" } });
    let rest = parent(
        "Sequence",
        [clock_in(), node("Wait", json!({ "duration": 2, "randomDeviation": 1 }))],
    );
    let behavior =
        game.behavior(parent("Selector", [parent("Sequence", [alarmed, clock_in()]), rest]));
    // The golden save names these entities, however many the plugins have taken.
    while game.spawn(()).index_u32() < 200 {}
    let squad = game.spawn(Squad::new());
    let spawn = |name: u32| {
        let own = behavior.clone().with_seed(name.into()).with_variable("name", name);
        game.spawn((own.with_period(name % 3 + 1), InSquad(squad)))
    };
    let agents = (0..6).map(spawn).collect();
    (game, agents, squad)
}

fn future(game: &mut Game, squad: Entity, alarm_at: usize) -> Vec<Vec<String>> {
    game.journal();
    let frame = |frame| {
        if frame == alarm_at {
            game.world().get_mut::<Squad>(squad).unwrap().set("alarm", 1).unwrap();
        }
        game.frames(1);
        game.journal()
    };
    (0..14).map(frame).collect()
}

#[test]
fn a_load_repeats_the_future_under_periods_sleep_and_a_cap() {
    let cases = (1..9).flat_map(|frames| [(frames, None), (frames, Some(1)), (frames, Some(2))]);
    for (frames, frame_cap) in cases {
        let mut scheduling = Scheduling::default();
        scheduling.frame_cap = frame_cap;
        let (mut game, agents, squad) = shift(scheduling);
        game.frames(frames);
        let (is_text, alarm_at) = (frames % 2 == 0, frames % 4 * 3);
        let mut loads: Vec<_> =
            agents.iter().map(|it| save::<Behavior>(&mut game, *it, Way::Apply, is_text)).collect();
        loads.push(save::<Squad>(&mut game, squad, Way::Apply, is_text));
        let clock = ron::to_string(game.world().resource::<SchedulerState>()).unwrap();

        let unbroken = future(&mut game, squad, alarm_at);
        loads.into_iter().for_each(|load| load(game.world()));
        game.app.insert_resource(ron::from_str::<SchedulerState>(&clock).unwrap());
        assert_eq!(
            future(&mut game, squad, alarm_at),
            unbroken,
            "after {frames} frames, cap {frame_cap:?}"
        );
    }
}

#[test]
fn copies_of_one_saved_agent_all_get_turns_under_a_cap() {
    let mut game = Game::new();
    game.app.insert_resource(Scheduling::default().with_frame_cap(1));
    let behavior = game.behavior(work("dig"));
    let digger = game.spawn(behavior);
    game.frames(1);
    let (copy, clock) =
        (game.of(digger).clone(), game.world().resource::<SchedulerState>().clone());
    let twins = [(); 2].map(|()| game.spawn(copy.clone()));
    game.app.insert_resource(clock);
    game.frames(6);
    assert!(twins.iter().chain([&digger]).all(|it| game.of(*it).agent().unwrap().time() > 1.0));
}

const GOLDEN: &str = include_str!("../golden/version-2.shift.ron");

#[test]
fn a_save_of_version_2_goes_on_as_it_would_have() {
    type Saved = (SchedulerState, Squad, Vec<Behavior>);
    let (mut game, agents, squad) = shift(Scheduling::default().with_frame_cap(2));
    game.frames(5);
    let unbroken = future(&mut game, squad, 9);

    let (clock, saved_squad, behaviors): Saved = ron::from_str(GOLDEN).unwrap();
    game.app.insert_resource(clock);
    game.world().entity_mut(squad).insert(saved_squad);
    for (entity, behavior) in agents.into_iter().zip(behaviors) {
        game.world().entity_mut(entity).insert(behavior);
    }
    assert_eq!(future(&mut game, squad, 9), unbroken);
    assert_eq!(game.errors(), [""; 0]);
}
