//! Sequences and Selectors that have observers. Those without are compiled to jumps.
//!
//! `FORCES` is set in a traced tick, where a debugger may have forced a condition's result.

use std::collections::BTreeMap;
use std::ops::Range;

use super::block::{BlockView, Shared};
use super::context::{Current, Interrupted};
use super::program::{Instruction, Op, Region};
use super::runner::Outcome;
use super::tracer::HaltCause;
use super::tree::NodeInfo;
use super::variables::Mask;
use super::{Sleep, debug, forward, halt, run};
use crate::format::meta::Flow;
use crate::{Context, NodeError, Status, Text};

/// A Sequence with children that are tests and abort `self`.
pub(super) struct GuardedSequence {
    /// Each test in order, with the variables that it and the earlier ones read.
    guards: Box<[(u32, Mask)]>,
}

impl GuardedSequence {
    /// Returns `None` if none of the node's children is in `guarding`.
    pub fn new(nodes: &[NodeInfo], node: u32, guarding: &BTreeMap<u32, Mask>) -> Option<Self> {
        let guards = NodeInfo::children_of(nodes, node)
            .filter_map(|child| Some((child, *guarding.get(&child)?)));
        let with_earlier = |so_far: &mut Mask, (test, reads)| {
            *so_far |= reads;
            Some((test, *so_far))
        };
        let guards: Box<[_]> = guards.scan(0, with_earlier).collect();
        (!guards.is_empty()).then_some(GuardedSequence { guards })
    }

    /// Returns the guards before the running child.
    #[inline]
    fn passed(&self, ctx: &Context, op: &Op) -> &[(u32, Mask)] {
        let running = ctx.view.running_in(&ctx.view.program().children_of(op)[0]).unwrap_or(0);
        &self.guards[..self.guards.partition_point(|(test, _)| *test < running)]
    }

    /// Returns the variables that the guards before the running child read.
    #[inline]
    pub fn watched(&self, ctx: &Context, op: &Op) -> Mask {
        self.passed(ctx, op).last().map_or(0, |(_, reads)| *reads)
    }

    #[inline(never)]
    pub fn execute<const FORCES: bool>(&self, ctx: &mut Context, op: &Op) -> Outcome {
        let (run, is_start) = ctx.view.enter::<()>(op);
        let region = &ctx.view.program().children_of(op)[0];
        if !is_start
            && (!forward::wake(ctx, op) || ctx.has_changed(self.watched(ctx, op)))
            && let Some((test, _)) =
                self.passed(ctx, op).iter().find(|(test, _)| !evaluate::<FORCES>(ctx, *test))
        {
            if FORCES {
                debug::trace_forced(ctx, *test);
            }
            halt::region(ctx, region, HaltCause::Observer(ctx.view.tree.node_at(*test)));
            run.leave();
            return Outcome::Failure;
        }
        let status = run::child(ctx, region);
        if status != Status::Running {
            run.leave();
            return (status == Status::Success).into();
        }
        sleep_above(ctx, op, 0, self.watched(ctx, op))
    }
}

/// Makes one of the VM's own nodes sleep above its running child, until a `watched` variable
/// changes.
#[inline]
pub(super) fn sleep_above(ctx: &mut Context, op: &Op, child: usize, watched: Mask) -> Outcome {
    ctx.sleep_watching(watched);
    forward::record(ctx, op, op.children.start + child as u32, Sleep::watching(watched));
    Outcome::Running
}

/// A Selector with observers that abort `lower-priority`.
pub(super) struct WatchingSelector {
    /// Each observer, with the variables that it reads.
    observers: Box<[(u32, Mask)]>,
    branches: Box<[Branch]>,
    /// The index of its first word in a block's notes, which have a bit for each observer's last
    /// result.
    notes: u32,
    /// In order: each observer that is a test, once for each event that it reads.
    events: Box<[(usize, Text)]>,
    pub shared: Shared,
}

struct Branch {
    /// The branch's range in the Selector's observers.
    observers: Range<usize>,
    /// What the observers of all earlier branches read.
    earlier_reads: Mask,
}

