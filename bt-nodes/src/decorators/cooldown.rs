use bt_core::prelude::*;

#[node_data]
#[derive(Copy, PartialEq)]
pub enum StartOn {
    /// When the child succeeds.
    Success,
    /// When the child's run ends in any way, a halt included.
    End,
}

/// Fails for a time after its child has run. It remembers across halts and restarts.
#[node_executor(
    decorator,
    manual,
    category = "Decorator",
    decides,
    keeps_state,
    observes = "lower-priority"
)]
pub struct Cooldown {
    /// Seconds for which it blocks.
    #[config(default = 1, min = 0)]
    cooldown_time: Bind<f64>,
    /// When that time begins.
    #[config(default)]
    start_on: StartOn,
    /// Moves each cooldown by an even draw from this far either side.
    #[config(default = 0, min = 0)]
    random_deviation: Bind<f64>,
}

#[node_data]
pub struct Cooling {
    /// When its time began, moved by the deviation.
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
