//! Async actions.

mod alarm;
mod state;

use std::future::poll_fn;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Poll, Waker};

use alarm::Alarm;
use sealed::{Readiness, Seconds};
pub use state::TaskState;

use crate::base::names::normalize;
use crate::vm::ContextSlot;
use crate::{Context, Ending, NodeResult, Value};

/// An async action's way to its agent: it lends the context between awaits, and waits.
///
/// The function is polled in the agent's ticks and needs no runtime. It can await any `Send` future, and
/// the agent sleeps until that one's waker is woken. If it awaits only its `Task`, it replays exactly.
///
/// A halt drops the future at once. A future cannot be saved or copied, so after a restore, in a clone of
/// the agent and after a reload of its tree, the node starts again.
///
/// ```
/// use bt_core::prelude::*;
/// use bt_core::{Task, testing::NodeTest};
///
/// struct Shot(u32);
///
/// /// Fires a few shots.
/// #[node_executor(action)]
/// async fn burst(task: Task, #[config(default = 3)] shots: u32) {
///     for shot in 0..shots {
///         task.with(|ctx| ctx.emit(Shot(shot)));
///         task.wait(0.5).await;
///     }
/// }
///
/// let mut test = NodeTest::new::<Burst>("{}");
/// assert_eq!(test.run_to_end(0.25, 100)?, Status::Success);
/// assert_eq!((test.agent.drain::<Shot>().count(), test.agent.time()), (3, 1.75));
/// # Ok::<(), bt_core::Fault>(())
/// ```
#[derive(Clone)]
pub struct Task(Arc<Shared>);

struct Shared {
    context: ContextSlot,
    progress: Mutex<Progress>,
    alarm: Alarm,
}

type Hook = Box<dyn FnOnce(&mut Context, Ending) -> NodeResult<()> + Send>;

#[derive(Default)]
struct Progress {
    /// Counts the node's ticks. A combinator may poll a wait many times in one.
    tick: u64,
    /// The waits inside combinators that poll only what was woken. Each tick wakes them.
    wakers: Vec<Waker>,
    /// By index, which of this tick's events a wait has returned.
    taken: Vec<bool>,
    hooks: Vec<Hook>,
}

