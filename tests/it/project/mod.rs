//! A folder of trees as a whole: the project file, the SubTree lookup, growth, uses and renames.

mod growth;
mod lookup;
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
