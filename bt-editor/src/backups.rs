//! Backups of unsaved edits, which survive closing the page or the server.

use std::collections::HashMap;
use std::io;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::digest::digest;
use crate::store::Store;

const PREFIX: &str = "unsaved-1-";
/// A page counts as closed after this long without a request. A hidden tab may poll only once a
/// minute.
pub(crate) const LEASE: Duration = Duration::from_secs(90);

/// Identifies a backup by its page and its tree.
#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Owner {
    page: String,
    /// Pages in the same browser can check among themselves which are still open.
    browser: String,
    path: String,
    index: usize,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct Edits {
    /// The version of the file that was edited, and its text.
    version: String,
    base: String,
    text: String,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct Backup {
    pub owner: Owner,
    /// `None` once the edits are saved or discarded.
    pub edits: Option<Edits>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Listed {
    owner: Owner,
    is_open: bool,
}

pub(crate) struct Backups {
    store: Store,
    /// Caches each record's owner, so that a listing does not read the edits again.
    owners: HashMap<String, Owner>,
    heard: HashMap<String, Instant>,
}

impl Owner {
    fn record(&self) -> String {
        format!("{PREFIX}{}.json", digest(json!([self.page, self.path, self.index]).to_string()))
    }
}

impl Backups {
    pub fn new(store: Store) -> Backups {
        Backups { store, owners: HashMap::new(), heard: HashMap::new() }
    }

    pub fn put(&self, backup: &Backup) -> io::Result<()> {
        let name = backup.owner.record();
        if backup.edits.is_some() {
            self.store.write(&name, backup)
        } else {
            self.store.remove(&name)
        }
    }

    pub fn get(&self, owner: &Owner) -> Option<Edits> {
        self.store.read::<Backup>(&owner.record())?.edits
    }

    /// Returns the backups of all other pages, and marks `page` as open.
    pub fn list_for(&mut self, page: &str) -> Vec<Listed> {
        self.heard.retain(|_, at| at.elapsed() < LEASE);
        self.heard.insert(page.into(), Instant::now());
        let mut known = std::mem::take(&mut self.owners);
        for name in self.store.names().into_iter().filter(|name| name.starts_with(PREFIX)) {
            let owner =
                known.remove(&name).or_else(|| Some(self.store.read::<Backup>(&name)?.owner));
            self.owners.extend(owner.map(|owner| (name, owner)));
        }
        // A copy under another name could be neither recovered nor discarded.
        let named = self.owners.iter().filter(|(name, owner)| **name == owner.record());
        let mut others: Vec<_> =
            named.map(|(_, owner)| owner).filter(|owner| owner.page != page).collect();
        others.sort_by_key(|owner| (&owner.path, owner.index, &owner.page));
        let list = |owner: &Owner| Listed {
            owner: owner.clone(),
            is_open: self.heard.contains_key(&owner.page),
        };
        others.into_iter().map(list).collect()
    }

    pub fn close_page(&mut self, page: &str) {
        self.heard.remove(page);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The file never changes, and neither does its name.
    #[test]
    fn a_backup_of_version_1_is_found_and_read() {
        let golden = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/golden/state");
        let mut backups = Backups::new(Store::in_directory(golden.as_ref()));
        let [listed] = &backups.list_for("another page")[..] else { panic!("expected one backup") };
        assert_eq!((&*listed.owner.path, listed.owner.index), ("ai/guard.bt.json", 0));
        let edits = backups.get(&listed.owner).unwrap();
        assert_eq!(
            [edits.base, edits.text],
            [r#"{ "root": null }"#, r#"{ "root": { "type": "Idle" } }"#]
        );
    }

    #[test]
    fn a_copy_of_a_backups_file_is_not_offered() {
        let state = tempfile::tempdir().unwrap();
        let mut backups = Backups::new(Store::in_directory(state.path()));
        let owner = Owner { page: "p".into(), browser: "b".into(), path: "a".into(), index: 0 };
        let edits = Edits { version: "1".into(), base: "{}".into(), text: "{ }".into() };
        let backup = Backup { owner, edits: Some(edits) };
        backups.put(&backup).unwrap();
        backups.store.write("unsaved-1-copy.json", &backup).unwrap();
        assert_eq!(backups.list_for("another page").len(), 1);
        backups.put(&Backup { edits: None, ..backup }).unwrap();
        assert_eq!(backups.list_for("another page").len(), 0);
    }
}
