//! Who uses what in a folder of trees, and renames that keep it all working.
//!
//! It reads the files as they are written, so it also covers disabled nodes and trees that do not load.
//!
//! ```
//! use bt_core::project::{Files, MemoryFiles};
//! use bt_nodes::usage::Usage;
//!
//! let tree = r#"{ "blackboard": { "hp": 3 }, "root": { "type": "Check", "config": { "expr": "hp > 0" } } }"#;
//! let mut library = bt_nodes::library();
//! library.set_files(Files::new(MemoryFiles::new().with("ai/guard.bt.json", tree)));
//!
//! let usage = Usage::read(&library, "ai".as_ref(), None)?;
//! assert_eq!(usage.of_variable("hp", Some("guard"))?.len(), 2);
//! let rename = usage.rename_variable("hp", "health", None)?;
//! assert_eq!(rename.files[0].text, tree.replace("hp", "health"));
//! # Ok::<(), bt_core::Diagnostics>(())
//! ```

mod journal;
mod links;
mod read;
mod rename;
mod text;
mod unit;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bt_core::diagnostic::{Place, Source, Span};
use bt_core::names::normalize;
use bt_core::{Diagnostic, Diagnostics, Library};
pub use journal::Journal;
pub use rename::{FileEdit, Rename};
use unit::{Call, Form, Role, Unit};

/// The trees, scenarios, queries and globals of a folder, with the names that each mentions.
#[derive(Debug)]
pub struct Usage {
    library: Library,
    folder: PathBuf,
    files: Vec<File>,
    units: Vec<Unit>,
    /// By unit: each unit that includes it, and the index of that call.
    callers: Vec<Vec<(usize, usize)>>,
    /// By a file's canonical path and a tree's index in it.
    trees: HashMap<(PathBuf, usize), usize>,
    /// By id, the file and the place of each key in a scenario's `trees`.
    overrides: HashMap<String, Vec<(usize, Span)>>,
    warnings: Diagnostics,
}

#[derive(Debug)]
struct File {
    path: PathBuf,
    source: Arc<Source>,
    /// Why its names could not be found.
    error: Option<Diagnostic>,
}

/// One place that names a variable or a tree.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Use {
    /// What is done there.
    pub kind: UseKind,
    /// The name that is written there. After a `remap` it is not the one that was asked for.
    pub name: String,
    /// Where it is.
    pub place: Place,
}

/// What a [`Use`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum UseKind {
    /// A blackboard or the globals declare the variable.
    Declares,
    /// A node or a query reads the variable, or a scenario expects its value.
    Reads,
    /// A node, a SubTree's `args` or a scenario writes the variable.
    Writes,
    /// A SubTree's `remap` hands the variable to a subtree.
    Remaps,
    /// A SubTree includes the tree, or a tree that does.
    Includes,
    /// A bound SubTree can pick any tree.
    MayPick,
    /// A scenario runs the tree, or a tree that includes it.
    Tests,
}

impl UseKind {
    /// Returns its name in kebab case.
    pub fn name(self) -> &'static str {
        ["declares", "reads", "writes", "remaps", "includes", "may-pick", "tests"][self as usize]
    }
}

impl Usage {
    /// Reads a folder through the library's files, with its nodes and its rules for finding subtrees.
    /// `globals` is the file that declares the globals.
    pub fn read(
        library: &Library,
        folder: &Path,
        globals: Option<&Path>,
    ) -> Result<Usage, Diagnostics> {
        read::usage(library, folder, globals)
    }

    /// Returns a warning for each file that could not be read, and so is missing from the answers.
    pub fn warnings(&self) -> &Diagnostics {
        &self.warnings
    }

    /// Returns the SubTrees and scenarios that lead to a tree, directly or through other trees.
    /// `tree` is its file's path, or an id as a SubTree gives it.
    pub fn of_tree(&self, tree: &str) -> Result<Vec<Use>, Diagnostic> {
        let first = self.find(tree)?;
        let (mut seen, mut to_visit, mut uses) = (BTreeSet::from([first]), vec![first], Vec::new());
        while let Some(callee) = to_visit.pop() {
            for (caller, call) in self.calls_to(callee) {
                let kind = match self.units[caller].role {
                    Role::Scenario => Some(UseKind::Tests),
                    Role::Tree if self.units[callee].role == Role::Picker => Some(UseKind::MayPick),
                    Role::Tree => Some(UseKind::Includes),
                    _ => None,
                };
                uses.extend(kind.map(|kind| self.use_at(caller, kind, &call.id, call.span)));
                // What includes a tree that only may pick it is no news.
                if kind != Some(UseKind::MayPick) && seen.insert(caller) {
                    to_visit.push(caller);
                }
            }
        }
        Ok(in_order(uses))
    }

    /// Returns the places that declare, read or write a variable, across shared blackboards and remaps.
    /// It is the variable that `tree` has by that name, or for `None` that any tree has.
    pub fn of_variable(&self, name: &str, tree: Option<&str>) -> Result<Vec<Use>, Diagnostic> {
        let name = normalize(name);
        let mut uses = Vec::new();
        for (unit, name) in self.aliases(self.starts(&name, tree)?, &name) {
            let mentions =
                self.units[unit].mentions(name).iter().filter(|one| one.form != Form::Guess);
            uses.extend(mentions.map(|one| self.use_at(unit, one.kind, name, one.span)));
            for (caller, call) in self.calls_to(unit) {
                let arg = call.keys.get(name).filter(|key| key.outer.is_none());
                uses.extend(arg.map(|key| self.use_at(caller, UseKind::Writes, name, key.span)));
            }
        }
        Ok(in_order(uses))
    }

    fn starts(&self, name: &str, tree: Option<&str>) -> Result<Vec<usize>, Diagnostic> {
        match tree {
            Some(tree) => Ok(vec![self.find(tree)?]),
            None => Ok((0..self.units.len()).filter(|unit| self.units[*unit].has(name)).collect()),
        }
    }

    fn find(&self, tree: &str) -> Result<usize, Diagnostic> {
        let as_path = self.library.files().canonicalize(tree.as_ref());
        if let Some(unit) = self.trees.get(&(as_path, read::SELECTED)) {
            return Ok(*unit);
        }
        let found = self.library.find_tree(tree, self.folder.join("_"))?;
        let unit = found.path.and_then(|path| self.trees.get(&(path, found.index)));
        unit.copied().ok_or_else(|| {
            let message =
                format!("{} is no readable tree of this folder", bt_core::names::quote(tree));
            Diagnostic::error("unknown-tree", message)
        })
    }

    fn calls_to(&self, unit: usize) -> impl Iterator<Item = (usize, &Call)> {
        self.callers[unit].iter().map(|&(caller, call)| (caller, &self.units[caller].calls[call]))
    }

    fn place(&self, unit: usize, span: Span) -> Place {
        Place::new(&self.files[self.units[unit].file].source, span)
    }

    fn use_at(&self, unit: usize, kind: UseKind, name: &str, span: Span) -> Use {
        Use { kind, name: name.into(), place: self.place(unit, span) }
    }
}

fn in_order(mut uses: Vec<Use>) -> Vec<Use> {
    fn key(one: &Use) -> (&str, usize, UseKind, &str) {
        (one.place.source().name(), one.place.span().start(), one.kind, &one.name)
    }
    uses.sort_by(|a, b| key(a).cmp(&key(b)));
    uses.dedup_by(|a, b| key(a) == key(b));
    uses
}
