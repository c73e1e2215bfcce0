use bt_core::Diagnostic;
use bt_core::prelude::*;

/// A timer is due this many seconds early.
const TIMER_SLACK: f64 = 1e-6;
/// Keeps the count of beats finite. A shorter interval has a beat in every tick anyway.
const MIN_INTERVAL: f64 = 1e-9;

/// Starts its child immediately and then at a fixed interval, independent of the frame rate.
///
/// Runs until its child fails, and then fails. It never succeeds.
#[node_executor(decorator, manual, category = "Decorator", decides)]
pub struct Every {
    /// Seconds between starts. It must be above 0. If the child is still running when a start is
    /// due, it starts again in the tick after it finishes. Further missed starts are dropped.
    #[config(default = 1, min = 0)]
    interval: f64,
}

/// Times, and not a count of beats, so that a reload can change the interval.
#[node_data]
pub struct Beats {
    started: f64,
    child_started: f64,
}

impl Every {
    /// Returns the number of the last beat that is due at `time`.
    fn beat_at(&self, beats: &Beats, time: f64) -> f64 {
        ((time - beats.started + TIMER_SLACK) / self.interval).floor()
    }

    fn next_beat(&self, beats: &Beats) -> f64 {
        beats.started + (self.beat_at(beats, beats.child_started) + 1.0) * self.interval
    }

    fn await_beat(&self, ctx: &mut Context, beats: &Beats) -> Status {
        ctx.sleep_until(self.next_beat(beats));
        Status::Running
    }
}

impl NodeExecutor for Every {
    type State = Beats;

    fn execute(&self, ctx: &mut Context, beats: &mut Beats) -> NodeResult {
        let now = ctx.time();
        if ctx.is_start() {
            *beats = Beats { started: now, child_started: now };
        } else if !ctx.is_child_running(0) {
            if self.beat_at(beats, now) <= self.beat_at(beats, beats.child_started) {
                return Ok(self.await_beat(ctx, beats));
            }
            beats.child_started = now;
        }
        let status = super::loops::tick_loop(ctx);
        self.child_finished(ctx, beats, 0, status)
    }

    fn child_finished(
        &self,
        ctx: &mut Context,
        beats: &mut Beats,
        _: usize,
        status: Status,
    ) -> NodeResult {
        Ok(if status == Status::Success { self.await_beat(ctx, beats) } else { status })
    }

    fn deadline(&self, ctx: &Context, beats: &Beats) -> Option<f64> {
        Some(self.next_beat(beats)).filter(|_| !ctx.is_child_running(0))
    }

    fn prepare(&mut self, loader: &mut Loader) {
        if self.interval == 0.0 {
            let error = Diagnostic::error("out-of-range", "`interval` must be greater than 0");
            let help = "to run the child in every tick, use a Repeater";
            loader.report(loader.span_of("interval"), error.with_help(help));
        }
        self.interval = self.interval.max(MIN_INTERVAL);
        loader.forwards_ticks();
        loader.never_answers(Status::Success);
    }
}
