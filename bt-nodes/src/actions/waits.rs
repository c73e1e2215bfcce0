use bt_core::Mention;
use bt_core::prelude::*;

/// Waits for a time. It always takes at least one tick.
#[node_executor(action, manual, category = "Action")]
pub struct Wait {
    /// Seconds to wait.
    #[config(default = 1, min = 0)]
    duration: Bind<f64>,
    /// Moves each wait by an even draw from this far either side.
    #[config(default = 0, min = 0)]
    random_deviation: Bind<f64>,
}

impl NodeExecutor for Wait {
    type State = f64;

    fn execute(&self, ctx: &mut Context, started: &mut f64) -> NodeResult {
        let duration = ctx.value(&self.duration)?;
        if ctx.is_start() {
            // Moving the start moves the end, and leaves one number to remember.
            *started = ctx.time() + ctx.rng().deviation(ctx.value(&self.random_deviation)?);
        } else if ctx.is_due(*started, duration) {
            return Ok(Status::Success);
        }
        ctx.sleep_until(*started + duration);
        Ok(Status::Running)
    }

    fn deadline(&self, ctx: &Context, started: &f64) -> Option<f64> {
        Some(started + ctx.value(&self.duration).ok()?)
    }

    fn prepare(&mut self, loader: &mut Loader) {
        loader.never_answers(Status::Failure);
    }
}

/// Waits until the game sends an event.
#[node_executor(action, manual, category = "Action")]
pub struct WaitForEvent {
    /// The event's name.
    event: String,
    /// The variable that gets its payload.
    key: Option<Out>,
}

impl NodeExecutor for WaitForEvent {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        let Some(event) = ctx.events().iter().rfind(|event| *event.name == self.event) else {
            ctx.sleep();
            return Ok(Status::Running);
        };
        if let Some(key) = self.key {
            ctx.set(key, event.payload.clone())?;
        }
        Ok(Status::Success)
    }

    fn prepare(&mut self, loader: &mut Loader) {
        loader.mention(Mention::AwaitedEvent, &self.event, loader.span_of("event"));
        self.event = bt_core::names::normalize(&self.event).into_owned();
    }
}
