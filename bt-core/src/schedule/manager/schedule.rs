//! When each agent ticks next.
//!
//! An agent is in one of four states. It ticks in *every frame*. It *waits for its turn*, at a lower
//! rate, under a cap or for the second pass, and is owed the time since its last tick. It *sleeps*,
//! and its clock is brought forward when it is woken, as if it had ticked all along. Or it is
//! paused or stopped, and its clock stands still.

use super::Timing;
use super::frame::Frame;
use super::page::Page;
use crate::base::clock::{Clock, TIMER_SLACK};
use crate::vm::agent::Rest;
use crate::vm::variables::Mask;
use crate::vm::{Phase, Sleep};
use crate::{Agent, Host};

/// In [`Page::wakes`]: it ticked in the last frame, and its schedule needs no look.
pub(super) const EVERY_FRAME: f32 = f32::NEG_INFINITY;
/// In [`Page::wakes`]: each frame looks at its schedule.
const LOOK: f32 = -1.0;
/// In [`Page::wakes`]: vacant, paused or stopped.
pub(super) const NEVER: f32 = f32::INFINITY;

#[derive(Clone, Copy)]
pub(super) struct Schedule {
    /// The manager's clock when the agent's own was last brought up to date.
    pub since: Clock,
    /// With `until` on the manager's clock.
    pub sleep: Option<Sleep>,
    /// It ticks in the frames whose number leaves `phase` when divided by `period`.
    pub period: u32,
    pub phase: u32,
    /// Its turn is this frame, or as soon after as a cap allows.
    pub next_frame: u64,
    pub writes_globals: bool,
    /// Whether a capped frame has chosen it.
    pub is_chosen: bool,
}

impl Default for Schedule {
    fn default() -> Self {
        Schedule {
            since: Clock::default(),
            sleep: None,
            period: 1,
            phase: 0,
            next_frame: 0,
            writes_globals: false,
            is_chosen: false,
        }
    }
}

impl Schedule {
    /// Has its turn be the first frame of its phase after this one.
    pub fn wait_after(&mut self, frame: u64) {
        let (next, period) = (frame + 1, u64::from(self.period));
        self.next_frame = if period == 1 {
            next
        } else {
            next + (u64::from(self.phase) + period - next % period) % period
        };
    }
}

impl Page {
    /// A slot's schedule. That of an agent that ticks in every frame is made current as of `clock`.
    pub fn schedule(&mut self, index: usize, clock: Clock) -> &mut Schedule {
        if index >= self.schedules.len() {
            self.schedules.resize(self.agents.capacity(), Schedule::default());
        }
        if self.wakes[index] == EVERY_FRAME {
            (self.schedules[index].since, self.wakes[index]) = (clock, LOOK);
        }
        &mut self.schedules[index]
    }

    #[inline]
    pub fn sleep_of(&self, index: usize) -> Option<(&Sleep, Clock)> {
        let schedule = self.schedules.get(index).filter(|_| self.wakes[index] != EVERY_FRAME)?;
        Some((schedule.sleep.as_ref()?, schedule.since))
    }

    /// Ends an agent's sleep, with its clock brought forward to `clock`.
    pub fn wake(&mut self, index: usize, clock: Clock) {
        if self.sleep_of(index).is_some() {
            self.settle_time(index, clock);
            (self.schedules[index].sleep, self.wakes[index]) = (None, LOOK);
        }
    }

    /// Adds the time that an agent is owed to its clock.
    pub fn settle_time(&mut self, index: usize, clock: Clock) {
        if let Some(agent) = self.agents[index].as_mut().filter(|_| self.wakes[index].is_finite()) {
            let since = std::mem::replace(&mut self.schedules[index].since, clock);
            agent.mind.clock = agent.mind.clock.plus(clock.minus(since));
        }
    }

    /// Puts an agent that is awake in the state that it and the manager now call for.
    pub fn reschedule(&mut self, index: usize, timing: Timing) {
        let Some(agent) = &self.agents[index] else { return };
        let writes_globals = agent.tree().0.variables.writes_globals;
        if agent.mind.phase != Phase::Active {
            self.settle_time(index, timing.clock);
            (self.wakes[index], self.entities.has_inactive) = (NEVER, true);
            return;
        }
        if self.wakes[index] == NEVER {
            self.wakes[index] = EVERY_FRAME;
        }
        let is_current = |schedule: &Schedule| {
            self.wakes[index] == EVERY_FRAME || schedule.since == timing.clock
        };
        let has_no_turn = self
            .schedules
            .get(index)
            .is_none_or(|schedule| schedule.period == 1 && is_current(schedule));
        if has_no_turn && !writes_globals && timing.cap.is_none() {
            self.wakes[index] = EVERY_FRAME;
        } else {
            self.schedule(index, timing.clock).writes_globals = writes_globals;
        }
    }

