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
    let view = ctx.view;
    if view.program().children_of(op).iter().any(|child| view.running_in(child).is_some()) {
        children_left_running(ctx, op);
    }
}

#[inline(never)]
fn children_left_running(ctx: &mut Context, op: &Op) {
    children(ctx, op, HaltCause::Parent(ctx.view.tree.node_at(op.node())));
}

/// Halts the interrupted branch, if there is one. It is called just before a node acts.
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
    // Each panic permanently closes one node, so the loop ends.
    while run::catching(ctx, |ctx| region(ctx, branch, cause)).is_none() {
        is_clean = false;
    }
    is_clean
}

/// Halts the whole tree, even if hooks panic. Returns false if one did.
pub(super) fn all<'a>(ctx: &mut Context<'a>, cause: HaltCause<'a>) -> bool {
    despite_panics(ctx, &ctx.view.program().root, cause)
}

/// Ticks a child of the current node once, and halts it if it is then running. Even after a panic
/// the child is idle, as it must be before the node's own cursor is cleared.
pub(super) fn clean_up(ctx: &mut Context, child: &Region) {
    let (caller, cause) = (ctx.current, ctx.cause);
    // Between ticks, the inbox holds what only the next tick may see.
    let is_between_ticks = matches!(cause, HaltCause::Host | HaltCause::Reload);
    let extras = ctx.agent.extras.as_mut().filter(|_| is_between_ticks);
    let unseen = extras.map(|extras| std::mem::take(&mut extras.inbox));
    let outcome = run::catching(ctx, |ctx| {
        run::child(ctx, child);
        region(ctx, child, cause);
    });
    if outcome.is_none() {
        despite_panics(ctx, child, HaltCause::Panic);
    }
    if let Some(unseen) = unseen {
        ctx.agent.extras().inbox = unseen;
    }
    (ctx.current, ctx.cause) = (caller, cause);
    outcome.unwrap_or_else(|| run::resume_reported_panic());
}
