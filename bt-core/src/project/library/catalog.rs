//! The files that a library has read, shared with the trees that pick among them as they run.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use super::folder::Folder;
use super::search::{Resolver, Search};
use crate::base::diagnostic::Source;
use crate::compile::{DocumentRef, File, Finder, Loaded};
use crate::format::document::TreeFile;
use crate::{Diagnostic, Text};

/// The key of the last tree that was loaded from memory without a name.
pub(super) const UNNAMED: &str = "<tree>";

pub(super) type Files = BTreeMap<Text, Arc<File>>;

#[derive(Default)]
pub(super) struct Catalog {
    files: RwLock<Arc<Files>>,
    revision: AtomicU64,
}

impl Catalog {
    pub fn files(&self) -> Arc<Files> {
        self.files.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn revision(&self) -> u64 {
        self.revision.load(Ordering::Acquire)
    }

    pub fn copy(&self) -> Catalog {
        Catalog { files: RwLock::new(self.files()), revision: self.revision().into() }
    }

    /// Adds, replaces or, for `None`, removes files.
    pub fn update(&self, changes: impl IntoIterator<Item = (Text, Option<Arc<File>>)>) {
        let mut files = self.files.write().unwrap_or_else(PoisonError::into_inner);
        let files = Arc::make_mut(&mut files);
        for (key, file) in changes {
            let is_named = key != UNNAMED;
            let replaced = match file {
                Some(file) => files.insert(key, file),
                None => files.remove(&key),
            };
            if replaced.is_some() && is_named {
                self.revision.fetch_add(1, Ordering::Release);
            }
        }
    }
}

pub(super) fn in_memory(name: &str, content: TreeFile) -> File {
    let source = content.documents.first().and_then(|document| document.source.clone());
    let source = source.unwrap_or_else(|| Source::new(name, ""));
    File { key: name.into(), path: None, source, content }
}

pub(super) struct InMemory {
    pub catalog: Arc<Catalog>,
    pub folder: Option<Folder>,
    pub resolver: Option<Resolver>,
}

impl Loaded for InMemory {
    fn find(&self, id: &str, from: &DocumentRef) -> Result<DocumentRef, Diagnostic> {
        Search::in_memory(self.catalog.files(), self.folder.clone())
            .resolving(&self.resolver)
            .find(id, from)
    }

    fn revision(&self) -> u64 {
        self.catalog.revision()
    }
}
