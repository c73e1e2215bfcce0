//! The selectors that choose by score, among many agents and many frames.

use bt_core::prelude::*;
use bt_core::{Capture, Event, Rng};
use serde_json::{Value as Json, json};

fn load(root: Json) -> Tree {
    let blackboard = json!({
        "a": 1, "b": 0, "other": 0, "any": null, "mood": "calm", "here": [1, 2],
        "there": { "x": 0, "y": 0 }, "bag": { "coins": [1, 2, 3] },
    });
    let file = json!({ "blackboard": blackboard, "root": root });
    bt_nodes::library().load_str(&file.to_string()).unwrap()
}

fn scored(value: &str, child: Json) -> Json {
    json!({ "type": "Score", "bindings": { "value": { "expr": value } }, "children": [child] })
}

fn parent(node_type: &str, children: impl IntoIterator<Item = Json>) -> Json {
    json!({ "type": node_type, "children": Json::from_iter(children) })
}

/// Emits its name, and then does `rest`.
fn announced(name: &str, rest: Json) -> Json {
    parent("Sequence", [json!({ "type": "EmitEvent", "config": { "event": name } }), rest])
}

fn idle(name: &str) -> Json {
    announced(name, json!({ "type": "Idle" }))
}

fn emitted(crowd: &mut Manager) -> Vec<String> {
    crowd.drain::<Event>().map(|(_, event)| event.name.to_string()).collect()
}

#[test]
fn a_utility_selector_sleeps_until_a_variable_of_a_score_changes() {
    let mut crowd = Manager::new();
    let id = crowd.add(Agent::new(&load(parent(
        "UtilitySelector",
        [idle("plain"), scored("b * 2", idle("b"))],
    ))));
    crowd.tick(0.1, &mut ());
    assert_eq!(emitted(&mut crowd), ["plain"]);
    crowd.get_mut(id).unwrap().set("other", 1).unwrap();
    assert!(crowd.get(id).unwrap().is_asleep());
    crowd.get_mut(id).unwrap().set("b", 1).unwrap();
    crowd.tick(0.1, &mut ());
    assert_eq!(emitted(&mut crowd), ["b"]);
}

/// Scores the agent's age, of which no variable tells.
#[node_executor(decorator, decides)]
struct ScoresItsAge;

impl NodeExecutor for ScoresItsAge {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        ctx.sleep();
        Ok(ctx.tick_child(0))
    }

    fn score(&self, ctx: &Context) -> NodeResult<f64> {
        Ok(ctx.time())
    }
}

#[test]
fn a_games_own_score_is_asked_on_every_tick() {
    let children = [scored("2.5", idle("young")), parent("ScoresItsAge", [idle("old")])];
    let mut crowd = Manager::new();
    crowd.add(Agent::new(&load(parent("UtilitySelector", children))));
    let frames = [(); 4].map(|()| {
        crowd.tick(1.0, &mut ());
        emitted(&mut crowd).concat()
    });
    assert_eq!(frames, ["young", "", "old", ""]);
}

/// Has every node that draws on chance or reads scores, and expressions over every type.
fn busy_tree() -> Tree {
    let wait = json!({ "type": "Wait", "config": { "randomDeviation": 0.5 }, "bindings": { "duration": { "expr": "a / 2" } } });
    let fails = parent("AlwaysFail", [wait.clone()]);
    let cooled =
        json!({ "type": "Cooldown", "config": { "randomDeviation": 1 }, "children": [wait] });
    let draw =
        json!({ "type": "SetRandom", "config": { "key": "other", "max": 2, "whole": true } });
    let step = json!({ "type": "SetBlackboardValue", "config": { "key": "there" }, "bindings": { "value": { "expr": "lerp(there, here * -other, 0.5)" } } });
    let check = json!({ "type": "Check", "config": { "expr": "mood == 'calm' and distance(here, there) < 4 + here.x" } });
    let weighted = parent(
        "WeightedSelector",
        [
            scored("a", announced("fails", fails)),
            scored("bag.coins[other]", announced("café", cooled)),
        ],
    );
    load(parent(
        "UtilitySelector",
        [
            scored("max(a, 0.5, other)", parent("Sequence", [draw, step, check, weighted])),
            scored("b + (any ?? 0)", announced("b", wait)),
        ],
    ))
}

