use bt_core::prelude::*;
use bt_core::{ChildMoves, Rng};

use super::sum_tree::{SumTree, is_worth_indexing};

/// Tries its children in a random order that is weighted by their scores. It reads the scores when
/// it starts, and skips a child that scores 0 or less.
///
/// Succeeds as soon as a child succeeds. Fails when no child is left to try. Runs while a child
/// runs.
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
        let (mut running, mut urn) = (ctx.running_child(), Urn::default());
        while let Some(child) = running.take().or_else(|| urn.draw(ctx.rng(), weights)) {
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

/// The draws of one tick.
#[derive(Default)]
struct Urn {
    scans: usize,
    index: Option<SumTree>,
}

impl Urn {
    /// Each child is drawn when its turn comes, which has the odds of drawing the whole order at once.
    fn draw(&mut self, rng: &Rng, weights: &[f64]) -> Option<usize> {
        if !is_worth_indexing(weights.len(), self.scans) {
            self.scans += 1;
            return scan(rng, weights);
        }
        // Scaled down so that their sum cannot overflow, and never all the way to 0.
        let scale = 2.0 * weights.len() as f64;
        let scaled = |weight: &f64| {
            if *weight > 0.0 { (weight / scale).max(f64::MIN_POSITIVE) } else { 0.0 }
        };
        let index = self.index.get_or_insert_with(|| SumTree::new(weights.iter().map(scaled)));
        let total = index.total();
        (total > 0.0).then(|| index.take(rng.unit() * total))
    }
}

fn scan(rng: &Rng, weights: &[f64]) -> Option<usize> {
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
