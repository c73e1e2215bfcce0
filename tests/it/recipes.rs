//! Runs the trees on the manual's pages of recipes and expressions.

use bt_core::diagnostic::Source;
use bt_nodes::scenario::Scenario;
use serde_json::{Value as Json, json};

const PAGES: [&str; 2] =
    [include_str!("../../docs/recipes.md"), include_str!("../../docs/expressions.md")];

/// What is written before a tick, and the calls that the tick must make.
fn step(set: Json, calls: &[&str]) -> Json {
    json!({ "set": set, "expect": { "calls": calls } })
}

fn then(calls: &[&str]) -> Json {
    step(json!({}), calls)
}

fn steps_of(recipe: &str) -> Vec<Json> {
    match recipe {
        "if-else" => vec![then(&["Shoot:start"]), step(json!({ "ammo": 0 }), &["Reload:start"])],
        "steady-rate" | "steady-pause" => {
            vec![json!({ "ticks": 100, "expect": { "calls": vec!["Taunt:start"; 50] } })]
        }
        "timer" => vec![
            json!({ "ticks": 5, "expect": { "active": ["Chase"] } }),
            then(&["Chase:halt"]),
            json!({ "within": 2, "expect": { "status": "success" } }),
        ],
        "clean-up" => vec![
            then(&["Rest:start"]),
            step(json!({ "alarm": true }), &["Rest:halt", "Reload:start"]),
        ],
        "take-turns" => vec![
            then(&["Patrol:start"]),
            step(json!({ "attackers": 1 }), &["Patrol:halt", "Charge:start"]),
        ],
        "background" => vec![
            then(&["Chop:start", "WalkTo:start"]),
            then(&["Chop:tick", "WalkTo:tick"]),
            then(&["Chop:tick", "WalkTo:start"]),
            then(&["Chop:tick", "WalkTo:tick"]),
            json!({ "expect": { "status": "failure", "calls": [] } }),
        ],
        "switch" => vec![
            then(&["Patrol:start"]),
            then(&["Patrol:tick"]),
            step(json!({ "order": "attack" }), &["Patrol:halt", "Shoot:start"]),
            step(json!({ "order": "dance" }), &["Rest:start"]),
            step(json!({ "order": "guard" }), &["Rest:halt", "Patrol:start"]),
        ],
        "try-once" => vec![then(&["Greet:start", "Trade:start"]), then(&["Trade:start"])],
        "succeed-once" => vec![
            then(&["Greet:start", "Trade:start"]),
            then(&["Trade:start"]),
            step(json!({ "greeted": false }), &["Greet:start", "Trade:start"]),
        ],
        "interrupt-and-resume" => vec![
            json!({ "ticks": 3, "expect": { "blackboard": { "stop": 1 } } }),
            step(json!({ "alarm": true }), &["WalkTo:halt", "Hide:start"]),
            step(json!({ "alarm": false }), &["Hide:halt", "WalkTo:start"]),
            json!({ "expect": { "blackboard": { "stop": 2 } } }),
            json!({ "ticks": 2, "expect": { "blackboard": { "stop": 0 } } }),
        ],
        "pick-by-weight" => vec![
            step(json!({ "anger": 0 }), &["Taunt:start"]),
            step(json!({ "anger": 1000 }), &["Shoot:start", "Taunt:start"]),
        ],
        "expressions" => vec![
            json!({ "ticks": 4, "expect": { "status": "running" } }),
            json!({ "expect": { "status": "success" } }),
            json!({ "expect": { "status": "running" } }),
            json!({ "set": { "threat": [1, 1] }, "expect": { "status": "failure" } }),
        ],
        "join-lists" => vec![
            json!({ "ticks": 2, "expect": { "status": "success", "blackboard": { "all": [1, 2, 3, 4] } } }),
        ],
        _ => panic!("`{recipe}` has no steps"),
    }
}

#[test]
fn every_tree_loads_without_a_warning_and_does_what_its_page_says() {
    let running = json!({ "result": "running" });
    let mocks = json!({
        "Shoot": { "result": "failure" }, "WalkTo": { "ticks": 2 },
        "Chop": { "ticks": 4, "result": "failure" }, "Reload": {}, "Greet": {}, "Trade": {}, "Taunt": {},
        "Patrol": running, "Charge": running, "Rest": running, "Hide": running, "Chase": running,
    });
    let blocks = Vec::from_iter(PAGES.iter().flat_map(|page| page.split("```json").skip(1)));
    assert_eq!(blocks.len(), 14);
    for block in blocks {
        let tree: Json = serde_json::from_str(block.split_once("```").unwrap().0).unwrap();
        let name = tree["name"].as_str().unwrap();
        let dt = if name.starts_with("steady") { 0.1 } else { 1.0 };
        let file = json!({ "tree": tree, "mocks": mocks, "dt": dt, "steps": steps_of(name) });
        let source = Source::new(name, format!("{file:#}"));
        let outcome =
            Scenario::read(&source, "".as_ref(), &Default::default()).and_then(|scenario| {
                let mut player = scenario.start(bt_nodes::library())?;
                assert!(player.agent().tree().warnings().is_empty(), "{name}");
                scenario.check(&mut player)
            });
        outcome.unwrap_or_else(|problems| panic!("{problems}"));
    }
}
