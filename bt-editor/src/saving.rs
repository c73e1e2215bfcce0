//! Writes, moves and deletes files, without overwriting changes that the page has not seen.

use std::fs;
use std::path::Path;

use bt_core::diagnostic::Source;
use bt_core::json::Json;
use bt_core::names::quote;
use serde::{Deserialize, Serialize};

use crate::catalog::{
    Catalog, Entry, NATIVE_ENDING, SCENARIO_ENDING, ends_with, has_tree_ending, may_hold_trees,
};
use crate::digest::digest;
use crate::draft::first_error;
use crate::refusal::{Answer, Refusal};
use crate::writing::write_atomically;

/// Where to write, and what may be replaced.
#[derive(Deserialize)]
pub(crate) struct Target {
    pub path: String,
    /// The version on disk that may be replaced. Without one, only a new file is written.
    base: Option<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Outcome {
    Saved {
        file: Option<Entry>,
    },
    Conflict(Conflict),
    /// Nothing was written, but a write with this `base` would succeed.
    Possible {
        base: Option<String>,
    },
}

/// How the disk differs from what the page expected.
#[derive(Serialize)]
#[serde(tag = "conflict", rename_all = "camelCase")]
pub(crate) enum Conflict {
    Exists { version: String },
    Changed { version: String },
    Deleted,
}

impl Target {
    fn conflict_with(&self, on_disk: Option<&[u8]>) -> Option<Outcome> {
        Some(Outcome::Conflict(match (&self.base, on_disk.map(digest)) {
            (base, version) if *base == version => return None,
            (_, None) => Conflict::Deleted,
            (Some(_), Some(version)) => Conflict::Changed { version },
            (None, Some(version)) => Conflict::Exists { version },
        }))
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Answer<()> {
        write_atomically(path, bytes)
            .map_err(|error| Refusal::new(format!("Cannot save {}: {error}.", quote(&self.path))))
    }
}

fn wrong_name(name: &str, ending: &str) -> Refusal {
    Refusal::forbidden(format!("Cannot save as {}: the name must end in {ending}.", quote(name)))
}

/// Writes a tree, or the globals.
pub(crate) fn save_text(catalog: &Catalog, target: &Target, text: &str) -> Answer<Outcome> {
    let (name, path) = (&target.path, catalog.folder.resolve_new(&target.path, None)?);
    if let Err(problems) = catalog.parse_editable(name, &Source::new(name, text)) {
        let why = first_error(&problems);
        return Err(Refusal::new(format!(
            "Cannot save, because the file could not be opened again: {why}."
        )));
    }
    let old = if path.exists() {
        if catalog.read(name)?.is_imported() {
            let message =
                format!("{} is in another tool's format. Choose a new name.", quote(name));
            return Err(Refusal::forbidden(message));
        }
        Some(catalog.bytes(&path, name)?)
    } else if ends_with(&path, NATIVE_ENDING) || catalog.is_globals(name) {
        None
    } else {
        return Err(wrong_name(name, NATIVE_ENDING));
    };
    if let Some(conflict) = target.conflict_with(old.as_deref()) {
        return Ok(conflict);
    }
    // A file keeps its encoding and its byte-order mark.
    let old = old.and_then(|bytes| Source::decode(name, bytes).ok());
    target.write(&path, &old.map_or_else(|| text.into(), |old| old.encode(text)))?;
    Ok(Outcome::Saved { file: catalog.read(name)?.entries(name).pop() })
}

/// Returns what saving a scenario would do, without writing it.
pub(crate) fn check_scenario(catalog: &Catalog, target: &Target) -> Answer<Outcome> {
    let path = catalog.folder.resolve_new(&target.path, None)?;
    if !ends_with(&path, SCENARIO_ENDING) {
        return Err(wrong_name(&target.path, SCENARIO_ENDING));
    }
    let old = path.exists().then(|| catalog.bytes(&path, &target.path)).transpose()?;
    let conflict = target.conflict_with(old.as_deref());
    Ok(conflict.unwrap_or_else(|| Outcome::Possible { base: target.base.clone() }))
}

pub(crate) fn save_scenario(
    catalog: &Catalog,
    target: &Target,
    scenario: &Json,
) -> Answer<Outcome> {
    if let conflict @ Outcome::Conflict(_) = check_scenario(catalog, target)? {
        return Ok(conflict);
    }
    let path = catalog.folder.resolve_new(&target.path, None)?;
    target.write(&path, format!("{scenario:#}\n").as_bytes())?;
    Ok(Outcome::Saved { file: None })
}

/// Renames a tree file. The new name must not be taken.
pub(crate) fn move_tree(catalog: &Catalog, from: &str, to: &str) -> Answer<()> {
    let (source, target) = (own_path(catalog, from)?, catalog.folder.resolve_new(to, Some(from))?);
    let keeps_plain_ending = !has_tree_ending(&source) && may_hold_trees(&target);
    if !has_tree_ending(&target) && !keeps_plain_ending {
        return Err(wrong_name(to, NATIVE_ENDING));
    }
    // If the file system ignores letter case, a name that differs only in case is the same file.
    if target.exists() && (target != source || from == to) {
        return Err(Refusal::new(format!("{} already exists.", quote(to))));
    }
    let target = catalog.folder.root().join(to);
    let made = target.parent().map_or(Ok(()), fs::create_dir_all);
    made.and_then(|()| bt_core::rename_file(&source, &target))
        .map_err(|error| Refusal::new(format!("Cannot rename {}: {error}.", quote(from))))
}

/// Deletes a tree file, if it is still the version that the page knows.
pub(crate) fn delete_tree(catalog: &Catalog, target: &Target) -> Answer<()> {
    let (name, path) = (&target.path, own_path(catalog, &target.path)?);
    if target.conflict_with(Some(&catalog.bytes(&path, name)?)).is_some() {
        return Err(Refusal::new(format!(
            "{} has just changed, and was not deleted.",
            quote(name)
        )));
    }
    fs::remove_file(path)
        .map_err(|error| Refusal::new(format!("Cannot delete {}: {error}.", quote(name))))
}

/// Returns the path of a tree file, without following it if it is a link.
fn own_path(catalog: &Catalog, name: &str) -> Answer<std::path::PathBuf> {
    catalog.read(name)?;
    if catalog.is_globals(name) {
        return Err(Refusal::forbidden(
            "The globals file cannot be renamed or deleted, because the game loads it by name.",
        ));
    }
    Ok(catalog.folder.root().join(name))
}
