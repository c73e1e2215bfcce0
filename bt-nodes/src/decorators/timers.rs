use bt_core::prelude::*;

/// Limits how long its child can run.
///
/// Halts the child and fails once the time is up. Until then it succeeds, fails or runs as its
/// child does.
#[node_executor(decorator, manual, category = "Decorator", decides)]
pub struct Timeout {
    /// The time limit, in seconds.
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

/// Waits for a number of seconds, and then runs its child.
///
/// Runs during the wait. After that it succeeds, fails or runs as its child does.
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
