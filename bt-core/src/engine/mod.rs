//! Runs a compiled tree for one agent.

mod block;
mod board;
mod children;
mod context;
mod mind;
mod observers;
mod run;
mod runner;
mod subtree;
mod variables;

pub(crate) use block::{Block, Frame};
pub(crate) use board::Board;
pub use context::Context;
pub(crate) use context::Sleep;
pub(crate) use mind::{Mind, Phase};
pub(crate) use observers::{Branch, GuardedSequence, WatchingSelector};
pub(crate) use runner::{Constant, Executes, Runner, Tests};
pub(crate) use subtree::{BoundSubTree, Instances, WithArgs};
