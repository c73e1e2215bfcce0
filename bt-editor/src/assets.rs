//! Tracks the files that an engine loaded itself and added to the library from memory.

use std::collections::{BTreeMap, BTreeSet};
use std::iter;
use std::path::Path;

use bt_core::document::TreeFile;
use bt_core::{Library, Tree};

use crate::catalog::{Catalog, names_of_file};
use crate::folder::Folder;

/// Maps a file's name in the folder to the engine's name for it.
pub(crate) struct Assets(BTreeMap<String, String>);

impl Assets {
    pub fn of(library: &Library, folder: &Folder) -> Assets {
        let places = library.trees().flat_map(Tree::nodes).filter_map(|node| node.place());
        let sources: BTreeSet<_> = places.map(|place| place.source().name().to_string()).collect();
        let added = sources.into_iter().filter(|source| !Path::new(source).exists());
        Assets(added.filter_map(|source| Some((folder.name_of_source(&source)?, source))).collect())
    }

    /// Returns every name that a SubTree can use for a file.
    fn aliases<'a>(&'a self, name: &'a str) -> impl Iterator<Item = String> {
        let asset = self.0.get(name).map(String::as_str);
        let tails = iter::successors(asset, |rest| Some(rest.split_once('/')?.1));
        tails.chain([name]).flat_map(names_of_file)
    }

    /// Removes the library's copies, which would take precedence over the files on disk.
    pub fn remove_from(&self, library: &mut Library) {
        for asset in self.0.values() {
            library.remove(asset).remove(&format!("/{asset}"));
        }
    }

    /// Replaces the library's copies with the files' current content. Outside a project, an engine
    /// resolves more names than the library does, so the files are added under all their aliases.
    pub fn update(&self, library: &mut Library, catalog: &Catalog) {
        self.remove_from(library);
        for name in self.0.keys().filter(|name| catalog.project_folder(name).is_none()) {
            let path = catalog.folder.root().join(name);
            let Ok(source) = library.files().read(&path, library.limits()) else { continue };
            let mut file = TreeFile::read(&source, library.limits());
            if let Some(document) = file.documents.get_mut(file.selected) {
                document.aliases.extend(self.aliases(name));
            }
            library.add(name, file);
        }
    }
}
