//! Swapping a running agent's tree.

mod trees;

pub use trees::Reload;

use crate::node::TaskState;
use crate::node::host::Outbox;
use crate::persist::migrate::{
    Change, Matcher, Matching, Outlines, Past, Plan, Run, States, blocks_of, copy_states, migrate,
};
use crate::vm::transfer::Block;
use crate::{Agent, Host, Tree};

/// What the reloads of many agents share.
#[derive(Default)]
pub(crate) struct Reloader {
    outlines: Outlines,
    matcher: Matcher,
}

/// Whether an agent has this tree, and the newest of each that its dynamic subtrees have picked.
pub(crate) fn is_up_to_date(agent: &Agent, tree: &Tree) -> bool {
    agent.tree().is_same(tree) && has_current_picks(agent.block())
}

impl Reloader {
    pub fn reload(
        &mut self,
        agent: &mut Agent,
        tree: &Tree,
        host: &mut dyn Host,
        outbox: Option<&mut Outbox>,
    ) -> Vec<Change> {
        if is_up_to_date(agent, tree) || !agent.belongs_to(host) {
            return Vec::new();
        }
        let runs = Run::all_of(agent, &mut self.outlines);
        let past = Past { outlines: &self.outlines.list, runs: &runs };
        let before: Vec<_> =
            blocks_of(agent).iter().map(|(block, _)| block.tree().clone()).collect();
        let matching = self.matcher.matching(past, tree, &before);
        // The plan is made with copies, since the nodes that are halted still need their states.
        let mut copies = copy_states(agent);
        spoil_futures(agent, &matching, &mut copies);
        let mut plan = Plan::new(past, &matching, &mut copies);
        if !plan.halts.is_empty() && !agent.halt_branches(&plan.halts, host, outbox) {
            plan.steps.clear();
        }

        // A halt can write variables, and what its node keeps.
        let runs = Run::all_of(agent, &mut self.outlines);
        let past = Past { outlines: &self.outlines.list, runs: &runs };
        let mut states = take_states(agent.block_mut());
        states.follow_children(past, &matching);
        migrate(agent, past, &matching, plan, states)
    }
}

/// A future has its config with it, and a `Key` or an `Out` would mean another variable in a new tree.
fn spoil_futures(agent: &Agent, matching: &Matching, states: &mut States) {
    for (run, (block, _)) in blocks_of(agent).into_iter().enumerate() {
        for (node, state) in block.own_states() {
            if (state as &dyn std::any::Any).is::<TaskState>()
                && matching.node((run, node)).is_some_and(|(tree, _)| !tree.is_same(block.tree()))
            {
                states.spoiled.insert((run, node), "its future belongs to the old tree".into());
            }
        }
    }
}

fn has_current_picks(block: &Block) -> bool {
    block.picks().all(|(node, instance, _)| {
        let picked = block.tree().picker(node).and_then(|pick| pick(&instance.name).ok());
        picked.is_none_or(|tree| tree.is_same(instance.block.tree()))
            && has_current_picks(&instance.block)
    })
}

/// Goes through the blocks in the order of [`blocks_of`].
fn take_states(top: &mut Block) -> States {
    let (mut states, mut picked) = (States::default(), std::collections::VecDeque::new());
    let mut take = |run, block: &mut Block, picked: &mut std::collections::VecDeque<Block>| {
        for node in block.own_states().map(|(node, _)| node).collect::<Vec<_>>() {
            states.fit.extend(block.state_mut(node).map(|state| ((run, node), state.take())));
        }
        picked.extend(block.take_picks());
    };
    take(0, top, &mut picked);
    for run in 1.. {
        let Some(mut block) = picked.pop_front() else { break };
        take(run, &mut block, &mut picked);
    }
    states
}
