//! Computes the new text of each file that a rename touches.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use bt_core::diagnostic::{Source, Span};
use bt_core::json::Json;
use bt_core::names::{self, normalize, quote};
use bt_core::{Diagnostic, Diagnostics};

use super::Usage;
use super::unit::{Form, Role, member};

/// The edits that make up a rename. Nothing has been written yet: [`Journal::write`](super::Journal::write) does that.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rename {
    /// The files that change.
    pub files: Vec<FileEdit>,
    /// The places that may refer to the old name, but are not changed.
    pub warnings: Diagnostics,
}

/// One file's part of a [`Rename`]. Only the names differ: comments and layout stay.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FileEdit {
    /// The file's path.
    pub path: PathBuf,
    /// The file as it was read. [`Source::encode`] turns the new text into bytes of the same encoding.
    pub before: Arc<Source>,
    /// The file's new text.
    pub text: String,
}

impl FileEdit {
    /// Creates an edit that replaces a file's text. It is for the editor.
    #[doc(hidden)]
    pub fn new(path: PathBuf, before: Arc<Source>, text: String) -> FileEdit {
        FileEdit { path, before, text }
    }
}

/// By file and offset: the strings to rewrite.
type Spots = BTreeMap<usize, BTreeMap<usize, (Span, Form)>>;

impl Usage {
    /// Computes the edits that rename the variable called `old` in `tree`, or in any tree if that
    /// is `None`.
    ///
    /// Every tree that shares the variable under that name changes too, as do `remap`, `args`,
    /// scenarios, queries and the globals.
    ///
    /// # Errors
    ///
    /// Fails if the tree or the variable is unknown, `new` is not a valid name, or the rename would
    /// merge two variables. It also fails if a file that cannot be parsed contains `old`, or a node uses the
    /// variable through a field's default.
    pub fn rename_variable(
        &self,
        old: &str,
        new: &str,
        tree: Option<&str>,
    ) -> Result<Rename, Diagnostics> {
        let (old, new) = (&*normalize(old), &*normalize(new));
        check_new_name(old, new)?;
        let is_picked = self.is_handed_to_picks(old);
        let holders = self.holders(old, is_picked);
        let mut units = self.same_spelling(self.starts(old, tree)?, old, &holders);
        if units.is_empty() {
            return Err(self.unknown_variable(old, tree)?.into());
        }
        let is_global = self.globals_with(old).next().is_some()
            && units.iter().any(|unit| self.falls_to_globals(*unit, old));
        if is_global {
            let others = holders.iter().copied().filter(|unit| self.falls_to_globals(*unit, old));
            units = self.same_spelling(others.chain(units), old, &holders);
        }
        self.check_for_clash(&units, new, is_global)?;

        let (mut spots, mut problems) = (Spots::new(), self.warnings.clone());
        let mut add = |unit: usize, span: Span, form| {
            spots.entry(self.units[unit].file).or_default().insert(span.start(), (span, form));
        };
        for &unit in &units {
            for mention in
                self.units[unit].mentions(old).iter().filter(|one| one.form != Form::Guess)
            {
                add(unit, mention.span, mention.form);
            }
            for (caller, call) in self.calls_to(unit) {
                call.keys.get(old).inspect(|key| add(caller, key.span, Form::Name));
            }
        }
        for (scenario, mention) in self.private_mentions(old, &units, &holders, &mut problems) {
            add(scenario, mention.span, mention.form);
        }
        self.warn_of_guesses(old, &mut problems);
        self.warn_of_placeholders(old, &mut problems);
        let has_picks = !self.callers[self.picker()].is_empty();
        if has_picks && !is_picked && (units.len() < holders.len() || self.is_handed_to_picks(new))
        {
            let message = "a dynamic subtree can choose these trees, so they may share variables with other trees";
            let help = format!(
                "check that no tree that it chooses relies on {} or {}",
                quote(old),
                quote(new)
            );
            problems.push(Diagnostic::warning("not-renamed", message).with_help(help));
        }
        self.rewrite(spots, old, new, problems)
    }

