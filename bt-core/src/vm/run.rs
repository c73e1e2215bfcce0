//! The loop that runs a region, and the handling of faults and panics.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::context::{Current, Interrupted};
use super::expr::{RangeTest, Test};
use super::program::{Instruction, Op, Region};
use super::route::{Move, Passed, route};
use super::runner::{Outcome, Runner, Tester};
use super::tracer::{HaltCause, TraceEvent};
use super::tree::NodeInfo;
use super::variables::{EVENTS, Mask, POLLED};
use super::{Sleep, debug, forward, halt};
use crate::format::meta::Flow;
use crate::{Context, Fault, NodeError, Status};

/// Ticks the top tree of an agent that has no tracer.
#[inline(always)]
pub(super) fn root(ctx: &mut Context) -> Status {
    let root = &ctx.view.program().root;
    match ctx.view.resume_point(root) {
        Some(op) => run_loop(ctx, op),
        None => forward::resume_root(ctx, root),
    }
}

/// Ticks a region: resumes its running node or enters it, and calls nodes until one returns running
/// or the region finishes.
#[inline(always)]
pub(super) fn region(ctx: &mut Context, region: &Region) -> Status {
    if ctx.is_traced() || ctx.interrupted.is_some() {
        return run_slow_path(ctx, region);
    }
    match ctx.view.resume_point(region) {
        Some(op) => run_loop(ctx, op),
        None => forward::descend(ctx, region),
    }
}

/// Calls nodes from `op` on, with no tracer and no branch to interrupt.
#[inline(always)]
pub(super) fn run_loop<'a>(ctx: &mut Context<'a>, mut op: &'a Op) -> Status {
    loop {
        let (view, words) = (ctx.view, ctx.storage.parts().0);
        while let Instruction::Compare { test, jumps, .. } = &op.instruction
            && let Some(jump) = test.choose_in(words, jumps)
        {
            op = view.follow(jump);
        }
        let outcome = match &op.instruction {
            Instruction::Call(runner) => {
                ctx.current = op.start;
                runner.call(ctx, op)
            }
            _ => {
                if let Instruction::Exit(success) = op.instruction {
                    return success.into();
                }
                // A game's conditions often come in runs, and need none of the surrounding checks.
                if let Instruction::Check(_) = op.instruction {
                    op = check_each(ctx, op);
                    continue;
                }
                ctx.current = op.start;
                execute_other(ctx, op)
            }
        };
        let Some(next) = op.next.get(outcome as usize) else {
            ctx.is_busy |= !ctx.current.sleeps;
            return Status::Running;
        };
        op = view.follow(*next);
        if let Instruction::Exit(success) = op.instruction {
            return success.into();
        }
    }
}

/// The same loop for a tick that is traced, or that must halt a branch before a node acts. It skips
/// no parent.
#[inline(never)]
fn run_slow_path(ctx: &mut Context, region: &Region) -> Status {
    let mut op = first_op(ctx, region);
    loop {
        if let Instruction::Exit(success) = op.instruction {
            return success.into();
        }
        ctx.current = op.start;
        if op.acts {
            halt::interrupted(ctx);
        }
        let outcome = if ctx.is_traced() {
            let node = ctx.node();
            ctx.agent.trace(&if ctx.view.is_running(op) {
                TraceEvent::Resume { node }
            } else {
                TraceEvent::Start { node }
            });
            let outcome = debug::execute(ctx, op);
            trace_outcome(ctx, op.node(), outcome);
            outcome
        } else {
            execute_other(ctx, op)
        };
        let Some(next) = op.next.get(outcome as usize) else {
            ctx.is_busy |= !ctx.current.sleeps;
            return Status::Running;
        };
        op = ctx.view.follow(*next);
    }
}

/// Executes the instruction of a running node.
#[inline(always)]
pub(super) fn execute(ctx: &mut Context, op: &Op) -> Outcome {
    ctx.current = op.start;
    match &op.instruction {
        Instruction::Call(runner) => runner.call(ctx, op),
        _ => execute_other(ctx, op),
    }
}

