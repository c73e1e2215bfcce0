use bt_core::Diagnostic;
use bt_core::prelude::*;

/// A timer is due this many seconds early.
const TIMER_SLACK: f64 = 1e-6;
/// Keeps the count of beats finite. A shorter interval has a beat in every tick anyway.
const MIN_INTERVAL: f64 = 1e-9;

/// Starts its child at a steady rate, whatever the frame rate. It runs until the child fails.
#[node_executor(decorator, manual, category = "Decorator", decides)]
pub struct Every {
    /// Seconds between beats, above 0. Beats that are missed are dropped.
    #[config(default = 1, min = 0)]
    interval: f64,
}

/// Times, and not a count of beats, so that a reload can change the interval.
#[node_data]
pub struct Beats {
    started: f64,
    child_started: f64,
}

impl NodeExecutor for Every {
    type State = Beats;

    fn execute(&self, ctx: &mut Context, beats: &mut Beats) -> NodeResult {
        let now = ctx.time();
        if ctx.is_start() {
            beats.started = now;
        }
        let started = beats.started;
        let beat_at = |time: f64| ((time - started + TIMER_SLACK) / self.interval).floor();
        let is_running = ctx.is_child_running(0);
        if is_running || ctx.is_start() || beat_at(now) > beat_at(beats.child_started) {
            if !is_running {
                beats.child_started = now;
            }
            let status = ctx.tick_child(0);
            if status != Status::Success {
                ctx.sleep();
                return Ok(status);
            }
        }
        ctx.sleep_until(started + (beat_at(beats.child_started) + 1.0) * self.interval);
        Ok(Status::Running)
    }

    fn prepare(&mut self, loader: &mut Loader) {
        if self.interval == 0.0 {
            let error = Diagnostic::error("out-of-range", "`interval` must be above 0, and is 0");
            let help = "to run the child in every tick, use a Repeater";
            loader.report(loader.span_of("interval"), error.with_help(help));
        }
        self.interval = self.interval.max(MIN_INTERVAL);
        loader.never_answers(Status::Success);
    }
}
