//! The files that a library has read. Dynamic subtrees look their trees up here at run time.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use super::folder::Folder;
use super::index::Index;
use super::lookup::Resolver;
use super::search::Search;
use crate::base::diagnostic::Source;
use crate::compile::{DocumentRef, File, Finder, Loaded};
use crate::format::document::TreeFile;
use crate::{Diagnostic, Text};

/// The key of the last tree that was loaded from memory without a name.
pub(super) const UNNAMED: &str = "<tree>";

/// A file's key, and its new content or `None` if it was removed.
pub(super) type Change = (Text, Option<Arc<File>>);

/// The catalog at one moment. It has two parts, so that adding a tree to a copy of a library does
/// not copy a folder's worth of files.
#[derive(Clone, Default)]
pub(super) struct Known {
    pub added: Arc<Index>,
    pub read: Arc<Index>,
}

/// The changes that one load makes to the catalog.
pub(super) struct Changes {
    pub files: Vec<Change>,
    /// A folder's canonical path and its files, if the load scanned it.
    pub scan: Option<(PathBuf, Arc<Index>)>,
}

#[derive(Default)]
pub(super) struct Catalog {
    state: RwLock<State>,
    /// Counts the files that were replaced or removed.
    revision: AtomicU64,
    additions: AtomicU64,
}

#[derive(Clone, Default)]
struct State {
    known: Known,
    /// The scan of each folder whose files are in `known` already.
    merged: HashMap<PathBuf, Arc<Index>>,
}

impl Catalog {
    pub fn known(&self) -> Known {
        self.state.read().unwrap_or_else(PoisonError::into_inner).known.clone()
    }

    pub fn revision(&self) -> u64 {
        self.revision.load(Ordering::Acquire)
    }

    pub fn additions(&self) -> u64 {
        self.additions.load(Ordering::Acquire)
    }

    /// Invalidates every compiled dynamic subtree.
    pub fn revise(&self) {
        self.revision.fetch_add(1, Ordering::Release);
    }

    pub fn copy(&self) -> Catalog {
        let state = self.state.read().unwrap_or_else(PoisonError::into_inner).clone();
        Catalog {
            state: RwLock::new(state),
            revision: self.revision().into(),
            additions: self.additions().into(),
        }
    }

    pub fn commit(&self, changes: Changes) {
        if let Some((folder, scan)) = changes.scan {
            self.merge(folder, scan);
        }
        self.update(changes.files);
    }

    /// Adds, replaces or removes files.
    pub fn update(&self, changes: impl IntoIterator<Item = Change>) {
        let known = &mut self.state.write().unwrap_or_else(PoisonError::into_inner).known;
        for (key, file) in changes {
            let is_added =
                file.as_ref().map_or(known.added.get(&key).is_some(), |file| file.path.is_none());
            let part = if is_added { &mut known.added } else { &mut known.read };
            let is_replaced = match (part.get(&key), &file) {
                (Some(old), Some(new)) if old.is_equal(new) => continue,
                (None, None) => continue,
                (old, _) => old.is_some(),
            };
            match file {
                Some(file) => Arc::make_mut(part).insert(file),
                None => Arc::make_mut(part).remove(&key),
            }
            if key != UNNAMED {
                let count = if is_replaced { &self.revision } else { &self.additions };
                count.fetch_add(1, Ordering::Release);
            }
        }
    }

    /// Adds the scanned files that the catalog lacks. Those that it has may be newer than the scan.
    fn merge(&self, folder: PathBuf, scan: Arc<Index>) {
        let state = &mut *self.state.write().unwrap_or_else(PoisonError::into_inner);
        if state.merged.insert(folder, scan.clone()).is_some_and(|old| Arc::ptr_eq(&old, &scan)) {
            return;
        }
        self.additions.fetch_add(1, Ordering::Release);
        let read = &mut state.known.read;
        if read.files().len() == 0 {
            *read = scan;
            return;
        }
        for file in scan.files() {
            if read.get(&file.key).is_none() {
                Arc::make_mut(read).insert(file.clone());
            }
        }
    }
}

pub(super) fn in_memory(name: &str, content: TreeFile) -> File {
    let source = content.documents.first().and_then(|document| document.source.clone());
    File::new(name.into(), None, source.unwrap_or_else(|| Source::new(name, "")), content)
}

pub(super) struct InMemory {
    pub catalog: Arc<Catalog>,
    pub folder: Option<Folder>,
    pub resolver: Option<Resolver>,
}

impl Loaded for InMemory {
    fn find(&self, id: &str, from: &DocumentRef) -> Result<DocumentRef, Diagnostic> {
        Search::new(self.catalog.known(), self.folder.clone(), self.resolver.clone(), None)
            .find(id, from)
    }

    fn revision(&self) -> u64 {
        self.catalog.revision()
    }

    fn additions(&self) -> u64 {
        self.catalog.additions()
    }
}
