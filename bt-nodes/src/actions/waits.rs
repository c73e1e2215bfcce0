use bt_core::Mention;
use bt_core::prelude::*;

/// Waits for a number of seconds.
///
/// Runs until the time has passed, and then succeeds. It always runs in its first tick, even with a
/// duration of 0. It never fails.
#[node_executor(action, manual, category = "Action")]
pub struct Wait {
    /// Seconds to wait.
    #[config(default = 1, min = 0)]
    duration: Bind<f64>,
    /// Adds a uniform random time to each wait, of up to plus or minus this many seconds.
    #[config(default = 0, min = 0)]
    random_deviation: Bind<f64>,
}

impl NodeExecutor for Wait {
    type State = f64;

    fn execute(&self, ctx: &mut Context, started: &mut f64) -> NodeResult {
        let duration = ctx.value(&self.duration)?;
        if ctx.is_start() {
            // Adding the deviation to the start time leaves only one number to store.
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

/// Waits for an event that the game sends or the tree raises.
///
/// Runs until the agent receives the event, and succeeds in that tick, which can be its first. It
/// never fails.
#[node_executor(action, manual, category = "Action")]
pub struct WaitForEvent {
    /// The name of the event.
    event: String,
    /// The variable to store the event's payload in.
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
