//! Runs as the page shows them. A simulation, a game's agent and a file all come as a trace.

mod frame;
mod mocks;
mod program;
mod scenario;
mod simulation;

use std::collections::BTreeMap;

use bt_core::Library;
use bt_core::trace::{Moment, Trace, TraceTick, TraceTree};
pub(crate) use frame::Frame;
pub(crate) use mocks::Mocks;
pub(crate) use program::Program;
pub(crate) use simulation::{Setup, Simulation};

use crate::folder::Folder;
use crate::refusal::Answer;

/// A browser copes with no more of a trace file.
const MOST_TRACE_TICKS: usize = 20_000;

/// Turns ticks into frames, one after another.
#[derive(Default)]
pub(crate) struct Reel {
    pub program: Program,
    pub moment: Moment,
}

impl Reel {
    /// Says whether any of the trees was new.
    pub fn learn(
        &mut self,
        trees: &BTreeMap<u32, TraceTree>,
        library: &Library,
        folder: &Folder,
    ) -> Answer<bool> {
        trees.iter().try_fold(false, |grew, (number, tree)| {
            Ok(self.program.add(*number, tree, library, folder)? || grew)
        })
    }

    pub fn advance(&mut self, tick: &TraceTick) -> Frame {
        self.moment.advance(tick);
        Frame::new(tick, &self.moment, &self.program)
    }
}

/// The program and the last frames of a trace, and how many ticks were left out before them.
pub(crate) fn replay(
    trace: &Trace,
    library: &Library,
    folder: &Folder,
) -> Answer<(Program, Vec<Frame>, usize)> {
    let skipped = trace.ticks.len().saturating_sub(MOST_TRACE_TICKS);
    let mut reel = Reel { moment: trace.moment_after(skipped), ..Reel::default() };
    reel.learn(&trace.trees, library, folder)?;
    let frames = trace.ticks.iter().skip(skipped).map(|tick| reel.advance(tick)).collect();
    Ok((reel.program, frames, skipped))
}
