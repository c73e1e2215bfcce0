use bt_core::ChildMoves;
use bt_core::prelude::*;

use super::child_set::ChildSet;

#[node_data]
#[derive(Copy, PartialEq)]
pub enum Policy {
    /// Every child.
    All,
    /// At least one child.
    One,
}

/// Runs all its children at the same time.
///
/// Succeeds when `successPolicy` is met. Otherwise it fails when `failurePolicy` is met or every
/// child has finished, and runs until then. When it finishes, it halts the children that are still
/// running.
#[node_executor(composite, manual, category = "Composite", decides)]
pub struct Parallel {
    /// How many children must succeed for this node to succeed.
    #[config(default = Policy::All)]
    success_policy: Policy,
    /// How many children must fail for this node to fail.
    #[config(default = Policy::One)]
    failure_policy: Policy,
    /// Tick every child in every tick, even one that has finished.
    #[config(default = false)]
    rerun_finished: bool,
}

/// Runs all its children at the same time, until one succeeds.
///
/// Succeeds when a child succeeds. Otherwise it fails when `failurePolicy` is met, and runs until
/// then. When it finishes, it halts the children that are still running.
#[node_executor(composite, manual, category = "Composite", decides)]
pub struct ParallelSelector {
    /// How many children must fail for this node to fail.
    #[config(default = Policy::All)]
    failure_policy: Policy,
    /// Tick every child in every tick, even one that has finished.
    #[config(default = false)]
    rerun_finished: bool,
}

#[node_data]
pub struct Finished {
    succeeded: ChildSet,
    failed: ChildSet,
}

impl Parallel {
    fn verdict(&self, succeeded: usize, failed: usize, children: usize) -> Status {
        let is_met = |policy, count| count >= if policy == Policy::All { children } else { 1 };
        if is_met(self.success_policy, succeeded) {
            Status::Success
        } else if is_met(self.failure_policy, failed) || succeeded + failed == children {
            Status::Failure
        } else {
            Status::Running
        }
    }
}

impl NodeExecutor for Parallel {
    type State = Finished;

    fn execute(&self, ctx: &mut Context, finished: &mut Finished) -> NodeResult {
        let children = ctx.child_count();
        if children == 0 {
            return Ok(Status::Success);
        }
        if self.rerun_finished {
            finished.succeeded.clear();
            finished.failed.clear();
        }
        let (mut succeeded, mut failed) = (finished.succeeded.len(), finished.failed.len());
        for child in 0..children {
            if !self.rerun_finished && self.verdict(succeeded, failed, children) != Status::Running
            {
                break;
            }
            if finished.succeeded.contains(child) || finished.failed.contains(child) {
                continue;
            }
            let (set, count) = match ctx.tick_child(child) {
                Status::Success => (&mut finished.succeeded, &mut succeeded),
                Status::Failure => (&mut finished.failed, &mut failed),
                Status::Running => continue,
            };
            set.insert(child);
            *count += 1;
        }
        if !self.rerun_finished || succeeded + failed == 0 {
            ctx.sleep();
        }
        Ok(self.verdict(succeeded, failed, children))
    }

    fn follow_children(&self, finished: &mut Finished, moves: &ChildMoves) -> bool {
        finished.succeeded.follow(moves) && finished.failed.follow(moves)
    }
}

impl NodeExecutor for ParallelSelector {
    type State = Finished;

    fn execute(&self, ctx: &mut Context, finished: &mut Finished) -> NodeResult {
        if ctx.child_count() == 0 {
            return Ok(Status::Failure);
        }
        let ParallelSelector { failure_policy, rerun_finished } = *self;
        Parallel { success_policy: Policy::One, failure_policy, rerun_finished }
            .execute(ctx, finished)
    }

    fn follow_children(&self, finished: &mut Finished, moves: &ChildMoves) -> bool {
        finished.succeeded.follow(moves) && finished.failed.follow(moves)
    }
}
