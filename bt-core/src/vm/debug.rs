//! Inspecting and overriding an agent for a debugger. None of it runs for other agents.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::agent_state::Flags;
use super::context::Current;
use super::program::{Instruction, Op};
use super::runner::Outcome;
use super::subtree::{Instance, Instances};
use super::tracer::{HaltCause, TraceEvent, Tracer};
use super::variables::{WriteError, admit};
use super::{Agent, Step, run};
use crate::base::names::normalize;
use crate::format::meta::{Flow, NodeKind};
use crate::{AbortType, Context, Host, NodeRef, Status, Tree, Value};

/// The current values of one node, for a debugger. [`Agent::readings`] returns these.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reading {
    tree: Tree,
    position: u32,
    /// Whether a `pure` condition is true, or a `pure` observing decorator would let its child
    /// start.
    pub holds: Option<bool>,
    /// The score of a `pure` node.
    pub score: Option<f64>,
    /// The seconds until its [deadline](crate::NodeExecutor::deadline), unless that has passed.
    pub time_left: Option<f64>,
}

impl Reading {
    /// Returns the node.
    pub fn node(&self) -> NodeRef<'_> {
        self.tree.node_at(self.position)
    }
}

/// A leaf's tree and position, and whether it is forced to succeed.
pub(super) type Forced = (Tree, u32, bool);

pub(super) fn readings(agent: &mut Agent) -> Vec<Reading> {
    // A tick would begin with this. A paused agent's copies can be long out of date.
    if agent.state.flags.has(Flags::GLOBALS) {
        agent.blackboard_mut().copy_globals();
    }
    let (rng, mut readings) = (agent.state.rng.clone(), Vec::new());
    read_all(&mut Context::new(agent, &mut (), None, Step::default()), &mut readings);
    agent.state.rng = rng;
    readings
}

pub(super) fn force_results<'n>(
    agent: &mut Agent,
    results: impl IntoIterator<Item = (NodeRef<'n>, bool)>,
) {
    let leaves = results.into_iter().filter(|(node, _)| is_leaf(*node));
    agent.state.extras().forced =
        leaves.map(|(node, success)| (node.tree.clone(), node.index, success)).collect();
    let tracer = agent.take_tracer();
    agent.state.replace_tracer(tracer);
    // Every observer must be evaluated again.
    agent.state.dirty = !0;
    agent.set_asleep(false);
}

pub(super) fn set_private(
    agent: &mut Agent,
    scope: &str,
    name: &str,
    value: impl Into<Value>,
) -> Result<(), WriteError> {
    let (name, mut blackboard) = (&*normalize(name), agent.blackboard_mut());
    let table = blackboard.table;
    let listed = table.variables().find(|(_, info)| {
        info.global.is_none() && *info.name == *name && *table.scope(info.scope).key == *scope
    });
    if let Some((slot, _)) = listed {
        return blackboard.write(slot, Some(value.into()), None);
    }
    let unlisted = &blackboard.agent.extras().unlisted;
    let missing = || WriteError::new(name, "is not private to that subtree");
    let index = unlisted.find(scope, name).ok_or_else(missing)?;
    let variable = &unlisted.list[index as usize];
    let value = admit(name, variable.value_type, &variable.options, value.into())?;
    blackboard.store_unlisted(index, Some(value), None);
    Ok(())
}

pub(super) fn tick_traced<T: Tracer>(
    agent: &mut Agent,
    dt: f64,
    host: &mut dyn Host,
    tracer: T,
) -> (Status, T) {
    let own = agent.take_tracer();
    agent.state.replace_tracer(Some(Box::new(Beside(own, tracer))));
    let status = agent.tick(dt, host);
    let both = agent.take_tracer().and_then(|both| (both as Box<dyn Any>).downcast().ok());
    let Beside(own, tracer) = *both.expect("a tick leaves the tracer in place");
    agent.state.replace_tracer(own);
    (status, tracer)
}

struct Beside<T>(Option<Box<dyn Tracer>>, T);

