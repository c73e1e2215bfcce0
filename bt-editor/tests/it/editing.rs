use serde_json::{Value, json};

use crate::client::{Client, about};

const TREE: &str = "\u{feff}{ \"root\": { \"type\": \"Idle\" } } // kept\r\n";

#[test]
fn a_save_keeps_the_byte_order_mark_and_leaves_no_other_file() {
    let client = Client::new(&[("a.bt.json", TREE)]);
    client.save("a.bt.json", &TREE[3..].replace("Idle", "Nonsense"));
    assert_eq!(client.read("a.bt.json"), TREE.replace("Idle", "Nonsense"));
    assert_eq!(client.path("").read_dir().unwrap().count(), 1);
}

#[test]
fn a_save_keeps_utf_16() {
    let client = Client::new(&[]);
    let bytes = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    std::fs::write(client.path("a.bt.json"), bytes(TREE)).unwrap();
    client.save("a.bt.json", "{ }");
    assert_eq!(std::fs::read(client.path("a.bt.json")).unwrap(), bytes("\u{feff}{ }"));
}

/// Windows has no permission bits.
#[cfg(unix)]
#[test]
fn a_save_keeps_the_files_permissions() {
    use std::os::unix::fs::PermissionsExt;
    let client = Client::new(&[("a.bt.json", TREE)]);
    std::fs::set_permissions(client.path("a.bt.json"), PermissionsExt::from_mode(0o660)).unwrap();
    client.save("a.bt.json", "{}");
    assert_eq!(client.path("a.bt.json").metadata().unwrap().permissions().mode() & 0o777, 0o660);
}

#[test]
fn a_new_tree_does_not_replace_a_file_and_an_imported_file_is_never_written() {
    let behavior3 = r#"{ "root": "1", "nodes": { "1": { "id": "1", "name": "Runner" } } }"#;
    let client = Client::new(&[("a.bt.json", TREE), ("b.bt.json", behavior3)]);
    assert_eq!(
        client.call("save", json!({ "path": "a.bt.json", "text": "{}" }))["conflict"],
        "exists"
    );
    let opened = client.call("open", json!({ "path": "b.bt.json" }));
    let request = json!({ "path": "b.bt.json", "text": "{}", "base": opened["file"]["version"] });
    assert_eq!(client.try_call("save", request).unwrap_err().0, 403);
    assert_eq!([client.read("a.bt.json"), client.read("b.bt.json")], [TREE, behavior3]);
}

