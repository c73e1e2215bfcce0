//! The journal of an interrupted rename, in a folder where one of its files is done.

use std::fs;
use std::path::{Component, Path};
use std::sync::LazyLock;

use bt_core::diagnostic::Source;
use bt_nodes::usage::Journal;
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use super::Target;
use crate::exercise::{self, accepted};
use crate::{mutate, seeds};

pub const TARGET: Target = Target { seeds, mutate: mutate::json, run };

const JOURNAL: &str = ".bt-rename.json";
const PATHS: [&str; 3] = ["done.bt.json", "deep/utf-16.bt.json", "deep/windows.bt.json"];

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir_in(".").unwrap());

fn tree(variable: &str) -> String {
    let root = json!({ "type": "Check", "config": { "expr": format!("{variable} > 0") } });
    format!("{}\r\n", json!({ "blackboard": { variable: 1 }, "root": root }))
}

fn contents() -> [Vec<u8>; 3] {
    let marked = format!("\u{feff}{}", tree("hp"));
    let utf_16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    [tree("health").into(), utf_16, marked.into()]
}

fn seeds() -> Vec<Vec<u8>> {
    let files =
        PATHS.map(|path| json!({ "path": path, "before": tree("hp"), "after": tree("health") }));
    let mut all = seeds::files("tests/released", "rename-journal.json");
    all.push(seeds::bytes(&json!({ "version": 1, "files": files })));
    all
}

/// A journal may name any file, but the fuzzer must touch only its own.
fn stays_inside(journal: &Json) -> bool {
    let is_inward = |part: Component| matches!(part, Component::Normal(_) | Component::CurDir);
    let is_inside = |path: &Path| path.file_name().is_some() && path.components().all(is_inward);
    // serde also reads a struct from a list of its fields.
    let entries = journal.get("files").or(journal.get(1)).and_then(Json::as_array);
    let paths =
        entries.into_iter().flatten().filter_map(|it| it.get("path").or(it.get(0))?.as_str());
    paths.map(Path::new).all(is_inside)
}

fn run(input: &[u8]) -> bool {
    let is_safe = match serde_json::from_slice(input) {
        Ok(journal) => stays_inside(&journal),
        // Other errors are in text that the journal's reader may skip, such as a number out of range.
        Err(_) => serde_json::from_slice::<serde::de::IgnoredAny>(input).is_err(),
    };
    is_safe && resume(input, false) && resume(input, true)
}

fn resume(input: &[u8], undoes: bool) -> bool {
    let at = |path| FOLDER.path().join(path);
    fs::create_dir_all(at("deep")).unwrap();
    for (path, bytes) in PATHS.into_iter().zip(contents()).chain([(JOURNAL, input.into())]) {
        fs::write(at(path), bytes).unwrap();
    }
    let journal = Journal::find(&at(PATHS[1])).unwrap();
    let outcome = if undoes { journal.undo() } else { journal.finish() };
    let now = PATHS.map(|path| fs::read(at(path)).unwrap());
    match outcome {
        Ok(skipped) => exercise::show(&skipped),
        Err(error) => {
            assert!(now == contents(), "a refused journal changed files");
            // Only a journal that is cut short is dropped.
            assert_eq!(at(JOURNAL).exists(), error.code() != "cannot-rename", "{error}");
            exercise::show(&error.into());
            return false;
        }
    }
    let count = |folder| fs::read_dir(at(folder)).unwrap().count();
    assert_eq!([count(""), count("deep")], [2, 2], "something is left over");
    for ((path, old), new) in PATHS.into_iter().zip(contents()).zip(now).filter(|it| it.0.1 != it.1)
    {
        let journal: Json = serde_json::from_slice(input).unwrap();
        let old = Source::decode(path, old).unwrap();
        // A text that begins with a byte order mark changes the file's encoding for the next entry.
        let explains = |text: &str| old.encode(text) == new || text.starts_with('\u{feff}');
        assert!(any_text(&journal, &explains), "{path} has {new:?}");
        if let Some(tree) = accepted(exercise::library().load_file(at(path))) {
            exercise::ticks(&mut exercise::new_agent(&tree), 2);
        }
    }
    true
}

fn any_text(json: &Json, holds: &impl Fn(&str) -> bool) -> bool {
    match json {
        Json::String(text) => holds(text),
        Json::Array(items) => items.iter().any(|item| any_text(item, holds)),
        Json::Object(members) => members.values().any(|member| any_text(member, holds)),
        _ => false,
    }
}
