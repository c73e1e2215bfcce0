use super::pace::Pace;
use crate::base::clock::Clock;
use crate::vm::Sleep;
use crate::vm::variables::Mask;

/// The scheduling state of one agent, for a [`Scheduler`](crate::Scheduler). Store it next to the
/// agent: in an ECS, as a component of the same entity.
///
/// A clone keeps only the period, so it can be used for another agent.
///
/// # Examples
///
/// ```
/// # use bt_core::prelude::*;
/// let mut schedule = bt_core::Schedule::every(4);
/// assert_eq!(schedule.period(), 4);
/// schedule.set_period(1);
/// assert_eq!(schedule.period(), 1);
/// ```
#[derive(Debug, Default)]
pub struct Schedule {
    /// The scheduler's clock after the last frame that included the agent.
    pub(super) seen: Clock,
    /// A sleep that a frame can skip without reading `turns`, whose `pace.since` is then out of date.
    pub(super) skipped: Skipped,
    /// It is boxed, since the cost of a sleeping agent is the memory that a frame passes over.
    pub(super) turns: Box<Turns>,
}

/// The default is no sleep, since no frame comes before time 0.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Skipped {
    pub until: f64,
    pub variables: Mask,
}

#[derive(Debug, Default)]
pub(super) struct Turns {
    pub pace: Pace,
    /// The agent's position in the round-robin order of capped frames, from 1. It is 0 until the
    /// first frame.
    pub ticket: u64,
    /// A new period that has not been assigned a phase yet.
    pub new_period: Option<u32>,
}

impl Schedule {
    /// Creates a schedule for an agent that ticks in every frame in which it has work.
    pub fn new() -> Schedule {
        Schedule::default()
    }

    /// Creates a schedule with this [period](Schedule::set_period).
    pub fn every(frames: u32) -> Schedule {
        let mut schedule = Schedule::new();
        schedule.set_period(frames);
        schedule
    }

    /// Makes the agent tick once every `frames` frames, with the time since its last tick as `dt`.
    /// 0 is treated as 1.
    ///
    /// Agents with the same period are spread evenly over the frames.
    pub fn set_period(&mut self, frames: u32) {
        self.turns.new_period =
            Some(frames.max(1)).filter(|period| *period != self.turns.pace.period);
    }

    /// Returns the period, in frames.
    pub fn period(&self) -> u32 {
        self.turns.new_period.unwrap_or(self.turns.pace.period)
    }

    /// Returns whether the agent was asleep at the end of the last frame.
    pub fn is_asleep(&self) -> bool {
        self.turns.pace.sleep().is_some()
    }

    /// Returns the scheduler's clock when the agent's own was last brought up to date.
    #[inline]
    pub(super) fn since(&self) -> Clock {
        if self.skipped.until > 0.0 { self.seen } else { self.turns.pace.since }
    }

    /// Lets frames skip the agent if it is asleep. Its clock must be up to date.
    #[inline]
    pub(super) fn start_skipping(&mut self) {
        let pace = &self.turns.pace;
        if let Some(Sleep { until, variables }) = pace.sleep().filter(|_| !pace.watches_globals) {
            self.skipped = Skipped { until, variables };
        }
    }

    #[inline]
    pub(super) fn stop_skipping(&mut self) {
        if std::mem::take(&mut self.skipped.until) > 0.0 {
            self.turns.pace.since = self.seen;
        }
    }
}

impl Clone for Schedule {
    fn clone(&self) -> Schedule {
        Schedule::every(self.period())
    }
}
