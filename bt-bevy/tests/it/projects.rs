//! A project's globals.

use bt_bevy::prelude::*;
use bt_core::document::Declaration;
use bt_core::{Globals, ValueType};
use serde_json::json;

use crate::support::{Game, assert_one_with, node};

/// Writes a project whose tree adds 1 to `kills`.
fn write_project(game: &Game, folder: &str, kills: Option<u32>) {
    let project = kills.map_or(json!({}), |_| json!({ "globals": "shared/globals.json" }));
    game.write(&format!("{folder}/bt.project.json"), project);
    game.write(&format!("{folder}/shared/globals.json"), json!({ "kills": kills }));
    let root = node("ModifyBlackboardValue", json!({ "key": "kills", "value": 1 }));
    for tree in ["a", "b"] {
        game.write(&format!("{folder}/orc/{tree}.bt.json"), json!({ "root": root }));
    }
}

/// Ticks one agent of each tree once, and returns the global that they then see.
fn kills(game: &mut Game, folder: &str) -> Option<u32> {
    let trees = ["a", "b"].map(|tree| game.load(&format!("{folder}/orc/{tree}.bt.json")));
    let agents = trees.clone().map(|tree| game.spawn(Behavior::new(tree)));
    game.frames(1);
    agents.into_iter().for_each(|agent| _ = game.world().despawn(agent));
    assert_eq!(game.errors(), [""; 0]);
    bt_core::Agent::new(game.trees().get(&trees[0]).unwrap()).globals().get("kills")
}

#[test]
fn each_project_s_trees_share_the_globals_that_it_declares() {
    let mut game = Game::new();
    for (folder, declared) in [("none", None), ("ai", Some(10)), ("mod", Some(20)), ("late", None)]
    {
        write_project(&game, folder, declared);
        assert_eq!(kills(&mut game, folder), declared.map(|kills| kills + 2), "{folder}");
    }
    assert_eq!(game.trees().library().globals().get("kills"), Some(12));
    assert_eq!(kills(&mut game, "ai"), Some(14));
}

#[test]
fn the_game_s_own_globals_win() {
    let own = Globals::new([Declaration::new("kills", ValueType::Number).with_default(5)]).unwrap();
    let mut library = bt_nodes::library();
    library.set_globals(own.clone());
    let mut game = Game::with(BehaviorPlugin::default().with_library(library));
    write_project(&game, "ai", Some(10));
    assert_eq!((kills(&mut game, "ai"), own.get("kills")), (Some(7), Some(7)));
}

#[test]
fn what_bt_check_refuses_in_a_project_is_refused() {
    for (path, text, says) in [
        ("ai/bt.project.json", r#"{ "global": "a.json" }"#, "did you mean `globals`?"),
        ("ai/bt.project.json", r#"{ "globals": "gone.json" }"#, "ai/gone.json"),
        ("ai/shared/globals.json", "{ ", "globals.json:1"),
    ] {
        let mut game = Game::new();
        write_project(&game, "ai", Some(10));
        game.write(path, text);
        game.load("ai/orc/a.bt.json");
        assert_one_with(&game.errors(), &[says]);
    }
}

#[test]
fn a_missing_globals_file_is_named_as_missing() {
    let mut game = Game::new();
    game.write("bt.project.json", json!({ "globals": "globals.json" }));
    game.write("idle.bt.json", json!({ "root": { "type": "Idle" } }));
    game.load("idle.bt.json");
    assert_one_with(&game.errors(), &["globals.json", "no such file"]);
}
