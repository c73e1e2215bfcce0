//! What a game's node is written with.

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

/// A node's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    /// It is done.
    Success,
    /// It cannot be done.
    Failure,
    /// It needs more ticks.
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

/// How a run of a node ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It succeeded.
    Success,
    /// It failed, perhaps by a fault.
    Failure,
    /// It was halted.
    Halted,
}

/// What a node's code gives. An error is a fault: the node fails, and the host hears of it.
pub type NodeResult<T = Status> = Result<T, NodeError>;

/// What a node remembers for one agent. `#[node_data]` on a struct or an enum gives it all this.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a node's state",
    note = "put `#[node_data]` on your own type, and wrap what cannot be saved in `Transient`"
)]
pub trait NodeState:
    Default + Clone + Send + Sync + Serialize + DeserializeOwned + 'static
{
}

impl<T: Default + Clone + Send + Sync + Serialize + DeserializeOwned + 'static> NodeState for T {}

/// The code of an action, a decorator or a composite.
///
/// `self` is the config: one value for each node of a tree, shared by all its agents.
#[allow(unused_variables)]
#[diagnostic::on_unimplemented(
    note = "an action, decorator or composite needs `impl NodeExecutor for {Self}`"
)]
pub trait NodeExecutor: Send + Sync + 'static {
    /// What it remembers for one agent. It is fresh at each start, unless the node declares `keeps_state`.
    type State: NodeState;

    /// Does one tick's work.
    fn execute(&self, ctx: &mut Context, state: &mut Self::State) -> NodeResult;

    /// For a node that declares [`Loader::forwards_ticks`]: goes on from the end of a child that the VM
    /// ticked without calling [`NodeExecutor::execute`]. It does what `execute` would have done after
    /// [`Context::tick_child`] returned `status`, which is success or failure.
    ///
    /// By default the node finishes as its child did. One that runs on calls [`Context::sleep`] again.
    fn child_finished(
        &self,
        ctx: &mut Context,
        state: &mut Self::State,
        child: usize,
        status: Status,
    ) -> NodeResult {
        Ok(status)
    }

    /// Called when it is halted, after its children and before [`NodeExecutor::on_end`]. It can give
    /// a child one more tick with [`Context::tick_cleanup`].
    fn on_halt(&self, ctx: &mut Context, state: &mut Self::State) -> NodeResult<()> {
        Ok(())
    }

    /// Called once for each start, however the run ended, when no child runs any more.
    fn on_end(&self, ctx: &mut Context, state: &mut Self::State, ending: Ending) -> NodeResult<()> {
        Ok(())
    }

    /// For a node whose end gives something back: what a restore is to do when it drops a run of this
    /// type. A restore calls no node, and the new tree may no longer have this one.
    fn missed_halt() -> Option<MissedHalt>
    where
        Self: Sized,
    {
        None
    }

    /// For a decorator that declares `observes`: whether it would let its child start.
    fn allows(&self, ctx: &Context, state: &Self::State) -> NodeResult<bool> {
        Ok(true)
    }

    /// The score that it gives a parent that chooses by score.
    fn score(&self, ctx: &Context) -> NodeResult<f64> {
        Ok(1.0)
    }

    /// Returns the agent's time at which the node's timer runs out, for a debugger to show. It is
    /// asked between ticks and without a world, while the node runs or keeps its state.
    fn deadline(&self, ctx: &Context, state: &Self::State) -> Option<f64> {
        None
    }

    /// For a composite whose state speaks of its children: brings the state in line with them after
    /// a reload or a restore, and says whether it could. If not, and they have changed, the node
    /// starts again. By default only a node without state can.
    fn follow_children(&self, state: &mut Self::State, moves: &ChildMoves) -> bool {
        size_of::<Self::State>() == 0
    }

    /// Checks or completes a state that a restore has read from a snapshot, before it is used.
    ///
    /// # Errors
    /// An error discards the state. The node starts again, and the restore reports the message.
    fn on_restore(&self, state: &mut Self::State) -> NodeResult<()> {
        Ok(())
    }

    /// Called once at load, to check the config as a whole or to work something out from it.
    fn prepare(&mut self, loader: &mut Loader) {}
}

/// The code of a condition. Its context is read-only, so that observing it is safe.
#[allow(unused_variables)]
#[diagnostic::on_unimplemented(note = "a condition needs `impl Condition for {Self}`")]
pub trait Condition: Send + Sync + 'static {
    /// Whether it holds.
    fn check(&self, ctx: &Context) -> NodeResult<bool>;

    /// The score that it gives a parent that chooses by score.
    fn score(&self, ctx: &Context) -> NodeResult<f64> {
        Ok(1.0)
    }

    /// Called once at load, to check the config as a whole or to work something out from it.
    fn prepare(&mut self, loader: &mut Loader) {}
}
