//! The flat form that the VM runs.
//!
//! Nodes are stored in one array, parents before children. *Routing* nodes, such as a plain
//! Sequence, are never visited: each node that is *called* knows which to call next. Routing nodes
//! and the called nodes at their leaves form a *region*, in which at most one called node runs. The
//! region's *cursor* names that node, and a tick goes straight there. Each child of a called node
//! is a region of its own.

use std::ops::Range;
use std::sync::{Arc, LazyLock, OnceLock};

use super::agent_state::Flags;
use super::block::{BlockLayout, Boxed, StateType};
use super::context::Current;
use super::expr::{RangeTest, Test};
use super::observers::{GuardedSequence, WatchingSelector};
use super::runner::{Executes, Runner, Tester};
use super::subtree::{Args, DynamicSubTree, ResolveSubtree};
use super::tree::NodeInfo;
use super::tree::outline::Outline;
use super::variables::{Argument, Mask, VariableTable, Word};
use crate::format::meta::Flow;
use crate::{Bind, Condition, Diagnostics, NodeExecutor, Text};

pub(super) struct Program {
    /// What a tick needs of each node, and then the two exits.
    pub ops: Box<[Op]>,
    /// The first is [`ROOT`].
    pub regions: Box<[Region]>,
    /// A copy of that region, which saves each tick a load.
    pub root: Region,
    pub layout: BlockLayout,
    /// A new agent's variables. A dynamic subtree has none in its block.
    pub initial: (Box<[Word]>, Box<[Boxed]>),
    pub initial_flags: Flags,
    /// The nodes whose state lasts as long as the agent.
    pub kept: Box<[u32]>,
    /// Everything else about each node.
    pub nodes: Box<[NodeInfo]>,
    pub variables: Arc<VariableTable>,
    pub about: About,
    pub outline: OnceLock<Outline>,
}

/// Information about a tree that no tick needs.
pub(crate) struct About {
    pub name: String,
    /// Identifies its document in the library.
    pub key: Text,
    /// Equal for two trees that behave the same. It is lazy, since it covers the variables of every
    /// tree around a dynamic subtree.
    pub fingerprint: LazyLock<u64, Box<dyn FnOnce() -> u64 + Send>>,
    pub warnings: Diagnostics,
    /// For a dynamic subtree: the path of its SubTree node.
    pub path_above: Option<String>,
    /// The declarations of the whole registry, since a save may have a node that this tree no
    /// longer has.
    pub missed_halts: Vec<(std::sync::Arc<crate::format::meta::NodeMeta>, crate::MissedHalt)>,
    /// In order: each node that names a variable, with that variable's slot.
    pub uses: Box<[(u32, u32)]>,
}

/// What a node does when a tick reaches it.
#[repr(u8)]
pub(super) enum Instruction {
    /// A condition that is a range test of one variable. Its own code handles other types of value.
    Compare {
        test: RangeTest,
        /// The node to call if the variable is in the range, and if it is not.
        jumps: [Jump; 2],
        condition: Box<dyn Tester>,
    },
    /// An action, decorator or composite with code of its own.
    Call(Box<dyn Runner>),
    /// Leaves the region with success or failure. These two ops are not nodes, and follow the last
    /// node.
    Exit(bool),
    /// A condition with code of its own.
    Check(Box<dyn Tester>),
    /// A condition that is a compiled expression. Its own code runs when the compiled form gives
    /// up.
    Evaluate(Box<Test>, Box<dyn Tester>),
    /// A decorator or composite that is skipped while it only forwards ticks to a child.
    Forward(Box<dyn Runner>),
    /// A fixed SubTree that writes its `args` at each start.
    SubTreeArgs(Args),
    /// A Sequence with observers. Its children route as one region.
    GuardedSequence(GuardedSequence),
    /// A Selector with observers.
    WatchingSelector(Box<WatchingSelector>),
    /// A SubTree that chooses its tree each time it starts.
    DynamicSubTree(Box<Executes<DynamicSubTree>>),
    /// A routing node without children.
    Constant(bool),
    /// Compiled to jumps, and never reached.
    Route(Flow),
}

/// A node's instruction, as the compiler produces it.
pub(crate) struct Code(pub(super) Instruction);

impl Code {
    /// `forwards` is [`Loader::forwards_ticks`](crate::Loader::forwards_ticks).
    pub fn executor(node: impl NodeExecutor, forwards: bool) -> Code {
        let runner = Box::new(Executes(node));
        Code(if forwards { Instruction::Forward(runner) } else { Instruction::Call(runner) })
    }

    /// `test` either has the same result as the condition, or gives up.
    pub fn condition(condition: impl Condition, test: Option<Test>) -> Code {
        let condition = Box::new(condition);
        Code(match test {
            Some(Test::Range(test)) => {
                Instruction::Compare { test, jumps: [Jump::default(); 2], condition }
            }
            Some(test) => Instruction::Evaluate(Box::new(test), condition),
            None => Instruction::Check(condition),
        })
    }

