//! The scenarios of the rules give the same results if the agent is saved or reloaded after each tick.

use std::ops::ControlFlow;

use bt_core::{Library, Snapshot};
use bt_nodes::scenario::{Player, Scenario};
use serde_json::Value as Json;

use super::*;

/// Plays a file's steps a tick at a time. Returns what each tick reported.
fn replay(file: &Json, scenario: &Scenario, cut: impl Fn(&mut Player, &Player)) -> Vec<Json> {
    let start = || scenario.start(Library::new(bt_nodes::registry())).unwrap();
    // Their trees are the same, but compiled apart.
    let (mut player, others, mut reports) = (start(), [start(), start()], Vec::new());
    for step in file["steps"].as_array().unwrap() {
        for (name, value) in step["set"].as_object().into_iter().flatten() {
            player.agent_mut().set(name.as_str(), value.clone()).unwrap();
        }
        for (name, payload) in step["send"].as_object().into_iter().flatten() {
            player.agent_mut().send(name.as_str(), payload.clone());
        }
        reports.push(serde_json::to_value(player.tick(scenario.dt)).unwrap());
        cut(&mut player, &others[reports.len() % 2]);
    }
    reports
}

#[test]
fn the_generated_scenarios_survive_a_restore_or_a_reload_after_every_tick() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios/generated");
    let paths = std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    // Those from 3000 on have the nodes of this module.
    let has_them = |path: &std::path::PathBuf| {
        path.file_name().unwrap().len() > "generated-999.scenario.json".len()
    };
    let paths: Vec<_> = paths.filter(has_them).collect();
    assert!(paths.len() >= 80);
    for path in paths {
        let file = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        let (scenario, mut expected) = (Scenario::load_file(&path).unwrap(), Vec::new());
        let mut player = scenario.start(Library::new(bt_nodes::registry())).unwrap();
        let note = |_: &Player, report| {
            expected.push(serde_json::to_value(report).unwrap());
            ControlFlow::Continue(())
        };
        scenario.play(&mut player, note).unwrap();
        let restored = replay(&file, &scenario, |player, other| {
            let saved = Snapshot::from_json(&player.agent().snapshot().to_json()).unwrap();
            *player.agent_mut() = Agent::new(other.agent().tree());
            assert_eq!(player.agent_mut().restore(&saved), []);
        });
        let reloaded = replay(&file, &scenario, |player, other| {
            assert_eq!(player.reload(other.agent().tree()), [])
        });
        assert!(restored == expected && reloaded == expected, "{}", path.display());
    }
}
