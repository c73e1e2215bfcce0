use bt_core::project::Project;

use super::*;

/// What the tree at `ai/orc/main.bt.json` logs or why it does not load, if it includes `id`.
fn meaning(id: &str, is_project: bool) -> String {
    let mut files = vec![
        ("ai/orc/main.bt.json", json!({ "root": subtree(id) })),
        ("ai/orc/x.bt.json", json!({ "name": "fight", "root": log("orc") })),
        ("ai/orc/moves/step.bt.json", json!({ "root": log("step") })),
        ("ai/orc/rest.bt.json", json!({ "root": log("near") })),
        ("ai/elf/x.bt.json", json!({ "name": "fight", "root": log("elf") })),
        ("ai/common/any.bt.json", json!({ "name": "brawl", "root": log("brawl") })),
        ("ai/rest.bt.json", json!({ "root": log("top") })),
        ("ai/mod/bt.project.json", json!({})),
        ("ai/mod/any.bt.json", json!({ "name": "brawl", "root": log("mod") })),
        ("outside.bt.json", json!({ "root": log("outside") })),
    ];
    files.extend(is_project.then(|| ("ai/bt.project.json", json!({}))));
    match library_of(&files).load_file("ai/orc/main.bt.json") {
        Ok(tree) => tick(&mut Agent::new(&tree)).concat(),
        Err(problems) => codes(&problems).concat(),
    }
}

#[test]
fn a_project_s_folder_comes_first_and_then_the_folders_nearest_to_the_file() {
    for (id, in_project, alone) in [
        ("brawl", "brawl", "unknown-tree"),
        ("common/any", "brawl", "unknown-tree"),
        ("rest", "top", "near"),
        ("fight", "orc", "orc"),
        ("moves/step.bt.json", "step", "step"),
        ("../elf/x.bt.json", "elf", "path-leaves-folder"),
        ("/ai/elf/x.bt.json", "elf", "path-leaves-folder"),
        ("/elf/x", "elf", "path-leaves-folder"),
        ("../../outside.bt.json", "path-leaves-folder", "path-leaves-folder"),
        ("/outside.bt.json", "path-leaves-folder", "path-leaves-folder"),
    ] {
        assert_eq!([meaning(id, true), meaning(id, false)], [in_project, alone], "{id}");
    }
}

#[test]
fn in_a_project_the_order_of_loads_hides_no_second_tree_of_a_name() {
    let named = json!({ "name": "x", "root": log("") });
    let mut library = library_of(&[
        ("bt.project.json", json!({})),
        ("a.bt.json", named.clone()),
        ("b.bt.json", named),
        ("top.bt.json", json!({ "root": subtree("x") })),
    ]);
    library.load_file("a.bt.json").unwrap();
    assert_eq!(codes(&library.load_file("top.bt.json").unwrap_err()), ["ambiguous-tree"]);
}

#[test]
fn one_call_gives_a_game_the_project_s_folder_and_globals() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name| folder.path().join(name);
    std::fs::create_dir(at("deep")).unwrap();
    std::fs::write(
        at("bt.project.json"),
        "\u{feff}{ // ours\r\n \"Globals\": \"deep\\\\g.json\", }",
    )
    .unwrap();
    std::fs::write(at("deep/g.json"), r#"{ "alarms": 3 }"#).unwrap();
    std::fs::write(at("say.bt.json"), json!({ "root": log("{alarms}") }).to_string()).unwrap();
    let mut library = bt_nodes::library();
    assert_eq!(library.open_project(at("deep")).unwrap().folder(), folder.path());
    let tree = library.load_str(&json!({ "root": subtree("say") }).to_string()).unwrap();
    assert_eq!(tick(&mut Agent::new(&tree)), ["3"]);
}

#[test]
fn a_project_can_be_opened_in_an_archive_and_leaves_out_the_projects_inside_it() {
    let mut library = library_of(&[
        ("ai/bt.project.json", json!({ "globals": "../globals.json" })),
        ("globals.json", json!({ "alarms": 3 })),
        ("ai/a.bt.json", json!({ "root": log("{alarms}") })),
        ("ai/mod/bt.project.json", json!({})),
        ("ai/mod/b.bt.json", json!({ "root": { "type": "OfTheMod" } })),
    ]);
    let project = library.open_project("ai").unwrap();
    let trees = library.load_all(project.folder()).unwrap();
    assert_eq!(Vec::from_iter(trees.iter().flat_map(|tree| tick(&mut Agent::new(tree)))), ["3"]);
}

#[test]
fn a_faulty_or_absent_project_file_says_what_is_wrong() {
    for (file, code) in [
        (json!({ "global": "g.json" }), "unknown-field"),
        (json!({ "nodes": [3] }), "wrong-type"),
        (json!({ "version": 2, "later": 1 }), "newer-version"),
        (json!({ "globals": "gone.json" }), "unreadable-file"),
    ] {
        let mut library = library_of(&[(Project::FILE_NAME, file)]);
        assert_eq!(codes(&library.open_project("").unwrap_err()), [code]);
        assert!(library.folder().is_none());
    }
    assert_eq!(codes(&library_of(&[]).open_project("ai").unwrap_err()), ["no-project"]);
}

#[test]
fn a_file_that_is_no_tree_gets_one_message_that_says_what_it_is() {
    for (text, says) in [
        (r#"{ "name": "game", "version": "1.0.0", "scripts": {}, "private": true }"#, "not a tree"),
        (r#"{ "root": true, "rules": {}, "env": {} }"#, "not a tree"),
        (r#"{ "generator": { "type": "Ring" }, "tests": [] }"#, "a query"),
        (r#"{ "type": "Sequence", "children": [] }"#, "a single node"),
        ("<!DOCTYPE html>\n<html><body></body></html>", "an HTML page"),
        (r#"<?xml version="1.0"?><root BTCPP_format="4"></root>"#, "BehaviorTree.CPP"),
        ("<svg></svg>", "this is XML"),
    ] {
        let problems = library_of(&[]).load_str(text).unwrap_err();
        let messages: Vec<_> = problems.iter().map(|problem| problem.message()).collect();
        assert!(messages.len() == 1 && messages[0].contains(says), "{messages:?}");
    }
    let slip = library_of(&[]).load_str(r#"{ "rot": { "type": "Idle" } }"#).unwrap_err();
    assert!(slip.to_string().contains("did you mean `root`?"), "{slip}");
}
