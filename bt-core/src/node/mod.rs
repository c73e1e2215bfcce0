//! The traits and types for writing nodes.

mod child_moves;
mod deferred;
mod definition;
mod error;
mod expression;
mod field;
mod field_collections;
#[cfg(feature = "bevy-0-20")]
mod field_of_bevy;
#[cfg(feature = "glam-0-33")]
mod field_of_glam;
mod fields;
pub(crate) mod host;
mod listed_child;
mod loader;
mod mention;
mod missed_halt;
pub(crate) mod parameters;
pub(crate) mod registry;
mod service;
mod setting;
mod task;
mod transient;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use child_moves::ChildMoves;
pub use deferred::Deferred;
pub use definition::{GenericNode, Node, NodeDefinition};
pub use error::NodeError;
pub use expression::Expression;
pub use field::{Field, Serde};
pub use fields::{Bind, Key, Out, VariableField};
pub(crate) use fields::{BindKind, Binding, BindingSource};
pub use listed_child::ListedChild;
pub use loader::Loader;
pub(crate) use loader::{Promises, Resources};
pub use mention::Mention;
pub use missed_halt::MissedHalt;
pub use service::Service;
pub use setting::Setting;
pub(crate) use setting::SettingKind;
pub use task::{Task, TaskState};
pub use transient::Transient;

use crate::Context;

/// The result of ticking a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    /// The node finished and succeeded.
    Success,
    /// The node finished and failed.
    Failure,
    /// The node has not finished, and needs more ticks.
    Running,
}

impl From<bool> for Status {
    #[inline]
    fn from(success: bool) -> Status {
        if success { Status::Success } else { Status::Failure }
    }
}

impl std::fmt::Display for Status {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(["success", "failure", "running"][*self as usize])
    }
}

/// How a node's run ended. It is passed to [`NodeExecutor::on_end`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The node succeeded.
    Success,
    /// The node failed, possibly because of a fault.
    Failure,
    /// The node was halted: it was stopped while it was still running.
    Halted,
}

/// The return type of a node's methods. An error is a fault: the node fails, and the host receives
/// the error.
pub type NodeResult<T = Status> = Result<T, NodeError>;

/// A type that can be a node's per-agent state. `#[node_data]` derives everything that it requires.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a node's state",
    note = "put `#[node_data]` on your own type, and wrap what cannot be saved in `Transient`"
)]
pub trait NodeState:
    Default + Clone + Send + Sync + Serialize + DeserializeOwned + 'static
{
}

impl<T: Default + Clone + Send + Sync + Serialize + DeserializeOwned + 'static> NodeState for T {}

