//! Halts running nodes, deepest first.

use super::context::{Current, Interrupted};
use super::program::{Instruction, Op, Region};
use super::run;
use super::tracer::{HaltCause, TraceEvent};
use crate::{Context, NodeRef};

/// Halts whatever runs in a region.
#[inline]
pub(super) fn region<'a>(ctx: &mut Context<'a>, region: &Region, cause: HaltCause<'a>) {
    if let Some(running) = ctx.view.running_in(region)
        && ctx.view.stop_waiting(region).is_none()
    {
        node(ctx, &ctx.view.ops[running as usize], cause);
    }
}

/// Halts a node that is running.
pub(super) fn node<'a>(ctx: &mut Context<'a>, op: &Op, cause: HaltCause<'a>) {
    let caller = ctx.current;
    children(ctx, op, cause);
    (ctx.current, ctx.cause) = (Current::passive(op.node()), cause);
    match op.runner() {
        Some(runner) => runner.halt(ctx, op),
        None => ctx.view.enter::<()>(op).0.leave(),
    }
    ctx.current = caller;
    if ctx.is_traced() {
        let ops = ctx.view.ops;
        let routing_parent = |node: &NodeRef<'a>| {
            node.parent().filter(|parent| {
                matches!(ops[parent.position()].instruction, Instruction::Route(_))
            })
        };
        for node in std::iter::successors(Some(ctx.view.tree.node_at(op.node())), routing_parent) {
            ctx.agent.trace(&TraceEvent::Halt { node, cause });
        }
    }
}

/// Halts a node's running children, from left to right.
#[inline]
fn children<'a>(ctx: &mut Context<'a>, op: &Op, cause: HaltCause<'a>) {
    for child in ctx.view.program().children_of(op) {
        region(ctx, child, cause);
    }
}

/// Halts the children that a node has left running.
#[inline(never)]
pub(super) fn children_of_finished(ctx: &mut Context, op: &Op) {
    children(ctx, op, HaltCause::Parent(ctx.view.tree.node_at(op.node())));
}

/// Halts the branch that waits for a node to act, if there is one.
#[inline(never)]
pub(super) fn interrupted(ctx: &mut Context) {
    if let Some(Interrupted { view, links, region: branch, cause }) = ctx.interrupted.take() {
        ctx.nested(*view, *links, None, |ctx| region(ctx, branch, *cause));
    }
}

/// Halts a region even if hooks panic. Returns false if one did.
pub(super) fn despite_panics<'a>(
    ctx: &mut Context<'a>,
    branch: &Region,
    cause: HaltCause<'a>,
) -> bool {
    ctx.interrupted = None;
    let mut is_clean = true;
    // Each panic closes a node for good, so this ends.
    while run::catching(ctx, |ctx| region(ctx, branch, cause)).is_none() {
        is_clean = false;
    }
    is_clean
}

/// Halts the whole tree, even if hooks panic. Returns false if one did.
pub(super) fn all<'a>(ctx: &mut Context<'a>, cause: HaltCause<'a>) -> bool {
    despite_panics(ctx, &ctx.view.program().root, cause)
}
