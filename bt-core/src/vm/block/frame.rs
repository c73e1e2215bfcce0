//! Lends a block's states to the nodes that a tick calls. The numbers are the block's [invariants](super).
#![allow(unsafe_code)]

use std::any::TypeId;
use std::cell::Cell;
use std::ptr::NonNull;

use super::cursor::Cursor;
use crate::vm::AnyState;
use crate::vm::tree::{NodeInfo, Op, Region, Role, Size};
use crate::{NodeState, Tree};

/// A block as a tick sees it, without its variables.
#[derive(Clone, Copy)]
pub(crate) struct BlockView<'a> {
    pub tree: &'a Tree,
    pub ops: &'a [Op],
    /// The first cursor. One pointer and no slices, since every tick begins by making a frame.
    pub(super) cells: NonNull<Cursor>,
}

impl<'a> BlockView<'a> {
    pub(super) fn cursors(&self) -> &'a [Cursor] {
        // SAFETY: the block has this many cursors, which were zeroed.
        unsafe {
            std::slice::from_raw_parts(self.cells.as_ptr(), self.tree.0.size.cursors as usize)
        }
    }

    #[inline]
    pub fn words(&self) -> &'a [Cell<u32>] {
        let Size { cursors, words, .. } = self.tree.0.size;
        // SAFETY: this many words follow the cursors, and were zeroed.
        unsafe {
            let first = self.cells.add(cursors as usize).cast();
            std::slice::from_raw_parts(first.as_ptr(), words as usize)
        }
    }

    /// `index` is that of an op or a region of this frame's tree.
    #[inline]
    fn cursor(&self, index: u32) -> &'a Cursor {
        debug_assert!(index < self.tree.0.size.cursors);
        // SAFETY: the compiler sized the block for every cursor that it gave out.
        unsafe { self.cells.add(index as usize).as_ref() }
    }

    /// Where a tick of a region begins, and whether that node starts. `None` if the region waits to start again.
    #[inline]
    pub fn resume_point(&self, region: &Region) -> Option<(u32, bool)> {
        self.cursor(region.cursor).resume_point(region.entry)
    }

    /// The called node that runs in a region, or the node at which it waits to start again.
    #[inline]
    pub fn running_in(&self, region: &Region) -> Option<u32> {
        self.cursor(region.cursor).held()
    }

    /// If a region waits to start again, makes it idle and says so.
    #[inline]
    pub fn stop_waiting(&self, region: &Region) -> bool {
        self.cursor(region.cursor).stop_waiting()
    }

    pub fn is_running(&self, node: u32) -> bool {
        self.cursor(self.ops[node as usize].cursor).names(node)
    }

    /// The cursor of a node's region. To keep 2, it panics unless that is idle below a running node.
    pub(super) fn vacant_cursor(&self, node: u32) -> &'a Cursor {
        let nodes = &self.tree.0.nodes;
        let is_called = |node: &u32| !matches!(nodes[*node as usize].role, Role::Routes(_));
        // A routing node always has a first child, and is in that child's region.
        let first_called = (node..).find(is_called).unwrap_or(node);
        let cursor = self.cursor(self.ops[first_called as usize].cursor);
        let above = NodeInfo::ancestors_of(nodes, node).find(is_called);
        assert!(cursor.is_idle() && above.is_none_or(|above| self.is_running(above)));
        cursor
    }

    /// A node's state for one call. If the node is not running, it starts with a fresh one.
    ///
    /// `op` is the node's op in this frame, and `S` its runner's state type.
    #[inline]
    pub(in crate::vm) fn enter<S: NodeState>(&self, node: u32, op: &Op) -> Entered<'a, S> {
        debug_assert!(
            op.runner.state_type().id == TypeId::of::<S>()
                && std::ptr::eq(op, &self.ops[node as usize])
        );
        let (cursor, state) = (self.cursor(op.cursor), self.address(op).cast::<S>());
        if cursor.is_idle() {
            if !op.keeps_state {
                // SAFETY: the region is idle, so by 2 nothing lives in these bytes.
                unsafe { state.write(S::default()) };
            }
            cursor.name(node);
        } else {
            assert!(cursor.names(node), "one node runs in a region");
        }
        // SAFETY: by 1 it is live, and by 3 not borrowed.
        Entered { state: unsafe { &mut *state }, cursor, keeps_state: op.keeps_state }
    }

    /// Lends the state of a node that is not being called, if it has one.
    pub(in crate::vm) fn peek<S: NodeState, R>(
        &self,
        node: u32,
        read: impl FnOnce(Option<&S>) -> R,
    ) -> R {
        let op = &self.ops[node as usize];
        let is_readable = op.runner.state_type().id == TypeId::of::<S>() && self.is_live(node, op);
        // SAFETY: it is a live `S`, and by 3 not borrowed.
        read(is_readable.then(|| unsafe { &*self.address(op).cast::<S>() }))
    }

    pub(super) fn is_live(&self, node: u32, op: &Op) -> bool {
        op.keeps_state || self.cursor(op.cursor).names(node)
    }

    #[inline]
    pub(super) fn address(&self, op: &Op) -> *mut u8 {
        self.cells.cast::<u8>().as_ptr().wrapping_add(op.state as usize)
    }

    pub(super) fn erased(&self, op: &Op) -> *mut dyn AnyState {
        (op.runner.state_type().erase)(self.address(op))
    }
}

/// A running node's state, while the node is called.
pub(in crate::vm) struct Entered<'a, S> {
    pub state: &'a mut S,
    cursor: &'a Cursor,
    keeps_state: bool,
}

impl<S> Entered<'_, S> {
    /// Marks that the node's last hooks are about to run. False if they were begun before.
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
