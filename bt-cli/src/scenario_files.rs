//! Finds the scenarios that a path stands for.

use std::path::{Path, PathBuf};

use bt_core::Diagnostic;

/// As for a library's folder, this bounds a search that was started in somebody's home folder.
const MAX_ENTRIES: usize = 100_000;

/// The file itself, or the scenarios in a folder and the folders in it, in order. Hidden folders,
/// build output and links to folders are left out.
pub fn scenario_files(path: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    if path.is_dir() { search(path, MAX_ENTRIES) } else { Ok(vec![path.into()]) }
}

fn search(top: &Path, most_entries: usize) -> Result<Vec<PathBuf>, Diagnostic> {
    let about = |folder: &Path, code, message: String| {
        Diagnostic::error(code, message).in_file(folder.display().to_string())
    };
    let (mut files, mut folders, mut entries) = (Vec::new(), vec![top.to_path_buf()], 0);
    while let Some(folder) = folders.pop() {
        let unreadable =
            |error| about(&folder, "unreadable-file", format!("cannot read the folder: {error}"));
        for entry in std::fs::read_dir(&folder).map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            entries += 1;
            if entries > most_entries {
                let message = format!("the folder has over {most_entries} entries");
                return Err(about(top, "folder-too-large", message)
                    .with_help("choose the folder that holds the scenarios"));
            }
            let (name, path) = (entry.file_name().to_string_lossy().to_lowercase(), entry.path());
            // Reading a pipe could wait for ever. A broken link stays, to fail as a scenario.
            let is_readable = || path.is_file() || !path.exists();
            if name.starts_with('.') || name == "node_modules" || path.join("CACHEDIR.TAG").exists()
            {
                continue;
            } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push(path);
            } else if name.ends_with(".scenario.json") && is_readable() {
                files.push(path);
            }
        }
    }
    if files.is_empty() {
        return Err(about(top, "no-scenarios", "the folder has no *.scenario.json".into()));
    }
    files.sort();
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder() -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("inner")).unwrap();
        for name in ["inner/a.scenario.json", "notes.txt"] {
            std::fs::write(folder.path().join(name), "").unwrap();
        }
        folder
    }

    #[test]
    fn a_folder_with_too_many_entries_is_refused_and_not_run_in_part() {
        assert_eq!(search(folder().path(), 3).unwrap().len(), 1);
        assert_eq!(search(folder().path(), 2).unwrap_err().code(), "folder-too-large");
    }

    #[cfg(unix)]
    #[test]
    fn a_link_to_a_folder_is_not_followed_and_a_broken_one_is_not_hidden() {
        let folder = folder();
        let at = |name| folder.path().join(name);
        for (target, link) in
            [("..", "inner/up"), (".", "ring.scenario.json"), ("gone", "b.scenario.json")]
        {
            std::os::unix::fs::symlink(target, at(link)).unwrap();
        }
        let found = scenario_files(folder.path()).unwrap();
        assert_eq!(found, [at("b.scenario.json"), at("inner/a.scenario.json")]);
    }
}
