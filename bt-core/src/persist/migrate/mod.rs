//! Migrates an agent's run to a tree that may have changed. A restore and a reload both do.
//!
//! In order: a [`Past`] says what ran, with no reference to a compiled tree. A [`Matching`] finds
//! its nodes in the new tree. A [`Plan`] says which go on, which start again and which are halted.
//! `build` then makes the new block, and only when that is whole does the agent get it.

mod build;
mod change;
mod matching;
mod missed_halts;
mod past;
mod plan;
mod states;

pub(crate) use build::Built;
pub use change::Change;
pub(crate) use matching::{Matcher, Matching};
pub(crate) use missed_halts::decrement_globals;
pub(crate) use past::{Past, Run, Variable, blocks_of};
pub(crate) use plan::Plan;
pub(crate) use states::{HELD_TRANSIENT, States};

pub(crate) use crate::vm::tree::outline::{Outline, Outlines};

/// A node of a [`Past`]: its run, and its position in that run's tree.
pub(crate) type PastNode = (usize, u32);
