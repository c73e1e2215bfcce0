//! The copy of an agent that a rollback keeps.

use crate::Agent;
use crate::persist::migrate::{
    HELD_TRANSIENT, Matcher, Outlines, Past, Plan, Run, blocks_of, copy_states,
};
use crate::vm::{AgentState, Block, Extras};

/// A copy that goes on exactly as the agent would. It shares the agent's tree and its set of globals.
///
/// It has no tracer, and none of the events that wait to be drained. A running node whose state holds
/// a [`Transient`](crate::Transient) starts again in the copy.
impl Clone for Agent {
    fn clone(&self) -> Agent {
        let mut copy = Agent { block: self.block.clone(), mind: self.mind.copy() };
        if runs_with_transient(&self.block) {
            copy.start_transients_again(self);
        }
        copy
    }
}

impl Agent {
    #[cold]
    fn start_transients_again(&mut self, original: &Agent) {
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
        self.migrate(past, &matching, plan, states);
    }
}

fn runs_with_transient(block: &Block) -> bool {
    block.running().any(|node| {
        let picked = block.instances(node).and_then(|all| all.list.get(all.running?));
        match picked {
            Some(instance) => runs_with_transient(&instance.block),
            None => block.state(node).is_some_and(|state| state.holds_transient()),
        }
    })
}

impl AgentState {
    fn copy(&self) -> AgentState {
        let extras = self.extras.as_ref().map(|extras| {
            Box::new(Extras {
                inbox: extras.inbox.clone(),
                refused: extras.refused,
                globals: extras.globals.clone(),
                globals_version: extras.globals_version,
                unlisted: extras.unlisted.clone(),
                ..Extras::default()
            })
        });
        AgentState { rng: self.rng.clone(), extras, ..*self }
    }
}
