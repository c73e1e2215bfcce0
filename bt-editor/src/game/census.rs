//! Counts the trees that the game's agents run, so that the page can compare them with the open
//! file.

use std::collections::{BTreeSet, HashMap};

use bt_core::{Library, Tree};
use serde::Serialize;

use super::Origin;
use crate::catalog::Catalog;
use crate::draft::first_error;

/// Each tree, with how many agents run it.
#[derive(Clone, Default)]
pub(crate) struct Census {
    trees: Vec<(Tree, usize)>,
    /// Indexes into `trees` by the address of the tree's name. A game may compile one file many
    /// times.
    by_name: HashMap<usize, Vec<usize>>,
    /// The last match. Consecutive agents usually run the same tree.
    last: usize,
}

/// How the game's agents use one file.
#[derive(Default, Serialize)]
pub(crate) struct Usage {
    /// The number of agents that run the file as it is on disk, and that run another version.
    current: usize,
    outdated: usize,
    /// The errors that prevent the outdated agents from being reloaded.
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

    /// Returns how the agents use a file. `library` is called only if an agent is outdated.
    pub fn usage_of(&self, name: &str, catalog: &Catalog, library: impl Fn() -> Library) -> Usage {
        let on_disk = catalog.read(name).ok().and_then(|stored| stored.source.ok());
        let (mut usage, mut is_file, mut tops) =
            (Usage::default(), HashMap::new(), BTreeSet::new());
        for (tree, count) in &self.trees {
            let place = tree.nodes().filter_map(|node| node.place()).find(|place| {
                let source = place.source().name();
                let resolve =
                    || catalog.folder.name_of_source(source).is_some_and(|own| own == name);
                *is_file.entry(source.to_string()).or_insert_with(resolve)
            });
            match (place, &on_disk) {
                (None, _) => {}
                (Some(place), Some(now)) if place.source().text() == now.text() => {
                    usage.current += count
                }
                _ => {
                    usage.outdated += count;
                    if let Origin::File(top) = Origin::of(tree, &catalog.folder) {
                        tops.insert(top);
                    }
                }
            }
        }
        for top in tops {
            if let Err(problems) = library().load_file(catalog.folder.root().join(&top)) {
                usage.errors.push(format!("{top}: {}", first_error(&problems)));
            }
        }
        usage
    }
}
