//! `bt check`

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use bt_core::project::Project;
use bt_core::{Diagnostic, Diagnostics, Tree};

use crate::json_flag::JsonFlag;
use crate::loading::{Loading, NewLibrary};
use crate::output::{Failure, Outcome, Output, count};
use crate::progress::Progress;
use crate::queries;

#[derive(clap::Args)]
pub struct Check {
    /// Tree or query files, or folders of them [default: the project's folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Fail on warnings too
    #[arg(long)]
    deny_warnings: bool,
    #[command(flatten)]
    json: JsonFlag,
    #[command(flatten)]
    loading: Loading,
}

#[derive(Default)]
struct Findings {
    problems: Diagnostics,
    trees: usize,
    queries: usize,
}

impl Findings {
    fn add(&mut self, loaded: Result<Vec<Tree>, Diagnostics>) {
        match loaded {
            Ok(trees) => {
                self.trees += trees.len();
                trees.iter().for_each(|tree| self.problems.merge(tree.warnings()));
            }
            Err(problems) => self.problems.merge(&problems),
        }
    }
}

impl Check {
    pub fn run(&self, new_library: NewLibrary, output: &mut Output) -> Outcome {
        let paths = self.loading.paths_or_project(&self.paths)?;
        if self.loading.tree_name.is_some() && paths.iter().any(|path| path.is_dir()) {
            output.note("warning: --tree applies only to files; every tree in a folder is checked");
        }
        let (mut found, mut progress) = (Findings::default(), Progress::new("checking"));
        // Each path gets its own library, so that the order of the paths cannot affect which
        // subtrees are found.
        for (done, path) in paths.iter().enumerate() {
            let before = (found.trees, found.queries, found.problems.has_errors());
            let checked = if path.is_dir() {
                self.check_folder(path, new_library, &mut found, &mut progress)
            } else {
                progress.show(done, paths.len());
                self.check_file(path, new_library, &mut found)
            };
            checked.unwrap_or_else(|problems| found.problems.merge(&problems));
            if !found.problems.has_errors() && before == (found.trees, found.queries, false) {
                let error = Diagnostic::error("unknown-tree", "there is no tree here");
                found.problems.push(error.in_file(path.display().to_string()));
            }
        }
        progress.clear();
        let Findings { problems, trees, queries } = found;
        let (errors, warnings) = (problems.error_count(), problems.warning_count());
        if self.json.is_on() {
            problems.iter().for_each(|problem| output.json_line(problem));
            if problems.omitted() > 0 {
                output.json_line(&Diagnostic::warning(
                    "more-problems",
                    format!("... and {} more problems", problems.omitted()),
                ));
            }
        } else {
            output.problems(&problems);
            let verdict = if errors > 0 {
                count(errors, "error")
            } else if queries > 0 {
                let noun = if queries == 1 { "query" } else { "queries" };
                format!("{} and {queries} {noun} loaded", count(trees, "tree"))
            } else {
                format!("{} loaded", count(trees, "tree"))
            };
            output.line(format_args!("{verdict}, {}", count(warnings, "warning")));
        }
        if errors > 0 || (self.deny_warnings && warnings > 0) {
            Err(Failure::Reported)
        } else {
            Ok(())
        }
    }

    fn check_file(
        &self,
        path: &Path,
        new_library: NewLibrary,
        found: &mut Findings,
    ) -> Result<(), Diagnostics> {
        let mut library = self.loading.library(path, new_library)?;
        let (queries, problems) = queries::check(&[path.into()], &library);
        found.queries += queries;
        found.problems.merge(&problems);
        if queries == 0 {
            found.add(match self.loading.tree_name {
                Some(_) => self.loading.load(path, &mut library).map(|tree| vec![tree]),
                None => library.load_all(path),
            });
        }
        Ok(())
    }

    /// Checks each file against its own project. A folder may contain several projects.
    fn check_folder(
        &self,
        folder: &Path,
        new_library: NewLibrary,
        found: &mut Findings,
        progress: &mut Progress,
    ) -> Result<(), Diagnostics> {
        let listed = self.loading.files().list(folder, &mut found.problems);
        let marks = listed.iter().filter(|path| path.ends_with(Project::FILE_NAME));
        let mut groups: BTreeMap<&Path, Vec<PathBuf>> = marks
            .filter_map(|mark| mark.parent())
            .chain([folder])
            .map(|top| (top, Vec::new()))
            .collect();
        for path in &listed {
            let top = path.ancestors().find(|above| groups.contains_key(above)).unwrap_or(folder);
            groups.entry(top).or_default().push(path.clone());
        }
        for (top, paths) in groups {
            let project = self.loading.project(top)?;
            let mut library = self.loading.set_up(new_library(), project.as_ref())?;
            if library.folder().is_none() {
                library.set_folder(top);
            }
            found.add(library.load_files(&paths, |done, total| progress.show(done, total)));
            let (queries, problems) = queries::check(&paths, &library);
            found.queries += queries;
            // Outside a project, errors in queries are only warnings, for compatibility.
            found.problems.merge(&if project.is_some() {
                problems
            } else {
                queries::as_warnings(&problems)
            });
        }
        Ok(())
    }
}
