use std::sync::Arc;

use crate::base::diagnostic::{Source, Span};
use crate::format::meta::NodeMeta;
use crate::vm::variables::ScopeId;
use crate::{AbortType, Text};

/// A node's place in its tree and in its file.
#[derive(Clone)]
pub(crate) struct NodeInfo {
    pub meta: Arc<NodeMeta>,
    pub parent: Option<u32>,
    /// One past its last descendant.
    pub end: u32,
    pub child_index: u32,
    pub depth: u32,
    /// The largest test that it is, or is part of.
    pub test: Option<u32>,
    pub abort_type: AbortType,
    pub scope: ScopeId,
    pub id: Option<Text>,
    pub name: Option<Text>,
    /// The closure, service or fixed subtree that it stands for.
    pub target: Option<Text>,
    pub source: Option<Arc<Source>>,
    pub span: Span,
}

impl NodeInfo {
    /// The nodes above the one at `index`, upwards.
    pub fn ancestors_of(nodes: &[NodeInfo], index: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(nodes[index as usize].parent, |node| nodes[*node as usize].parent)
    }

    /// The children of the node at `index`.
    pub fn children_of(nodes: &[NodeInfo], index: u32) -> impl Iterator<Item = u32> + Clone {
        let end = nodes[index as usize].end;
        let within = move |child: u32| (child < end).then_some(child);
        std::iter::successors(within(index + 1), move |child| within(nodes[*child as usize].end))
    }

    pub fn label(&self) -> String {
        crate::format::document::label(&self.meta.name, self.name.as_deref().or(self.id.as_deref()))
    }
}
