//! Migrates an agent's state to a tree that may have changed, for a restore or a reload.
//!
//! A [`Previous`] describes what was running, with no reference to a compiled tree. A [`Matching`]
//! finds its nodes in the new tree. A [`Plan`] says which continue, which restart and which are
//! halted. `build` then creates the new block, and the agent receives it only once it is complete.

mod build;
mod change;
mod matching;
mod missed_halts;
mod plan;
mod previous;
mod states;

pub(crate) use build::Built;
pub use change::Change;
pub(crate) use matching::{Matcher, Matching};
pub(crate) use missed_halts::decrement_globals;
pub(crate) use plan::Plan;
pub(crate) use previous::{Previous, Run, Variable, blocks_of};
pub(crate) use states::{HELD_TRANSIENT, States};

pub(crate) use crate::vm::tree::outline::{Outline, Outlines};

/// A node of a [`Previous`]: its run, and its position in that run's tree.
pub(crate) type PreviousNode = (usize, u32);
