//! The folder in which a library's trees lie.

use std::path::{Component, Path, PathBuf};

use crate::Diagnostic;
use crate::base::names::quote;
use crate::format::document::TreeFile;

/// Bounds a search that was started in somebody's home folder.
const MAX_ENTRIES: usize = 100_000;

#[derive(Clone, Debug)]
pub(super) struct Folder {
    /// As the user wrote it, for messages.
    pub shown: PathBuf,
    pub real: PathBuf,
}

impl Folder {
    pub fn new(path: &Path) -> Folder {
        Folder { real: real_path(path), shown: path.into() }
    }

    /// A SubTree's id as a path within the folder.
    pub fn relative(id: &str) -> Result<PathBuf, Diagnostic> {
        let mut relative = PathBuf::new();
        for part in Path::new(&id.replace('\\', "/")).components() {
            match part {
                Component::Normal(name) => relative.push(name),
                Component::CurDir => {}
                Component::ParentDir if relative.pop() => {}
                _ => return Err(leaves_folder(id)),
            }
        }
        Ok(relative)
    }
}

pub(super) fn leaves_folder(id: &str) -> Diagnostic {
    Diagnostic::error(
        "path-leaves-folder",
        format!("the path {} leaves the library's folder", quote(id)),
    )
    .with_help("move the tree into the folder, or choose a folder that holds both (--lib)")
}

/// The folder that a file is in. It is empty for a bare file name.
pub(super) fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

fn or_current(path: &Path) -> &Path {
    if path.as_os_str().is_empty() { Path::new(".") } else { path }
}

pub(super) fn real_path(path: &Path) -> PathBuf {
    or_current(path).canonicalize().unwrap_or_else(|_| path.into())
}

pub(super) fn has_tree_ending(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    TreeFile::ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// The files under a folder that may hold trees, in order. Hidden folders, build output and links
/// to folders are left out.
pub(super) fn candidates(folder: &Path, mut problem: impl FnMut(Diagnostic)) -> Vec<PathBuf> {
    let (mut files, mut to_visit, mut entries) = (Vec::new(), vec![folder.to_path_buf()], 0);
    while let Some(current) = to_visit.pop() {
        let listing = std::fs::read_dir(or_current(&current)).map_err(|error| {
            let error =
                Diagnostic::error("unreadable-file", format!("cannot read the folder: {error}"));
            problem(error.in_file(current.display().to_string()));
        });
        for entry in listing.into_iter().flatten().flatten() {
            let (name, path) = (
                entry.file_name().to_string_lossy().to_lowercase(),
                current.join(entry.file_name()),
            );
            let is_json = name.ends_with(".json") && !name.ends_with(".scenario.json");
            if name.starts_with('.') || name == "node_modules" || path.join("CACHEDIR.TAG").exists()
            {
                continue;
            } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                to_visit.push(path);
            } else if (is_json || has_tree_ending(&path)) && path.is_file() {
                files.push(path);
            }
            entries += 1;
        }
        if entries > MAX_ENTRIES {
            let error = Diagnostic::error(
                "folder-too-large",
                format!("the folder has over {MAX_ENTRIES} entries"),
            );
            problem(
                error
                    .with_help("choose the folder that holds the trees")
                    .in_file(folder.display().to_string()),
            );
            break;
        }
    }
    files.sort();
    files
}
