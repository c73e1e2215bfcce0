use bt_core::ChildMoves;
use bt_core::prelude::*;

use super::child_set::ChildSet;

/// Tries its children from the highest score down, and switches to a child that overtakes the running one.
// The state is kept only so that its list is allocated once.
#[node_executor(composite, manual, category = "Composite", decides, keeps_state)]
pub struct UtilitySelector {
    /// A child takes over only if it beats the running child's score by more than this.
    #[config(default = 0, min = 0)]
    margin: Bind<f64>,
}

#[node_data]
pub struct Ranking {
    /// Since the start.
    failed: ChildSet,
    /// By child, as this tick began.
    scores: Vec<f64>,
}

impl Ranking {
    fn read_scores(&mut self, ctx: &mut Context) {
        self.scores.clear();
        self.scores.extend(
            (0..ctx.child_count()).map(|child| {
                if self.failed.contains(child) { 0.0 } else { ctx.child_score(child) }
            }),
        );
    }

    /// The leftmost of the children with the highest score above 0.
    fn best(&self) -> Option<usize> {
        let candidates = (0..self.scores.len()).filter(|child| self.scores[*child] > 0.0);
        candidates.reduce(|best, child| if self.beats(child, best, 0.0) { child } else { best })
    }

    fn beats(&self, child: usize, other: usize, margin: f64) -> bool {
        self.scores[child] > self.scores[other] + margin
    }
}

impl NodeExecutor for UtilitySelector {
    type State = Ranking;

    fn execute(&self, ctx: &mut Context, ranking: &mut Ranking) -> NodeResult {
        if ctx.is_start() {
            ranking.failed.clear();
        }
        let margin = ctx.value(&self.margin)?;
        ranking.read_scores(ctx);
        ctx.sleep();
        loop {
            let (child, status) = match (ranking.best(), ctx.running_child()) {
                (Some(best), Some(running)) if ranking.beats(best, running, margin) => {
                    let status = ctx.try_child(best, running);
                    if status != Status::Failure {
                        ctx.halt_child(running);
                    }
                    (best, status)
                }
                (_, Some(child)) | (Some(child), None) => (child, ctx.tick_child(child)),
                (None, None) => return Ok(Status::Failure),
            };
            if status != Status::Failure {
                return Ok(status);
            }
            ranking.failed.insert(child);
            ranking.scores[child] = 0.0;
        }
    }

    fn follow_children(&self, ranking: &mut Ranking, moves: &ChildMoves) -> bool {
        ranking.failed.follow(moves)
    }
}
