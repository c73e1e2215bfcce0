//! Reloading a manager's agents, at once or over several frames.

use std::collections::VecDeque;

use super::page::PAGE;
use super::{AgentId, Manager};
use crate::persist::reload::{Reloader, is_up_to_date};
use crate::{Change, Host, Reload};

/// Applies hot reloads to a manager's agents a few at a time, so that no frame stalls.
///
/// An agent runs its old tree until its turn. Create new agents from [`Reload::newer`], because an
/// agent that is added meanwhile may be missed.
///
/// ```
/// # use bt_core::prelude::*;
/// use bt_core::{Reload, ReloadQueue};
///
/// # let mut library = Library::new(Registry::new());
/// # let (old, new) = (library.load(Document::default())?, library.load(Document::default().variable("hp", 1))?);
/// let (mut crowd, mut reloads) = (Manager::new(), ReloadQueue::new());
/// (0..5000).for_each(|_| _ = crowd.add(Agent::new(&old)));
///
/// reloads.push(Reload::swap(&old, &new));
/// while !reloads.is_empty() {
///     reloads.apply(&mut crowd, 1000, &mut ());
///     crowd.tick(1.0 / 60.0, &mut ());
/// }
/// assert!(crowd.iter().all(|agent| agent.tree().is_same(&new)));
/// # Ok::<(), bt_core::Diagnostics>(())
/// ```
#[derive(Default)]
pub struct ReloadQueue {
    reloads: VecDeque<Reload>,
    /// The next slot for the first reload.
    slot: usize,
    reloader: Reloader,
}

impl std::fmt::Debug for ReloadQueue {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ReloadQueue").field("reloads", &self.reloads.len()).finish_non_exhaustive()
    }
}

impl ReloadQueue {
    /// Creates an empty queue.
    pub fn new() -> ReloadQueue {
        ReloadQueue::default()
    }

    /// Adds a reload, which begins when the earlier ones have reached every agent.
    pub fn push(&mut self, reload: Reload) {
        self.reloads.push_back(reload);
    }

    /// Returns whether every reload has reached every agent.
    pub fn is_empty(&self) -> bool {
        self.reloads.is_empty()
    }

    /// Reloads up to `agents` agents, as [`Manager::reload`] does. 0 is treated as 1. Call it once
    /// per frame, always with the same manager.
    pub fn apply(
        &mut self,
        manager: &mut Manager,
        agents: usize,
        host: &mut dyn Host,
    ) -> Vec<(AgentId, Change)> {
        let (mut left, mut changes) = (agents.max(1), Vec::new());
        while let Some(reload) = self.reloads.front() {
            while self.slot < manager.slot_count() {
                if left == 0 {
                    return changes;
                }
                let was_stale =
                    manager.reload_slot(self.slot, reload, &mut self.reloader, host, &mut changes);
                (self.slot, left) = (self.slot + 1, left - usize::from(was_stale));
            }
            self.reloads.pop_front();
            (self.slot, self.reloader) = Default::default();
        }
        changes
    }
}

impl Manager {
    /// [Reloads](crate::Agent::reload) each agent whose tree, or one of whose dynamic subtrees, has
    /// changed.
    ///
    /// Those agents are woken, so that new config applies from their next tick. The others keep
    /// sleeping. A [`ReloadQueue`] spreads this work over several frames.
    pub fn reload(&mut self, reload: &Reload, host: &mut dyn Host) -> Vec<(AgentId, Change)> {
        let (mut reloader, mut changes) = (Reloader::default(), Vec::new());
        for slot in 0..self.slot_count() {
            self.reload_slot(slot, reload, &mut reloader, host, &mut changes);
        }
        changes
    }

    /// Reloads one slot. Returns whether it had an agent that was out of date.
    fn reload_slot(
        &mut self,
        slot: usize,
        reload: &Reload,
        reloader: &mut Reloader,
        host: &mut dyn Host,
        changes: &mut Vec<(AgentId, Change)>,
    ) -> bool {
        let id = self.pages[slot / PAGE].id(slot % PAGE);
        let Some(mut agent) = self.get_mut(id) else { return false };
        let current = agent.view().agent;
        let tree = reload.newer(current.tree()).unwrap_or(current.tree());
        if is_up_to_date(current, tree) {
            return false;
        }
        let tree = tree.clone();
        let own = agent
            .update_with_outbox(|agent, outbox| reloader.reload(agent, &tree, host, Some(outbox)));
        changes.extend(own.into_iter().map(|change| (id, change)));
        true
    }
}
