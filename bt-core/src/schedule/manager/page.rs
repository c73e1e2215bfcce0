//! Agents are stored in pages, so that growing wastes little memory and each thread can take whole
//! pages.

use super::AgentId;
use super::wakes::{EVERY_FRAME, NEVER};
use crate::persist::guard::discard;
use crate::schedule::pace::Pace;
use crate::schedule::timing::Timing;
use crate::{Agent, Change};

pub(super) const PAGE: usize = 256;

pub(super) struct Page {
    /// The slot of its first agent.
    pub first: usize,
    pub agents: Vec<Option<Agent>>,
    pub generations: Vec<u32>,
    /// The manager's time from which each slot must be checked, rounded down. For a sleeping agent,
    /// a frame reads nothing else.
    pub wakes: Vec<f32>,
    /// Empty until one of its agents does anything but tick in every frame.
    pub paces: Vec<Pace>,
    /// Whether the frame's first pass left an agent for the second.
    pub has_writers: bool,
    /// A bit for each sleeping agent that refers to an entity, and is not checked until the host
    /// reports a despawn.
    pub unchecked: [u64; PAGE / 64],
    pub entities: super::entities::PageEntities,
    #[cfg(feature = "parallel")]
    pub output: super::parallel::Output,
}

impl Page {
    pub fn new(first: usize) -> Page {
        // The first page grows as a `Vec` does, so that a small crowd stays small.
        let capacity = if first == 0 { 0 } else { PAGE };
        Page {
            first,
            agents: Vec::with_capacity(capacity),
            generations: Vec::with_capacity(capacity),
            wakes: Vec::with_capacity(capacity),
            paces: Vec::new(),
            has_writers: false,
            unchecked: [0; _],
            entities: Default::default(),
            #[cfg(feature = "parallel")]
            output: Default::default(),
        }
    }

    pub fn grow(&mut self) {
        self.agents.push(None);
        self.generations.push(0);
        self.wakes.push(NEVER);
    }

    #[inline]
    pub fn id(&self, index: usize) -> AgentId {
        AgentId { slot: (self.first + index) as u32, generation: self.generations[index] }
    }

    pub fn put(&mut self, index: usize, agent: Agent, timing: Timing) -> AgentId {
        self.agents[index] = Some(agent);
        self.note_arrival(index);
        self.wakes[index] = EVERY_FRAME;
        if let Some(pace) = self.paces.get_mut(index) {
            *pace = Pace::default();
        }
        self.reschedule(index, timing);
        self.id(index)
    }

    /// Removes an agent. Also returns whether its slot can be reused.
    pub fn take(&mut self, index: usize, timing: Timing) -> Option<(Agent, bool)> {
        self.wake(index, timing.clock);
        self.settle_time(index, timing.clock);
        self.stamp_world(index);
        let agent = self.agents[index].take()?;
        self.wakes[index] = NEVER;
        Some((agent, self.retire_id(index)))
    }

    /// Advances a vacant slot's generation, so that its id is never reused. Returns whether the
    /// slot can be reused.
    pub fn retire_id(&mut self, index: usize) -> bool {
        self.generations[index] = self.generations[index].saturating_add(1);
        self.generations[index] < u32::MAX
    }

    /// Copies the page, using `copy` for each agent.
    pub fn copy(&self, mut copy: impl FnMut(usize, &Agent) -> Agent) -> Page {
        let agents = self.agents.iter().enumerate();
        Page {
            agents: agents.map(|(index, agent)| Some(copy(index, agent.as_ref()?))).collect(),
            generations: self.generations.clone(),
            wakes: self.wakes.clone(),
            paces: self.paces.clone(),
            entities: self.entities.clone(),
            #[cfg(feature = "parallel")]
            output: Default::default(),
            ..*self
        }
    }

    /// Drops its agents one by one, and reports each panic.
    pub fn discard(mut self) -> impl Iterator<Item = (AgentId, Change)> {
        (0..self.agents.len())
            .filter_map(move |index| Some((self.id(index), discard(self.agents[index].take()?)?)))
    }
}
