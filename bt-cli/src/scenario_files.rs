//! Finds the scenario files at a path.

use std::path::{Path, PathBuf};

use bt_core::project::Files;
use bt_core::{Diagnostic, Diagnostics};

pub fn is_scenario(file: &Path) -> bool {
    file.to_string_lossy().to_lowercase().ends_with(".scenario.json")
}

/// Returns `path` if it is a file, or else all scenarios below it, sorted.
pub fn scenario_files(path: &Path, files: &Files) -> Result<Vec<PathBuf>, Diagnostics> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut problems = Diagnostics::new();
    let mut listed = files.list(path, &mut problems);
    listed.retain(|file| is_scenario(file));
    if listed.is_empty() && problems.is_empty() {
        let error = Diagnostic::error("no-scenarios", "the folder has no *.scenario.json");
        problems.push(error.in_file(path.display().to_string()));
    }
    if problems.has_errors() { Err(problems) } else { Ok(listed) }
}

/// Creating a symbolic link needs a privilege on Windows, and does nothing under Wine.
#[cfg(all(test, unix))]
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
    fn a_link_to_a_folder_is_not_followed_and_a_broken_one_is_not_hidden() {
        let folder = folder();
        let at = |name| folder.path().join(name);
        for (target, link) in
            [("..", "inner/up"), (".", "ring.scenario.json"), ("gone", "b.scenario.json")]
        {
            std::os::unix::fs::symlink(target, at(link)).unwrap();
        }
        let found = scenario_files(folder.path(), &Files::default()).unwrap();
        assert_eq!(found, [at("b.scenario.json"), at("inner/a.scenario.json")]);
    }
}
