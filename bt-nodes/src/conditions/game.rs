//! Conditions that ask the game.

use bt_core::prelude::*;

/// Checks for an event that the game sent or the tree raised.
///
/// Succeeds if the agent receives the event in this tick, and fails otherwise.
#[node_executor(condition, manual, category = "Condition", pure)]
pub struct ReceivedEvent {
    /// The name of the event.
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

/// Calls a closure that the game registered as a condition.
///
/// Succeeds if the closure returns true, and fails otherwise.
#[node_executor(condition, manual, category = "Condition", flow = Named)]
pub struct ExecuteCondition {
    /// The name under which the condition was registered.
    condition_name: Text,
}
