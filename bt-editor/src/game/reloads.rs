//! Tracks which of the game's trees are outdated by a save, and what replaces them.

use std::collections::BTreeSet;

use bt_core::meta::Flow;
use bt_core::{Library, Tree};

use crate::catalog::Catalog;
use crate::folder::Folder;

/// A tree that was recompiled after a save.
pub(crate) struct Fresh {
    path: String,
    index: usize,
    is_alone_in_file: bool,
    tree: Tree,
}

#[derive(Default)]
pub(crate) struct Reloads {
    fresh: Vec<Fresh>,
    /// The game's outdated trees, each with the index of its replacement. They are kept because the
    /// game may create more agents from them.
    outdated: Vec<(Tree, usize)>,
    /// The other trees seen in the round after a save, each with its replacement if it has one.
    met: Vec<(Tree, Option<usize>)>,
    /// Set for the round after a save. Only then is an unknown tree sure to be older than the save;
    /// later, the game may have loaded a newer one itself.
    has_news: bool,
}

/// Recompiles the trees that include the saved files, and skips those with errors.
pub(crate) fn recompile(saved: &[String], catalog: &Catalog, mut library: Library) -> Vec<Fresh> {
    let (entries, mut fresh) = (catalog.list(), Vec::new());
    let is_saved = |file: &str| {
        catalog.folder.name_of(file.as_ref()).is_some_and(|name| saved.contains(&name))
    };
    let files =
        entries.chunk_by(|a, b| a.path == b.path).filter(|file| !catalog.is_globals(&file[0].path));
    for (entry, is_alone_in_file) in
        files.flat_map(|file| file.iter().map(|entry| (entry, file.len() == 1)))
    {
        let path = catalog.folder.root().join(&entry.path);
        let loaded = match entry.aliases.first().filter(|_| !is_alone_in_file) {
            Some(name) => library.load_named(path, name),
            None => library.load_file(path),
        };
        let Ok(tree) = loaded else { continue };
        let files: BTreeSet<_> = tree
            .nodes()
            .filter_map(|node| Some(node.place()?.source().name().to_string()))
            .collect();
        let picks = tree.nodes().any(|node| {
            node.meta().flow == Some(Flow::SubTree) && node.children().next().is_none()
        });
        if picks || saved.contains(&entry.path) || files.iter().any(|file| is_saved(file)) {
            fresh.push(Fresh {
                path: entry.path.clone(),
                index: entry.index,
                is_alone_in_file,
                tree,
            });
        }
    }
    fresh
}

impl Reloads {
    /// Publishes recompiled trees. `loaded` has the game's known trees, whether or not an agent
    /// runs them.
    pub fn publish(&mut self, trees: Vec<Fresh>, loaded: &[(Tree, Origin)]) {
        for new in trees {
            match self.fresh.iter().position(|old| old.path == new.path && old.index == new.index) {
                Some(at) => {
                    self.met.push((std::mem::replace(&mut self.fresh[at], new).tree, Some(at)))
                }
                None => self.fresh.push(new),
            }
        }
        for (tree, origin) in loaded {
            if self.outdated.iter().all(|(known, _)| !known.is_same(tree)) {
                self.outdated.extend(self.successor(tree, origin).map(|at| (tree.clone(), at)));
            }
        }
        self.has_news = true;
    }

    pub fn has_any(&self) -> bool {
        !self.fresh.is_empty()
    }

    pub fn has_news(&self) -> bool {
        self.has_news
    }

    pub fn end_round(&mut self) {
        self.has_news = false;
        self.met.clear();
    }

    /// Returns the replacement for a tree, if it is outdated.
    pub fn newer(&mut self, tree: &Tree, folder: &Folder) -> Option<&Tree> {
        let outdated = self.outdated.iter().map(|(old, at)| (old, Some(*at)));
        let met = self.met.iter().map(|(old, at)| (old, *at));
        let current = self.fresh.iter().map(|fresh| (&fresh.tree, None));
        let known =
            outdated.chain(met).chain(current).find(|(old, _)| old.is_same(tree)).map(|(_, at)| at);
        let successor = match known {
            None if self.has_news => {
                let successor = self.successor(tree, &Origin::of(tree, folder));
                match successor {
                    Some(at) => self.outdated.push((tree.clone(), at)),
                    None => self.met.push((tree.clone(), None)),
                }
                successor
            }
            known => known.flatten(),
        };
        Some(&self.fresh[successor?].tree)
    }

    fn successor(&self, tree: &Tree, origin: &Origin) -> Option<usize> {
        self.fresh.iter().position(|fresh| {
            let has_name = fresh.tree.name() == tree.name();
            match origin {
                Origin::File(path) => *path == fresh.path && (has_name || fresh.is_alone_in_file),
                Origin::Elsewhere => false,
                Origin::Memory => has_name,
            }
        })
    }
}

/// Where the game loaded a tree from.
pub(crate) enum Origin {
    /// A file in the editor's folder.
    File(String),
    /// A file outside it.
    Elsewhere,
    /// A string or code. Only the tree's name identifies it.
    Memory,
}

impl Origin {
    pub fn of(tree: &Tree, folder: &Folder) -> Origin {
        let place = tree.root().and_then(|root| root.place());
        let name = place.as_ref().map_or(tree.name(), |place| place.source().name());
        match folder.name_of_source(name) {
            Some(path) => Origin::File(path),
            None if std::path::Path::new(name).is_file() => Origin::Elsewhere,
            None => Origin::Memory,
        }
    }
}
