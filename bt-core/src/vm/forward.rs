//! Skips sleeping parents, which would only tick their running child.
//!
//! A parent that sleeps above one running child leaves a record of what it waits for. A tick
//! descends through the records until one is due, and starts there. When a region finishes, the
//! tick climbs back up and notifies each parent in turn. At the root, a shortcut combines all the
//! records on the path.

use super::program::{Instruction, Jump, Op, ROOT, Region};
use super::runner::{Outcome, Runner};
use super::variables::{EVENTS, Mask, POLLED};
use super::{Sleep, run};
use crate::base::clock::{COARSE_UNIT, TIMER_SLACK};
use crate::{Context, Status};

/// What a parent that only forwards ticks waits for.
#[derive(Clone, Copy)]
pub(super) struct Forwarding {
    sleep: Sleep,
    /// Its running child, among the program's regions, perhaps with [`SLEPT_FIRST`].
    child: u32,
    /// The tick in which it is next expected. If it misses a tick, it cannot know what changed.
    next_tick: u32,
}

/// The parent calls `sleep` before it ticks its child, so it also sleeps in the tick in which the
/// child finishes.
const SLEPT_FIRST: u32 = 1 << 31;

/// The node below all the skipped parents, and everything that they wait for. All zeroes means no
/// shortcut.
#[derive(Clone, Copy)]
pub(super) struct Shortcut {
    sleep: Sleep,
    /// The [`alarm`] of that sleep.
    alarm: i64,
    target: Jump,
}

/// Returns the [coarse time](crate::base::clock::Clock::to_coarse) from which a parent that sleeps
/// until `until` is called. It is slightly early, since nodes round differently. A parent that is
/// called early sleeps again.
#[inline(always)]
fn alarm(until: f64) -> f64 {
    until * ((1.0 - 8.0 * f64::EPSILON) / COARSE_UNIT) - (2.0 * TIMER_SLACK / COARSE_UNIT)
}

/// Returns whether none of these variables has changed, and no event has arrived or been cleared.
#[inline(always)]
fn is_quiet(ctx: &Context, variables: Mask) -> bool {
    ctx.changes() & (variables | EVENTS) == 0
}

#[inline(always)]
fn end_shortcut(ctx: &Context) {
    ctx.view.shortcut().inspect(|shortcut| shortcut.update(|old| Shortcut { alarm: 0, ..old }));
}

/// Ticks the top tree, whose cursor has a flag.
#[inline(always)]
pub(super) fn resume_root(ctx: &mut Context, root: &Region) -> Status {
    if let Some(shortcut) = ctx.view.shortcut()
        && ctx.agent.clock.to_coarse() < shortcut.get().alarm
        && is_quiet(ctx, shortcut.get().sleep.variables)
        && let op = ctx.view.follow(shortcut.get().target)
        && ctx.view.runs_plainly(op)
    {
        let outcome = run::execute(ctx, op);
        if stays(ctx, op, outcome, || shortcut.get().sleep) {
            return Status::Running;
        }
        return climb(ctx, root, op, outcome);
    }
    descend(ctx, root)
}

/// Ticks a region whose cursor has a flag.
#[inline(never)]
pub(super) fn descend(ctx: &mut Context, top: &Region) -> Status {
    let (view, mut region, mut skipped) = (ctx.view, top, Sleep::FOREVER);
    let now = ctx.agent.clock.to_coarse();
    // Beyond the range of the coarse time, every timer counts as due.
    let now = if now == i64::MAX { f64::MAX } else { now as f64 };
    let op = loop {
        let Some((op, record)) = view.forwarding_in(region) else {
            break view.resume_point(region).unwrap_or_else(|| run::first_op(ctx, region));
        };
        if now >= alarm(record.sleep.until) || !is_quiet(ctx, record.sleep.variables) {
            break op;
        }
        if !op.sees_every_tick {
            if record.next_tick != ctx.agent.ticks {
                break op;
            }
            view.set_forwarding(
                op,
                Some(Forwarding { next_tick: record.next_tick.wrapping_add(1), ..record }),
            );
        }
        skipped.add(record.sleep);
        region = &view.program().regions[(record.child & !SLEPT_FIRST) as usize];
    };
    let was_running = view.is_running(op);
    let outcome = run::execute(ctx, op);
    if !(was_running && stays(ctx, op, outcome, || skipped)) {
        return climb(ctx, top, op, outcome);
    }
    // Only the root has no parent.
    if top.parent == u32::MAX
        && let Some(shortcut) = view.shortcut()
    {
        shortcut.set(Shortcut {
            sleep: skipped,
            alarm: alarm(skipped.until) as i64,
            target: Jump::to(op.node(), view.ops),
        });
    }
    Status::Running
}

