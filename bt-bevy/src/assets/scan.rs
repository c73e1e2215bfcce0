//! A cache of the files read from an asset source. Loads share it, so that each need not read its folder.
//!
//! The library is synchronous, and an asset source is asynchronous. So the library runs on the files
//! fetched so far, and runs again after each missing file or listing is fetched.

use std::collections::{HashMap, HashSet};
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy_asset::io::ErasedAssetReader;
use bt_core::diagnostic::Source;
use bt_core::document::TreeFile;
use bt_core::project::{FileSource, Files, Project};
use bt_core::{Diagnostics, Library, Limits, Registry};
use futures_lite::StreamExt;

use super::folder;

/// A scan is reused until rescanning would cost at most this many file reads for each load.
const FILES_PER_LOAD: usize = 16;

#[derive(Default)]
pub(super) struct Scan {
    /// When it began, on the [`Linker`](super::link::Linker)'s clock.
    pub began: u64,
    /// The files that were asked for after it began, and have used it.
    users: HashSet<PathBuf>,
    /// Whether the source can list folders, once that is known. The web source cannot.
    can_list: Option<bool>,
    fetched: Fetched,
    /// A handle for each folder that was searched. It caches that folder's trees by name.
    handles: HashMap<PathBuf, Files>,
}

/// A scan, with the reader that extends it.
pub(super) struct Scanner<'s> {
    pub scan: &'s mut Scan,
    pub reader: &'s dyn ErasedAssetReader,
    pub limits: Limits,
}

#[derive(Clone, Default)]
struct Fetched(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    /// `None` where there is no file.
    files: HashMap<PathBuf, Option<Arc<[u8]>>>,
    /// The trees and project files in and below each folder.
    listings: HashMap<PathBuf, Vec<PathBuf>>,
    /// The first file or listing that the last run needed and did not have.
    wanted: Option<Wanted>,
}

enum Wanted {
    File(PathBuf),
    Listing(PathBuf),
}

impl Scan {
    /// Clears the cache.
    pub fn restart(&mut self, now: u64) {
        *self = Scan { began: now, can_list: self.can_list, ..Scan::default() };
    }

    /// Returns `true` if a file that was requested after the scan began may use it. A file that is new,
    /// changed or reloaded suggests that the folder is being edited, and so needs a new scan.
    pub fn may_reuse(&mut self, path: &Path, bytes: &[u8]) -> bool {
        let state = self.fetched.lock();
        let is_as_scanned =
            state.files.get(path).is_some_and(|file| file.as_deref() == Some(bytes));
        let is_young = self.users.len() * FILES_PER_LOAD < state.files.len();
        (self.can_list == Some(false) || (is_as_scanned && is_young))
            && self.users.insert(path.into())
    }

    pub fn add_user(&mut self, path: &Path) {
        self.users.insert(path.into());
    }
}

