//! Behavior trees for games.
//!
//! A programmer defines a node with [`#[node_executor]`](node_executor). A designer writes a tree
//! as JSON. A [`Library`] checks it once and compiles it to a [`Tree`], which any number of
//! [`Agent`]s share. Nodes access the game through a [`Host`].
//!
//! The built-in nodes (Sequence, Wait and the rest) are in `bt-nodes`, whose `library()` is the
//! usual way to begin. This crate alone runs a tree of your own nodes:
//!
//! ```
//! use bt_core::prelude::*;
//!
//! /// Walks until it has come far enough.
//! #[node_executor(action)]
//! fn walk(
//!     ctx: &mut Context,
//!     #[config(default = 1, min = 0, bind)] speed: f64,
//!     #[state] walked: &mut f64,
//! ) -> Status {
//!     *walked += speed * ctx.dt();
//!     if *walked < 3.0 { Status::Running } else { Status::Success }
//! }
//!
//! let mut library = Library::new(Registry::new());
//! library.registry_mut().discover();
//! let tree = library.load_str(r#"{
//!     "blackboard": { "pace": 2 },
//!     "root": { "type": "Walk", "bindings": { "speed": "pace" } }
//! }"#)?;
//!
//! let mut agent = Agent::new(&tree);
//! assert_eq!(agent.tick(1.0, &mut ()), Status::Running);
//! assert_eq!(agent.tick(1.0, &mut ()), Status::Success);
//! # Ok::<(), bt_core::Diagnostics>(())
//! ```
//!
//! # Where to look
//!
//! | To | See |
//! |---|---|
//! | Write a node | [`node_executor`], [`node_data`], [`Context`], [`Task`], [`testing`] |
//! | Load trees | [`Library`], [`Registry`], [`Document`] |
//! | Use the blackboard | [`Agent::set`], [`Var`], [`Key`], [`Out`], [`Bind`], [`Globals`] |
//! | Run many agents | [`Manager`], [`Scheduler`] |
//! | Save, roll back or hot-reload | [`Snapshot`], [`Checkpoint`], [`Reload`] |
//! | Debug | [`trace`] |
//!
//! # Terms
//!
//! - A node is *halted* when it is stopped while it is running, for example by an abort.
//! - A *fault* is an error while a tree runs. The node fails, the host receives a [`Fault`], and
//!   the tree continues.
//! - The *host* is the game's side of a tick, and *globals* are variables that agents share.
//! - A *test* is a condition, or a node such as a Sequence with only tests below it.
//! - An *observer* is a node with an `abortType`. It is evaluated again while other nodes run, and
//!   can abort them.
//! - A *dynamic subtree* is a SubTree node that chooses its tree each time it starts.

#![warn(missing_debug_implementations)]

/// Implements a `Debug` that shows no fields, for types that only borrow the VM's internals.
macro_rules! opaque_debug {
    ($($name:ident<$life:lifetime>),+) => {$(
        impl std::fmt::Debug for $name<$life> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )+};
}

mod base;
mod compile;
mod format;
mod node;
mod persist;
pub mod project;
mod schedule;
pub mod testing;
pub mod trace;
mod vm;

// The other crates of this repository replace files too. It is not public API.
#[doc(hidden)]
pub use base::disk::rename as rename_file;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use base::agent_id::AgentId;
pub use base::diagnostic::{Diagnostic, Diagnostics};
pub use base::limits::Limits;
pub use base::rng::Rng;
pub use base::value::{Comparison, Entity, FromValue, List, Text, Value, ValueType, Vec2, Vec3};
pub use base::{diagnostic, json, names};
#[doc = include_str!("node/node_data.md")]
pub use bt_macros::node_data;
#[doc = include_str!("node/node_executor.md")]
pub use bt_macros::node_executor;
pub use compile::rename_in_expression;
pub use format::abort_type::AbortType;
pub use format::document::{Document, NodeSpec};
pub use format::{document, export, meta};
pub use node::host::{
    AccessError, Capture, Event, Fault, Host, LogLevel, LogLine, Mut, Ref, Reports, Request,
    RequestMut,
};
pub use node::registry::{Plugin, Registry, RegistryError};
pub use node::{
    Bind, ChildMoves, Condition, Ending, Expression, Field, Key, ListedChild, Loader, Mention,
    MissedHalt, Node, NodeDefinition, NodeError, NodeExecutor, NodeResult, NodeState, Out, Serde,
    Service, Setting, Status, Task, Transient, VariableField,
};
pub use persist::migrate::Change;
pub use persist::reload::Reload;
pub use persist::snapshot::{GlobalsSnapshot, Snapshot, SnapshotError, Unsaved};
pub use project::library::Library;
#[cfg(feature = "watch")]
pub use project::library::Watcher;
#[cfg(feature = "hecs-0-11")]
pub use schedule::hecs_0_11;
pub use schedule::manager::{
    AgentMut, AgentRef, Checkpoint, Manager, ManagerSnapshot, ReloadQueue,
};
pub use schedule::{Frame, Schedule, ScheduleSnapshot, Scheduler, SchedulerSnapshot, Turn};
pub use vm::Context;
pub use vm::tree::{NodeRef, Tree, Variable, VariableName};
pub use vm::variables::{AnyVar, Globals, NumberBatch, Var, VarError, WriteError};
pub use vm::{Agent, ForeignGlobals, Referrer};

/// The items that most games need, for `use bt_core::prelude::*`.
pub mod prelude {
    pub use crate::{
        Agent, Bind, Comparison, Condition, Context, Document, Ending, Entity, Expression, Globals,
        Host, Key, Library, Loader, Manager, NodeError, NodeExecutor, NodeResult, NodeSpec, Out,
        Registry, Request, RequestMut, Service, Snapshot, Status, Text, Transient, Tree, Value,
        Vec2, Vec3, node_data, node_executor,
    };
}
