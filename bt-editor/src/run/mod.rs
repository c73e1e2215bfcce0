//! Turns traces into frames for the page. Simulations, live agents and trace files all use this.

mod breakpoint;
mod frame;
mod mocks;
mod program;
mod replay;
mod sample;
mod scenario;
mod simulation;

use std::collections::BTreeMap;

pub(crate) use breakpoint::{Breakpoint, BreakpointSpec, Trigger, compile_condition, names_in};
use bt_core::Library;
use bt_core::trace::{Moment, Trace, TraceTree};
pub(crate) use frame::Frame;
pub(crate) use mocks::Mocks;
pub(crate) use program::Program;
pub(crate) use replay::Replay;
pub(crate) use sample::{Present, Sample, Variables, all_variables, private_key, split_private};
pub(crate) use simulation::{Setup, Simulation};

use crate::folder::Folder;
use crate::refusal::Answer;

/// Turns ticks into frames, one after another.
#[derive(Default)]
pub(crate) struct Playback {
    pub program: Program,
    pub moment: Moment,
    /// The trees of `program`, without any ticks.
    pub trace: Trace,
}

impl Playback {
    /// Adds trees to the program, and returns whether any was new.
    pub fn learn(
        &mut self,
        trees: &BTreeMap<u32, TraceTree>,
        library: &Library,
        folder: &Folder,
    ) -> Answer<bool> {
        trees.iter().try_fold(false, |grew, (number, tree)| {
            let is_new = self.program.add(*number, tree, library, folder)?;
            self.trace.trees.entry(*number).or_insert_with(|| tree.clone());
            Ok(is_new || grew)
        })
    }
}
