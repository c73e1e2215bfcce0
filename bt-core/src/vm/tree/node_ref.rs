use std::fmt;

use super::{NodeInfo, Tree};
use crate::AbortType;
use crate::base::diagnostic::{Place, Span};
use crate::format::meta::{Flow, NodeMeta};
use crate::vm::variables::Scope;

/// One node of a [`Tree`]. `Display` gives its type, and its name or id if it has one.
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

    /// The tree that it is in. What a dynamic subtree picks is a tree of its own.
    pub fn tree(self) -> &'t Tree {
        self.tree
    }

    /// Its place in [`Tree::nodes`].
    pub fn position(self) -> usize {
        self.index as usize
    }

    /// Its type.
    pub fn meta(self) -> &'t NodeMeta {
        &self.info().meta
    }

    /// The `id` that its file gave it.
    pub fn id(self) -> Option<&'t str> {
        self.info().id.as_deref()
    }

    /// The action, condition, service or fixed subtree that its config names.
    pub fn target(self) -> Option<&'t str> {
        self.info().target.as_deref()
    }

    /// The `name` that its file gave it.
    pub fn name(self) -> Option<&'t str> {
        self.info().name.as_deref()
    }

    /// The `abortType` that its file gave it.
    pub fn abort_type(self) -> AbortType {
        self.info().abort_type
    }

    /// Its parent. That of a fixed subtree's root is the SubTree node.
    pub fn parent(self) -> Option<NodeRef<'t>> {
        self.info().parent.map(|parent| self.tree.node_at(parent))
    }

    /// The top node of its tree.
    pub fn root(self) -> NodeRef<'t> {
        self.tree.node_at(0)
    }

    /// Its enabled children.
    pub fn children(self) -> impl Iterator<Item = NodeRef<'t>> {
        NodeInfo::children_of(&self.tree.0.nodes, self.index).map(|child| self.tree.node_at(child))
    }

    /// Which of its parent's enabled children it is, from 0.
    pub fn index(self) -> usize {
        self.info().child_index as usize
    }

    /// How many nodes are above it.
    pub fn depth(self) -> usize {
        self.info().depth as usize
    }

    /// Where the whole node stands in its file, if it came from one.
    pub fn place(self) -> Option<Place> {
        let NodeInfo { source, span, .. } = self.info();
        source.as_ref().filter(|_| *span != Span::NONE).map(|source| Place::new(source, *span))
    }

    /// Returns the label and place of each [choice](crate::Loader::add_choice) that it can make, such
    /// as a state machine's transitions, in the order of their numbers.
    pub fn choices(self) -> impl Iterator<Item = (&'t str, Option<Place>)> {
        self.info().choices().iter().map(move |(label, span)| {
            let source = self.info().source.as_ref().filter(|_| *span != Span::NONE);
            (&**label, source.map(|source| Place::new(source, *span)))
        })
    }

    /// For a SubTree: returns what tells this use of the subtree from all others in an agent, and so
    /// its private variables from theirs. It lasts as long as the tree does.
    pub fn scope(self) -> Option<&'t str> {
        let table = self.tree.table();
        let inner = self.children().next().map(|child| table.scope(child.info().scope));
        let is_own = |scope: &&Scope| {
            scope.node == Some(self.index) && scope.parent == Some(self.info().scope)
        };
        // A bound SubTree has no child.
        let search = || table.own_scopes().map(|(_, scope)| scope).find(is_own);
        let is_subtree = self.meta().flow == Some(Flow::SubTree);
        Some(&is_subtree.then(|| inner.or_else(search))??.key)
    }

    /// The nodes from the root down to it, as messages show them.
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