/// Evaluates conditions from `op` on. Returns the first op that is not one.
#[inline(always)]
fn check_each<'a>(ctx: &mut Context<'a>, mut op: &'a Op) -> &'a Op {
    let view = ctx.view;
    while let Instruction::Check(condition) = &op.instruction {
        ctx.current = op.start;
        // A condition never returns running.
        let outcome = condition.test(ctx).min(Outcome::Fault);
        op = view.follow(op.next[outcome as usize]);
    }
    op
}

/// Executes any instruction. Each arm is a tail call, so that this saves no registers.
#[inline(never)]
fn execute_other(ctx: &mut Context, op: &Op) -> Outcome {
    match &op.instruction {
        Instruction::Call(runner) => runner.call(ctx, op),
        Instruction::Check(condition) => condition.test(ctx),
        Instruction::Compare { test, condition, .. } => compare(ctx, test, &**condition),
        Instruction::Evaluate(test, condition) => match test.holds_in(ctx.storage.parts().0) {
            Some(holds) => holds.into(),
            None => evaluate(ctx, test, &**condition),
        },
        Instruction::Forward(runner) => forward::call(ctx, op, &**runner),
        Instruction::SubTreeArgs(args) => args.execute(ctx, op),
        Instruction::GuardedSequence(sequence) => sequence.execute::<false>(ctx, op),
        Instruction::WatchingSelector(selector) => selector.execute::<false>(ctx, op),
        Instruction::DynamicSubTree(runner) => runner.call(ctx, op),
        Instruction::Constant(success) => (*success).into(),
        // No loop gets as far as this with either.
        Instruction::Exit(_) | Instruction::Route(_) => Outcome::Failure,
    }
}

#[inline(never)]
fn compare(ctx: &mut Context, test: &RangeTest, condition: &dyn Tester) -> Outcome {
    test.holds(ctx).map_or_else(|| condition.test(ctx), Outcome::from)
}

#[inline(never)]
fn evaluate(ctx: &mut Context, test: &Test, condition: &dyn Tester) -> Outcome {
    test.compute(ctx).map_or_else(|| condition.test(ctx), Outcome::from)
}

/// Returns the first op of a tick of a region, whatever its cursor says.
pub(super) fn first_op<'a>(ctx: &mut Context<'a>, region: &Region) -> &'a Op {
    let view = ctx.view;
    let waiting = view.stop_waiting(region).map(|node| start_again(ctx, node));
    if let Some(node) = waiting.or_else(|| view.running_in(region)) {
        return &view.ops[node as usize];
    }
    if ctx.is_traced() && region.top < region.end {
        trace_route(ctx, Move::Enter(region.top));
    }
    view.follow(region.entry)
}

/// Enters the node at which a region waited to start again. Returns the first node to call.
#[cold]
fn start_again(ctx: &mut Context, node: u32) -> u32 {
    let (tree, program) = (ctx.view.tree, ctx.view.program());
    if ctx.is_traced() {
        // To a tracer, a routing node is running only while a called node runs below it.
        let above = NodeInfo::ancestors_of(&program.nodes, node);
        let routing = above.take_while(|node| !program.ops[*node as usize].is_called());
        for node in routing.collect::<Vec<_>>().into_iter().rev() {
            ctx.agent.trace(&TraceEvent::Start { node: tree.node_at(node) });
        }
        trace_route(ctx, Move::Enter(node));
    }
    route(&program.nodes, &program.ops, Move::Enter(node), |_| {})
}

/// The node in which a panic began. Unwinding restores each caller as the current node, so this is
/// stored separately.
#[derive(Clone, Copy)]
pub(super) struct PanicOrigin {
    node: u32,
    /// The node that the panic had reached, and the tick. If the panic was caught there, this
    /// record is stale.
    reached: (u32, u32),
}

fn take_panic_origin(ctx: &mut Context) -> u32 {
    let here = (ctx.current.node, ctx.agent.ticks);
    let panic_origin = ctx.agent.extras.as_mut().and_then(|extras| extras.panic_origin.take());
    panic_origin
        .filter(|panic_origin| panic_origin.reached == here)
        .map_or(here.0, |panic_origin| panic_origin.node)
}

/// Dropped only by a panic.
struct Unwinding<'c, 'a> {
    ctx: &'c mut Context<'a>,
    caller: (Current, Sleep),
}

