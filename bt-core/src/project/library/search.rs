//! One load's view of the files. What it reads reaches the library only if the load succeeds.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::catalog::{Change, Changes, Known};
use super::folder::{self, Folder};
use super::index::Index;
use super::lookup::Resolver;
use crate::compile::File;
use crate::format::document::TreeFile;
use crate::project::Files;
use crate::{Diagnostic, Diagnostics, Limits, Text};

pub(super) struct Search {
    pub folder: Option<Folder>,
    pub resolver: Option<Resolver>,
    /// `None` at run time, since a running tree never reads from disk.
    pub files: Option<(Files, Limits)>,
    known: Known,
    changed: Index,
    gone: BTreeSet<Text>,
    /// The files that have been read in this load, and so are current.
    fresh: HashSet<Text>,
    /// The file that is being loaded, if there is only one.
    top: Option<Arc<File>>,
    scan: Option<Arc<Index>>,
    is_scan_fresh: bool,
}

impl Search {
    pub fn new(
        known: Known,
        folder: Option<Folder>,
        resolver: Option<Resolver>,
        files: Option<(Files, Limits)>,
    ) -> Search {
        Search {
            folder,
            resolver,
            files,
            known,
            changed: Index::default(),
            gone: BTreeSet::new(),
            fresh: HashSet::new(),
            top: None,
            scan: None,
            is_scan_fresh: false,
        }
    }

    pub fn changes(&self) -> Vec<Change> {
        let changed = self.changed.files().map(|file| (file.key.clone(), Some(file.clone())));
        changed.chain(self.gone.iter().map(|key| (key.clone(), None))).collect()
    }

    pub fn into_changes(self) -> Changes {
        Changes {
            files: self.changes(),
            scan: self.folder.map(|folder| folder.real).zip(self.scan),
        }
    }

    /// Returns the known sets of files. Earlier sets shadow later ones.
    pub fn layers(&self) -> impl Iterator<Item = &Index> {
        [&self.changed, &*self.known.added, &*self.known.read]
            .into_iter()
            .chain(self.scan.as_deref())
    }

    /// Returns why the folder's scan skipped each file, by the file's stem.
    pub fn left_out(&self) -> &BTreeMap<String, Diagnostic> {
        &self.scan.as_ref().unwrap_or(&self.known.read).left_out
    }

    pub fn get(&self, key: &str) -> Option<&Arc<File>> {
        self.layers().find_map(|layer| layer.get(key)).filter(|_| !self.gone.contains(key))
    }

    pub fn is_fresh(&self, file: &File) -> bool {
        self.files.is_none() || file.path.is_none() || self.fresh.contains(&file.key)
    }

    pub fn fresh_keys(&self) -> impl Iterator<Item = &Text> {
        self.fresh.iter()
    }

    pub fn set_top(&mut self, file: &Arc<File>) {
        self.top = Some(file.clone());
    }

    pub fn add_top(&mut self, file: File) -> Arc<File> {
        let file = self.add(Arc::new(file));
        self.set_top(&file);
        file
    }

    pub fn read_top(&mut self, path: &Path) -> Result<Arc<File>, Diagnostic> {
        self.read(path).inspect(|file| self.set_top(file))
    }

    /// Reads a file that was found in a folder. Returns `None` if it holds something other than trees.
    pub fn read_listed(&mut self, path: &Path) -> Result<Option<Arc<File>>, Diagnostic> {
        let file = self.read(path)?;
        if folder::has_tree_ending(path) || !is_other_json(&file.content) {
            return Ok(Some(file));
        }
        self.forget(&file.key);
        Ok(None)
    }

    /// Returns the current content of a file.
    pub fn read(&mut self, path: &Path) -> Result<Arc<File>, Diagnostic> {
        let (files, limits) = self.files.clone().unwrap_or_default();
        let real = files.canonicalize(path);
        let key = folder::key_of(&real);
        if !self.fresh.insert(key.clone())
            && let Some(file) = self.get(&key)
        {
            return Ok(file.clone());
        }
        let source = files.read_as(path, &real, &limits).inspect_err(|_| self.forget(&key))?;
        let is_current =
            |file: &&Arc<File>| file.path.is_some() && file.source.text() == source.text();
        if let Some(known) = self.get(&key).filter(is_current) {
            return Ok(known.clone());
        }
        let scan = self.folder.as_ref().and_then(|folder| files.scans.last(&folder.real, &limits));
        let parsed = scan.as_ref().and_then(|scan| scan.get(&key)).filter(is_current);
        let parsed = parsed.filter(|file| file.source.name() == source.name()).cloned();
        Ok(self.add(parsed.unwrap_or_else(|| {
            let content = TreeFile::read_to_compile(&source, &limits);
            Arc::new(File::new(key, Some(real), source, content))
        })))
    }