impl<T: Tracer> Tracer for Beside<T> {
    fn trace(&mut self, event: &TraceEvent<'_>) {
        self.0.iter_mut().for_each(|own| own.trace(event));
        self.1.trace(event);
    }
}

fn is_leaf(node: NodeRef) -> bool {
    let meta = node.meta();
    matches!(meta.kind, NodeKind::Action | NodeKind::Condition) && meta.flow != Some(Flow::SubTree)
}

/// Returns the result that a node is forced to, if any.
pub(super) fn forced_result(ctx: &Context, op: &Op) -> Option<bool> {
    let mut forced = ctx.agent.extras.as_ref()?.forced.iter();
    let found = forced.rfind(|(tree, node, _)| *node == op.node() && tree.is_same(ctx.view.tree));
    found.map(|(.., success)| *success)
}

/// Sends the tracer a decision for each forced leaf at or below a node.
pub(super) fn trace_forced(ctx: &mut Context, top: u32) {
    let view = ctx.view;
    for op in &view.ops[top as usize..view.program().nodes[top as usize].end as usize] {
        if let Some(success) = forced_result(ctx, op) {
            let reason = if success { "forced to succeed" } else { "forced to fail" };
            ctx.agent.trace(&TraceEvent::Decision {
                node: view.tree.node_at(op.node()),
                choice: None,
                reason,
            });
        }
    }
}

/// Executes any instruction in a traced tick, where results may be forced.
pub(super) fn execute(ctx: &mut Context, op: &Op) -> Outcome {
    match (&op.instruction, forced_result(ctx, op)) {
        (Instruction::GuardedSequence(sequence), _) => sequence.execute::<true>(ctx, op),
        (Instruction::WatchingSelector(selector), _) => selector.execute::<true>(ctx, op),
        (_, None) => run::execute(ctx, op),
        (_, Some(success)) => {
            trace_forced(ctx, op.node());
            if let Some(runner) = op.runner().filter(|_| ctx.view.is_running(op)) {
                (ctx.current, ctx.cause) = (Current::passive(op.node()), HaltCause::Host);
                runner.halt(ctx, op);
            }
            success.into()
        }
    }
}

fn read_all(ctx: &mut Context, readings: &mut Vec<Reading>) {
    let view = ctx.view;
    for op in &view.ops[..view.program().nodes.len()] {
        ctx.current = Current::passive(op.node());
        readings.extend(catch_unwind(AssertUnwindSafe(|| read(ctx, op))).ok().flatten());
        if matches!(op.instruction, Instruction::DynamicSubTree(_)) && view.is_running(op) {
            let instances = view.enter::<Instances>(op).0.state;
            if let Some(index) = instances.running {
                let Instance { block, links, .. } = &mut instances.list[index];
                ctx.nested(block.open().0, Some(links), None, |ctx| read_all(ctx, readings));
            }
        }
    }
}

fn read(ctx: &Context, op: &Op) -> Option<Reading> {
    let info = ctx.node().info();
    // Between ticks, the inbox holds what only the next tick may see.
    let is_pure = info.meta.pure && !info.meta.chance && info.events().is_empty();
    let (holds, score, deadline) = match (op.condition(), op.runner()) {
        (Some(condition), _) if is_pure => {
            (condition.check(ctx).ok(), condition.score(ctx).ok(), None)
        }
        (_, Some(runner)) => {
            let observes = is_pure && info.meta.observes != AbortType::None;
            let holds = observes.then(|| runner.allows(ctx, op).ok()).flatten();
            (holds, is_pure.then(|| runner.score(ctx).ok()).flatten(), runner.deadline(ctx, op))
        }
        _ => return None,
    };
    let time_left = deadline.filter(|end| !ctx.is_due(*end, 0.0)).map(|end| end - ctx.time());
    (holds.is_some() || score.is_some() || time_left.is_some()).then(|| Reading {
        tree: ctx.view.tree.clone(),
        position: op.node(),
        holds,
        score,
        time_left,
    })
}
