use bt_core::prelude::*;

/// Halts its child and fails, if the child takes too long.
#[node_executor(decorator, manual, category = "Decorator", decides)]
pub struct Timeout {
    /// Seconds that the child may take.
    #[config(default = 1, min = 0)]
    timeout: Bind<f64>,
}

impl NodeExecutor for Timeout {
    type State = f64;

    fn execute(&self, ctx: &mut Context, started: &mut f64) -> NodeResult {
        if ctx.is_start() {
            *started = ctx.time();
        }
        let timeout = ctx.value(&self.timeout)?;
        if ctx.is_due(*started, timeout) {
            return Ok(Status::Failure);
        }
        ctx.sleep_until(*started + timeout);
        Ok(ctx.tick_child(0))
    }

    fn deadline(&self, ctx: &Context, started: &f64) -> Option<f64> {
        Some(started + ctx.value(&self.timeout).ok()?)
    }

    fn prepare(&mut self, loader: &mut Loader) {
        loader.forwards_ticks();
    }
}

/// Waits, and then runs its child.
#[node_executor(decorator, manual, category = "Decorator", decides)]
pub struct Delay {
    /// Seconds to wait.
    #[config(default = 1, min = 0)]
    duration: Bind<f64>,
}

impl NodeExecutor for Delay {
    type State = f64;

    fn execute(&self, ctx: &mut Context, started: &mut f64) -> NodeResult {
        if ctx.is_start() {
            *started = ctx.time();
        }
        if !ctx.is_child_running(0) {
            let duration = ctx.value(&self.duration)?;
            if !ctx.is_due(*started, duration) {
                ctx.sleep_until(*started + duration);
                return Ok(Status::Running);
            }
        }
        ctx.sleep();
        Ok(ctx.tick_child(0))
    }

    fn deadline(&self, ctx: &Context, started: &f64) -> Option<f64> {
        Some(started + ctx.value(&self.duration).ok()?).filter(|_| !ctx.is_child_running(0))
    }

    fn prepare(&mut self, loader: &mut Loader) {
        loader.forwards_ticks();
    }
}
