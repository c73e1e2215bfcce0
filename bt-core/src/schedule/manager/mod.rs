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

/// Owns and ticks many agents, of any number of trees. Each agent has an [`AgentId`].
///
/// A frame has two passes, each in slot order: first the agents whose tree writes no global, and
/// then those whose tree does. An agent whose running nodes all [sleep](crate::Context::sleep) is
/// skipped until something wakes it.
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
    /// The slot at which the next capped frame begins.
    turn: usize,
    spread: Spread,
    outbox: Outbox,
    event_limit: Option<usize>,
    woken: Arc<Woken>,
    entities: entities::Entities,
}

impl Manager {
    /// Creates an empty manager.
    pub fn new() -> Self {
        Self::default()
    }

    /// Returns the number of agents.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Returns whether there are no agents.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Adds an agent, and returns its id. The agent ticks from the next frame on.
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

    /// Halts an agent's running nodes, removes it, and returns it stopped. Its id is never reused.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// let tree = bt_nodes::library().load_str(r#"{ "root": { "type": "Idle" } }"#)?;
    /// let mut crowd = Manager::new();
    /// let guard = crowd.add(Agent::new(&tree));
    /// assert!(crowd.remove(guard, &mut ()).unwrap().is_stopped());
    /// assert!(crowd.is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn remove(&mut self, id: AgentId, host: &mut dyn Host) -> Option<Agent> {
        self.get_mut(id)?.halt(Phase::Stopped, host);
        self.take(id)
    }

    /// Removes an agent without halting it, so that it can continue elsewhere.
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

    /// Returns a read-only view of an agent, or `None` if it has been removed.
    #[inline]
    pub fn get(&self, id: AgentId) -> Option<AgentRef<'_>> {
        let (page, index) = self.locate(id)?;
        AgentRef::new(&self.pages[page], index, self.timing.clock)
    }

    /// Returns a mutable view of an agent, or `None` if it has been removed.
    #[inline]
    pub fn get_mut(&mut self, id: AgentId) -> Option<AgentMut<'_>> {
        let (page, index) = self.locate(id)?;
        let Manager { pages, timing, spread, outbox, .. } = self;
        AgentMut::new(&mut pages[page], index, timing, spread, outbox)
    }

    /// Returns all agents, in slot order.
    pub fn iter(&self) -> impl Iterator<Item = AgentRef<'_>> {
        let clock = self.timing.clock;
        self.pages.iter().flat_map(move |page| {
            (0..page.agents.len()).filter_map(move |index| AgentRef::new(page, index, clock))
        })
    }

    /// Returns the total time of all frames so far, in seconds.
    pub fn time(&self) -> f64 {
        self.timing.clock.to_seconds()
    }

    /// Sets the maximum number of agents that one frame ticks. Sleeping agents do not count.
    ///
    /// Agents take turns. Each receives the time that has passed, and the events that were sent,
    /// since its last tick.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// let tree = bt_nodes::library().load_str(r#"{ "root": { "type": "Succeed" } }"#)?;
    /// let mut crowd = Manager::new();
    /// (0..10).for_each(|_| _ = crowd.add(Agent::new(&tree)));
    ///
    /// crowd.set_frame_cap(Some(4));
    /// crowd.tick(0.1, &mut ());
    /// assert_eq!(crowd.iter().filter(|agent| agent.status().is_some()).count(), 4);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_frame_cap(&mut self, agents: Option<usize>) {
        self.timing.cap = agents;
        self.pages.iter_mut().for_each(|page| page.reschedule_all(self.timing));
    }

    /// Removes and returns the emitted events of type `T`, oldest first, each with its agent's id.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// let tree = bt_nodes::library().load_str(r#"{
    ///     "root": { "type": "EmitEvent", "config": { "event": "shout" } }
    /// }"#)?;
    /// let mut crowd = Manager::new();
    /// let guard = crowd.add(Agent::new(&tree));
    /// crowd.tick(0.1, &mut ());
    ///
    /// let (sender, event) = crowd.drain::<bt_core::Event>().next().unwrap();
    /// assert_eq!((sender, &*event.name), (guard, "shout"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn drain<T: Any>(&mut self) -> impl Iterator<Item = (AgentId, T)> {
        self.outbox.drain().map(|(sender, event)| (AgentId::from_bits(sender), event))
    }

    /// Sets how many undrained events of each type are kept. The default is 4,096 plus 8 for each
    /// agent.
    ///
    /// Beyond that the oldest are dropped, and a fault is reported when that begins.
    pub fn set_event_limit(&mut self, events: usize) {
        self.event_limit = Some(events.max(1));
    }

    /// Returns the number of events that were dropped because they were not drained.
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