impl Drop for Unwinding<'_, '_> {
    #[cold]
    fn drop(&mut self) {
        let Unwinding { ctx, caller } = self;
        let panic_origin =
            PanicOrigin { node: take_panic_origin(ctx), reached: (caller.0.node, ctx.agent.ticks) };
        ctx.agent.extras().panic_origin = Some(panic_origin);
        (ctx.current, ctx.own_sleep) = *caller;
        // What the nodes below were waiting for is not known.
        ctx.is_busy = true;
    }
}

/// Calls `work`, which calls other nodes, and then restores the current node. It does so after a
/// panic too, which that node may catch.
#[inline(always)]
pub(super) fn calling<'a, R>(ctx: &mut Context<'a>, work: impl FnOnce(&mut Context<'a>) -> R) -> R {
    let unwinding = Unwinding { caller: (ctx.current, ctx.own_sleep), ctx };
    let result = work(unwinding.ctx);
    (unwinding.ctx.current, unwinding.ctx.own_sleep) = unwinding.caller;
    std::mem::forget(unwinding);
    result
}

/// Ticks a child of the current node.
#[inline(never)]
pub(super) fn child(ctx: &mut Context, child: &Region) -> Status {
    let status = calling(
        ctx,
        #[inline(always)]
        |ctx| region(ctx, child),
    );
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

/// Returns a child's score, and makes the current node watch the variables that it depends on.
pub(super) fn score(ctx: &mut Context, child: &Region) -> f64 {
    let mut op = &ctx.view.ops[child.top as usize];
    while let Instruction::Route(Flow::Pass) | Instruction::SubTreeArgs(_) = op.instruction
        && op.node() + 1 < child.end
    {
        op = &ctx.view.ops[op.node() as usize + 1];
    }
    let score = calling(ctx, |ctx| {
        ctx.current = Current::passive(op.node());
        match (op.runner(), op.condition()) {
            (Some(runner), _) => runner.score(ctx),
            (_, Some(condition)) => condition.score(ctx),
            _ => Ok(1.0),
        }
    });
    let caller = std::mem::replace(&mut ctx.current, Current::passive(op.node()));
    let score = score.and_then(|score| {
        if score.is_finite() { Ok(score) } else { Err(NodeError::new("its score is not finite")) }
    });
    let is_steady = ctx.node().meta().pure || !op.has_code();
    // Every evaluation reports the fault, so the next one must not be skipped.
    ctx.sleep_watching(if is_steady && score.is_ok() { op.reads } else { POLLED });
    let score = score.map_err(|error| fail(ctx, error)).unwrap_or(0.0);
    ctx.current = caller;
    score
}

/// Returns the variables that a child's fields read or, for a test, all that its result depends on.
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

/// The payload that replaces that of a panic which has already been reported.
struct ReportedPanic;

pub(super) fn resume_reported_panic() -> ! {
    resume_unwind(Box::new(ReportedPanic))
}

/// Calls `work`, and turns a panic into a fault of the node that was being called.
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
    ctx.current = Current::passive(take_panic_origin(ctx));
    if !payload.is::<ReportedPanic>() {
        let message = panic_message(payload);
        report(ctx, format!("the node panicked, and the agent is stopped: {message}"));
    }
}

pub(crate) fn panic_message(payload: &(dyn Any + Send)) -> &str {
    let owned = || payload.downcast_ref::<String>().map(|text| &**text);
    payload.downcast_ref::<&str>().copied().or_else(owned).unwrap_or("no message")
}

/// Reports the current node's error, if it is a fault.
#[cold]
#[inline(never)]
pub(super) fn fail(ctx: &mut Context, error: NodeError) -> Outcome {
    let Some(message) = error.into_fault_message() else { return Outcome::Failure };
    report(ctx, message);
    ctx.has_faulted = true;
    // Every evaluation reports the fault, so a parent that watches this test must evaluate it
    // again.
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
    // An outer attempt is still open only if a composite ticks a child twice in its first tick.
    halt::interrupted(ctx);
    let Some(tried) = ctx.child(index) else { return Status::Failure };
    child_interrupting(ctx, tried, &Interrupted { view: ctx.view, links: ctx.links, region, cause })
}
