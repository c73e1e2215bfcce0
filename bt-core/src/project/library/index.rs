//! A set of files, indexed by the names of their trees.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::folder::stem;
use crate::base::diagnostic::Place;
use crate::base::names::fold;
use crate::compile::File;
use crate::{Diagnostic, Text};

/// How many names on either side of a misspelled one are compared with it.
const NEIGHBORS: usize = 32;

#[derive(Clone, Default)]
pub(super) struct Index {
    by_key: BTreeMap<Text, Arc<File>>,
    /// Each name of a tree, with its file's origin and key.
    names: BTreeSet<(Text, Origin, Text)>,
    hints: OnceLock<Arc<Hints>>,
    /// For a scan: why each file was skipped, by the file's stem.
    pub left_out: BTreeMap<String, Diagnostic>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    /// From memory, under a name.
    Added,
    /// From the library's files.
    Read,
}

impl Origin {
    fn of(file: &File) -> Origin {
        if file.path.is_some() { Origin::Read } else { Origin::Added }
    }
}

/// Data for the help line when a name is not found.
pub(super) struct Hints {
    /// Sorted by the folded name, and by its reverse, since one typo leaves one end of a name
    /// intact.
    orders: [Vec<(String, Hint)>; 2],
    pub syntax_error: Option<Place>,
    /// By a file's stem: each file from which no tree could be read.
    pub broken: BTreeMap<String, Arc<File>>,
}

/// A way to name a tree.
#[derive(Clone)]
pub(super) enum Hint {
    Name(Text),
    Path(Arc<File>),
}

impl Index {
    pub fn get(&self, key: &str) -> Option<&Arc<File>> {
        self.by_key.get(key)
    }

    pub fn files(&self) -> impl ExactSizeIterator<Item = &Arc<File>> {
        self.by_key.values()
    }

    pub fn insert(&mut self, file: Arc<File>) {
        self.remove(&file.key);
        self.hints.take();
        self.names.extend(
            file.names.keys().map(|name| (name.clone(), Origin::of(&file), file.key.clone())),
        );
        self.by_key.insert(file.key.clone(), file);
    }

    pub fn remove(&mut self, key: &str) {
        let Some(old) = self.by_key.remove(key) else { return };
        self.hints.take();
        for name in old.names.keys() {
            self.names.remove(&(name.clone(), Origin::of(&old), old.key.clone()));
        }
    }

    /// Returns the files that have a tree of this normalized name, and whose keys begin with `prefix`.
    pub fn named<'i>(
        &'i self,
        name: &'i str,
        origin: Origin,
        prefix: &'i str,
    ) -> impl Iterator<Item = &'i Arc<File>> {
        let from_first = self.names.range((Text::from(name), origin, Text::from(prefix))..);
        from_first
            .take_while(move |(other, from, key)| {
                (&**other, *from) == (name, origin) && key.starts_with(prefix)
            })
            .map(|(.., key)| &self.by_key[key])
    }

    pub fn hints(&self) -> &Hints {
        self.hints.get_or_init(|| Arc::new(Hints::new(self)))
    }
}

impl Hints {
    fn new(index: &Index) -> Hints {
        let mut forwards = Vec::new();
        for file in index.files() {
            let names = file.content.documents.iter().filter_map(|tree| tree.name.as_deref());
            let names = names.chain(file.path.is_none().then_some(&*file.key));
            forwards.extend(names.map(|name| (fold(name), Hint::Name(name.into()))));
            if file.path.is_some() {
                forwards.push((fold(last_part(&file.key)), Hint::Path(file.clone())));
            }
        }
        let backwards =
            forwards.iter().map(|(name, hint)| (reversed(name), hint.clone())).collect();
        let mut orders = [forwards, backwards];
        orders.iter_mut().for_each(|order| order.sort_by(|a, b| a.0.cmp(&b.0)));
        let unread = index.files().filter(|file| file.content.documents.is_empty());
        let unread: Vec<_> = unread.collect();
        let broken = unread
            .iter()
            .filter(|file| super::folder::has_tree_ending(Path::new(&*file.key)))
            .map(|file| (stem(&file.key), Arc::clone(file)))
            .collect();
        let mut problems = unread.iter().flat_map(|file| &file.content.diagnostics);
        let syntax_error = problems.find(|problem| problem.code() == "syntax");
        Hints {
            orders,
            broken,
            syntax_error: syntax_error.and_then(|error| error.place().cloned()),
        }
    }

    /// Returns a bounded number of hints, which probably include the one that `id` is a typo for.
    pub fn near(&self, id: &str) -> impl Iterator<Item = &Hint> {
        let (whole, last) = (fold(id), fold(last_part(id)));
        let mut probes = vec![(1, reversed(&last)), (0, last), (0, whole)];
        probes.dedup();
        probes.into_iter().flat_map(|(order, probe): (usize, String)| {
            let order = &self.orders[order];
            let middle = order.partition_point(|(name, _)| *name < probe);
            let around = middle.saturating_sub(NEIGHBORS)..order.len().min(middle + NEIGHBORS);
            order[around].iter().map(|(_, hint)| hint)
        })
    }
}

fn last_part(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn reversed(text: &str) -> String {
    text.chars().rev().collect()
}
