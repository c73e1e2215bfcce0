//! Decorators that run their child again. Each makes one pass a tick or, with `sameTick`, as many as
//! the agent's budget allows, so that every tick returns.

use bt_core::prelude::*;

const FOREVER: i64 = -1;

/// Runs its child a number of times, or forever.
///
/// Runs until the child has finished `repeatCount` times, and then succeeds, whatever the child
/// returned. With `endOnFailure`, it fails as soon as the child fails.
#[node_executor(decorator, manual, category = "Decorator", decides)]
pub struct Repeater {
    /// How many times to run the child. -1 repeats forever, and 0 succeeds without running it.
    #[config(default = 1, min = -1)]
    repeat_count: Bind<i64>,
    /// Fail as soon as the child fails.
    #[config(default = false)]
    end_on_failure: bool,
    /// Start the next repetition in the same tick in which the last one ended, instead of in the
    /// next tick.
    #[config(default = false)]
    same_tick: bool,
}

impl Repeater {
    /// Continues from the child's status. With `goes_on`, the next pass starts in this tick.
    #[inline]
    fn count_runs(
        &self,
        ctx: &mut Context,
        runs: &mut u32,
        count: i64,
        mut status: Status,
        mut goes_on: bool,
    ) -> Status {
        while status == Status::Success || (status == Status::Failure && !self.end_on_failure) {
            *runs = runs.saturating_add(1);
            if count != FOREVER && i64::from(*runs) >= count {
                return Status::Success;
            }
            if !(goes_on && ctx.take_extra_pass()) {
                return Status::Running;
            }
            (status, goes_on) = (tick_loop(ctx), count != FOREVER);
        }
        status
    }
}

impl NodeExecutor for Repeater {
    type State = u32;

    fn execute(&self, ctx: &mut Context, runs: &mut u32) -> NodeResult {
        // Clamping would make a typo such as -2 mean forever.
        let count = ctx.value_unclamped(&self.repeat_count)?;
        if count <= 0 && count != FOREVER {
            return Ok(Status::Success);
        }
        // An endless loop would otherwise use up the budget on a child that takes no time.
        let goes_on = self.same_tick && (count != FOREVER || ctx.is_child_running(0));
        let status = tick_loop(ctx);
        Ok(self.count_runs(ctx, runs, count, status, goes_on))
    }

    fn child_finished(
        &self,
        ctx: &mut Context,
        runs: &mut u32,
        _: usize,
        status: Status,
    ) -> NodeResult {
        let count = ctx.value_unclamped(&self.repeat_count)?;
        Ok(self.count_runs(ctx, runs, count, status, self.same_tick))
    }

    fn prepare(&mut self, loader: &mut Loader) {
        // A bound count is the one from before the child's tick, which the child may change.
        if self.repeat_count.literal().is_some() {
            loader.forwards_ticks();
        }
        if self.repeat_count.literal() == Some(&FOREVER) {
            loader.never_answers(Status::Success);
        }
        if !self.end_on_failure {
            loader.never_answers(Status::Failure);
        }
    }
}

/// Repeats its child until it succeeds, at most once per tick.
///
/// Runs until the child succeeds, and then succeeds. It never fails.
#[node_executor(decorator, manual, category = "Decorator", decides)]
pub struct UntilSuccess;

impl NodeExecutor for UntilSuccess {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        Ok(until(Status::Success, tick_loop(ctx)))
    }

    fn child_finished(&self, _: &mut Context, _: &mut (), _: usize, status: Status) -> NodeResult {
        Ok(until(Status::Success, status))
    }

    fn prepare(&mut self, loader: &mut Loader) {
        loader.forwards_ticks();
        loader.never_answers(Status::Failure);
    }
}

/// Repeats its child until it fails, at most once per tick.
///
/// Runs until the child fails, and then fails too. It never succeeds.
#[node_executor(decorator, manual, category = "Decorator", decides)]
pub struct UntilFail;

impl NodeExecutor for UntilFail {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        Ok(until(Status::Failure, tick_loop(ctx)))
    }

    fn child_finished(&self, _: &mut Context, _: &mut (), _: usize, status: Status) -> NodeResult {
        Ok(until(Status::Failure, status))
    }

    fn prepare(&mut self, loader: &mut Loader) {
        loader.forwards_ticks();
        loader.never_answers(Status::Success);
    }
}

/// Runs its child again each time it fails, up to a maximum number of attempts.
///
/// Succeeds as soon as the child succeeds. Fails when the last attempt fails. Runs otherwise.
#[node_executor(decorator, manual, category = "Decorator", decides)]
pub struct Retry {
    /// The maximum number of attempts, including the first.
    #[config(default = 3, min = 1)]
    max_attempts: Bind<u32>,
    /// Start the next attempt in the same tick in which the last one ended, instead of in the next
    /// tick.
    #[config(default = false)]
    same_tick: bool,
}

impl NodeExecutor for Retry {
    type State = u32;

    fn execute(&self, ctx: &mut Context, failures: &mut u32) -> NodeResult {
        let status = tick_loop(ctx);
        self.child_finished(ctx, failures, 0, status)
    }

    fn child_finished(
        &self,
        ctx: &mut Context,
        failures: &mut u32,
        _: usize,
        mut status: Status,
    ) -> NodeResult {
        while status == Status::Failure {
            *failures = failures.saturating_add(1);
            if *failures >= ctx.value(&self.max_attempts)? {
                break;
            }
            if !(self.same_tick && ctx.take_extra_pass()) {
                return Ok(Status::Running);
            }
            status = tick_loop(ctx);
        }
        Ok(status)
    }

    fn prepare(&mut self, loader: &mut Loader) {
        loader.forwards_ticks();
    }
}

fn until(wanted: Status, status: Status) -> Status {
    if status == wanted { wanted } else { Status::Running }
}

/// Ticks the child. A loop sleeps only while that runs: once it finishes, the next pass is due.
pub fn tick_loop(ctx: &mut Context) -> Status {
    let status = ctx.tick_child(0);
    if status == Status::Running {
        ctx.sleep();
    }
    status
}
