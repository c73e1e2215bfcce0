//! The entity checks that a manager does for its agents. Their own ticks cannot do them, because
//! they may not tick at all, and they do not store their world while the manager owns them.

use super::page::{PAGE, Page};
use super::wakes::NEVER;
use super::{AgentId, Manager};
use crate::schedule::global_sets::GlobalSets;
use crate::schedule::timing::Timing;
use crate::vm::OTHER_WORLD;
use crate::{Agent, Entity, Fault, Host, Referrer};

#[derive(Clone, Default)]
pub(super) struct Entities {
    /// The [`Host::world_id`] of the world that the manager belongs to.
    pub world: Option<u64>,
    globals: GlobalSets,
}

#[derive(Clone, Default)]
pub(super) struct PageEntities {
    world: Option<u64>,
    /// A bit for each agent that was added or mutably borrowed since the last frame.
    arrivals: [u64; PAGE / 64],
    /// Whether it may have an agent that is paused or stopped.
    pub has_inactive: bool,
}

impl Manager {
    /// Returns the variables that refer to `entity`, in the agents and their globals.
    pub fn referrers(&self, entity: Entity) -> Vec<Referrer<AgentId>> {
        let agents = self.pages.iter().flat_map(|page| {
            let slots = page.agents.iter().enumerate();
            slots.filter_map(|(index, agent)| Some((page.id(index), agent.as_ref()?)))
        });
        Referrer::find(entity, agents, None)
    }

    /// Begins a frame. Reports a fault and returns `false` if the host is a different world than
    /// the manager's.
    pub(super) fn enter_world(&mut self, host: &mut dyn Host) -> bool {
        let Entities { world, globals } = &mut self.entities;
        // Without agents, nothing ties it to a world.
        if self.len == 0 && *world != host.world_id() {
            (*world, *globals) = Default::default();
        }
        if host.world_id().is_some_and(|given| *world.get_or_insert(given) != given) {
            let message = "the frame was skipped: the manager belongs to another world";
            host.fault(Fault::new(message.into(), None, Entity::default()));
            return false;
        }
        for page in &mut self.pages {
            page.admit(*world, globals, self.timing, host);
        }
        globals.forget_dead(host);
        for page in self.pages.iter_mut().filter(|page| page.entities.has_inactive) {
            page.sweep_inactive(host);
        }
        true
    }
}

impl Page {
    /// Makes the next frame check an agent's world and globals.
    pub fn note_arrival(&mut self, index: usize) {
        self.entities.arrivals[index / 64] |= 1 << (index % 64);
    }

    /// Stores the manager's world in an agent, before the agent is used with a host directly.
    pub fn stamp_world(&mut self, index: usize) {
        if let (Some(world), Some(agent)) = (self.entities.world, &mut self.agents[index])
            && self.entities.arrivals[index / 64] >> (index % 64) & 1 == 0
        {
            agent.adopt_world(world);
        }
    }

    fn admit(
        &mut self,
        world: Option<u64>,
        globals: &mut GlobalSets,
        timing: Timing,
        host: &mut dyn Host,
    ) {
        if std::mem::replace(&mut self.entities.world, world) != world {
            (0..self.agents.len()).for_each(|index| self.note_arrival(index));
        }
        let arrivals = std::mem::take(&mut self.entities.arrivals);
        if arrivals == [0; _] {
            return;
        }
        for index in (0..PAGE).filter(|index| arrivals[index / 64] >> (index % 64) & 1 == 1) {
            let Some(agent) = &mut self.agents[index] else { continue };
            if is_foreign(agent, world) {
                if agent.is_active() {
                    agent.pause();
                    agent.report(format!("{OTHER_WORLD}, so it is paused"), host);
                    self.wake(index, timing.clock);
                    self.reschedule(index, timing);
                }
            } else {
                globals.add(agent.globals());
            }
        }
    }

    fn sweep_inactive(&mut self, host: &dyn Host) {
        self.entities.has_inactive = false;
        for (agent, wake) in self.agents.iter_mut().zip(&self.wakes) {
            if *wake == NEVER
                && let Some(agent) = agent
            {
                self.entities.has_inactive = true;
                if agent.may_name_entities() && !is_foreign(agent, self.entities.world) {
                    agent.refresh_variables(host);
                }
            }
        }
    }
}

fn is_foreign(agent: &Agent, world: Option<u64>) -> bool {
    agent.world().zip(world).is_some_and(|(own, world)| own != world)
}
