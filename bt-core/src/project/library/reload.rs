//! Recompiles the trees whose files have changed.
//!
//! A [`Job`] does the reading and compiling without the library, so it can run on another thread.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::catalog::{self, Catalog, Change};
use super::search::Search;
use super::{Library, select};
use crate::compile::{DocumentRef, File, Finder};
use crate::vm::tree::WeakTree;
use crate::{Diagnostic, Diagnostics, Reload, Text, Tree};

/// A tree that the library has returned to a caller.
#[derive(Clone)]
pub(super) struct Issued {
    pub tree: Tree,
    /// Its former versions, which agents may still run.
    earlier: Vec<WeakTree>,
    recipe: Arc<Recipe>,
}

/// The inputs that a tree was compiled from.
struct Recipe {
    document: DocumentRef,
    folder: Option<PathBuf>,
    uses: Uses,
}

#[derive(Default)]
pub(super) struct Uses {
    /// Each fixed SubTree's id, the document that contains it, and the document that it resolved
    /// to.
    subtrees: Vec<(String, DocumentRef, DocumentRef)>,
    picks_trees: bool,
}

/// Records the subtrees that the compiler looks up.
pub(super) struct Noting<'s> {
    pub search: &'s mut Search,
    pub uses: Uses,
}

impl Finder for Noting<'_> {
    fn find(&mut self, id: &str, from: &DocumentRef) -> Result<DocumentRef, Diagnostic> {
        let found = self.search.find(id, from)?;
        self.uses.subtrees.push((id.into(), from.clone(), found.clone()));
        Ok(found)
    }

    fn warning_of(&self, found: &DocumentRef) -> Option<Diagnostic> {
        self.search.warning_of(found)
    }

    fn load_candidates(&mut self) {
        self.uses.picks_trees = true;
        self.search.load_candidates();
    }
}

impl Issued {
    pub fn new(tree: Tree, document: &DocumentRef, Noting { search, uses }: Noting) -> Issued {
        let folder = search.folder.as_ref().map(|folder| folder.shown.clone());
        let recipe = Arc::new(Recipe { document: document.clone(), folder, uses });
        Issued { tree, earlier: Vec::new(), recipe }
    }

    pub fn is_in_use(&mut self) -> bool {
        self.earlier.retain(|earlier| earlier.upgrade().is_some());
        !self.earlier.is_empty() || self.tree.is_shared()
    }
}

/// The slow part of a reload.
pub(super) struct Job {
    library: Library,
    revision: u64,
    recipes: Vec<Arc<Recipe>>,
}

/// What a [`Job`] found.
#[cfg_attr(not(feature = "watch"), expect(dead_code, reason = "only a watcher checks its origin"))]
pub(super) struct Outcome {
    catalog: Arc<Catalog>,
    /// The catalog's revision when the job was made.
    revision: u64,
    renewed: Vec<Issued>,
    /// Each outdated recipe, with the index of its tree's new version.
    outdated: Vec<(Arc<Recipe>, usize)>,
    files: Vec<Change>,
    problems: Diagnostics,
}

impl Library {
    /// Rereads the library's files, and recompiles each tree in use that has changed or has a
    /// subtree that has. A tree replaced by [`Library::add`] or [`Library::load`] counts as
    /// changed.
    ///
    /// A tree that no longer loads keeps its old version. Apply the result to each agent or
    /// manager.
    ///
    /// # Examples
    /// ```
    /// use bt_core::prelude::*;
    ///
    /// let mut library = Library::new(bt_nodes::registry());
    /// library.add("order", Document::new(NodeSpec::new("Fail")));
    /// let mut agent = Agent::new(&library.load_added("order", None)?);
    ///
    /// library.add("order", Document::new(NodeSpec::new("Succeed")));
    /// library.reload().apply(&mut agent, &mut ());
    /// assert_eq!(agent.tick(0.1, &mut ()), Status::Success);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn reload(&mut self) -> Reload {
        let outcome = self.begin_reload().run();
        self.finish_reload(outcome)
    }

    pub(super) fn begin_reload(&mut self) -> Job {
        self.issued.retain_mut(Issued::is_in_use);
        let recipes = self.issued.iter().map(|issued| issued.recipe.clone()).collect();
        Job { library: self.without_trees(), revision: self.catalog.revision(), recipes }
    }

    /// Returns whether the job came from this library, and no file has been replaced since.
    #[cfg(feature = "watch")]
    pub(super) fn can_finish(&self, outcome: &Outcome) -> bool {
        Arc::ptr_eq(&self.catalog, &outcome.catalog) && self.catalog.revision() == outcome.revision
    }

    pub(super) fn finish_reload(&mut self, outcome: Outcome) -> Reload {
        let Outcome { mut renewed, outdated, files, problems, .. } = outcome;
        let mut reload = Reload::default();
        reload.problems = problems;
        let successors: HashMap<_, _> =
            outdated.iter().map(|(recipe, index)| (Arc::as_ptr(recipe), *index)).collect();
        self.issued.retain_mut(|issued| {
            let Some(index) = successors.get(&Arc::as_ptr(&issued.recipe)) else { return true };
            let new = &mut renewed[*index];
            if let Some(listed) = self.trees.get(issued.tree.key())
                && listed.is_same(&issued.tree)
            {
                self.trees.remove(issued.tree.key());
                self.trees.insert(new.tree.key().clone(), new.tree.clone());
            }
            issued.earlier.push(issued.tree.downgrade());
            let earlier = issued.earlier.iter().filter_map(WeakTree::upgrade);
            earlier.for_each(|old| reload.add_swap(old, &new.tree));
            new.earlier.append(&mut issued.earlier);
            false
        });
        self.issued.append(&mut renewed);
        let additions = self.catalog.additions();
        self.catalog.update(files);
        // A new file can change what a name means.
        if self.catalog.additions() != additions {
            self.catalog.revise();
        }
        let revision = self.catalog.revision();
        reload.has_new_subtrees = std::mem::replace(&mut self.reloaded_revision, revision)
            != revision
            && self.issued.iter().any(|issued| issued.recipe.uses.picks_trees);
        reload
    }
}

