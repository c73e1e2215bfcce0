//! A folder of trees as a whole: the project file, the SubTree lookup, growth, uses and renames.

mod declarations;
mod growth;
mod lookup;
mod paths;
mod slips;
mod usage;

use bt_core::prelude::*;
use bt_core::project::{Files, MemoryFiles};
use bt_core::{Capture, Diagnostics};
use serde_json::{Value as Json, json};

fn in_memory(files: &[(&str, Json)]) -> MemoryFiles {
    files.iter().fold(MemoryFiles::new(), |all, (path, json)| all.with(path, json.to_string()))
}

fn library_of(files: &[(&str, Json)]) -> Library {
    let mut library = Library::new(bt_nodes::registry());
    library.set_files(Files::new(in_memory(files)));
    library
}

fn subtree(id: &str) -> Json {
    json!({ "type": "SubTree", "config": { "treeAssetId": id } })
}

fn log(message: &str) -> Json {
    json!({ "type": "Log", "config": { "message": message } })
}

fn check(expr: &str) -> Json {
    json!({ "type": "Check", "config": { "expr": expr } })
}

fn set(key: &str, value: impl Into<Json>) -> Json {
    json!({ "type": "SetBlackboardValue", "config": { "key": key, "value": value.into() } })
}

fn call(id: &str, mut config: Json) -> Json {
    config["treeAssetId"] = id.into();
    json!({ "type": "SubTree", "config": config })
}

/// Loads a tree with this blackboard and root, beside some subtrees.
fn load(blackboard: Json, root: Json, subtrees: &[(&str, Json)]) -> Result<Tree, Diagnostics> {
    let top = ("top.bt.json", json!({ "blackboard": blackboard, "root": root }));
    library_of(&[&[top], subtrees].concat()).load_file("top.bt.json")
}

/// Each problem's code, the text that it points at, and its help.
fn findings(loaded: Result<Tree, Diagnostics>) -> Vec<String> {
    let problems = loaded.map_or_else(|problems| problems, |tree| tree.warnings().clone());
    let spot =
        |place: &bt_core::diagnostic::Place| place.source().text()[place.span().range()].to_owned();
    let line = |one: &bt_core::Diagnostic| {
        format!(
            "{} {} {}",
            one.code(),
            one.place().map(spot).unwrap_or_default(),
            one.help().unwrap_or("")
        )
    };
    problems.iter().map(line).collect()
}

fn sequence(children: impl IntoIterator<Item = Json>) -> Json {
    json!({ "type": "Sequence", "children": Vec::from_iter(children) })
}

/// The lines and the faults of one tick.
fn tick(agent: &mut Agent) -> Vec<String> {
    let mut host = Capture::new(());
    agent.tick(1.0, &mut host);
    let lines = host.log.iter().map(|line| line.message().into());
    lines.chain(host.faults.iter().map(ToString::to_string)).collect()
}

fn codes(problems: &Diagnostics) -> Vec<&'static str> {
    problems.iter().map(|problem| problem.code()).collect()
}