    pub fn reschedule_all(&mut self, timing: Timing) {
        for index in 0..self.agents.len() {
            if self.sleep_of(index).is_none() {
                self.reschedule(index, timing);
            }
        }
    }

    /// Whether an agent that needs a look is to tick in this frame. Rouses it if it is time.
    pub fn is_due(&mut self, index: usize, frame: &Frame, host: &dyn Host) -> bool {
        if let Some((Sleep { until, variables }, _)) =
            self.sleep_of(index).map(|(sleep, since)| (*sleep, since))
        {
            let sees_change = |agent: &mut Agent| {
                agent.refresh_variables(host);
                agent.mind.dirty & variables != 0
            };
            if frame.now < until && !self.agents[index].as_mut().is_some_and(sees_change) {
                return false;
            }
            self.wake(index, frame.clock_before);
        }
        let schedule = &mut self.schedules[index];
        if schedule.next_frame < frame.timing.frame && frame.timing.cap.is_none() {
            // It slept through its turn. Waiting for the next keeps a crowd that wakes at once spread out.
            schedule.wait_after(frame.timing.frame - 1);
        }
        schedule.next_frame <= frame.timing.frame
    }

    /// Gives the step of an agent's clock, and its `dt`, if it is its turn in this pass.
    pub fn take_turn(
        &mut self,
        index: usize,
        frame: &Frame,
        is_second_pass: bool,
        host: &dyn Host,
    ) -> Option<(Clock, f64)> {
        if self.schedules[index].writes_globals != is_second_pass {
            self.has_writers |= !is_second_pass;
            return None;
        }
        let is_due = match frame.timing.cap {
            Some(_) => std::mem::take(&mut self.schedules[index].is_chosen),
            None => self.is_due(index, frame, host),
        };
        if !is_due {
            return None;
        }
        let schedule = &mut self.schedules[index];
        let since = std::mem::replace(&mut schedule.since, frame.timing.clock);
        schedule.wait_after(frame.timing.frame);
        self.reschedule(index, frame.timing);
        let step = frame.timing.clock.minus(since);
        Some((step, if since == frame.clock_before { frame.dt } else { step.to_seconds() }))
    }

    /// Takes note that an agent's tick left it asleep or stopped.
    #[inline(never)]
    pub fn rest(&mut self, index: usize, rest: Rest, frame: &Frame) {
        let (Rest::Asleep(sleep), Some(agent)) = (rest, &self.agents[index]) else {
            return self.reschedule(index, frame.timing);
        };
        // A little early, since two clocks round apart. A node that is ticked early sleeps again.
        let until = frame.now + (sleep.until - agent.time()) - 2.0 * TIMER_SLACK;
        let signal = agent.mind.extras.as_ref().and_then(|extras| extras.signal.as_ref());
        if until <= frame.now
            || signal.is_some_and(|signal| !signal.listen(frame.woken, (self.first + index) as u32))
        {
            return;
        }
        self.put_to_sleep(index, Sleep { until, ..sleep }, frame.timing.clock);
    }

    /// `sleep` is on the manager's clock, and `clock` is that clock at the agent's last tick.
    pub fn put_to_sleep(&mut self, index: usize, sleep: Sleep, clock: Clock) {
        let Some(agent) = &self.agents[index] else { return };
        let is_watched = must_be_watched(agent, sleep.variables);
        let wake = if is_watched { LOOK } else { (sleep.until as f32).next_down() };
        let writes_globals = agent.tree().0.variables.writes_globals;
        let schedule = self.schedule(index, clock);
        (schedule.sleep, schedule.writes_globals) = (Some(sleep), writes_globals);
        self.wakes[index] = wake;
    }
}

/// Whether something can change for a sleeping agent without passing through the manager: a global
/// that it waits for, or the life of an entity.
fn must_be_watched(agent: &Agent, variables: Mask) -> bool {
    let table = &agent.tree().0.variables;
    agent.mind.holds_entities
        || table
            .global_slots
            .values()
            .any(|slot| table.reference(*slot, false).mask & variables != 0)
}