/// Returns whether a node is still running and is not forwarding, so that nothing changes above it.
#[inline(always)]
fn stays(ctx: &mut Context, op: &Op, outcome: Outcome, skipped: impl FnOnce() -> Sleep) -> bool {
    let stays = outcome == Outcome::Running && ctx.view.runs_plainly(op);
    if stays && ctx.current.sleeps {
        ctx.sleep.add(skipped());
    } else if stays {
        ctx.is_busy = true;
    }
    stays
}

/// Propagates a node's outcome up through the skipped parents, as far as `top`.
#[inline(never)]
fn climb<'a>(ctx: &mut Context<'a>, top: &Region, mut op: &'a Op, mut outcome: Outcome) -> Status {
    let program = ctx.view.program();
    if top.parent == u32::MAX {
        end_shortcut(ctx);
    }
    loop {
        let status = match op.next.get(outcome as usize) {
            Some(next) => run::run_loop(ctx, ctx.view.follow(*next)),
            None => {
                ctx.is_busy |= !ctx.current.sleeps;
                Status::Running
            }
        };
        let region = program.region_of(op);
        let Some(parent) = program.parent_of(region).filter(|_| region.cursor != top.cursor) else {
            return status;
        };
        if status == Status::Running {
            sleep_on(ctx, top, parent);
            return status;
        }
        outcome = child_finished(ctx, parent, op.region, status);
        op = parent;
    }
}

/// Renews the sleep of the skipped parents from `parent` up to `top`.
#[inline]
fn sleep_on<'a>(ctx: &mut Context<'a>, top: &Region, mut parent: &'a Op) {
    let (view, program) = (ctx.view, ctx.view.program());
    if let Instruction::GuardedSequence(sequence) = &parent.instruction {
        // Its region has advanced, possibly past more guards.
        let watched = sequence.watched(ctx, parent);
        record(ctx, parent, parent.children.start, Sleep::watching(watched));
    }
    while !ctx.is_busy {
        match view.forwarding(parent) {
            Some(record) => ctx.sleep.add(record.sleep),
            None => ctx.is_busy = true,
        }
        let region = program.region_of(parent);
        let Some(above) = program.parent_of(region).filter(|_| region.cursor != top.cursor) else {
            break;
        };
        parent = above;
    }
}

/// Notifies a skipped parent that its child has finished.
#[inline]
fn child_finished(ctx: &mut Context, op: &Op, region: u32, status: Status) -> Outcome {
    ctx.current = op.start;
    ctx.current.is_start = false;
    let child = (region - op.children.start) as usize;
    match &op.instruction {
        Instruction::Forward(runner) => {
            if let Some(record) =
                ctx.view.take_forwarding(op).filter(|record| record.child & SLEPT_FIRST != 0)
            {
                ctx.sleep.add(record.sleep);
            }
            recording(ctx, op, |ctx| runner.child_finished(ctx, op, child, status))
        }
        Instruction::WatchingSelector(selector) => selector.branch_finished(ctx, op, child, status),
        _ => {
            ctx.sleep.variables |= op.reads;
            ctx.view.enter::<()>(op).0.leave();
            (status == Status::Success).into()
        }
    }
}

/// Calls a node that has declared that it forwards ticks.
#[inline(never)]
pub(super) fn call(ctx: &mut Context, op: &Op, runner: &dyn Runner) -> Outcome {
    ctx.view.take_forwarding(op);
    recording(ctx, op, |ctx| runner.call(ctx, op))
}

#[inline(always)]
fn recording(ctx: &mut Context, op: &Op, call: impl FnOnce(&mut Context) -> Outcome) -> Outcome {
    ctx.own_sleep = Sleep::FOREVER;
    let outcome = call(ctx);
    if outcome == Outcome::Running && ctx.current.sleeps {
        let mut children = ctx.view.program().children_of(op).iter();
        if let Some(child) = children.position(|child| ctx.view.running_in(child).is_some()) {
            let flag = if ctx.current.slept_first { SLEPT_FIRST } else { 0 };
            record(ctx, op, (op.children.start + child as u32) | flag, ctx.own_sleep);
        }
    }
    outcome
}

/// Removes the record of a node that is being called. Returns whether it had one and has missed no
/// tick since.
#[inline]
pub(super) fn wake(ctx: &Context, op: &Op) -> bool {
    ctx.view
        .take_forwarding(op)
        .is_some_and(|record| op.sees_every_tick || record.next_tick == ctx.agent.ticks)
}

/// Records that a running node only forwards ticks to the region `child` while it sleeps.
#[inline]
pub(super) fn record(ctx: &Context, op: &Op, child: u32, sleep: Sleep) {
    let record = Forwarding { sleep, child, next_tick: ctx.agent.ticks.wrapping_add(1) };
    ctx.view.set_forwarding(op, (sleep.variables & POLLED == 0).then_some(record));
    if op.region == ROOT {
        end_shortcut(ctx);
    }
}
