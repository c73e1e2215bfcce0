//! Saves, reloads, and the files that describe the kit.

use bt_ai::Ability;
use bt_core::{Agent, Snapshot, Status, export};
use serde_json::json;

use crate::game::*;
use crate::support::*;

/// Some way into a run in which every node with state is at work.
fn busy_game() -> Game {
    let attack = leaf("ActivateAbilityByTag", json!({ "tag": "Attack" }));
    let both = json!({ "type": "Parallel", "children": [leaf("MoveTo", json!({})), attack] });
    let warping = over("UpdateWarpTarget", json!({ "warpName": "hit" }), both);
    let holding = over("HoldTag", json!({ "tag": "Status.Busy" }), warping);
    let root = over("SenseTarget", json!({}), over("OrientToTarget", json!({}), holding));
    let mut game = Game::new(root, &[body(0.0, 0.0, 0), body(9.0, 0.0, 1)]);
    let left = Ability::new("Left").with_tag(&tag("Attack.Left")).with_damage(1, 5.0);
    let left = left.holding(&tag("Status.Busy")).with_cue(1.0, &tag("Cue"));
    game.me().abilities.grant(left.with_duration(1.5).with_cooldown(2.0), 2);
    game.me().tags.add_for(&tag("Status.Stunned"), 1.0);
    (0..5).for_each(|_| assert_eq!(game.frame(), Status::Running));
    game
}

#[test]
fn a_game_goes_on_from_its_version_1_save_as_it_would_have() {
    let mut game = busy_game();
    let save = json!({ "bodies": game.world.bodies, "parts": game.world.parts });
    assert_golden("tests/golden/version-1.save.json", &format!("{save:#}\n"));

    let world = World {
        bodies: serde_json::from_value(save["bodies"].clone()).unwrap(),
        parts: serde_json::from_value(save["parts"].clone()).unwrap(),
        ..World::default()
    };
    let mut loaded = Game { world, agent: Agent::new(game.agent.tree()) };
    assert!(
        loaded
            .agent
            .restore(&Snapshot::from_json(&game.agent.snapshot().to_json()).unwrap())
            .is_empty()
    );
    for _ in 0..60 {
        assert_eq!(loaded.frame(), game.frame());
        assert_eq!(
            (&loaded.world.bodies, &loaded.world.parts),
            (&game.world.bodies, &game.world.parts)
        );
        assert_eq!(loaded.agent.state_hash(), game.agent.state_hash());
    }
}

#[test]
fn a_reload_that_changes_a_held_tag_leaves_none_behind() {
    let holding = |tag: &str| over("HoldTag", json!({ "tag": tag }), idle());
    let mut game = Game::new(holding("Status.Busy"), &[body(0.0, 0.0, 0)]);
    game.frame();
    let edited = load(&kit(), json!({ "root": holding("Status.Stunned") })).unwrap();
    game.agent.reload(&edited, &mut game.world);
    game.frame();
    assert_eq!(
        ["Status.Busy", "Status.Stunned"].map(|name| game.me().tags.count(&tag(name))),
        [0, 1]
    );
    game.agent.stop(&mut game.world);
    assert!(!game.me().tags.has(&tag("Status")));
}

#[test]
fn the_committed_manifest_is_fresh() {
    let mut library = bt_core::Library::new(bt_core::Registry::new());
    kit().install(&mut library).unwrap();
    let manifest = export::manifest(library.registry().nodes());
    assert_golden("../schemas/ai-kit.manifest.json", &format!("{manifest:#}\n"));
}
