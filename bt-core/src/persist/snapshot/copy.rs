//! Cloning an agent, as a rollback does.

use crate::persist::migrate::{
    Built, HELD_TRANSIENT, Matcher, Outlines, Plan, Previous, Run, States, blocks_of,
};
use crate::vm::transfer::Block;
use crate::{Agent, Change};

/// Clones an agent. Also returns a change for each node that restarts in the clone.
#[inline]
pub(crate) fn copy(agent: &Agent) -> (Agent, Vec<Change>) {
    let mut copy = agent.exact_copy();
    if runs_with_transient(agent.block()) {
        let changes = start_transients_again(&mut copy, agent);
        return (copy, changes);
    }
    (copy, Vec::new())
}

#[cold]
fn start_transients_again(copy: &mut Agent, original: &Agent) -> Vec<Change> {
    let mut outlines = Outlines::default();
    let runs = Run::all_of(original, &mut outlines);
    let previous = Previous { outlines: &outlines.list, runs: &runs };
    let blocks = blocks_of(original);
    let matching = Matcher::unchanged(blocks.iter().map(|(block, _)| block.tree()));
    let mut states = States::copied_from(original);
    for (run, (block, _)) in blocks.iter().enumerate() {
        let held = block.own_states().filter(|(_, state)| state.holds_transient());
        states.invalid.extend(held.map(|(node, _)| ((run, node), HELD_TRANSIENT.into())));
    }
    let mut plan = Plan::new(previous, &matching, &mut states);
    plan.report_missed_halts(previous, original.tree());
    match Built::new(previous, &matching, plan, states) {
        Ok(built) => built.give_to(copy),
        // As for any `Clone` that panics.
        Err(message) => std::panic::resume_unwind(Box::new(message)),
    }
}

pub(crate) fn runs_with_transient(block: &Block) -> bool {
    block.running().any(|node| match block.running_subtree(node) {
        Some(dynamic) => runs_with_transient(dynamic),
        None => block.state(node).is_some_and(|state| state.holds_transient()),
    })
}
