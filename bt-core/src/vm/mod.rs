//! The virtual machine, which runs a compiled tree for one agent at a time.
//!
//! `link` turns checked nodes into a `program`. `tick` begins and ends an agent's tick, `run` is the
//! loop over instructions, and `block` is the agent's memory. Every field that the `unsafe` code in
//! `block` relies on is private to this module, and `transfer` is the only way to move state in or out.

mod agent;
mod agent_state;
mod any_state;
mod block;
mod context;
pub(crate) mod debug;
pub(crate) mod expr;
mod forward;
mod halt;
mod lend;
mod link;
mod observers;
mod program;
mod referrer;
mod route;
mod run;
mod runner;
mod series;
mod subtree;
mod tick;
pub(crate) mod tracer;
pub(crate) mod transfer;
pub(crate) mod tree;
pub(crate) mod variables;
pub(crate) mod wake;

pub use agent::{Agent, ForeignGlobals};
pub(crate) use agent_state::Phase;
pub(crate) use any_state::AnyState;
pub use context::Context;
pub(crate) use context::Ids;
pub(crate) use lend::{ContextSlot, Hostless, split};
pub(crate) use link::{CheckedNode, StateTooLarge, link};
pub(crate) use program::{About, Code};
pub use referrer::Referrer;
pub(crate) use run::panic_message;
pub(crate) use subtree::ResolveSubtree;
pub(crate) use tick::{OTHER_WORLD, Rest, Step, tick_each};
pub(crate) use wake::Sleep;
