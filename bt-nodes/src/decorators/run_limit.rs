use bt_core::prelude::*;

/// Starts its child only so often in the agent's life, and then fails.
#[node_executor(decorator, manual, category = "Decorator", decides, keeps_state)]
pub struct RunLimit {
    /// How many starts.
    #[config(default = 1)]
    limit: u64,
}

impl NodeExecutor for RunLimit {
    type State = u64;

    fn execute(&self, ctx: &mut Context, starts: &mut u64) -> NodeResult {
        if ctx.is_start() {
            if *starts >= self.limit {
                return Ok(Status::Failure);
            }
            *starts += 1;
        }
        ctx.sleep();
        Ok(ctx.tick_child(0))
    }

    fn prepare(&mut self, loader: &mut Loader) {
        loader.forwards_ticks();
    }
}
