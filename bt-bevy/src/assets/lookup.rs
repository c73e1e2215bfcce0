//! Finds a file's project and subtrees in an asset source, by the library's rules.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use bt_core::project::{Project, TreeLocation};
use bt_core::{Diagnostic, Diagnostics, Globals, Library};

use super::scan::Scanner;

/// What must be looked up for a file.
#[derive(Debug)]
pub(super) struct Needs {
    pub path: PathBuf,
    /// The ids of its fixed SubTrees.
    pub ids: BTreeSet<String>,
    pub has_bound: bool,
}

/// The result of the lookup.
pub(super) struct Found {
    /// Its project's folder, and that project's globals.
    pub project: Option<(PathBuf, Result<Globals, Diagnostics>)>,
    pub subtrees: BTreeMap<String, Result<TreeLocation, Miss>>,
    /// The other trees that it may use.
    pub candidates: Vec<PathBuf>,
}

/// Why an id did not match exactly one tree.
pub(super) struct Miss {
    pub error: Option<Diagnostic>,
    /// The folder whose trees the library needs in order to report the error.
    folder: PathBuf,
}

impl Found {
    /// Returns a line for each thing that is missing, or is wrong with the project.
    pub fn lacks(&self) -> Vec<String> {
        let missing = self.subtrees.iter().filter(|(_, found)| found.is_err());
        let problems = self.project.iter().filter_map(|(_, globals)| globals.as_ref().err());
        missing.map(|(id, _)| id.clone()).chain(problems.map(ToString::to_string)).collect()
    }
}

impl Scanner<'_> {
    pub async fn find_all(&mut self, needs: &Needs) -> Found {
        let project = self.project_of(&needs.path).await;
        let project_folder = project.as_ref().map(|(folder, _)| &**folder);
        let home = project_folder.or(needs.path.parent()).unwrap_or(Path::new(""));
        let mut subtrees = BTreeMap::new();
        for id in &needs.ids {
            let found = match project_folder {
                Some(folder) => self
                    .find_in(folder, id, &needs.path)
                    .await
                    .map_err(|error| Miss { error: Some(error), folder: folder.into() }),
                None => self.find_upwards(home, id, &needs.path).await,
            };
            subtrees.insert(id.clone(), found);
        }
        let misses = subtrees.values().filter_map(|found| found.as_ref().err());
        // Each of these folders is above the file, so the first in order holds the others.
        let widest = misses.map(|miss| &*miss.folder).chain(needs.has_bound.then_some(home)).min();
        let candidates = match widest {
            Some(folder) => self.trees_in(folder).await,
            None => Vec::new(),
        };
        Found { project, subtrees, candidates }
    }

    async fn project_of(&mut self, path: &Path) -> Option<(PathBuf, Result<Globals, Diagnostics>)> {
        for folder in path.ancestors().skip(1) {
            let file = folder.join(Project::FILE_NAME);
            if self.is_file(&file).await {
                let open = |library: &mut Library| {
                    library.open_project(&file).map(|_| library.globals().clone())
                };
                return Some((folder.into(), self.run(folder, open).await));
            }
        }
        None
    }

    /// Without a project, searches the file's folder and then each folder above it.
    async fn find_upwards(
        &mut self,
        home: &Path,
        id: &str,
        from: &Path,
    ) -> Result<TreeLocation, Miss> {
        for folder in home.ancestors() {
            let found = if id.starts_with('/') || id.split(['/', '\\']).any(|part| part == "..") {
                let Some(path) = join(folder, id) else { continue };
                self.find_in(Path::new(""), &path.to_string_lossy(), from).await
            } else {
                self.find_in(folder, id, from).await
            };
            match found {
                Ok(found) => return Ok(found),
                Err(error) if error.code() == "ambiguous-tree" => {
                    return Err(Miss { error: Some(error), folder: folder.into() });
                }
                Err(_) => {}
            }
        }
        Err(Miss { error: None, folder: home.into() })
    }

    async fn find_in(
        &mut self,
        folder: &Path,
        id: &str,
        from: &Path,
    ) -> Result<TreeLocation, Diagnostic> {
        self.run(folder, |library| library.find_tree(id, from)).await
    }
}

/// Returns `id` as a path from `folder`, or `None` if it leaves the asset source.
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
