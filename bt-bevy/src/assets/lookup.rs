//! Runs the library's SubTree lookup on an asset source.
//!
//! The lookup cannot wait, and a source can only be awaited. So the lookup runs on what has been
//! fetched, and runs again after each file or listing that it lacked.

use std::collections::HashMap;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bt_core::project::{FileSource, Files, Project, TreeLocation};
use bt_core::{Diagnostic, Diagnostics, Library, Registry};

use super::folder::Folders;

/// Finds the subtrees of one file.
pub(super) struct Lookup<'r> {
    pub folders: Folders<'r>,
    from: PathBuf,
    project: Option<PathBuf>,
    /// All the ids that the file has.
    ids: Vec<String>,
    fetched: Fetched,
}

/// Why an id means no single tree.
pub(super) struct Miss {
    pub error: Option<Diagnostic>,
    /// The folder whose trees the library needs in order to say why.
    pub folder: PathBuf,
}

#[derive(Clone, Default)]
struct Fetched(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    /// `None` where there is no file.
    files: HashMap<PathBuf, Option<Arc<[u8]>>>,
    listings: HashMap<PathBuf, Vec<PathBuf>>,
    /// The first thing that the last run lacked.
    wanted: Option<Wanted>,
}

enum Wanted {
    File(PathBuf),
    Listing(PathBuf),
}

impl<'r> Lookup<'r> {
    pub async fn new(folders: Folders<'r>, from: &Path, ids: Vec<String>) -> Self {
        let mut project = None;
        for folder in from.ancestors().skip(1) {
            if folders.is_file(&folder.join(Project::FILE_NAME)).await {
                project = Some(folder.into());
                break;
            }
        }
        Lookup { folders, from: from.into(), project, ids, fetched: Fetched::default() }
    }

    pub fn is_in_project(&self) -> bool {
        self.project.is_some()
    }

    /// Returns the project's folder, or else the file's.
    pub fn home(&self) -> &Path {
        self.project.as_deref().or(self.from.parent()).unwrap_or(Path::new(""))
    }

    pub async fn find(&mut self, id: &str) -> Result<TreeLocation, Miss> {
        let home = self.home().to_path_buf();
        if self.is_in_project() {
            let found = self.find_in(&home, id).await;
            return found.map_err(|error| Miss { error: Some(error), folder: home });
        }
        // Without a project, each folder from the file's upwards is the library's in turn.
        for folder in home.ancestors() {
            let found = if id.starts_with('/') || id.split(['/', '\\']).any(|part| part == "..") {
                let Some(path) = join(folder, id) else { continue };
                self.find_in(Path::new(""), &path.to_string_lossy()).await
            } else {
                self.find_in(folder, id).await
            };
            match found {
                Ok(found) => return Ok(found),
                Err(error) if error.code() == "ambiguous-tree" => {
                    return Err(Miss { error: Some(error), folder: folder.into() });
                }
                Err(_) => {}
            }
        }
        Err(Miss { error: None, folder: home })
    }

    async fn find_in(&mut self, folder: &Path, id: &str) -> Result<TreeLocation, Diagnostic> {
        loop {
            let found = {
                let mut library = Library::new(Registry::new());
                *library.limits_mut() = self.folders.limits;
                library.set_files(Files::new(self.fetched.clone())).set_folder(folder);
                library.find_tree(id, &self.from)
            };
            let wanted = self.fetched.lock().wanted.take();
            match wanted {
                None => return found,
                Some(Wanted::File(path)) => self.fetch_file(path).await,
                Some(Wanted::Listing(folder)) => self.fetch_listing(folder).await,
            }
        }
    }

    async fn fetch_file(&self, path: PathBuf) {
        // A file that cannot be decoded is found all the same, and its own load says why.
        let content = match self.folders.is_file(&path).await {
            true => Some(
                self.folders
                    .read(&path)
                    .await
                    .map(|text| text.text().as_bytes().into())
                    .unwrap_or_default(),
            ),
            false => None,
        };
        self.fetched.lock().files.insert(path, content);
    }

    /// Lists only the files that may have a tree with one of the ids as its name, so most need no parsing.
    async fn fetch_listing(&mut self, folder: PathBuf) {
        // A file spells such a name in one way only, but for its slashes.
        let is_plain =
            |id: &str| id.chars().all(|c| c.is_ascii_alphanumeric() || " _-./".contains(c));
        let mut listing = Vec::new();
        for path in self.folders.list(&folder).await {
            if let Some(source) = self.folders.read(&path).await
                && (path.ends_with(Project::FILE_NAME)
                    || self.ids.iter().any(|id| {
                        id.split('/').all(|part| source.text().contains(part)) || !is_plain(id)
                    }))
            {
                self.fetched
                    .lock()
                    .files
                    .insert(path.clone(), Some(source.text().as_bytes().into()));
                listing.push(path);
            }
        }
        self.fetched.lock().listings.insert(folder, listing);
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
        Ok(Box::new(Cursor::new(known.flatten().ok_or(io::ErrorKind::NotFound)?)))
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

/// `id` as a path from `folder`, unless it leaves the source.
fn join(folder: &Path, id: &str) -> Option<PathBuf> {
    let mut path = if id.starts_with('/') { PathBuf::new() } else { folder.to_path_buf() };
    for part in id.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => path.pop().then_some(())?,
            // A drive's letter would replace the whole path.
            _ if part.contains(':') => return None,
            _ => path.push(part),
        }
    }
    Some(path)
}
