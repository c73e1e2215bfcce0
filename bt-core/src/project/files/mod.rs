//! Where a library reads its files.

mod disk;
mod memory;

use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

pub use memory::MemoryFiles;

use super::library::Scans;
use crate::base::diagnostic::Source;
use crate::base::disk::portable_path;
use crate::{Diagnostic, Diagnostics, Limits};

/// A store of files, such as a game's archive. Pass it to [`Files::new`].
///
/// The other methods receive paths as [`FileSource::canonicalize`] returns them. By default those
/// are relative and have no `.` or `..`, and the top folder is the empty path.
///
/// # Examples
///
/// ```
/// use std::io::{self, Read};
/// use std::path::{Path, PathBuf};
///
/// use bt_core::project::{FileSource, Files};
/// use bt_core::{Diagnostics, Library, Registry};
///
/// struct Archive(Vec<(PathBuf, &'static [u8])>);
///
/// impl FileSource for Archive {
///     fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
///         let found = self.0.iter().find(|(name, _)| name == path);
///         Ok(Box::new(found.ok_or(io::ErrorKind::NotFound)?.1))
///     }
///
///     fn list(&self, folder: &Path, _: &mut Diagnostics) -> Vec<PathBuf> {
///         let names = self.0.iter().map(|(name, _)| name.clone());
///         names.filter(|name| name.starts_with(folder)).collect()
///     }
/// }
///
/// let archive = Archive(vec![("ai/guard.bt.json".into(), br#"{ "name": "guard", "root": null }"#)]);
/// let mut library = Library::new(Registry::new());
/// library.set_files(Files::new(archive));
/// assert_eq!(library.load_file("ai/guard.bt.json")?.name(), "guard");
/// # Ok::<(), Diagnostics>(())
/// ```
pub trait FileSource: Send + Sync + 'static {
    /// Opens a file for reading.
    ///
    /// # Errors
    /// Returns an error if `path` is not a readable file. Its text is shown in the diagnostic.
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>>;

    /// Returns the files in a folder and its subfolders, in any order. Each path begins with
    /// `folder`. Anything that cannot be listed is added to `problems`.
    fn list(&self, folder: &Path, problems: &mut Diagnostics) -> Vec<PathBuf>;

    /// Returns whether `path` is a file.
    fn is_file(&self, path: &Path) -> bool {
        self.open(path).is_ok()
    }

    /// Returns whether `path` is a folder.
    fn is_folder(&self, path: &Path) -> bool {
        !self.is_file(path) && !self.list(path, &mut Diagnostics::new()).is_empty()
    }

    /// Returns the canonical form of `path`, which is the same for all paths to one file or folder.
    fn canonicalize(&self, path: &Path) -> PathBuf {
        clean(path)
    }
}

/// A shared handle to a [`FileSource`]. The default is the disk.
///
/// Libraries with clones of one handle share its cache of folder searches.
///
/// # Examples
///
/// ```
/// use bt_core::project::{Files, MemoryFiles};
///
/// let archive = MemoryFiles::new().with("ai/guard.bt.json", r#"{ "name": "guard", "root": null }"#);
/// let mut library = bt_core::Library::new(bt_core::Registry::new());
/// library.set_files(Files::new(archive));
/// assert_eq!(library.load_file("ai/guard.bt.json")?.name(), "guard");
/// # Ok::<(), bt_core::Diagnostics>(())
/// ```
#[derive(Clone)]
pub struct Files {
    source: Arc<dyn FileSource>,
    pub(super) scans: Arc<Scans>,
    pub(super) can_change: bool,
    /// A relative path refers to another file once the process has changed its directory.
    working_directory: Option<Arc<Path>>,
}

impl Default for Files {
    fn default() -> Self {
        let working_directory = std::env::current_dir().ok().map(Arc::from);
        Files { working_directory, ..Files::new(disk::Disk) }
    }
}

impl Files {
    /// Creates a handle to `source`.
    pub fn new(source: impl FileSource) -> Files {
        let source = Arc::new(source);
        Files { source, scans: Arc::default(), can_change: true, working_directory: None }
    }

    /// Returns a new handle for files that will not change while it is used. It searches each
    /// folder only once.
    #[must_use]
    pub fn unchanging(&self) -> Files {
        Files { can_change: false, scans: Arc::default(), ..self.clone() }
    }

    /// Reads and decodes a file.
    ///
    /// # Errors
    /// Returns `unreadable-file`, `file-too-large` or `bad-encoding`.
    pub fn read(&self, path: &Path, limits: &Limits) -> Result<Arc<Source>, Diagnostic> {
        self.read_as(path, &self.canonicalize(path), limits)
    }

    /// Returns the files in a folder and its subfolders, sorted.
    ///
    /// On the disk it skips hidden entries, build output and links to folders, and stops with an
    /// error after 100,000 entries.
    pub fn list(&self, folder: &Path, problems: &mut Diagnostics) -> Vec<PathBuf> {
        let real = self.canonicalize(folder);
        let listed = self.source.list(&real, problems);
        let respell = |path: &PathBuf| {
            Some(portable_path(&folder.join(path.strip_prefix(&real).ok()?)).into_owned())
        };
        let mut files: Vec<_> = listed.iter().filter_map(respell).collect();
        files.sort();
        files
    }

    /// Returns the canonical form of `path`, which is the same for all paths to one file or folder.
    pub fn canonicalize(&self, path: &Path) -> PathBuf {
        portable_path(&self.source.canonicalize(path)).into_owned()
    }

    pub(super) fn read_as(
        &self,
        shown: &Path,
        real: &Path,
        limits: &Limits,
    ) -> Result<Arc<Source>, Diagnostic> {
        Source::read_from(
            shown.display().to_string(),
            self.source.open(&portable_path(real)),
            limits,
        )
    }

    /// `real` must be canonical, except for its last components.
    pub(super) fn is_file(&self, real: &Path) -> bool {
        self.source.is_file(&portable_path(real))
    }

    pub(super) fn is_folder(&self, path: &Path) -> bool {
        self.source.is_folder(&self.canonicalize(path))
    }

    /// Returns whether a path that was given earlier still has the same base directory.
    pub(super) fn is_anchored(&self, path: &Path) -> bool {
        let is_current = |first: &Path| std::env::current_dir().is_ok_and(|now| now == first);
        path.is_absolute() || self.working_directory.as_deref().is_none_or(is_current)
    }
}

impl std::fmt::Debug for Files {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Files").finish_non_exhaustive()
    }
}

/// Returns the folder that a file is in. It is empty for a bare file name.
pub(super) fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// Removes the root, each `.`, and each `..` that follows a name.
fn clean(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir if clean.file_name().is_some() => _ = clean.pop(),
            Component::Normal(_) | Component::ParentDir => clean.push(part),
            _ => {}
        }
    }
    clean
}
