//! A tick's borrow of a block's states. The numbers in comments refer to the block's
//! [invariants](super).

use std::any::TypeId;
use std::cell::Cell;

use super::cursor::Cursor;
use crate::vm::AnyState;
use crate::vm::forward::{Forwarding, Shortcut};
use crate::vm::program::{Jump, Op, Program, Region};
use crate::{NodeState, Tree};

/// A block as a tick sees it, without its variables.
///
/// Each `Op` and `Region` that it is given belongs to its tree. The three addresses are the block's
/// own, except in the view of a [parked](super::parked) branch.
#[derive(Clone, Copy)]
pub(in crate::vm) struct BlockView<'a> {
    pub tree: &'a Tree,
    pub ops: &'a [Op],
    pub(super) cursors: *mut u8,
    /// For the states that last for one run, and for those that are kept.
    pub(super) states: [*mut u8; 2],
}

impl<'a> BlockView<'a> {
    #[inline]
    pub fn program(&self) -> &'a Program {
        &self.tree.0
    }

    /// Returns the words in which Selectors record their observers' last results.
    #[inline]
    pub fn notes(&self) -> &'a [Cell<u32>] {
        let layout = &self.program().layout;
        // SAFETY: the block has this many there, and they were zeroed.
        unsafe {
            let first = self.states[1].add(layout.notes_at as usize).cast();
            std::slice::from_raw_parts(first, layout.counts.notes as usize)
        }
    }

    #[inline]
    pub fn shortcut(&self) -> Option<&'a Cell<Shortcut>> {
        let layout = &self.program().layout;
        // SAFETY: the block has one there. It was zeroed, and any bits are a `Shortcut`.
        layout
            .counts
            .has_shortcut
            .then(|| unsafe { &*self.states[1].add(layout.shortcut_at as usize).cast() })
    }

    #[inline]
    pub(super) fn cursor(&self, offset: u32) -> &'a Cursor {
        // SAFETY: `link` sized the block for every cursor that it gave out, and they were zeroed.
        unsafe { &*self.cursors.wrapping_add(offset as usize).cast() }
    }

    #[inline(always)]
    pub fn follow(&self, jump: Jump) -> &'a Op {
        debug_assert!(jump.bytes() < size_of_val(self.ops));
        // SAFETY: a jump is made only to an op of its own program.
        unsafe { &*self.ops.as_ptr().byte_add(jump.bytes()) }
    }

    /// `node` is one that a cursor has held.
    #[inline(always)]
    fn op(&self, node: u32) -> &'a Op {
        // SAFETY: a cursor is given only the node of an op.
        unsafe { self.ops.get_unchecked(node as usize) }
    }

    /// Returns the op at which a tick of a region begins, or `None` if its cursor has a flag set.
    #[inline(always)]
    pub fn resume_point(&self, region: &Region) -> Option<&'a Op> {
        let cursor = self.cursor(region.cursor);
        if cursor.is_idle() {
            Some(self.follow(region.entry))
        } else {
            cursor.plain().map(|node| self.op(node))
        }
    }

    /// Returns the called node that runs in a region, or the node at which it waits to start again.
    #[inline]
    pub fn running_in(&self, region: &Region) -> Option<u32> {
        // Regions that are never live together share a cursor.
        self.cursor(region.cursor).held().filter(|node| (region.top..region.end).contains(node))
    }

    /// If a region waits to start again, makes it idle and returns the node that it waited at.
    #[inline]
    pub fn stop_waiting(&self, region: &Region) -> Option<u32> {
        let cursor = self.cursor(region.cursor);
        cursor.awaited().inspect(|_| cursor.clear())
    }

    #[inline]
    pub fn is_running(&self, op: &Op) -> bool {
        self.cursor(op.cursor).names(op.node())
    }

    /// Returns whether a node runs, and is neither ending nor forwarding.
    #[inline]
    pub fn runs_plainly(&self, op: &Op) -> bool {
        self.cursor(op.cursor).names_plainly(op.node())
    }

    /// Borrows a node's state for one call. Also returns whether the node is starting, with a fresh
    /// state.
    ///
    /// `S` is the state type of the op's runner, or `()` if it has none.
    #[inline]
    pub fn enter<S: NodeState>(&self, op: &Op) -> (Entered<'a, S>, bool) {
        debug_assert!(
            op.state_type().map_or(TypeId::of::<()>(), |state| state.id) == TypeId::of::<S>()
                && std::ptr::eq(op, &self.ops[op.node() as usize])
        );
        let cursor = self.cursor(op.cursor);
        let state = if size_of::<S>() == 0 {
            std::ptr::dangling_mut()
        } else {
            self.address(op).cast::<S>()
        };
        let is_start = cursor.is_idle();
        if is_start {
            if !op.keeps_state {
                // SAFETY: the region is idle, so by 2 nothing lives in these bytes.
                unsafe { state.write(S::default()) };
            }
            cursor.name(op.node());
        } else {
            assert!(cursor.names(op.node()), "one node runs in a region");
        }
        // SAFETY: by 1 it is live, and by 3 not borrowed.
        (Entered { state: unsafe { &mut *state }, cursor, keeps_state: op.keeps_state }, is_start)
    }

    /// Calls `read` with the state of a node that is not being called, or with `None` if it has
    /// none.
    pub fn peek<S: NodeState, R>(&self, op: &Op, read: impl FnOnce(Option<&S>) -> R) -> R {
        debug_assert!(op.state_type().is_some_and(|state| state.id == TypeId::of::<S>()));
        // SAFETY: it is a live `S`, and by 3 not borrowed.
        read(self.is_live(op).then(|| unsafe { &*self.address(op).cast::<S>() }))
    }

    /// Returns the node that runs in a region and its record, if it only forwards ticks.
    #[inline]
    pub fn forwarding_in(&self, region: &Region) -> Option<(&'a Op, Forwarding)> {
        let op = self.op(self.cursor(region.cursor).forwarding()?);
        // SAFETY: by 4 it has been written.
        Some((op, unsafe { self.record(op).read() }))
    }

    /// Returns a node's record, if it runs and only forwards ticks.
    #[inline]
    pub fn forwarding(&self, op: &Op) -> Option<Forwarding> {
        // SAFETY: by 4 it has been written.
        (self.cursor(op.cursor).forwarding() == Some(op.node()))
            .then(|| unsafe { self.record(op).read() })
    }

    /// Removes and returns a node's record, if it is running and has one.
    #[inline]
    pub fn take_forwarding(&self, op: &Op) -> Option<Forwarding> {
        self.forwarding(op).inspect(|_| self.cursor(op.cursor).name(op.node()))
    }

    /// Sets or removes a running node's record.
    #[inline]
    pub fn set_forwarding(&self, op: &Op, record: Option<Forwarding>) {
        assert!(op.forwards && self.is_running(op));
        if let Some(record) = record {
            // SAFETY: `link` gave a node that forwards these bytes, and by 2 they are its own while it runs.
            unsafe { self.record(op).write(record) };
        }
        self.cursor(op.cursor).set_forwarding(record.is_some());
    }

    #[inline]
    fn record(&self, op: &Op) -> *mut Forwarding {
        self.states[0].wrapping_add(op.record as usize).cast()
    }

    #[inline]
    pub(super) fn is_live(&self, op: &Op) -> bool {
        op.keeps_state || self.is_running(op)
    }

    #[inline]
    pub(super) fn address(&self, op: &Op) -> *mut u8 {
        self.states[usize::from(op.keeps_state)].wrapping_add(op.state as usize)
    }

    /// Returns a pointer to a node's state, or `None` for a node without a runner.
    pub(super) fn erased(&self, op: &Op) -> Option<*mut dyn AnyState> {
        Some((op.state_type()?.erase)(self.address(op)))
    }
}

/// A running node's state, while the node is called.
pub(in crate::vm) struct Entered<'a, S> {
    pub state: &'a mut S,
    cursor: &'a Cursor,
    keeps_state: bool,
}

impl<S> Entered<'_, S> {
    /// Records that the node's `on_halt` and `on_end` are about to run. Returns `false` if they
    /// have begun before.
    #[inline]
    pub fn begin_closing(&self) -> bool {
        self.cursor.begin_closing()
    }

    /// Ends the node's run. No child of it runs any more.
    #[inline]
    pub fn leave(self) {
        self.cursor.clear();
        if !self.keeps_state {
            // SAFETY: it is live, and with its cursor cleared it is never read or dropped again.
            unsafe { std::ptr::drop_in_place(self.state) };
        }
    }
}
