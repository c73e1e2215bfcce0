//! Plans and writes renames that affect several files of a project.

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use bt_core::diagnostic::Source;
use bt_core::json::Json;
use bt_core::names::quote;
use bt_core::{Diagnostics, Library};
use bt_nodes::usage::{FileEdit, Journal, Usage, UseKind};
use serde::{Deserialize, Serialize};

use crate::catalog::{self, Catalog, SCENARIO_ENDING, names_of_file};
use crate::folder::{Folder, relative};
use crate::refusal::{Answer, Refusal};
use crate::variables;

/// What to rename.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Subject {
    Variable(String),
    Tree {},
    File {},
}

#[derive(Default, Serialize)]
pub(crate) struct Plan {
    pub files: Vec<Edit>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct Edit {
    pub path: String,
    text: String,
    /// The number, the old text and the new text of each line that changes.
    lines: Vec<(usize, String, String)>,
    #[serde(skip)]
    before: Arc<Source>,
}

/// Returns the first error, with its place.
pub(crate) fn refusal(problems: &Diagnostics, folder: &Folder) -> Refusal {
    let error = problems.iter().find(|problem| problem.is_error());
    Refusal::new(error.map(|error| describe(error, folder)).unwrap_or_default())
}

fn describe(problem: &bt_core::Diagnostic, folder: &Folder) -> String {
    let file = problem.file().map(|file| folder.name_of(file.as_ref()).unwrap_or(file.into()));
    let line = problem.place().map(|place| format!(":{}", place.line())).unwrap_or_default();
    let place = file.map(|file| format!("{file}{line}: ")).unwrap_or_default();
    let help = problem.help().map(|help| format!("; {help}")).unwrap_or_default();
    format!("{place}{}{help}.", problem.message())
}

impl Plan {
    /// Plans a rename. `name` is the file to rename, or the file that has the variable or tree.
    pub fn new(
        subject: &Subject,
        name: &str,
        to: &str,
        usage: &Usage,
        library: &Library,
        catalog: &Catalog,
    ) -> Answer<Plan> {
        let folder = &catalog.folder;
        let path = folder.resolve(name)?;
        let tree = path.to_string_lossy();
        let rename = match subject {
            Subject::Variable(old) => {
                usage.rename_variable(old, to, (!catalog.is_globals(name)).then_some(&tree))
            }
            Subject::Tree {} => usage.rename_tree(&tree, to),
            Subject::File {} => return Plan::for_move(&path, to, usage, library, folder),
        };
        let rename = rename.map_err(|problems| refusal(&problems, folder))?;
        let warnings = rename.warnings.iter().map(|warning| describe(warning, folder)).collect();
        let mut plan = Plan { files: Vec::new(), warnings };
        for file in rename.files {
            let text = match subject {
                Subject::Variable(old) => {
                    let source = Source::new("", &file.text);
                    splice(&file.text, variables::rename_in_parked(&source, old, to, library))
                }
                _ => file.text,
            };
            plan.add(file.before, text, folder)?;
        }
        Ok(plan)
    }

