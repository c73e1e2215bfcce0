use bt_core::ValueType;
use bt_core::document::Declaration;
use bt_core::prelude::*;
use bt_core::trace::Recorder;
use bt_nodes::scenario::Scenario;
use serde_json::{Value, json};

use crate::client::{Client, about};

const GOLDEN: &str = include_str!("../golden/version-1.scenario.json");

fn sentry() -> Value {
    json!({ "blackboard": { "shots": 0 }, "root": { "type": "Selector", "children": [
        { "type": "Idle", "disabled": true },
        { "type": "Sequence", "children": [
            { "type": "ExecuteCondition", "name": "Sees", "abortType": "both", "config": { "conditionName": "sees" } },
            { "type": "WaitForEvent", "config": { "event": "fire" } },
            { "type": "ModifyBlackboardValue", "config": { "key": "shots", "value": 1 } },
            { "type": "Log", "config": { "message": "shot {shots}" } },
        ] },
        { "type": "Timeout", "config": { "timeout": 0.5 }, "children": [{ "type": "Patrol" }] },
    ] } })
}

fn start(client: &Client, tree: Value) -> Value {
    client.call("simulation/start", about(tree, json!({ "seed": 0, "dt": 0.1 })))
}

fn step(client: &Client, ticks: usize) -> Vec<Value> {
    client.call("simulation/step", json!({ "id": 1, "ticks": ticks }))["frames"]
        .as_array()
        .unwrap()
        .clone()
}

fn first_halt(frames: &[Value]) -> &Value {
    frames
        .iter()
        .flat_map(|frame| frame["events"].as_array().unwrap())
        .find(|event| event["kind"] == "halt")
        .unwrap()
}

#[test]
fn each_abort_says_why() {
    let client = Client::new(&[]);
    let nodes = start(&client, sentry())["program"]["nodes"].clone();
    assert_eq!(first_halt(&step(&client, 7))["text"], "`Timeout` ran out of time");
    for (sees, why) in
        [(true, "`Sees` now holds, and its branch comes first"), (false, "`Sees` no longer holds")]
    {
        client.call("simulation/set", json!({ "id": 1, "name": "sees", "value": sees }));
        let halt = first_halt(&step(&client, 1)).clone();
        assert_eq!(halt["text"], why);
        // The disabled node counts in the document, and not in the run.
        assert_eq!((&halt["by"], &nodes[2]["index"]), (&json!(2), &json!(3)));
    }
}

#[test]
fn a_saved_run_passes_as_a_scenario_until_the_tree_behaves_otherwise() {
    let client = Client::new(&[("a.bt.json", &sentry().to_string())]);
    start(&client, sentry());
    step(&client, 8);
    client.call("simulation/set", json!({ "id": 1, "name": "sees", "value": true }));
    step(&client, 3);
    client.call("simulation/send", json!({ "id": 1, "name": "fire", "value": null }));
    step(&client, 3);
    let save = |path| {
        client.try_call("simulation/save", json!({ "id": 1, "path": path, "tree": "a.bt.json" }))
    };
    save("tests/a.scenario.json").unwrap();
    assert_eq!(save("tests/a.scenario.json").unwrap()["conflict"], "exists");
    assert_eq!(
        [save("b.json").unwrap_err().0, save("../a.scenario.json").unwrap_err().0],
        [403, 403]
    );

    std::fs::write(client.path("tests/released.scenario.json"), GOLDEN).unwrap();
    Scenario::load_file(client.path("tests/released.scenario.json"))
        .unwrap()
        .run(bt_nodes::library())
        .unwrap();

    let check = || {
        let scenario = Scenario::load_file(client.path("tests/a.scenario.json"))?;
        scenario.run(bt_nodes::library())
    };
    check().unwrap();
    client.edit("a.bt.json", |tree| {
        tree["root"]["children"][1]["children"][2]["config"]["value"] = json!(2)
    });
    assert!(check().unwrap_err().to_string().contains("shots"));
}

