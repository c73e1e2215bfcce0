use bt_core::prelude::*;

#[node_data]
#[derive(Copy, PartialEq)]
pub enum StartOn {
    /// When the child succeeds.
    Success,
    /// When the child succeeds, fails or is halted.
    End,
}

/// Keeps its child from starting again for a time. The cooldown continues when this node is halted
/// or the tree restarts.
///
/// Fails during the cooldown, without running its child. Otherwise it succeeds, fails or runs as
/// its child does.
#[node_executor(
    decorator,
    manual,
    category = "Decorator",
    decides,
    keeps_state,
    observes = "lower-priority"
)]
pub struct Cooldown {
    /// The length of the cooldown, in seconds.
    #[config(default = 1, min = 0)]
    cooldown_time: Bind<f64>,
    /// When the cooldown begins.
    #[config(default)]
    start_on: StartOn,
    /// Adds a uniform random time to each cooldown, of up to plus or minus this many seconds.
    #[config(default = 0, min = 0)]
    random_deviation: Bind<f64>,
}

#[node_data]
pub struct Cooling {
    /// When the cooldown began, shifted by the random deviation.
    since: Option<f64>,
    has_let_child_start: bool,
}

impl NodeExecutor for Cooldown {
    type State = Cooling;

    fn execute(&self, ctx: &mut Context, state: &mut Cooling) -> NodeResult {
        if ctx.is_start() && !self.allows(ctx, state)? {
            return Ok(Status::Failure);
        }
        state.has_let_child_start = true;
        ctx.sleep();
        Ok(ctx.tick_child(0))
    }

    fn on_end(&self, ctx: &mut Context, state: &mut Cooling, ending: Ending) -> NodeResult<()> {
        let has_run = std::mem::take(&mut state.has_let_child_start);
        if has_run && (ending == Ending::Success || self.start_on == StartOn::End) {
            // Set first, so that it blocks even if reading the deviation is a fault.
            let since = state.since.insert(ctx.time());
            *since += ctx.rng().deviation(ctx.value(&self.random_deviation)?);
        }
        Ok(())
    }

    fn allows(&self, ctx: &Context, state: &Cooling) -> NodeResult<bool> {
        let Some(since) = state.since else { return Ok(true) };
        Ok(ctx.is_due(since, ctx.value(&self.cooldown_time)?))
    }

    fn deadline(&self, ctx: &Context, state: &Cooling) -> Option<f64> {
        Some(state.since? + ctx.value(&self.cooldown_time).ok()?)
    }

    fn prepare(&mut self, loader: &mut Loader) {
        loader.forwards_ticks();
    }
}
