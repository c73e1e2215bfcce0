//! The folder that contains a library's trees.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use crate::base::disk::{portable_name, portable_path};
use crate::base::names::{fold, quote};
use crate::format::document::TreeFile;
use crate::project::files::parent;
use crate::project::{Files, Project};
use crate::{Diagnostic, Diagnostics, Text};

#[derive(Clone, Debug)]
pub(super) struct Folder {
    /// As the user wrote it, for messages.
    pub shown: PathBuf,
    pub real: PathBuf,
    pub is_project: bool,
}

impl Folder {
    pub fn new(path: &Path, files: &Files) -> Folder {
        let real = files.canonicalize(path);
        let is_project = files.is_file(&real.join(Project::FILE_NAME));
        Folder { real, shown: portable_path(path).into(), is_project }
    }

    /// Returns the symbolic link through which `relative` leaves the folder, if any.
    pub fn link_out(&self, relative: &Path, files: &Files) -> Option<PathBuf> {
        let leaves =
            |part: &&Path| !files.canonicalize(&self.real.join(part)).starts_with(&self.real);
        relative.ancestors().take_while(leaves).last().map(|link| self.shown.join(link))
    }

    /// Returns the files that may contain trees, except those of a nested project.
    pub fn candidates(&self, files: &Files, problems: &mut Diagnostics) -> Vec<PathBuf> {
        let listed = files.list(&self.shown, problems);
        let marks =
            listed.iter().filter(|path| self.is_project && path.ends_with(Project::FILE_NAME));
        let inner: HashSet<_> =
            marks.map(|path| parent(path)).filter(|one| *one != self.shown).collect();
        let is_own = |path: &&PathBuf| !path.ancestors().any(|above| inner.contains(above));
        listed.iter().filter(is_own).filter(|path| is_candidate(files, path)).cloned().collect()
    }
}

/// Returns the key of the file at a canonical path. It cannot collide with the name of an added
/// tree.
pub(super) fn key_of(real: &Path) -> Text {
    let path = portable_name(real.to_string_lossy().into());
    if real.has_root() { Text::from(&*path) } else { format!("/{path}").into() }
}

/// Joins `id` to `start`, or returns `None` if the result leaves the folder that `start` is
/// relative to.
pub(super) fn join(start: &Path, id: &str) -> Option<PathBuf> {
    let mut relative = start.to_path_buf();
    for part in Path::new(&id.replace('\\', "/")).components() {
        match part {
            // On Windows, pushing a name such as `C:` would replace the whole path.
            Component::Normal(name) if Path::new(name).file_name() == Some(name) => {
                relative.push(name)
            }
            Component::CurDir => {}
            Component::ParentDir if relative.pop() => {}
            _ => return None,
        }
    }
    Some(relative)
}

pub(super) fn leaves_folder(id: &str) -> Diagnostic {
    Diagnostic::error(
        "path-leaves-folder",
        format!("the path {} leaves the library's folder", quote(id)),
    )
    .with_help("move the tree into the folder, or choose a folder that contains both (--lib)")
}

pub(super) fn link_leaves_folder(link: &Path) -> Diagnostic {
    let link = quote(&portable_name(link.display().to_string()));
    Diagnostic::error(
        "path-leaves-folder",
        format!("{link} is a link that leads out of the library's folder"),
    )
    .with_help(
        "replace the link with the file itself, or choose a folder that contains both (--lib)",
    )
}

/// Returns the folded name of a file, without its folders and its extension.
pub(super) fn stem(path: &str) -> String {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_lowercase();
    let mut endings = TreeFile::ENDINGS.iter().chain(&[".json"]);
    fold(endings.find_map(|ending| name.strip_suffix(ending)).unwrap_or(&name))
}

pub(super) fn has_tree_ending(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    TreeFile::ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// Returns whether a file may contain trees, judging by its name.
pub(super) fn is_candidate(files: &Files, path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_json =
        name.ends_with(".json") && !name.ends_with(".scenario.json") && name != Project::FILE_NAME;
    (is_json || has_tree_ending(path)) && files.is_file(&files.canonicalize(path))
}
