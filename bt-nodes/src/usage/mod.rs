//! Finds and renames the uses of variables and trees in a folder, as `bt uses` and `bt rename` do.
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
mod private;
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
#[doc(hidden)]
pub use text::in_template;
use unit::{Call, Form, Role, Unit};

/// An index of the names used by a folder's trees, scenarios, queries and globals. See the
/// [module's example](self).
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
    /// How the name is used.
    pub kind: UseKind,
    /// The name as it is written there. After a `remap`, it differs from the name that was searched
    /// for.
    pub name: String,
    /// The file and position.
    pub place: Place,
}

/// How a [`Use`] uses its variable or tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum UseKind {
    /// A blackboard or the globals declare the variable.
    Declares,
    /// A node or a query reads the variable, or a scenario expects its value.
    Reads,
    /// A node, a SubTree's `args` or a scenario writes the variable.
    Writes,
    /// A SubTree's `remap` passes the variable to a subtree.
    Remaps,
    /// A SubTree includes the tree, or a tree that does.
    Includes,
    /// A dynamic subtree may choose the tree, since it can choose any.
    MayChoose,
    /// A scenario runs the tree, or a tree that includes it.
    Tests,
}

impl UseKind {
    /// Returns the kind's name in kebab case, such as `may-choose`.
    pub fn name(self) -> &'static str {
        ["declares", "reads", "writes", "remaps", "includes", "may-choose", "tests"][self as usize]
    }
}

impl Usage {
    /// Indexes `folder`, using the library's file source, node types and rules for finding
    /// subtrees. `globals` is the file that declares the globals.
    ///
    /// # Errors
    ///
    /// Fails if the folder cannot be listed. A file that cannot be read is only a
    /// [warning](Usage::warnings).
    pub fn read(
        library: &Library,
        folder: &Path,
        globals: Option<&Path>,
    ) -> Result<Usage, Diagnostics> {
        read::usage(library, folder, globals)
    }

    /// Returns a warning for each file that could not be read, and so is missing from the results.
    pub fn warnings(&self) -> &Diagnostics {
        &self.warnings
    }

    /// Returns the SubTrees and scenarios that use a tree, directly or through other trees.
    ///
    /// `tree` is the path of its file, or a `treeAssetId`.
    ///
    /// # Errors
    ///
    /// Fails if `tree` is not a readable tree in the folder.
    pub fn of_tree(&self, tree: &str) -> Result<Vec<Use>, Diagnostic> {
        let first = self.find(tree)?;
        let (mut seen, mut to_visit, mut uses) = (BTreeSet::from([first]), vec![first], Vec::new());
        while let Some(callee) = to_visit.pop() {
            for (caller, call) in self.calls_to(callee) {
                let kind = match self.units[caller].role {
                    Role::Scenario => Some(UseKind::Tests),
                    Role::Tree if self.units[callee].role == Role::Picker => {
                        Some(UseKind::MayChoose)
                    }
                    Role::Tree => Some(UseKind::Includes),
                    _ => None,
                };
                uses.extend(kind.map(|kind| self.use_at(caller, kind, &call.id, call.span)));
                // The users of a tree that only may choose it are not listed.
                if kind != Some(UseKind::MayChoose) && seen.insert(caller) {
                    to_visit.push(caller);
                }
            }
        }
        Ok(in_order(uses))
    }

    /// Returns the places that declare, read or write a variable, across shared blackboards and
    /// remaps.
    ///
    /// This searches for the variable called `name` in `tree`, or in any tree if that is `None`.
    ///
    /// # Errors
    ///
    /// Fails if `tree` is not a readable tree in the folder.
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
                format!("{} is not a readable tree in this folder", bt_core::names::quote(tree));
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
