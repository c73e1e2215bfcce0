use super::pace::Pace;
use crate::base::clock::Clock;

/// What a [`Scheduler`](crate::Scheduler) knows of one agent. Keep it beside that agent: in an ECS, as a
/// component of the same entity.
///
/// A clone has the same period and nothing else, so it suits another agent.
#[derive(Debug, Default)]
pub struct Schedule {
    pub(super) pace: Pace,
    /// The scheduler's clock after the last frame that saw it.
    pub(super) seen: Clock,
    /// Its place in the order in which capped frames take turns, from 1. 0 until a frame has seen it.
    pub(super) ticket: u64,
    /// A period that has yet to be given a phase.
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

    /// Has the agent tick in one of every `frames` frames, with all the time since its last tick as its
    /// `dt`. The agents of one period are spread evenly over its frames. 0 counts as 1.
    pub fn set_period(&mut self, frames: u32) {
        self.new_period = Some(frames.max(1)).filter(|period| *period != self.pace.period);
    }

    /// Returns its period, in frames.
    pub fn period(&self) -> u32 {
        self.new_period.unwrap_or(self.pace.period)
    }

    /// Returns whether the last frame left the agent asleep.
    pub fn is_asleep(&self) -> bool {
        self.pace.sleep().is_some()
    }
}

impl Clone for Schedule {
    fn clone(&self) -> Schedule {
        Schedule::every(self.period())
    }
}
