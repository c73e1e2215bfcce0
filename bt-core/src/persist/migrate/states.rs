//! Node states that are being moved from one block to another.

use std::collections::BTreeMap;

use super::{Change, Previous, PreviousNode, blocks_of};
use crate::Agent;
use crate::persist::guard::{discard, guarded};
use crate::vm::AnyState;
use crate::vm::transfer::Block;

pub(crate) const HELD_TRANSIENT: &str = "its state held a `Transient`";

#[derive(Default)]
pub(crate) struct States {
    /// Those that can be migrated, each of the type that its node has in the new tree.
    pub fit: BTreeMap<PreviousNode, Box<dyn AnyState>>,
    pub(super) unfit: BTreeMap<PreviousNode, Box<dyn AnyState>>,
    /// The nodes whose run cannot continue, and why. One that keeps its state may be in `fit` too.
    pub invalid: BTreeMap<PreviousNode, String>,
}

impl States {
    /// Clones an agent's states.
    pub fn copied_from(agent: &Agent) -> States {
        let mut states = States::default();
        for (run, (block, _)) in blocks_of(agent).into_iter().enumerate() {
            for (node, state) in block.own_states() {
                match guarded(|| state.copy()) {
                    Ok(copy) => _ = states.fit.insert((run, node), copy),
                    Err(message) => {
                        let reason = format!("its state panicked as it was cloned: {message}");
                        states.invalid.insert((run, node), reason);
                    }
                }
            }
        }
        states
    }

    /// Exchanges these copies for the agent's own states, which have their `Transient`s.
    pub fn swap_with(&mut self, agent: &mut Agent, previous: Previous) {
        self.fit.append(&mut self.unfit);
        self.swap_in(agent.block_mut(), 0, &previous.subtrees_by_run());
    }

    fn swap_in(&mut self, block: &mut Block, run: usize, subtrees: &[Vec<usize>]) {
        for ((_, node), copy) in self.fit.range_mut((run, 0)..(run + 1, 0)) {
            block.state_mut(*node).into_iter().for_each(|state| state.swap(&mut **copy));
        }
        let mut own = subtrees.get(run).into_iter().flatten();
        block.for_each_subtree(|block| {
            own.next().into_iter().for_each(|dynamic| self.swap_in(block, *dynamic, subtrees))
        });
    }

    /// Drops them one by one, and reports each panic.
    pub fn discard(&mut self, changes: &mut Vec<Change>) {
        while let Some((_, state)) = self.fit.pop_first().or_else(|| self.unfit.pop_first()) {
            changes.extend(discard(state));
        }
    }
}

/// Catches each panic, since a second one during unwinding would abort the process.
impl Drop for States {
    fn drop(&mut self) {
        self.discard(&mut Vec::new());
    }
}
