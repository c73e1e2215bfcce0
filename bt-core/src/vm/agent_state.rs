//! The parts of an agent outside its block.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::debug::Forced;
use super::run::PanicOrigin;
use super::tracer::{TraceEvent, Tracer};
use super::variables::{Mask, Unlisted};
use super::wake::Signal;
use crate::base::clock::Clock;
use crate::node::host::Outbox;
use crate::{Entity, Event, Fault, Globals, Host, Rng, Status, Value};

#[derive(Default)]
pub(super) struct AgentState {
    pub clock: Clock,
    pub rng: Rng,
    pub entity: Entity,
    /// The variables that have changed since the last tick began.
    pub dirty: Mask,
    /// Counts ticks, and wraps.
    pub ticks: u32,
    pub status: Option<Status>,
    pub phase: Phase,
    pub flags: Flags,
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

/// Which features an agent uses, so that a tick reads [`Extras`] only when it must.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Flags(pub u16);

impl Flags {
    /// It has a tracer, or forced results.
    pub const TRACED: u16 = 1;
    /// It has been sent events.
    pub const EVENTS: u16 = 1 << 1;
    pub const WAKER: u16 = 1 << 2;
    /// It copies globals, or has some that can hold an entity.
    pub const GLOBALS: u16 = 1 << 3;
    /// A variable may refer to an entity, which could be despawned.
    pub const ENTITIES: u16 = 1 << 4;
    /// A constant has been written.
    pub const OVERRIDES: u16 = 1 << 5;
    /// A scheduler has put it to sleep, and nothing has disturbed it since.
    pub const ASLEEP: u16 = 1 << 6;
    /// Its nodes have raised events or taken extra passes in this tick.
    pub const UNSETTLED: u16 = 1 << 7;
    /// A variable has been set to an entity, which may already be despawned.
    pub const NEW_ENTITY: u16 = 1 << 8;
    /// It stops when its root finishes.
    pub const RUNS_ONCE: u16 = 1 << 9;

    #[inline(always)]
    pub fn has(self, any_of: u16) -> bool {
        self.0 & any_of != 0
    }

    #[inline(always)]
    pub fn set(&mut self, flag: u16, is_set: bool) {
        self.0 = if is_set { self.0 | flag } else { self.0 & !flag };
    }
}

/// The parts that not every agent needs. The fields that a tick in a world reads share a cache
/// line.
#[derive(Default)]
#[repr(C)]
pub(super) struct Extras {
    /// The [`Host::world_id`] of the world that it belongs to.
    pub world: Option<u64>,
    /// Its set of globals, if that is not its tree's.
    pub globals: Option<Globals>,
    /// The version of the globals when they were last copied.
    pub globals_version: Option<u64>,
    /// The events that the next tick sees.
    pub inbox: Vec<Event>,
    /// The number of events that a full inbox dropped, and that have not been reported yet.
    pub refused: u64,
    /// The events that its nodes have raised in this tick.
    pub raised: Vec<Event>,
    /// The extra passes that its loops have taken in this tick.
    pub extra_passes: u32,
    pub outbox: Outbox,
    pub unlisted: Unlisted,
    /// The constants that have been written, by slot.
    pub overrides: BTreeMap<u32, Option<Value>>,
    pub tracer: Option<Box<dyn Tracer>>,
    pub signal: Option<Arc<Signal>>,
    pub panic_origin: Option<PanicOrigin>,
    pub forced: Vec<Forced>,
}

impl AgentState {
    #[inline]
    pub fn extras(&mut self) -> &mut Extras {
        self.extras.get_or_insert_default()
    }

    #[inline(always)]
    pub fn is_traced(&self) -> bool {
        self.flags.has(Flags::TRACED)
    }

    /// Returns the previous tracer.
    pub fn replace_tracer(&mut self, tracer: Option<Box<dyn Tracer>>) -> Option<Box<dyn Tracer>> {
        let forces = self.extras.as_ref().is_some_and(|extras| !extras.forced.is_empty());
        self.flags.set(Flags::TRACED, forces || tracer.is_some());
        match tracer {
            Some(tracer) => self.extras().tracer.replace(tracer),
            None => self.extras.as_mut()?.tracer.take(),
        }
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

    /// Ends a tick or a halt: moves the raised events to the front of the inbox, and resets the
    /// count of extra passes. Returns whether any event was raised.
    pub fn settle(&mut self) -> bool {
        self.flags.set(Flags::UNSETTLED, false);
        let Some(extras) = &mut self.extras else { return false };
        extras.extra_passes = 0;
        let has_raised = !extras.raised.is_empty();
        if has_raised {
            extras.inbox.splice(0..0, extras.raised.drain(..));
            self.flags.set(Flags::EVENTS, true);
        }
        has_raised
    }

    /// Returns the agent's own set of globals, or else its tree's.
    #[inline]
    pub fn globals<'g>(&'g self, of_tree: &'g Globals) -> &'g Globals {
        self.extras.as_ref().and_then(|extras| extras.globals.as_ref()).unwrap_or(of_tree)
    }

    /// Returns a copy without the tracer, the wakers, the world and the undrained events.
    pub fn copy(&self) -> AgentState {
        let extras = self.extras.as_ref().map(|extras| {
            Box::new(Extras {
                inbox: extras.inbox.clone(),
                refused: extras.refused,
                globals: extras.globals.clone(),
                globals_version: extras.globals_version,
                unlisted: extras.unlisted.clone(),
                overrides: extras.overrides.clone(),
                outbox: extras.outbox.empty_copy(),
                ..Extras::default()
            })
        });
        let mut flags = self.flags;
        flags.set(Flags::TRACED | Flags::WAKER | Flags::ASLEEP, false);
        AgentState { rng: self.rng.clone(), extras, flags, ..*self }
    }
}
