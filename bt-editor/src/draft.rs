//! Files as the page has them, saved or not, and what the library makes of them.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use bt_core::diagnostic::{Severity, Source};
use bt_core::document::TreeFile;
use bt_core::json::Json;
use bt_core::{Diagnostic, Diagnostics, Library, Tree};
use serde::Deserialize;

use crate::globals;
use crate::overlay::Overlay;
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

    pub fn is_imported(&self, shelf: &Shelf) -> bool {
        shelf.entry(&self.path, self.index).is_some_and(|entry| entry.imported)
    }

    /// An imported tree's draft is native text for a part of its file, so it is added under its ids.
    fn add_imported(&self, library: &mut Library, shelf: &Shelf) -> TreeFile {
        let mut file = TreeFile::read(&self.source(shelf), library.limits());
        let aliases = shelf.entry(&self.path, self.index).map(|entry| entry.aliases);
        for document in &mut file.documents {
            document.aliases.extend(aliases.iter().flatten().cloned());
        }
        library.add(&format!("{}#{}", self.path, self.index), file.clone());
        file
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
    /// Has the library read these drafts in place of their files.
    pub fn overlay<'d>(
        drafts: impl IntoIterator<Item = &'d Draft>,
        shelf: &Shelf,
        library: &mut Library,
    ) {
        let mut texts = HashMap::new();
        for draft in drafts {
            if shelf.is_globals(&draft.path) {
                library.set_globals(globals::read(&draft.source(shelf), library.limits()).0);
            }
            texts.extend(
                shelf.folder.resolve(&draft.path).ok().map(|path| (path, draft.text.clone())),
            );
        }
        library.set_files(Overlay::files(texts));
    }

    /// Loads the draft as the `bt` command would once all the drafts are saved.
    pub fn load(
        &self,
        shelf: &Shelf,
        library: &mut Library,
    ) -> (Arc<Source>, Result<Tree, Diagnostics>) {
        self.load_in(&shelf.library_folder(&self.draft.path), shelf, library)
    }

    fn load_in(
        &self,
        folder: &Path,
        shelf: &Shelf,
        library: &mut Library,
    ) -> (Arc<Source>, Result<Tree, Diagnostics>) {
        let all = self.others.iter().chain([&self.draft]);
        let (imported, native): (Vec<_>, Vec<_>) = all.partition(|draft| draft.is_imported(shelf));
        Drafts::overlay(native, shelf, library.set_folder(folder));
        shelf.assets.update(library, shelf);
        let last_added =
            imported.iter().map(|draft| draft.add_imported(library, shelf)).reduce(|_, last| last);
        let source = self.draft.source(shelf);
        let tree = match last_added.filter(|_| self.draft.is_imported(shelf)) {
            Some(file) => library.load(file),
            None => shelf.folder.resolve(&self.draft.path).map_or_else(
                |refusal| Err(Diagnostic::error("unreadable-file", refusal.message).into()),
                |_| library.load_file(source.name()),
            ),
        };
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
        let mut alone = library.clone();
        let (source, tree) = self.load(shelf, library);
        let mut problems = match tree {
            Ok(tree) => tree.warnings().clone(),
            Err(problems) => return (source, problems),
        };
        // Without a project file, a command that is given one tree looks only beside it.
        if let Some((beside, _)) = self.draft.path.rsplit_once('/')
            && shelf.is_loose(&self.draft.path)
            && let Err(errors) =
                self.load_in(&shelf.folder.root().join(beside), shelf, &mut alone).1
        {
            let help = "`bt run` and `bt test` look only in this tree's folder; to have them look in all, run `bt init` in the editor's";
            for error in errors.iter().filter(|problem| problem.is_error()) {
                problems.push(error.clone().with_severity(Severity::Warning).with_help(help));
            }
        }
        (source, problems)
    }
}
