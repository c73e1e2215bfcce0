use bt_core::ChildMoves;
use bt_core::prelude::*;

use super::child_set::ChildSet;
use super::sum_tree::is_worth_indexing;

/// Tries its children from the highest score down. It reads the scores in every tick, and switches
/// to a child that outscores the running one.
///
/// Succeeds as soon as a child succeeds. Fails when every child has failed or scores 0 or less.
/// Runs while a child runs.
// The state is kept only so that its list is allocated once.
#[node_executor(composite, manual, category = "Composite", decides, keeps_state)]
pub struct UtilitySelector {
    /// Another child takes over only if its score exceeds the running child's by more than this.
    #[config(default = 0, min = 0)]
    margin: Bind<f64>,
}

#[node_data]
pub struct Ranking {
    /// The children that have failed since the node started.
    failed: ChildSet,
    /// Each child's score at the start of this tick.
    scores: Vec<f64>,
}

/// Finds the best child, repeatedly in one tick. A scan and the sorted list find the same child.
#[derive(Default)]
struct Search {
    scans: usize,
    ascending: Option<Vec<usize>>,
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
    fn best(&self, search: &mut Search) -> Option<usize> {
        let is_candidate = |child: &usize| self.scores[*child] > 0.0;
        let candidates = (0..self.scores.len()).filter(is_candidate);
        if !is_worth_indexing(self.scores.len(), search.scans) {
            search.scans += 1;
            return candidates
                .reduce(|best, child| if self.beats(child, best, 0.0) { child } else { best });
        }
        let ascending = search.ascending.get_or_insert_with(|| {
            let mut sorted: Vec<usize> = candidates.rev().collect();
            sorted.sort_by(|a, b| self.scores[*a].total_cmp(&self.scores[*b]));
            sorted
        });
        while ascending.pop_if(|child| !is_candidate(child)).is_some() {}
        ascending.last().copied()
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
        let (mut running, mut search) = (ctx.running_child(), Search::default());
        loop {
            running = running.filter(|child| ctx.is_child_running(*child));
            let (child, status) = match (ranking.best(&mut search), running) {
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
