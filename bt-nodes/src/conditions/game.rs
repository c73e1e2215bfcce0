//! Conditions that ask the game.

use bt_core::prelude::*;

/// Has the game sent this event for this tick?
#[node_executor(condition, manual, category = "Condition", pure)]
pub struct ReceivedEvent {
    /// The event's name.
    event: String,
}

impl Condition for ReceivedEvent {
    fn check(&self, ctx: &Context) -> NodeResult<bool> {
        Ok(ctx.events().iter().any(|event| *event.name == self.event))
    }

    fn prepare(&mut self, _: &mut Loader) {
        self.event = bt_core::names::normalize(&self.event).into_owned();
    }
}

/// Asks the condition that the game registered under this name.
#[node_executor(condition, manual, category = "Condition", flow = Named)]
pub struct ExecuteCondition {
    /// The condition.
    condition_name: Text,
}
