//! Runs an async action's future as a node's state.

use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{self, Poll};

use serde::{Deserialize, Serialize};

use super::alarm::Alarm;
use super::{Shared, Task, lock};
use crate::{Context, Ending, NodeResult, Status, Transient};

/// The state of every async action.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct TaskState(Transient<Run>);

struct Run {
    /// The mutex is never locked. A state must be `Sync`, and a future need not be.
    future: Mutex<Pin<Box<dyn Future<Output = NodeResult> + Send>>>,
    task: Owner,
}

/// The node's own handle. It drops the hooks, since a hook that holds a `Task` would form a
/// reference cycle.
struct Owner(Arc<Shared>);

impl Drop for Owner {
    fn drop(&mut self) {
        let hooks = std::mem::take(&mut lock(&self.0.progress).hooks);
        drop(hooks);
    }
}

impl TaskState {
    /// Polls the future, after creating it with `start` if there is none.
    ///
    /// # Errors
    ///
    /// Returns the error of `start` or of the future.
    pub fn poll<F: Future<Output = NodeResult> + Send + 'static>(
        &mut self,
        ctx: &mut Context,
        start: impl FnOnce(&Context, Task) -> NodeResult<F>,
    ) -> NodeResult {
        let run = match &mut *self.0 {
            Some(run) => run,
            empty => {
                let (context, progress) = Default::default();
                let shared = Arc::new(Shared { context, progress, alarm: Alarm::new() });
                let future = Box::pin(start(ctx, Task(shared.clone()))?);
                empty.insert(Run { future: Mutex::new(future), task: Owner(shared) })
            }
        };
        run.poll(ctx)
    }

    /// Drops the future, and then calls its hooks in reverse order.
    pub fn end(&mut self, ctx: &mut Context, ending: Ending) {
        let Some(Run { future, task }) = self.0.take() else { return };
        task.0.context.lend(ctx, || drop(future));
        let hooks = std::mem::take(&mut lock(&task.0.progress).hooks);
        for hook in hooks.into_iter().rev() {
            hook(ctx, ending).unwrap_or_else(|error| ctx.report_error(error));
        }
    }
}

impl Run {
    fn poll(&mut self, ctx: &mut Context) -> NodeResult {
        let Shared { context, progress, alarm } = &*self.task.0;
        let wakers = lock(progress).begin_tick();
        alarm.reset(wakers);
        let future = self.future.get_mut().unwrap_or_else(PoisonError::into_inner).as_mut();
        match context.lend(ctx, || future.poll(&mut task::Context::from_waker(&alarm.waker))) {
            Poll::Ready(result) => result,
            Poll::Pending => {
                ctx.sleep();
                alarm.arm(ctx);
                Ok(Status::Running)
            }
        }
    }
}

impl std::fmt::Debug for TaskState {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("TaskState").finish_non_exhaustive()
    }
}
