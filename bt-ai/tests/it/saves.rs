//! Saves, reloads, and the files that describe the kit.

use std::fmt::Debug;

use bt_ai::AbilityEventKind::{Cancelled, Cue, Ended, Started};
use bt_ai::{Abilities, Ability, Body, Contact, Motion, Place, Tags};
use bt_core::{Agent, Snapshot, Status, export};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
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
    let left = left.with_held_tag(&tag("Status.Busy")).with_cue(1.0, &tag("Cue"));
    game.me().abilities.grant(left.with_duration(1.5).with_cooldown(2.0), 2);
    game.me().tags.add_for(&tag("Status.Stunned"), 1.0);
    (0..5).for_each(|_| assert_eq!(game.frame(), Status::Running));
    game
}

#[derive(Serialize, Deserialize)]
struct Save {
    bodies: Vec<Body>,
    parts: Vec<Parts>,
}

fn open(save: &str, agent: &str) -> Game {
    let Save { bodies, parts } = serde_json::from_str(save).unwrap();
    let mut game = Game {
        world: World { bodies, parts, ..World::default() },
        agent: Agent::new(busy_game().agent.tree()),
    };
    let changes = game.agent.restore(&Snapshot::from_json(agent).unwrap());
    assert!(changes.is_empty(), "{changes:?}");
    game
}

#[test]
fn a_game_goes_on_from_its_save_as_it_would_have() {
    let mut game = busy_game();
    // serde_json reads some floats back a bit off, so this save does not pass through text.
    let mut loaded = Game { world: World::default(), agent: Agent::new(game.agent.tree()) };
    loaded.world.bodies = serde_json::from_value(json!(game.world.bodies)).unwrap();
    loaded.world.parts = serde_json::from_value(json!(game.world.parts)).unwrap();
    let snapshot = Snapshot::from_json(&game.agent.snapshot().to_json()).unwrap();
    assert!(loaded.agent.restore(&snapshot).is_empty());
    for _ in 0..60 {
        assert_eq!(loaded.frame(), game.frame());
        assert_eq!(
            (&loaded.world.bodies, &loaded.world.parts),
            (&game.world.bodies, &game.world.parts)
        );
        assert_eq!(loaded.agent.state_hash(), game.agent.state_hash());
    }
}

/// `busy_game`, and a third character who has what the first lacks. These two files never change.
const SAVE: &str = include_str!("../golden/version-1.save.json");
const AGENT: &str = include_str!("../golden/version-1.agent.json");

#[test]
fn a_save_of_version_1_opens_with_every_node_where_it_was() {
    let mut game = open(SAVE, AGENT);
    assert_eq!(game.agent.get("target"), Some(id(1)));
    assert_eq!(game.frame(), Status::Running);
    // A node that had lost its state would now take a second tag, or fail on the cooldown.
    assert_eq!(game.me().tags.count(&tag("Status.Busy")), 2);
    assert!((game.me().abilities.running().next().unwrap().elapsed - 0.6).abs() < 1e-9);
    assert_eq!(game.me().motion.warp_target("hit"), Some(Place::Entity(id(1))));
    let events: Vec<_> = game.world.events.iter().map(|(_, kind)| kind.clone()).collect();
    assert_eq!(events, [Started, Cancelled, Started, Ended, Started, Cue(tag("Cue"))]);

    game.agent.stop(&mut game.world);
    let Parts { tags, abilities, motion } = game.me();
    assert_eq!((tags.has(&tag("Status.Busy")), tags.has(&tag("Status.Stunned"))), (false, true));
    assert_eq!(
        (abilities.running().count(), motion.destination(), motion.focus()),
        (0, None, None)
    );
}

#[test]
fn version_1_is_written_as_it_was() {
    let written = serde_json::to_string(&serde_json::from_str::<Save>(SAVE).unwrap()).unwrap();
    assert_eq!(written, SAVE.split_whitespace().collect::<String>());
}

#[test]
fn a_newer_save_is_refused_for_its_version_and_not_for_its_fields() {
    fn refusal<T: DeserializeOwned + Debug>() -> String {
        serde_json::from_str::<T>(r#"{ "version": 2, "held": 7 }"#).unwrap_err().to_string()
    }
    for refusal in [
        refusal::<Body>(),
        refusal::<Tags>(),
        refusal::<Abilities>(),
        refusal::<Ability>(),
        refusal::<Motion>(),
        refusal::<Contact>(),
    ] {
        assert!(
            refusal.contains("version 2, which is newer than this release supports"),
            "{refusal}"
        );
    }
}

#[test]
fn what_is_endless_or_instant_can_be_saved_as_json() {
    let (endless, place) = (f64::INFINITY, Place::Entity(id(1)));
    let motion = Motion::new().with_acceleration(endless).with_turn_speed(endless);
    let mut parts = Parts { motion, ..Parts::default() };
    parts.motion.go_to(place, endless);
    parts.motion.face(place, endless);
    parts.tags.add_for(&tag("Status"), endless);
    let ability = Ability::new("Doom").with_cooldown(endless).with_duration(endless);
    parts.abilities.grant(ability.with_damage(1, endless).with_cue(endless, &tag("Cue")), 1);
    assert_eq!(serde_json::from_value::<Parts>(json!(parts)).unwrap(), parts);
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
