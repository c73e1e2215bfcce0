use bt_core::Event;
use bt_core::prelude::*;

/// Sends a named event to the game.
///
/// Succeeds immediately.
#[node_executor(action, manual, category = "Action")]
pub struct EmitEvent {
    /// The name of the event.
    event: Text,
    /// A value to send with the event.
    #[config(default)]
    payload: Bind<Value>,
}

impl NodeExecutor for EmitEvent {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        ctx.emit(Event::new(self.event.clone(), ctx.value(&self.payload)?));
        Ok(Status::Success)
    }

    fn prepare(&mut self, loader: &mut Loader) {
        self.event = Text::from(&*bt_core::names::normalize(&self.event));
        loader.never_answers(Status::Failure);
    }
}
