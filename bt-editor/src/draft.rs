//! Loads and checks drafts, which are the page's current text of a file, saved or not.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use bt_core::diagnostic::{Severity, Source};
use bt_core::document::TreeFile;
use bt_core::json::Json;
use bt_core::{Diagnostic, Diagnostics, Library, Tree};
use serde::Deserialize;

use crate::catalog::Catalog;
use crate::globals;
use crate::overlay::Overlay;
use crate::refusal::{Answer, Refusal};

/// The open tree, and the other unsaved files that it may depend on.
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
    /// The text that a save would write.
    text: String,
}

impl Draft {
    /// Returns its JSON in the standard spelling.
    pub fn json(&self, catalog: &Catalog, library: &Library) -> Answer<Json> {
        let json = catalog.standard_tree(&self.path, &self.source(catalog), library.registry());
        json.map_err(|problems| Refusal::new(first_error(&problems)))
    }

    fn source(&self, catalog: &Catalog) -> Arc<Source> {
        Source::new(catalog.folder.root().join(&self.path).to_string_lossy(), &self.text)
    }

    pub fn is_imported(&self, catalog: &Catalog) -> bool {
        catalog.entry(&self.path, self.index).is_some_and(|entry| entry.imported)
    }

    /// Adds an imported tree's draft under its aliases. It covers only a part of its file, so it
    /// cannot replace that file.
    fn add_imported(&self, library: &mut Library, catalog: &Catalog) -> TreeFile {
        let mut file = TreeFile::read(&self.source(catalog), library.limits());
        let aliases = catalog.entry(&self.path, self.index).map(|entry| entry.aliases);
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
    /// Makes the library read these drafts instead of their files.
    pub fn overlay<'d>(
        drafts: impl IntoIterator<Item = &'d Draft>,
        catalog: &Catalog,
        library: &mut Library,
    ) {
        let mut texts = HashMap::new();
        for draft in drafts {
            if catalog.is_globals(&draft.path) {
                library.set_globals(globals::read(&draft.source(catalog), library.limits()).0);
            }
            texts.extend(
                catalog.folder.resolve(&draft.path).ok().map(|path| (path, draft.text.clone())),
            );
        }
        library.set_files(Overlay::files(texts));
    }

    /// Loads the draft as the `bt` command would once all the drafts are saved.
    pub fn load(
        &self,
        catalog: &Catalog,
        library: &mut Library,
    ) -> (Arc<Source>, Result<Tree, Diagnostics>) {
        self.load_in(&catalog.library_folder(&self.draft.path), catalog, library)
    }

    fn load_in(
        &self,
        folder: &Path,
        catalog: &Catalog,
        library: &mut Library,
    ) -> (Arc<Source>, Result<Tree, Diagnostics>) {
        let all = self.others.iter().chain([&self.draft]);
        let (imported, native): (Vec<_>, Vec<_>) =
            all.partition(|draft| draft.is_imported(catalog));
        Drafts::overlay(native, catalog, library.set_folder(folder));
        catalog.assets.update(library, catalog);
        let last_added = imported
            .iter()
            .map(|draft| draft.add_imported(library, catalog))
            .reduce(|_, last| last);
        let source = self.draft.source(catalog);
        let tree = match last_added.filter(|_| self.draft.is_imported(catalog)) {
            Some(file) => library.load(file),
            None => catalog.folder.resolve(&self.draft.path).map_or_else(
                |refusal| Err(Diagnostic::error("unreadable-file", refusal.message).into()),
                |_| library.load_file(source.name()),
            ),
        };
        (source, tree)
    }

    /// Returns the draft's errors and warnings, and the text that they point into.
    pub fn check(&self, catalog: &Catalog, library: &mut Library) -> (Arc<Source>, Diagnostics) {
        if catalog.is_globals(&self.draft.path) {
            let source = self.draft.source(catalog);
            let (declared, problems) = globals::read(&source, library.limits());
            library.set_globals(declared);
            return (source, problems);
        }
        let mut alone = library.clone();
        let (source, tree) = self.load(catalog, library);
        let mut problems = match tree {
            Ok(tree) => tree.warnings().clone(),
            Err(problems) => return (source, problems),
        };
        // Without a project file, `bt run` looks for subtrees only in the tree's own folder.
        if let Some((beside, _)) = self.draft.path.rsplit_once('/')
            && catalog.is_loose(&self.draft.path)
            && let Err(errors) =
                self.load_in(&catalog.folder.root().join(beside), catalog, &mut alone).1
        {
            let help = "`bt run` and `bt test` look only in this tree's folder; to make them search every folder, run `bt init` in the editor's folder";
            for error in errors.iter().filter(|problem| problem.is_error()) {
                problems.push(error.clone().with_severity(Severity::Warning).with_help(help));
            }
        }
        (source, problems)
    }
}
