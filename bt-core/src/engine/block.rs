//! An agent's one allocation: variables, cursors, words, then node states at offsets fixed at load.
//!
//! This is the crate's only `unsafe` code. It rests on three invariants:
//!
//! 1. A node's state is initialised exactly while its region's cursor names it; a kept state always is.
//!    Only this module writes cursors.
//! 2. States share bytes only where they cannot be live together. The compiler overlays the called
//!    nodes of one region, each with all that is below it. They share a cursor, and a node's
//!    children are halted before its own cursor is cleared.
//! 3. A state is borrowed only while its node is called, and no node is called from within itself:
//!    a node reaches only its children, and nodes in branches other than its own.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::any::TypeId;
use std::cell::Cell;
use std::ptr::NonNull;

use super::AnyState;
use crate::tree::{NodeInfo, Op, Program, Region, Role, Size};
use crate::variables::Slot;
use crate::{NodeState, Tree};

/// A cursor holds 0 while its region is idle, and else one more than the running node's index.
const IDLE: u32 = 0;
/// Set on a cursor while its node's last hooks run, so that after a panic they do not run twice.
const CLOSING: u32 = 1 << 31;
/// Set on a cursor that holds a node, called or routing, at which its region starts again after a
/// restore or a reload. It does not *name* that node: nothing is live in the region.
const WAITING: u32 = 1 << 30;

/// How to handle a state whose type is not known.
pub(crate) struct StateType {
    pub layout: Layout,
    pub id: TypeId,
    pub boxed: fn() -> Box<dyn AnyState>,
    init: unsafe fn(*mut u8),
    clone: unsafe fn(*const u8, *mut u8),
    erase: fn(*mut u8) -> *mut dyn AnyState,
}

impl StateType {
    pub fn of<S: NodeState>() -> &'static StateType {
        const {
            &StateType {
                layout: Layout::new::<S>(),
                id: TypeId::of::<S>(),
                boxed: || Box::new(S::default()),
                // SAFETY: the caller gives room for an `S`.
                init: |to| unsafe { to.cast::<S>().write(S::default()) },
                // SAFETY: the caller gives a live `S`, and room for another.
                clone: |from, to| unsafe { to.cast::<S>().write((*from.cast::<S>()).clone()) },
                erase: |state| state.cast::<S>(),
            }
        }
    }
}

/// Where a block's first cursor is, in bytes.
#[inline]
fn cursors_offset(program: &Program) -> usize {
    program.initial.len() * size_of::<Slot>()
}

fn layout_of(program: &Program) -> Layout {
    let states = cursors_offset(program) + program.size.states_offset(program.initial.len());
    let size = states + program.size.state_bytes as usize;
    let align = align_of::<Slot>().max(program.size.state_align as usize);
    Layout::from_size_align(size.max(1), align).expect("the compiler bounds a block's size")
}

pub(crate) struct Block {
    tree: Tree,
    memory: NonNull<u8>,
}

// SAFETY: it owns its slots and states, which are all `Send`.
unsafe impl Send for Block {}
// SAFETY: they are all `Sync`, and nothing is written but through `&mut Block`.
unsafe impl Sync for Block {}

impl Block {
    /// A block in which nothing runs.
    pub fn new(tree: &Tree) -> Block {
        // SAFETY: `filled` gives room for the state.
        Block::filled(tree, &tree.0.initial, |op, to| unsafe { (op.runner.state_type().init)(to) })
    }

