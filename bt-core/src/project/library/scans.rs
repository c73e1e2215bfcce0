//! Caches folder scans, so that loading a folder's trees one by one does not rescan it each time.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::index::Index;
use crate::compile::File;
use crate::{Limits, Text};

/// On average, rescanning costs at most this many file reads per load.
const FILES_PER_LOAD: usize = 16;

/// By each folder's canonical path.
#[derive(Default)]
pub(in crate::project) struct Scans(Mutex<HashMap<PathBuf, Scan>>);

struct Scan {
    index: Arc<Index>,
    limits: Limits,
    /// The keys of the files whose loads have used it.
    users: HashSet<Text>,
    /// Whether a tree was missing although the scan was fresh.
    has_missed: bool,
    /// Whether there has been a reload since the scan.
    is_outdated: bool,
}

impl Scans {
    fn lock(&self) -> MutexGuard<'_, HashMap<PathBuf, Scan>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn last(&self, folder: &Path, limits: &Limits) -> Option<Arc<Index>> {
        self.lock().get(folder).filter(|scan| scan.limits == *limits).map(|scan| scan.index.clone())
    }

    /// Returns whether the load of `top` may use the last scan. A file that is new, changed or
    /// loaded twice suggests that someone is editing the folder.
    pub(super) fn may_reuse(&self, folder: &Path, top: &File) -> bool {
        self.lock().get_mut(folder).is_some_and(|scan| {
            let is_as_scanned = !top.path.as_ref().is_some_and(|path| path.starts_with(folder))
                || scan.index.get(&top.key).is_some_and(|scanned| scanned.is_equal(top));
            is_as_scanned
                && !scan.is_outdated
                && scan.users.len() * FILES_PER_LOAD < scan.index.files().len()
                && scan.users.insert(top.key.clone())
        })
    }

    pub(super) fn insert(
        &self,
        folder: &Path,
        index: Arc<Index>,
        limits: Limits,
        top: Option<&File>,
    ) {
        let users = top.map(|top| top.key.clone()).into_iter().collect();
        self.lock().insert(
            folder.into(),
            Scan { index, limits, users, has_missed: false, is_outdated: false },
        );
    }

    /// Makes the next load in each folder rescan it.
    pub(super) fn outdate(&self) {
        self.lock().values_mut().for_each(|scan| scan.is_outdated = true);
    }

    /// Notes that a tree was not found, and returns whether it is the first since the last scan.
    pub(super) fn note_miss(&self, folder: &Path) -> bool {
        self.lock()
            .get_mut(folder)
            .is_some_and(|scan| !std::mem::replace(&mut scan.has_missed, true))
    }
}
