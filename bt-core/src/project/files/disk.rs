//! The operating system's files.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::FileSource;
use crate::{Diagnostic, Diagnostics};

/// Limits a search that was started by mistake in a huge folder, such as a home folder.
const MAX_ENTRIES: usize = 100_000;

pub(super) struct Disk;

impl FileSource for Disk {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        Ok(Box::new(crate::base::disk::open(path)?))
    }

    fn list(&self, folder: &Path, problems: &mut Diagnostics) -> Vec<PathBuf> {
        walk(folder, MAX_ENTRIES, problems)
    }

    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.is_dir()
    }

    fn canonicalize(&self, path: &Path) -> PathBuf {
        let given = if path.as_os_str().is_empty() { Path::new(".") } else { path };
        given.canonicalize().unwrap_or_else(|_| path.into())
    }
}

fn walk(folder: &Path, max_entries: usize, problems: &mut Diagnostics) -> Vec<PathBuf> {
    let mut files = Vec::new();
    let entries = WalkDir::new(folder).min_depth(1).into_iter().filter_entry(is_wanted);
    for (count, entry) in entries.enumerate() {
        if count == max_entries {
            let message = format!("the folder has over {max_entries} entries");
            let error = Diagnostic::error("folder-too-large", message)
                .with_help("choose the folder that contains the trees");
            problems.push(error.in_file(folder.display().to_string()));
            break;
        }
        match entry {
            Ok(entry) if is_readable(&entry) => files.push(entry.into_path()),
            Ok(_) => {}
            Err(error) => {
                let name = error.path().unwrap_or(folder).display().to_string();
                let cause =
                    error.io_error().map_or_else(|| error.to_string(), io::Error::to_string);
                let message = format!("cannot read the folder: {cause}");
                problems.push(Diagnostic::error("unreadable-file", message).in_file(name));
            }
        }
    }
    files
}

fn is_wanted(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_build_output =
        || entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists();
    !(name.starts_with('.') || name.eq_ignore_ascii_case("node_modules") || is_build_output())
}

/// Reading a pipe could block forever. A broken link is listed, so that reading it reports it.
fn is_readable(entry: &DirEntry) -> bool {
    entry.file_type().is_file()
        || (entry.path_is_symlink() && (entry.path().is_file() || !entry.path().exists()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_with_too_many_entries_is_an_error() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/project/files");
        let mut problems = Diagnostics::new();
        let count = walk(&folder, MAX_ENTRIES, &mut problems).len();
        assert_eq!((walk(&folder, count, &mut problems).len(), problems.error_count()), (count, 0));
        walk(&folder, count - 1, &mut problems);
        assert_eq!(problems.iter().next().unwrap().code(), "folder-too-large");
    }
}
