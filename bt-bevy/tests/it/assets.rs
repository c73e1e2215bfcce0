//! Trees as assets.

use bevy_asset::Assets;
use bt_bevy::prelude::*;
use bt_core::project::{Files, MemoryFiles};
use bt_core::{Document, NodeSpec};
use serde_json::{Value as Json, json};

use crate::support::{Game, assert_one_with, parent, subtree, work};

fn file(root: Json) -> Json {
    json!({ "root": root })
}

fn first_tick(game: &mut Game, path: &str) -> Vec<String> {
    let tree = game.load(path);
    assert_eq!(game.errors(), [""; 0]);
    let agent = game.spawn(Behavior::new(tree));
    game.frames(1);
    let journal = game.journal();
    game.world().despawn(agent);
    game.journal();
    journal
}

fn behavior3_project() -> Json {
    let tree = |job: &str| {
        json!({ "id": format!("id-{job}"), "title": job, "scope": "tree", "root": "n",
            "nodes": { "n": { "id": "n", "name": "Work", "properties": { "job": job } } } })
    };
    json!({ "scope": "project", "selectedTree": "id-dig", "trees": [tree("rest"), tree("dig")] })
}

#[test]
fn every_format_loads() {
    let mut game = Game::new();
    let editor = json!({ "version": "1.0.0", "metadata": { "name": "editor" }, "blackboard": {},
        "nodes": [
            { "id": "r", "template": { "type": "root", "className": "Root" },
              "data": { "nodeType": "root" }, "children": ["w"] },
            { "id": "w", "template": { "type": "action", "className": "Work" },
              "data": { "nodeType": "action", "job": "dig" }, "children": [] } ],
        "connections": [{ "from": "r", "to": "w", "connectionType": "node" }] });
    let asset = json!({ "version": "1.0.0", "metadata": { "name": "asset" }, "rootNodeId": "w",
        "blackboard": [],
        "nodes": [{ "id": "w", "name": "Work", "nodeType": "action",
            "data": { "className": "Work", "job": "dig" }, "children": [] }] });
    let files = [
        ("native.bt.json", file(work("dig"))),
        ("editor.btree", editor),
        ("asset.btree.json", asset),
        ("project.b3", behavior3_project()),
        ("project.json", behavior3_project()),
    ];
    for (path, content) in files {
        game.write(path, content);
        assert_eq!(first_tick(&mut game, path), ["dig 1"], "{path}");
    }
    assert_eq!(first_tick(&mut game, "project.b3#rest"), ["rest 1"]);
    let mut alone = behavior3_project();
    alone["trees"].as_array_mut().unwrap().remove(0);
    game.write("alone.b3", alone);
    assert_eq!(first_tick(&mut game, "alone.b3#dig"), ["dig 1"]);
}

#[test]
fn subtrees_load_as_dependencies_by_path_and_by_name() {
    let mut game = Game::new();
    let calls = ["moves/walk.bt.json", "Brawl", "eat", "rest"].map(subtree);
    game.write("ai/orc/main.bt.json", file(parent("Parallel", calls)));
    game.write("ai/orc/moves/walk.bt.json", file(subtree("moves/step.bt.json")));
    game.write("ai/orc/moves/step.bt.json", file(work("step")));
    game.write("ai/common/any.bt.json", json!({ "name": "Brawl", "root": work("brawl") }));
    game.write("ai/eat.bt.json", file(work("eat")));
    game.write("ai/project.b3", behavior3_project());
    let tree = game.load("ai/orc/main.bt.json");
    game.wait(|game| game.server().is_loaded_with_dependencies(&tree));
    assert!(game.server().get_path_id("ai/orc/moves/step.bt.json").is_some());
    assert_eq!(
        first_tick(&mut game, "ai/orc/main.bt.json"),
        ["step 1", "brawl 1", "eat 1", "rest 1"]
    );
}

#[test]
fn one_id_means_the_nearest_file_to_each_tree() {
    let mut game = Game::new();
    for kind in ["orc", "elf"] {
        game.write(&format!("{kind}/main.bt.json"), file(subtree("fight")));
        game.write(&format!("{kind}/x.bt.json"), json!({ "name": "fight", "root": work(kind) }));
    }
    let _kept = game.load("orc/main.bt.json");
    assert_eq!(first_tick(&mut game, "elf/main.bt.json"), ["elf 1"]);
    assert_eq!(first_tick(&mut game, "orc/main.bt.json"), ["orc 1"]);
}

#[test]
fn in_a_project_the_game_and_a_plain_library_agree() {
    let named = |name, job| json!({ "name": name, "root": work(job) });
    let others = [
        ("ai/bt.project.json", json!({})),
        ("ai/orc/x.bt.json", named("fight", "orc")),
        ("ai/elf/x.bt.json", named("fight", "elf")),
        ("ai/orc/moves/step.bt.json", file(work("step"))),
        ("ai/orc/rest.bt.json", file(work("near"))),
        ("ai/rest.bt.json", file(work("top"))),
        ("outside.bt.json", file(work("outside"))),
    ];
    for (id, expected) in [
        ("fight", Some("ai/orc/x.bt.json")),
        ("rest", Some("ai/rest.bt.json")),
        ("moves/step", Some("ai/orc/moves/step.bt.json")),
        ("../elf/x.bt.json", Some("ai/elf/x.bt.json")),
        ("/ai/elf/x.bt.json", Some("ai/elf/x.bt.json")),
        ("step", None),
        ("outside", None),
    ] {
        let (mut game, mut files) = (Game::new(), MemoryFiles::new());
        for (path, content) in others.iter().chain([&("ai/orc/main.bt.json", file(subtree(id)))]) {
            game.write(path, content);
            files = files.with(path, content.to_string());
        }
        let handle = game.load("ai/orc/main.bt.json");
        let mut library = bt_nodes::library();
        let plain = library.set_files(Files::new(files)).load_file("ai/orc/main.bt.json").ok();
        for tree in [game.trees().get(&handle), plain.as_ref()] {
            let place = tree.map(|tree| tree.node(1).unwrap().place().unwrap());
            assert_eq!(place.as_ref().map(|place| place.source().name()), expected, "{id}");
        }
    }
}

