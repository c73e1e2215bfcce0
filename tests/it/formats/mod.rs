//! Designers' files: other editors' formats, loose typing, diagnostics, limits and exports.

mod behavior3;
mod convert;
mod damaged;
mod diagnostics;
mod esengine;
mod exports;
mod forgiving;
mod limits;
mod real_files;
mod released;

use std::path::{Path, PathBuf};

use bt_core::diagnostic::Source;
use bt_core::document::TreeFile;
use bt_core::meta::NodeMeta;
use bt_core::prelude::*;
use bt_core::{Capture, Diagnostics, Limits, NodeDefinition};
use serde_json::{Value as Plain, json};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/formats").join(name)
}

fn read_fixture(name: &str) -> Plain {
    serde_json::from_str(&std::fs::read_to_string(fixture(name)).unwrap()).unwrap()
}

fn read(text: impl ToString) -> TreeFile {
    TreeFile::read(&Source::new("tree", text.to_string()), &Limits::default())
}

/// The built-ins alone, whatever nodes other tests define.
fn library() -> Library {
    Library::new(bt_nodes::registry())
}

/// Ticks its children in order, and succeeds if it has none.
struct StandIn;

impl NodeExecutor for StandIn {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        let mut answers = (0..ctx.child_count()).map(|child| ctx.tick_child(child));
        Ok(answers.find(|answer| *answer != Status::Success).unwrap_or(Status::Success))
    }
}

fn lenient_library() -> Library {
    let mut library = library();
    library.registry_mut().set_stand_in(|name, kind| {
        let mut meta = NodeMeta::new(name, kind);
        meta.any_config = true;
        NodeDefinition::executor(meta, |_| Some(StandIn))
    });
    library
}

fn game_nodes() -> Vec<NodeMeta> {
    let (limits, mut problems) = (Limits::default(), Diagnostics::new());
    let source = Source::read(&fixture("game.manifest.json"), &limits).unwrap();
    let nodes = bt_core::export::read_manifest(&source, &limits, &mut problems);
    assert!(problems.is_empty(), "{problems}");
    nodes
}

fn game_library() -> Library {
    let mut library = library();
    for meta in game_nodes() {
        library.registry_mut().insert(NodeDefinition::executor(meta, |_| Some(StandIn))).unwrap();
    }
    library
}

/// What a user can see of a run with ticks of 0.25 s.
#[derive(Debug, PartialEq)]
struct Run {
    /// A letter a tick: S, F or R.
    statuses: String,
    variables: Plain,
    log: Vec<String>,
}

fn run(tree: &Tree, ticks: usize) -> Run {
    let (mut agent, mut host) = (Agent::new(tree), Capture::new(()));
    let mut letter = |_| format!("{:?}", agent.tick(0.25, &mut host)).remove(0);
    let statuses = (0..ticks).map(&mut letter).collect();
    assert!(host.faults.is_empty(), "{:?}", host.faults);
    Run {
        statuses,
        variables: agent.variables().iter().map(|(k, v)| (k.to_string(), v.to_serde())).collect(),
        log: host.log.iter().map(|line| line.message().into()).collect(),
    }
}

fn codes(problems: &Diagnostics) -> Vec<&'static str> {
    problems.iter().map(|problem| problem.code()).collect()
}

/// The text that each problem points at.
fn spots(problems: &Diagnostics) -> Vec<&str> {
    let places = problems.iter().filter_map(|problem| problem.place());
    places.map(|place| &place.source().text()[place.span().range()]).collect()
}

fn problems_of(library: &mut Library, text: impl ToString) -> Diagnostics {
    library.load(read(text)).map_or_else(|problems| problems, |tree| tree.warnings().clone())
}

pub fn folder_of(
    files: impl IntoIterator<Item = (impl AsRef<Path>, impl ToString)>,
) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content.to_string()).unwrap();
    }
    folder
}

fn subtree(id: &str) -> Plain {
    json!({ "type": "SubTree", "config": { "treeAssetId": id } })
}
