//! Swapping a running agent's tree.

mod trees;

pub use trees::Reload;

use crate::node::host::Outbox;
use crate::persist::migrate::{
    Change, Matcher, Outlines, Past, Plan, Run, States, blocks_of, copy_states,
};
use crate::vm::tracer::HaltCause;
use crate::vm::{Block, Halt, Phase};
use crate::{Agent, Context, Host, Tree};

/// What the reloads of many agents share.
#[derive(Default)]
pub(crate) struct Reloader {
    outlines: Outlines,
    matcher: Matcher,
}

impl Agent {
    /// Swaps its tree, and keeps its variables and the state of each node that is still there.
    ///
    /// Nodes match by `id`, else by place and type under a matched parent. Running nodes that are
    /// gone are halted now, through the old tree, and their parent starts again in the next tick.
    /// The trees that its bound SubTrees have picked are brought up to date too, even if `tree` is
    /// the one that it has.
    pub fn reload(&mut self, tree: &Tree, host: &mut dyn Host) -> Vec<Change> {
        Reloader::default().reload(self, tree, host, None)
    }

    pub(crate) fn is_up_to_date(&self, tree: &Tree) -> bool {
        self.tree().is_same(tree) && has_current_picks(&self.block)
    }
}

impl Reloader {
    pub fn reload(
        &mut self,
        agent: &mut Agent,
        tree: &Tree,
        host: &mut dyn Host,
        outbox: Option<&mut Outbox>,
    ) -> Vec<Change> {
        if agent.is_up_to_date(tree) || !agent.belongs_to(host) {
            return Vec::new();
        }
        let runs = Run::all_of(agent, &mut self.outlines);
        let past = Past { outlines: &self.outlines.list, runs: &runs };
        let before: Vec<_> =
            blocks_of(agent).iter().map(|(block, _)| block.tree().clone()).collect();
        let matching = self.matcher.matching(past, tree, &before);
        // The plan is made with copies, since the nodes that are halted still need their states.
        let mut plan = Plan::new(past, &matching, &mut copy_states(agent));
        if !plan.halts.is_empty() && !halt(agent, &plan.halts, host, outbox) {
            plan.steps.clear();
        }

        // A halt can write variables, and what its node keeps.
        let runs = Run::all_of(agent, &mut self.outlines);
        let past = Past { outlines: &self.outlines.list, runs: &runs };
        let mut states = take_states(&mut agent.block);
        states.follow_children(past, &matching);
        agent.migrate(past, &matching, plan, states)
    }
}

fn has_current_picks(block: &Block) -> bool {
    block.picks().all(|(node, instance, _)| {
        let subtree = block.tree().0.ops[node as usize].dynamic_subtree();
        let picked = subtree.and_then(|subtree| (subtree.pick)(&instance.name).ok());
        picked.is_none_or(|tree| tree.is_same(instance.block.tree()))
            && has_current_picks(&instance.block)
    })
}

/// False if a hook panicked, which stops the agent.
fn halt(
    agent: &mut Agent,
    halts: &[Halt],
    host: &mut dyn Host,
    outbox: Option<&mut Outbox>,
) -> bool {
    agent.refresh_variables(host);
    let outbox = outbox.map(|outbox| &mut *outbox);
    let mut ctx = Context::new(agent.block.open(), &mut agent.mind, host, outbox, 0.0, 0);
    let halt_each =
        |ctx: &mut Context| halts.iter().for_each(|halt| ctx.halt_branch(&halt.through, halt.top));
    let is_clean = ctx.catching(halt_each).is_some();
    if !is_clean {
        ctx.halt_all(HaltCause::Panic);
        (agent.mind.phase, agent.mind.status) = (Phase::Stopped, None);
    }
    is_clean
}

/// Goes through the blocks in the order of [`blocks_of`].
fn take_states(top: &mut Block) -> States {
    let (mut states, mut picked) = (States::default(), std::collections::VecDeque::new());
    let mut take = |run, block: &mut Block, picked: &mut std::collections::VecDeque<Block>| {
        for node in block.own_states().map(|(node, _)| node).collect::<Vec<_>>() {
            states.fit.extend(block.state_mut(node).map(|state| ((run, node), state.take())));
        }
        for node in block.tree().0.kept.clone() {
            let instances = block.instances_mut(node).map(std::mem::take).unwrap_or_default();
            picked.extend(instances.list.into_iter().map(|instance| instance.block));
        }
    };
    take(0, top, &mut picked);
    for run in 1.. {
        let Some(mut block) = picked.pop_front() else { break };
        take(run, &mut block, &mut picked);
    }
    states
}