/// The behavior of an action, a decorator or a composite.
///
/// `self` is the node's config. There is one value for each node in a tree, and all agents share
/// it. Anything that differs between agents belongs in [`NodeExecutor::State`].
///
/// # Examples
///
/// ```
/// # use bt_core::prelude::*;
/// # use bt_core::testing::NodeTest;
/// /// Knocks once per tick.
/// #[node_executor(action)]
/// struct KnockOnDoor {
///     times: u32,
/// }
///
/// impl NodeExecutor for KnockOnDoor {
///     type State = u32;
///
///     fn execute(&self, _: &mut Context, knocks: &mut u32) -> NodeResult {
///         *knocks += 1;
///         Ok(if *knocks < self.times { Status::Running } else { Status::Success })
///     }
/// }
///
/// let mut test = NodeTest::new::<KnockOnDoor>(r#"{ "times": 2 }"#);
/// assert_eq!(test.tick(0.1)?, Status::Running);
/// assert_eq!(test.tick(0.1)?, Status::Success);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[allow(unused_variables)]
#[diagnostic::on_unimplemented(
    note = "an action, decorator or composite needs `impl NodeExecutor for {Self}`"
)]
pub trait NodeExecutor: Send + Sync + 'static {
    /// The per-agent state. It is reset each time the node starts, unless the node declares
    /// `keeps_state`.
    type State: NodeState;

    /// Runs the node for one tick.
    ///
    /// # Errors
    ///
    /// An error is reported as a fault, and the node fails.
    fn execute(&self, ctx: &mut Context, state: &mut Self::State) -> NodeResult;

    /// Called when a child finishes that the VM ticked directly, for a node that declares
    /// [`Loader::forwards_ticks`].
    ///
    /// It must do what [`NodeExecutor::execute`] would have done after [`Context::tick_child`]
    /// returned `status`, which is success or failure.
    ///
    /// The default returns the child's status. A node that keeps running calls [`Context::sleep`]
    /// again.
    ///
    /// # Errors
    ///
    /// An error is reported as a fault, and the node fails.
    fn child_finished(
        &self,
        ctx: &mut Context,
        state: &mut Self::State,
        child: usize,
        status: Status,
    ) -> NodeResult {
        Ok(status)
    }

    /// Called when the node is halted, that is, stopped while it is running. Its children have
    /// already been halted, and [`NodeExecutor::on_end`] is called next.
    ///
    /// It can tick a child once more with [`Context::tick_cleanup`].
    ///
    /// # Errors
    ///
    /// An error is reported as a fault. The halt continues.
    fn on_halt(&self, ctx: &mut Context, state: &mut Self::State) -> NodeResult<()> {
        Ok(())
    }

    /// Called exactly once for each start, however the run ended. No child is running any more.
    ///
    /// # Errors
    ///
    /// An error is reported as a fault. It does not change the node's result.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// # use bt_core::testing::NodeTest;
    /// #[node_executor(action)]
    /// struct HoldShield {
    ///     raised: Out<bool>,
    /// }
    ///
    /// impl NodeExecutor for HoldShield {
    ///     type State = ();
    ///
    ///     fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
    ///         ctx.set(self.raised, true)?;
    ///         Ok(Status::Running)
    ///     }
    ///
    ///     fn on_end(&self, ctx: &mut Context, _: &mut (), _: Ending) -> NodeResult<()> {
    ///         ctx.set(self.raised, false)
    ///     }
    /// }
    ///
    /// let mut test = NodeTest::new::<HoldShield>(r#"{ "raised": "blocking" }"#);
    /// test.tick(0.1)?;
    /// test.halt()?;
    /// assert_eq!(test.agent.get("blocking"), Some(false));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    fn on_end(&self, ctx: &mut Context, state: &mut Self::State, ending: Ending) -> NodeResult<()> {
        Ok(())
    }

    /// Returns what a restore should do when it drops a running node of this type, for a node that
    /// releases something when it ends.
    ///
    /// A restore never calls nodes, and the new tree may no longer contain this one.
    fn missed_halt() -> Option<MissedHalt>
    where
        Self: Sized,
    {
        None
    }

    /// Returns whether the node would let its child start, for a decorator that declares
    /// `observes`.
    ///
    /// # Errors
    ///
    /// An error is reported as a fault, and counts as `false`.
    fn allows(&self, ctx: &Context, state: &Self::State) -> NodeResult<bool> {
        Ok(true)
    }

    /// Returns the node's score, for a parent that chooses by score. The default is 1.
    ///
    /// # Errors
    ///
    /// An error is reported as a fault, and counts as a score of 0.
    fn score(&self, ctx: &Context) -> NodeResult<f64> {
        Ok(1.0)
    }

    /// Returns the agent time at which the node's timer expires, for a debugger to show.
    ///
    /// It is called between ticks with an empty host, while the node is running or keeps its state.
    fn deadline(&self, ctx: &Context, state: &Self::State) -> Option<f64> {
        None
    }

    /// Updates a composite's state after a reload or a restore, if the state refers to children by
    /// index. Returns whether it succeeded.
    ///
    /// If it returns `false` and the children have changed, the node restarts. The default returns
    /// `true` only for a node without state.
    fn follow_children(&self, state: &mut Self::State, moves: &ChildMoves) -> bool {
        size_of::<Self::State>() == 0
    }

    /// Checks or completes a state that a restore has read from a snapshot, before it is used.
    ///
    /// # Errors
    ///
    /// An error discards the state. The node restarts, and the restore reports the message.
    fn on_restore(&self, state: &mut Self::State) -> NodeResult<()> {
        Ok(())
    }

    /// Called once at load time, to validate the config as a whole or to precompute values from it.
    fn prepare(&mut self, loader: &mut Loader) {}
}

/// The behavior of a condition. Its context is read-only, so an observer can safely evaluate it at
/// any time.
///
/// # Examples
///
/// ```
/// # use bt_core::prelude::*;
/// # use bt_core::testing::NodeTest;
/// #[node_executor(condition)]
/// struct IsPast {
///     seconds: f64,
/// }
///
/// impl Condition for IsPast {
///     fn check(&self, ctx: &Context) -> NodeResult<bool> {
///         Ok(ctx.time() > self.seconds)
///     }
/// }
///
/// let mut test = NodeTest::new::<IsPast>(r#"{ "seconds": 1.5 }"#);
/// assert_eq!(test.tick(1.0)?, Status::Failure);
/// assert_eq!(test.tick(1.0)?, Status::Success);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[allow(unused_variables)]
#[diagnostic::on_unimplemented(note = "a condition needs `impl Condition for {Self}`")]
pub trait Condition: Send + Sync + 'static {
    /// Returns whether the condition is true.
    ///
    /// # Errors
    ///
    /// An error is reported as a fault, and the condition fails.
    fn check(&self, ctx: &Context) -> NodeResult<bool>;

    /// Returns the node's score, for a parent that chooses by score. The default is 1.
    ///
    /// # Errors
    ///
    /// An error is reported as a fault, and counts as a score of 0.
    fn score(&self, ctx: &Context) -> NodeResult<f64> {
        Ok(1.0)
    }

    /// Called once at load time, to validate the config as a whole or to precompute values from it.
    fn prepare(&mut self, loader: &mut Loader) {}
}