#[test]
fn without_a_project_a_path_can_go_up_or_start_at_the_root() {
    let mut game = Game::new();
    game.write(
        "ai/orc/main.bt.json",
        file(parent("Parallel", ["../a.bt.json", "/b"].map(subtree))),
    );
    game.write("ai/a.bt.json", file(work("a")));
    game.write("b.bt.json", file(work("b")));
    assert_eq!(first_tick(&mut game, "ai/orc/main.bt.json"), ["a 1", "b 1"]);
}

#[test]
fn a_bound_subtree_picks_among_the_trees_in_its_folder() {
    let mut game = Game::new();
    let pick = json!({ "type": "SubTree", "bindings": { "treeAssetId": "job" } });
    game.write("ai/main.bt.json", json!({ "blackboard": { "job": "" }, "root": pick }));
    game.write("ai/a.bt.json", json!({ "name": "digging", "root": work("dig") }));
    game.write("ai/jobs/rest.bt.json", file(work("rest")));
    game.write("ai/items.json", json!({ "sword": 3 }));
    let tree = game.load("ai/main.bt.json");
    for job in ["digging", "jobs/rest.bt.json"] {
        game.spawn(Behavior::new(tree.clone()).with_variable("job", job));
    }
    game.frames(1);
    assert_eq!((game.journal(), game.errors()), (vec!["dig 1".into(), "rest 1".into()], vec![]));
}

#[test]
fn a_tree_built_in_code_can_name_another() {
    let mut game = Game::new();
    let mut assets = game.world().resource_mut::<Assets<TreeAsset>>();
    let tree = assets.add(Document::new(NodeSpec::new("SubTree").set("treeAssetId", "inner")));
    let _kept = assets.add(Document::new(NodeSpec::new("Work").set("job", "dig")).named("inner"));
    game.spawn(Behavior::new(tree));
    game.frames(1);
    assert_eq!(game.journal(), ["dig 1"]);
}

fn problems_of(files: &[(&str, &str)]) -> String {
    let mut game = Game::new();
    files.iter().for_each(|(path, text)| game.write(path, text));
    let tree = game.load("main.bt.json");
    let waiting = game.spawn(Behavior::new(tree.clone()));
    game.frames(2);
    assert!(game.of(waiting).agent().is_none());
    let problems = game.trees().problems(&tree).unwrap().to_string();
    assert_eq!(game.errors().iter().filter(|error| **error == problems).count(), 1);
    problems
}

#[test]
fn a_load_error_has_its_full_diagnostics() {
    let text = r#"{ "root": { "type": "Sequence", "children": [
        { "type": "Wiat" }, { "type": "Wait", "config": { "duration": -1 } } ] } }"#;
    let parts =
        ["main.bt.json:2:19", "did you mean `Wait`?", r#"{ "type": "Wiat" }"#, "`duration`"];
    assert_one_with(&[problems_of(&[("main.bt.json", text)])], &parts);
    assert_one_with(&[problems_of(&[("main.bt.json", "{ \"root\": ")])], &["main.bt.json:1:"]);
    assert_one_with(&[problems_of(&[])], &["cannot read the file", "main.bt.json"]);
}

#[test]
fn a_bad_subtree_is_an_error_and_no_endless_wait() {
    let calling = |id| file(subtree(id)).to_string();
    let with = |id, others: &[(&str, &str)]| {
        [problems_of(&[&[("main.bt.json", &*calling(id))], others].concat())]
    };
    let named = r#"{ "name": "flee", "root": { "type": "Idle" } }"#;
    assert_one_with(&with("flea", &[("a.bt.json", named)]), &["did you mean `flee`?"]);
    assert_one_with(&with("flee", &[("a.bt.json", named), ("b.bt.json", named)]), &["in both"]);
    assert_one_with(
        &with("a.bt.json", &[("a.bt.json", "{ ")]),
        &["a.bt.json:1", "included from main.bt.json"],
    );
    assert_one_with(&with("a", &[("a.bt.json", &calling("main"))]), &["includes itself"]);
    assert_one_with(&with("../a.bt.json", &[("a.bt.json", named)]), &["there is no tree"]);
}

#[test]
fn agents_start_once_a_bad_subtree_is_mended() {
    let mut game = Game::new();
    game.write("main.bt.json", file(subtree("sub.bt.json")));
    game.write("sub.bt.json", "{ ");
    let tree = game.load("main.bt.json");
    game.spawn(Behavior::new(tree.clone()));
    game.edit("sub.bt.json", file(work("dig")), &tree);
    game.frames(1);
    assert_eq!(game.journal(), ["dig 1"]);
}

#[test]
fn a_tree_that_nobody_holds_is_let_go() {
    let mut game = Game::new();
    game.write("main.bt.json", file(subtree("sub.bt.json")));
    game.write("sub.bt.json", file(work("dig")));
    let tree = game.load("main.bt.json");
    assert_eq!(game.trees().library().trees().count(), 2);
    drop(tree);
    game.wait(|game| game.trees().library().trees().count() == 0);
}