impl Job {
    pub fn run(self) -> Outcome {
        let mut outcome = Outcome {
            catalog: self.library.catalog.clone(),
            revision: self.revision,
            renewed: Vec::new(),
            outdated: Vec::new(),
            files: Vec::new(),
            problems: Diagnostics::new(),
        };
        self.library.files.scans.outdate();
        let (mut searches, mut by_document) = (BTreeMap::new(), HashMap::new());
        for recipe in &self.recipes {
            let search = searches.entry(recipe.folder.as_deref());
            let search = search.or_insert_with_key(|folder| self.library.search_in(*folder));
            let renewed = changed_document(recipe, search).and_then(|document| {
                let Some(document) = document else { return Ok(()) };
                // All loads of one document share its new version. Otherwise a game that loads a
                // tree after each edit would keep and compile one more copy each time.
                let key = (Arc::as_ptr(&document.file), document.index, &recipe.folder);
                if let Entry::Vacant(entry) = by_document.entry(key) {
                    let new = self.library.compile(&document, search)?;
                    outcome.problems.merge(new.tree.warnings());
                    entry.insert(outcome.renewed.len());
                    outcome.renewed.push(new);
                }
                outcome.outdated.push((recipe.clone(), by_document[&key]));
                Ok(())
            });
            renewed.unwrap_or_else(|problems| outcome.problems.merge(&problems));
        }
        self.collect_files(searches.into_values().collect(), &mut outcome);
        outcome
    }

    /// Collects the changes to the catalog. Dynamic subtrees read it, so broken files are kept out.
    fn collect_files(&self, mut searches: Vec<Search>, outcome: &mut Outcome) {
        let mut recipes = self.recipes.iter().chain(outcome.renewed.iter().map(|new| &new.recipe));
        let picks_trees = recipes.any(|recipe| recipe.uses.picks_trees);
        if picks_trees {
            let fresh: HashSet<Text> =
                searches.iter().flat_map(Search::fresh_keys).cloned().collect();
            for file in self.library.catalog.known().read.files() {
                if !fresh.contains(&file.key) {
                    let holds_it = |search: &Search| {
                        let folder = search.folder.as_ref().zip(file.path.as_ref());
                        folder.is_some_and(|(folder, path)| path.starts_with(&folder.real))
                    };
                    let search = searches.iter().position(holds_it).unwrap_or(0);
                    _ = searches[search].read_again(file);
                }
            }
        }
        for search in &mut searches {
            for (key, file) in search.changes() {
                match file.as_ref().map_or(Ok(()), |file| self.check(file, search)) {
                    Ok(()) => outcome.files.push((key, file)),
                    Err(problems) if picks_trees => outcome.problems.merge(&problems),
                    Err(_) => {}
                }
            }
        }
    }

    fn check(&self, file: &Arc<File>, search: &mut Search) -> Result<(), Diagnostics> {
        select(file.clone(), None)?;
        (0..file.content.documents.len()).try_for_each(|index| {
            self.library.compile(&DocumentRef { file: file.clone(), index }, search).map(drop)
        })
    }
}

/// Returns the document to compile, if it or one that it includes has changed.
fn changed_document(
    recipe: &Recipe,
    search: &mut Search,
) -> Result<Option<DocumentRef>, Diagnostics> {
    let is_unchanged =
        |old: &DocumentRef, new: &DocumentRef| old.is_same(new) && old.file.is_equal(&new.file);
    let document = current(&recipe.document, search)?;
    if recipe.uses.picks_trees {
        search.load_candidates();
    }
    let is_current = is_unchanged(&recipe.document, &document)
        && recipe.uses.subtrees.iter().all(|(id, from, found)| {
            search.find(id, from).is_ok_and(|now| is_unchanged(found, &now))
        });
    Ok((!is_current).then_some(document))
}

/// Returns the current version of a document.
fn current(document: &DocumentRef, search: &mut Search) -> Result<DocumentRef, Diagnostics> {
    // Trees without a name share one key, and do not replace each other.
    if document.file.key == catalog::UNNAMED {
        return Ok(document.clone());
    }
    let file = search.read_again(&document.file)?;
    if Arc::ptr_eq(&file, &document.file) {
        return Ok(document.clone());
    }
    let is_one_of_several =
        [&file, &document.file].iter().any(|file| file.content.documents.len() > 1);
    match document.get().name.as_deref().filter(|_| is_one_of_several) {
        None if document.index < file.content.documents.len() => {
            Ok(DocumentRef { file, index: document.index })
        }
        name => select(file, name),
    }
}