    /// Returns the node's config, if it is a `T`.
    pub fn as_executor<T: NodeExecutor>(&self) -> Option<&T> {
        let (Instruction::Call(runner) | Instruction::Forward(runner)) = &self.0 else {
            return None;
        };
        (&**runner as &dyn std::any::Any).downcast_ref::<Executes<T>>().map(|runner| &runner.0)
    }

    pub fn routing(flow: Flow) -> Code {
        Code(Instruction::Route(flow))
    }

    /// `args` has each variable's slot and value.
    pub fn subtree_args(args: Vec<(u32, Argument)>) -> Code {
        Code(Instruction::SubTreeArgs(Args::new(args)))
    }

    pub fn dynamic_subtree(
        name: Bind<Text>,
        args: Vec<(u32, Argument)>,
        resolve: Box<ResolveSubtree>,
    ) -> Code {
        let subtree = DynamicSubTree { name, args: Args::new(args), resolve };
        Code(Instruction::DynamicSubTree(Box::new(Executes(subtree))))
    }
}

/// An op's offset in its program, in units that need no multiplication.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Jump(u32);

impl Jump {
    const UNIT: usize = align_of::<Op>();

    /// The maximum number of ops that a jump can address.
    pub const MAX_OPS: usize = u32::MAX as usize / (size_of::<Op>() / Jump::UNIT);

    /// # Panics
    /// Panics if `index` is out of range for `ops`. The run loop follows jumps without a check.
    pub fn to(index: u32, ops: &[Op]) -> Jump {
        assert!((index as usize) < ops.len() && ops.len() <= Jump::MAX_OPS);
        Jump(index * (size_of::<Op>() / Jump::UNIT) as u32)
    }

    #[inline(always)]
    pub fn bytes(self) -> usize {
        self.0 as usize * Jump::UNIT
    }
}

pub(super) struct Op {
    pub instruction: Instruction,
    /// The node to call after success, failure and a fault, or an exit from the region.
    pub next: [Jump; 3],
    /// The context's `current` when the node starts.
    pub start: Current,
    /// The offsets in a block of its region's cursor, its state and its `Forwarding` record.
    pub cursor: u32,
    pub state: u32,
    pub record: u32,
    /// The region that it is in, and those of its children, among the program's.
    pub region: u32,
    pub children: Range<u32>,
    /// The variables that its fields read.
    pub reads: Mask,
    pub has_children: bool,
    pub acts: bool,
    pub keeps_state: bool,
    /// Whether it has room for a record.
    pub forwards: bool,
    /// Whether each of the agent's ticks reaches it while it runs. A game's decorator may skip some.
    pub sees_every_tick: bool,
}

/// The region of the top node.
pub(super) const ROOT: u32 = 0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Region {
    /// The first node to call, or an exit.
    pub entry: Jump,
    /// The offset of its cursor in a block.
    pub cursor: u32,
    /// The node at which it is entered, and one past its last node.
    pub top: u32,
    pub end: u32,
    /// Its parent node. For the root, this is not a valid index.
    pub parent: u32,
}

impl Op {
    #[inline]
    pub fn node(&self) -> u32 {
        self.start.node
    }

    #[inline]
    pub fn is_called(&self) -> bool {
        !matches!(self.instruction, Instruction::Route(_))
    }

    #[inline]
    pub fn runner(&self) -> Option<&dyn Runner> {
        match &self.instruction {
            Instruction::Call(runner) | Instruction::Forward(runner) => Some(&**runner),
            Instruction::DynamicSubTree(runner) => Some(&**runner),
            _ => None,
        }
    }

    #[inline]
    pub fn condition(&self) -> Option<&dyn Condition> {
        match &self.instruction {
            Instruction::Compare { condition, .. }
            | Instruction::Evaluate(_, condition)
            | Instruction::Check(condition) => Some(&**condition),
            _ => None,
        }
    }

    /// Returns whether the node runs a node type's own code.
    pub fn has_code(&self) -> bool {
        matches!(self.instruction, Instruction::Call(_) | Instruction::Forward(_))
            || self.condition().is_some()
    }

    pub fn state_type(&self) -> Option<&StateType> {
        self.runner().map(Runner::state_type)
    }
}

impl Program {
    #[inline]
    pub fn children_of(&self, op: &Op) -> &[Region] {
        &self.regions[op.children.start as usize..op.children.end as usize]
    }

    #[inline]
    pub fn region_of(&self, op: &Op) -> &Region {
        &self.regions[op.region as usize]
    }

    #[inline]
    pub fn parent_of(&self, region: &Region) -> Option<&Op> {
        self.ops.get(region.parent as usize)
    }
}
