//! An agent's one allocation: variables, cursors, words, then node states at offsets fixed at load.
//!
//! This module has the crate's only `unsafe` code. It rests on three invariants:
//!
//! 1. A node's state is initialised exactly while its region's cursor names it; a kept state always is.
//!    Only this module writes cursors.
//! 2. States share bytes only where they cannot be live together. The compiler overlays the called
//!    nodes of one region, each with all that is below it. They share a cursor, and a node's
//!    children are halted before its own cursor is cleared.
//! 3. A state is borrowed only while its node is called, and no node is called from within itself:
//!    a node reaches only its children, and nodes in branches other than its own.
#![allow(unsafe_code)]

#[forbid(unsafe_code)]
mod cursor;
mod frame;
mod state_type;

use std::alloc::{self, Layout};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::NonNull;

use cursor::Cursor;
pub(crate) use frame::BlockView;
pub(super) use frame::Entered;
pub(crate) use state_type::StateType;

use super::AnyState;
use crate::Tree;
use crate::vm::tree::{Op, Program, Region, Role};
use crate::vm::variables::Slot;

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

/// # Safety
/// `memory` is a block of this tree, with its cursors and words written, for as long as the frame lasts.
#[inline]
unsafe fn view_of(memory: NonNull<u8>, tree: &Tree) -> BlockView<'_> {
    // SAFETY: the offset is within the block.
    let cells = unsafe { memory.add(cursors_offset(&tree.0)) };
    BlockView { tree, ops: &tree.0.ops, cells: cells.cast() }
}

/// Drops all that lives in a block and frees it, however many of the drops panic. Gives the first panic.
///
/// # Safety
/// `memory` is a block of this tree that is never used again. Of its kept states, just `kept` are live.
unsafe fn free(memory: NonNull<u8>, tree: &Tree, kept: &[u32]) -> std::thread::Result<()> {
    // SAFETY: each live state and slot is dropped once, and then the memory is freed as it was allocated.
    unsafe {
        let frame = view_of(memory, tree);
        let op_of = |node: u32| &frame.ops[node as usize];
        let running = frame.cursors().iter().filter_map(Cursor::named).map(op_of);
        let mut outcome = Ok(());
        for op in running.filter(|op| !op.keeps_state).chain(kept.iter().copied().map(op_of)) {
            let dropped = catch_unwind(AssertUnwindSafe(|| frame.erased(op).drop_in_place()));
            outcome = outcome.and(dropped);
        }
        let slots = NonNull::slice_from_raw_parts(memory.cast::<Slot>(), tree.0.initial.len());
        let dropped = catch_unwind(AssertUnwindSafe(|| slots.drop_in_place()));
        alloc::dealloc(memory.as_ptr(), layout_of(&tree.0));
        outcome.and(dropped)
    }
}

pub(crate) struct Block {
    tree: Tree,
    memory: NonNull<u8>,
}

// SAFETY: it owns its slots and states, and an `AnyState` is `Send`.
unsafe impl Send for Block where (Tree, Slot): Send {}
// SAFETY: an `AnyState` is `Sync`, and nothing is written but through `&mut Block`.
unsafe impl Sync for Block where (Tree, Slot): Sync {}

impl Block {
    /// A block in which nothing runs.
    pub fn new(tree: &Tree) -> Block {
        // SAFETY: `filled` gives room for the state.
        Block::filled(tree, &tree.0.initial, |op, to| unsafe { (op.runner.state_type().init)(to) })
    }

    fn filled(tree: &Tree, slots: &[Slot], fill_kept: impl Fn(&Op, *mut u8)) -> Block {
        let (program, layout) = (&*tree.0, layout_of(&tree.0));
        // SAFETY: the layout's size is not 0.
        let memory = NonNull::new(unsafe { alloc::alloc(layout) });
        let memory = memory.unwrap_or_else(|| alloc::handle_alloc_error(layout));
        // SAFETY: each write is within the layout, and aligned by it.
        let frame = unsafe {
            for (index, slot) in slots[..program.initial.len()].iter().enumerate() {
                memory.cast::<Slot>().add(index).write(slot.clone());
            }
            let cells = memory.add(cursors_offset(program)).cast::<u32>();
            cells.write_bytes(0, program.size.cursors as usize + program.size.words as usize);
            view_of(memory, tree)
        };
        for (made, node) in program.kept.iter().enumerate() {
            let op = &program.ops[*node as usize];
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| fill_kept(op, frame.address(op))))
            {
                // SAFETY: only the earlier kept states were made, and no `Block` has the memory.
                _ = unsafe { free(memory, tree, &program.kept[..made]) };
                resume_unwind(panic);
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
    pub fn open(&mut self) -> (BlockView<'_>, &mut [Slot]) {
        let count = self.tree.0.initial.len();
        // SAFETY: as in `slots`, and the frame covers only what lies after them.
        (self.frame(), unsafe {
            std::slice::from_raw_parts_mut(self.memory.cast().as_ptr(), count)
        })
    }

    /// Private, since a frame can write: through `&self` it is only read.
    #[inline]
    fn frame(&self) -> BlockView<'_> {
        // SAFETY: it is this tree's block.
        unsafe { view_of(self.memory, &self.tree) }
    }

    /// The called nodes that are running, in no order.
    pub fn running(&self) -> impl Iterator<Item = u32> {
        self.frame().cursors().iter().filter_map(Cursor::named)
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
        self.frame().cursors().iter().filter_map(Cursor::awaited)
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
        cursor.name(node);
    }

    /// Has a node's region start at it when it is next ticked.
    pub fn wait_to_start(&mut self, node: u32) {
        self.open().0.vacant_cursor(node).wait_at(node);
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
            let op = source.named().map(|node| &from.ops[node as usize]);
            if let Some(op) = op.filter(|op| !op.keeps_state) {
                copy_state(op, to.address(op));
            }
            // Only now, so that a panic in `Clone` leaves 1 true of the copy.
            target.copy_from(source);
        }
        from.words().iter().zip(to.words()).for_each(|(source, target)| target.set(source.get()));
        copy
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: a whole block has all its kept states, and this is its last use.
        let outcome = unsafe { free(self.memory, &self.tree, &self.tree.0.kept) };
        // To unwind while unwinding would abort the game.
        if let Err(panic) = outcome
            && !std::thread::panicking()
        {
            resume_unwind(panic);
        }
    }
}
