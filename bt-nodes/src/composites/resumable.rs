use bt_core::ChildMoves;
use bt_core::prelude::*;

/// Runs its children in order until one fails, and remembers its place. After a failure or a halt,
/// it starts again at the child that it had reached.
///
/// Succeeds when the last child succeeds, and then forgets its place. Fails as soon as a child
/// fails. Runs while a child runs.
#[node_executor(composite, manual, category = "Composite", decides, keeps_state)]
pub struct ResumableSequence;

impl NodeExecutor for ResumableSequence {
    /// The child that it has reached, or `None` to start from the first.
    type State = Option<usize>;

    fn execute(&self, ctx: &mut Context, place: &mut Option<usize>) -> NodeResult {
        ctx.sleep();
        for child in place.unwrap_or(0)..ctx.child_count() {
            *place = Some(child);
            let status = ctx.tick_child(child);
            if status != Status::Success {
                return Ok(status);
            }
        }
        *place = None;
        Ok(Status::Success)
    }

    fn child_finished(
        &self,
        ctx: &mut Context,
        place: &mut Option<usize>,
        child: usize,
        status: Status,
    ) -> NodeResult {
        if status == Status::Failure {
            return Ok(status);
        }
        *place = Some(child + 1);
        self.execute(ctx, place)
    }

    /// If that child is gone, it continues after the last child that it had passed.
    fn follow_children(&self, place: &mut Option<usize>, moves: &ChildMoves) -> bool {
        let follow = |stood: usize| {
            let passed = moves.iter().take_while(|(old, _)| *old < stood);
            moves.new_index(stood).or_else(|| passed.map(|(_, new)| new + 1).max())
        };
        *place = place.and_then(follow).filter(|child| *child < moves.child_count());
        true
    }

    fn prepare(&mut self, loader: &mut Loader) {
        loader.forwards_ticks();
        loader.goes_on_after(Status::Success);
    }
}
