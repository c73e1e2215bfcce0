//! Makes the jumps, and gives each cursor and state its place in an agent's block.

use std::sync::Arc;

use super::{Built, Compiler};
use crate::format::meta::{Flow, NodeKind};
use crate::vm::tree::{
    EXIT_FAILURE, Move, NodeInfo, Op, Program, Region, Role, Shortcut, Size, route,
};
use crate::vm::variables::Slot;
use crate::vm::{Constant, Tests};
use crate::{Diagnostic, Diagnostics, Tree};

const MAX_STATE_BYTES: usize = 1 << 30;

impl Compiler<'_> {
    pub(super) fn link(self) -> Result<Tree, Diagnostics> {
        let (is_top, fingerprint) = (self.is_top(), self.fingerprint());
        let nodes = self.expanded.nodes;
        let is_bound = |node| self.subtrees.get(&node).is_some_and(|call| call.is_bound);
        let ops =
            (0..).zip(self.built).map(|(node, built)| op(&nodes, node, built, is_bound(node)));
        let mut layout =
            Layout { nodes: &nodes, ops: ops.collect(), regions: Vec::new(), state_align: 1 };

        let kept: Box<[u32]> =
            (0..nodes.len() as u32).filter(|node| layout.ops[*node as usize].keeps_state).collect();
        let state_bytes = kept.iter().fold(0, |at, node| layout.place_state(*node, at));
        let (root, end) = match nodes.is_empty() {
            true => (
                Region { entry: EXIT_FAILURE, cursor: 0, top: 0 },
                Extent { cursors: 1, state_bytes },
            ),
            false => layout.region(&[0], Extent { cursors: 0, state_bytes }),
        };
        if end.state_bytes > MAX_STATE_BYTES {
            let error = Diagnostic::error(
                "too-many-nodes",
                "the nodes' state would take over 1 GiB for each agent",
            );
            return Err(error.in_file(self.top.source().name()).into());
        }

        let Layout { mut ops, regions, state_align, .. } = layout;
        let initial: Box<[Slot]> = self
            .table
            .list
            .iter()
            .filter(|_| is_top)
            .map(|info| Slot::new(info.initial.clone()))
            .collect();
        let size = Size {
            cursors: end.cursors,
            words: self.words,
            state_bytes: end.state_bytes as u32,
            state_align,
        };
        let states_offset = size.states_offset(initial.len()) as u32;
        ops.iter_mut().for_each(|op| op.state += states_offset);
        let variables = self.final_table.get_or_init(|| Arc::new(self.table)).clone();
        Ok(Tree(Arc::new(Program {
            ops: ops.into(),
            regions: regions.into(),
            root,
            size,
            initial,
            kept,
            nodes: nodes.into(),
            variables,
            name: self.top.name().into(),
            key: self.top.key(),
            fingerprint,
            warnings: self.problems,
            path_above: self.site.path.clone(),
        })))
    }
}

fn op(nodes: &[NodeInfo], node: u32, built: Built, is_bound_subtree: bool) -> Op {
    let info = &nodes[node as usize];
    let meta = built.behavior.as_ref().unwrap_or(&info.meta);
    let acts = match meta.kind {
        _ if meta.flow.is_some_and(|flow| flow != Flow::Named) => false,
        NodeKind::Condition => false,
        NodeKind::Action | NodeKind::Service => true,
        NodeKind::Decorator | NodeKind::Composite => !meta.decides,
    };
    let next = match info.role {
        Role::Routes(_) => [EXIT_FAILURE; 3],
        _ => [Move::Leave(node, true), Move::Leave(node, false), Move::Fault(node)]
            .map(|from| route(nodes, from, |_| {})),
    };
    let shortcut = built
        .promises
        .shortcut
        .filter(|_| meta.kind == NodeKind::Condition)
        .unwrap_or(Shortcut::NONE);
    Op {
        keeps_state: is_bound_subtree || (meta.keeps_state && meta.flow.is_none()),
        runner: built.runner.unwrap_or_else(|| Box::new(Tests(Constant(false)))),
        next,
        cursor: 0,
        state: 0,
        children: 0..0,
        acts,
        reads: built.reads,
        shortcut,
        after_shortcut: if shortcut.is_negated { [next[1], next[0]] } else { [next[0], next[1]] },
    }
}

/// How much of a block is taken.
#[derive(Clone, Copy)]
struct Extent {
    cursors: u32,
    state_bytes: usize,
}

struct Layout<'n> {
    nodes: &'n [NodeInfo],
    ops: Vec<Op>,
    regions: Vec<Region>,
    state_align: u32,
}

impl Layout<'_> {
    /// Lays out the region of these sibling nodes. Its called nodes exclude each other, so they overlay.
    fn region(&mut self, tops: &[u32], from: Extent) -> (Region, Extent) {
        let region = Region {
            entry: route(self.nodes, Move::Enter(tops[0]), |_| {}),
            cursor: from.cursors,
            top: tops[0],
        };
        let from = Extent { cursors: from.cursors + 1, ..from };
        let (mut node, mut end) = (tops[0], from);
        while node < self.nodes[tops[tops.len() - 1] as usize].end {
            if let Role::Routes(_) = self.nodes[node as usize].role {
                node += 1;
                continue;
            }
            self.ops[node as usize].cursor = region.cursor;
            let taken = self.called(node, from);
            end = Extent {
                cursors: end.cursors.max(taken.cursors),
                state_bytes: end.state_bytes.max(taken.state_bytes),
            };
            node = self.nodes[node as usize].end;
        }
        (region, end)
    }

    /// Lays out a called node and its children, any of which may run at once.
    fn called(&mut self, node: u32, mut at: Extent) -> Extent {
        if !self.ops[node as usize].keeps_state {
            at.state_bytes = self.place_state(node, at.state_bytes);
        }
        let children: Vec<_> = NodeInfo::children_of(self.nodes, node).collect();
        let per_region =
            if self.nodes[node as usize].role == Role::GuardsSequence { children.len() } else { 1 };
        let mut regions = Vec::new();
        for tops in children.chunks(per_region) {
            let (region, end) = self.region(tops, at);
            regions.push(region);
            at = end;
        }
        let first = self.regions.len() as u32;
        self.regions.extend(regions);
        self.ops[node as usize].children = first..self.regions.len() as u32;
        at
    }

    /// Gives where the state ends.
    fn place_state(&mut self, node: u32, from: usize) -> usize {
        let op = &mut self.ops[node as usize];
        let layout = op.runner.state_type().layout;
        // Held just past the limit, which is checked at the end, so that nothing overflows.
        let offset = from.min(MAX_STATE_BYTES + 1).next_multiple_of(layout.align());
        op.state = offset as u32;
        self.state_align = self.state_align.max(layout.align() as u32);
        offset + layout.size()
    }
}
