//! Reads a folder's files into units, and finds what each of them includes.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use bt_core::diagnostic::Severity;
use bt_core::document::TreeFile;
use bt_core::json::{Json, JsonKind, Reader};
use bt_core::names::{fold, normalize};
use bt_core::project::Project;
use bt_core::{Diagnostic, Diagnostics, Globals, Library};

use super::unit::{Call, Form, Private, Role, Unit, member, splits};
use super::{File, Usage, UseKind};

/// Used in place of a tree's index, for the file's selected tree.
pub(super) const SELECTED: usize = usize::MAX;

struct Reading {
    usage: Usage,
    /// The unit of each file of globals, by its canonical path.
    globals: HashMap<PathBuf, usize>,
    /// By folded name.
    queries: HashMap<String, usize>,
    /// By file and name: the trees that their own file's SubTrees find first.
    neighbors: HashMap<(usize, String), usize>,
    /// The trees in scenarios' `trees`, by id.
    overrides: HashMap<String, Vec<usize>>,
}

pub(super) fn usage(
    library: &Library,
    folder: &Path,
    globals: Option<&Path>,
) -> Result<Usage, Diagnostics> {
    let (mut library, mut problems) = (library.clone(), Diagnostics::new());
    library.set_files(library.files().unchanging()).set_folder(folder);
    let mut paths = library.files().list(folder, &mut problems);
    if problems.has_errors() {
        return Err(problems);
    }
    let marked = paths
        .iter()
        .filter(|path| path.ends_with(Project::FILE_NAME))
        .filter_map(|path| path.parent());
    let inner: HashSet<PathBuf> = marked.filter(|one| *one != folder).map(PathBuf::from).collect();
    paths.retain(|path| !path.ancestors().any(|above| inner.contains(above)));

    let (files, units, callers, trees, overrides, warnings) = Default::default();
    let usage =
        Usage { library, folder: folder.into(), files, units, callers, trees, overrides, warnings };
    let (known_globals, queries, neighbors, overrides) = Default::default();
    let mut reading = Reading { usage, globals: known_globals, queries, neighbors, overrides };
    globals.and_then(|path| reading.globals_file(path));
    let name_of = |path: &Path| path.to_string_lossy().to_lowercase();
    let (scenarios, others): (Vec<_>, Vec<_>) =
        paths.iter().partition(|path| name_of(path).ends_with(".scenario.json"));
    for path in others {
        let name = name_of(path);
        if name.ends_with(".query.json") {
            reading.query(path);
        } else if name.ends_with(".json")
            || TreeFile::ENDINGS.iter().any(|ending| name.ends_with(ending))
        {
            reading.tree_file(path);
        }
    }
    scenarios.into_iter().for_each(|path| _ = reading.scenario(path));
    Ok(reading.link())
}

impl Reading {
    /// Returns the file's index and its JSON, or warns that it cannot be read.
    fn open(&mut self, path: &Path) -> Option<(usize, Json)> {
        let (library, mut problems) = (&self.usage.library, Diagnostics::new());
        let source =
            library.files().read(path, library.limits()).map_err(|error| problems.push(error));
        let json = source
            .as_ref()
            .ok()
            .and_then(|source| Json::parse(source, library.limits(), &mut problems));
        let file = self.usage.files.len();
        self.usage.files.extend(source.map(|source| File {
            path: path.into(),
            source,
            error: None,
        }));
        if let Some(error) = problems.iter().next() {
            self.give_up(file, error);
        }
        Some((file, json?))
    }

    fn give_up(&mut self, file: usize, error: &Diagnostic) {
        self.usage.warnings.push(error.clone().with_severity(Severity::Warning));
        if let Some(file) = self.usage.files.get_mut(file) {
            file.error = Some(error.clone());
        }
    }

    fn push(&mut self, unit: Unit) -> usize {
        self.usage.units.push(unit);
        self.usage.units.len() - 1
    }

    /// Returns the unit of the file's selected tree.
    fn tree_file(&mut self, path: &Path) -> Option<usize> {
        let real = self.usage.library.files().canonicalize(path);
        if let Some(known) = self.usage.trees.get(&(real.clone(), SELECTED)) {
            return Some(*known);
        }
        let (file, json) = self.open(path)?;
        let first = self.usage.units.len();
        let selected = self.trees(file, &json)?;
        if self.is_link_out(path, &real) {
            let message =
                "this is a link that leads out of the library's folder, so no SubTree finds it";
            let help = "put the file itself in the link's place, or choose a folder that holds both (--lib)";
            let error = Diagnostic::error("path-leaves-folder", message).with_help(help);
            self.give_up(file, &error.in_file(path.display().to_string()));
        }
        for unit in first..self.usage.units.len() {
            self.usage.trees.insert((real.clone(), unit - first), unit);
        }
        self.usage.trees.insert((real, SELECTED), selected);
        Some(selected)
    }

