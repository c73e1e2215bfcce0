//! Paths, letter case and line ends give the same results on every system.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use bt_core::project::{FileSource, Project};

use super::*;
use crate::formats::folder_of;

#[test]
fn a_file_is_named_with_forward_slashes_and_no_prefix() {
    let folder = folder_of([
        ("bt.project.json", json!({})),
        ("orc/main.bt.json", json!({ "root": subtree("moves\\step") })),
        ("moves/step.bt.json", json!({ "root": log("step") })),
    ]);
    // On Windows this begins with `\\?\`.
    let top = folder.path().canonicalize().unwrap();
    let mut library = bt_nodes::library();
    let trees = library.load_all(&top).unwrap();
    let places = trees.iter().flat_map(Tree::nodes).map(|node| node.place().unwrap().to_string());
    let found = library.find_tree("moves/step", top.join("orc/main.bt.json")).unwrap();
    let missing = library.load_file(top.join("orc").join("none.bt.json")).unwrap_err();
    let names = trees.iter().map(|tree| tree.name().into()).chain(places);
    for name in names.chain([found.path.unwrap().display().to_string(), missing.to_string()]) {
        assert!(name.contains(".bt.json") && !name.contains(['\\', '?']), "{name}");
    }
}

#[test]
fn a_subtree_is_found_past_the_260_characters_of_a_windows_path() {
    let deep = vec!["d".repeat(60); 5].join("/");
    let folder = folder_of([
        ("top.bt.json", json!({ "root": sequence([subtree(&format!("{deep}/a")), subtree("b")]) })),
        (&format!("{deep}/a.bt.json"), json!({ "root": log("by path") })),
        (&format!("{deep}/c.bt.json"), json!({ "name": "b", "root": log("by name") })),
    ]);
    let tree = bt_nodes::library().load_file(folder.path().join("top.bt.json")).unwrap();
    assert_eq!(tick(&mut Agent::new(&tree)), ["by path", "by name"]);
}

#[test]
fn a_path_in_other_letter_case_is_the_same_file_or_gets_a_suggestion() {
    let folder = folder_of([
        ("top.bt.json", json!({ "root": sequence([subtree("AI/Step.bt.json"), subtree("s")]) })),
        ("ai/step.bt.json", json!({ "name": "s", "root": log("step") })),
    ]);
    let loaded = bt_nodes::library().load_all(folder.path());
    if folder.path().join("AI").exists() {
        assert_eq!(loaded.unwrap().len(), 2);
    } else {
        assert!(loaded.unwrap_err().to_string().contains("did you mean `ai/step.bt.json`?"));
    }
}

#[test]
fn a_drive_or_a_device_in_a_path_leads_to_no_file() {
    let folder = folder_of([("a/b.bt.json", json!({ "root": log("") }))]);
    for id in ["a/C:/b.bt.json", "C:b.bt.json", "nul", "con.bt.json"] {
        let top = json!({ "root": subtree(id) }).to_string();
        let codes =
            codes(&bt_nodes::library().set_folder(folder.path()).load_str(&top).unwrap_err());
        assert!(matches!(codes[..], ["unknown-tree" | "path-leaves-folder"]), "{id}: {codes:?}");
    }
}

#[test]
fn a_folder_in_place_of_a_file_is_named_as_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let error = bt_nodes::library().load_file(folder.path()).unwrap_err().to_string();
    assert!(error.to_lowercase().contains("is a directory"), "{error}");
}

/// Looks files up by their names as text, as a zip archive does.
struct Archive(Vec<(&'static str, String)>);

impl FileSource for Archive {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        let entry = self.0.iter().find(|(name, _)| path.to_str() == Some(name));
        Ok(Box::new(entry.ok_or(io::ErrorKind::NotFound)?.1.as_bytes()))
    }

    fn list(&self, folder: &Path, _: &mut Diagnostics) -> Vec<PathBuf> {
        let prefix = format!("{}/", folder.display());
        let inside = self.0.iter().filter(|(name, _)| name.starts_with(&prefix));
        inside.map(|(name, _)| name.into()).collect()
    }
}

#[test]
fn a_file_source_receives_forward_slashes() {
    let root = sequence([subtree("moves/step"), subtree("rest")]);
    let files = Files::new(Archive(vec![
        ("data/ai/bt.project.json", "{}".into()),
        ("data/ai/orc/main.bt.json", json!({ "root": root }).to_string()),
        ("data/ai/moves/step.bt.json", json!({ "root": log("step") }).to_string()),
        ("data/ai/x.bt.json", json!({ "name": "rest", "root": log("rest") }).to_string()),
    ]));
    let path: PathBuf = ["data", "ai", "orc", "main.bt.json"].iter().collect();
    assert_eq!(Project::find(&path, &files).unwrap().unwrap().folder(), Path::new("data/ai"));
    let tree = bt_nodes::library().set_files(files).load_file(path).unwrap();
    assert_eq!(tick(&mut Agent::new(&tree)), ["step", "rest"]);
}

#[test]
fn line_ends_change_neither_the_state_hash_nor_a_snapshot() {
    let wait = json!({ "type": "Wait", "config": { "duration": 5 } });
    let tree = json!({ "blackboard": { "hp": 3 }, "root": sequence([check("hp > 1"), wait]) });
    let [lf, crlf] = ["\n", "\r\n"].map(|end| {
        let text = format!("// a guard\n{tree:#}\n").replace('\n', end);
        let mut agent = Agent::new(&bt_nodes::library().load_str(&text).unwrap());
        tick(&mut agent);
        (agent.state_hash(), agent.snapshot().to_json())
    });
    assert_eq!(lf, crlf);
}

#[test]
fn a_snapshot_replaces_a_file_that_is_open_for_a_moment() {
    let folder = folder_of([("save.json", json!({}))]);
    let agent = Agent::new(&load(json!({}), log(""), &[]).unwrap());
    let path = folder.path().join("save.json");
    let reader = std::fs::File::open(&path).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            std::thread::sleep(std::time::Duration::from_millis(200));
            drop(reader);
        });
        agent.snapshot().write_file(&path).unwrap();
    });
    assert_eq!(bt_core::Snapshot::read_file(&path).unwrap().to_json(), agent.snapshot().to_json());
}
