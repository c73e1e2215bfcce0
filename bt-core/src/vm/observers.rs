//! Sequences and Selectors that have observers. Those without are compiled to jumps.

use std::cell::Cell;
use std::ops::Range;

use super::context::Current;
use super::runner::Outcome;
use crate::format::meta::Flow;
use crate::vm::tracer::HaltCause;
use crate::vm::tree::{NodeInfo, Role};
use crate::vm::variables::Mask;
use crate::{Context, NodeError, NodeExecutor, NodeResult, Status};

/// A Sequence among whose children are tests that abort `self`.
pub(crate) struct GuardedSequence {
    /// In order: each test, and what it and the earlier ones read.
    pub guards: Box<[(u32, Mask)]>,
    pub stamp: u32,
}

impl GuardedSequence {
    pub const WORDS: u32 = 1;
}

impl NodeExecutor for GuardedSequence {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        let region = &ctx.children()[0];
        let missed_a_tick = ctx.renew_stamp(self.stamp);
        let before =
            |running| &self.guards[..self.guards.partition_point(|(test, _)| *test < running)];
        let reads_of = |guards: &[(u32, Mask)]| guards.last().map_or(0, |(_, reads)| *reads);
        if let Some(guards) = ctx.frame.running_in(region).map(before)
            && (missed_a_tick || ctx.has_changed(reads_of(guards)))
            && let Some((test, _)) = guards.iter().find(|(test, _)| !ctx.look_at(*test))
        {
            ctx.halt_region(region, HaltCause::Observer(ctx.frame.tree.node_at(*test)));
            return Ok(Status::Failure);
        }
        let status = ctx.tick_child(0);
        if let Some(guards) = ctx.frame.running_in(region).map(before) {
            ctx.sleep_watching(reads_of(guards));
        }
        Ok(status)
    }
}

/// A Selector with observers that abort `lower-priority`.
pub(crate) struct WatchingSelector {
    pub observers: Box<[u32]>,
    pub branches: Box<[Branch]>,
    /// The first of its words: a stamp, the running branch, then a bit for each observer's note.
    pub words: u32,
}

pub(crate) struct Branch {
    /// Its own, among the Selector's observers.
    pub observers: Range<usize>,
    /// What the observers of all earlier branches read.
    pub earlier_reads: Mask,
}

impl WatchingSelector {
    pub fn words_for(observers: usize) -> u32 {
        2 + observers.div_ceil(32) as u32
    }

    /// The word of the block, and the bit in it, that notes an observer.
    pub fn note_bit(&self, observer: usize) -> (usize, u32) {
        (self.words as usize + 2 + observer / 32, 1 << (observer % 32))
    }

    /// Looks at an observer and notes its answer. True if it has begun to hold.
    fn note(&self, ctx: &mut Context, observer: usize) -> bool {
        let holds = ctx.look_at(self.observers[observer]);
        let (word, bit) = self.note_bit(observer);
        let word = &ctx.frame.words()[word];
        let held =
            word.replace(if holds { word.get() | bit } else { word.get() & !bit }) & bit != 0;
        holds && !held
    }

    /// The word only saves a search: a restored agent's is 0.
    fn running_branch(ctx: &Context, hint: &Cell<u32>) -> Option<usize> {
        Some(hint.get() as usize)
            .filter(|branch| ctx.is_child_running(*branch))
            .or_else(|| ctx.running_child())
    }

    /// Tries the earlier branches whose observers have begun to hold. Gives the one that took over.
    #[inline(never)]
    fn go_back(&self, ctx: &mut Context, running: usize) -> Option<(usize, Status)> {
        let earlier = 0..self.branches[running].observers.start;
        // Every one is noted, also after the first that fires.
        let fired = earlier.filter(|observer| self.note(ctx, *observer)).min()?;
        let cause = HaltCause::Observer(ctx.frame.tree.node_at(self.observers[fired]));
        for branch in self.branches.partition_point(|branch| branch.observers.end <= fired)..running
        {
            let status = ctx.try_child_because(branch, running, cause);
            if status != Status::Failure {
                ctx.halt_region(&ctx.children()[running], cause);
                return Some((branch, status));
            }
            self.note_branch(ctx, branch);
        }
        None
    }

    fn note_branch(&self, ctx: &mut Context, branch: usize) {
        for observer in self.branches[branch].observers.clone() {
            self.note(ctx, observer);
        }
    }

    fn go_on(&self, ctx: &mut Context, from: usize) -> Option<(usize, Status)> {
        for branch in from..self.branches.len() {
            match ctx.tick_child(branch) {
                Status::Failure => self.note_branch(ctx, branch),
                status => return Some((branch, status)),
            }
        }
        None
    }
}

impl NodeExecutor for WatchingSelector {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        let missed_a_tick = ctx.renew_stamp(self.words);
        let hint = &ctx.frame.words()[self.words as usize + 1];
        let running = if ctx.is_start() { None } else { Self::running_branch(ctx, hint) };
        let taken_over = running
            .filter(|running| {
                missed_a_tick || ctx.has_changed(self.branches[*running].earlier_reads)
            })
            .and_then(|running| self.go_back(ctx, running));
        let Some((branch, status)) = taken_over.or_else(|| self.go_on(ctx, running.unwrap_or(0)))
        else {
            return Ok(Status::Failure);
        };
        if status == Status::Running {
            hint.set(branch as u32);
            ctx.sleep_watching(self.branches[branch].earlier_reads);
        }
        Ok(status)
    }
}

impl Context<'_> {
    /// Records that the node is called in this tick. True if it was not in the last one, as under a
    /// game's decorator that skips ticks: the changes since then are no longer known.
    #[inline]
    fn renew_stamp(&self, word: u32) -> bool {
        self.frame.words()[word as usize].replace(self.mind.ticks.wrapping_add(1))
            != self.mind.ticks
    }

    /// Whether an observer holds.
    fn look_at(&mut self, observer: u32) -> bool {
        let caller = self.current;
        let holds = self.holds(observer);
        self.current = caller;
        if holds.is_none() {
            // A fault is reported at each look, so the next one cannot be skipped.
            self.mind.dirty = !0;
        }
        holds.unwrap_or(false)
    }

    /// `None` after a fault, which fails the whole test.
    fn holds(&mut self, node: u32) -> Option<bool> {
        let nodes = &self.frame.tree.0.nodes;
        let Role::Routes(flow) = nodes[node as usize].role else { return self.ask(node) };
        let mut answer = false;
        for child in NodeInfo::children_of(nodes, node) {
            answer = self.holds(child)?;
            if answer != (flow == Flow::Sequence) {
                break;
            }
        }
        Some(flow.answer(answer))
    }

    fn ask(&mut self, node: u32) -> Option<bool> {
        self.current = Current::passive(node);
        let before = self.rng().state();
        let mut answer = self.frame.ops[node as usize].runner.holds(self);
        if self.rng().state() != before {
            answer = Err(NodeError::new(
                "an observer may not draw on chance, and this node does without declaring `chance`",
            ));
        }
        answer.map_or_else(|error| (self.fail(error) != Outcome::Fault).then_some(false), Some)
    }
}
