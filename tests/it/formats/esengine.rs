use super::*;

/// An editor file whose root leads to the first of these nodes: id, type, data and children.
pub fn editor_file(nodes: &[(&str, &str, Plain, &[&str])]) -> Plain {
    let root = json!({ "id": "root", "template": { "type": "root" }, "children": [nodes[0].0] });
    let nodes = nodes.iter().map(|(id, class, data, children)| {
        json!({ "id": id, "template": { "className": class }, "data": data, "children": children })
    });
    let nodes: Vec<_> = [root].into_iter().chain(nodes).collect();
    json!({ "nodes": nodes })
}

fn one_node(class: &str, data: Plain) -> Plain {
    editor_file(&[("a", class, data, &[])])
}

fn wire(file: &mut Plain, field: &str, variables: &[&str]) {
    for name in variables {
        let data = json!({ "nodeType": "blackboard-variable", "variableName": name });
        file["nodes"]
            .as_array_mut()
            .unwrap()
            .push(json!({ "id": name, "template": {}, "data": data }));
    }
    let connection = |name| json!({ "from": name, "to": "a", "connectionType": "property", "toProperty": field });
    file["connections"] = variables.iter().map(connection).collect();
}

fn native_node(file: &Plain, library: &Library) -> Plain {
    let (native, _) = read(file).to_native(0, library).unwrap();
    native.to_json().to_serde()["root"]["children"][0].take()
}

#[test]
fn an_editor_file_and_its_asset_run_alike() {
    for name in ["lamp.btree", "lamp.btree.json"] {
        let tree = library().load_file(fixture(name)).unwrap();
        assert!(tree.warnings().is_empty(), "{}", tree.warnings());
        let expected = json!({ "oil": 7, "rate": 2, "capacity": 9, "ticks": 4, "label": "7", "wicks": [1, 2] });
        assert_eq!(run(&tree, 4).variables, expected, "{name}");
    }
}

#[test]
fn a_file_that_was_never_saved_is_an_empty_root() {
    let tree = library().load(read(json!({ "nodes": [{ "id": "root-node" }] }))).unwrap();
    assert_eq!(codes(tree.warnings()), ["no-children"]);
    assert_eq!(run(&tree, 1).statuses, "F");
}

#[test]
fn the_runtime_s_habits_are_written_down() {
    let node = |class, data| native_node(&one_node(class, data), &library());
    assert_eq!(node("Parallel", json!({}))["config"], json!({ "rerunFinished": true }));
    assert_eq!(
        node("Parallel", json!({ "rerunFinished": false }))["config"]["rerunFinished"],
        false
    );
    assert_eq!(node("BlackboardExists", json!({ "key": "a" }))["config"]["checkNull"], false);
    for (saved, meant) in
        [("none", "self"), ("Self", "self"), ("LOWER_PRIORITY", "both"), ("lowerPriority", "both")]
    {
        let data = json!({ "blackboardKey": "a", "abortType": saved });
        let file =
            editor_file(&[("a", "Conditional", data, &["b"]), ("b", "Wait", json!({}), &[])]);
        assert_eq!(native_node(&file, &library())["abortType"], meant);
    }
}

#[test]
fn a_value_saved_as_text_stays_text_for_a_global_string() {
    let mut library = library();
    let declared = Document::default().variable("code", "").variable("hp", 0).blackboard;
    library.set_globals(Globals::new(declared).unwrap());
    for key in ["code", "hp", "undeclared"] {
        let file = one_node("SetBlackboardValue", json!({ "key": key, "value": "7" }));
        let variables = run(&library.load(read(file)).unwrap(), 1).variables;
        assert_eq!(variables.get("undeclared"), (key == "undeclared").then_some(&json!(7)));
    }
    assert_eq!(library.globals().get("code"), Some(Text::from("7")));
    assert_eq!(library.globals().get("hp"), Some(7));
}

