//! Files of version 1, which every later release must open whole. They never change.

use bt_core::export::{manifest, read_manifest};
use bt_core::meta::{FieldMeta, FieldType};
use bt_nodes::scenario::Scenario;
use bt_nodes::usage::Journal;

use super::*;

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn released(name: &str) -> PathBuf {
    in_repository("tests/released/version-1").join(name)
}

/// `extended` has the keys and nodes that were added to version 1 after the first release.
fn in_both_folders(manifests: &[&str]) -> impl Iterator<Item = String> {
    let in_both = |name| ["", "extended/"].map(|folder| format!("{folder}{name}.manifest.json"));
    manifests.iter().flat_map(in_both)
}

fn nodes_in(path: &Path) -> Vec<NodeMeta> {
    let (limits, mut problems) = (Limits::default(), Diagnostics::new());
    let nodes = read_manifest(&Source::read(path, &limits).unwrap(), &limits, &mut problems);
    assert!(problems.is_empty() && !nodes.is_empty(), "{problems}");
    nodes
}

#[test]
fn a_tree_a_scenario_and_globals_of_version_1_run_as_they_did() {
    let scenario = Scenario::load_file(released("keep.scenario.json")).unwrap();
    let mut player = scenario.start(Library::new(bt_nodes::registry())).unwrap();
    assert!(player.agent().tree().warnings().is_empty(), "{}", player.agent().tree().warnings());
    assert_eq!(player.agent().globals().declarations().len(), 1);
    scenario.check(&mut player).unwrap();
}

#[test]
fn parameters_options_and_control_nodes_of_version_1_run_as_they_did() {
    let scenario = Scenario::load_file(released("extended/gate.scenario.json")).unwrap();
    let mut player = scenario.start(Library::new(bt_nodes::registry())).unwrap();
    assert!(player.agent_mut().set("mood", "sleepy").is_err());
    scenario.check(&mut player).unwrap();
}

#[test]
fn a_rename_journal_of_version_1_can_be_finished_or_undone() {
    for name in ["health", "hp"] {
        let folder = tempfile::tempdir().unwrap();
        let at = |path| folder.path().join(path);
        std::fs::create_dir(at("deep")).unwrap();
        std::fs::write(at("done.json"), r#"{ "health": 1 }"#).unwrap();
        std::fs::write(at("deep/waiting.json"), r#"{ "hp": 2 }"#).unwrap();
        std::fs::copy(released("extended/rename-journal.json"), at(".bt-rename.json")).unwrap();

        let journal = Journal::find(folder.path()).unwrap();
        let skipped = if name == "health" { journal.finish() } else { journal.undo() };
        assert!(skipped.unwrap().is_empty());
        assert_eq!(
            ["done.json", "deep/waiting.json"]
                .map(|path| std::fs::read_to_string(at(path)).unwrap()),
            [1, 2].map(|value| format!(r#"{{ "{name}": {value} }}"#))
        );
    }
}

#[test]
fn a_project_file_of_version_1_loses_nothing() {
    let mut library = library();
    let project = library.open_project(released("project")).unwrap();
    assert_eq!(project.nodes(), [released("project/../game.manifest.json")]);
    assert_eq!(library.globals().get("alarms"), Some(2));
}

#[test]
fn globals_of_a_newer_version_are_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, r#"{ "$version": 2, "alarms": 0 }"#).unwrap();
    assert_eq!(codes(&Globals::load_file(&file).unwrap_err()), ["newer-version"]);
}

#[test]
fn a_manifest_of_version_1_loses_nothing() {
    for name in in_both_folders(&["game", "built-ins", "ai-kit"]) {
        let stored: Plain =
            serde_json::from_slice(&std::fs::read(released(&name)).unwrap()).unwrap();
        let written = manifest(&nodes_in(&released(&name))).to_serde();
        for node in stored["nodes"].as_array().unwrap() {
            assert!(
                written["nodes"].as_array().unwrap().iter().any(|kept| says_all_of(kept, node)),
                "{name}: {node}"
            );
        }
    }
}

fn says_all_of(kept: &Plain, stored: &Plain) -> bool {
    match (kept, stored) {
        (_, Plain::Object(stored)) => stored.iter().all(|(key, one)| says_all_of(&kept[key], one)),
        (Plain::Array(kept), Plain::Array(stored)) => {
            kept.len() == stored.len() && kept.iter().zip(stored).all(|(a, b)| says_all_of(a, b))
        }
        (Plain::Number(kept), Plain::Number(stored)) => kept.as_f64() == stored.as_f64(),
        _ => kept == stored,
    }
}

/// Other tests hold `schemas/` to the nodes themselves.
#[test]
fn every_released_node_still_takes_what_it_took() {
    for name in in_both_folders(&["built-ins", "ai-kit"]) {
        let current = nodes_in(&in_repository("schemas").join(name.replace("extended/", "")));
        for old in nodes_in(&released(&name)) {
            let new = current.iter().find(|new| is_called(&old.name, &new.name, &new.aliases));
            let new = new.unwrap_or_else(|| panic!("{} is gone", old.name));
            assert!(
                old.kind == new.kind && takes_all(&old.fields, &new.fields),
                "{old:?}\n{new:?}"
            );
        }
    }
}

fn is_called(wanted: &String, name: &String, aliases: &[String]) -> bool {
    name == wanted || aliases.contains(wanted)
}

fn takes_all(old: &[FieldMeta], new: &[FieldMeta]) -> bool {
    let succeeds = |old: &FieldMeta, new: &FieldMeta| {
        old.aliases.iter().chain([&old.name]).all(|name| is_called(name, &new.name, &new.aliases))
            && takes_type(&old.field_type, &new.field_type)
            && (old.default.is_none() || old.default == new.default)
            && (new.bindable || !old.bindable)
            && (old.min, old.max) == (new.min, new.max)
    };
    let is_optional = |field: &FieldMeta| {
        field.default.is_some() || matches!(field.field_type, FieldType::Optional { .. })
    };
    old.iter().all(|old| new.iter().any(|new| succeeds(old, new)))
        && new.iter().all(|new| is_optional(new) || old.iter().any(|old| succeeds(old, new)))
}

fn takes_type(old: &FieldType, new: &FieldType) -> bool {
    use FieldType::{List, Map, Optional, Options, Struct};
    match (old, new) {
        (Options { options: old }, Options { options: new }) => old
            .iter()
            .all(|old| new.iter().any(|new| is_called(&old.name, &new.name, &new.aliases))),
        (Struct { fields: old }, Struct { fields: new }) => takes_all(old, new),
        (List { item: old }, List { item: new })
        | (Map { item: old }, Map { item: new })
        | (Optional { item: old }, Optional { item: new }) => takes_type(old, new),
        _ => old == new,
    }
}
