//! Hot reload: replacing a running agent's tree.

mod trees;

pub use trees::Reload;

use crate::node::TaskState;
use crate::node::host::Outbox;
use crate::persist::migrate::{
    Built, Change, Matcher, Matching, Outlines, Plan, Previous, Run, States, blocks_of,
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

/// Returns whether an agent has this tree, and the newest version of each of its dynamic subtrees.
pub(crate) fn is_up_to_date(agent: &Agent, tree: &Tree) -> bool {
    agent.tree().is_same(tree) && has_current_subtrees(agent.block())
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
        invalidate_futures(agent, &matching, &mut states);
        let mut plan = Plan::new(self.previous(&runs), &matching, &mut states);
        if !plan.halts.is_empty() {
            if !agent.halt_branches(&plan.halts, host, outbox.as_deref_mut()) {
                plan.steps.clear();
            }
            // A halt can write variables, and the state that its node keeps.
            let before = std::mem::replace(&mut runs, Run::all_of(agent, &mut self.outlines));
            matching = self.matching(agent, &runs, tree);
            plan.renumber(self.previous(&before), self.previous(&runs));
            states.discard(&mut plan.changes);
            states = States::copied_from(agent);
        }
        let previous = self.previous(&runs);
        states.swap_with(agent, previous);
        states.follow_children(previous, &matching);
        match Built::new(previous, &matching, plan, states) {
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

    fn previous<'p>(&'p self, runs: &'p [Run]) -> Previous<'p> {
        Previous { outlines: &self.outlines.list, runs }
    }

    fn matching(&mut self, agent: &Agent, runs: &[Run], tree: &Tree) -> Matching {
        let subtrees = if runs.len() > 1 { blocks_of(agent) } else { Vec::new() };
        let before: Vec<_> = subtrees.iter().map(|(block, _)| block.tree().clone()).collect();
        self.matcher.matching(Previous { outlines: &self.outlines.list, runs }, tree, &before)
    }
}

/// Makes async actions restart. A future owns its config, and a `Key` or an `Out` would refer to
/// another variable in the new tree.
fn invalidate_futures(agent: &Agent, matching: &Matching, states: &mut States) {
    for (run, (block, _)) in blocks_of(agent).into_iter().enumerate() {
        for (node, state) in block.own_states() {
            if (state as &dyn std::any::Any).is::<TaskState>()
                && matching.node((run, node)).is_some_and(|(tree, _)| !tree.is_same(block.tree()))
            {
                states.invalid.insert((run, node), "its future belongs to the old tree".into());
            }
        }
    }
}

fn has_current_subtrees(block: &Block) -> bool {
    block.subtrees().all(|(node, instance, _)| {
        let dynamic =
            block.tree().subtree_resolver(node).and_then(|resolve| resolve(&instance.name).ok());
        dynamic.is_none_or(|tree| tree.is_same(instance.block.tree()))
            && has_current_subtrees(&instance.block)
    })
}
