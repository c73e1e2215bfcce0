//! The game's world, as a manager's agents see it.

use bt_core::{AgentId, Change, Entity, Fault, Host, LogLine};

use crate::agent::bt_agent;
use crate::manager::{bt_manager, bt_manager_options};
use crate::message::{
    BT_LEVEL_ERROR, BT_LEVEL_WARNING, BT_MESSAGE_CHANGE, BT_MESSAGE_FAULT, BT_MESSAGE_LOG, Message,
    level_of,
};
use crate::node::{Outer, THREAD};

#[derive(Clone, Copy)]
pub(crate) struct World {
    pub manager: bt_manager,
    pub options: bt_manager_options,
    /// The agent that a call is about, which the core does not know outside a frame.
    pub agent: Option<AgentId>,
}

// SAFETY: the pointer is only passed back to the game, by the thread that is using the manager.
unsafe impl Send for World {}
// SAFETY: as above.
unsafe impl Sync for World {}

impl World {
    /// Does work in which nodes may be called. They find the world through the thread, which is
    /// quicker than asking the host.
    pub fn enter<R>(mut self, work: impl FnOnce(&mut World) -> R) -> R {
        struct Restore(Outer);

        impl Drop for Restore {
            fn drop(&mut self) {
                THREAD.with(|thread| thread.leave(&self.0));
            }
        }

        let _restore = Restore(THREAD.with(|thread| thread.enter(self.options.world)));
        work(&mut self)
    }

    fn send(&self, agent: Option<AgentId>, message: Message) {
        let agent = agent.or(self.agent).map(|id| bt_agent::new(self.manager, id));
        Message { agent: agent.unwrap_or_default(), ..message }
            .send(self.options.on_message, self.options.world);
    }

    pub fn report_change(&self, agent: AgentId, entity: Entity, change: &Change) {
        // Only Rust programmers know that type.
        let summary = &change.to_string().replace(
            "its state held a `Transient`",
            "it was waiting for a ticket, or its state cannot be saved",
        );
        let (kind, level) = (BT_MESSAGE_CHANGE, BT_LEVEL_WARNING);
        let text = format!("agent {}: {summary}", agent.to_bits());
        self.send(
            Some(agent),
            Message { kind, level, entity, text, summary, ..Message::default() },
        );
    }
}

impl Host for World {
    fn is_alive(&self, entity: Entity) -> bool {
        let ask = |ask: unsafe extern "C" fn(_, _) -> i32| unsafe {
            ask(self.options.world, entity.to_bits()) != 0
        };
        self.options.is_alive.is_none_or(ask)
    }

    fn despawn_count(&self) -> Option<u64> {
        match (self.options.is_alive, self.options.despawn_count) {
            (None, _) => Some(0),
            (_, count) => count.map(|count| unsafe { count(self.options.world) }),
        }
    }

    fn fault(&mut self, fault: Fault) {
        let message = Message {
            kind: BT_MESSAGE_FAULT,
            level: BT_LEVEL_ERROR,
            entity: fault.entity(),
            text: fault.to_string(),
            summary: fault.message(),
            ..Message::default()
        };
        self.send(fault.agent_id(), message.at(fault.node()));
    }

    fn log(&mut self, line: LogLine) {
        let message = Message {
            kind: BT_MESSAGE_LOG,
            level: level_of(line.level()),
            entity: line.entity(),
            text: line.to_string(),
            summary: line.message(),
            ..Message::default()
        };
        self.send(line.agent_id(), message.at(line.node()));
    }
}
