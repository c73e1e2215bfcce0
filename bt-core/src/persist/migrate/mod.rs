//! Migrates an agent's run to a tree that may have changed. A restore and a reload both do.
//!
//! In order: a [`Past`] says what ran, with no reference to a compiled tree. A [`Matching`] finds
//! its nodes in the new tree. A [`Plan`] says which go on, which start again and which are halted.
//! `build` then makes the new block.

mod build;
mod change;
mod matching;
mod outline;
mod past;
mod plan;

use std::collections::BTreeMap;

pub(crate) use build::migrate;
pub use change::Change;
pub(crate) use matching::{Matcher, Matching};
pub(crate) use outline::{Outline, Outlines};
pub(crate) use past::{Past, Run, Variable, blocks_of};
pub(crate) use plan::Plan;

use crate::Agent;
use crate::vm::AnyState;

/// A node of a [`Past`]: its run, and its position in that run's tree.
pub(crate) type PastNode = (usize, u32);

/// The states that can be migrated, each of the type that its node has in the new tree.
#[derive(Default)]
pub(crate) struct States {
    pub fit: BTreeMap<PastNode, Box<dyn AnyState>>,
    /// The nodes whose run cannot go on, and why. One that keeps its state may be in `fit` too.
    pub spoiled: BTreeMap<PastNode, String>,
}

pub(crate) const HELD_TRANSIENT: &str = "its state held a `Transient`";

pub(crate) fn copy_states(agent: &Agent) -> States {
    let mut states = States::default();
    for (run, (block, _)) in blocks_of(agent).into_iter().enumerate() {
        states.fit.extend(block.own_states().map(|(node, state)| ((run, node), state.copy())));
    }
    states
}