    fn is_link_out(&self, path: &Path, real: &Path) -> bool {
        let files = self.usage.library.files();
        let is_inside = |real: &Path| real.starts_with(files.canonicalize(&self.usage.folder));
        !is_inside(real) && path.parent().is_some_and(|own| is_inside(&files.canonicalize(own)))
    }

    fn trees(&mut self, file: usize, json: &Json) -> Option<usize> {
        let content =
            TreeFile::from_json(json, &self.usage.files[file].source, self.usage.library.limits());
        if content.documents.iter().all(|document| document.root.is_none())
            && content.diagnostics.has_errors()
        {
            let is_past_limit = |error: &&Diagnostic| error.code().starts_with("too-");
            if let Some(error) = content.diagnostics.iter().find(is_past_limit) {
                self.give_up(file, error);
            }
            return None;
        }
        let first = self.usage.units.len();
        for document in &content.documents {
            let unit = self.push(Unit::of_tree(document, file, self.usage.library.registry()));
            for name in document.name.iter().chain(&document.aliases) {
                self.neighbors.entry((file, normalize(name).into())).or_insert(unit);
            }
        }
        (content.selected < content.documents.len()).then_some(first + content.selected)
    }

    fn globals_file(&mut self, path: &Path) -> Option<usize> {
        let real = self.usage.library.files().canonicalize(path);
        if !self.globals.contains_key(&real) {
            let (file, mut json) = self.open(path)?;
            if let JsonKind::Object(members) = &mut json.kind {
                members.retain(|member| !matches!(&*member.key, "$version" | "$schema"));
            }
            let unit = self.globals(file, &json);
            self.globals.insert(real.clone(), unit);
        }
        Some(self.globals[&real])
    }

    fn globals(&mut self, file: usize, json: &Json) -> usize {
        let (source, problems) = (&self.usage.files[file].source, &mut Diagnostics::new());
        let globals =
            Globals::read(json, &mut Reader::new(source, self.usage.library.limits(), problems));
        let mut unit = Unit { role: Role::Globals, file, ..Unit::default() };
        unit.declare(globals.declarations());
        self.push(unit)
    }

    fn query(&mut self, path: &Path) -> Option<()> {
        let (file, json) = self.open(path)?;
        let (mut unit, mut to_visit) =
            (Unit { role: Role::Query, file, ..Unit::default() }, vec![&json]);
        while let Some(part) = to_visit.pop() {
            if let Some(name) = member(part, "variable") {
                unit.add_text(name, UseKind::Reads, Form::Name);
            }
            to_visit.extend(
                items(Some(part)).iter().chain(entries(Some(part)).iter().map(|one| &one.value)),
            );
        }
        let stem = path.file_name()?.to_str()?.split('.').next();
        let name = fold(member(&json, "name").and_then(Json::as_str).or(stem)?);
        let unit = self.push(unit);
        self.queries.insert(name, unit);
        Some(())
    }

    fn scenario(&mut self, path: &Path) -> Option<()> {
        let ((file, json), folder) = (self.open(path)?, path.parent()?);
        let mut unit = Unit { role: Role::Scenario, file, ..Unit::default() };
        let steps = items(member(&json, "steps"));
        let runs = member(&json, "tree")
            .into_iter()
            .chain(steps.iter().filter_map(|step| member(step, "reload")));
        let subtrees = entries(member(&json, "trees")).iter().map(|one| (Some(one), &one.value));
        for (id, tree) in runs.map(|tree| (None, tree)).chain(subtrees) {
            let target = match tree.as_str() {
                Some(name) => self.tree_file(&folder.join(name.replace('\\', "/"))),
                None => self.trees(file, tree),
            };
            match id {
                Some(id) => {
                    self.overrides.entry(id.key.clone()).or_default().extend(target);
                    self.usage
                        .overrides
                        .entry(id.key.clone())
                        .or_default()
                        .push((file, id.key_span));
                }
                None => {
                    let id = tree.as_str().unwrap_or("a tree in place").into();
                    unit.calls.push(Call {
                        id,
                        span: tree.span,
                        targets: Vec::from_iter(target),
                        ..Call::default()
                    });
                }
            }
        }
        if let Some(globals) = member(&json, "globals") {
            match globals.as_str() {
                Some(name) => _ = self.globals_file(&folder.join(name)),
                None => _ = self.globals(file, globals),
            }
        }
        let mut keys = |object: Option<&Json>, kind| {
            entries(object)
                .iter()
                .for_each(|one| unit.mention(&one.key, kind, Form::Name, one.key_span));
        };
        for step in steps {
            keys(member(step, "set"), UseKind::Writes);
            keys(
                member(step, "expect").and_then(|expect| member(expect, "blackboard")),
                UseKind::Reads,
            );
            let changes = member(step, "expect").and_then(|expect| member(expect, "changes"));
            items(changes).iter().for_each(|change| keys(Some(change), UseKind::Reads));
        }
        let mocks = entries(member(&json, "mocks"));
        mocks.iter().for_each(|mock| keys(member(&mock.value, "sets"), UseKind::Writes));
        for key in mocks.iter().filter_map(|mock| member(&mock.value, "key")) {
            unit.add_text(key, UseKind::Reads, Form::Name);
        }
        unit.private = steps.iter().flat_map(private_names).collect();
        self.push(unit);
        Some(())
    }

