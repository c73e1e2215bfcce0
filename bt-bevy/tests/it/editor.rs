//! The editor's plugin, as its page sees it. This binary is the game too, so that no other is linked.

#[path = "../../../bt-editor/tests/it/node.rs"]
mod node;

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;

use bevy_app::prelude::*;
use bevy_asset::prelude::*;
use bevy_ecs::prelude::*;
use bt_bevy::prelude::*;
use bt_bevy::{AttachedEditor, EditorPlugin};
use serde_json::{Value as Json, json};

const STATE: &str = "BT_EDITOR_STATE";
const SCRATCH: &str = "BT_BEVY_TEST_FOLDER";

fn call(app: &App, name: &str, request: Json) -> Json {
    let url = app.world().resource::<AttachedEditor>().url();
    let (host, token) =
        url.trim_start_matches("http://").trim_end_matches('/').split_once('/').unwrap();
    let (mut stream, body, mut reply) =
        (TcpStream::connect(host).unwrap(), request.to_string(), String::new());
    let head = format!("POST /{token}/api/{name} HTTP/1.1\r\nHost: {host}\r\nConnection: close");
    stream
        .write_all(format!("{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).as_bytes())
        .unwrap();
    stream.read_to_string(&mut reply).unwrap();
    assert!(reply.starts_with("HTTP/1.1 200"), "{reply}");
    reply.split_once("\r\n\r\n").unwrap().1.parse().unwrap()
}

fn run_until(app: &mut App, what: &str, is_done: impl Fn(&App) -> bool) {
    let has_ended = (0..5000).any(|_| {
        app.update();
        std::thread::sleep(std::time::Duration::from_millis(1));
        is_done(app)
    });
    assert!(has_ended, "{what} never happened");
}

#[test]
fn the_page_lists_agents_by_name_and_a_save_reaches_them() {
    let Ok(folder) = std::env::var(SCRATCH) else {
        // The editor keeps records in the user's home, unless a variable names another place.
        let [state, folder] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let mut again = Command::new(std::env::current_exe().unwrap());
        let run = again
            .arg("editor::the_page_lists")
            .env(STATE, state.path())
            .env(SCRATCH, folder.path())
            .env("BEVY_ASSET_ROOT", folder.path())
            .output()
            .unwrap();
        let printed = String::from_utf8_lossy(&run.stdout);
        return assert!(printed.contains(" 1 passed"), "{printed}");
    };
    let tree = |mood| json!({ "root": { "type": "SetBlackboardValue", "config": { "key": "mood", "value": mood } } });
    std::fs::create_dir(format!("{folder}/trees")).unwrap();
    std::fs::write(format!("{folder}/trees/guard.bt.json"), tree("calm").to_string()).unwrap();
    let mut app = App::new();
    // A relative path, which Bevy does not resolve from the working directory.
    let assets = AssetPlugin { file_path: "trees".into(), ..AssetPlugin::default() };
    app.add_plugins((TaskPoolPlugin::default(), assets, bevy_time::TimePlugin));
    app.add_plugins((BehaviorPlugin::default(), EditorPlugin::default()));
    let asset = app.world().resource::<AssetServer>().load("guard.bt.json");
    let guard = app.world_mut().spawn((Behavior::new(asset.clone()), Name::new("Ada"))).id();
    let mood = |app: &App| app.world().get::<Behavior>(guard).unwrap().get::<String>("mood");
    run_until(&mut app, "the start", |app| mood(app).is_some());

    run_until(&mut app, "the listing", |app| {
        call(app, "game/poll", json!({}))["agents"].to_string().contains("Ada (")
    });
    assert!(!app.world().resource::<AttachedEditor>().is_at_breakpoint());
    let base = call(&app, "open", json!({ "path": "guard.bt.json" }))["file"]["version"].clone();
    call(
        &app,
        "save",
        json!({ "path": "guard.bt.json", "text": tree("angry").to_string(), "base": base }),
    );
    run_until(&mut app, "the reload", |app| mood(app).as_deref() == Some("angry"));

    run_until(&mut app, "the asset's reload", |app| {
        let mut newcomer = Agent::new(app.world().resource::<Trees>().get(&asset).unwrap());
        newcomer.tick(0.1, &mut ());
        newcomer.get::<String>("mood").as_deref() == Some("angry")
    });
}

#[test]
fn the_page_debugs_a_bevy_game() {
    let tests = [node::browser_tests().join("others/bevy.js")];
    node::run(tests, "BT_BEVY_TESTS", &std::env::current_exe().unwrap());
}

#[test]
#[ignore = "the browser test starts it, and it runs until it is killed"]
fn game() {
    let Ok(file_path) = std::env::var("BT_FOLDER") else { return };
    let mut app = App::new();
    let assets = AssetPlugin { file_path, ..AssetPlugin::default() };
    app.add_plugins((TaskPoolPlugin::default(), assets, bevy_time::TimePlugin));
    app.add_plugins((BehaviorPlugin::default(), EditorPlugin::default()));
    let tree = app.world().resource::<AssetServer>().load("worker.bt.json");
    for _ in 0..3 {
        app.world_mut().spawn(Behavior::new(tree.clone()));
    }
    run_until(&mut app, "the load", |app| app.world().resource::<Trees>().get(&tree).is_some());
    println!("The editor is at {}", app.world().resource::<AttachedEditor>().url());
    loop {
        app.update();
        std::thread::sleep(std::time::Duration::from_millis(16));
    }
}