    /// If user code panics in here the memory leaks, and nothing half made is ever dropped.
    fn filled(tree: &Tree, slots: &[Slot], fill_kept: impl Fn(&Op, *mut u8)) -> Block {
        let (program, layout) = (&*tree.0, layout_of(&tree.0));
        // SAFETY: the layout's size is not 0.
        let memory = NonNull::new(unsafe { alloc::alloc(layout) });
        let memory = memory.unwrap_or_else(|| alloc::handle_alloc_error(layout));
        // SAFETY: each write is within the layout, and aligned by it.
        unsafe {
            for (index, slot) in slots[..program.initial.len()].iter().enumerate() {
                memory.cast::<Slot>().add(index).write(slot.clone());
            }
            let cells = memory.add(cursors_offset(program));
            cells
                .cast::<u32>()
                .write_bytes(0, (program.size.cursors + program.size.words) as usize);
            for op in program.kept.iter().map(|node| &program.ops[*node as usize]) {
                fill_kept(op, cells.add(op.state as usize).as_ptr());
            }
        }
        Block { tree: tree.clone(), memory }
    }

    #[inline]
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    #[inline]
    pub fn slots(&self) -> &[Slot] {
        // SAFETY: the block begins with this many live slots.
        unsafe {
            std::slice::from_raw_parts(self.memory.cast().as_ptr(), self.tree.0.initial.len())
        }
    }

    /// Asks the processor for the start of the block, which a tick will soon read.
    #[inline(always)]
    pub fn prefetch(&self) {
        #[cfg(target_arch = "x86_64")]
        for offset in [0, 64] {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            // SAFETY: every x86-64 has SSE, and a prefetch of any address reads nothing.
            unsafe {
                _mm_prefetch::<_MM_HINT_T0>(self.memory.as_ptr().wrapping_add(offset).cast())
            };
        }
    }

    /// Lends the block to a tick.
    #[inline]
    pub fn open(&mut self) -> (Frame<'_>, &mut [Slot]) {
        let count = self.tree.0.initial.len();
        // SAFETY: as in `slots`, and the frame covers only what lies after them.
        (self.frame(), unsafe {
            std::slice::from_raw_parts_mut(self.memory.cast().as_ptr(), count)
        })
    }

    /// Private, since a frame can write: through `&self` it is only read.
    #[inline]
    fn frame(&self) -> Frame<'_> {
        // SAFETY: the offset is within the block.
        let cells = unsafe { self.memory.add(cursors_offset(&self.tree.0)) };
        Frame { tree: &self.tree, ops: &self.tree.0.ops, cells: cells.cast() }
    }

    /// The called nodes that are running, in no order.
    pub fn running(&self) -> impl Iterator<Item = u32> {
        self.frame().cursors().iter().filter_map(|cursor| named_by(cursor.get()))
    }

    /// A node's state, if it is running or keeps it.
    pub fn state(&self, node: u32) -> Option<&dyn AnyState> {
        let frame = self.frame();
        let op = &frame.ops[node as usize];
        // SAFETY: it is live, and no tick can borrow it while `&self` lasts.
        frame.is_live(node, op).then(|| unsafe { &*frame.erased(op) })
    }

    pub fn state_mut(&mut self, node: u32) -> Option<&mut dyn AnyState> {
        let frame = self.frame();
        let op = &frame.ops[node as usize];
        // SAFETY: it is live, and nothing else can borrow it while `&mut self` lasts.
        frame.is_live(node, op).then(|| unsafe { &mut *frame.erased(op) })
    }

    /// The nodes at which a region waits to start again.
    pub fn waiting(&self) -> impl Iterator<Item = u32> {
        self.frame().cursors().iter().filter_map(|cursor| awaited_by(cursor.get()))
    }

    /// Whether a region runs, or waits to start again.
    pub fn is_busy(&self, region: &Region) -> bool {
        self.frame().running_in(region).is_some()
    }

    pub fn word(&self, index: usize) -> u32 {
        self.frame().words()[index].get()
    }

    /// Has a called node run with a fresh state, and does not call it.
    pub fn begin(&mut self, node: u32) {
        let (frame, _) = self.open();
        assert!(!matches!(frame.tree.0.nodes[node as usize].role, Role::Routes(_)));
        let (op, cursor) = (&frame.ops[node as usize], frame.vacant_cursor(node));
        if !op.keeps_state {
            // SAFETY: the region is idle and the node above it runs, so by 2 nothing lives in these bytes.
            unsafe { (op.runner.state_type().init)(frame.address(op)) };
        }
        cursor.set(node + 1);
    }

    /// Has a node's region start at it when it is next ticked.
    pub fn wait_to_start(&mut self, node: u32) {
        self.open().0.vacant_cursor(node).set(WAITING | (node + 1));
    }
}

