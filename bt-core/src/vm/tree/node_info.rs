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
    /// The name of the closure, service or fixed subtree that it refers to.
    pub target: Option<Text>,
    pub source: Option<Arc<Source>>,
    pub span: Span,
    /// `None` for most nodes, which declare none of it.
    pub declared: Option<Box<Declared>>,
}

/// What a node has told its [`Loader`](crate::Loader), for traces, observers and reloads.
#[derive(Clone, Default)]
pub(crate) struct Declared {
    /// Each choice's label and location.
    pub choices: Vec<(Text, Span)>,
    /// The events that a condition reads.
    pub events: Vec<Text>,
    pub matches_children_by_name: bool,
    /// The variable by which a reload identifies the node.
    pub variable: Option<Text>,
}

impl Declared {
    pub fn is_empty(&self) -> bool {
        self.choices.is_empty()
            && self.events.is_empty()
            && !self.matches_children_by_name
            && self.variable.is_none()
    }
}

impl NodeInfo {
    /// Returns the ancestors of the node at `index`, nearest first.
    pub fn ancestors_of(nodes: &[NodeInfo], index: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(nodes[index as usize].parent, |node| nodes[*node as usize].parent)
    }

    /// Returns the children of the node at `index`.
    pub fn children_of(nodes: &[NodeInfo], index: u32) -> impl Iterator<Item = u32> + Clone {
        let end = nodes[index as usize].end;
        let within = move |child: u32| (child < end).then_some(child);
        std::iter::successors(within(index + 1), move |child| within(nodes[*child as usize].end))
    }

    /// Returns the name that distinguishes it from other nodes of its type in a reload.
    pub fn identity(&self) -> Option<&Text> {
        self.target.as_ref().or_else(|| self.declared.as_ref()?.variable.as_ref())
    }

    pub fn choices(&self) -> &[(Text, Span)] {
        self.declared.as_ref().map_or(&[], |declared| &declared.choices)
    }

    pub fn events(&self) -> &[Text] {
        self.declared.as_ref().map_or(&[], |declared| &declared.events)
    }

    /// Returns the name by which its parent knows it, if the parent matches its children by name.
    pub fn key(&self, nodes: &[NodeInfo]) -> Option<Text> {
        let declared = nodes[self.parent? as usize].declared.as_ref()?;
        let name = self.name.as_ref().filter(|_| declared.matches_children_by_name)?;
        Some((*crate::base::names::normalize(name)).into())
    }

    pub fn label(&self) -> String {
        crate::format::document::label(&self.meta.name, self.name.as_deref().or(self.id.as_deref()))
    }
}
