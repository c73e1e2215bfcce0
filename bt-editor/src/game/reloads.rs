//! Which of the game's trees a save has outdated, and by what.

use std::collections::BTreeSet;

use bt_core::meta::Flow;
use bt_core::{Library, Tree};

use crate::folder::Folder;
use crate::shelf::Shelf;

/// A tree as its file has it after a save.
pub(crate) struct Fresh {
    path: String,
    index: usize,
    is_alone_in_file: bool,
    tree: Tree,
}

#[derive(Default)]
pub(crate) struct Reloads {
    fresh: Vec<Fresh>,
    /// The game's own trees that are outdated, each with the index of its successor. They are kept,
    /// since the game may make more agents from them.
    outdated: Vec<(Tree, usize)>,
    /// The other trees met in the round after a save, each with its successor if it has one.
    met: Vec<(Tree, Option<usize>)>,
    /// Only in the round after a save is an unknown tree older than it. Later, the game may have
    /// loaded a newer one itself.
    has_news: bool,
}

/// The trees that the saved files are part of, as far as they compile.
pub(crate) fn recompile(saved: &[String], shelf: &Shelf, mut library: Library) -> Vec<Fresh> {
    let (entries, mut fresh) = (shelf.list(), Vec::new());
    let is_saved =
        |file: &str| shelf.folder.name_of(file.as_ref()).is_some_and(|name| saved.contains(&name));
    let files =
        entries.chunk_by(|a, b| a.path == b.path).filter(|file| !shelf.is_globals(&file[0].path));
    for (entry, is_alone_in_file) in
        files.flat_map(|file| file.iter().map(|entry| (entry, file.len() == 1)))
    {
        let path = shelf.folder.root().join(&entry.path);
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
    /// `loaded` are the trees that the game is known to hold, whether or not an agent runs them now.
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

    /// What an agent of this tree should run instead.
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

/// Where the game had a tree from.
pub(crate) enum Origin {
    /// A file in the editor's folder.
    File(String),
    /// A file outside it.
    Elsewhere,
    /// Text or code, known by the tree's name alone.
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