impl Clone for Block {
    fn clone(&self) -> Block {
        let from = self.frame();
        // SAFETY: both are given only for live states, and with room for a copy.
        let copy_state =
            |op: &Op, to| unsafe { (op.runner.state_type().clone)(from.address(op), to) };
        let mut copy = Block::filled(&self.tree, self.slots(), copy_state);
        let (to, _) = copy.open();
        for (source, target) in from.cursors().iter().zip(to.cursors()) {
            let op = named_by(source.get()).map(|node| &from.ops[node as usize]);
            if let Some(op) = op.filter(|op| !op.keeps_state) {
                copy_state(op, to.address(op));
            }
            target.set(source.get());
        }
        from.words().iter().zip(to.words()).for_each(|(source, target)| target.set(source.get()));
        copy
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let layout = layout_of(&self.tree.0);
        let (frame, slots) = self.open();
        let running = frame.cursors().iter().filter_map(|cursor| named_by(cursor.get()));
        let running = running.filter(|node| !frame.ops[*node as usize].keeps_state);
        // SAFETY: each live state and slot is dropped once, and then the memory is freed as it was
        // allocated. If a `Drop` panics, the rest leaks.
        unsafe {
            for node in running.chain(frame.tree.0.kept.iter().copied()) {
                frame.erased(&frame.ops[node as usize]).drop_in_place();
            }
            std::ptr::drop_in_place(slots);
            alloc::dealloc(self.memory.as_ptr(), layout);
        }
    }
}

#[inline]
fn named_by(cursor: u32) -> Option<u32> {
    held_by(cursor).filter(|_| cursor & WAITING == 0)
}

#[inline]
fn awaited_by(cursor: u32) -> Option<u32> {
    held_by(cursor).filter(|_| cursor & WAITING != 0)
}

#[inline]
fn held_by(cursor: u32) -> Option<u32> {
    (cursor & !(CLOSING | WAITING)).checked_sub(1)
}

/// A block as a tick sees it, without its variables.
#[derive(Clone, Copy)]
pub(crate) struct Frame<'a> {
    pub tree: &'a Tree,
    pub ops: &'a [Op],
    /// The first cursor. One pointer and no slices, since every tick begins by making a frame.
    cells: NonNull<Cell<u32>>,
}

