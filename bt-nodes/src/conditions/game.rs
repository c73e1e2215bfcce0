//! Conditions that ask the game.

use bt_core::prelude::*;

/// Does this tick see the event, sent by the game or raised by the tree?
#[node_executor(condition, manual, category = "Condition", pure)]
pub struct ReceivedEvent {
    /// The event's name.
    event: String,
}

impl Condition for ReceivedEvent {
    fn check(&self, ctx: &Context) -> NodeResult<bool> {
        Ok(ctx.events().iter().any(|event| *event.name == self.event))
    }

    fn prepare(&mut self, loader: &mut Loader) {
        loader.reads_event(&self.event);
        self.event = bt_core::names::normalize(&self.event).into_owned();
    }
}

/// Asks the condition that the game registered under this name.
#[node_executor(condition, manual, category = "Condition", flow = Named)]
pub struct ExecuteCondition {
    /// The condition.
    condition_name: Text,
}
