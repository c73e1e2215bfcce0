//! Computes the jumps, and assigns each cursor and state an offset in an agent's block.

use std::alloc::Layout;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::agent_state::Flags;
use super::block::{BlockLayout, CELL, Counts, MAX_NODES, Shared};
use super::context::Current;
use super::forward::Forwarding;
use super::observers::{GuardedSequence, WatchingSelector};
use super::program::{About, Code, Instruction, Jump, Op, Program, ROOT, Region};
use super::route::{Move, exit, route};
use super::tree::{NodeInfo, Tree};
use super::variables::{Mask, VariableTable};
use crate::Value;
use crate::format::meta::Flow;

const MAX_STATE_BYTES: usize = 1 << 30;

/// An agent would take more than 1 GiB.
pub(crate) struct StateTooLarge;

/// What the compiler has found out about a node.
pub(crate) struct CheckedNode {
    pub code: Code,
    pub acts: bool,
    pub keeps_state: bool,
    /// The variables that its fields read.
    pub reads: Mask,
    /// For an observer that aborts `self` in a Sequence: the variables that it depends on.
    pub guards: Option<Mask>,
    /// The same, for one that aborts `lower-priority`.
    pub watches: Option<Mask>,
}

/// Builds a tree from checked nodes. `checked` has an item for each of `nodes`.
pub(crate) fn link(
    nodes: Vec<NodeInfo>,
    checked: Vec<CheckedNode>,
    variables: Arc<VariableTable>,
    about: About,
) -> Result<Tree, StateTooLarge> {
    assert!(nodes.len() == checked.len() && is_a_tree(&nodes));
    if nodes.len() + 2 > MAX_NODES.min(Jump::MAX_OPS) {
        return Err(StateTooLarge);
    }
    let (mut ops, notes) = make_ops(&nodes, checked, &variables);
    add_jumps(&nodes, &mut ops);

    let mut placer =
        Placer { nodes: &nodes, ops, regions: vec![Region::default()], state_align: 1 };
    let kept: Box<[u32]> = placer.ops.iter().filter(|op| op.keeps_state).map(Op::node).collect();
    let state_bytes = kept.iter().fold(0, |at, node| placer.place_state(*node, at));
    let all = Parent { node: u32::MAX, sees_every_tick: variables.is_top() };
    let end = placer.region(ROOT, 0..nodes.len() as u32, all, Extent { cursors: 0, state_bytes });
    let Placer { mut ops, mut regions, state_align, .. } = placer;

    let initial = variables.initial_storage();
    let states = Layout::from_size_align(end.state_bytes, state_align).ok();
    let layout = BlockLayout::new(Counts {
        words: initial.0.len() as u32,
        boxes: initial.1.len() as u32,
        cursors: end.cursors,
        notes,
        has_shortcut: ops.iter().any(|op| op.forwards && op.sees_every_tick),
        states: states.filter(|states| states.size() <= MAX_STATE_BYTES).ok_or(StateTooLarge)?,
    })
    .ok_or(StateTooLarge)?;
    let mut initial_flags = Flags::default();
    let holds_entities =
        variables.own_variables().any(|(_, info)| Value::holds_entities(info.initial.as_ref()));
    initial_flags.set(Flags::ENTITIES, holds_entities);
    initial_flags.set(Flags::GLOBALS, variables.needs_globals());
    relocate(&mut ops, &mut regions, &layout);
    Ok(Tree(Arc::new(Program {
        ops: ops.into(),
        root: regions[ROOT as usize],
        regions: regions.into(),
        layout,
        initial,
        initial_flags,
        kept,
        nodes: nodes.into(),
        variables,
        about,
        outline: Default::default(),
    })))
}

/// Returns whether each node's `parent` and `end` agree with its position. The layout is sound only
/// if they do.
fn is_a_tree(nodes: &[NodeInfo]) -> bool {
    let mut open: Vec<u32> = Vec::new();
    (0..).zip(nodes).all(|(index, node)| {
        while open.pop_if(|above| nodes[*above as usize].end <= index).is_some() {}
        let parent = open.last().copied();
        let limit = parent.map_or(nodes.len() as u32, |parent| nodes[parent as usize].end);
        open.push(index);
        node.parent == parent
            && (index + 1..=limit).contains(&node.end)
            && parent.is_none() == (index == 0)
    })
}

