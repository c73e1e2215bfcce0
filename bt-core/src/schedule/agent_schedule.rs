use super::pace::Pace;
use crate::base::clock::Clock;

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
    pub(super) pace: Pace,
    /// The scheduler's clock after the last frame that included the agent.
    pub(super) seen: Clock,
    /// The agent's position in the round-robin order of capped frames, from 1. It is 0 until the
    /// first frame.
    pub(super) ticket: u64,
    /// A new period that has not been assigned a phase yet.
    pub(super) new_period: Option<u32>,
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
        self.new_period = Some(frames.max(1)).filter(|period| *period != self.pace.period);
    }

    /// Returns the period, in frames.
    pub fn period(&self) -> u32 {
        self.new_period.unwrap_or(self.pace.period)
    }

    /// Returns whether the agent was asleep at the end of the last frame.
    pub fn is_asleep(&self) -> bool {
        self.pace.sleep().is_some()
    }
}

impl Clone for Schedule {
    fn clone(&self) -> Schedule {
        Schedule::every(self.period())
    }
}
