//! Swapping a running agent's tree.

mod trees;

pub use trees::Reload;

use crate::node::TaskState;
use crate::node::host::Outbox;
use crate::persist::migrate::{
    Built, Change, Matcher, Matching, Outlines, Past, Plan, Run, States, blocks_of,
};
use crate::vm::Phase;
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
        mut outbox: Option<&mut Outbox>,
    ) -> Vec<Change> {
        if is_up_to_date(agent, tree) || !agent.belongs_to(host) {
            return Vec::new();
        }
        let mut runs = Run::all_of(agent, &mut self.outlines);
        let mut matching = self.matching(agent, &runs, tree);
        // The plan is made with copies, since the nodes that are halted still need their states.
        let mut states = States::copied_from(agent);
        spoil_futures(agent, &matching, &mut states);
        let mut plan = Plan::new(self.past(&runs), &matching, &mut states);
        if !plan.halts.is_empty() {
            if !agent.halt_branches(&plan.halts, host, outbox.as_deref_mut()) {
                plan.steps.clear();
            }
            // A halt can write variables, and what its node keeps.
            let before = std::mem::replace(&mut runs, Run::all_of(agent, &mut self.outlines));
            matching = self.matching(agent, &runs, tree);
            plan.renumber(self.past(&before), self.past(&runs));
            states.discard(&mut plan.changes);
            states = States::copied_from(agent);
        }
        let past = self.past(&runs);
        states.swap_with(agent, past);
        states.follow_children(past, &matching);
        match Built::new(past, &matching, plan, states) {
            Ok(built) => built.give_to(agent),
            Err(message) => {
                agent.halt(Phase::Stopped, host, outbox);
                let reason = format!(
                    "the agent is stopped, and keeps its old tree, since a state's `Default` panicked: {message}"
                );
                vec![Change::Panicked { reason }]
            }
        }
    }

    fn past<'p>(&'p self, runs: &'p [Run]) -> Past<'p> {
        Past { outlines: &self.outlines.list, runs }
    }

    fn matching(&mut self, agent: &Agent, runs: &[Run], tree: &Tree) -> Matching {
        let picks = if runs.len() > 1 { blocks_of(agent) } else { Vec::new() };
        let before: Vec<_> = picks.iter().map(|(block, _)| block.tree().clone()).collect();
        self.matcher.matching(Past { outlines: &self.outlines.list, runs }, tree, &before)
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
