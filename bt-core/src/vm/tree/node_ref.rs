use std::fmt;

use super::{NodeInfo, Tree};
use crate::AbortType;
use crate::base::diagnostic::{Place, Span};
use crate::format::meta::{Flow, NodeMeta};
use crate::vm::variables::Scope;

/// A reference to one node of a [`Tree`]. `Display` shows its type, and its name or id if it has
/// one.
///
/// # Examples
///
/// ```
/// # use bt_core::prelude::*;
/// let tree = bt_nodes::library().load_str(r#"{
///     "root": { "type": "Inverter", "children": [{ "type": "Fail", "name": "Give up" }] }
/// }"#)?;
///
/// let root = tree.root().unwrap();
/// let child = root.children().next().unwrap();
/// assert_eq!((&*child.meta().name, child.name()), ("Fail", Some("Give up")));
/// assert_eq!(child.parent(), Some(root));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct NodeRef<'t> {
    pub(crate) tree: &'t Tree,
    pub(crate) index: u32,
}

impl<'t> NodeRef<'t> {
    pub(crate) fn info(self) -> &'t NodeInfo {
        &self.tree.0.nodes[self.index as usize]
    }

    pub(crate) fn to_owned(self) -> (Tree, u32) {
        (self.tree.clone(), self.index)
    }

    /// Returns the tree that contains the node. The nodes of a dynamic subtree are in a separate
    /// tree.
    pub fn tree(self) -> &'t Tree {
        self.tree
    }

    /// Returns the node's index in [`Tree::nodes`].
    pub fn position(self) -> usize {
        self.index as usize
    }

    /// Returns the metadata of the node's type.
    pub fn meta(self) -> &'t NodeMeta {
        &self.info().meta
    }

    /// Returns the node's `id`.
    pub fn id(self) -> Option<&'t str> {
        self.info().id.as_deref()
    }

    /// Returns the name of the action, condition, service or fixed subtree that the node's config
    /// refers to.
    pub fn target(self) -> Option<&'t str> {
        self.info().target.as_deref()
    }

    /// Returns the node's `name`.
    pub fn name(self) -> Option<&'t str> {
        self.info().name.as_deref()
    }

    /// Returns the node's `abortType`.
    pub fn abort_type(self) -> AbortType {
        self.info().abort_type
    }

    /// Returns the node's parent. The parent of a fixed subtree's root is the SubTree node.
    pub fn parent(self) -> Option<NodeRef<'t>> {
        self.info().parent.map(|parent| self.tree.node_at(parent))
    }

    /// Returns the root of the node's tree.
    pub fn root(self) -> NodeRef<'t> {
        self.tree.node_at(0)
    }

    /// Returns the node's enabled children.
    pub fn children(self) -> impl Iterator<Item = NodeRef<'t>> {
        NodeInfo::children_of(&self.tree.0.nodes, self.index).map(|child| self.tree.node_at(child))
    }

    /// Returns the node's index among its parent's enabled children.
    pub fn index(self) -> usize {
        self.info().child_index as usize
    }

    /// Returns the number of nodes above this one.
    pub fn depth(self) -> usize {
        self.info().depth as usize
    }

    /// Returns the location of the whole node in its file, if it came from one.
    pub fn place(self) -> Option<Place> {
        let NodeInfo { source, span, .. } = self.info();
        source.as_ref().filter(|_| *span != Span::NONE).map(|source| Place::new(source, *span))
    }

    /// Returns the label and location of each [choice](crate::Loader::add_choice) that the node can
    /// make, such as a state machine's transitions, in the order of their numbers.
    pub fn choices(self) -> impl Iterator<Item = (&'t str, Option<Place>)> {
        self.info().choices().iter().map(move |(label, span)| {
            let source = self.info().source.as_ref().filter(|_| *span != Span::NONE);
            (&**label, source.map(|source| Place::new(source, *span)))
        })
    }

    /// For a SubTree node, returns the key that identifies this use of the subtree, and its private
    /// variables, within an agent.
    ///
    /// The key is stable for as long as the tree exists.
    pub fn scope(self) -> Option<&'t str> {
        let table = self.tree.table();
        let inner = self.children().next().map(|child| table.scope(child.info().scope));
        let is_own = |scope: &&Scope| {
            scope.node == Some(self.index) && scope.parent == Some(self.info().scope)
        };
        // A dynamic subtree has no child.
        let search = || table.own_scopes().map(|(_, scope)| scope).find(is_own);
        let is_subtree = self.meta().flow == Some(Flow::SubTree);
        Some(&is_subtree.then(|| inner.or_else(search))??.key)
    }

    /// Returns the path from the root to this node, as messages show it.
    pub fn path(self) -> String {
        let upwards = std::iter::successors(Some(self), |node| node.parent());
        let mut labels: Vec<_> = upwards.map(|node| node.to_string()).collect();
        labels.extend(self.tree.0.about.path_above.clone());
        crate::format::document::path(labels.into_iter().rev())
    }
}

impl PartialEq for NodeRef<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && self.tree.is_same(other.tree)
    }
}

impl Eq for NodeRef<'_> {}

impl fmt::Display for NodeRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.info().label())
    }
}

impl fmt::Debug for NodeRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{} {self}", self.index)
    }
}