impl WatchingSelector {
    /// Returns `None` if no node in `watching` applies to this Selector. Otherwise adds its words
    /// to `notes`.
    pub fn new(
        nodes: &[NodeInfo],
        node: u32,
        watching: &BTreeMap<u32, Mask>,
        notes: &mut u32,
    ) -> Option<Self> {
        let (mut observers, mut branches, mut earlier_reads) = (Vec::new(), Vec::new(), 0);
        for child in NodeInfo::children_of(nodes, node) {
            // The last branch has no lower-priority branch to abort, so its observers are ignored.
            let end = Some(nodes[child as usize].end)
                .filter(|end| *end < nodes[node as usize].end)
                .unwrap_or(child);
            let first = observers.len();
            observers
                .extend(watching.range(child..end).map(|(observer, reads)| (*observer, *reads)));
            branches.push(Branch { observers: first..observers.len(), earlier_reads });
            earlier_reads |= watching.range(child..end).fold(0, |all, (_, reads)| all | reads);
        }
        let first = std::mem::replace(notes, *notes + observers.len().div_ceil(32) as u32);
        let events_of = |(observer, (top, _)): (usize, &(u32, Mask))| {
            let parts = nodes[*top as usize].test.map_or(0..0, |_| *top..nodes[*top as usize].end);
            parts
                .flat_map(|part| nodes[part as usize].events())
                .map(move |event| (observer, event.clone()))
        };
        (!observers.is_empty()).then(|| WatchingSelector {
            events: observers.iter().enumerate().flat_map(events_of).collect(),
            observers: observers.into(),
            branches: branches.into(),
            notes: first,
            shared: Shared::default(),
        })
    }

    /// Returns the observers of the branches before this one, each with its word and bit among the
    /// notes.
    pub fn observers_before(&self, branch: usize) -> impl Iterator<Item = (u32, usize, u32)> {
        (0..self.branches[branch].observers.start).map(|observer| {
            let (word, bit) = self.note_bit(observer);
            (self.observers[observer].0, word, bit)
        })
    }

    /// Returns the word and bit in the notes for the observer `node`.
    pub fn note_of(&self, node: u32) -> Option<(usize, u32)> {
        self.observers
            .binary_search_by_key(&node, |(observer, _)| *observer)
            .ok()
            .map(|observer| self.note_bit(observer))
    }

    #[inline]
    fn note_bit(&self, observer: usize) -> (usize, u32) {
        (self.notes as usize + observer / 32, 1 << (observer % 32))
    }

    /// Evaluates these observers and records their results. Returns the first that has become true.
    ///
    /// If `are_current` is set, it evaluates only those whose variables have changed.
    #[inline(always)]
    fn note<const FORCES: bool>(
        &self,
        ctx: &mut Context,
        observers: Range<usize>,
        are_current: bool,
    ) -> Option<usize> {
        let (notes, mut fired) = (ctx.view.notes(), None);
        for (observer, (_, reads)) in observers.clone().zip(&self.observers[observers]) {
            if are_current && !ctx.has_changed(*reads) {
                continue;
            }
            let (holds, (word, bit)) =
                (evaluate::<FORCES>(ctx, self.observers[observer].0), self.note_bit(observer));
            let word = &notes[word];
            if holds != (word.get() & bit != 0) {
                word.update(|notes| notes ^ bit);
                fired = fired.or(holds.then_some(observer));
            }
        }
        fired
    }

    /// Like [`Self::note`] for the observers before `end`. One that is true when its event arrives
    /// also counts as having become true.
    #[inline]
    fn note_earlier<const FORCES: bool>(
        &self,
        ctx: &mut Context,
        end: usize,
        are_current: bool,
    ) -> Option<usize> {
        let fired = self.note::<FORCES>(ctx, 0..end, are_current);
        if self.events.is_empty() {
            fired
        } else {
            self.first_with_event(ctx, fired.unwrap_or(end)).or(fired)
        }
    }

