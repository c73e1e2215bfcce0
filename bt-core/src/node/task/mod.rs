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

/// An async action's handle to its agent. It gives access to the [`Context`] between awaits, and
/// has methods for waiting.
///
/// The future is polled during the agent's ticks, and needs no runtime. It can await any `Send`
/// future, and the agent sleeps until that future wakes it. If it awaits only the methods of its
/// `Task`, it is deterministic.
///
/// A halt drops the future immediately. A future cannot be saved or cloned, so the node restarts
/// after a restore, after a reload of its tree, and in a clone of the agent.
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
    /// The wakers of waits inside combinators that poll only what was woken. Each tick wakes them.
    wakers: Vec<Waker>,
    /// For each of this tick's events, whether a wait has returned it.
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
    /// Calls `work` with the context, and returns its result.
    ///
    /// # Panics
    ///
    /// Panics if it is called inside another `with` or a hook, on another thread, or while the node
    /// is not being ticked or halted.
    #[track_caller]
    pub fn with<R>(&self, work: impl FnOnce(&mut Context) -> R) -> R {
        self.try_with(work).expect(
            "a `Task` can access the context only from its own node's future, and not inside another `with`",
        )
    }

    /// Like [`Task::with`], but returns `None` instead of panicking.
    ///
    /// Use this in a `Drop` impl: the context is available during a halt, but not when the agent
    /// itself is dropped or restored.
    pub fn try_with<R>(&self, work: impl FnOnce(&mut Context) -> R) -> Option<R> {
        self.0.context.borrow(work)
    }

    /// Waits for a time on the agent's clock, given in seconds or as a `Duration`.
    ///
    /// Like the Wait node, it takes at least one tick, and the agent sleeps meanwhile.
    pub async fn wait(&self, time: impl Seconds) {
        // `max` also turns NaN into 0.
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

    /// Waits for an event called `name`, and returns its payload. An event of the current tick
    /// counts. The agent sleeps meanwhile.
    ///
    /// Each event ends one wait, oldest first, so a loop receives all the events of a tick. An
    /// event that arrives while nothing waits for it is missed.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// # use bt_core::{Task, testing::NodeTest};
    /// #[node_executor(action)]
    /// async fn await_password(task: Task) -> bool {
    ///     task.event("password").await == Value::from("swordfish")
    /// }
    ///
    /// let mut test = NodeTest::new::<AwaitPassword>("{}");
    /// assert_eq!(test.tick(0.1)?, Status::Running);
    /// test.agent.send("password", "swordfish");
    /// assert_eq!(test.tick(0.1)?, Status::Success);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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

    /// Waits until `holds` returns `true`. It is called now and in every tick, so the agent does
    /// not sleep.
    ///
    /// `holds` can also return a `NodeResult<bool>`. The wait then returns a `NodeResult<()>`, and
    /// ends at the first error.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// # use bt_core::{Task, testing::NodeTest};
    /// #[node_executor(action)]
    /// async fn await_dawn(task: Task) {
    ///     task.until(|ctx| ctx.time() >= 6.0).await;
    /// }
    ///
    /// let mut test = NodeTest::new::<AwaitDawn>("{}");
    /// assert_eq!(test.run_to_end(1.0, 100)?, Status::Success);
    /// assert_eq!(test.agent.time(), 6.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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

    /// Like [`Task::until`], but the agent sleeps until an event arrives or a variable that the
    /// node's fields name changes. `holds` must depend on nothing else.
    pub async fn watch<R: Readiness>(&self, mut holds: impl FnMut(&Context) -> R) -> R::Output {
        self.each_tick(|ctx| holds(ctx).into_output()).await
    }

    /// Registers a hook that is called when this run ends, however it ends.
    ///
    /// The future is dropped first, and then the hooks are called in reverse order. An error from a
    /// hook is a fault.
    pub fn on_end(
        &self,
        hook: impl FnOnce(&mut Context, Ending) -> NodeResult<()> + Send + 'static,
    ) {
        lock(&self.0.progress).hooks.push(Box::new(hook));
    }

    /// Like [`Task::on_end`], but the hook is called only if the node is halted.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// # use bt_core::{Task, testing::NodeTest};
    /// #[node_executor(action)]
    /// async fn channel_spell(task: Task) {
    ///     task.on_halt(|ctx| Ok(ctx.emit("fizzle")));
    ///     task.wait(3.0).await;
    /// }
    ///
    /// let mut test = NodeTest::new::<ChannelSpell>("{}");
    /// test.tick(0.1)?;
    /// test.halt()?;
    /// assert_eq!(test.agent.drain::<&str>().next(), Some("fizzle"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn on_halt(&self, hook: impl FnOnce(&mut Context) -> NodeResult<()> + Send + 'static) {
        self.on_end(|ctx, ending| if ending == Ending::Halted { hook(ctx) } else { Ok(()) });
    }

    fn tick(&self) -> u64 {
        lock(&self.0.progress).tick
    }

    /// Waits until `look` returns `Some`. `look` is responsible for requesting the next tick.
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
        message = "a `{Self}` is not a duration",
        note = "pass seconds as a float, such as `1.0`, or a `Duration`"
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

    #[diagnostic::on_unimplemented(
        message = "the closure must return `bool` or `NodeResult<bool>`"
    )]
    pub trait Readiness {
        type Output;

        /// Returns `None` to keep waiting.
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
