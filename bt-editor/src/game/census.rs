//! Which trees the game's agents run, so that the page can tell whether that is the file in view.

use std::collections::{BTreeSet, HashMap};

use bt_core::{Library, Tree};
use serde::Serialize;

use super::Origin;
use crate::draft::first_error;
use crate::shelf::Shelf;

/// Each tree, with how many agents run it.
#[derive(Clone, Default)]
pub(crate) struct Census {
    trees: Vec<(Tree, usize)>,
    /// Their indexes, by the address of the tree's name, since a game may compile one file many times.
    by_name: HashMap<usize, Vec<usize>>,
    /// Agents of one tree tend to come in a row.
    last: usize,
}

/// How the game stands to one file.
#[derive(Default, Serialize)]
pub(crate) struct Usage {
    /// How many agents run the file as it is on disk, and how many another version of it.
    current: usize,
    outdated: usize,
    /// Why those cannot be given the one on disk.
    errors: Vec<String>,
}

impl Census {
    pub fn count(&mut self, tree: &Tree) {
        let is_it =
            |index: &usize| self.trees.get(*index).is_some_and(|(known, _)| known.is_same(tree));
        if !is_it(&self.last) {
            let alike = self.by_name.entry(tree.name().as_ptr().addr()).or_default();
            self.last = alike.iter().copied().find(is_it).unwrap_or(self.trees.len());
            if self.last == self.trees.len() {
                alike.push(self.last);
                self.trees.push((tree.clone(), 0));
            }
        }
        self.trees[self.last].1 += 1;
    }

    /// `library` is only called for if an agent is outdated.
    pub fn usage_of(&self, name: &str, shelf: &Shelf, library: impl Fn() -> Library) -> Usage {
        let on_disk = shelf.read(name).ok().and_then(|stored| stored.source.ok());
        let (mut usage, mut is_file, mut tops) =
            (Usage::default(), HashMap::new(), BTreeSet::new());
        for (tree, count) in &self.trees {
            let place = tree.nodes().filter_map(|node| node.place()).find(|place| {
                let source = place.source().name();
                let resolve = || shelf.folder.name_of_source(source).is_some_and(|own| own == name);
                *is_file.entry(source.to_string()).or_insert_with(resolve)
            });
            match (place, &on_disk) {
                (None, _) => {}
                (Some(place), Some(now)) if place.source().text() == now.text() => {
                    usage.current += count
                }
                _ => {
                    usage.outdated += count;
                    if let Origin::File(top) = Origin::of(tree, &shelf.folder) {
                        tops.insert(top);
                    }
                }
            }
        }
        for top in tops {
            if let Err(problems) = library().load_file(shelf.folder.root().join(&top)) {
                usage.errors.push(format!("{top}: {}", first_error(&problems)));
            }
        }
        usage
    }
}
