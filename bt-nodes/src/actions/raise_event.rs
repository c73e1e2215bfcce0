use bt_core::prelude::*;
use bt_core::{Event, Mention};

/// Sends an event to its own agent, which receives it in its next tick.
///
/// Succeeds immediately. It is a fault if 4,096 events have already been raised for that tick.
#[node_executor(action, manual, category = "Action")]
pub struct RaiseEvent {
    /// The name of the event.
    event: Text,
    /// A value to send with the event.
    #[config(default)]
    payload: Bind<Value>,
}

impl NodeExecutor for RaiseEvent {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        ctx.raise_event(Event::new(self.event.clone(), ctx.value(&self.payload)?))?;
        Ok(Status::Success)
    }

    fn prepare(&mut self, loader: &mut Loader) {
        self.event = Text::from(&*bt_core::names::normalize(&self.event));
        loader.mention(Mention::RaisedEvent, &self.event, loader.span_of("event"));
        loader.never_answers(Status::Failure);
    }
}
