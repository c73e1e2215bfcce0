//! Skips the parents that would only say again that they sleep.
//!
//! A parent that sleeps above one running child leaves a record of what it waits for. A tick goes down
//! through the records until one is due, and starts there. When a region finishes, the tick climbs back
//! up and tells each parent in turn. At the root, a shortcut sums up the whole way down.

use super::program::{Instruction, Op, ROOT, Region};
use super::runner::{Outcome, Runner};
use super::variables::{EVENTS, POLLED};
use super::{Sleep, run};
use crate::base::clock::TIMER_SLACK;
use crate::{Context, Status};

/// What a parent that only forwards ticks waits for.
#[derive(Clone, Copy)]
pub(super) struct Forwarding {
    sleep: Sleep,
    /// Its running child, among the program's regions, perhaps with [`SLEPT_FIRST`].
    child: u32,
    /// The agent's tick in which it is next expected. After one that it has missed, changes are unknown.
    next_tick: u32,
}

/// Says that the parent sleeps before it ticks its child, and so also in a tick in which that finishes.
const SLEPT_FIRST: u32 = 1 << 31;

/// The node below all the skipped parents, and all that they wait for. All zeroes is none.
#[derive(Clone, Copy)]
pub(super) struct Shortcut {
    sleep: Sleep,
    /// One more than the node's index.
    target: u32,
}

impl Shortcut {
    const NONE: Shortcut = Shortcut { sleep: Sleep::FOR_EVER, target: 0 };
}

/// What ends a parent's sleep in this tick.
struct Alarms(Sleep);

impl Alarms {
    #[inline(always)]
    fn now(ctx: &Context) -> Alarms {
        // A little early, since a node rounds in its own way. If it is called early, it sleeps again.
        let until = ctx.time() * (1.0 + 4.0 * f64::EPSILON) + 2.0 * TIMER_SLACK;
        Alarms(Sleep { until, variables: ctx.changes() })
    }

    #[inline(always)]
    fn spare(&self, sleep: Sleep) -> bool {
        self.0.until < sleep.until && self.0.variables & (sleep.variables | EVENTS) == 0
    }
}

/// Ticks a region whose running node may be one that forwards.
#[inline(always)]
pub(super) fn resume(ctx: &mut Context, top: &Region) -> Status {
    // A shortcut leads from the root, and only the root has no parent.
    if top.parent == u32::MAX
        && let Some(shortcut) = ctx.view.shortcut()
        && let Shortcut { sleep, target } = shortcut.get()
        && let Some(op) = ctx.view.ops.get((target as usize).wrapping_sub(1))
        && ctx.view.runs_plainly(op)
        && Alarms::now(ctx).spare(sleep)
    {
        let outcome = run::execute(ctx, op);
        if stays(ctx, op, outcome, sleep) {
            return Status::Running;
        }
        shortcut.set(Shortcut::NONE);
        return climb(ctx, top, op, outcome);
    }
    descend(ctx, top)
}

#[inline(never)]
fn descend(ctx: &mut Context, top: &Region) -> Status {
    let (view, mut region, mut skipped) = (ctx.view, top, Sleep::FOR_EVER);
    let shortcut = view.shortcut().filter(|_| top.parent == u32::MAX);
    shortcut.inspect(|shortcut| shortcut.set(Shortcut::NONE));
    // A parent that acts must be called, to halt the branch that it interrupts.
    if ctx.interrupted.is_none() {
        let alarms = Alarms::now(ctx);
        while let Some((op, record)) = view.forwarding_in(region)
            && alarms.spare(record.sleep)
        {
            if !op.sees_every_tick {
                if record.next_tick != ctx.agent.ticks {
                    break;
                }
                view.set_forwarding(
                    op,
                    Some(Forwarding { next_tick: record.next_tick.wrapping_add(1), ..record }),
                );
            }
            skipped.add(record.sleep);
            region = &view.program().regions[(record.child & !SLEPT_FIRST) as usize];
        }
    }
    let op = &view.ops[run::first_node(ctx, region) as usize];
    let was_running = view.is_running(op);
    let outcome = run::execute(ctx, op);
    if was_running && stays(ctx, op, outcome, skipped) {
        shortcut
            .inspect(|shortcut| shortcut.set(Shortcut { sleep: skipped, target: op.node() + 1 }));
        return Status::Running;
    }
    climb(ctx, top, op, outcome)
}

/// Whether a node still runs and needs the next tick itself, so that nothing has changed above it.
#[inline(always)]
fn stays(ctx: &mut Context, op: &Op, outcome: Outcome, skipped: Sleep) -> bool {
    let stays = outcome == Outcome::Running && ctx.view.runs_plainly(op);
    if stays && ctx.current.sleeps {
        ctx.sleep.add(skipped);
    } else if stays {
        ctx.is_busy = true;
    }
    stays
}

/// Goes on from a node's outcome, up through the skipped parents to `top`.
#[inline(never)]
fn climb<'a>(ctx: &mut Context<'a>, top: &Region, mut op: &'a Op, mut outcome: Outcome) -> Status {
    let program = ctx.view.program();
    loop {
        let status = match op.next.get(outcome as usize) {
            Some(next) => run::from(ctx, *next),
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

/// Has the skipped parents from `parent` up to `top` sleep as they did.
#[inline]
fn sleep_on<'a>(ctx: &mut Context<'a>, top: &Region, mut parent: &'a Op) {
    let (view, program) = (ctx.view, ctx.view.program());
    if let Instruction::GuardedSequence(sequence) = &parent.instruction {
        // Its region has moved on, perhaps past further guards.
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

/// Tells a skipped parent that its child has finished.
#[inline]
fn child_finished(ctx: &mut Context, op: &Op, region: u32, status: Status) -> Outcome {
    ctx.current = op.start;
    ctx.current.is_start = false;
    let child = (region - op.children.start) as usize;
    match &op.instruction {
        Instruction::Forward(runner) => {
            if let Some(record) =
                take_record(ctx, op).filter(|record| record.child & SLEPT_FIRST != 0)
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
#[inline]
pub(super) fn call(ctx: &mut Context, op: &Op, runner: &dyn Runner) -> Outcome {
    take_record(ctx, op);
    recording(ctx, op, |ctx| run::call(ctx, op, runner))
}

#[inline(always)]
fn recording(ctx: &mut Context, op: &Op, call: impl FnOnce(&mut Context) -> Outcome) -> Outcome {
    ctx.own_sleep = Sleep::FOR_EVER;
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

#[inline]
fn take_record(ctx: &Context, op: &Op) -> Option<Forwarding> {
    ctx.view.forwarding(op).inspect(|_| ctx.view.set_forwarding(op, None))
}

/// Takes away the record of a node that is being called. Returns whether it had one, and has seen
/// every change since.
#[inline]
pub(super) fn wake(ctx: &Context, op: &Op) -> bool {
    take_record(ctx, op)
        .is_some_and(|record| op.sees_every_tick || record.next_tick == ctx.agent.ticks)
}

/// Notes that a running node only forwards ticks to the region `child`, for as long as it sleeps.
#[inline]
pub(super) fn record(ctx: &Context, op: &Op, child: u32, sleep: Sleep) {
    let record = Forwarding { sleep, child, next_tick: ctx.agent.ticks.wrapping_add(1) };
    ctx.view.set_forwarding(op, (sleep.variables & POLLED == 0).then_some(record));
    if op.region == ROOT {
        ctx.view.shortcut().inspect(|shortcut| shortcut.set(Shortcut::NONE));
    }
}
