//! Runs as the page shows them. A simulation, a game's agent and a file all come as a trace.

mod breakpoint;
mod frame;
mod halts;
mod mocks;
mod program;
mod replay;
mod scenario;
mod simulation;

use std::collections::BTreeMap;

pub(crate) use breakpoint::{Breakpoint, Trigger, Wanted, compile_condition};
use bt_core::trace::{Moment, TraceTick, TraceTree};
use bt_core::{Agent, Library, Text, Value};
pub(crate) use frame::{Frame, Variables};
pub(crate) use mocks::Mocks;
pub(crate) use program::Program;
pub(crate) use replay::Replay;
pub(crate) use simulation::{Setup, Simulation};

use crate::folder::Folder;
use crate::refusal::Answer;

/// Turns ticks into frames, one after another.
#[derive(Default)]
pub(crate) struct Reel {
    pub program: Program,
    pub moment: Moment,
    /// The globals after the next tick. A trace file has none.
    pub globals: Variables,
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
        Frame::advance(&mut self.moment, tick, &self.globals, &self.program)
    }
}

/// Returns the globals that are set, of the set that the agent uses: its squad's, if it has one.
pub(crate) fn globals_of(agent: &Agent) -> BTreeMap<Text, Value> {
    let globals = agent.globals();
    let names = globals.declarations().iter().map(|one| one.name.as_str());
    names.filter_map(|name| Some((name.into(), globals.get(name)?))).collect()
}

/// Returns an agent's own variables and its globals.
pub(crate) fn all_variables(agent: &Agent) -> BTreeMap<Text, Value> {
    globals_of(agent).into_iter().chain(agent.variables()).collect()
}

pub(crate) fn shown(variables: BTreeMap<Text, Value>) -> Variables {
    variables.into_iter().map(|(name, value)| (name.to_string(), value.to_serde())).collect()
}