    /// Computes the edits that change a tree's `name`, and each SubTree that refers to it by that
    /// name. The file is not moved.
    ///
    /// # Errors
    ///
    /// Fails if `tree` is not a native tree with a `name`, `new` is invalid or taken, or a file
    /// with errors contains the old name.
    pub fn rename_tree(&self, tree: &str, new: &str) -> Result<Rename, Diagnostics> {
        let (unit, new) = (self.find(tree)?, &*normalize(new));
        let (file, mut problems) = (self.units[unit].file, self.warnings.clone());
        let source = &self.files[file].source;
        let json = Json::parse(source, self.library.limits(), &mut Diagnostics::new());
        let stated = json
            .as_ref()
            .filter(|json| member(json, "root").is_some())
            .and_then(|json| member(json, "name"));
        let (Some(old), Some(stated)) = (self.units[unit].name.as_deref(), stated) else {
            let error = Diagnostic::error(
                "cannot-rename",
                "only a native tree with a `name` can be renamed",
            );
            return Err(error.in_file(source.name()).into());
        };
        let old = &*normalize(old);
        check_new_name(old, new)?;
        let is_taken = self
            .units
            .iter()
            .any(|other| other.name.as_deref().is_some_and(|name| normalize(name) == new))
            || self.find(new).is_ok_and(|other| other != unit);
        if is_taken {
            let message = format!("{} already refers to another tree", quote(new));
            return Err(Diagnostic::error("name-taken", message)
                .with_help("choose another name")
                .into());
        }
        let mut spots =
            Spots::from([(file, [(stated.span.start(), (stated.span, Form::Name))].into())]);
        for (caller, call) in
            self.calls_to(unit).filter(|(_, call)| call.is_name && call.targets[0] == unit)
        {
            spots
                .entry(self.units[caller].file)
                .or_default()
                .insert(call.span.start(), (call.span, Form::Name));
        }
        for (index, span) in self.overrides.get(old).into_iter().flatten() {
            spots.entry(*index).or_default().insert(span.start(), (*span, Form::Name));
        }
        for (caller, call) in self.calls_to(self.picker()) {
            let message =
                format!("a value that makes this SubTree choose {} is not renamed", quote(old));
            let source = &self.files[self.units[caller].file].source;
            problems.push(Diagnostic::warning("not-renamed", message).at(source, call.span));
        }
        self.rewrite(spots, old, new, problems)
    }

    /// Returns the error for a name that no tree has, with a suggestion. It is for the command.
    #[doc(hidden)]
    pub fn unknown_variable(
        &self,
        name: &str,
        tree: Option<&str>,
    ) -> Result<Diagnostic, Diagnostic> {
        let units = tree
            .map(|tree| self.find(tree))
            .transpose()?
            .map_or(&self.units[..], |unit| &self.units[unit..=unit]);
        let known =
            units.iter().flat_map(|unit| unit.mentions.keys().filter(|name| unit.has(name)));
        let known: BTreeSet<&str> = known.map(String::as_str).collect();
        Ok(Diagnostic::error("unknown-variable", format!("there is no variable {}", quote(name)))
            .with_optional_help(names::suggest(name, known.iter().copied())))
    }

    fn check_for_clash(
        &self,
        units: &BTreeSet<usize>,
        new: &str,
        is_global: bool,
    ) -> Result<(), Diagnostic> {
        let taken = self.holders(new, true);
        let rivals = taken.iter().copied().filter(|unit| {
            units.contains(unit)
                || self.units[*unit].role == Role::Globals
                || (is_global && self.falls_to_globals(*unit, new))
        });
        let rivals = self.same_spelling(rivals, new, &taken);
        // A conflict in one of the renamed units is the most useful one to show.
        let mentions = rivals.intersection(units).chain(&rivals).flat_map(|&unit| {
            let mentions =
                self.units[unit].mentions(new).iter().filter(|one| one.form != Form::Guess);
            mentions.map(move |one| (unit, one.span))
        });
        let calls = units.iter().flat_map(|unit| self.calls_to(*unit));
        let keys = calls.filter_map(|(caller, call)| Some((caller, call.keys.get(new)?.span)));
        let Some((unit, span)) = mentions.chain(keys).next() else { return Ok(()) };
        let message =
            format!("{} is in use here, and the rename would merge two variables", quote(new));
        let source = &self.files[self.units[unit].file].source;
        Err(Diagnostic::error("name-taken", message)
            .with_help("choose another name")
            .at(source, span))
    }

    fn warn_of_guesses(&self, old: &str, problems: &mut Diagnostics) {
        for unit in &self.units {
            for guess in unit.mentions(old).iter().filter(|one| one.form == Form::Guess) {
                let message =
                    "this may name the variable, and is not changed: the node's type is unknown";
                let help = "name the game's manifest with --nodes or in the project file";
                let warning = Diagnostic::warning("not-renamed", message).with_help(help);
                problems.push(warning.at(&self.files[unit.file].source, guess.span));
            }
        }
    }