    /// Changes the SubTrees and scenarios that name a file by its path.
    fn for_move(
        from: &Path,
        to: &str,
        usage: &Usage,
        library: &Library,
        folder: &Folder,
    ) -> Answer<Plan> {
        let mut plan = Plan::default();
        let uses = usage.of_tree(&from.to_string_lossy()).unwrap_or_default();
        let top = library.folder().and_then(|top| folder.root().strip_prefix(top).ok());
        let from_top = top.unwrap_or("".as_ref()).join(to).to_string_lossy().replace('\\', "/");
        for group in uses.chunk_by(|a, b| a.place.source().name() == b.place.source().name()) {
            let source = group[0].place.source();
            let by_path = group.iter().filter(|one| {
                let found = || library.find_tree(&one.name, source.name());
                one.kind == UseKind::Includes
                    && found()
                        .is_ok_and(|found| !found.is_name && found.path.as_deref() == Some(from))
            });
            let respell = |id: &str| {
                let has_ending =
                    from.file_name().is_some_and(|name| id.ends_with(&*name.to_string_lossy()));
                let bare = names_of_file(&from_top).min_by_key(String::len).filter(|_| !has_ending);
                bare.unwrap_or(from_top.clone())
            };
            let changes =
                by_path.map(|one| (one.place.span().range(), respell(&one.name))).collect();
            plan.add(source.clone(), splice(source.text(), changes), folder)?;
        }
        for name in folder.names().into_iter().filter(|name| name.ends_with(SCENARIO_ENDING)) {
            let path = folder.root().join(&name);
            let Ok(source) = library.files().read(&path, library.limits()) else { continue };
            let Ok(json) = catalog::parse(&source, library.limits()) else { continue };
            let reloads = json
                .get("steps")
                .and_then(Json::as_list)
                .into_iter()
                .flatten()
                .filter_map(|step| step.get("reload"));
            let subtrees = json
                .get("trees")
                .and_then(Json::as_object)
                .into_iter()
                .flatten()
                .map(|one| &one.value);
            let leads_there = |json: &&Json| {
                let target =
                    json.as_str().map(|text| path.with_file_name("").join(text.replace('\\', "/")));
                target.is_some_and(|target| library.files().canonicalize(&target) == from)
            };
            let found =
                json.get("tree").into_iter().chain(reloads).chain(subtrees).filter(leads_there);
            let changes = found.map(|json| (json.span.range(), relative(&name, to))).collect();
            plan.add(source.clone(), splice(source.text(), changes), folder)?;
        }
        Ok(plan)
    }

    fn add(&mut self, before: Arc<Source>, text: String, folder: &Folder) -> Answer<()> {
        if text == before.text() {
            return Ok(());
        }
        let inside = Path::new(before.name()).strip_prefix(folder.root()).map_err(|_| {
            Refusal::new(format!(
                "{} would have to change, and is outside the editor's folder.",
                quote(before.name())
            ))
        })?;
        let pairs = (1..).zip(before.text().lines().zip(text.lines()));
        let changed = pairs.filter(|(_, (old, new))| old != new);
        let lines = changed
            .map(|(number, (old, new))| (number, old.trim().into(), new.trim().into()))
            .collect();
        let path = inside.to_string_lossy().replace('\\', "/");
        self.files.push(Edit { path, text, lines, before });
        Ok(())
    }

    /// Fails if any of the files cannot be written.
    pub fn check_writable(&self, folder: &Folder) -> Answer<()> {
        Journal::check(folder.root()).map_err(|error| refusal(&error.into(), folder))?;
        for Edit { path: name, .. } in &self.files {
            if !fs::metadata(folder.resolve(name)?).is_ok_and(|file| !file.permissions().readonly())
            {
                return Err(Refusal::new(format!(
                    "Nothing was renamed: {} is read-only.",
                    quote(name)
                )));
            }
        }
        Ok(())
    }

    /// Writes every file or none, as `bt rename` does.
    pub fn write(&self, folder: &Folder) -> Answer<()> {
        let files = self.files.iter().map(|edit| {
            Ok(FileEdit::new(folder.resolve(&edit.path)?, edit.before.clone(), edit.text.clone()))
        });
        Journal::write(folder.root(), &files.collect::<Answer<Vec<_>>>()?)
            .map_err(|problems| refusal(&problems, folder))
    }
}

/// Replaces some JSON strings of a text, each given by its range.
fn splice(text: &str, mut changes: Vec<(Range<usize>, String)>) -> String {
    changes.sort_by_key(|(range, _)| range.start);
    let (mut spliced, mut copied) = (String::new(), 0);
    for (range, string) in changes {
        spliced.extend([&text[copied..range.start], &Json::from(string).to_string()]);
        copied = range.end;
    }
    spliced + &text[copied..]
}