    #[inline(never)]
    fn first_with_event(&self, ctx: &Context, end: usize) -> Option<usize> {
        let fires = |(observer, name): &&(usize, Text)| {
            let (word, bit) = self.note_bit(*observer);
            ctx.view.notes()[word].get() & bit != 0
                && ctx.events().iter().any(|event| event.name == *name)
        };
        self.events
            .iter()
            .take_while(|(observer, _)| *observer < end)
            .find(fires)
            .map(|(observer, _)| *observer)
    }

    #[inline(never)]
    fn note_branch<const FORCES: bool>(&self, ctx: &mut Context, branch: usize) {
        self.note::<FORCES>(ctx, self.branches[branch].observers.clone(), false);
    }

    #[inline(never)]
    pub fn execute<const FORCES: bool>(&self, ctx: &mut Context, op: &Op) -> Outcome {
        let (_, is_start) = ctx.view.enter::<()>(op);
        let branches = ctx.view.program().children_of(op);
        // The branches share a cursor.
        let all = Region { end: branches[branches.len() - 1].end, ..branches[0] };
        let Some(node) = ctx.view.running_in(&all).filter(|_| !is_start) else {
            forward::wake(ctx, op);
            return self.tick_from::<FORCES>(ctx, op, 0);
        };
        let running = branches.partition_point(|branch| branch.end <= node);
        let Branch { observers, earlier_reads } = &self.branches[running];
        let is_current = forward::wake(ctx, op);
        if (!is_current || ctx.has_changed(*earlier_reads))
            && let Some(fired) = self.note_earlier::<FORCES>(ctx, observers.start, is_current)
            && let Some((branch, status)) =
                self.try_higher_priority::<FORCES>(ctx, branches, fired, running)
        {
            return self.conclude(ctx, op, branch, status);
        }
        self.tick_from::<FORCES>(ctx, op, running)
    }

    /// Continues after a branch has finished that was ticked without calling the Selector.
    #[inline(never)]
    pub fn branch_finished(
        &self,
        ctx: &mut Context,
        op: &Op,
        branch: usize,
        status: Status,
    ) -> Outcome {
        forward::wake(ctx, op);
        if status != Status::Failure {
            return self.conclude(ctx, op, branch, status);
        }
        self.note_branch::<false>(ctx, branch);
        self.tick_from::<false>(ctx, op, branch + 1)
    }

    fn tick_from<const FORCES: bool>(&self, ctx: &mut Context, op: &Op, from: usize) -> Outcome {
        for (branch, region) in ctx.view.program().children_of(op).iter().enumerate().skip(from) {
            match run::child(ctx, region) {
                Status::Failure => self.note_branch::<FORCES>(ctx, branch),
                status => return self.conclude(ctx, op, branch, status),
            }
        }
        self.conclude(ctx, op, 0, Status::Failure)
    }

    #[inline]
    fn conclude(&self, ctx: &mut Context, op: &Op, branch: usize, status: Status) -> Outcome {
        if status == Status::Running {
            return sleep_above(ctx, op, branch, self.branches[branch].earlier_reads);
        }
        ctx.view.enter::<()>(op).0.leave();
        (status == Status::Success).into()
    }

