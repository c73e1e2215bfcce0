use bt_core::prelude::*;
use bt_core::{ChildMoves, Rng};

/// Tries its children until one succeeds, in an order drawn at each start with odds in proportion to their scores.
// The state is kept only so that its list is allocated once.
#[node_executor(composite, manual, category = "Composite", decides, chance, keeps_state)]
pub struct WeightedSelector;

impl NodeExecutor for WeightedSelector {
    /// Each child's score at the start, or 0 once it has failed.
    type State = Vec<f64>;

    fn execute(&self, ctx: &mut Context, weights: &mut Vec<f64>) -> NodeResult {
        if ctx.is_start() {
            weights.clear();
            weights.extend((0..ctx.child_count()).map(|child| ctx.child_score(child)));
        }
        weights.resize(ctx.child_count(), 0.0);
        ctx.sleep();
        let mut running = ctx.running_child();
        while let Some(child) = running.take().or_else(|| draw(ctx.rng(), weights)) {
            match ctx.tick_child(child) {
                Status::Failure => weights[child] = 0.0,
                status => return Ok(status),
            }
        }
        Ok(Status::Failure)
    }

    /// A new child has its chance from the next start.
    fn follow_children(&self, weights: &mut Vec<f64>, moves: &ChildMoves) -> bool {
        if !weights.is_empty() {
            let before = std::mem::replace(weights, vec![0.0; moves.child_count()]);
            moves.iter().for_each(|(old, new)| weights[new] = *before.get(old).unwrap_or(&0.0));
        }
        true
    }
}

/// Each child is drawn when its turn comes, which has the odds of drawing the whole order at once.
fn draw(rng: &Rng, weights: &[f64]) -> Option<usize> {
    let candidates = weights.iter().copied().enumerate().filter(|(_, weight)| *weight > 0.0);
    // As shares of the largest, the weights cannot overflow when they are added.
    let largest = candidates.clone().map(|(_, weight)| weight).reduce(f64::max)?;
    let mut shares = candidates.map(|(child, weight)| (child, weight / largest));
    let mut left = rng.unit() * shares.clone().map(|(_, share)| share).sum::<f64>();
    let last = shares.clone().next_back();
    let drawn = shares.find(|(_, share)| {
        left -= share;
        left < 0.0
    });
    drawn.or(last).map(|(child, _)| child)
}
