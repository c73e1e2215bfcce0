//! How the work on a whole project grows with its size.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use bt_core::diagnostic::Source;
use bt_core::project::Files;
use bt_core::{Diagnostics, Library, export};
use bt_nodes::mock;
use bt_nodes::scenario::Scenario;
use serde_json::{Value, json};

const SHARED: usize = 100;
const SUBTREES_PER_TREE: usize = 5;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// Does a job on a project of this many trees. Returns how long the job itself took.
type Job = fn(&Path, usize) -> Outcome<Duration>;

const JOBS: [(&str, Job); 6] = [
    ("Load the folder, as `bt check` does", load_all),
    ("The same, where every subtree is missing", load_all_missing),
    ("Run a scenario for each tree, as `bt test` does", run_scenarios),
    ("`load_file` of each tree, where each has a bound SubTree", load_each),
    ("Register a manifest of four nodes for each tree", register_manifest),
    ("`reload` after one shared subtree changed", reload),
];

/// Returns a Markdown table of each job's best time of `runs`, at `trees` and at ten times as many.
pub fn project_table(trees: usize, runs: usize) -> Result<String, String> {
    let mut table =
        format!("| Job | {trees} trees | {} trees | Ratio |\n|---|---|---|---|\n", trees * 10);
    for (name, job) in JOBS {
        let best = |trees| -> Result<f64, String> {
            let once = |_| job(tempfile::tempdir()?.path(), trees);
            let times = (0..runs)
                .map(once)
                .collect::<Outcome<Vec<_>>>()
                .map_err(|error| format!("{name}: {error}"))?;
            Ok(times.into_iter().min().unwrap_or_default().as_secs_f64() * 1e3)
        };
        let (small, large) = (best(trees)?, best(trees * 10)?);
        _ = writeln!(table, "| {name} | {small:.0} ms | {large:.0} ms | {:.1} |", large / small);
    }
    Ok(table)
}

fn library() -> Library {
    Library::new(bt_nodes::registry())
}

fn tree_file(folder: &Path, index: usize) -> PathBuf {
    folder.join(format!("tree{index}.bt.json"))
}

fn write_shared(folder: &Path, index: usize, leaf: &str) -> Outcome<()> {
    let root = json!({ "type": "Sequence", "children": vec![json!({ "type": leaf }); 5] });
    let tree = json!({ "name": format!("shared {index}"), "root": root });
    Ok(std::fs::write(folder.join(format!("part{index}.bt.json")), tree.to_string())?)
}

/// Writes the shared subtrees, and trees whose SubTrees `subtree` makes from a running number.
fn write_trees(folder: &Path, trees: usize, subtree: fn(usize) -> Value) -> Outcome<()> {
    (0..SHARED).try_for_each(|index| write_shared(folder, index, "Succeed"))?;
    for index in 0..trees {
        let children: Vec<_> =
            (index * SUBTREES_PER_TREE..).take(SUBTREES_PER_TREE).map(subtree).collect();
        let root = json!({ "type": "Sequence", "children": children });
        std::fs::write(
            tree_file(folder, index),
            json!({ "blackboard": { "plan": "" }, "root": root }).to_string(),
        )?;
    }
    Ok(())
}

fn named(id: String) -> Value {
    json!({ "type": "SubTree", "config": { "treeAssetId": id } })
}

fn shared(number: usize) -> Value {
    named(format!("shared {}", number % SHARED))
}

/// Times `work`, whose count must be the expected one.
fn timed(expected: usize, work: impl FnOnce() -> Outcome<usize>) -> Outcome<Duration> {
    let start = Instant::now();
    match work()? {
        count if count == expected => Ok(start.elapsed()),
        count => Err(format!("counted {count}, and expected {expected}").into()),
    }
}

fn load_all(folder: &Path, trees: usize) -> Outcome<Duration> {
    write_trees(folder, trees, shared)?;
    timed(trees + SHARED, || Ok(library().load_all(folder)?.len()))
}

fn load_all_missing(folder: &Path, trees: usize) -> Outcome<Duration> {
    write_trees(folder, trees, |number| named(format!("missing {number}")))?;
    timed(trees * SUBTREES_PER_TREE, || {
        Ok(library().load_all(folder).err().unwrap_or_default().error_count())
    })
}

fn run_scenarios(folder: &Path, trees: usize) -> Outcome<Duration> {
    write_trees(folder, trees, shared)?;
    let path = |index| folder.join(format!("tree{index}.scenario.json"));
    for index in 0..trees {
        let steps = [json!({ "expect": { "status": "success" } })];
        std::fs::write(
            path(index),
            json!({ "tree": format!("tree{index}.bt.json"), "steps": steps }).to_string(),
        )?;
    }
    let files = Files::default().unchanging();
    timed(trees, || {
        let run = |index| {
            let mut library = library();
            library.set_files(files.clone());
            Scenario::load_file(path(index))?.run(library)
        };
        Ok((0..trees).map(run).filter(Result::is_ok).count())
    })
}

fn load_each(folder: &Path, trees: usize) -> Outcome<Duration> {
    write_trees(
        folder,
        trees,
        |_| json!({ "type": "SubTree", "bindings": { "treeAssetId": "plan" } }),
    )?;
    let mut library = library();
    timed(trees, || {
        Ok((0..trees).filter(|index| library.load_file(tree_file(folder, *index)).is_ok()).count())
    })
}

fn register_manifest(_: &Path, trees: usize) -> Outcome<Duration> {
    let node = |index| json!({ "name": format!("Node{index}"), "kind": "action", "fields": [{ "name": "range", "type": "number" }] });
    let source = Source::new(
        "manifest",
        json!({ "nodes": Vec::from_iter((0..trees * 4).map(node)) }).to_string(),
    );
    let mut library = library();
    timed(trees * 4, || {
        let nodes = export::read_manifest(&source, library.limits(), &mut Diagnostics::new());
        Ok(nodes
            .into_iter()
            .filter_map(|meta| library.registry_mut().insert(mock::from_meta(meta)).ok())
            .count())
    })
}

fn reload(folder: &Path, trees: usize) -> Outcome<Duration> {
    write_trees(folder, trees, shared)?;
    let mut library = library();
    let loaded = library.load_all(folder)?;
    write_shared(folder, 0, "Log")?;
    timed(1 + (trees * SUBTREES_PER_TREE).div_ceil(SHARED), || {
        let reload = library.reload();
        Ok(loaded.iter().filter_map(|tree| reload.newer(tree)).count())
    })
}
