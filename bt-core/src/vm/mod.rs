//! Runs a compiled tree for one agent.

mod access;
pub(crate) mod agent;
mod agent_state;
mod blackboard;
mod block;
mod children;
mod context;
pub(crate) mod expr;
mod handover;
mod observers;
mod run;
mod runner;
mod state;
mod subtree;
pub(crate) mod tracer;
pub(crate) mod tree;
pub(crate) mod variables;
pub(crate) mod wake;

pub(crate) use agent_state::{AgentState, Extras, Phase};
pub(crate) use blackboard::Blackboard;
pub(crate) use block::{Block, BlockView};
pub use context::Context;
pub(crate) use context::Sleep;
pub(crate) use handover::Halt;
pub(crate) use observers::{Branch, GuardedSequence, WatchingSelector};
pub(crate) use runner::{Constant, Executes, Runner, Tests};
pub(crate) use state::AnyState;
pub(crate) use subtree::{DynamicSubTree, Instance, Instances, WithArgs};