    /// Tries the higher-priority branches, starting with that of the observer `fired`. Returns the
    /// one that took over.
    #[inline(never)]
    fn try_higher_priority<const FORCES: bool>(
        &self,
        ctx: &mut Context,
        branches: &[Region],
        fired: usize,
        running: usize,
    ) -> Option<(usize, Status)> {
        // An outer attempt is still open only if a composite ticks a child twice in its first tick.
        halt::interrupted(ctx);
        let (view, links) = (ctx.view, ctx.links);
        let cause = HaltCause::Observer(view.tree.node_at(self.observers[fired].0));
        let tried = self.branches.partition_point(|branch| branch.observers.end <= fired)..running;
        let try_parked = |parked: BlockView| {
            let interrupted = Interrupted { view: parked, links, region: branches[running], cause };
            let try_each = |ctx: &mut Context| {
                for branch in tried.clone() {
                    let status = run::child(ctx, &branches[branch]);
                    if status != Status::Failure {
                        // Halt it even if a node has acted, since that node may have caught a panic
                        // of the halt.
                        ctx.nested(parked, links, None, |ctx| {
                            halt::region(ctx, &branches[running], cause)
                        });
                        return Some((branch, status));
                    }
                    self.note_branch::<FORCES>(ctx, branch);
                }
                None
            };
            ctx.nested(view, links, Some(&interrupted), |ctx| {
                run::catching(ctx, try_each).unwrap_or_else(|| {
                    // The parked branch needs its bytes back, so that it can be halted too.
                    for branch in &branches[tried.clone()] {
                        halt::despite_panics(ctx, branch, HaltCause::Panic);
                    }
                    run::resume_reported_panic()
                })
            })
        };
        view.with_parked(&self.shared, try_parked).0
    }
}

/// Evaluates an observer.
#[inline]
fn evaluate<const FORCES: bool>(ctx: &mut Context, observer: u32) -> bool {
    let op = &ctx.view.ops[observer as usize];
    if !FORCES
        && let Instruction::Compare { test, .. } = &op.instruction
        && let Some(holds) = test.holds(ctx)
    {
        return holds;
    }
    evaluate_slowly::<FORCES>(ctx, op)
}

#[inline(never)]
fn evaluate_slowly<const FORCES: bool>(ctx: &mut Context, op: &Op) -> bool {
    let caller = ctx.current;
    let holds = holds::<FORCES>(ctx, op);
    ctx.current = caller;
    if holds.is_none() {
        // Every evaluation reports the fault, so the next one must not be skipped.
        ctx.agent.dirty = !0;
    }
    holds.unwrap_or(false)
}

/// Returns `None` after a fault, which fails the whole test.
#[inline]
fn holds<const FORCES: bool>(ctx: &mut Context, op: &Op) -> Option<bool> {
    if FORCES && let Some(holds) = debug::forced_result(ctx, op) {
        return Some(holds);
    }
    let compiled = match &op.instruction {
        Instruction::Route(flow) => return all_hold::<FORCES>(ctx, op, *flow),
        Instruction::Compare { test, .. } => test.holds(ctx),
        Instruction::Evaluate(test, _) => test.holds(ctx),
        Instruction::Constant(holds) => Some(*holds),
        _ => None,
    };
    compiled.or_else(|| ask::<FORCES>(ctx, op))
}

#[inline(never)]
fn all_hold<const FORCES: bool>(ctx: &mut Context, op: &Op, flow: Flow) -> Option<bool> {
    let (program, mut answer) = (ctx.view.program(), false);
    for child in NodeInfo::children_of(&program.nodes, op.node()) {
        answer = holds::<FORCES>(ctx, &program.ops[child as usize])?;
        if answer != (flow == Flow::Sequence) {
            break;
        }
    }
    Some(flow.answer(answer))
}

#[inline(never)]
fn ask<const FORCES: bool>(ctx: &mut Context, op: &Op) -> Option<bool> {
    ctx.current = Current::passive(op.node());
    if let Instruction::SubTreeArgs(args) = &op.instruction {
        return match args.write(ctx) {
            Ok(()) => all_hold::<FORCES>(ctx, op, Flow::Pass),
            Err(error) => (run::fail(ctx, error) != Outcome::Fault).then_some(false),
        };
    }
    let before = ctx.rng().state();
    let mut answer = match (op.condition(), op.runner()) {
        (Some(condition), _) => condition.check(ctx),
        (_, Some(runner)) => runner.allows(ctx, op),
        _ => Ok(true),
    };
    if ctx.rng().state() != before {
        answer = Err(NodeError::new(
            "an observer may not use random numbers, but this node does without declaring `chance`",
        ));
    }
    answer.map_or_else(|error| (run::fail(ctx, error) != Outcome::Fault).then_some(false), Some)
}
