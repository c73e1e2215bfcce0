//! Writes trees and scenarios, and loses nothing on disk unasked.

use std::path::Path;

use bt_core::Library;
use bt_core::diagnostic::Source;
use bt_core::document::TreeFile;
use bt_core::json::Json;
use bt_core::names::quote;
use serde::{Deserialize, Serialize};

use crate::draft::first_error;
use crate::folder::write_atomically;
use crate::patch::{is_same, lost_comments, rewrite};
use crate::refusal::{Answer, Refusal};
use crate::shelf::{self, Entry, NATIVE_ENDING, SCENARIO_ENDING, Shelf, ends_with, version_of};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Where to write, and what the user has agreed to lose.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Target {
    pub path: String,
    /// The version on disk that may be replaced. Without one, only a new file is written.
    base: Option<String>,
    #[serde(default)]
    drop_comments: bool,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Outcome {
    Saved { file: Option<Entry> },
    Conflict(Conflict),
}

/// What the user must agree to first.
#[derive(Serialize)]
#[serde(tag = "conflict", rename_all = "camelCase")]
pub(crate) enum Conflict {
    Exists { version: String },
    Changed { version: String },
    Comments { comments: Vec<String> },
}

impl Target {
    fn conflict_with(&self, version: String) -> Option<Outcome> {
        match &self.base {
            Some(base) if *base == version => None,
            Some(_) => Some(Outcome::Conflict(Conflict::Changed { version })),
            None => Some(Outcome::Conflict(Conflict::Exists { version })),
        }
    }

    fn write(&self, path: &Path, text: &str) -> Answer<()> {
        write_atomically(path, text.as_bytes())
            .map_err(|error| Refusal::new(format!("Cannot save {}: {error}.", quote(&self.path))))
    }

    fn wrong_name(&self, ending: &str) -> Refusal {
        Refusal::forbidden(format!(
            "Cannot save as {}: the name must end in {ending}.",
            quote(&self.path)
        ))
    }
}

pub(crate) fn save_tree(
    shelf: &Shelf,
    library: &Library,
    target: &Target,
    tree: &Json,
) -> Answer<Outcome> {
    let path = shelf.folder.resolve(&target.path)?;
    let mut text = format!("{tree:#}\n");
    let read_back = TreeFile::read(&Source::new(&target.path, &text), library.limits());
    if read_back.documents.is_empty() {
        let why = first_error(&read_back.diagnostics);
        return Err(Refusal::new(format!("This tree could not be opened again: {why}.")));
    }
    if path.exists() {
        let stored = shelf.read(&target.path)?;
        if stored.is_imported() {
            let message =
                format!("{} is in another tool's format. Choose a new name.", quote(&target.path));
            return Err(Refusal::forbidden(message));
        }
        if let Some(conflict) = target.conflict_with(stored.version.clone()) {
            return Ok(conflict);
        }
        let old_text = stored.source.as_ref().map_or("", |source| source.text());
        if let Ok((old, _)) = stored.editable(0, library) {
            text = patched(old_text, &old, tree, library).unwrap_or(text);
        }
        let comments = lost_comments(old_text, &text);
        if !comments.is_empty() && !target.drop_comments {
            return Ok(Outcome::Conflict(Conflict::Comments { comments }));
        }
        if shelf.bytes(&path, &target.path)?.starts_with(BYTE_ORDER_MARK.as_bytes()) {
            text.insert_str(0, BYTE_ORDER_MARK);
        }
    } else if !ends_with(&path, NATIVE_ENDING) {
        return Err(target.wrong_name(NATIVE_ENDING));
    }
    target.write(&path, &text)?;
    Ok(Outcome::Saved { file: shelf.read(&target.path)?.entries(&target.path).pop() })
}

/// The old text with the edits in it, if that reads back as the new tree.
fn patched(old_text: &str, old: &Json, tree: &Json, library: &Library) -> Option<String> {
    let text = rewrite(old_text, old, tree);
    let (mut read, mut meant) =
        (shelf::parse(&Source::new("", &text), library.limits()).ok()?, tree.clone());
    for json in [&mut read, &mut meant] {
        crate::spelling::standardize(json, library.registry());
    }
    is_same(&read, &meant).then_some(text)
}

pub(crate) fn save_scenario(shelf: &Shelf, target: &Target, scenario: &Json) -> Answer<Outcome> {
    let path = shelf.folder.resolve(&target.path)?;
    if !ends_with(&path, SCENARIO_ENDING) {
        return Err(target.wrong_name(SCENARIO_ENDING));
    }
    if path.exists()
        && let Some(conflict) = target.conflict_with(version_of(&shelf.bytes(&path, &target.path)?))
    {
        return Ok(conflict);
    }
    target.write(&path, &format!("{scenario:#}\n"))?;
    Ok(Outcome::Saved { file: None })
}
