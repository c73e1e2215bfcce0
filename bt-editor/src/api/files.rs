//! Listing, opening, saving, moving and deleting files, and the backups of unsaved edits.

use bt_core::diagnostic::Source;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Api;
use crate::backups::{Backup, Listed};
use crate::catalog::{Entry, revision_of};
use crate::draft::first_error;
use crate::lock::lock;
use crate::refusal::{Answer, Refusal};
use crate::saving::{Outcome, Target, delete_tree, save_text};
use crate::syntax::FileSyntax;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct PageRequest {
    pub page: String,
    /// The revision of the listing that the page has.
    revision: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Listing {
    revision: String,
    /// `None` if the page has this revision.
    trees: Option<Vec<Entry>>,
    has_game: bool,
    is_project_outdated: bool,
    backups: Vec<Listed>,
}

#[derive(Deserialize)]
pub(super) struct Which {
    pub path: String,
    #[serde(default)]
    index: usize,
}

#[derive(Serialize)]
pub(super) struct Opened {
    file: Entry,
    syntax: Option<FileSyntax>,
    unreadable: Option<String>,
    /// The parts of an imported file that could not be converted.
    losses: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct Content {
    path: String,
    text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Saved {
    #[serde(flatten)]
    outcome: Outcome,
    /// If a game is attached, the last round before the save. Later rounds reflect the save.
    round: Option<u64>,
}

impl Api {
    /// Returns what a page needs to find the next run of the server.
    pub(super) fn hello(&self) -> serde_json::Value {
        let failure = self.address.remember(&self.store).err().map(|error| error.to_string());
        json!({ "secret": self.address.secret(), "folder": self.store.id, "failure": failure })
    }

    pub(super) fn listing(&self, request: PageRequest) -> Listing {
        let trees = self.catalog.list();
        let revision = revision_of(&trees);
        let has_game = lock(&self.link).has_game();
        let backups = lock(&self.backups).list_for(&request.page);
        Listing {
            trees: (revision != request.revision).then_some(trees),
            revision,
            has_game,
            is_project_outdated: self.catalog.is_project_outdated(),
            backups,
        }
    }

    pub(super) fn open(&self, Which { path, index }: Which) -> Answer<Opened> {
        let stored = self.catalog.read(&path)?;
        let mut entries = stored.entries(&path);
        let file = if index < entries.len() {
            entries.swap_remove(index)
        } else {
            return Err(Refusal::new("The file no longer holds that tree."));
        };
        let read = stored.editable(index, &self.library()).and_then(|(source, losses)| {
            Ok((self.catalog.syntax(&path, &source, self.library.registry())?, losses))
        });
        Ok(match read {
            Ok((syntax, losses)) => {
                let losses = losses.iter().map(|loss| loss.message().into()).collect();
                Opened { file, syntax: Some(syntax), unreadable: None, losses }
            }
            Err(problems) => {
                let markers =
                    stored.has_conflict_markers().then_some("It has conflict markers.\n\n");
                let unreadable =
                    Some(markers.unwrap_or_default().to_string() + &problems.render(false));
                Opened { file, syntax: None, unreadable, losses: Vec::new() }
            }
        })
    }

    /// Reads text that is not on disk, such as a backup's or the clipboard's.
    pub(super) fn parse(&self, Content { path, text }: Content) -> Answer<FileSyntax> {
        let syntax = self.catalog.syntax(&path, &Source::new(&path, text), self.library.registry());
        syntax.map_err(|problems| Refusal::new(first_error(&problems)))
    }

    pub(super) fn save(&self, target: Target, Content { text, .. }: Content) -> Answer<Saved> {
        let _saving = lock(&self.saving);
        let outcome = save_text(&self.catalog, &target, &text)?;
        let is_news = matches!(outcome, Outcome::Saved { .. })
            && !self.catalog.is_globals(&target.path)
            && lock(&self.link).has_game();
        Ok(Saved { outcome, round: is_news.then(|| self.send_to_game(&[target.path])) })
    }

    pub(super) fn delete(&self, target: Target) -> Answer<()> {
        let _saving = lock(&self.saving);
        delete_tree(&self.catalog, &target)
    }

    pub(super) fn back_up(&self, backup: Backup) -> Answer<()> {
        lock(&self.backups)
            .put(&backup)
            .map_err(|error| Refusal::new(format!("Unsaved edits cannot be backed up: {error}.")))
    }
}
