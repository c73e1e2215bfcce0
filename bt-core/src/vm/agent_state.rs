//! What an agent has besides its block.

use crate::base::clock::Clock;
use crate::node::host::Outbox;
use crate::vm::tracer::{TraceEvent, Tracer};
use crate::vm::variables::{Mask, Unlisted};
use crate::vm::wake::Signal;
use crate::{Entity, Event, Fault, Globals, Host, Rng, Status};

#[derive(Default)]
pub(crate) struct AgentState {
    pub clock: Clock,
    pub rng: Rng,
    pub entity: Entity,
    /// The variables that have changed since the last tick began.
    pub dirty: Mask,
    /// Counts ticks, and wraps.
    pub ticks: u32,
    pub status: Option<Status>,
    pub phase: Phase,
    pub runs_once: bool,
    /// Whether a variable may hold an entity, which could die.
    pub holds_entities: bool,
    pub extras: Option<Box<Extras>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Phase {
    #[default]
    Active,
    Paused,
    Stopped,
}

/// The parts that many agents never need.
#[derive(Default)]
pub(crate) struct Extras {
    /// The events that the next tick sees.
    pub inbox: Vec<Event>,
    /// Events refused by a full inbox, and not reported yet.
    pub refused: u64,
    pub outbox: Outbox,
    /// Its set of globals, if that is not its tree's.
    pub globals: Option<Globals>,
    /// The version of the globals that its copies are of.
    pub globals_version: Option<u64>,
    /// The [`Host::world_id`] of the world that it belongs to.
    pub world: Option<u64>,
    pub unlisted: Unlisted,
    pub tracer: Option<Box<dyn Tracer>>,
    pub signal: Option<std::sync::Arc<Signal>>,
}

impl Extras {
    /// Whether the agent would be the same without it.
    pub fn is_unused(&self) -> bool {
        let Extras {
            inbox,
            refused,
            outbox,
            globals,
            globals_version,
            world,
            unlisted,
            tracer,
            signal,
        } = self;
        let has_no_events = inbox.is_empty() && *refused == 0 && outbox.is_unused();
        let has_no_variables =
            globals.is_none() && globals_version.is_none() && unlisted.list.is_empty();
        has_no_events && has_no_variables && world.is_none() && tracer.is_none() && signal.is_none()
    }
}

impl AgentState {
    #[inline]
    pub fn count_tick(&mut self, step: Clock) {
        self.clock = self.clock.plus(step);
        self.ticks = self.ticks.wrapping_add(1);
    }

    pub fn extras(&mut self) -> &mut Extras {
        self.extras.get_or_insert_default()
    }

    #[inline]
    pub fn is_traced(&self) -> bool {
        self.extras.as_ref().is_some_and(|extras| extras.tracer.is_some())
    }

    pub fn trace(&mut self, event: &TraceEvent) {
        if let Some(tracer) = self.extras.as_mut().and_then(|extras| extras.tracer.as_mut()) {
            tracer.trace(event);
        }
    }

    pub fn report(&mut self, fault: Fault, host: &mut dyn Host) {
        self.trace(&TraceEvent::Fault(&fault));
        host.fault(fault);
    }

    /// Its set of globals, given its tree's.
    pub fn globals<'g>(&'g self, of_tree: &'g Globals) -> &'g Globals {
        self.extras.as_ref().and_then(|extras| extras.globals.as_ref()).unwrap_or(of_tree)
    }
}