impl Scanner<'_> {
    /// Runs `work` on a library for this folder, repeating until every file that it asks for has been fetched.
    pub async fn run<R>(&mut self, folder: &Path, work: impl Fn(&mut Library) -> R) -> R {
        loop {
            let Scan { handles, fetched, .. } = &mut *self.scan;
            let result = {
                let files = handles.entry(folder.into());
                let files = files.or_insert_with(|| Files::new(fetched.clone()).unchanging());
                let mut library = Library::new(Registry::new());
                *library.limits_mut() = self.limits;
                work(library.set_files(files.clone()).set_folder(folder))
            };
            let wanted = fetched.lock().wanted.take();
            match wanted {
                None => return result,
                Some(Wanted::File(path)) => _ = self.file(&path).await,
                Some(Wanted::Listing(listed)) => _ = self.listing(&listed).await,
            }
            // Without a listing, the handle has cached the folder as empty.
            if !self.scan.fetched.lock().listings.contains_key(folder) {
                self.scan.handles.remove(folder);
            }
        }
    }

    /// Returns the files in and below a folder that hold trees.
    pub async fn trees_in(&mut self, folder: &Path) -> Vec<PathBuf> {
        let mut paths = self.listing(folder).await;
        paths.retain(|path| !path.ends_with(Project::FILE_NAME));
        paths
    }

    pub async fn is_file(&mut self, path: &Path) -> bool {
        self.file(path).await.is_some()
    }

    /// Returns whether a file is still as it was scanned.
    pub async fn is_current(&mut self, path: &Path) -> bool {
        self.scan.can_list == Some(false) || self.file(path).await == self.read(path).await
    }

    async fn file(&mut self, path: &Path) -> Option<Arc<[u8]>> {
        if let Some(known) = self.scan.fetched.lock().files.get(path) {
            return known.clone();
        }
        let bytes = self.read(path).await;
        self.scan.fetched.lock().files.insert(path.into(), bytes.clone());
        bytes
    }

    /// Returns `None` for a missing file, and for a folder, which may open but cannot be read.
    async fn read(&mut self, path: &Path) -> Option<Arc<[u8]>> {
        let bytes = {
            let mut reader = self.reader.read(path).await.ok()?;
            folder::read_bytes(&mut *reader, &self.limits).await.ok()?
        };
        // A web server may answer with its index page where there is no file.
        let is_markup = |text: Arc<Source>| text.text().trim_start().starts_with('<');
        let is_page = folder::decode(&bytes, String::new(), &self.limits).is_ok_and(is_markup);
        (!is_page || self.can_list().await).then(|| bytes.into())
    }

    /// Asks only once, since Bevy's reader for the web logs an error each time.
    async fn can_list(&mut self) -> bool {
        if self.scan.can_list.is_none() {
            // The source has at least the file that is being loaded.
            self.scan.can_list = Some(match self.reader.read_directory(Path::new("")).await {
                Ok(mut entries) => entries.next().await.is_some(),
                Err(_) => false,
            });
        }
        self.scan.can_list == Some(true)
    }

    async fn listing(&mut self, folder: &Path) -> Vec<PathBuf> {
        if let Some(known) = self.scan.fetched.lock().listings.get(folder) {
            return known.clone();
        }
        let mut listing = Vec::new();
        if self.can_list().await {
            for path in folder::list(self.reader, folder).await {
                if self.keep_if_tree(&path).await {
                    listing.push(path);
                }
            }
        }
        self.scan.fetched.lock().listings.insert(folder.into(), listing.clone());
        self.scan.handles.remove(folder);
        listing
    }

    /// Caches a file only if it is a tree. Other JSON, such as a game's levels, would waste memory.
    async fn keep_if_tree(&mut self, path: &Path) -> bool {
        let name = path.to_string_lossy().to_lowercase();
        if path.ends_with(Project::FILE_NAME)
            || TreeFile::ENDINGS.iter().any(|end| name.ends_with(end))
        {
            return self.is_file(path).await;
        }
        let Some(bytes) = self.read(path).await else { return false };
        let is_tree = folder::decode(&bytes, name, &self.limits).is_ok_and(|text| {
            TreeFile::read(&text, &self.limits).documents.iter().any(|one| one.root.is_some())
        });
        if is_tree {
            self.scan.fetched.lock().files.insert(path.into(), Some(bytes));
        }
        is_tree
    }
}

impl Fetched {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl FileSource for Fetched {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        let mut state = self.lock();
        let known = state.files.get(path).cloned();
        if known.is_none() {
            state.wanted.get_or_insert_with(|| Wanted::File(path.into()));
        }
        let missing = || io::Error::new(io::ErrorKind::NotFound, "no such file");
        Ok(Box::new(Cursor::new(known.flatten().ok_or_else(missing)?)))
    }

    fn list(&self, folder: &Path, _: &mut Diagnostics) -> Vec<PathBuf> {
        let mut state = self.lock();
        let known = state.listings.get(folder).cloned();
        if known.is_none() {
            state.wanted.get_or_insert_with(|| Wanted::Listing(folder.into()));
        }
        known.unwrap_or_default()
    }
}