#[test]
fn a_halt_by_a_parent_names_its_cause_and_the_values_that_decided_it() {
    let check = json!({ "type": "Check", "name": "Fit", "config": { "expr": "hp > 5" } });
    let hurt = json!({ "type": "Check", "name": "Hurt", "config": { "expr": "hp < 5" } });
    let idle = json!({ "type": "Idle" });
    let config = json!({ "blackboardKey": "hp", "operator": "greaterThan", "expectedValue": 5 });
    let guarded =
        json!({ "type": "Conditional", "abortType": "self", "config": config, "children": [idle] });
    let inner = json!({ "root": guarded }).to_string().replace("hp", "life");
    let cases = [
        (guarded, "`Conditional` no longer holds (`hp` is 1)"),
        (
            json!({ "type": "SubTree", "config": { "treeAssetId": "b", "remap": { "life": "hp" } } }),
            "`Conditional` no longer holds (`hp` is 1)",
        ),
        (
            json!({ "type": "ReactiveSequence", "children": [check, idle] }),
            "`Fit` failed under `Reactive Sequence` (`hp` is 1)",
        ),
        (
            json!({ "type": "ReactiveSelector", "children": [hurt, idle] }),
            "`Hurt` succeeded under `Reactive Selector` (`hp` is 1)",
        ),
    ];
    for (root, why) in cases {
        let client = Client::new(&[("b.bt.json", &inner)]);
        start(&client, json!({ "blackboard": { "hp": 9 }, "root": root }));
        step(&client, 2);
        client.call("simulation/set", json!({ "id": 1, "name": "hp", "value": 1 }));
        assert_eq!(first_halt(&step(&client, 1))["text"], why);
    }
}

#[test]
fn a_saved_run_passes_with_its_subtrees_in_other_folders() {
    let client = Client::new(&[]);
    let guard = r#"{ "root": { "type": "SubTree", "config": { "treeAssetId": "flee" } } }"#;
    client.call("save", json!({ "path": "common/x.bt.json", "text": r#"{ "name": "flee", "root": { "type": "Idle" } }"# }));
    client.call("save", json!({ "path": "enemies/guard.bt.json", "text": guard }));
    client.call("simulation/start", json!({ "draft": { "path": "enemies/guard.bt.json", "text": guard }, "seed": 0, "dt": 0.1 }));
    step(&client, 2);
    client.call(
        "simulation/save",
        json!({ "id": 1, "path": "enemies/guard.scenario.json", "tree": "enemies/guard.bt.json" }),
    );
    Scenario::load_file(client.path("enemies/guard.scenario.json"))
        .unwrap()
        .run(bt_nodes::library())
        .unwrap();
}

#[test]
fn a_simulation_reaches_neither_the_games_code_nor_its_globals() {
    let mut library = bt_nodes::library();
    library.set_globals(
        Globals::new([Declaration::new("alarm", ValueType::Number).with_default(0)]).unwrap(),
    );
    library.registry_mut().set_action("explode", |_| panic!("the real closure ran"));
    let client = Client::with(&library, &[]);
    let tree = json!({ "root": { "type": "Sequence", "children": [
        { "type": "SetBlackboardValue", "config": { "key": "alarm", "value": 1 } },
        { "type": "ExecuteAction", "config": { "actionName": "explode" } },
    ] } });
    start(&client, tree);
    assert_eq!(step(&client, 10)[9]["status"], "success");
    assert_eq!(library.globals().get("alarm"), Some(0));
}

#[test]
fn a_tree_that_a_bound_subtree_picks_joins_the_program() {
    let client = Client::new(&[("b.bt.json", r#"{ "name": "b", "root": { "type": "Idle" } }"#)]);
    start(
        &client,
        json!({ "blackboard": { "plan": "b" }, "root": { "type": "SubTree", "bindings": { "treeAssetId": "plan" } } }),
    );
    let stepped = client.call("simulation/step", json!({ "id": 1, "ticks": 1 }));
    assert_eq!(stepped["program"]["documents"][1]["path"], "b.bt.json");
    assert_eq!(stepped["frames"][0]["running"], json!([0, 1]));
}

#[test]
fn a_trace_of_a_tree_built_in_code_opens_even_if_it_was_cut_off() {
    let tree = bt_nodes::library()
        .load(Document::new(NodeSpec::new("Inverter").child(NodeSpec::new("Idle").named("Rest"))));
    let (mut agent, mut file) = (Agent::new(&tree.unwrap()), Vec::new());
    agent.set_tracer(Recorder::new(10));
    agent.run_to_end(0.1, 3, &mut ());
    agent.tracer::<Recorder>().unwrap().to_trace().write(&mut file).unwrap();

    let client = Client::new(&[]);
    let open = |text: &[u8]| {
        client
            .try_call("trace", json!({ "name": "t.jsonl", "text": String::from_utf8_lossy(text) }))
    };
    let replay = open(&file[..file.len() - 5]).unwrap();
    assert_eq!(replay["program"]["documents"][0]["tree"]["root"]["children"][0]["name"], "Rest");
    assert_eq!(
        (replay["frames"].as_array().unwrap().len(), &replay["frames"][1]["running"]),
        (2, &json!([0, 1]))
    );
    assert_eq!(open(b"{}").unwrap_err().1, "Cannot open t.jsonl: this is not a trace file.");
}
