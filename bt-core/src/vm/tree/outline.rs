//! A tree's shape as plain data: all that is needed to find its nodes in a later version.

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::NodeInfo;
use crate::format::meta::Flow;
use crate::{Text, Tree};

/// A shared handle: each tree computes its outline once, and every snapshot of its agents refers to
/// it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub(crate) struct Outline(Arc<Shape>);

impl Deref for Outline {
    type Target = Shape;

    fn deref(&self) -> &Shape {
        &self.0
    }
}

#[derive(Debug, PartialEq)]
pub(crate) struct Shape {
    pub name: Text,
    pub fingerprint: u64,
    pub kinds: Vec<Kind>,
    /// Parents before children, as in the tree.
    pub nodes: Vec<OutlineNode>,
}

/// What two nodes must have in common to match.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Kind {
    #[serde(rename = "type")]
    pub type_name: Text,
    /// The closure, service or fixed subtree that it refers to, or the name by which its parent
    /// matches it.
    pub target: Option<Text>,
    /// Whether the ids below it are another file's.
    pub is_subtree: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct OutlineNode {
    pub kind: u32,
    pub id: Option<Text>,
    pub parent: Option<u32>,
    pub depth: u32,
    pub child_index: u32,
    /// One past its last descendant.
    pub end: u32,
}

impl Kind {
    /// Returns whether `node` is of this kind. A renamed type matches if its former name is an
    /// alias. A node that its parent matches by name may have been renamed too.
    pub fn is_that_of(&self, node: &NodeInfo, is_known_by_name: bool) -> bool {
        let mut names = std::iter::once(&node.meta.name).chain(&node.meta.aliases);
        (is_known_by_name || self.target.as_ref() == node.identity())
            && names.any(|name| **name == *self.type_name)
    }
}

impl Outline {
    pub(super) fn of(tree: &Tree) -> Outline {
        let (mut kinds, mut known) = (Vec::new(), HashMap::new());
        let top_depth = tree.node_infos().first().map_or(0, |top| top.depth);
        let nodes = tree.node_infos().iter().map(|info| {
            let target = info.key(tree.node_infos()).or_else(|| info.identity().cloned());
            let kind = *known.entry((&info.meta.name, target.clone())).or_insert_with(|| {
                kinds.push(Kind {
                    type_name: info.meta.name.as_str().into(),
                    target,
                    is_subtree: info.meta.flow == Some(Flow::SubTree),
                });
                kinds.len() as u32 - 1
            });
            let NodeInfo { parent, child_index, end, .. } = *info;
            let (id, depth) = (info.id.clone(), info.depth - top_depth);
            OutlineNode { kind, id, parent, depth, child_index, end }
        });
        let (name, fingerprint) = (tree.name().into(), tree.fingerprint());
        Outline(Arc::new(Shape { name, fingerprint, nodes: nodes.collect(), kinds }))
    }

    /// Returns whether both came from the same compiled tree, and neither has been deserialized
    /// since.
    pub fn is_same(&self, other: &Outline) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn kind(&self, node: u32) -> &Kind {
        &self.kinds[self.nodes[node as usize].kind as usize]
    }

    pub fn children(&self, node: u32) -> impl Iterator<Item = u32> {
        let end = self.nodes[node as usize].end;
        let within = move |child: u32| (child < end).then_some(child);
        std::iter::successors(within(node + 1), move |child| {
            within(self.nodes[*child as usize].end)
        })
    }

    /// Returns the node and its ancestors, nearest first.
    pub fn lineage(&self, node: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(node), |node| self.nodes[*node as usize].parent)
    }

    pub fn path(&self, node: u32) -> String {
        let label = |node: u32| {
            let (kind, id) = (self.kind(node), &self.nodes[node as usize].id);
            crate::format::document::label(
                &kind.type_name,
                id.as_deref().or(kind.target.as_deref()),
            )
        };
        // A stored outline may be of any depth, so the path is limited.
        let labels: Vec<_> = self.lineage(node).take(128).map(label).collect();
        crate::format::document::path(labels.into_iter().rev())
    }
}

/// Gives each tree an index, so that its outline is held once for any number of agents.
#[derive(Default)]
pub(crate) struct Outlines {
    pub list: Vec<Outline>,
    /// By address, all but the first: most agents have one tree, and need no map.
    known: HashMap<usize, usize>,
}

impl Outlines {
    pub fn index_of(&mut self, tree: &Tree) -> usize {
        let outline = tree.outline();
        if self.list.is_empty() {
            self.list.push(outline.clone());
        }
        if self.list[0].is_same(outline) {
            return 0;
        }
        *self.known.entry(Arc::as_ptr(&outline.0).addr()).or_insert_with(|| {
            self.list.push(outline.clone());
            self.list.len() - 1
        })
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    name: Text,
    fingerprint: u64,
    kinds: Vec<Kind>,
    /// Each one's depth, kind and id.
    nodes: Vec<(u32, u32, Option<Text>)>,
}

impl From<Outline> for Stored {
    fn from(outline: Outline) -> Stored {
        let Shape { name, fingerprint, kinds, nodes } = &*outline;
        let nodes = nodes.iter().map(|node| (node.depth, node.kind, node.id.clone())).collect();
        Stored { name: name.clone(), fingerprint: *fingerprint, kinds: kinds.clone(), nodes }
    }
}

impl TryFrom<Stored> for Outline {
    type Error = &'static str;

    fn try_from(
        Stored { name, fingerprint, kinds, nodes: stored }: Stored,
    ) -> Result<Outline, &'static str> {
        const DAMAGED: &str = "the snapshot is damaged: its nodes do not form a tree";
        let count = u32::try_from(stored.len()).map_err(|_| DAMAGED)?;
        let (mut nodes, mut open) = (Vec::<OutlineNode>::new(), Vec::<u32>::new());
        for (index, (depth, kind, id)) in (0..).zip(stored) {
            let level = depth as usize;
            if level > open.len() || (depth == 0 && index > 0) || kind as usize >= kinds.len() {
                return Err(DAMAGED);
            }
            let child_index =
                open.get(level).map_or(0, |sibling| nodes[*sibling as usize].child_index + 1);
            open.drain(level..).for_each(|closed| nodes[closed as usize].end = index);
            let parent = open.last().copied();
            nodes.push(OutlineNode { kind, id, parent, depth, child_index, end: count });
            open.push(index);
        }
        Ok(Outline(Arc::new(Shape { name, fingerprint, kinds, nodes })))
    }
}
