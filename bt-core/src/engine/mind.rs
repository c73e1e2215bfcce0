//! What an agent has besides its block.

use crate::clock::Clock;
use crate::host::Outbox;
use crate::trace::{TraceEvent, Tracer};
use crate::variables::{Mask, Unlisted};
use crate::wake::Signal;
use crate::{Entity, Event, Fault, Globals, Host, Rng, Status};

#[derive(Default)]
pub(crate) struct Mind {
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
    pub rare: Option<Box<Rare>>,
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
pub(crate) struct Rare {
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

impl Rare {
    /// Whether the agent would be the same without it.
    pub fn is_unused(&self) -> bool {
        let Rare {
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

impl Mind {
    #[inline]
    pub fn count_tick(&mut self, step: Clock) {
        self.clock = self.clock.plus(step);
        self.ticks = self.ticks.wrapping_add(1);
    }

    pub fn rare(&mut self) -> &mut Rare {
        self.rare.get_or_insert_default()
    }

    #[inline]
    pub fn is_traced(&self) -> bool {
        self.rare.as_ref().is_some_and(|rare| rare.tracer.is_some())
    }

    pub fn trace(&mut self, event: &TraceEvent) {
        if let Some(tracer) = self.rare.as_mut().and_then(|rare| rare.tracer.as_mut()) {
            tracer.trace(event);
        }
    }

    pub fn report(&mut self, fault: Fault, host: &mut dyn Host) {
        self.trace(&TraceEvent::Fault(&fault));
        host.fault(fault);
    }

    /// Its set of globals, given its tree's.
    pub fn globals<'g>(&'g self, of_tree: &'g Globals) -> &'g Globals {
        self.rare.as_ref().and_then(|rare| rare.globals.as_ref()).unwrap_or(of_tree)
    }
}