    /// Returns the current version of a file, from the file source or from the added trees.
    pub fn read_again(&mut self, file: &Arc<File>) -> Result<Arc<File>, Diagnostic> {
        let (Some(real), Some((files, _))) = (&file.path, &self.files) else {
            return Ok(self.get(&file.key).unwrap_or(file).clone());
        };
        // Resolve the original path again, since a symbolic link in it may have changed.
        let shown = Path::new(file.source.name());
        let now = files.canonicalize(shown);
        let follows = now == *real || (files.is_anchored(shown) && files.is_file(&now));
        if follows && now != *real {
            self.forget(&file.key);
        }
        let current = self.read(if follows { shown } else { real });
        self.fresh.insert(file.key.clone());
        current
    }

    /// Indexes the folder's trees. An unreadable file affects only the trees that refer to it.
    pub fn scan(&mut self) {
        let (Some(folder), Some((files, limits)), None) = (&self.folder, &self.files, &self.scan)
        else {
            return;
        };
        let may_reuse = || {
            !files.can_change
                || self.top.as_ref().is_some_and(|top| files.scans.may_reuse(&folder.real, top))
        };
        self.scan = files.scans.last(&folder.real, limits).filter(|_| may_reuse());
        if self.scan.is_none() {
            self.scan_anew();
        }
    }

    /// Rescans if this is the first tree missing from a cached scan. Returns whether it did.
    pub fn scan_after_miss(&mut self) -> bool {
        let (Some(folder), Some((files, _))) = (self.folder.clone(), self.files.clone()) else {
            return false;
        };
        let is_due = files.scans.note_miss(&folder.real) && files.can_change && !self.is_scan_fresh;
        if is_due {
            self.scan_anew();
            files.scans.note_miss(&folder.real);
        }
        is_due
    }

    fn scan_anew(&mut self) {
        let (Some(folder), Some((files, limits))) = (self.folder.clone(), self.files.clone())
        else {
            return;
        };
        let mut index = Index::default();
        for path in folder.candidates(&files, &mut Diagnostics::new()) {
            let read = if files.canonicalize(&path).starts_with(&folder.real) {
                self.read_listed(&path)
            } else {
                Err(folder::link_leaves_folder(&path))
            };
            match read {
                Ok(file) => file.into_iter().for_each(|file| index.insert(file)),
                Err(error) if folder::has_tree_ending(&path) => {
                    index.left_out.insert(folder::stem(&path.to_string_lossy()), error);
                }
                Err(_) => {}
            }
        }
        // Forget deleted files. Otherwise a tree whose file was renamed would have a duplicate
        // name.
        for file in self.known.read.clone().files().filter(|file| index.get(&file.key).is_none()) {
            if file
                .path
                .as_ref()
                .is_some_and(|path| path.starts_with(&folder.real) && !files.is_file(path))
            {
                self.forget(&file.key);
            }
        }
        let index = Arc::new(index);
        files.scans.insert(&folder.real, index.clone(), limits, self.top.as_deref());
        (self.scan, self.is_scan_fresh) = (Some(index), true);
    }

    fn add(&mut self, file: Arc<File>) -> Arc<File> {
        self.gone.remove(&file.key);
        self.changed.insert(file.clone());
        file
    }

    fn forget(&mut self, key: &Text) {
        self.changed.remove(key);
        self.gone.insert(key.clone());
    }
}

/// Returns whether a file is valid JSON that is not a tree, such as a manifest or a `package.json`.
fn is_other_json(content: &TreeFile) -> bool {
    let is_shape = |problem: &Diagnostic| {
        matches!(problem.code(), "unknown-field" | "missing-field" | "wrong-type" | "not-a-tree")
    };
    content.documents.iter().all(|document| document.root.is_none())
        && content.diagnostics.has_errors()
        && content.diagnostics.iter().all(is_shape)
}
