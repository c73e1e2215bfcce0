//! The world that a [`Behavior`] belongs to.
//!
//! An agent keeps its world in a box of rarely used parts, which would double the cost of its tick.
//! So the component keeps it, and tells the agent only once that may meet another host.

use bt_core::Host;

use crate::Behavior;

#[derive(Clone, Copy, Default)]
pub(crate) struct Home {
    world: Option<u64>,
    /// Whether the agent knows, and so checks for itself.
    is_told: bool,
}

impl Host for Home {
    fn world_id(&self) -> Option<u64> {
        self.world
    }

    // An agent that has a world of its own keeps it, and its next tick reports that.
    fn fault(&mut self, _: bt_core::Fault) {}
}

impl Behavior {
    /// Gives the id that the host of this world must show to the agent, if any.
    #[inline]
    pub(crate) fn enter(&mut self, world: u64) -> Option<u64> {
        if *self.home.world.get_or_insert(world) != world {
            self.tell_agent_its_home();
        }
        self.home.is_told.then_some(world)
    }

    pub(crate) fn tell_agent_its_home(&mut self) {
        if let (Some(agent), false) = (&mut self.agent, self.home.is_told) {
            // With a host in which everything lives, this does nothing but meet the world.
            agent.forget_dead(&mut self.home);
            self.home.is_told = true;
        }
    }
}
