//! The modules of `bt-core` depend one way.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// A module may use those of its own line and of earlier ones.
const LAYERS: &[&str] = &[
    "base",
    "format",
    // A node is handed the VM's context, through which it calls other nodes.
    "node vm",
    "compile trace",
    "persist",
    "project",
    "schedule private testing",
];

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The first name of a path, or the names in a group.
fn names_at(rest: &str) -> Vec<&str> {
    match rest.strip_prefix('{') {
        Some(group) => words(group.split('}').next().unwrap()).collect(),
        None => words(rest).take(1).collect(),
    }
}

fn code_in(path: &Path) -> String {
    let text = fs::read_to_string(path).unwrap();
    let before_tests = text.split("#[cfg(test)]").next().unwrap();
    before_tests.lines().filter(|line| !line.trim_start().starts_with("//")).collect()
}

fn files_in(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files_in(entry.unwrap().path())).collect(),
        Err(_) => {
            path.extension().is_some_and(|end| end == "rs").then_some(path).into_iter().collect()
        }
    }
}

#[test]
fn no_module_reaches_into_a_later_layer() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../bt-core/src");
    let mut layer_of: BTreeMap<&str, usize> = (0..)
        .zip(LAYERS)
        .flat_map(|(layer, line)| words(line).map(move |name| (name, layer)))
        .collect();
    let lib = code_in(&source.join("lib.rs"));
    for (module, items) in lib.split("pub use ").skip(1).filter_map(|rest| rest.split_once("::")) {
        if let Some(&layer) = layer_of.get(module) {
            let items = items.split(';').next().unwrap();
            let types = words(items).filter(|name| name.starts_with(char::is_uppercase));
            layer_of.extend(types.map(|name| (name, layer)));
        }
    }
    assert_eq!(layer_of["Manager"], LAYERS.len() - 1);

    let mut upward = BTreeSet::new();
    for file in files_in(source.clone()).iter().filter(|file| !file.ends_with("src/lib.rs")) {
        let name = file.strip_prefix(&source).unwrap().to_str().unwrap();
        let own = layer_of
            .get(words(name).next().unwrap())
            .unwrap_or_else(|| panic!("{name} has no layer"));
        for used in code_in(file).split("crate::").skip(1).flat_map(names_at) {
            if layer_of.get(used).is_some_and(|layer| layer > own) {
                upward.insert(format!("{name} uses {used}"));
            }
        }
    }
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn each_main_type_has_one_home() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../bt-core/src");
    let homes = |name: &str| -> BTreeSet<_> {
        let is_own_impl = |line: &str| {
            line.starts_with("impl")
                && !line.contains(" for ")
                && words(line).any(|word| word == name)
        };
        let files = files_in(source.clone())
            .into_iter()
            .filter(|file| fs::read_to_string(file).unwrap().lines().any(is_own_impl));
        files
            .map(|file| file.strip_prefix(&source).unwrap().to_str().unwrap().replace('\\', "/"))
            .collect()
    };
    assert_eq!(homes("Context"), ["vm/context.rs".into()].into());
    assert_eq!(homes("Tree"), ["vm/tree/mod.rs".into()].into());
    // Saving lies above the VM, and reaches an agent's state only through `transfer`.
    assert_eq!(
        homes("Agent"),
        ["vm/agent.rs", "vm/transfer.rs", "persist/agent.rs"].map(String::from).into()
    );
}
