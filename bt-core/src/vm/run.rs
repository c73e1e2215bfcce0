//! The loop that runs a region, and its counterpart that halts one.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::context::Current;
use super::runner::Outcome;
use crate::vm::tracer::{HaltCause, TraceEvent};
use crate::vm::tree::{EXIT_SUCCESS, Move, Passed, Region, Role, route};
use crate::{Context, Fault, NodeError, Status};

/// Unwinds in place of a panic that has been reported already.
pub(super) struct ReportedPanic;

impl<'a> Context<'a> {
    /// Ticks a region: resumes its running node or enters it, and calls nodes until one runs or it is left.
    #[inline(always)]
    pub(crate) fn run(&mut self, region: &Region) -> Status {
        if self.is_traced { self.run_traced(region) } else { self.run_region::<false>(region) }
    }

    #[cold]
    #[inline(never)]
    fn run_traced(&mut self, region: &Region) -> Status {
        self.run_region::<true>(region)
    }

    #[inline(always)]
    pub(crate) fn run_region<const TRACED: bool>(&mut self, region: &Region) -> Status {
        let (tree, ops) = (self.frame.tree, self.frame.ops);
        let resumed = self.frame.resume_point(region);
        if TRACED && resumed.is_some_and(|(_, is_start)| is_start) && !ops.is_empty() {
            self.trace_route(Move::Enter(region.top));
        }
        let (mut node, mut is_start) = resumed.unwrap_or_else(|| (self.end_wait(region), true));
        while let Some(op) = ops.get(node as usize) {
            if !TRACED && let Some(next) = op.shortcut.choose(self.slots, &op.after_shortcut) {
                node = next;
                continue;
            }
            self.current = Current { node, is_start, sleeps: false, has_children: true };
            if TRACED {
                // A halt that this start brings about is told before it.
                if op.acts {
                    self.halt_interrupted();
                }
                let node = tree.node_at(node);
                self.mind.trace(&if is_start {
                    TraceEvent::Start { node }
                } else {
                    TraceEvent::Resume { node }
                });
            }
            let outcome = op.runner.call(self, op);
            if TRACED {
                self.trace_outcome(node, outcome);
            }
            let Some(next) = op.next.get(outcome as usize) else {
                self.is_busy |= !self.current.sleeps;
                return Status::Running;
            };
            (node, is_start) = (*next, true);
        }
        (node == EXIT_SUCCESS).into()
    }

    #[cold]
    fn end_wait(&mut self, region: &Region) -> u32 {
        let node = self.frame.running_in(region).unwrap_or(region.top);
        self.frame.stop_waiting(region);
        self.start_again(node)
    }

    fn trace_outcome(&mut self, index: u32, outcome: Outcome) {
        let node = self.frame.tree.node_at(index);
        if outcome == Outcome::Running {
            return self.mind.trace(&TraceEvent::Yield { node });
        }
        let success = outcome == Outcome::Success;
        self.mind.trace(&TraceEvent::Finish { node, status: success.into() });
        self.trace_route(if outcome == Outcome::Fault {
            Move::Fault(index)
        } else {
            Move::Leave(index, success)
        });
    }

    pub(super) fn trace_route(&mut self, from: Move) {
        let tree = self.frame.tree;
        route(&tree.0.nodes, from, |passed| {
            self.mind.trace(&match passed {
                Passed::Start(node) => TraceEvent::Start { node: tree.node_at(node) },
                Passed::Finish(node, success) => {
                    TraceEvent::Finish { node: tree.node_at(node), status: success.into() }
                }
            });
        });
    }

    /// Halts whatever runs in a region, deepest node first.
    #[inline]
    pub(crate) fn halt_region(&mut self, region: &Region, cause: HaltCause<'a>) {
        if let Some(node) = self.frame.running_in(region)
            && !self.frame.stop_waiting(region)
        {
            self.halt_node(node, cause);
        }
    }

    pub(super) fn halt_node(&mut self, node: u32, cause: HaltCause<'a>) {
        let (tree, op, caller) = (self.frame.tree, &self.frame.ops[node as usize], self.current);
        self.halt_children(op, Some(cause));
        self.current = Current::passive(node);
        self.cause = cause;
        op.runner.halt(self, op);
        self.current = caller;
        if self.is_traced {
            let routing_parent = |node: &crate::NodeRef<'a>| {
                node.parent().filter(|parent| matches!(parent.info().role, Role::Routes(_)))
            };
            for node in std::iter::successors(Some(tree.node_at(node)), routing_parent) {
                self.mind.trace(&TraceEvent::Halt { node, cause });
            }
        }
    }

    /// Halts the whole tree, even if hooks panic. False if one did.
    pub(crate) fn halt_all(&mut self, cause: HaltCause<'a>) -> bool {
        let root = self.frame.tree.0.root;
        self.interrupted = None;
        let mut is_clean = true;
        // Each panic closes a node for good, so this ends.
        while self.catching(|ctx| ctx.halt_region(&root, cause)).is_none() {
            is_clean = false;
        }
        is_clean
    }

    /// Does `work`, and turns a panic into a fault of the node that was being called.
    #[inline(always)]
    pub(crate) fn catching<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> Option<R> {
        catch_unwind(AssertUnwindSafe(|| work(self)))
            .map_err(|payload| self.report_panic(&*payload))
            .ok()
    }

    #[cold]
    fn report_panic(&mut self, payload: &(dyn Any + Send)) {
        if !payload.is::<ReportedPanic>() {
            let text = payload
                .downcast_ref::<&str>()
                .copied()
                .or(payload.downcast_ref::<String>().map(|text| &**text));
            self.report(format!(
                "the node panicked, and the agent is stopped: {}",
                text.unwrap_or("no message")
            ));
        }
    }

    /// Reports the current node's error, if it is a fault.
    #[cold]
    pub(super) fn fail(&mut self, error: NodeError) -> Outcome {
        let Some(message) = error.into_fault_message() else { return Outcome::Failure };
        self.report(message);
        Outcome::Fault
    }

    #[cold]
    pub(super) fn report(&mut self, message: String) {
        let node = self.frame.tree.node(self.current.node as usize);
        let fault = Fault::new(message, node, self.mind.entity).of_agent(self.agent_id());
        self.mind.report(fault, self.host);
    }
}
