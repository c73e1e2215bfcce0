//! A saved run must fail for each tree that runs otherwise.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use bt_core::meta::{FieldMeta, FieldType, NodeKind, NodeMeta};
use bt_core::prelude::*;
use bt_core::trace::TraceEvent;
use bt_core::{NodeDefinition, NodeRef};
use bt_nodes::scenario::Scenario;
use serde_json::{Value as Json, json};

use crate::client::{Client, about};

const TICKS: usize = 30;

fn courier() -> Json {
    json!({ "blackboard": { "load": 1, "far": 2 }, "root": { "type": "Selector", "children": [
        { "type": "Sequence", "children": [
            { "type": "Check", "abortType": "both", "config": { "expr": "load > 3" } },
            { "type": "Switch", "config": { "cases": [4] }, "bindings": { "value": "load" }, "children": [
                { "type": "Wait", "config": { "duration": 0.2 } },
                { "type": "Wait", "config": { "duration": 0.2 } },
            ] },
            { "type": "SetBlackboardValue", "config": { "key": "load", "value": 0 } },
        ] },
        { "type": "Sequence", "children": [
            { "type": "SetBlackboardValue", "config": { "key": "far", "value": 7 } },
            { "type": "SetBlackboardValue", "config": { "key": "far", "value": 2 } },
            { "type": "ModifyBlackboardValue", "config": { "key": "load", "value": 1 } },
            { "type": "SubTree", "config": { "treeAssetId": "count", "args": { "step": 2 } } },
            { "type": "AlwaysSucceed", "children": [{ "type": "IsNear", "config": { "amount": 5 } }] },
            { "type": "Timeout", "config": { "timeout": 0.3 }, "children": [
                { "type": "Walk", "bindings": { "amount": { "expr": "load * far + 1" } } },
            ] },
        ] },
        { "type": "Succeed" },
    ] } })
}

const COUNT: &str =
    r#"{ "root": { "type": "ModifyBlackboardValue", "config": { "key": "step", "value": 1 } } }"#;

/// Returns each value that differs from `json` in one place.
fn mutants(json: &Json) -> Vec<Json> {
    match json {
        Json::Number(number) => vec![json!(number.as_f64().unwrap() + 1.0), json!(0)],
        Json::String(text) => {
            let swaps = [
                ("load", "far"),
                ("far", "load"),
                (">", "<"),
                ("3", "2"),
                ("+", "-"),
                ("both", "none"),
                ("Sequence", "Selector"),
                ("Selector", "Sequence"),
                ("Succeed", "Fail"),
            ];
            swaps
                .iter()
                .filter(|(old, _)| text.contains(old))
                .map(|(old, new)| json!(text.replace(old, new)))
                .collect()
        }
        Json::Array(items) => {
            let edited = |at: usize| {
                let nodes = ["Idle", "Succeed", "Fail"].map(|name| json!({ "type": name }));
                mutants(&items[at])
                    .into_iter()
                    .chain(nodes)
                    .map(move |item| json!([&items[..at], &[item], &items[at + 1..]].concat()))
            };
            let without = |at: usize| json!([&items[..at], &items[at + 1..]].concat());
            (0..items.len()).flat_map(|at| edited(at).chain([without(at)])).collect()
        }
        Json::Object(members) => {
            let with = |key: &String, value| {
                let mut json = json.clone();
                json[key] = value;
                json
            };
            members
                .iter()
                .flat_map(|(key, old)| mutants(old).into_iter().map(move |new| with(key, new)))
                .collect()
        }
        _ => Vec::new(),
    }
}

type Diary = Arc<Mutex<Vec<String>>>;

/// A real node that behaves as its mock does, so that runs are compared without the code under test.
struct Real(Bind<Value>, Diary);

impl Condition for Real {
    fn check(&self, ctx: &Context) -> NodeResult<bool> {
        self.1.lock().unwrap().push(format!("given {}", ctx.value(&self.0)?));
        Ok(false)
    }
}