#[test]
fn neither_sleeping_nor_saving_changes_what_they_do() {
    let (tree, mut frames_asleep) = (busy_tree(), 0);
    for seed in 0..20 {
        let (agent, rng) = (|| Agent::new(&tree).with_seed(seed), Rng::new(seed));
        let (mut alone, mut crowd, mut hosts) =
            (agent(), Manager::new(), [(); 2].map(Capture::new));
        let id = crowd.add(agent());
        for _ in 0..200 {
            let write = match rng.index(30) {
                0 => Some(("any", Value::from("no number"))),
                1..4 => Some(("any", Value::NULL)),
                4..8 => Some((["a", "b"][rng.index(2)], rng.index(4).into())),
                _ => None,
            };
            if let Some((name, value)) = write {
                alone.set(name, value.clone()).unwrap();
                crowd.get_mut(id).unwrap().set(name, value).unwrap();
                let saved = bt_core::Snapshot::from_json(&alone.snapshot().to_json()).unwrap();
                alone = Agent::new(&tree);
                assert!(alone.restore(&saved).is_empty());
            }
            frames_asleep += usize::from(crowd.get(id).unwrap().is_asleep());
            alone.tick(0.125, &mut hosts[0]);
            crowd.tick(0.125, &mut hosts[1]);
            let expected =
                Vec::from_iter(alone.drain::<Event>().map(|event| event.name.to_string()));
            assert_eq!(emitted(&mut crowd), expected, "seed {seed}");
            assert_eq!(crowd.get(id).unwrap().variables(), alone.variables(), "seed {seed}");
            assert_eq!(hosts[0].faults.len(), hosts[1].faults.len(), "seed {seed}");
        }
    }
    assert!(frames_asleep > 1000, "{frames_asleep}");
}

#[test]
fn a_reload_that_moves_their_children_disturbs_neither_selector() {
    for selector in ["WeightedSelector", "UtilitySelector"] {
        let tree = |names: &[&str]| {
            let children = names.iter().map(|name| {
                let (value, rest) = match *name {
                    "failed" => ("1e200", json!({ "type": "Fail" })),
                    "running" => ("1e100", parent("AlwaysFail", [json!({ "type": "Wait" })])),
                    "next" => ("1", json!({ "type": "Fail" })),
                    _ => ("0", json!({ "type": "Fail" })),
                };
                let mut child = scored(value, announced(name, rest));
                child["id"] = json!(name);
                child
            });
            load(parent(selector, children))
        };
        let mut agent = Agent::new(&tree(&["failed", "running", "next"]));
        agent.tick(1.0, &mut ());
        agent.reload(&tree(&["next", "new", "failed", "running"]), &mut ());
        assert_eq!(agent.tick(1.0, &mut ()), Status::Failure);
        let tried = Vec::from_iter(agent.drain::<Event>().map(|event| event.name));
        assert_eq!(tried, ["failed", "running", "next"], "{selector}");
    }
}

#[test]
fn a_steady_tick_allocates_nothing() {
    let mut agent = Agent::new(&busy_tree());
    let mut run = || {
        let ticks = (0..1000).map(|tick| {
            agent.set("b", tick / 20 % 4).unwrap();
            agent.tick(0.25, &mut ());
            agent.drain::<Event>().filter(|event| event.name == "café").count()
        });
        assert!(ticks.sum::<usize>() > 10);
    };
    assert!(allocation_counter::measure(&mut run).count_total > 0);
    assert_eq!(allocation_counter::measure(run).count_total, 0);
}
