//! The rules of routing nodes. `link` follows them once to compute the jumps, and a traced tick
//! follows them again to report the nodes that it jumps over.

use super::program::{Instruction, Op};
use super::tree::NodeInfo;
use crate::format::meta::Flow;

/// Returns the index of the op that leaves a region with success or failure.
pub(super) fn exit(nodes: &[NodeInfo], success: bool) -> u32 {
    nodes.len() as u32 + u32::from(!success)
}

#[derive(Clone, Copy)]
pub(super) enum Move {
    Enter(u32),
    /// The node has finished, with success or failure.
    Leave(u32, bool),
    /// The node has faulted, which fails the whole test that it is part of.
    Fault(u32),
}

/// What happened to a routing node on the way.
pub(super) enum Passed {
    Start(u32),
    Finish(u32, bool),
}

/// Follows routing nodes to the next node to call, or to an exit from the region.
pub(super) fn route(
    nodes: &[NodeInfo],
    ops: &[Op],
    mut next: Move,
    mut passed: impl FnMut(Passed),
) -> u32 {
    loop {
        next = match next {
            Move::Enter(index) => match ops[index as usize].instruction {
                Instruction::Route(_) => {
                    passed(Passed::Start(index));
                    Move::Enter(index + 1)
                }
                _ => return index,
            },
            Move::Fault(index) => match &nodes[index as usize] {
                NodeInfo { test: Some(test), parent: Some(parent), .. }
                    if *test != index && !ops[*parent as usize].is_called() =>
                {
                    passed(Passed::Finish(*parent, false));
                    Move::Fault(*parent)
                }
                // A called parent is a SubTree with args, which passes the fault on itself.
                _ => Move::Leave(index, false),
            },
            Move::Leave(index, success) => {
                let node = &nodes[index as usize];
                let exit = exit(nodes, success);
                let Some(parent) = node.parent else { return exit };
                let has_sibling = node.end < nodes[parent as usize].end;
                match (&ops[parent as usize].instruction, success) {
                    (
                        Instruction::Route(Flow::Sequence) | Instruction::GuardedSequence(_),
                        true,
                    )
                    | (Instruction::Route(Flow::Selector), false)
                        if has_sibling =>
                    {
                        Move::Enter(node.end)
                    }
                    (Instruction::Route(flow), _) => {
                        let answer = flow.answer(success);
                        passed(Passed::Finish(parent, answer));
                        Move::Leave(parent, answer)
                    }
                    _ => return exit,
                }
            }
        };
    }
}

impl Flow {
    /// Whether the node succeeds, given whether the child that decides it did.
    pub(crate) fn answer(self, child_succeeded: bool) -> bool {
        match self {
            Flow::Invert => !child_succeeded,
            Flow::Succeed => true,
            Flow::Fail => false,
            _ => child_succeeded,
        }
    }
}