    /// Finds each call's targets and each unit's callers.
    fn link(mut self) -> Usage {
        let picker = self.usage.units.len();
        let trees = (0..picker).filter(|unit| self.usage.units[*unit].role == Role::Tree);
        let calls = trees.map(|tree| Call { targets: vec![tree], ..Call::default() }).collect();
        for index in 0..picker {
            if self.usage.units[index].role != Role::Tree {
                continue;
            }
            let mut calls = std::mem::take(&mut self.usage.units[index].calls);
            for call in &mut calls {
                match call.callee {
                    Role::Picker => call.targets.push(picker),
                    Role::Query => call.targets.extend(self.queries.get(&fold(&call.id))),
                    _ => self.link_subtree(call, self.usage.units[index].file),
                }
                self.read_expressions(index, call);
            }
            self.usage.units[index].calls = calls;
        }
        self.push(Unit { role: Role::Picker, calls, ..Unit::default() });
        let mut usage = self.usage;
        usage.callers = vec![Vec::new(); usage.units.len()];
        for (caller, unit) in usage.units.iter().enumerate() {
            for (index, call) in unit.calls.iter().enumerate() {
                call.targets.iter().for_each(|target| usage.callers[*target].push((caller, index)));
            }
        }
        usage
    }

    fn link_subtree(&self, call: &mut Call, file: usize) {
        let neighbor =
            self.neighbors.get(&(file, normalize(&call.id).into())).map(|unit| (*unit, true));
        let found = neighbor.or_else(|| {
            let found =
                self.usage.library.find_tree(&call.id, &self.usage.files[file].path).ok()?;
            Some((*self.usage.trees.get(&(found.path?, found.index))?, found.is_name))
        });
        call.is_name = found.is_some_and(|(_, is_name)| is_name);
        call.targets.extend(found.map(|(unit, _)| unit));
        call.targets.extend(self.overrides.get(&call.id).into_iter().flatten());
    }

    /// Notes what the expressions in a call's `args` read.
    fn read_expressions(&mut self, caller: usize, call: &Call) {
        for (name, key) in &call.keys {
            let takes_it = |target: &usize| {
                self.usage.units.get(*target).is_none_or(|tree| tree.parameters.contains(name))
            };
            if let Some(text) =
                key.expression.as_ref().filter(|_| call.targets.iter().any(takes_it))
            {
                self.usage.units[caller].add_text(text, UseKind::Reads, Form::Expression);
            }
        }
    }
}

/// Returns the private variables in a step's `setPrivate` and `changes`.
fn private_names(step: &Json) -> Vec<Private> {
    let mut found = Vec::new();
    let mut add = |subtree: &str, name: &str, form, span| {
        let (subtree, name) = (normalize(subtree).into(), normalize(name).into());
        found.push(Private { subtree, name, form, span });
    };
    for subtree in entries(member(step, &fold("setPrivate"))) {
        for variable in entries(Some(&subtree.value)) {
            add(&subtree.key, &variable.key, Form::Name, variable.key_span);
        }
    }
    let changes = member(step, "expect").and_then(|expect| member(expect, "changes"));
    for change in items(changes).iter().flat_map(|change| entries(Some(change))) {
        for (subtree, name) in splits(&change.key) {
            add(subtree, name, Form::Path, change.key_span);
        }
    }
    found
}

fn items(json: Option<&Json>) -> &[Json] {
    json.and_then(Json::as_list).unwrap_or_default()
}

fn entries(json: Option<&Json>) -> &[bt_core::json::Member] {
    json.and_then(Json::as_object).unwrap_or_default()
}
