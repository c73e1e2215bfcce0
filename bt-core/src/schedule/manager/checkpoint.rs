//! A copy of a whole manager in memory, for rollback.

use std::collections::BTreeMap;

use super::page::Page;
use super::{AgentId, Manager};
use crate::persist::migrate::decrement_globals;
use crate::persist::snapshot::copy::copy;
use crate::schedule::timing::Timing;
use crate::{Agent, Change, Globals, Value};

/// An in-memory copy of a manager and its agents' globals, for [rollback](Manager::roll_back).
///
/// It is much cheaper than a [`ManagerSnapshot`](crate::ManagerSnapshot) and keeps the game's own
/// objects, but it cannot be serialized.
///
/// ```
/// # use bt_core::prelude::*;
/// # let tree = Library::new(Registry::new()).load(Document::default())?;
/// let mut crowd = Manager::new();
/// crowd.add(Agent::new(&tree));
/// let (checkpoint, hash) = (crowd.checkpoint(), crowd.state_hash());
///
/// crowd.tick(0.1, &mut ());
/// crowd.roll_back(&checkpoint);
/// assert_eq!(crowd.state_hash(), hash);
/// # Ok::<(), bt_core::Diagnostics>(())
/// ```
#[derive(Debug)]
pub struct Checkpoint {
    manager: Manager,
    globals: Vec<(Globals, Vec<Option<Value>>)>,
    /// The nodes that restart because their state held a `Transient`.
    changes: Vec<(AgentId, Change)>,
}

impl Manager {
    /// Copies the agents, their ids and schedules, and the values of their globals. [`Checkpoint`]
    /// has an example.
    ///
    /// Emitted events that have not been drained are not included.
    pub fn checkpoint(&self) -> Checkpoint {
        let (mut sets, mut last_set, mut changes) = (BTreeMap::new(), 0, Vec::new());
        let pages = self.pages.iter().map(|page| {
            let mut to_wake = Vec::new();
            let mut copied = page.copy(|index, agent| {
                let set = agent.globals();
                if std::mem::replace(&mut last_set, set.address()) != last_set {
                    sets.entry(last_set).or_insert_with(|| (set.clone(), set.values().clone()));
                }
                let (copy, own) = copy(agent);
                if !own.is_empty() || agent.awaits_waker() {
                    to_wake.push(index);
                    changes.extend(own.into_iter().map(|change| (page.id(index), change)));
                }
                in_world_of(agent, copy)
            });
            to_wake.into_iter().for_each(|index| copied.wake(index, self.timing.clock));
            copied
        });
        let manager = self.with_pages(pages.collect());
        Checkpoint { manager, globals: sets.into_values().collect(), changes }
    }

    /// Rolls back to a checkpoint, and writes its values to the same sets of globals. No node is
    /// called.
    ///
    /// Agents keep their tracers, and the manager keeps its undrained events. Returns a [`Change`]
    /// for each node that restarts because its state held a [`Transient`](crate::Transient).
    ///
    /// # Panics
    ///
    /// Panics if the `Clone` of a node's state panics. The manager is then unchanged.
    pub fn roll_back(&mut self, checkpoint: &Checkpoint) -> Vec<(AgentId, Change)> {
        let copy = |page: &Page| page.copy(|_, agent| in_world_of(agent, agent.exact_copy()));
        let copy =
            checkpoint.manager.with_pages(checkpoint.manager.pages.iter().map(copy).collect());
        let before = std::mem::replace(self, copy);
        (self.outbox, self.event_limit) = (before.outbox, before.event_limit);
        checkpoint.globals.iter().for_each(|(set, values)| set.replace_values(values));
        let mut changes = checkpoint.changes.clone();
        for (id, change) in &mut changes {
            if let Some((page, index)) = self.locate(*id)
                && let Some(agent) = &self.pages[page].agents[index]
            {
                decrement_globals(std::slice::from_mut(change), agent.globals(), |_| true);
            }
        }
        for mut page in before.pages {
            for index in 0..page.agents.len() {
                if let Some(tracer) = page.agents[index].as_mut().and_then(Agent::take_tracer)
                    && let Some((number, _)) = self.locate(page.id(index))
                    && let Some(agent) = &mut self.pages[number].agents[index]
                {
                    agent.set_boxed_tracer(tracer);
                }
            }
            changes.extend(page.discard());
        }
        changes
    }

    fn with_pages(&self, pages: Vec<Page>) -> Manager {
        Manager {
            pages,
            vacant: self.vacant.clone(),
            len: self.len,
            // Entities may be despawned or restored before the next frame.
            timing: Timing { despawns: None, ..self.timing },
            turn: self.turn,
            spread: self.spread.clone(),
            entities: self.entities.clone(),
            ..Manager::default()
        }
    }
}

fn in_world_of(original: &Agent, mut copy: Agent) -> Agent {
    original.world().inspect(|world| copy.adopt_world(*world));
    copy
}