impl NodeExecutor for Real {
    type State = u32;

    fn execute(&self, ctx: &mut Context, ticks: &mut u32) -> NodeResult {
        Condition::check(self, ctx)?;
        *ticks += 1;
        Ok(if *ticks < 10 { Status::Running } else { Status::Success })
    }
}

fn game(diary: &Diary) -> Library {
    let mut library = bt_nodes::library();
    let amount = FieldMeta::new("amount", FieldType::Any).bindable();
    let meta = |name| NodeMeta::new(name, NodeKind::Action).with_field(amount.clone());
    let shared = diary.clone();
    let real = move |loader: &mut Loader| Some(Real(loader.field("amount")?, shared.clone()));
    library.registry_mut().replace(NodeDefinition::executor(meta("Walk"), real.clone()));
    library.registry_mut().replace(NodeDefinition::condition(meta("IsNear"), real));
    library
}

/// Returns all that the tree in the folder does, unless it does not load.
fn run(client: &Client) -> Option<Vec<String>> {
    let diary = Diary::default();
    let mut library = game(&diary);
    let mut agent = Agent::new(&library.load_file(client.path("a.bt.json")).ok()?);

    let shared = diary.clone();
    agent.set_tracer(move |event: &TraceEvent| {
        let leaf = |node: NodeRef, deed: &str| {
            let earlier = node
                .tree()
                .nodes()
                .take(node.position())
                .filter(|other| other.meta().name == node.meta().name);
            let is_leaf = matches!(node.meta().kind, NodeKind::Action | NodeKind::Condition)
                && node.scope().is_none();
            is_leaf.then(|| format!("{node} {deed}#{}", earlier.count()))
        };
        shared.lock().unwrap().extend(match *event {
            TraceEvent::Yield { node, .. } => leaf(node, "runs"),
            TraceEvent::Halt { node, .. } => leaf(node, "is halted"),
            TraceEvent::Finish { node, status, .. } => leaf(node, &status.to_string()),
            TraceEvent::Variable { name, value, .. } => Some(format!("{name} = {value:?}")),
            _ => None,
        });
    });
    for _ in 0..TICKS {
        let (status, variables): (_, BTreeMap<_, _>) =
            (agent.tick(0.1, &mut ()), agent.variables());
        diary.lock().unwrap().push(format!("{status} {variables:?}"));
    }
    Some(diary.lock().unwrap().clone())
}

/// Drops a leaf's number, which an edit elsewhere can change. Only the two Waits need it to be told apart.
fn gist(line: &str) -> &str {
    line.split_once('#').filter(|_| !line.starts_with("Wait")).map_or(line, |(gist, _)| gist)
}

fn simulate(client: &Client, tree: &Json) {
    client.call("simulation/start", about(tree.clone(), json!({ "seed": 0, "dt": 0.1 })));
}

fn step(client: &Client, ticks: usize) -> Json {
    client.call("simulation/step", json!({ "id": 1, "ticks": ticks }))["frames"][ticks - 1].clone()
}

fn save(client: &Client) -> Scenario {
    client.call(
        "simulation/save",
        json!({ "id": 1, "path": "a.scenario.json", "tree": "a.bt.json" }),
    );
    let scenario = Scenario::load_file(client.path("a.scenario.json")).unwrap();
    scenario.run(bt_nodes::library()).unwrap();
    scenario
}