impl Progress {
    fn begin_tick(&mut self) -> Vec<Waker> {
        self.tick += 1;
        self.taken.clear();
        std::mem::take(&mut self.wakers)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Task {
    /// Lends the context to `work`, and returns what that does.
    ///
    /// # Panics
    /// Inside another `with` or a hook, on another thread, and while the node is not being ticked or halted.
    #[track_caller]
    pub fn with<R>(&self, work: impl FnOnce(&mut Context) -> R) -> R {
        self.try_with(work).expect(
            "a `Task` lends its context only to its own node's future, and not inside another `with`",
        )
    }

    /// [`Task::with`], but returns `None` where that panics. A `Drop` needs this: it has the context in
    /// a halt, and not when the agent itself is dropped or restored.
    pub fn try_with<R>(&self, work: impl FnOnce(&mut Context) -> R) -> Option<R> {
        self.0.context.borrow(work)
    }

    /// Waits for a time on the agent's clock, in seconds or as a `Duration`. Like the Wait node, it
    /// takes at least one tick, and the agent sleeps meanwhile.
    pub async fn wait(&self, time: impl Seconds) {
        // `max` also makes 0 of NaN.
        let (seconds, first) = (time.to_seconds().max(0.0), self.tick());
        let started = self.with(|ctx| ctx.time());
        self.each_tick(|ctx| {
            if self.tick() != first && ctx.is_due(started, seconds) {
                return Some(());
            }
            ctx.sleep_until(started + seconds);
            None
        })
        .await;
    }

    /// Waits for the node's next tick.
    pub async fn next_tick(&self) {
        let first = self.tick();
        self.until(|_| self.tick() != first).await;
    }

    /// Waits until a tick sees an event of this name, which may be this tick, and returns its payload.
    /// The agent sleeps meanwhile.
    ///
    /// Each event ends one wait, oldest first, so a loop gets all those of a tick. One that comes while
    /// nothing waits for it is missed.
    pub async fn event(&self, name: &str) -> Value {
        let name = normalize(name);
        self.each_tick(|ctx| {
            let taken = &mut lock(&self.0.progress).taken;
            taken.resize(ctx.events().len(), false);
            let mut events = ctx.events().iter().zip(taken);
            let (event, is_taken) =
                events.find(|(event, taken)| !**taken && *event.name == *name)?;
            *is_taken = true;
            Some(event.payload.clone())
        })
        .await
    }

    /// Waits until `holds` returns true. It is asked now and in every tick, so the agent does not sleep.
    ///
    /// It can also return a `NodeResult<bool>`, and the wait then returns a `NodeResult<()>`.
    pub async fn until<R: Readiness>(&self, mut holds: impl FnMut(&Context) -> R) -> R::Output {
        self.each_tick(|ctx| {
            let output = holds(ctx).into_output();
            if output.is_none() {
                ctx.stay_awake();
            }
            output
        })
        .await
    }

    /// [`Task::until`] for a test that depends only on the variables that the node's fields name, and
    /// on events. The agent sleeps until one of those changes.
    pub async fn watch<R: Readiness>(&self, mut holds: impl FnMut(&Context) -> R) -> R::Output {
        self.each_tick(|ctx| holds(ctx).into_output()).await
    }

    /// Has `hook` called when this run ends, however it ends. The future has been dropped by then, and
    /// the last hook is called first. An error is a fault.
    pub fn on_end(
        &self,
        hook: impl FnOnce(&mut Context, Ending) -> NodeResult<()> + Send + 'static,
    ) {
        lock(&self.0.progress).hooks.push(Box::new(hook));
    }

    /// [`Task::on_end`], but only if the node is halted.
    pub fn on_halt(&self, hook: impl FnOnce(&mut Context) -> NodeResult<()> + Send + 'static) {
        self.on_end(|ctx, ending| if ending == Ending::Halted { hook(ctx) } else { Ok(()) });
    }

    fn tick(&self) -> u64 {
        lock(&self.0.progress).tick
    }

    /// Waits until `look` returns something. It says itself when the agent must tick.
    fn each_tick<T>(
        &self,
        mut look: impl FnMut(&mut Context) -> Option<T>,
    ) -> impl Future<Output = T> {
        poll_fn(move |poller| {
            let found = self.with(&mut look);
            if found.is_none() && !poller.waker().will_wake(&self.0.alarm.waker) {
                let waker = poller.waker().clone();
                lock(&self.0.progress).wakers.push(waker);
            }
            found.map_or(Poll::Pending, Poll::Ready)
        })
    }
}

impl std::fmt::Debug for Task {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Task").finish_non_exhaustive()
    }
}

mod sealed {
    use crate::NodeResult;

    #[diagnostic::on_unimplemented(
        message = "a `{Self}` is no time to wait",
        note = "give seconds as a float, such as `1.0`, or a `Duration`"
    )]
    pub trait Seconds {
        fn to_seconds(self) -> f64;
    }

    impl Seconds for f64 {
        fn to_seconds(self) -> f64 {
            self
        }
    }

    impl Seconds for f32 {
        fn to_seconds(self) -> f64 {
            self.into()
        }
    }

    impl Seconds for std::time::Duration {
        fn to_seconds(self) -> f64 {
            self.as_secs_f64()
        }
    }

    #[diagnostic::on_unimplemented(message = "a test returns `bool` or `NodeResult<bool>`")]
    pub trait Readiness {
        type Output;

        /// `None` while the wait goes on.
        fn into_output(self) -> Option<Self::Output>;
    }

    impl Readiness for bool {
        type Output = ();

        fn into_output(self) -> Option<()> {
            self.then_some(())
        }
    }

    impl Readiness for NodeResult<bool> {
        type Output = NodeResult<()>;

        fn into_output(self) -> Option<NodeResult<()>> {
            self.map(Readiness::into_output).transpose()
        }
    }
}