#[test]
fn a_text_box_is_read_as_json_only_for_a_field_that_needs_it() {
    let patrol = one_node("Patrol", json!({ "home": "[1, 2]", "stops": r#"[{"at": [0, 0]}]"# }));
    game_library().load(read(&patrol)).unwrap();
    let config = json!({ "home": [1, 2], "stops": [{ "at": [0, 0] }] });
    assert_eq!(native_node(&patrol, &game_library())["config"], config);
    let attack = one_node("Attack", json!({ "taunt": "[1]" }));
    assert_eq!(native_node(&attack, &game_library())["config"]["taunt"], "[1]");
}

#[test]
fn wires_make_a_list_only_for_a_field_that_takes_several() {
    let binding = |class, field, variables: &[&str]| {
        let mut file = one_node(class, json!({}));
        wire(&mut file, field, variables);
        game_library().load(read(&file)).unwrap();
        native_node(&file, &game_library())["bindings"][field].take()
    };
    assert_eq!(binding("AllAbove", "numbers", &["y", "x"]), json!(["y", "x"]));
    assert_eq!(binding("AllAbove", "numbers", &["x"]), json!(["x"]));
    assert_eq!(binding("Attack", "damage", &["y", "x"]), "x");
}

#[test]
fn a_subtree_is_found_by_path_name_asset_id_or_guid() {
    const GUID: &str = "0f8fad5b-d9cb-469f-a165-70867728950e";
    let folder = folder_of([("parts/lamp.btree", read_fixture("lamp.btree"))]);
    for id in ["parts/lamp.btree", r"parts\lamp.btree", "night lamp", "night_lamp", GUID] {
        let mut library = library();
        library.set_folder(folder.path());
        library.set_resolver(|id| (id == GUID).then(|| "parts/lamp.btree".into()));
        let tree = library.load(read(one_node("SubTree", json!({ "treeAssetId": id })))).unwrap();
        assert_eq!(run(&tree, 1).variables["oil"], 4, "{id}");
    }
    let problems = problems_of(&mut library(), one_node("SubTree", json!({ "treeAssetId": GUID })));
    assert!(problems.to_string().contains("set_resolver"), "{problems}");
}

#[test]
fn a_subtree_that_names_nothing_fails_with_a_warning() {
    for id in [json!(""), json!(null)] {
        let tree = library().load(read(one_node("SubTree", json!({ "treeAssetId": id })))).unwrap();
        assert_eq!(codes(tree.warnings()), ["unfinished-node"]);
        assert_eq!(run(&tree, 1).statuses, "F");
    }
}

#[test]
fn every_problem_points_into_the_editor_s_own_file() {
    let mut file = editor_file(&[
        ("a", "Sequence", json!({}), &["b", "c", "gone", "a"]),
        ("b", "Wiat", json!({}), &[]),
        ("c", "Wait", json!({ "duration": "long", "speed": 2 }), &[]),
        ("c", "Idle", json!({}), &[]),
    ]);
    file["connections"] = json!([{ "connectionType": "property" }]);
    let problems = problems_of(&mut library(), file);
    let expected = [
        ("loose-connection", r#"{"connectionType":"property"}"#),
        ("unknown-id", r#""gone""#),
        ("cycle", r#""a""#),
        ("unknown-node", r#""Wiat""#),
        ("wrong-type", r#""long""#),
        ("unknown-field", r#""speed""#),
        ("duplicate-id", r#""c""#),
    ];
    assert_eq!(codes(&problems).into_iter().zip(spots(&problems)).collect::<Vec<_>>(), expected);
    assert_eq!(problems.warning_count(), 2);
}

/// `tests/editors` runs the same files on the real runtime, and compares more.
#[test]
fn what_only_that_runtime_accepted_loads_with_a_warning_and_does_the_same() {
    for (name, warning, statuses, variables, lines) in [
        ("bound-key", "adapted-node", "SSS", json!({ "which": "hp", "hp": 1 }), 0),
        ("childless-decorator", "unfinished-node", "SSS", json!({}), 3),
        ("missing-key", "unfinished-node", "SSS", json!({}), 3),
        ("modify-add-text", "adapted-node", "SSS", json!({ "s": "axxx" }), 0),
        ("probability-50", "adapted-node", "SSS", json!({}), 0),
        ("repeat-2.5", "adapted-node", "RRS", json!({}), 3),
        ("two-children-decorator", "unreachable", "FFF", json!({}), 3),
        ("unset-equals-null", "adapted-node", "FFF", json!({}), 0),
    ] {
        let path = fixture(&format!("esengine/{name}.btree"));
        let tree = library().load_file(&path).unwrap();
        assert!(codes(tree.warnings()).contains(&warning), "{name}: {}", tree.warnings());
        let seen = run(&tree, 3);
        assert_eq!(
            (&*seen.statuses, &seen.variables, seen.log.len()),
            (statuses, &variables, lines),
            "{name}"
        );
        let (native, _) =
            read(std::fs::read_to_string(path).unwrap()).to_native(0, &library()).unwrap();
        assert_eq!(run(&library().load(read(native.to_json())).unwrap(), 3), seen, "{name}");
    }
}