#[test]
fn a_saved_run_fails_for_each_mutant_that_runs_otherwise_and_for_no_other() {
    let door =
        serde_json::from_str(include_str!("../../browser-tests/files/door.bt.json")).unwrap();
    for (tree, least) in [(courier(), 80), (door, 20)] {
        let client = Client::with(
            &game(&Diary::default()),
            &[("a.bt.json", &tree.to_string()), ("count.bt.json", COUNT)],
        );
        simulate(&client, &tree);
        step(&client, TICKS);
        let (scenario, original, mut killed) = (save(&client), run(&client).unwrap(), 0);
        let idle = json!({ "blackboard": tree["blackboard"], "root": { "type": "Idle" } });
        for mutant in mutants(&tree).into_iter().chain([idle]) {
            std::fs::write(client.path("a.bt.json"), mutant.to_string()).unwrap();
            let Some(mutated) = run(&client) else { continue };
            let result = scenario.run(bt_nodes::library());
            let differs =
                !mutated.iter().map(|line| gist(line)).eq(original.iter().map(|line| gist(line)));
            assert!(result.is_err() || !differs, "it passes for {mutant}");
            assert!(result.is_ok() || mutated != original, "{mutant}\n{result:?}");
            killed += usize::from(differs);
        }
        println!("{killed} mutants ran otherwise");
        assert!(killed >= least, "{killed}");
    }
}

#[test]
fn a_saved_run_replays_forced_results_and_private_variables() {
    let inner = r#"{ "blackboard": { "left": 50 }, "root": { "type": "Wait", "bindings": { "duration": "left" } } }"#;
    let call =
        json!({ "type": "SubTree", "config": { "treeAssetId": "b", "shareBlackboard": false } });
    let tree = json!({ "root": { "type": "Sequence", "children": [call, call] } });
    let client = Client::new(&[("a.bt.json", &tree.to_string()), ("b.bt.json", inner)]);
    simulate(&client, &tree);
    step(&client, 1);
    client.call("simulation/set", json!({ "id": 1, "name": "\u{0}3\u{0}left", "value": 0.1 }));
    client.call("simulation/force", json!({ "id": 1, "nodes": [2], "succeeds": true }));
    assert_eq!(step(&client, 2)["status"], "success");
    save(&client);
}

#[test]
fn a_saved_run_has_mocks_for_unknown_parents_and_for_the_nodes_of_bound_subtrees() {
    let picked = json!({ "type": "SubTree", "bindings": { "treeAssetId": "plan" } });
    let tree = json!({ "blackboard": { "plan": "b" }, "root": { "type": "InFormation", "children": [picked] } });
    let inner = r#"{ "name": "b", "root": { "type": "March", "config": { "pace": 2 } } }"#;
    let client = Client::new(&[("a.bt.json", &tree.to_string()), ("b.bt.json", inner)]);
    simulate(&client, &tree);
    step(&client, 12);
    save(&client);
}

#[test]
fn a_saved_run_copies_the_globals_only_if_no_file_declares_them() {
    let tree = json!({ "root": { "type": "Check", "config": { "expr": "tax > 0" } } });
    let text = tree.to_string();
    let files = [
        ("a.bt.json", &*text),
        ("globals.json", r#"{ "tax": 1 }"#),
        ("bt.project.json", r#"{ "globals": "globals.json" }"#),
    ];
    let mut library = bt_nodes::library();
    let tax = bt_core::document::Declaration::new("tax", bt_core::ValueType::Number);
    library.set_globals(bt_core::Globals::new([tax.with_default(1)]).unwrap());
    for (count, globals) in [(1, json!({ "tax": 1 })), (2, json!("globals.json")), (3, Json::Null)]
    {
        let client = Client::with(&library, &files[..count]);
        simulate(&client, &tree);
        step(&client, 1);
        let save = |path| {
            client
                .try_call("simulation/save", json!({ "id": 1, "path": path, "tree": "a.bt.json" }))
        };
        save("a.scenario.json").unwrap();
        let saved: Json = serde_json::from_str(&client.read("a.scenario.json")).unwrap();
        assert_eq!(saved["globals"], globals);

        std::fs::write(client.path("globals.json"), r#"{ "tax": 0 }"#).unwrap();
        assert_eq!(save("outdated.scenario.json").is_ok(), count == 1);
    }
}
