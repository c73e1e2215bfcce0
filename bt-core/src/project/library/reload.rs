//! Compiles again the trees whose files have changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use super::search::Search;
use super::{Library, catalog, select};
use crate::compile::{DocumentRef, File, Finder};
use crate::vm::tree::Program;
use crate::{Diagnostic, Diagnostics, Reload, Tree};

/// A tree that the library has given out, and what it was made of.
#[derive(Clone)]
pub(super) struct Issued {
    pub tree: Tree,
    /// Its former versions, which agents may still run.
    earlier: Vec<Weak<Program>>,
    document: DocumentRef,
    folder: Option<PathBuf>,
    uses: Uses,
}

#[derive(Clone, Default)]
pub(super) struct Uses {
    /// Each fixed SubTree's id, the document that it stands in, and the one that it led to.
    subtrees: Vec<(String, DocumentRef, DocumentRef)>,
    picks_trees: bool,
}

/// Notes what a compiler asks for.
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

    fn load_candidates(&mut self) {
        self.uses.picks_trees = true;
        self.search.load_candidates();
    }
}

impl Issued {
    pub fn new(tree: Tree, document: &DocumentRef, Noting { search, uses }: Noting) -> Issued {
        let folder = search.folder().map(|folder| folder.shown.clone());
        Issued { tree, earlier: Vec::new(), document: document.clone(), folder, uses }
    }

    pub fn is_in_use(&mut self) -> bool {
        self.earlier.retain(|earlier| earlier.strong_count() > 0);
        !self.earlier.is_empty() || Arc::strong_count(&self.tree.0) > 1
    }
}

fn is_unchanged(old: &DocumentRef, new: &DocumentRef) -> bool {
    let has_same_text =
        || old.file.path.is_some() && old.file.source.text() == new.file.source.text();
    old.is_same(new) && (Arc::ptr_eq(&old.file, &new.file) || has_same_text())
}

impl Library {
    /// Reads its files again, and compiles anew each tree in use that has changed or includes one
    /// that has. A tree that [`Library::add`] or [`Library::load`] has replaced counts as changed.
    ///
    /// A tree that no longer loads stays as it was. Hand the result to each agent or manager.
    pub fn reload(&mut self) -> Reload {
        let mut all = std::mem::take(&mut self.issued);
        all.retain_mut(Issued::is_in_use);
        let (mut reload, mut searches) = (Reload::default(), BTreeMap::new());
        let mut renewed = Vec::new();
        all.retain_mut(|issued| {
            let search = searches.entry(issued.folder.clone());
            let search = search.or_insert_with(|| self.search_in(issued.folder.as_deref()));
            let new = self.renew(issued, search, &mut renewed);
            let Ok(Some(new)) = new.map_err(|problems| reload.problems.merge(&problems)) else {
                return true;
            };
            if let Some(listed) = self.trees.get(&issued.tree.0.key)
                && listed.is_same(&issued.tree)
            {
                self.trees.remove(&issued.tree.0.key);
                self.trees.insert(new.tree.0.key.clone(), new.tree.clone());
            }
            issued.earlier.push(Arc::downgrade(&issued.tree.0));
            let earlier = issued.earlier.iter().filter_map(Weak::upgrade);
            reload.swaps.extend(earlier.map(|old| (Tree(old), new.tree.clone())));
            reload.problems.merge(new.tree.warnings());
            new.earlier.append(&mut issued.earlier);
            false
        });
        all.append(&mut renewed);
        let picks_trees = all.iter().any(|issued| issued.uses.picks_trees);
        for mut search in searches.into_values() {
            if picks_trees {
                self.catalog.files().values().for_each(|file| _ = search.read_again(file));
            }
            // A bound SubTree picks from the catalog, so a broken file must not get there.
            for (key, file) in search.changes().clone() {
                match file.as_ref().map_or(Ok(()), |file| self.check(file, &mut search)) {
                    Ok(()) => self.catalog.update([(key, file)]),
                    Err(problems) if picks_trees => reload.problems.merge(&problems),
                    Err(_) => {}
                }
            }
        }
        let revision = self.catalog.revision();
        reload.has_new_picks =
            std::mem::replace(&mut self.reloaded_revision, revision) != revision && picks_trees;
        self.issued = all;
        reload
    }

    /// Gives a tree's new version, if it has one. All loads of one document share it, or else a game
    /// that loads a tree at each edit would hold and compile one more copy each time.
    fn renew<'r>(
        &self,
        issued: &Issued,
        search: &mut Search,
        renewed: &'r mut Vec<Issued>,
    ) -> Result<Option<&'r mut Issued>, Diagnostics> {
        let document = current(&issued.document, search)?;
        if issued.uses.picks_trees {
            search.load_candidates();
        }
        let leads_there_still = |(id, from, found): &(String, DocumentRef, DocumentRef)| {
            search.find(id, from).is_ok_and(|now| is_unchanged(found, &now))
        };
        if is_unchanged(&issued.document, &document)
            && issued.uses.subtrees.iter().all(leads_there_still)
        {
            return Ok(None);
        }
        let is_made_alike = |new: &Issued| {
            Arc::ptr_eq(&new.document.file, &document.file)
                && new.document.index == document.index
                && new.folder == issued.folder
        };
        if let Some(index) = renewed.iter().position(is_made_alike) {
            return Ok(renewed.get_mut(index));
        }
        renewed.push(self.compile(&document, search)?);
        Ok(renewed.last_mut())
    }

    fn check(&self, file: &Arc<File>, search: &mut Search) -> Result<(), Diagnostics> {
        select(file.clone(), None)?;
        (0..file.content.documents.len()).try_for_each(|index| {
            self.compile(&DocumentRef { file: file.clone(), index }, search).map(drop)
        })
    }

    pub(super) fn search_in(&self, folder: Option<&Path>) -> Search {
        Search::on_disk(self.catalog.files(), folder, self.limits).resolving(&self.resolver)
    }
}

/// What has become of a document.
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