#[test]
fn a_file_that_could_not_be_saved_whole_is_not_opened() {
    for (text, reason) in [
        (r#"{ "root": null, "root": {} }"#, "appears twice"),
        (r#"{ "version": 99 }"#, "version 99"),
    ] {
        let opened =
            Client::new(&[("a.bt.json", text)]).call("open", json!({ "path": "a.bt.json" }));
        assert!(opened["unreadable"].as_str().unwrap().contains(reason), "{opened}");
    }
}

#[test]
fn a_tree_that_could_not_be_opened_again_is_not_saved() {
    let client = Client::new(&[]);
    let root = (0..128).fold(
        json!({ "type": "Idle" }),
        |child, _| json!({ "type": "Inverter", "children": [child] }),
    );
    let refusal = client.try_call(
        "save",
        json!({ "path": "a.bt.json", "text": json!({ "root": root }).to_string() }),
    );
    assert!(refusal.unwrap_err().1.contains("deeper than the limit"));
    assert!(!client.path("a.bt.json").exists());
}

#[test]
fn problems_are_placed_on_their_node_field_or_variable() {
    let client = Client::new(&[("broken.bt.json", r#"{ "root": { "type": "Nonsense" } }"#)]);
    let tree = json!({
        "blackboard": [{ "name": "hp", "type": "number", "default": "full" }],
        "root": { "type": "Sequence", "children": [
            { "type": "Idle", "disabled": true },
            { "type": "Wait", "bindings": { "duration": { "expr": "hp +" } } },
            { "type": "SetBlackboardValue" },
            { "type": "SubTree", "config": { "treeAssetId": "broken" } },
        ] },
    });
    let checked = client.call("check", about(tree, json!({})));
    let place = |problem: &Value| {
        json!([problem["node"], problem["field"], problem["variable"], problem["place"]])
            .to_string()
    };
    let mut places: Vec<_> = checked["problems"].as_array().unwrap().iter().map(place).collect();
    places.sort();
    let expected = [
        r#"[2,"duration",null,null]"#,
        r#"[3,"key",null,null]"#,
        r#"[4,null,null,"broken.bt.json"]"#,
        r#"[null,null,"hp",null]"#,
    ];
    assert_eq!(places, expected);
}

#[test]
fn accepting_a_did_you_mean_mends_the_tree() {
    let client =
        Client::new(&[("retreat.bt.json", r#"{ "name": "retreat", "root": { "type": "Idle" } }"#)]);
    let check = |text: &str| {
        client.call("check", json!({ "draft": { "path": "a.bt.json", "text": text } }))["problems"]
            .clone()
    };
    let cases = [
        (r#"{ "type": "Wiat" }"#, "Wiat", "Wait"),
        (r#"{ "type": "Wait", "confg": { "duration": 1 } }"#, "confg", "config"),
        (r#"{ "type": "Wait", "config": { "duraton": 1 } }"#, "duraton", "duration"),
        (r#"{ "type": "Wait", "bindings": { "duration": "helth" } }"#, "helth", "health"),
        (
            r#"{ "type": "Check", "config": { "expr": "\"é\" != 'a' and helth > 1" } }"#,
            "helth",
            "health",
        ),
        (r#"{ "type": "Check", "config": { "expr": "flor(health) > 1" } }"#, "flor", "floor"),
        (r#"{ "type": "Check", "config": { "expr": "health === 1" } }"#, "===", "=="),
        (
            r#"{ "type": "Check", "abortType": "slef", "config": { "expr": "true" } }"#,
            "slef",
            "self",
        ),
        (r#"{ "type": "SubTree", "config": { "treeAssetId": "retraet" } }"#, "retraet", "retreat"),
    ];
    for (node, slip, meant) in cases {
        let text = format!(r#"{{ "blackboard": {{ "health": 1 }}, "root": {node} }}"#);
        let problems = check(&text);
        let fix = &problems[0]["fix"];
        let end = |name: &str| fix["range"][name].as_u64().expect(node) as usize;
        let mut mended = text.clone();
        mended.replace_range(end("start")..end("end"), fix["text"].as_str().unwrap());
        assert_eq!(mended, text.replace(slip, meant));
    }
}

#[test]
fn a_save_says_when_the_file_has_changed_or_is_gone() {
    let client = Client::new(&[("a.bt.json", TREE)]);
    let request = json!({ "path": "a.bt.json", "text": "{}", "base": client.version("a.bt.json") });
    std::fs::write(client.path("a.bt.json"), "{ }").unwrap();
    assert_eq!(client.call("save", request.clone())["conflict"], "changed");
    assert!(client.try_call("delete", request.clone()).unwrap_err().1.contains("just changed"));
    assert_eq!(client.read("a.bt.json"), "{ }");
    std::fs::remove_file(client.path("a.bt.json")).unwrap();
    assert_eq!(client.call("save", request)["conflict"], "deleted");
    assert!(!client.path("a.bt.json").exists());
}

#[test]
fn a_move_replaces_nothing_and_keeps_a_tree_a_tree() {
    let client = Client::new(&[("a.bt.json", TREE), ("b.bt.json", "{}")]);
    let to = |to| {
        client.try_call(
            "rename",
            json!({ "path": "a.bt.json", "subject": { "file": {} }, "to": to, "agreed": [] }),
        )
    };
    for refused in
        ["b.bt.json", "a.bt.json", "a.scenario.json", "package.json", "a.rs", "../a.bt.json"]
    {
        assert!(to(refused).is_err(), "{refused}");
    }
    to("old/a.bt.json").unwrap();
    assert_eq!([client.read("old/a.bt.json"), client.read("b.bt.json")], [TREE, "{}"]);
}

#[test]
fn an_unsaved_subtree_counts_in_place_of_its_file() {
    let client =
        Client::new(&[("b.bt.json", r#"{ "name": "inner", "root": { "type": "Nonsense" } }"#)]);
    for id in ["inner", "b.bt.json", "b"] {
        let tree = json!({ "root": { "type": "SubTree", "config": { "treeAssetId": id } } });
        let others = json!({ "others": [{ "path": "b.bt.json", "text": r#"{ "name": "inner", "root": { "type": "Idle" } }"# }] });
        assert_eq!(
            client.call("check", about(tree.clone(), others))["problems"],
            json!([]),
            "{id}"
        );
        assert_eq!(
            client.call("check", about(tree, json!({})))["problems"][0]["code"],
            "unknown-node"
        );
    }
}

#[test]
fn a_tree_of_a_newer_version_is_shown_as_such_and_not_for_editing() {
    let client = Client::new(&[("a.bt.json", r#"{ "version": 2, "root": { "type": "Idle" } }"#)]);
    let opened = client.call("open", json!({ "path": "a.bt.json" }));
    assert!(opened["unreadable"].as_str().unwrap().contains("newer-version"), "{opened}");
    assert_eq!(opened["syntax"], json!(null));
}