/// Returns the ops without their jumps and offsets, and how many words of notes they take.
fn make_ops(
    nodes: &[NodeInfo],
    checked: Vec<CheckedNode>,
    table: &VariableTable,
) -> (Vec<Op>, u32) {
    let observers = |reads: fn(&CheckedNode) -> Option<Mask>| -> BTreeMap<u32, Mask> {
        (0..).zip(&checked).filter_map(|(node, checked)| Some((node, reads(checked)?))).collect()
    };
    let (guarding, watching) = (observers(|node| node.guards), observers(|node| node.watches));
    let mut notes = 0;
    let op = |(node, checked): (u32, CheckedNode)| {
        let is_leaf = nodes.get(node as usize).is_none_or(|info| info.end == node + 1);
        let is_test = nodes.get(node as usize).is_some_and(|info| info.test.is_some());
        let instruction = match checked.code.0 {
            Instruction::Compare { test, jumps, condition } => {
                Instruction::Compare { test: test.in_table(table), jumps, condition }
            }
            Instruction::Route(flow) if is_leaf => {
                Instruction::Constant(flow.answer(flow == Flow::Sequence))
            }
            Instruction::Route(Flow::Sequence)
                if !is_test
                    && let Some(sequence) = GuardedSequence::new(nodes, node, &guarding) =>
            {
                Instruction::GuardedSequence(sequence)
            }
            Instruction::Route(Flow::Selector)
                if !is_test
                    && let Some(selector) =
                        WatchingSelector::new(nodes, node, &watching, &mut notes) =>
            {
                Instruction::WatchingSelector(Box::new(selector))
            }
            Instruction::SubTreeArgs(args) => {
                Instruction::SubTreeArgs(args.noting_constants(table).in_test(is_test))
            }
            Instruction::Forward(runner) if is_leaf => Instruction::Call(runner),
            other => other,
        };
        let forwards = matches!(
            instruction,
            Instruction::Forward(_)
                | Instruction::SubTreeArgs(_)
                | Instruction::GuardedSequence(_)
                | Instruction::WatchingSelector(_)
        );
        let mut op = Op {
            instruction,
            next: [Jump::default(); 3],
            start: Current::starting(node),
            cursor: 0,
            state: 0,
            record: 0,
            region: ROOT,
            children: 0..0,
            reads: checked.reads,
            has_children: !is_leaf,
            acts: checked.acts,
            keeps_state: false,
            forwards,
            sees_every_tick: false,
        };
        op.keeps_state = checked.keeps_state && op.runner().is_some();
        op
    };
    let exits = [true, false].map(|success| CheckedNode {
        code: Code(Instruction::Exit(success)),
        acts: false,
        keeps_state: false,
        reads: 0,
        guards: None,
        watches: None,
    });
    ((0..).zip(checked.into_iter().chain(exits)).map(op).collect(), notes)
}

fn add_jumps(nodes: &[NodeInfo], ops: &mut [Op]) {
    for node in 0..nodes.len() as u32 {
        if !ops[node as usize].is_called() {
            continue;
        }
        let next = [Move::Leave(node, true), Move::Leave(node, false), Move::Fault(node)]
            .map(|from| Jump::to(route(nodes, ops, from, |_| {}), ops));
        let op = &mut ops[node as usize];
        op.next = next;
        if let Instruction::Compare { test, jumps, .. } = &mut op.instruction {
            *jumps = if test.is_negated { [next[1], next[0]] } else { [next[0], next[1]] };
        }
    }
}

/// Turns the indexes of cursors, and the offsets among the states, into offsets in a block.
fn relocate(ops: &mut [Op], regions: &mut [Region], layout: &BlockLayout) {
    let (cursor, state) =
        (|index| layout.cursors_at + index * CELL, |offset| layout.states_at + offset);
    regions.iter_mut().for_each(|region| region.cursor = cursor(region.cursor));
    for op in ops {
        (op.cursor, op.state, op.record) = (cursor(op.cursor), state(op.state), state(op.record));
        if let Instruction::WatchingSelector(selector) = &mut op.instruction {
            let Shared { cursors, states } = &selector.shared;
            selector.shared = Shared {
                cursors: cursor(cursors.start)..cursor(cursors.end),
                states: state(states.start)..state(states.end),
            };
        }
    }
}

