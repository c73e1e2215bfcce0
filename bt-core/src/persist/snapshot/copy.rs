//! The copy of an agent that a rollback keeps.

use crate::Agent;
use crate::persist::migrate::{
    HELD_TRANSIENT, Matcher, Outlines, Past, Plan, Run, blocks_of, copy_states, migrate,
};
use crate::vm::transfer::Block;

#[inline]
pub(crate) fn copy(agent: &Agent) -> Agent {
    let mut copy = agent.exact_copy();
    if runs_with_transient(agent.block()) {
        start_transients_again(&mut copy, agent);
    }
    copy
}

#[cold]
fn start_transients_again(copy: &mut Agent, original: &Agent) {
    let mut outlines = Outlines::default();
    let runs = Run::all_of(original, &mut outlines);
    let past = Past { outlines: &outlines.list, runs: &runs };
    let blocks = blocks_of(original);
    let matching = Matcher::unchanged(past, blocks.iter().map(|(block, _)| block.tree()));
    let mut states = copy_states(original);
    for (run, (block, _)) in blocks.iter().enumerate() {
        let held = block.own_states().filter(|(_, state)| state.holds_transient());
        states.spoiled.extend(held.map(|(node, _)| ((run, node), HELD_TRANSIENT.into())));
    }
    let plan = Plan::new(past, &matching, &mut states);
    migrate(copy, past, &matching, plan, states);
}

fn runs_with_transient(block: &Block) -> bool {
    block.running().any(|node| match block.running_pick(node) {
        Some(picked) => runs_with_transient(picked),
        None => block.state(node).is_some_and(|state| state.holds_transient()),
    })
}
