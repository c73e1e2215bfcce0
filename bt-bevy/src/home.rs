//! Tracks which world a [`Behavior`] belongs to.
//!
//! An agent stores its world's id with its rarely used fields, and checking that would double the cost of
//! a tick. So the component stores the id, and passes it on only when the agent could meet another host.

use std::num::NonZero;

use bt_core::Host;

use crate::Behavior;

#[derive(Clone, Copy, Default)]
pub(crate) struct Home {
    world: Option<NonZero<u64>>,
    /// Whether the agent has the id, and so checks it itself.
    is_told: bool,
}

impl Host for Home {
    fn world_id(&self) -> Option<u64> {
        self.world.map(NonZero::get)
    }

    // An agent that already belongs to another world stays there, and its next tick reports the fault.
    fn fault(&mut self, _: bt_core::Fault) {}
}

impl Behavior {
    /// Returns the world id that the host must report to the agent, if any.
    #[inline]
    pub(crate) fn enter(&mut self, world: NonZero<u64>) -> Option<u64> {
        if *self.home.world.get_or_insert(world) != world {
            self.tell_agent_its_home();
        }
        self.home.is_told.then_some(world.get())
    }

    pub(crate) fn tell_agent_its_home(&mut self) {
        if let (Some(agent), false) = (&mut self.agent, self.home.is_told) {
            // Every entity is alive in this host, so the call only records the world's id.
            agent.forget_dead(&mut self.home);
            self.home.is_told = true;
        }
    }
}
