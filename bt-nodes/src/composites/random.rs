use bt_core::ChildMoves;
use bt_core::prelude::*;

use super::child_set::ChildSet;

/// Runs its children in an order shuffled at each start, until one fails.
#[node_executor(composite, manual, category = "Composite", decides, chance)]
pub struct RandomSequence;

/// Tries its children in an order shuffled at each start, until one succeeds.
#[node_executor(composite, manual, category = "Composite", decides, chance)]
pub struct RandomSelector;

impl NodeExecutor for RandomSequence {
    type State = ChildSet;

    fn execute(&self, ctx: &mut Context, tried: &mut ChildSet) -> NodeResult {
        Ok(tick_shuffled(ctx, tried, Status::Success))
    }

    fn follow_children(&self, tried: &mut ChildSet, moves: &ChildMoves) -> bool {
        tried.follow(moves)
    }
}

impl NodeExecutor for RandomSelector {
    type State = ChildSet;

    fn execute(&self, ctx: &mut Context, tried: &mut ChildSet) -> NodeResult {
        Ok(tick_shuffled(ctx, tried, Status::Failure))
    }

    fn follow_children(&self, tried: &mut ChildSet, moves: &ChildMoves) -> bool {
        tried.follow(moves)
    }
}

/// Each child is drawn when its turn comes. That has a shuffle's odds, and needs no list.
fn tick_shuffled(ctx: &mut Context, tried: &mut ChildSet, goes_on: Status) -> Status {
    ctx.sleep();
    let mut running = ctx.running_child();
    while let Some(child) = running.take().or_else(|| draw(ctx, tried)) {
        let status = ctx.tick_child(child);
        if status != goes_on {
            return status;
        }
        tried.insert(child);
    }
    goes_on
}

fn draw(ctx: &Context, tried: &ChildSet) -> Option<usize> {
    let left = ctx.child_count().checked_sub(tried.len()).filter(|left| *left > 0)?;
    (0..ctx.child_count()).filter(|child| !tried.contains(*child)).nth(ctx.rng().index(left))
}
