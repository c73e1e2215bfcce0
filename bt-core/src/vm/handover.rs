//! The engine's part in moving a run to another block: halting what stays behind, and starting again.

use std::any::Any;

use super::{AnyState, Block, DynamicSubTree, Executes, Instance, Instances, WatchingSelector};
use crate::Context;
use crate::format::meta::Flow;
use crate::vm::tracer::{HaltCause, TraceEvent};
use crate::vm::tree::{Move, NodeInfo, Op, Role, route};

/// A branch to halt, in the block of a tree or of one that a bound SubTree picked.
pub(crate) struct Halt {
    /// Each bound SubTree on the way to that block.
    pub through: Vec<u32>,
    pub top: u32,
}

impl Op {
    pub fn dynamic_subtree(&self) -> Option<&DynamicSubTree> {
        self.executor()
    }

    pub fn watching_selector(&self) -> Option<&WatchingSelector> {
        self.executor()
    }

    fn executor<T: Any>(&self) -> Option<&T> {
        (&*self.runner as &dyn Any).downcast_ref::<Executes<T>>().map(|runner| &runner.0)
    }
}

impl Block {
    pub fn instances(&self, node: u32) -> Option<&Instances> {
        (self.state(node)? as &dyn Any).downcast_ref()
    }

    pub fn instances_mut(&mut self, node: u32) -> Option<&mut Instances> {
        (self.state_mut(node)? as &mut dyn Any).downcast_mut()
    }

    /// The states of the nodes that run or keep theirs, without those of the engine's own nodes.
    pub fn own_states(&self) -> impl Iterator<Item = (u32, &dyn AnyState)> {
        let program = &*self.tree().0;
        let running = self.running().filter(|node| !program.ops[*node as usize].keeps_state);
        let own = running.chain(program.kept.iter().copied()).filter(|node| {
            matches!(program.nodes[*node as usize].meta.flow, None | Some(Flow::Named))
        });
        own.filter_map(|node| Some((node, self.state(node)?)))
    }

    /// Each tree that its own bound SubTrees have picked: the node, and whether it runs there.
    pub fn picks(&self) -> impl Iterator<Item = (u32, &Instance, bool)> {
        let bound = self.tree().0.kept.iter();
        bound.filter_map(|node| Some((*node, self.instances(*node)?))).flat_map(|(node, all)| {
            let list = all.list.iter().enumerate();
            list.map(move |(index, instance)| (node, instance, all.running == Some(index)))
        })
    }

    /// The notes that a running Selector has and will look at: its observers that last held.
    pub fn notes(&self, selector: u32) -> impl Iterator<Item = u32> {
        let program = &self.tree().0;
        let watching = program.ops[selector as usize].watching_selector();
        watching.into_iter().flat_map(move |watching| {
            let branches =
                &program.regions[program.ops[selector as usize].children.start as usize..];
            let running = watching.branches.iter().zip(branches).find(|(_, at)| self.is_busy(at));
            // Any later one is noted again before it is looked at.
            let earlier = 0..running.map_or(0, |(branch, _)| branch.observers.start);
            let held = earlier.filter(|observer| {
                let (word, bit) = watching.note_bit(*observer);
                self.word(word) & bit != 0
            });
            held.map(|observer| watching.observers[observer])
        })
    }

    /// Notes that an observer held, if the Selector watches it.
    pub fn note(&mut self, selector: u32, observer: u32) {
        let (frame, _) = self.open();
        if let Some(watching) = frame.ops[selector as usize].watching_selector()
            && let Ok(observer) = watching.observers.binary_search(&observer)
        {
            let (word, bit) = watching.note_bit(observer);
            frame.words()[word].update(|notes| notes | bit);
        }
    }
}

impl Context<'_> {
    /// Enters the node that waits to start again in a region. Gives the first node to call.
    #[cold]
    #[inline(never)]
    pub(super) fn start_again(&mut self, node: u32) -> u32 {
        let tree = self.frame.tree;
        if self.is_traced {
            // A tracer knows a routing node to run only while a called node runs below it.
            let above = NodeInfo::ancestors_of(&tree.0.nodes, node);
            let routes = |node: &u32| matches!(tree.0.nodes[*node as usize].role, Role::Routes(_));
            for node in above.take_while(routes).collect::<Vec<_>>().into_iter().rev() {
                self.mind.trace(&TraceEvent::Start { node: tree.node_at(node) });
            }
            self.trace_route(Move::Enter(node));
        }
        route(&tree.0.nodes, Move::Enter(node), |_| {})
    }

    /// Halts the branch at `top`, and leaves the nodes above it running: only a reload may follow.
    pub(crate) fn halt_branch(&mut self, through: &[u32], top: u32) {
        let frame = self.frame;
        let Some((subtree, further)) = through.split_first() else {
            let mut branch = top..frame.tree.0.nodes[top as usize].end;
            if let Some(node) = branch.find(|node| frame.is_running(*node)) {
                self.halt_node(node, HaltCause::Reload);
            }
            return;
        };
        let op = &frame.ops[*subtree as usize];
        assert!(op.dynamic_subtree().is_some() && frame.is_running(*subtree));
        let instances = frame.enter::<Instances>(*subtree, op).state;
        if let Some(index) = instances.running {
            let Instance { block, links, .. } = &mut instances.list[index];
            self.nested(block.open().0, links, None, |ctx| ctx.halt_branch(further, top));
        }
    }
}
