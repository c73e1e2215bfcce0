use bt_nodes::scenario::Scenario;
use serde_json::{Value, json};

use crate::client::Client;

const FLEE: &str =
    r#"{ "name": "flee", "root": { "type": "Check", "config": { "expr": "hp < 3" } } }"#;
const GUARD: &str = r#"{ "blackboard": { "hp": 1 }, "root": { "type": "Sequence", "children": [
    { "type": "SubTree", "config": { "treeAssetId": "flee" } },
    { "type": "SubTree", "config": { "treeAssetId": "common/x" } },
    { "type": "SubTree", "config": { "treeAssetId": "common/x.bt.json" } }
] }, "editor": { "parked": [{ "type": "log", "config": { "Message": "{hp} hp" } }] } }"#;
const SCENARIO: &str = r#"{ "tree": "../enemies/guard.bt.json", "trees": { "flee": "../common/x.bt.json" },
    "steps": [{ "set": { "hp": 2 }, "expect": { "status": "success" } }] }"#;
const FILES: [(&str, &str); 4] = [
    ("common/x.bt.json", FLEE),
    ("enemies/guard.bt.json", GUARD),
    ("tests/guard.scenario.json", SCENARIO),
    ("bt.project.json", "{}"),
];

fn paths(plan: &Value) -> Vec<Value> {
    plan["files"].as_array().unwrap().iter().map(|file| file["path"].clone()).collect()
}

/// Previews a rename, which must write nothing, and then agrees to it.
fn rename(client: &Client, path: &str, subject: Value, to: &str) {
    let mut request = json!({ "path": path, "subject": subject, "to": to });
    let plan = client.call("rename", request.clone());
    assert!(
        plan["files"]
            .as_array()
            .unwrap()
            .iter()
            .all(|file| client.read(file["path"].as_str().unwrap()) != file["text"])
    );
    request["agreed"] = json!([]);
    assert_eq!(client.call("rename", request.clone())["isDone"], false);
    request["agreed"] = paths(&plan).into();
    assert_eq!(client.call("rename", request)["isDone"], true);
}

#[test]
fn after_each_kind_of_rename_the_scenario_still_passes() {
    let client = Client::new(&FILES);
    let passes =
        || Scenario::load_file(client.path(FILES[2].0)).unwrap().run(bt_nodes::library()).unwrap();
    rename(&client, "common/x.bt.json", json!({ "variable": "hp" }), "life");
    passes();
    rename(&client, "common/x.bt.json", json!({ "tree": {} }), "run");
    passes();
    rename(&client, "common/x.bt.json", json!({ "file": {} }), "y.bt.json");
    passes();
    let expected = GUARD
        .replace("\"hp", "\"life")
        .replace("{hp", "{life")
        .replace("flee", "run")
        .replace("common/x", "y");
    assert_eq!(client.read("enemies/guard.bt.json"), expected);
}

#[test]
fn a_rename_that_cannot_write_one_file_writes_none() {
    let client = Client::new(&FILES);
    let mut permissions = client.path(FILES[2].0).metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(client.path(FILES[2].0), permissions).unwrap();
    let agreed = FILES.map(|(path, _)| path);
    let request = json!({ "path": agreed[0], "subject": { "variable": "hp" }, "to": "life", "agreed": agreed[..3] });
    assert!(client.try_call("rename", request).unwrap_err().1.contains("read-only"));
    assert!(FILES.iter().all(|(path, text)| client.read(path) == *text));
}

#[test]
fn uses_are_found_in_unsaved_trees_too() {
    let client = Client::new(&FILES);
    let unsaved = json!([{ "path": "common/x.bt.json", "text": FLEE.replace("hp < 3", "true") }]);
    let places = |unsaved: Value| {
        let uses = client
            .call("uses", json!({ "path": FILES[1].0, "variable": "hp", "unsaved": unsaved }));
        uses.as_array()
            .unwrap()
            .iter()
            .map(|one| json!([one["kind"], one["node"]]))
            .collect::<Value>()
    };
    assert_eq!(places(json!([])), json!([["reads", 0], ["declares", null], ["writes", null]]));
    assert_eq!(places(unsaved), json!([["declares", null], ["writes", null]]));
}

#[test]
fn a_subtree_that_only_the_editor_would_find_gets_a_warning() {
    let request = json!({ "draft": { "path": FILES[1].0, "text": GUARD } });
    assert_eq!(Client::new(&FILES).call("check", request.clone())["problems"], json!([]));
    let problem = &Client::new(&FILES[..3]).call("check", request)["problems"][0];
    assert_eq!((&problem["severity"], &problem["node"]), (&json!("warning"), &json!(1)));
    assert!(problem["help"].as_str().unwrap().contains("bt init"));
}

#[test]
fn the_projects_globals_are_known_without_being_given() {
    let client = Client::new(&[
        ("bt.project.json", r#"{ "globals": "g.json" }"#),
        ("g.json", r#"{ "hp": 1 }"#),
    ]);
    assert_eq!(client.call("project", json!({}))["globalsFile"], "g.json");
    assert_eq!(
        client.call("check", json!({ "draft": { "path": "a.bt.json", "text": FLEE } }))["problems"],
        json!([])
    );
    assert_eq!(client.call("trees", json!({}))["trees"].as_array().unwrap().len(), 1);
}
