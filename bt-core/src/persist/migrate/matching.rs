//! Matches the nodes of an old tree to those of a new one: by name where the parent asks for that,
//! or else by id, or else by position and type.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{Outline, Previous, PreviousNode};
use crate::Tree;
use crate::format::meta::Flow;
use crate::vm::tree::NodeInfo;

/// The new tree for each run of a [`Previous`]. `None` for a dynamic subtree that no longer has a node
/// to run at.
pub(crate) struct Matching(pub Vec<Option<Matched>>);

#[derive(Clone)]
pub(crate) struct Matched {
    pub tree: Tree,
    /// The new position of each old node. `None` if the outline is this tree's own.
    nodes: Option<Arc<[Option<u32>]>>,
    pub is_unchanged: bool,
}

/// Caches the match for each pair of an outline and a tree, since many agents share them.
#[derive(Default)]
pub(crate) struct Matcher(HashMap<(usize, usize), Matched>);

impl Matcher {
    /// `before` is each run's current tree in a reload, and is empty in a restore.
    pub fn matching(&mut self, previous: Previous, tree: &Tree, before: &[Tree]) -> Matching {
        let (mut matching, mut subtrees) = (Matching(Vec::new()), HashSet::new());
        for (index, run) in previous.runs.iter().enumerate() {
            let tree = run.dynamic.as_ref().map_or(Some(tree.clone()), |dynamic| {
                let (around, node) = matching.node((dynamic.run, dynamic.node))?;
                let resolve = around.subtree_resolver(node)?;
                // A subtree that no longer loads keeps running, as long as the tree that it was
                // compiled for does.
                let outer = &matching.0[dynamic.run].as_ref()?.tree;
                let old =
                    || before.get(index).filter(|_| before[dynamic.run].is_same(outer)).cloned();
                let tree = resolve(&dynamic.name).ok().or_else(old)?;
                subtrees.insert((dynamic.run, dynamic.node, tree.key().clone())).then_some(tree)
            });
            matching.0.push(tree.map(|tree| {
                let outline = &previous.outlines[run.tree];
                if outline.is_same(tree.outline()) {
                    return Matched::same(tree);
                }
                let entry = self.0.entry((run.tree, tree.address()));
                entry.or_insert_with(|| Matched::new(outline, tree)).clone()
            }));
        }
        matching
    }

    /// Returns the matching for a clone, whose runs keep their trees.
    pub fn unchanged<'t>(trees: impl Iterator<Item = &'t Tree>) -> Matching {
        Matching(trees.map(|tree| Some(Matched::same(tree.clone()))).collect())
    }
}

impl Matching {
    /// Returns the tree and the position that a node has now.
    pub fn node(&self, (run, node): PreviousNode) -> Option<(&Tree, u32)> {
        let matched = self.0[run].as_ref()?;
        Some((&matched.tree, matched.image(node)?))
    }
}

impl Matched {
    fn new(old: &Outline, tree: Tree) -> Matched {
        let nodes = match_nodes(old, tree.node_infos());
        let stays = nodes.iter().copied().eq((0..tree.node_infos().len() as u32).map(Some));
        let is_unchanged = stays && old.fingerprint == tree.fingerprint();
        Matched { tree, nodes: Some(nodes.into()), is_unchanged }
    }

    fn same(tree: Tree) -> Matched {
        Matched { tree, nodes: None, is_unchanged: true }
    }

    /// Returns whether the old state is of this same tree, so that its slots are still valid.
    pub fn is_same_tree(&self) -> bool {
        self.nodes.is_none()
    }

    pub fn image(&self, old: u32) -> Option<u32> {
        self.nodes.as_ref().map_or(Some(old), |nodes| nodes[old as usize])
    }
}

fn match_nodes(old: &Outline, new: &[NodeInfo]) -> Vec<Option<u32>> {
    // An id is unique only in its file, so each is looked up under the SubTree that it is in.
    let old_files =
        files(old.nodes.iter().map(|node| node.parent), |node| old.kind(node).is_subtree);
    let new_files = files(new.iter().map(|node| node.parent), |node| {
        new[node as usize].meta.flow == Some(Flow::SubTree)
    });
    let old_ids: HashSet<_> = old
        .nodes
        .iter()
        .zip(&old_files)
        .filter_map(|(node, file)| Some((*file, node.id.as_ref()?)))
        .collect();
    let (mut by_id, mut by_place, mut by_name) = (HashMap::new(), HashMap::new(), HashMap::new());
    let keys: Vec<_> = new.iter().map(|node| node.key(new)).collect();
    let old_names: HashSet<_> = old
        .nodes
        .iter()
        .filter_map(|node| Some((node.parent, old.kinds[node.kind as usize].target.as_ref()?)))
        .collect();
    for (index, node) in (0..).zip(new) {
        match &keys[index as usize] {
            Some(name) => by_name.insert((node.parent, name), index),
            None => by_place.insert((node.parent, node.child_index), index),
        };
        by_id.extend(node.id.as_ref().map(|id| ((new_files[index as usize], id), index)));
    }

    let (mut images, mut taken) = (Vec::<Option<u32>>::new(), HashSet::new());
    for (node, file) in old.nodes.iter().zip(old_files) {
        let image_of =
            |above: Option<u32>| above.map_or(Some(None), |old| images[old as usize].map(Some));
        let kind = &old.kinds[node.kind as usize];
        let with_its_name =
            || by_name.get(&(image_of(node.parent)?, kind.target.as_ref()?)).copied();
        // A node that now has the name of an old sibling is that sibling.
        let is_sibling = |found: &u32| {
            keys[*found as usize].as_ref().is_some_and(|name| {
                Some(name) != kind.target.as_ref() && old_names.contains(&(node.parent, name))
            })
        };
        let with_its_id = || {
            by_id
                .get(&(image_of(file)?, node.id.as_ref()?))
                .copied()
                .filter(|found| !is_sibling(found))
        };
        // A node may gain or lose an id, but one with a different id is a different node.
        let at_its_place = || {
            let found: u32 = *by_place.get(&(image_of(node.parent)?, node.child_index))?;
            let id = new[found as usize].id.as_ref();
            id.is_none_or(|id| node.id.is_none() && !old_ids.contains(&(file, id))).then_some(found)
        };
        let image = with_its_name().or_else(with_its_id).or_else(at_its_place).filter(|image| {
            kind.is_that_of(&new[*image as usize], keys[*image as usize].is_some())
                && taken.insert(*image)
        });
        images.push(image);
    }
    images
}

/// Returns the nearest SubTree above each node.
fn files(
    parents: impl Iterator<Item = Option<u32>>,
    is_subtree: impl Fn(u32) -> bool,
) -> Vec<Option<u32>> {
    let mut files = Vec::new();
    for parent in parents {
        let file =
            parent.and_then(
                |parent| if is_subtree(parent) { Some(parent) } else { files[parent as usize] },
            );
        files.push(file);
    }
    files
}
