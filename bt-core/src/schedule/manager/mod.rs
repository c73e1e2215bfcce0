//! Owns many agents, and ticks those that have work.

mod checkpoint;
mod entities;
mod frame;
mod page;
#[cfg(feature = "parallel")]
mod parallel;
mod reload;
mod restore;
mod snapshot;
mod view;
mod wakes;

use std::any::Any;
use std::sync::Arc;

pub use checkpoint::Checkpoint;
use page::{PAGE, Page};
pub use reload::ReloadQueue;
pub use snapshot::ManagerSnapshot;
pub use view::{AgentMut, AgentRef};

use super::timing::{Spread, Timing};
use crate::node::host::Outbox;
use crate::vm::Phase;
use crate::vm::wake::Woken;
use crate::{Agent, AgentId, Host};

/// Many agents of many trees, behind ids.
///
/// A frame has two passes, each in the order of the agents' slots: first the agents whose tree
/// writes no global, and then those whose tree does. An agent whose running nodes all
/// [sleep](crate::Context::sleep) is skipped until something wakes it.
///
/// ```
/// # use bt_core::prelude::*;
/// # let tree = Library::new(Registry::new()).load(Document::default().variable("alarm", false))?;
/// let mut crowd = Manager::new();
/// let guard = crowd.add(Agent::new(&tree).with_seed(1));
///
/// crowd.get_mut(guard).unwrap().set("alarm", true)?;
/// crowd.tick(1.0 / 60.0, &mut ());
///
/// crowd.remove(guard, &mut ());
/// assert!(crowd.get(guard).is_none());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
pub struct Manager {
    pages: Vec<Page>,
    /// Slots whose agents were removed. The last is reused first.
    vacant: Vec<u32>,
    len: usize,
    timing: Timing,
    /// Where a capped frame begins.
    turn: usize,
    spread: Spread,
    outbox: Outbox,
    event_limit: Option<usize>,
    woken: Arc<Woken>,
    entities: entities::Entities,
}

impl Manager {
    /// A manager with no agents.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many agents it has.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Takes an agent, which ticks from the next frame.
    pub fn add(&mut self, agent: Agent) -> AgentId {
        let slot = self.vacant.pop().map_or_else(|| self.new_slot(), |slot| slot as usize);
        self.len += 1;
        self.pages[slot / PAGE].put(slot % PAGE, agent, self.timing)
    }

    fn slot_count(&self) -> usize {
        self.pages.last().map_or(0, |page| page.first + page.agents.len())
    }

    fn new_slot(&mut self) -> usize {
        let slot = self.slot_count();
        if slot.is_multiple_of(PAGE) {
            self.pages.push(Page::new(slot));
        }
        self.pages[slot / PAGE].grow();
        slot
    }

    /// Halts what an agent is running, and gives it back stopped. Its id never names another.
    pub fn remove(&mut self, id: AgentId, host: &mut dyn Host) -> Option<Agent> {
        self.get_mut(id)?.halt(Phase::Stopped, host);
        self.take(id)
    }

    /// Gives an agent back as it is, to run elsewhere. Nothing is halted.
    pub fn take(&mut self, id: AgentId) -> Option<Agent> {
        let (page, index) = self.locate(id)?;
        let (agent, is_reusable) = self.pages[page].take(index, self.timing)?;
        self.vacant.extend(is_reusable.then_some(id.slot));
        self.len -= 1;
        Some(agent)
    }

    #[inline]
    fn locate(&self, id: AgentId) -> Option<(usize, usize)> {
        let (page, index) = (id.slot as usize / PAGE, id.slot as usize % PAGE);
        (*self.pages.get(page)?.generations.get(index)? == id.generation).then_some((page, index))
    }

    /// An agent, to read.
    #[inline]
    pub fn get(&self, id: AgentId) -> Option<AgentRef<'_>> {
        let (page, index) = self.locate(id)?;
        AgentRef::new(&self.pages[page], index, self.timing.clock)
    }

    /// An agent, to change.
    #[inline]
    pub fn get_mut(&mut self, id: AgentId) -> Option<AgentMut<'_>> {
        let (page, index) = self.locate(id)?;
        let Manager { pages, timing, spread, outbox, .. } = self;
        AgentMut::new(&mut pages[page], index, timing, spread, outbox)
    }

    /// Every agent, in the order of their slots.
    pub fn iter(&self) -> impl Iterator<Item = AgentRef<'_>> {
        let clock = self.timing.clock;
        self.pages.iter().flat_map(move |page| {
            (0..page.agents.len()).filter_map(move |index| AgentRef::new(page, index, clock))
        })
    }

    /// The seconds of all its frames so far.
    pub fn time(&self) -> f64 {
        self.timing.clock.to_seconds()
    }

    /// Has a frame tick at most this many agents, taken in turn. Each gets the time that has passed
    /// since its last tick, and the events sent since then. Sleeping agents do not count.
    pub fn set_frame_cap(&mut self, agents: Option<usize>) {
        self.timing.cap = agents;
        self.pages.iter_mut().for_each(|page| page.reschedule_all(self.timing));
    }

    /// Takes the events of one type that nodes have emitted, oldest first, each with its agent.
    pub fn drain<T: Any>(&mut self) -> impl Iterator<Item = (AgentId, T)> {
        self.outbox.drain().map(|(sender, event)| (AgentId::from_bits(sender), event))
    }

    /// Sets how many undrained events of each type it keeps: by default 4,096, and 8 more for each
    /// agent. When it begins to drop the oldest, it reports a fault.
    pub fn set_event_limit(&mut self, events: usize) {
        self.event_limit = Some(events.max(1));
    }

    /// How many events it has dropped because nobody drained them.
    pub fn lost_events(&self) -> u64 {
        self.outbox.lost
    }
}

impl std::fmt::Debug for Manager {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Manager")
            .field("agents", &self.len)
            .field("time", &self.time())
            .finish_non_exhaustive()
    }
}
