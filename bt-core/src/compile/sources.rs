//! The compiler's inputs: documents, a way to find more, and the library's settings.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::base::diagnostic::Source;
use crate::base::names::normalize;
use crate::format::document::TreeFile;
use crate::node::Resources;
use crate::{Diagnostic, Document, Globals, Limits, Registry, Text};

#[derive(Clone)]
pub(crate) struct Environment {
    pub registry: Arc<Registry>,
    pub limits: Limits,
    pub globals: Globals,
    pub resources: Resources,
    pub loaded: Arc<dyn Loaded>,
}

/// Finds the tree that a SubTree node in `from` calls `id`.
pub(crate) trait Finder {
    fn find(&mut self, id: &str, from: &DocumentRef) -> Result<DocumentRef, Diagnostic>;

    /// Called for a tree with a dynamic subtree, which may select any tree in the library's folder.
    fn load_candidates(&mut self) {}

    /// Returns a warning for the SubTree node that found this tree, if the lookup is unreliable.
    fn warning_of(&self, _found: &DocumentRef) -> Option<Diagnostic> {
        None
    }
}

/// The library's documents as a running tree sees them. It never reads from disk.
pub(crate) trait Loaded: Send + Sync {
    fn find(&self, id: &str, from: &DocumentRef) -> Result<DocumentRef, Diagnostic>;

    /// Changes whenever a file is replaced.
    fn revision(&self) -> u64;

    /// Changes whenever a file is added.
    fn additions(&self) -> u64;
}

/// A file as the library holds it.
pub(crate) struct File {
    /// Unique in its library: the canonical path, or the name that it was added under.
    pub key: Text,
    pub path: Option<PathBuf>,
    /// For a tree built in code, an empty text under its name.
    pub source: Arc<Source>,
    pub content: TreeFile,
    /// The index of the first tree that has each normalized name or alias.
    pub names: HashMap<Text, usize>,
}

impl File {
    pub fn new(key: Text, path: Option<PathBuf>, source: Arc<Source>, content: TreeFile) -> File {
        let names = content.documents.iter().enumerate().rev().flat_map(|(index, tree)| {
            tree.name
                .iter()
                .chain(&tree.aliases)
                .map(move |name| ((&*normalize(name)).into(), index))
        });
        File { key, path, source, names: names.collect(), content }
    }

    /// Returns whether both are the same file with the same content.
    pub fn is_equal(&self, other: &File) -> bool {
        std::ptr::eq(self, other)
            || (self.path.is_some()
                && self.path == other.path
                && self.source.text() == other.source.text())
    }
}

#[derive(Clone)]
pub(crate) struct DocumentRef {
    pub file: Arc<File>,
    pub index: usize,
}

impl DocumentRef {
    pub fn get(&self) -> &Document {
        &self.file.content.documents[self.index]
    }

    pub fn source(&self) -> &Arc<Source> {
        self.get().source.as_ref().unwrap_or(&self.file.source)
    }

    pub fn name(&self) -> &str {
        self.get().name.as_deref().unwrap_or(self.file.source.name())
    }

    pub fn key(&self) -> Text {
        format!("{}#{}", self.file.key, self.index).into()
    }

    pub fn is_same(&self, other: &DocumentRef) -> bool {
        self.index == other.index && self.file.key == other.file.key
    }
}
