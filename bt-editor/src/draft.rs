//! Files as the page has them, saved or not, and what the library makes of them.

use std::sync::Arc;

use bt_core::diagnostic::Source;
use bt_core::document::TreeFile;
use bt_core::json::Json;
use bt_core::{Diagnostics, Library, Tree};
use serde::Deserialize;

use crate::globals;
use crate::refusal::{Answer, Refusal};
use crate::shelf::Shelf;

/// The tree in view, and the other unsaved files, which it may depend on.
#[derive(Deserialize)]
pub(crate) struct Drafts {
    pub draft: Draft,
    #[serde(default)]
    pub others: Vec<Draft>,
}

#[derive(Deserialize)]
pub(crate) struct Draft {
    pub path: String,
    #[serde(default)]
    pub index: usize,
    /// What a save would write.
    text: String,
}

impl Draft {
    /// Returns its JSON in the standard spelling.
    pub fn json(&self, shelf: &Shelf, library: &Library) -> Answer<Json> {
        let json = shelf.standard_tree(&self.path, &self.source(shelf), library.registry());
        json.map_err(|problems| Refusal::new(first_error(&problems)))
    }

    fn source(&self, shelf: &Shelf) -> Arc<Source> {
        Source::new(shelf.folder.root().join(&self.path).to_string_lossy(), &self.text)
    }

    /// Makes it stand in for its file.
    fn add_to(&self, library: &mut Library, shelf: &Shelf) {
        let source = self.source(shelf);
        if shelf.is_globals(&self.path) {
            library.set_globals(globals::read(&source, library.limits()).0);
            return;
        }
        let mut file = TreeFile::read(&source, library.limits());
        let listed = shelf.entry(&self.path, self.index);
        for document in &mut file.documents {
            match &listed {
                // Other trees know an imported one by its ids too.
                Some(entry) if entry.imported => document.aliases.extend(entry.aliases.clone()),
                _ => document.aliases.extend(shelf.assets.aliases(&self.path)),
            }
        }
        match self.index {
            0 => library.add(&self.path, file),
            index => library.add(&format!("{}#{index}", self.path), file),
        };
    }
}

pub(crate) fn first_error(problems: &Diagnostics) -> String {
    problems
        .iter()
        .find(|problem| problem.is_error())
        .map(|error| error.message().into())
        .unwrap_or_default()
}

impl Drafts {
    /// Loads the draft into `library`, where the drafts stand in for their files.
    pub fn load(
        &self,
        shelf: &Shelf,
        library: &mut Library,
    ) -> (Arc<Source>, Result<Tree, Diagnostics>) {
        for draft in self.others.iter().chain([&self.draft]) {
            draft.add_to(library, shelf);
        }
        let source = self.draft.source(shelf);
        let tree = library.load(TreeFile::read(&source, library.limits()));
        (source, tree)
    }

    /// Returns the draft's errors and warnings, and the text that they point into.
    pub fn check(&self, shelf: &Shelf, library: &mut Library) -> (Arc<Source>, Diagnostics) {
        if shelf.is_globals(&self.draft.path) {
            let source = self.draft.source(shelf);
            let (declared, problems) = globals::read(&source, library.limits());
            library.set_globals(declared);
            return (source, problems);
        }
        let (source, tree) = self.load(shelf, library);
        (source, tree.map_or_else(|problems| problems, |tree| tree.warnings().clone()))
    }
}