    /// Any text with `{old}` may reach a Log through a binding: from an expression, a default or a write.
    fn warn_of_placeholders(&self, old: &str, problems: &mut Diagnostics) {
        let in_logs = self.units.iter().flat_map(|unit| {
            let mentions = unit.mentions(old).iter().filter(|one| one.form == Form::Template);
            mentions.map(|one| (unit.file, one.span.start()))
        });
        let in_logs: BTreeSet<_> = in_logs.collect();
        let has_it = |text: &str| {
            let mut found = false;
            Form::Template.rewrite(text, &mut |name| {
                found |= normalize(name) == old;
                None
            });
            found
        };
        let files: BTreeSet<_> = self
            .units
            .iter()
            .filter(|unit| unit.role != Role::Picker)
            .map(|unit| unit.file)
            .collect();
        for (index, source) in files.into_iter().map(|index| (index, &self.files[index].source)) {
            let json = Json::parse(source, self.library.limits(), &mut Diagnostics::new());
            let mut to_visit = Vec::from_iter(&json);
            while let Some(json) = to_visit.pop() {
                let members = json.as_object().unwrap_or_default().iter();
                let values = members.filter(|one| one.key != "description").map(|one| &one.value);
                to_visit.extend(values.chain(json.as_list().unwrap_or_default()).rev());
                if json.as_str().is_some_and(has_it)
                    && !in_logs.contains(&(index, json.span.start()))
                {
                    let placeholder = quote(&format!("{{{old}}}"));
                    let message = format!("the {placeholder} in this text is not changed");
                    let warning = Diagnostic::warning("not-renamed", message)
                        .with_help("if the text becomes a Log's message, change it by hand");
                    problems.push(warning.at(source, json.span));
                }
            }
        }
    }

    fn rewrite(
        &self,
        spots: Spots,
        old: &str,
        new: &str,
        mut problems: Diagnostics,
    ) -> Result<Rename, Diagnostics> {
        for file in self.files.iter().filter(|file| file.source.text().contains(old)) {
            let Some(error) = &file.error else { continue };
            let (what, help) = match error.code() {
                "path-leaves-folder" => ("is a link out of the folder", error.help()),
                _ => ("has errors", Some("correct it first")),
            };
            let message = format!("this file {what}, and may use {}", quote(old));
            problems.push(
                Diagnostic::error("cannot-rename", message)
                    .with_optional_help(help.map(String::from))
                    .in_file(file.source.name()),
            );
        }
        let mut files = Vec::new();
        for (file, spots) in spots {
            let (before, mut text, mut copied) =
                (self.files[file].source.clone(), String::new(), 0);
            for (span, form) in spots.into_values() {
                let written = before
                    .text()
                    .get(span.range())
                    .and_then(|json| serde_json::from_str::<String>(json).ok());
                let rewritten = written.as_ref().map(|written| {
                    form.rewrite(written, &mut |name| (normalize(name) == old).then(|| new.into()))
                });
                let Some(rewritten) =
                    rewritten.filter(|rewritten| Some(rewritten) != written.as_ref())
                else {
                    let message = format!(
                        "a node uses {} without naming it, such as through a field's default",
                        quote(old)
                    );
                    let error = Diagnostic::error("cannot-rename", message)
                        .with_help("write the name in the field first");
                    problems.push(error.at(&before, span));
                    continue;
                };
                text += &before.text()[copied..span.start()];
                text += &serde_json::Value::from(rewritten).to_string();
                copied = span.range().end;
            }
            text += &before.text()[copied..];
            files.push(FileEdit { path: self.files[file].path.clone(), before, text });
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        if problems.has_errors() { Err(problems) } else { Ok(Rename { files, warnings: problems }) }
    }
}

fn check_new_name(old: &str, new: &str) -> Result<(), Diagnostic> {
    let problem = match new {
        _ if new == old => "is the same as the old one",
        _ if new.trim().is_empty() => "is empty",
        _ if new != new.trim() => "begins or ends with a space",
        // A Log's message could not name it.
        _ if new.contains(|c: char| c.is_control() || matches!(c, '{' | '}')) => {
            "has a brace or a control character"
        }
        _ => return Ok(()),
    };
    Err(Diagnostic::error("cannot-rename", format!("the new name {} {problem}", quote(new))))
}
