//! When one agent ticks next.
//!
//! An active agent may *wait for its turn*, because of a lower rate, a cap or the second pass. Its
//! next tick then covers all the time since its last one. Or it may *sleep*, and its clock is then
//! advanced as if it had ticked all along.

use super::timing::{FrameTime, Spread};
use crate::base::clock::{Clock, TIMER_SLACK};
use crate::vm::{Sleep, Step};
use crate::{Agent, Host};

#[derive(Clone, Copy, Debug)]
pub(super) struct Pace {
    /// The scheduler's clock when the agent's own was last brought up to date.
    pub since: Clock,
    /// `until` is on the scheduler's clock. It is valid only while `is_asleep`.
    sleep: Sleep,
    /// The agent ticks in the frames for which `frame % period == phase`.
    pub period: u32,
    pub phase: u32,
    /// Its turn is this frame, or as soon after as a cap allows.
    pub next_frame: u64,
    is_asleep: bool,
    /// Whether its sleep ends when a global changes.
    pub watches_globals: bool,
    /// Whether it ticks in the second pass.
    pub writes_globals: bool,
    /// Whether a capped frame has chosen it.
    pub is_chosen: bool,
}

impl Default for Pace {
    fn default() -> Self {
        Pace {
            since: Clock::default(),
            sleep: Sleep { until: 0.0, variables: 0 },
            period: 1,
            phase: 0,
            next_frame: 0,
            is_asleep: false,
            watches_globals: false,
            writes_globals: false,
            is_chosen: false,
        }
    }
}

impl Pace {
    #[inline]
    pub fn sleep(&self) -> Option<Sleep> {
        self.is_asleep.then_some(self.sleep)
    }

    /// `frame` is the number of the last frame.
    pub fn set_period(&mut self, period: u32, spread: &mut Spread, frame: u64) {
        (self.period, self.phase) = (period, spread.next_phase(period));
        self.wait_after(frame);
    }

    /// Sets the next turn to the first frame of its phase after `frame`.
    #[inline]
    fn wait_after(&mut self, frame: u64) {
        let (next, period) = (frame + 1, u64::from(self.period));
        self.next_frame = if period == 1 {
            next
        } else {
            next + (u64::from(self.phase) + period - next % period) % period
        };
    }

    /// Adds the time since an agent's last tick to its clock.
    #[inline]
    pub fn settle(&mut self, agent: &mut Agent, clock: Clock) {
        agent.skip_time(clock.minus(std::mem::replace(&mut self.since, clock)));
    }

    /// Ends an agent's sleep, with its clock brought forward to `clock`.
    #[inline]
    pub fn wake(&mut self, agent: &mut Agent, clock: Clock) {
        if std::mem::take(&mut self.is_asleep) {
            self.settle(agent, clock);
        }
    }

    /// `sleep` is on the scheduler's clock.
    #[inline]
    pub fn fall_asleep(&mut self, agent: &Agent, sleep: Sleep) {
        let table = agent.tree().table();
        (self.sleep, self.is_asleep) = (sleep, true);
        (self.watches_globals, self.writes_globals) =
            (table.global_mask & sleep.variables != 0, table.writes_globals);
    }

    /// Returns whether an agent should tick in this frame. Wakes it if its time is up or a watched
    /// variable has changed.
    #[inline]
    pub fn is_due(&mut self, agent: &mut Agent, frame: &FrameTime, host: &dyn Host) -> bool {
        if self.is_asleep {
            if frame.now < self.sleep.until {
                agent.refresh_variables(host);
                if !agent.has_changed(self.sleep.variables) {
                    return false;
                }
            }
            self.wake(agent, frame.clock_before);
        }
        if self.next_frame < frame.timing.frame && frame.timing.cap.is_none() {
            // It slept through its turn. Waiting for the next keeps a crowd that wakes at once spread out.
            self.wait_after(frame.timing.frame - 1);
        }
        self.next_frame <= frame.timing.frame
    }

    /// Returns the time that the agent's tick in this frame covers.
    #[inline]
    pub fn take_turn(&mut self, frame: &FrameTime) -> Step {
        let since = std::mem::replace(&mut self.since, frame.timing.clock);
        self.wait_after(frame.timing.frame);
        let clock = frame.timing.clock.minus(since);
        Step {
            clock,
            dt: if since == frame.clock_before { frame.step.dt } else { clock.to_seconds() },
            ..frame.step
        }
    }
}

/// Converts the sleep that an agent's tick requested to the scheduler's clock. Returns `None` if it
/// is already over.
#[inline]
pub(super) fn on_frame_clock(sleep: Sleep, agent: &Agent, frame: &FrameTime) -> Option<Sleep> {
    // Wake slightly early, since the two clocks round differently. A node that is ticked early
    // sleeps again.
    let until = frame.now + (sleep.until - agent.time()) - 2.0 * TIMER_SLACK;
    (until > frame.now).then_some(Sleep { until, ..sleep })
}
