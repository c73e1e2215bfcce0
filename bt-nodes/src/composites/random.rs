use bt_core::ChildMoves;
use bt_core::prelude::*;

use super::child_set::ChildSet;
use super::sum_tree::{SumTree, is_worth_indexing};

/// Runs its children in a random order until one fails. The order is shuffled each time it starts.
///
/// Succeeds when every child has succeeded. Fails as soon as one fails. Runs while a child runs.
#[node_executor(composite, manual, category = "Composite", decides, chance)]
pub struct RandomSequence;

/// Tries its children in a random order until one succeeds. The order is shuffled each time it
/// starts.
///
/// Succeeds as soon as a child succeeds. Fails when every child has failed. Runs while a child
/// runs.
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

    fn child_finished(
        &self,
        ctx: &mut Context,
        tried: &mut ChildSet,
        child: usize,
        status: Status,
    ) -> NodeResult {
        Ok(go_on(ctx, tried, child, status, Status::Success))
    }

    fn prepare(&mut self, loader: &mut Loader) {
        loader.forwards_ticks();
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

    fn child_finished(
        &self,
        ctx: &mut Context,
        tried: &mut ChildSet,
        child: usize,
        status: Status,
    ) -> NodeResult {
        Ok(go_on(ctx, tried, child, status, Status::Failure))
    }

    fn prepare(&mut self, loader: &mut Loader) {
        loader.forwards_ticks();
    }
}

fn go_on(
    ctx: &mut Context,
    tried: &mut ChildSet,
    child: usize,
    status: Status,
    continues_on: Status,
) -> Status {
    if status != continues_on {
        return status;
    }
    tried.insert(child);
    tick_shuffled(ctx, tried, continues_on)
}

/// Each child is drawn when its turn comes. That has a shuffle's odds, and needs no list.
fn tick_shuffled(ctx: &mut Context, tried: &mut ChildSet, continues_on: Status) -> Status {
    ctx.sleep();
    let (mut running, mut deck) = (ctx.running_child(), Deck::default());
    while let Some(child) = running.take().or_else(|| deck.draw(ctx, tried)) {
        let status = ctx.tick_child(child);
        if status != continues_on {
            return status;
        }
        tried.insert(child);
    }
    continues_on
}

/// Chooses random untried children during one tick. A scan and the index choose the same child.
#[derive(Default)]
struct Deck {
    scans: usize,
    index: Option<SumTree>,
}

impl Deck {
    fn draw(&mut self, ctx: &Context, tried: &ChildSet) -> Option<usize> {
        let children = ctx.child_count();
        if is_worth_indexing(children, self.scans) {
            let untried = (0..children).map(|child| f64::from(!tried.contains(child)));
            let index = self.index.get_or_insert_with(|| SumTree::new(untried));
            let left = index.total() as usize;
            return (left > 0).then(|| index.take(ctx.rng().index(left) as f64));
        }
        self.scans += 1;
        let left = children.checked_sub(tried.len()).filter(|left| *left > 0)?;
        (0..children).filter(|child| !tried.contains(*child)).nth(ctx.rng().index(left))
    }
}
