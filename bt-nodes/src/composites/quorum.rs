use bt_core::prelude::*;
use bt_core::{ChildMoves, Diagnostic};

use super::child_set::ChildSet;

/// Runs all its children at the same time, until a given number of them have succeeded.
///
/// Succeeds once `needed` children have succeeded. Fails once that is no longer possible. Runs
/// until then. When it finishes, it halts the children that are still running.
#[node_executor(composite, manual, category = "Composite", decides)]
pub struct Quorum {
    /// How many children must succeed.
    #[config(default = 1)]
    needed: Bind<u32>,
    /// Keep running until every child has finished, and decide only then.
    #[config(default = false)]
    wait_for_all: bool,
}

#[node_data]
pub struct Votes {
    succeeded: ChildSet,
    failed: ChildSet,
}

impl Quorum {
    fn verdict(&self, needed: usize, succeeded: usize, unfinished: usize) -> Status {
        if self.wait_for_all && unfinished > 0 {
            Status::Running
        } else if succeeded >= needed {
            Status::Success
        } else if succeeded + unfinished < needed {
            Status::Failure
        } else {
            Status::Running
        }
    }
}

impl NodeExecutor for Quorum {
    type State = Votes;

    fn execute(&self, ctx: &mut Context, votes: &mut Votes) -> NodeResult {
        let (needed, children) = (ctx.value(&self.needed)? as usize, ctx.child_count());
        let mut succeeded = votes.succeeded.len();
        let mut unfinished = children.saturating_sub(succeeded + votes.failed.len());
        for child in 0..children {
            if self.verdict(needed, succeeded, unfinished) != Status::Running {
                break;
            }
            if votes.succeeded.contains(child) || votes.failed.contains(child) {
                continue;
            }
            match ctx.tick_child(child) {
                Status::Running => continue,
                Status::Failure => votes.failed.insert(child),
                Status::Success => {
                    votes.succeeded.insert(child);
                    succeeded += 1;
                }
            }
            unfinished = unfinished.saturating_sub(1);
        }
        ctx.sleep();
        Ok(self.verdict(needed, succeeded, unfinished))
    }

    fn follow_children(&self, votes: &mut Votes, moves: &ChildMoves) -> bool {
        votes.succeeded.follow(moves) && votes.failed.follow(moves)
    }

    fn prepare(&mut self, loader: &mut Loader) {
        let children = loader.children().len();
        if let Some(&needed) = self.needed.literal()
            && (1..needed as usize).contains(&children)
        {
            let message =
                format!("this needs {needed} children to succeed, but has only {children}");
            let warning = Diagnostic::warning("quorum-out-of-reach", message);
            loader.report(
                loader.span_of("needed"),
                warning.with_help("lower `needed`, or add children"),
            );
        }
    }
}
