//! Services, and the decorator that ticks each at its interval.

use serde::{Deserialize, Serialize};

use super::{Bind, Ending, Loader, NodeExecutor, NodeResult, NodeState};
use crate::Context;

/// The behavior of a service: a node that does work at intervals while its one child runs.
///
/// Every service has the fields `tickInterval` and `randomDeviation`.
///
/// # Examples
///
/// ```
/// # use bt_core::prelude::*;
/// #[node_executor(service)]
/// struct Heartbeat;
///
/// impl Service for Heartbeat {
///     type State = ();
///
///     fn tick(&self, ctx: &mut Context, _: &mut ()) -> NodeResult<()> {
///         ctx.emit(ctx.time());
///         Ok(())
///     }
/// }
///
/// let root = NodeSpec::new("Heartbeat").set("tickInterval", 1).child(NodeSpec::new("Idle"));
/// let mut agent = Agent::new(&bt_nodes::library().load(Document::new(root))?);
/// agent.run_to_end(0.5, 4, &mut ());
/// assert_eq!(agent.drain::<f64>().collect::<Vec<_>>(), [0.5, 1.5]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[allow(unused_variables)]
#[diagnostic::on_unimplemented(note = "a service needs `impl Service for {Self}`")]
pub trait Service: Send + Sync + 'static {
    /// The per-agent state. It is reset each time the node starts, unless the node declares
    /// `keeps_state`.
    type State: NodeState;

    /// Called when the service starts, before its first `tick`.
    ///
    /// # Errors
    ///
    /// An error is reported as a fault, and the node fails.
    fn start(&self, ctx: &mut Context, state: &mut Self::State) -> NodeResult<()> {
        Ok(())
    }

    /// Called on start and then at each interval, before the child is ticked.
    ///
    /// # Errors
    ///
    /// An error is reported as a fault. The child is halted, and the node fails.
    fn tick(&self, ctx: &mut Context, state: &mut Self::State) -> NodeResult<()>;

    /// Called once, after the child has finished or been halted.
    ///
    /// # Errors
    ///
    /// An error is reported as a fault. It does not change the node's result.
    fn end(&self, ctx: &mut Context, state: &mut Self::State) -> NodeResult<()> {
        Ok(())
    }

    /// Checks or completes a restored state, as [`NodeExecutor::on_restore`] does.
    ///
    /// # Errors
    /// An error discards the state, and the service starts again.
    fn on_restore(&self, state: &mut Self::State) -> NodeResult<()> {
        Ok(())
    }

    /// Called once at load time, to validate the config as a whole or to precompute values from it.
    fn prepare(&mut self, loader: &mut Loader) {}
}

pub(super) struct Scheduled<S> {
    service: S,
    interval: Bind<f64>,
    deviation: f64,
    ticks_on_start: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ServiceState<T> {
    last_tick: f64,
    deviation: f64,
    service: T,
}

impl<S: Service> Scheduled<S> {
    pub fn load(service: Option<S>, loader: &mut Loader) -> Option<Self> {
        let (interval, deviation) = (loader.field("tickInterval"), loader.field("randomDeviation"));
        Some(Scheduled {
            service: service?,
            interval: interval?,
            deviation: deviation?,
            ticks_on_start: !loader.is_named,
        })
    }

    fn begin_interval(&self, ctx: &Context, state: &mut ServiceState<S::State>) {
        state.last_tick = ctx.time();
        state.deviation = ctx.rng().deviation(self.deviation);
    }
}

impl<S: Service> NodeExecutor for Scheduled<S> {
    type State = ServiceState<S::State>;

    fn execute(&self, ctx: &mut Context, state: &mut Self::State) -> NodeResult {
        if ctx.is_start() {
            self.service.start(ctx, &mut state.service)?;
        }
        let interval = ctx.value(&self.interval)?;
        let is_due = if ctx.is_start() {
            self.ticks_on_start || interval == 0.0
        } else {
            ctx.is_due(state.last_tick, interval + state.deviation)
        };
        if is_due || ctx.is_start() {
            self.begin_interval(ctx, state);
        }
        if is_due {
            self.service.tick(ctx, &mut state.service)?;
        }
        ctx.sleep_until(state.last_tick + interval + state.deviation);
        Ok(ctx.tick_child(0))
    }

    fn on_end(&self, ctx: &mut Context, state: &mut Self::State, _: Ending) -> NodeResult<()> {
        self.service.end(ctx, &mut state.service)
    }

    fn on_restore(&self, state: &mut Self::State) -> NodeResult<()> {
        self.service.on_restore(&mut state.service)
    }

    fn deadline(&self, ctx: &Context, state: &Self::State) -> Option<f64> {
        Some(state.last_tick + ctx.value(&self.interval).ok()? + state.deviation)
    }

    fn prepare(&mut self, loader: &mut Loader) {
        loader.forwards_ticks();
        self.service.prepare(loader);
    }
}