impl<'a> Frame<'a> {
    fn cursors(&self) -> &'a [Cell<u32>] {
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
            std::slice::from_raw_parts(self.cells.add(cursors as usize).as_ptr(), words as usize)
        }
    }

    /// `index` is that of an op or a region of this frame's tree.
    #[inline]
    fn cursor(&self, index: u32) -> &'a Cell<u32> {
        debug_assert!(index < self.tree.0.size.cursors);
        // SAFETY: the compiler sized the block for every cursor that it gave out.
        unsafe { self.cells.add(index as usize).as_ref() }
    }

    /// Where a tick of a region begins, and whether that node starts. `None` if the region waits to start again.
    #[inline]
    pub(super) fn resume_point(&self, region: &Region) -> Option<(u32, bool)> {
        match self.cursor(region.cursor).get() {
            IDLE => Some((region.entry, true)),
            running if running < WAITING => Some((running - 1, false)),
            flagged => named_by(flagged).map(|node| (node, false)),
        }
    }

    /// The called node that runs in a region, or the node at which it waits to start again.
    #[inline]
    pub fn running_in(&self, region: &Region) -> Option<u32> {
        held_by(self.cursor(region.cursor).get())
    }

    /// If a region waits to start again, makes it idle and says so.
    #[inline]
    pub(super) fn stop_waiting(&self, region: &Region) -> bool {
        let cursor = self.cursor(region.cursor);
        let is_waiting = cursor.get() & WAITING != 0;
        if is_waiting {
            cursor.set(IDLE);
        }
        is_waiting
    }

    pub(super) fn is_running(&self, node: u32) -> bool {
        named_by(self.cursor(self.ops[node as usize].cursor).get()) == Some(node)
    }

    /// The cursor of a node's region. To keep 2, it panics unless that is idle below a running node.
    fn vacant_cursor(&self, node: u32) -> &'a Cell<u32> {
        let nodes = &self.tree.0.nodes;
        let is_called = |node: &u32| !matches!(nodes[*node as usize].role, Role::Routes(_));
        // A routing node always has a first child, and is in that child's region.
        let first_called = (node..).find(is_called).unwrap_or(node);
        let cursor = self.cursor(self.ops[first_called as usize].cursor);
        let above = NodeInfo::ancestors_of(nodes, node).find(is_called);
        assert!(cursor.get() == IDLE && above.is_none_or(|above| self.is_running(above)));
        cursor
    }

    /// A node's state for one call. If the node is not running, it starts with a fresh one.
    ///
    /// `op` is the node's op in this frame, and `S` its runner's state type.
    #[inline]
    pub(super) fn enter<S: NodeState>(&self, node: u32, op: &Op) -> Entered<'a, S> {
        debug_assert!(
            op.runner.state_type().id == TypeId::of::<S>()
                && std::ptr::eq(op, &self.ops[node as usize])
        );
        let (cursor, state) = (self.cursor(op.cursor), self.address(op).cast::<S>());
        if cursor.get() == IDLE {
            if !op.keeps_state {
                // SAFETY: the region is idle, so by 2 nothing lives in these bytes.
                unsafe { state.write(S::default()) };
            }
            cursor.set(node + 1);
        } else {
            assert!(cursor.get() & !CLOSING == node + 1, "one node runs in a region");
        }
        // SAFETY: by 1 it is live, and by 3 not borrowed.
        Entered { state: unsafe { &mut *state }, cursor, keeps_state: op.keeps_state }
    }

    /// Lends the state of a node that is not being called, if it has one.
    pub(super) fn peek<S: NodeState, R>(&self, node: u32, read: impl FnOnce(Option<&S>) -> R) -> R {
        let op = &self.ops[node as usize];
        let is_readable = op.runner.state_type().id == TypeId::of::<S>() && self.is_live(node, op);
        // SAFETY: it is a live `S`, and by 3 not borrowed.
        read(is_readable.then(|| unsafe { &*self.address(op).cast::<S>() }))
    }

    fn is_live(&self, node: u32, op: &Op) -> bool {
        op.keeps_state || named_by(self.cursor(op.cursor).get()) == Some(node)
    }

    #[inline]
    fn address(&self, op: &Op) -> *mut u8 {
        self.cells.cast::<u8>().as_ptr().wrapping_add(op.state as usize)
    }

    fn erased(&self, op: &Op) -> *mut dyn AnyState {
        (op.runner.state_type().erase)(self.address(op))
    }
}

/// A running node's state, while the node is called.
pub(super) struct Entered<'a, S> {
    pub state: &'a mut S,
    cursor: &'a Cell<u32>,
    keeps_state: bool,
}

impl<S> Entered<'_, S> {
    /// Marks that the node's last hooks are about to run. False if they were begun before.
    #[inline]
    pub fn begin_closing(&self) -> bool {
        self.cursor.replace(self.cursor.get() | CLOSING) & CLOSING == 0
    }

    /// Ends the node's run. No child of it runs any more.
    #[inline]
    pub fn leave(self) {
        self.cursor.set(IDLE);
        if !self.keeps_state {
            // SAFETY: it is live, and with its cursor cleared it is never read or dropped again.
            unsafe { std::ptr::drop_in_place(self.state) };
        }
    }
}
