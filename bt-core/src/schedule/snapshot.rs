//! The stored forms of a [`Scheduler`] and a [`Schedule`].

use serde::{Deserialize, Serialize};

use super::timing::Spread;
use super::{Schedule, Scheduler};
use crate::Agent;
use crate::base::clock::Clock;
use crate::base::data::Data;
use crate::persist::snapshot::copy::runs_with_transient;
use crate::persist::snapshot::globals::Global;
use crate::vm::Sleep;
use crate::vm::variables::Mask;

/// Binary formats store fields by position, so any change to these types is a new version.
const VERSION: u32 = 1;

/// No real game reaches this. Clamping to it keeps a corrupt count from overflowing.
const MAX_COUNT: u64 = u64::MAX / 2;

/// A [`Scheduler`]'s saved clock and turn order, for any serde format. The frame cap is a setting,
/// and is not included.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SchedulerSnapshot {
    version: Version,
    clock: Clock,
    frame: u64,
    spread: Vec<(u32, u32)>,
    tickets: u64,
    turn: u64,
}

/// A [`Schedule`]'s saved period, turn and sleep, and the time since its agent's last tick, for any
/// serde format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ScheduleSnapshot {
    version: Version,
    period: u32,
    new_period: Option<u32>,
    phase: u32,
    next_frame: u64,
    ticket: u64,
    since: Clock,
    seen: Clock,
    sleep: Option<SavedSleep>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SavedSleep {
    /// The bits of an `f64`, which is often infinite.
    until: u64,
    variables: Mask,
    /// The globals that it watches, as it last saw them.
    globals: Vec<Global>,
    /// The sleep is restored only for an agent with this tree fingerprint and this state hash.
    tree: u64,
    state: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
struct Version;

impl From<Version> for u32 {
    fn from(_: Version) -> u32 {
        VERSION
    }
}

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Version, String> {
        (version == VERSION).then_some(Version).ok_or_else(|| {
            format!("the schedule was saved in version {version}, and this release reads version {VERSION}")
        })
    }
}

impl Scheduler {
    /// Saves the scheduler's state between two frames. Store it with each agent's
    /// [`Schedule::snapshot`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// use bt_core::Scheduler;
    ///
    /// let mut scheduler = Scheduler::new();
    /// scheduler.tick(0.5, &mut (), []);
    /// let saved = scheduler.snapshot();
    ///
    /// let mut loaded = Scheduler::new();
    /// loaded.restore(&saved);
    /// assert_eq!(loaded.snapshot(), saved);
    /// ```
    pub fn snapshot(&self) -> SchedulerSnapshot {
        SchedulerSnapshot {
            version: Version,
            clock: self.timing.clock,
            frame: self.timing.frame,
            spread: self.spread.0.clone().into_iter().collect(),
            tickets: self.tickets,
            turn: self.turn,
        }
    }

    /// Restores a saved state. The frame cap is unchanged.
    pub fn restore(&mut self, snapshot: &SchedulerSnapshot) {
        (self.timing.clock, self.timing.frame) = (snapshot.clock, snapshot.frame.min(MAX_COUNT));
        self.timing.despawns = None;
        let spread = snapshot.spread.iter().filter(|(period, given)| given < period);
        self.spread = Spread(spread.copied().collect());
        (self.tickets, self.turn) = (snapshot.tickets.min(MAX_COUNT), snapshot.turn);
    }
}

impl Schedule {
    /// Saves the schedule's state between two frames. `agent` must be the agent that it belongs to.
    pub fn snapshot(&self, agent: &Agent) -> ScheduleSnapshot {
        ScheduleSnapshot {
            version: Version,
            period: self.turns.pace.period,
            new_period: self.turns.new_period,
            phase: self.turns.pace.phase,
            next_frame: self.turns.pace.next_frame,
            ticket: self.turns.ticket,
            since: self.since(),
            seen: self.seen,
            sleep: self.turns.pace.sleep().and_then(|sleep| SavedSleep::of(agent, sleep)),
        }
    }

    /// Restores a saved state. Call it after `agent` has been restored and given its globals.
    ///
    /// If the [scheduler is restored](Scheduler::restore) too, the agent ticks in the same frames
    /// and with the same `dt` as if it had never been saved. A sleeping agent wakes for one tick if
    /// its tree or state differs from the saved one, as after remapping entities, or if it held a
    /// waker or a `Transient`.
    pub fn restore(&mut self, snapshot: &ScheduleSnapshot, agent: &mut Agent) {
        *self = Schedule::new();
        (self.seen, self.turns.ticket) = (snapshot.seen, snapshot.ticket.min(MAX_COUNT));
        self.turns.new_period = snapshot.new_period.map(|period| period.max(1));
        let pace = &mut self.turns.pace;
        pace.period = snapshot.period.max(1);
        (pace.phase, pace.next_frame) = (snapshot.phase % pace.period, snapshot.next_frame);
        pace.since = snapshot.since.min(snapshot.seen);
        if let Some(saved) = &snapshot.sleep
            && (saved.tree, saved.state) == (agent.tree().fingerprint(), agent.state_hash())
        {
            for Global { name, value } in &saved.globals {
                agent.import_stale_global(name, value.clone());
            }
            agent.import_changes(false);
            pace.fall_asleep(
                agent,
                Sleep { until: f64::from_bits(saved.until), variables: saved.variables },
            );
            agent.set_asleep(true);
            if self.since() == self.seen {
                self.start_skipping();
            }
        }
    }
}

impl SavedSleep {
    /// Returns `None` if the next frame would wake the agent, or a copy of it must wake.
    fn of(agent: &Agent, Sleep { until, variables }: Sleep) -> Option<SavedSleep> {
        let globals = agent.copied_globals(variables);
        let globals: Vec<_> =
            globals.map(|(name, value)| Global { name: name.clone(), value }).collect();
        let wakes = !agent.is_marked_asleep()
            || agent.has_changed(variables)
            || agent.awaits_waker()
            || runs_with_transient(agent.block())
            || globals
                .iter()
                .flat_map(|global| &global.value)
                .any(|value| Data::check(value).is_err());
        (!wakes).then(|| SavedSleep {
            until: until.to_bits(),
            variables,
            globals,
            tree: agent.tree().fingerprint(),
            state: agent.state_hash(),
        })
    }
}
