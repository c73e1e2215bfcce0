//! The editor's page, attached to a Bevy game. This binary is that game too, so that no other is linked.

#[path = "../../../bt-editor/tests/it/node.rs"]
mod node;

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_asset::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::TimePlugin;
use bt_bevy::prelude::*;
use bt_editor::Editor;

#[test]
fn the_page_debugs_a_bevy_game() {
    let tests = [node::browser_tests().join("others/bevy.js")];
    node::run(tests, "BT_BEVY_TESTS", &std::env::current_exe().unwrap());
}

#[test]
#[ignore = "the browser test starts it, and it runs until it is killed"]
fn game() {
    let Ok(folder) = std::env::var("BT_FOLDER") else { return };
    let mut app = App::new();
    let assets = AssetPlugin { file_path: folder.clone(), ..Default::default() };
    app.add_plugins((TaskPoolPlugin::default(), assets, TimePlugin, BehaviorPlugin::default()));
    let tree = app.world().resource::<AssetServer>().load("worker.bt.json");
    for _ in 0..3 {
        app.world_mut().spawn(Behavior::new(tree.clone()));
    }
    let frame = |app: &mut App| {
        app.update();
        std::thread::sleep(Duration::from_millis(16));
    };
    // The editor starts after the trees have loaded.
    while app.world().resource::<Trees>().get(&tree).is_none() {
        frame(&mut app);
    }
    let editor = Editor::start(folder, app.world().resource::<Trees>().library()).unwrap();
    println!("The editor is at {}", editor.url());
    loop {
        frame(&mut app);
        let world = app.world_mut();
        editor.sync(|agents| {
            let entities: Vec<_> =
                world.query_filtered::<Entity, With<Behavior>>().iter(world).collect();
            for entity in entities {
                bt_bevy::with_agent(world, entity, |agent, host| agents.offer(entity, agent, host));
            }
        });
    }
}
