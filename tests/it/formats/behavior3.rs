use super::*;

/// A tree of one node, with a Failer below it if it `decorates`.
fn tree(name: &str, properties: Plain, decorates: bool) -> Plain {
    let node = json!({ "name": name, "properties": properties, "child": decorates.then_some("b") });
    json!({ "root": "a", "nodes": { "a": node, "b": { "name": "Failer" } } })
}

fn imported(name: &str, properties: Plain) -> (String, Plain) {
    let file = read(tree(name, properties, true));
    let mut root = file.documents[0].to_json().to_serde()["root"].take();
    (root["type"].as_str().unwrap().into(), root["config"].take())
}

#[test]
fn stock_nodes_become_built_ins() {
    let none = Plain::Null;
    for (name, properties, type_name, config) in [
        ("Sequence", json!({}), "ReactiveSequence", json!({ "haltFirst": false })),
        ("Priority", json!({}), "ReactiveSelector", json!({ "haltFirst": false })),
        ("MemSequence", json!({}), "Sequence", none.clone()),
        ("MemPriority", json!({}), "Selector", none.clone()),
        ("Inverter", json!({}), "Inverter", none.clone()),
        ("Succeeder", json!({}), "Succeed", none.clone()),
        ("Error", json!({}), "Fail", none.clone()),
        ("Runner", json!({}), "Idle", none.clone()),
        ("Wait", json!({ "milliseconds": "250" }), "Wait", json!({ "duration": 0.25 })),
        ("Wait", json!({ "milliseconds": "" }), "Wait", json!({ "duration": 0 })),
        ("Wait", json!({ "milliseconds": "1e999" }), "Idle", none.clone()),
        ("MaxTime", json!({ "maxTime": 1500 }), "Timeout", json!({ "timeout": 1.5 })),
        ("MaxTime", json!({ "maxTime": "Infinity" }), "Root", none.clone()),
        ("Limiter", json!({ "maxLoop": 2 }), "RunLimit", json!({ "limit": 2 })),
        ("Limiter", json!({ "maxLoop": "1e999" }), "Root", none.clone()),
        ("Repeater", json!({}), "Repeater", json!({ "repeatCount": -1 })),
        ("Repeater", json!({ "maxLoop": "1e999" }), "Repeater", json!({ "repeatCount": -1 })),
        ("RepeatUntilSuccess", json!({ "maxLoop": -1 }), "UntilSuccess", none.clone()),
        (
            "RepeatUntilSuccess",
            json!({ "maxLoop": 3 }),
            "Retry",
            json!({ "maxAttempts": 3, "sameTick": true }),
        ),
        ("RepeatUntilFailure", json!({ "maxLoop": -1 }), "UntilFail", none.clone()),
        (
            "RepeatUntilFailure",
            json!({ "maxLoop": 3 }),
            "Repeater",
            json!({ "repeatCount": 3, "endOnFailure": true, "sameTick": true }),
        ),
    ] {
        assert_eq!(imported(name, properties), (format!("bt:{type_name}"), config), "{name}");
    }
}

#[test]
fn any_other_name_and_any_script_is_the_game_s() {
    assert_eq!(imported("Log", json!({})).0, "game:Log");
    assert_eq!(imported("wait", json!({})).0, "game:wait");
    let script = json!({ "milliseconds": "rand(5)" });
    assert_eq!(imported("Wait", script.clone()), ("game:Wait".into(), script));
    assert_eq!(
        codes(&problems_of(&mut library(), tree("Log", json!({}), false))),
        ["unknown-node"]
    );
}

#[test]
fn a_game_s_own_field_on_a_stock_node_is_named_and_not_guessed_at() {
    let tree = library().load(read(tree("Wait", json!({ "duration": 5 }), false))).unwrap();
    assert_eq!(spots(tree.warnings()), [r#""duration""#]);
    assert_eq!(run(&tree, 2).statuses, "RS");
}

#[test]
fn a_project_runs_its_selected_tree_with_its_subtrees() {
    let save_file = read_fixture("baker.b3");
    for file in [&save_file, &save_file["data"]] {
        let tree = lenient_library().load(read(file)).unwrap();
        assert_eq!(tree.name(), "Day");
        assert_eq!(run(&tree, 7).statuses, "RRRRRRF");
    }
    let bake = lenient_library().load_named(fixture("baker.b3"), "Bake").unwrap();
    assert_eq!(run(&bake, 3).statuses, "RRS");
    assert_eq!(run(&bake, 1).variables, json!({ "heat": 220 }));
    assert_eq!(bake.node(1).unwrap().name(), Some("Wait 500ms"));
}

#[test]
fn an_unfinished_tree_fails_with_a_warning() {
    let no_root = json!({ "root": null, "nodes": { "a": { "name": "Runner" } } });
    for (file, code) in
        [(no_root, "empty-tree"), (tree("Inverter", json!({}), false), "unfinished-node")]
    {
        let tree = library().load(read(file)).unwrap();
        assert_eq!((codes(tree.warnings()), &*run(&tree, 1).statuses), (vec![code], "F"));
    }
}

#[test]
fn each_exported_custom_node_is_imported_as_itself() {
    let library = game_library();
    let exported = bt_core::export::behavior3_nodes(library.registry().nodes()).to_serde();
    assert_eq!(exported.as_array().unwrap().len(), library.registry().nodes().count());
    for custom in exported.as_array().unwrap() {
        let (type_name, _) = imported(custom["name"].as_str().unwrap(), json!({}));
        assert_eq!(library.registry().get(&type_name).unwrap().description, custom["description"]);
        // As dragged from the palette, a node lacks only what has no default.
        let problems =
            problems_of(&mut game_library(), tree(&type_name, custom["properties"].clone(), false));
        let is_expected = |code| {
            matches!(
                code,
                "missing-field" | "wrong-child-count" | "unknown-tree" | "state-outside-machine"
            )
        };
        assert!(
            problems.iter().all(|problem| !problem.is_error() || is_expected(problem.code())),
            "{problems}"
        );
    }
}
