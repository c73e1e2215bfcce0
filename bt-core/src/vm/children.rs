//! What a decorator or a composite does with its children.

use super::context::{Current, Interrupted};
use crate::format::meta::Flow;
use crate::vm::tracer::HaltCause;
use crate::vm::tree::Region;
use crate::vm::variables::POLLED;
use crate::{Context, Status};

/// After a panic the current node is the one that panicked, which the fault needs. It may never have
/// been entered, so a parent that catches the panic must not get to tick that node's children.
struct Disarming<'c, 'a>(&'c mut Context<'a>);

impl Drop for Disarming<'_, '_> {
    #[inline]
    fn drop(&mut self) {
        self.0.current.has_children = false;
    }
}

impl<'a> Context<'a> {
    #[inline]
    pub(super) fn children(&self) -> &'a [Region] {
        let children = &self.frame.ops[self.current.node as usize].children;
        &self.frame.tree.0.regions[children.start as usize..children.end as usize]
    }

    /// A child that may be ticked now. Asking for any other is a fault.
    #[inline]
    fn child(&mut self, index: usize) -> Option<&'a Region> {
        let child = self.children().get(index).filter(|_| self.current.has_children);
        if child.is_none() {
            self.report(format!("the node has no child {index} to tick now"));
        }
        child
    }

    /// How many enabled children the node has.
    #[inline]
    pub fn child_count(&self) -> usize {
        self.children().len()
    }

    /// Ticks a child, which starts if it was not running. The engine halts what the node leaves running.
    pub fn tick_child(&mut self, index: usize) -> Status {
        let Some(child) = self.child(index) else { return Status::Failure };
        let caller = self.current;
        let status = Disarming(self).0.run(child);
        self.current = caller;
        status
    }

    /// Ticks a child while the child `running` still runs. That one is halted at the last moment: just
    /// before a node acts. If none does, it is left undisturbed for the caller to halt or resume.
    pub fn try_child(&mut self, index: usize, running: usize) -> Status {
        self.try_child_because(index, running, HaltCause::Parent(self.node()))
    }

    pub(super) fn try_child_because(
        &mut self,
        index: usize,
        running: usize,
        cause: HaltCause<'a>,
    ) -> Status {
        if index == running || !self.is_child_running(running) {
            return self.tick_child(index);
        }
        // Only a composite that ticks a child twice in its first tick finds an outer try still open.
        self.halt_interrupted();
        let interrupted = Interrupted {
            frame: self.frame,
            links: self.links,
            region: self.children()[running],
            cause,
        };
        self.nested(self.frame, self.links, Some(&interrupted), |ctx| ctx.tick_child(index)).0
    }

    pub(super) fn halt_interrupted(&mut self) {
        if let Some(Interrupted { frame, links, region, cause }) = self.interrupted.take() {
            self.nested(*frame, links, None, |ctx| ctx.halt_region(region, *cause));
        }
    }

    /// Halts a child, if it is running.
    pub fn halt_child(&mut self, index: usize) {
        if self.is_child_running(index) {
            self.halt_region(&self.children()[index], HaltCause::Parent(self.node()));
        }
    }

    /// Whether a child is running.
    #[inline]
    pub fn is_child_running(&self, index: usize) -> bool {
        self.children().get(index).is_some_and(|child| self.frame.running_in(child).is_some())
    }

    /// The first child that is running. A composite that asks this needs no state to resume.
    pub fn running_child(&self) -> Option<usize> {
        self.children().iter().position(|child| self.frame.running_in(child).is_some())
    }

    /// The score that a child gives: 1 if it gives none, and 0 if working it out fails.
    ///
    /// A fixed SubTree or a Root gives the score of the node that it stands for.
    ///
    /// If the node [sleeps](Context::sleep) in this tick, it is woken when the score may have changed.
    /// That is on every tick, unless the child is `pure` or only routes.
    pub fn child_score(&mut self, index: usize) -> f64 {
        let Some(child) = self.child(index) else { return 0.0 };
        let nodes = &self.frame.tree.0.nodes;
        let mut node = child.top;
        while matches!(nodes[node as usize].meta.flow, Some(Flow::Pass | Flow::SubTree))
            && nodes[node as usize].end > node + 1
        {
            node += 1;
        }
        let caller = std::mem::replace(&mut self.current, Current::passive(node));
        let op = &self.frame.ops[node as usize];
        let score = op.runner.score(self).and_then(|score| {
            if score.is_finite() {
                Ok(score)
            } else {
                Err(crate::NodeError::new("its score is not finite"))
            }
        });
        let meta = &nodes[node as usize].meta;
        let is_steady = meta.pure || meta.flow.is_some_and(|flow| flow != Flow::Named);
        // A fault is reported at each look, so the next one cannot be skipped.
        self.sleep_watching(if is_steady && score.is_ok() { op.reads } else { POLLED });
        let score = score.map_err(|error| self.fail(error)).unwrap_or(0.0);
        self.current = caller;
        score
    }
}
