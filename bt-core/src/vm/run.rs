//! The loop that runs a region, and the faults and panics that come of it.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::context::{Current, Interrupted};
use super::program::{Instruction, Op, Region};
use super::route::{EXIT_SUCCESS, Move, Passed, route};
use super::runner::{Outcome, Runner};
use super::tracer::{HaltCause, TraceEvent};
use super::tree::NodeInfo;
use super::variables::{EVENTS, Mask, POLLED};
use super::{forward, halt};
use crate::format::meta::Flow;
use crate::{Condition, Context, Fault, NodeError, Status};

/// Ticks a region: resumes its running node or enters it, and calls nodes until one runs or it is left.
#[inline(always)]
pub(super) fn region(ctx: &mut Context, region: &Region) -> Status {
    match ctx.view.resume_point(region) {
        Some(node) if !ctx.is_traced() => run_loop::<false>(ctx, node),
        _ => unusual_region(ctx, region),
    }
}

/// [`region`] for one that is traced, waits to start again, or has a node that forwards.
#[inline(never)]
fn unusual_region(ctx: &mut Context, region: &Region) -> Status {
    if ctx.is_traced() {
        let node = first_node(ctx, region);
        return run_loop::<true>(ctx, node);
    }
    forward::resume(ctx, region)
}

/// Calls nodes from `node` on, without a tracer.
#[inline(never)]
pub(super) fn from(ctx: &mut Context, node: u32) -> Status {
    run_loop::<false>(ctx, node)
}

#[inline(always)]
fn run_loop<const TRACED: bool>(ctx: &mut Context, mut node: u32) -> Status {
    let ops = ctx.view.ops;
    while let Some(op) = ops.get(node as usize) {
        if !TRACED
            && let Instruction::Compare { test, jumps, .. } = &op.instruction
            && let Some(next) = test.choose(ctx, jumps)
        {
            node = next;
            continue;
        }
        if TRACED {
            trace_call(ctx, op);
        }
        let outcome = execute(ctx, op);
        if TRACED {
            trace_outcome(ctx, node, outcome);
        }
        let Some(next) = op.next.get(outcome as usize) else {
            ctx.is_busy |= !ctx.current.sleeps;
            return Status::Running;
        };
        node = *next;
    }
    (node == EXIT_SUCCESS).into()
}

/// Carries out one instruction. The two commonest are tested first, which beats a table of jumps.
#[inline(always)]
pub(super) fn execute(ctx: &mut Context, op: &Op) -> Outcome {
    ctx.current = op.start;
    if let Instruction::Call(runner) = &op.instruction {
        before_acting(ctx, op);
        runner.call(ctx, op)
    } else if let Instruction::Check(condition) = &op.instruction {
        check(ctx, &**condition)
    } else {
        execute_other(ctx, op)
    }
}

#[inline(never)]
fn execute_other(ctx: &mut Context, op: &Op) -> Outcome {
    match &op.instruction {
        Instruction::Evaluate(test, condition) => match test.holds(ctx) {
            Some(holds) => holds.into(),
            None => check(ctx, &**condition),
        },
        Instruction::Compare { condition, .. } | Instruction::Check(condition) => {
            check(ctx, &**condition)
        }
        Instruction::Call(runner) => call(ctx, op, &**runner),
        Instruction::DynamicSubTree(runner) => call(ctx, op, &**runner),
        Instruction::Forward(runner) => forward::call(ctx, op, &**runner),
        Instruction::SubTreeArgs(args) => args.execute(ctx, op),
        Instruction::GuardedSequence(sequence) => sequence.execute(ctx, op),
        Instruction::WatchingSelector(selector) => selector.execute(ctx, op),
        Instruction::Constant(success) => (*success).into(),
        Instruction::Route(_) => unreachable!("no jump leads to a routing node"),
    }
}

#[inline(always)]
pub(super) fn call(ctx: &mut Context, op: &Op, runner: &dyn Runner) -> Outcome {
    before_acting(ctx, op);
    runner.call(ctx, op)
}

#[inline(always)]
fn before_acting(ctx: &mut Context, op: &Op) {
    if ctx.interrupted.is_some() && op.acts {
        halt::interrupted(ctx);
    }
}

