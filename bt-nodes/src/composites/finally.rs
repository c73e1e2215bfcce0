use bt_core::prelude::*;
use bt_core::{ChildMoves, MissedHalt};

use super::places::Places;

const BODY: usize = 0;
const CLEANUP: usize = 1;

/// Runs its first child, the body, and then its second, the clean-up, however the body ended. If
/// the body is halted, the clean-up gets exactly one tick.
///
/// Runs until the clean-up has finished. Then it succeeds if the body succeeded, and fails if the
/// body failed.
#[node_executor(composite, manual, category = "Composite", decides)]
pub struct Finally {
    #[config(skip)]
    places: Places,
}

impl Finally {
    /// Continues from the status of the child that was ticked.
    fn go_on(&self, ctx: &mut Context, succeeded: &mut Option<bool>, mut status: Status) -> Status {
        if succeeded.is_none() && status != Status::Running {
            *succeeded = Some(status == Status::Success);
            ctx.trace_reason(format_args!("clean-up, since the body ended in {status}"));
            status = self.places.tick(ctx, CLEANUP);
        }
        if status == Status::Running { status } else { (*succeeded == Some(true)).into() }
    }
}

impl NodeExecutor for Finally {
    /// Whether the body succeeded, once it has finished.
    type State = Option<bool>;

    fn execute(&self, ctx: &mut Context, succeeded: &mut Option<bool>) -> NodeResult {
        ctx.sleep();
        let status = self.places.tick(ctx, if succeeded.is_none() { BODY } else { CLEANUP });
        Ok(self.go_on(ctx, succeeded, status))
    }

    fn child_finished(
        &self,
        ctx: &mut Context,
        succeeded: &mut Option<bool>,
        _: usize,
        status: Status,
    ) -> NodeResult {
        ctx.sleep();
        Ok(self.go_on(ctx, succeeded, status))
    }

    fn on_halt(&self, ctx: &mut Context, succeeded: &mut Option<bool>) -> NodeResult<()> {
        if let Some(cleanup) = self.places.index(CLEANUP).filter(|_| succeeded.is_none()) {
            ctx.trace_reason("clean-up, since the body was halted");
            ctx.tick_cleanup(cleanup);
        }
        Ok(())
    }

    fn missed_halt() -> Option<MissedHalt> {
        Some(MissedHalt::Report(
            "its clean-up did not finish, so undo what its body did, or stop the agent before it is saved",
        ))
    }

    /// It keeps running unless its children have changed places.
    fn follow_children(&self, _: &mut Option<bool>, moves: &ChildMoves) -> bool {
        moves.iter().all(|(old, new)| old == new)
    }

    fn prepare(&mut self, loader: &mut Loader) {
        loader.forwards_ticks();
        self.places = Places::load(
            loader,
            2,
            false,
            "a body and a clean-up, each in a Sequence if it has several steps",
        );
    }
}
