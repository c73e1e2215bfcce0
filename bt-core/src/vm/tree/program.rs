//! The flat form that the engine runs.
//!
//! Nodes lie in one array, parents before children. Those that only route are never visited: each
//! node that is *called* knows which to call next. Routing nodes and the called nodes at their
//! leaves make up a *region*, in which at most one called node runs. The region's *cursor* names
//! it, and a tick goes straight there. Each child of a called node is a region of its own.

use std::ops::Range;
use std::sync::Arc;

use crate::base::diagnostic::{Source, Span};
use crate::format::meta::{Flow, NodeMeta};
use crate::vm::Runner;
use crate::vm::variables::{Mask, ScopeId, Slot, VariableTable};
use crate::{AbortType, Diagnostics, Text};

pub(crate) struct Program {
    /// What a tick needs of each node.
    pub ops: Box<[Op]>,
    pub regions: Box<[Region]>,
    pub root: Region,
    pub size: Size,
    /// A new agent's variables. A bound subtree has none of its own.
    pub initial: Box<[Slot]>,
    /// The nodes whose state lasts as long as the agent.
    pub kept: Box<[u32]>,
    /// All else about each node.
    pub nodes: Box<[NodeInfo]>,
    pub variables: Arc<VariableTable>,
    pub name: String,
    /// Tells its document from all others in the library.
    pub key: Text,
    /// Equal for two trees that run alike.
    pub fingerprint: u64,
    pub warnings: Diagnostics,
    /// For the tree of a bound SubTree node: that node's path.
    pub path_above: Option<String>,
}

pub(crate) struct Op {
    pub runner: Box<dyn Runner>,
    /// The node to call after success, failure and a fault, or an exit from the region.
    pub next: [u32; 3],
    /// Its region's cursor.
    pub cursor: u32,
    /// Its state's offset from the block's first cursor.
    pub state: u32,
    /// Its children, among the program's regions.
    pub children: Range<u32>,
    pub acts: bool,
    pub keeps_state: bool,
    /// The variables that its fields read.
    pub reads: Mask,
    pub shortcut: super::Shortcut,
    /// The node to call if the shortcut matches, and if it does not.
    pub after_shortcut: [u32; 2],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Region {
    /// The first node to call, or an exit.
    pub entry: u32,
    pub cursor: u32,
    /// The node at which it is entered.
    pub top: u32,
}

/// The parts of an agent's block, after its variables.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Size {
    pub cursors: u32,
    /// Words in which observing nodes keep notes.
    pub words: u32,
    pub state_bytes: u32,
    pub state_align: u32,
}

impl Size {
    /// How far the states begin from the first cursor, in a block with this many variables.
    pub fn states_offset(&self, variables: usize) -> usize {
        let cursors = variables * size_of::<Slot>();
        let end = cursors + (self.cursors + self.words) as usize * size_of::<u32>();
        end.next_multiple_of(self.state_align as usize) - cursors
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Compiled to jumps.
    Routes(Flow),
    /// A Sequence with observers. It is called, and its children route as one region.
    GuardsSequence,
    Called,
}

#[derive(Clone)]
pub(crate) struct NodeInfo {
    pub meta: Arc<NodeMeta>,
    pub role: Role,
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

impl Program {
    /// Whether a node only leads to one of its children, and so has no state that a run depends on.
    pub fn only_leads(&self, node: u32) -> bool {
        let is_bound_subtree = self.ops[node as usize].keeps_state;
        self.nodes[node as usize].meta.flow.is_some_and(|flow| flow != Flow::Named)
            && !is_bound_subtree
    }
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
