//! A project: its file, its globals, and trees that include each other. An input maps paths to files.

use std::collections::BTreeMap;
use std::path::PathBuf;

use bt_core::prelude::*;
use bt_core::project::{Files, MemoryFiles};
use bt_nodes::usage::{Rename, Usage};
use serde_json::{Value as Json, json};

use super::Target;
use crate::exercise::{self, accepted};
use crate::{mutate, seeds};

pub const TARGET: Target = Target { seeds, mutate: mutate::json, run };

const FOLDER: &str = "/game/ai";
const NEW_NAME: &str = "renamedByTheFuzzer";

type Texts = BTreeMap<PathBuf, String>;

fn seeds() -> Vec<Vec<u8>> {
    let scenarios = ["rules", "generated"].map(seeds::scenarios).concat();
    let projects = scenarios.into_iter().map(|mut scenario| {
        let mut files = json!({
            "bt.project.json": { "version": 1, "globals": "globals.json", "nodes": [] },
            "globals.json": scenario.get("globals").unwrap_or(&json!({ "alarm": 0 })),
            "orc/main.bt.json": scenario["tree"],
        });
        for (name, tree) in scenario["trees"].as_object().into_iter().flatten() {
            files[format!("{name}.bt.json")] = tree.clone();
            files[format!("{name}.bt.json")]["name"] = json!(name);
        }
        scenario.as_object_mut().unwrap().retain(|key, _| key != "trees" && key != "globals");
        scenario["tree"] = json!("orc/main.bt.json");
        files["main.scenario.json"] = scenario;
        seeds::bytes(&files)
    });
    projects.collect()
}

struct Opened {
    library: Library,
    trees: Vec<Tree>,
    globals: Option<PathBuf>,
}

fn open(texts: &Texts) -> Option<Opened> {
    let files = texts.iter().fold(MemoryFiles::new(), |all, (path, text)| all.with(path, &**text));
    let mut library = exercise::library();
    library.set_files(Files::new(files));
    let project = accepted(library.open_project(FOLDER))?;
    let trees = accepted(library.load_all(project.folder()))?;
    Some(Opened { library, trees, globals: project.globals().map(PathBuf::from) })
}

/// A rename that is allowed, and has no warning, leaves a project whose trees all load.
fn check_rename(texts: &Texts, before: &Opened, rename: Option<Rename>) {
    let Some(rename) = rename.filter(|rename| rename.warnings.is_empty()) else { return };
    let mut renamed = texts.clone();
    renamed.extend(rename.files.into_iter().map(|edit| (edit.path, edit.text)));
    let after = open(&renamed).unwrap_or_else(|| panic!("the rename broke {renamed:#?}"));
    assert_eq!(after.trees.len(), before.trees.len());
}

fn run(input: &[u8]) -> bool {
    let Ok(files) = serde_json::from_slice::<BTreeMap<String, Json>>(input) else { return false };
    let text = |(path, json): (String, Json)| (format!("{FOLDER}/{path}").into(), json.to_string());
    let texts: Texts = files.into_iter().map(text).collect();
    let Some(opened) = open(&texts) else { return false };
    let Some(tree) = opened.trees.iter().max_by_key(|tree| tree.nodes().len()) else {
        return false;
    };
    let mut agent = exercise::new_agent(tree);
    exercise::ticks(&mut agent, 3);

    let usage = Usage::read(&opened.library, FOLDER.as_ref(), opened.globals.as_deref());
    let Some(usage) = accepted(usage) else { return true };
    let (variables, other) = (agent.variables(), &opened.trees[input.len() % opened.trees.len()]);
    if let Some((name, _)) = variables.iter().nth(input.len() % variables.len().max(1)) {
        usage.of_variable(name, None).unwrap();
        check_rename(&texts, &opened, accepted(usage.rename_variable(name, NEW_NAME, None)));
    }
    _ = usage.of_tree(other.name());
    check_rename(&texts, &opened, accepted(usage.rename_tree(other.name(), NEW_NAME)));
    true
}