#[inline(always)]
fn check(ctx: &mut Context, condition: &dyn Condition) -> Outcome {
    match condition.check(ctx) {
        Ok(holds) => holds.into(),
        Err(error) => fail(ctx, error),
    }
}

/// The first node to call in a region, whatever its cursor says.
pub(super) fn first_node(ctx: &mut Context, region: &Region) -> u32 {
    if let Some(node) = ctx.view.stop_waiting(region) {
        return start_again(ctx, node);
    }
    ctx.view.running_in(region).unwrap_or_else(|| {
        if ctx.is_traced() && region.top < region.end {
            trace_route(ctx, Move::Enter(region.top));
        }
        region.entry
    })
}

/// Enters the node at which a region waited to start again. Returns the first node to call.
#[cold]
fn start_again(ctx: &mut Context, node: u32) -> u32 {
    let (tree, program) = (ctx.view.tree, ctx.view.program());
    if ctx.is_traced() {
        // A tracer knows a routing node to run only while a called node runs below it.
        let above = NodeInfo::ancestors_of(&program.nodes, node);
        let routing = above.take_while(|node| !program.ops[*node as usize].is_called());
        for node in routing.collect::<Vec<_>>().into_iter().rev() {
            ctx.agent.trace(&TraceEvent::Start { node: tree.node_at(node) });
        }
        trace_route(ctx, Move::Enter(node));
    }
    route(&program.nodes, &program.ops, Move::Enter(node), |_| {})
}

/// After a panic the current node is the one that panicked, which the fault needs. It may never have
/// been entered, so a parent that catches the panic must not get to tick that node's children.
struct Disarming<'c, 'a>(&'c mut Context<'a>);

impl Drop for Disarming<'_, '_> {
    #[inline]
    fn drop(&mut self) {
        self.0.current.has_children = false;
    }
}

/// Ticks a child of the current node.
#[inline(never)]
pub(super) fn child(ctx: &mut Context, child: &Region) -> Status {
    let caller = (ctx.current, ctx.own_sleep);
    let status = region(Disarming(ctx).0, child);
    (ctx.current, ctx.own_sleep) = caller;
    ctx.current.slept_first = ctx.current.sleeps;
    status
}

/// Ticks a child, and halts a branch just before any node acts.
pub(super) fn child_interrupting(
    ctx: &mut Context,
    tried: &Region,
    interrupted: &Interrupted,
) -> Status {
    ctx.nested(ctx.view, ctx.links, Some(interrupted), |ctx| child(ctx, tried)).0
}

/// Asks a child for its score, and has the current node watch what that depends on.
pub(super) fn score(ctx: &mut Context, child: &Region) -> f64 {
    let mut op = &ctx.view.ops[child.top as usize];
    while let Instruction::Route(Flow::Pass) | Instruction::SubTreeArgs(_) = op.instruction
        && op.node() + 1 < child.end
    {
        op = &ctx.view.ops[op.node() as usize + 1];
    }
    let caller = std::mem::replace(&mut ctx.current, Current::passive(op.node()));
    let score = match (op.runner(), op.condition()) {
        (Some(runner), _) => runner.score(ctx),
        (_, Some(condition)) => condition.score(ctx),
        _ => Ok(1.0),
    };
    let score = score.and_then(|score| {
        if score.is_finite() { Ok(score) } else { Err(NodeError::new("its score is not finite")) }
    });
    let is_steady = ctx.node().meta().pure || !op.has_code();
    // A fault is reported at each look, so the next one cannot be skipped.
    ctx.sleep_watching(if is_steady && score.is_ok() { op.reads } else { POLLED });
    let score = score.map_err(|error| fail(ctx, error)).unwrap_or(0.0);
    ctx.current = caller;
    score
}

/// Returns what a child's fields read or, for a test, all that its answer depends on.
pub(super) fn reads_of(ctx: &Context, child: &Region) -> Mask {
    let (nodes, ops) = (&ctx.view.program().nodes, ctx.view.ops);
    if nodes[child.top as usize].test.is_none() {
        return ops[child.top as usize].reads;
    }
    (child.top as usize..child.end as usize).fold(EVENTS, |reads, part| {
        let meta = &nodes[part].meta;
        let is_steady = (meta.pure && !meta.chance) || !ops[part].has_code();
        reads | if is_steady { ops[part].reads } else { POLLED }
    })
}