/// How much of a block is in use.
#[derive(Clone, Copy)]
struct Extent {
    cursors: u32,
    state_bytes: usize,
}

impl Extent {
    fn max(self, other: Extent) -> Extent {
        Extent {
            cursors: self.cursors.max(other.cursors),
            state_bytes: self.state_bytes.max(other.state_bytes),
        }
    }
}

#[derive(Clone, Copy)]
struct Parent {
    node: u32,
    /// Whether every tick of the agent reaches its running child.
    sees_every_tick: bool,
}

struct Placer<'n> {
    nodes: &'n [NodeInfo],
    ops: Vec<Op>,
    regions: Vec<Region>,
    state_align: usize,
}

impl Placer<'_> {
    /// Lays out a region of sibling nodes. Only one of its called nodes runs at a time, so they
    /// overlap.
    fn region(&mut self, index: u32, nodes: Range<u32>, parent: Parent, from: Extent) -> Extent {
        let Range { start: top, end } = nodes;
        let entry = if top == end {
            exit(self.nodes, false)
        } else {
            route(self.nodes, &self.ops, Move::Enter(top), |_| {})
        };
        let cursor = from.cursors;
        self.regions[index as usize] =
            Region { entry: Jump::to(entry, &self.ops), cursor, top, end, parent: parent.node };
        let from = Extent { cursors: cursor + 1, ..from };
        let (mut node, mut taken) = (top, from);
        while node < end {
            let op = &mut self.ops[node as usize];
            (op.cursor, op.region, op.sees_every_tick) = (cursor, index, parent.sees_every_tick);
            if op.is_called() {
                taken = taken.max(self.called(node, from));
                node = self.nodes[node as usize].end;
            } else {
                node += 1;
            }
        }
        taken
    }

    /// Lays out a called node and its children.
    fn called(&mut self, node: u32, mut at: Extent) -> Extent {
        if !self.ops[node as usize].keeps_state {
            at.state_bytes = self.place_state(node, at.state_bytes);
        }
        if self.ops[node as usize].forwards {
            (self.ops[node as usize].record, at.state_bytes) =
                self.place(Layout::new::<Forwarding>(), at.state_bytes);
        }
        let (nodes, op) = (self.nodes, &mut self.ops[node as usize]);
        let children: Vec<_> = match op.instruction {
            Instruction::GuardedSequence(_) => {
                std::iter::once(node + 1..nodes[node as usize].end).collect()
            }
            _ => NodeInfo::children_of(nodes, node)
                .map(|child| child..nodes[child as usize].end)
                .collect(),
        };
        let first = self.regions.len() as u32;
        self.regions.resize(self.regions.len() + children.len(), Region::default());
        op.children = first..self.regions.len() as u32;
        let parent = Parent { node, sees_every_tick: op.sees_every_tick && op.forwards };
        // Any other node's children may all run at once.
        let overlays = matches!(op.instruction, Instruction::WatchingSelector(_));
        let mut end = at;
        for (index, child) in (first..).zip(children) {
            end = end.max(self.region(index, child, parent, if overlays { at } else { end }));
        }
        if let Instruction::WatchingSelector(selector) = &mut self.ops[node as usize].instruction {
            selector.shared = Shared {
                cursors: at.cursors..end.cursors,
                states: at.state_bytes as u32..end.state_bytes as u32,
            };
        }
        end
    }

    /// Returns where the state ends.
    fn place_state(&mut self, node: u32, from: usize) -> usize {
        let layout =
            self.ops[node as usize].state_type().map_or(Layout::new::<()>(), |state| state.layout);
        let end;
        (self.ops[node as usize].state, end) = self.place(layout, from);
        end
    }

    /// Returns where a value of this layout begins and ends.
    fn place(&mut self, layout: Layout, from: usize) -> (u32, usize) {
        // Clamped just past the limit, which is checked at the end, so that nothing overflows.
        let offset = from.min(MAX_STATE_BYTES + 1).next_multiple_of(layout.align());
        self.state_align = self.state_align.max(layout.align());
        (offset as u32, offset + layout.size())
    }
}