fn trace_call(ctx: &mut Context, op: &Op) {
    ctx.current = op.start;
    // A halt that this start brings about is told before it.
    before_acting(ctx, op);
    let node = ctx.node();
    ctx.agent.trace(&if ctx.view.is_running(op) {
        TraceEvent::Resume { node }
    } else {
        TraceEvent::Start { node }
    });
}

fn trace_outcome(ctx: &mut Context, index: u32, outcome: Outcome) {
    let node = ctx.view.tree.node_at(index);
    if outcome == Outcome::Running {
        return ctx.agent.trace(&TraceEvent::Yield { node });
    }
    let success = outcome == Outcome::Success;
    ctx.agent.trace(&TraceEvent::Finish { node, status: success.into() });
    trace_route(
        ctx,
        if outcome == Outcome::Fault { Move::Fault(index) } else { Move::Leave(index, success) },
    );
}

fn trace_route(ctx: &mut Context, from: Move) {
    let tree = ctx.view.tree;
    route(&tree.0.nodes, &tree.0.ops, from, |passed| {
        ctx.agent.trace(&match passed {
            Passed::Start(node) => TraceEvent::Start { node: tree.node_at(node) },
            Passed::Finish(node, success) => {
                TraceEvent::Finish { node: tree.node_at(node), status: success.into() }
            }
        });
    });
}

/// Unwinds in place of a panic that has been reported already.
struct ReportedPanic;

pub(super) fn resume_reported_panic() -> ! {
    resume_unwind(Box::new(ReportedPanic))
}

/// Does `work`, and turns a panic into a fault of the node that was being called.
#[inline(always)]
pub(super) fn catching<'a, R>(
    ctx: &mut Context<'a>,
    work: impl FnOnce(&mut Context<'a>) -> R,
) -> Option<R> {
    catch_unwind(AssertUnwindSafe(|| work(ctx)))
        .map_err(|payload| report_panic(ctx, &*payload))
        .ok()
}

#[cold]
fn report_panic(ctx: &mut Context, payload: &(dyn Any + Send)) {
    if !payload.is::<ReportedPanic>() {
        let text = payload
            .downcast_ref::<&str>()
            .copied()
            .or(payload.downcast_ref::<String>().map(|text| &**text));
        report(
            ctx,
            format!(
                "the node panicked, and the agent is stopped: {}",
                text.unwrap_or("no message")
            ),
        );
    }
}

/// Reports the current node's error, if it is a fault.
#[cold]
#[inline(never)]
pub(super) fn fail(ctx: &mut Context, error: NodeError) -> Outcome {
    let Some(message) = error.into_fault_message() else { return Outcome::Failure };
    report(ctx, message);
    // A fault is reported at each look, so a parent that watches this test must look again.
    let nodes = &ctx.view.program().nodes;
    let above =
        nodes.get(ctx.current.node as usize).and_then(|node| nodes[node.test? as usize].parent);
    if above.is_some_and(|above| ctx.view.ops[above as usize].has_code()) {
        ctx.agent.dirty |= EVENTS;
    }
    Outcome::Fault
}

#[cold]
pub(super) fn report(ctx: &mut Context, message: String) {
    let node = ctx.view.tree.node(ctx.current.node as usize);
    let fault = Fault::new(message, node, ctx.agent.entity).of_agent(ctx.agent_id());
    ctx.agent.report(fault, ctx.host);
}

/// Ticks the child `index` while the child `running` still runs. See [`Context::try_child`].
pub(super) fn try_child(ctx: &mut Context, index: usize, running: usize) -> Status {
    let (region, cause) = (ctx.children()[running], HaltCause::Parent(ctx.node()));
    // Only a composite that ticks a child twice in its first tick finds an outer try still open.
    halt::interrupted(ctx);
    let Some(tried) = ctx.child(index) else { return Status::Failure };
    child_interrupting(ctx, tried, &Interrupted { view: ctx.view, links: ctx.links, region, cause })
}
