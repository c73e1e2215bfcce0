//! An agent's one allocation: variables, cursors, notes, then node states at offsets fixed at load.
//!
//! Its `unsafe` code rests on four invariants, which the rest of
//! [`vm`](super) keeps, and which no code outside it can break:
//!
//! 1. A node's state is initialised exactly while its region's cursor names it; a kept state always is.
//!    Only this module writes cursors.
//! 2. Nodes share cursors and bytes only where they cannot be live together. `link` overlays the called
//!    nodes of one region, each with all that is below it, and the branches of a Selector with
//!    observers. Those share a cursor. `run` ticks a region only while the node above it runs, and a
//!    node's children are halted before its own cursor is cleared.
//! 3. A state is borrowed only while its node is called, and no node is called from within itself:
//!    a node reaches only its children, and nodes in branches other than its own.
//! 4. A node's `Forwarding` record is initialised while its cursor says that it forwards.
#![allow(unsafe_code)]

#[forbid(unsafe_code)]
mod cursor;
#[forbid(unsafe_code)]
mod layout;
mod parked;
mod state_type;
mod storage;
mod view;

use std::alloc;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::NonNull;

use cursor::Cursor;
pub(super) use cursor::MAX_NODES;
pub(super) use layout::{BlockLayout, CELL, Counts};
pub(super) use parked::Shared;
pub(super) use state_type::StateType;
pub(super) use storage::{Boxed, Storage};
pub(super) use view::{BlockView, Entered};

use super::AnyState;
use super::program::{Op, Region};
use super::variables::Word;
use crate::Tree;

/// # Safety
/// `memory` is a block of this tree, with its cursors and notes written, for as long as the view lasts.
#[inline]
unsafe fn view_of(memory: NonNull<u8>, tree: &Tree) -> BlockView<'_> {
    BlockView { tree, ops: &tree.0.ops, cursors: memory.as_ptr(), states: [memory.as_ptr(); 2] }
}

/// # Safety
/// As for [`Storage::new`], of a block of this tree.
#[inline]
unsafe fn storage_of<'a>(memory: NonNull<u8>, tree: &Tree) -> Storage<'a> {
    let Counts { words, boxes, .. } = tree.0.layout.counts;
    // SAFETY: a block begins with them.
    unsafe { Storage::new(memory.cast(), words, boxes) }
}

/// Returns all cursors of a view, which must not be that of a parked branch.
fn cursors<'a>(view: BlockView<'a>) -> impl Iterator<Item = &'a Cursor> {
    let layout = &view.program().layout;
    (0..layout.counts.cursors).map(move |index| view.cursor(layout.cursors_at + index * CELL))
}

/// Drops these nodes' states, even if some of the drops panic. Returns the first panic.
///
/// # Safety
/// They are live, and are never used again.
unsafe fn drop_states(
    view: &BlockView,
    nodes: impl Iterator<Item = u32>,
) -> std::thread::Result<()> {
    let states = nodes.filter_map(|node| view.erased(&view.ops[node as usize]));
    // SAFETY: the caller gives each up.
    let dropped =
        states.map(|state| catch_unwind(AssertUnwindSafe(|| unsafe { state.drop_in_place() })));
    dropped.fold(Ok(()), Result::and)
}

/// Drops all that lives in a block and frees it. Returns the first panic of a drop.
///
/// # Safety
/// `memory` is a block of this tree that is never used again. Of its kept states, just `kept` are live.
unsafe fn free(memory: NonNull<u8>, tree: &Tree, kept: &[u32]) -> std::thread::Result<()> {
    // SAFETY: each live state and box is dropped once, and then the memory is freed as it was allocated.
    unsafe {
        let view = view_of(memory, tree);
        let running = cursors(view)
            .filter_map(Cursor::named)
            .filter(|node| !view.ops[*node as usize].keeps_state);
        let outcome = drop_states(&view, running.chain(kept.iter().copied()));
        let boxes: *mut [Boxed] = storage_of(memory, tree).into_parts_mut().1;
        let dropped = catch_unwind(AssertUnwindSafe(|| boxes.drop_in_place()));
        alloc::dealloc(memory.as_ptr(), tree.0.layout.whole);
        outcome.and(dropped)
    }
}

pub(crate) struct Block {
    tree: Tree,
    memory: NonNull<u8>,
}

// SAFETY: it owns its variables and states, and an `AnyState` is `Send`.
unsafe impl Send for Block where (Tree, Boxed): Send {}
// SAFETY: an `AnyState` is `Sync`, and nothing is written but through `&mut Block`.
unsafe impl Sync for Block where (Tree, Boxed): Sync {}

impl Block {
    /// Creates a block in which nothing runs.
    pub fn new(tree: &Tree) -> Block {
        Block::with_kept(tree, |_| None)
    }

    /// Like [`Block::new`], but each node that keeps its state starts with the one that `kept`
    /// returns, if any.
    pub fn with_kept(tree: &Tree, mut kept: impl FnMut(u32) -> Option<Box<dyn AnyState>>) -> Block {
        let (words, boxes) = &tree.0.initial;
        // SAFETY: `filled` gives room for the state.
        let init = |op: &Op, state: &StateType, to| unsafe { (state.init)(kept(op.node()), to) };
        Block::filled(tree, (words, boxes), init)
    }

    fn filled(
        tree: &Tree,
        (words, boxes): (&[Word], &[Boxed]),
        mut fill_kept: impl FnMut(&Op, &StateType, *mut u8),
    ) -> Block {
        let (program, layout) = (&*tree.0, &tree.0.layout);
        assert!(
            words.len() == layout.counts.words as usize
                && boxes.len() == layout.counts.boxes as usize
        );
        // SAFETY: the size is not 0, since there is a cursor.
        let memory = NonNull::new(unsafe { alloc::alloc(layout.whole) });
        let memory = memory.unwrap_or_else(|| alloc::handle_alloc_error(layout.whole));
        // SAFETY: each write is within the layout, and aligned by it.
        let view = unsafe {
            memory
                .cast::<Word>()
                .copy_from_nonoverlapping(NonNull::from(words).cast(), words.len());
            for (index, boxed) in boxes.iter().enumerate() {
                memory
                    .cast::<Word>()
                    .add(words.len())
                    .cast::<Boxed>()
                    .add(index)
                    .write(boxed.clone());
            }
            memory
                .add(layout.cursors_at as usize)
                .write_bytes(0, (layout.states_at - layout.cursors_at) as usize);
            view_of(memory, tree)
        };
        for (made, node) in program.kept.iter().enumerate() {
            let op = &program.ops[*node as usize];
            let fill = || op.state_type().map(|state| fill_kept(op, state, view.address(op)));
            if let Err(panic) = catch_unwind(AssertUnwindSafe(fill)) {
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
    pub(super) fn variables(&self) -> (&[Word], &[Boxed]) {
        // SAFETY: it is this tree's block, and is only read.
        unsafe { storage_of(self.memory, &self.tree) }.into_parts()
    }

    /// Prefetches the start of the block, which a tick will soon read.
    #[inline(always)]
    pub(super) fn prefetch(&self) {
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            // SAFETY: every x86-64 has SSE, and a prefetch of any address reads nothing.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(self.memory.as_ptr().cast()) };
        }
    }

    /// Borrows the block for a tick.
    #[inline]
    pub(super) fn open(&mut self) -> (BlockView<'_>, Storage<'_>) {
        // SAFETY: it is this tree's block, and the view covers only what lies after the variables.
        (self.view(), unsafe { storage_of(self.memory, &self.tree) })
    }

    /// Private, since a view can write: through `&self` it is only read.
    #[inline]
    fn view(&self) -> BlockView<'_> {
        // SAFETY: it is this tree's block.
        unsafe { view_of(self.memory, &self.tree) }
    }

    /// Returns the called nodes that are running, in no particular order.
    pub fn running(&self) -> impl Iterator<Item = u32> {
        cursors(self.view()).filter_map(Cursor::named)
    }

    /// Returns the nodes at which a region waits to start again.
    pub fn waiting(&self) -> impl Iterator<Item = u32> {
        cursors(self.view()).filter_map(Cursor::awaited)
    }

    /// Returns a node's state, if it is running or keeps it.
    pub fn state(&self, node: u32) -> Option<&dyn AnyState> {
        let (view, op) = (self.view(), &self.tree.0.ops[node as usize]);
        // SAFETY: it is live, and no tick can borrow it while `&self` lasts.
        view.erased(op).filter(|_| view.is_live(op)).map(|state| unsafe { &*state })
    }

    pub fn state_mut(&mut self, node: u32) -> Option<&mut dyn AnyState> {
        let (view, op) = (self.view(), &self.tree.0.ops[node as usize]);
        // SAFETY: it is live, and nothing else can borrow it while `&mut self` lasts.
        view.erased(op).filter(|_| view.is_live(op)).map(|state| unsafe { &mut *state })
    }

    /// Returns whether a region runs, or waits to start again.
    pub(super) fn is_busy(&self, region: &Region) -> bool {
        self.view().running_in(region).is_some()
    }

    pub(super) fn note_word(&self, index: usize) -> u32 {
        self.view().notes()[index].get()
    }

    /// Marks a called node as running, with the given state or a default one, without calling it.
    pub fn begin(&mut self, node: u32, given: Option<Box<dyn AnyState>>) {
        let (view, op) = (self.view(), &self.tree.0.ops[node as usize]);
        assert!(op.is_called() && (node as usize) < self.tree.0.nodes.len());
        let cursor = self.vacant_cursor(op);
        if let Some(state) = op.state_type().filter(|_| !op.keeps_state) {
            // SAFETY: the region is idle and the node above it runs, so by 2 nothing lives in these bytes.
            unsafe { (state.init)(given, view.address(op)) };
        }
        cursor.name(node);
    }

    /// Makes a node's region start at that node when it is next ticked.
    pub fn wait_to_start(&mut self, node: u32) {
        assert!((node as usize) < self.tree.0.nodes.len());
        self.vacant_cursor(&self.tree.0.ops[node as usize]).wait_at(node);
    }

    /// Returns the cursor of a node's region. To keep invariant 2, it panics unless the cursor is
    /// idle and the node above it is running.
    fn vacant_cursor(&self, op: &Op) -> &Cursor {
        let (view, program) = (self.view(), &*self.tree.0);
        let (cursor, above) = (view.cursor(op.cursor), program.parent_of(program.region_of(op)));
        assert!(cursor.is_idle() && above.is_none_or(|above| view.is_running(above)));
        cursor
    }
}

impl Clone for Block {
    fn clone(&self) -> Block {
        let from = self.view();
        // SAFETY: both are given only for live states, and with room for a copy.
        let copy_state =
            |op: &Op, state: &StateType, to| unsafe { (state.clone)(from.address(op), to) };
        let mut copy = Block::filled(&self.tree, self.variables(), copy_state);
        let (to, _) = copy.open();
        for (source, target) in cursors(from).zip(cursors(to)) {
            let op =
                source.named().map(|node| &from.ops[node as usize]).filter(|op| !op.keeps_state);
            if let Some((op, state)) = op.and_then(|op| Some((op, op.state_type()?))) {
                copy_state(op, state, to.address(op));
            }
            // Set the cursor last, so that invariant 1 holds for the copy even if `Clone` panics.
            target.copy_from(source);
        }
        from.notes().iter().zip(to.notes()).for_each(|(source, target)| target.set(source.get()));
        copy
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: a whole block has all its kept states, and this is its last use.
        let outcome = unsafe { free(self.memory, &self.tree, &self.tree.0.kept) };
        // A second panic during unwinding would abort the process.
        if let Err(panic) = outcome
            && !std::thread::panicking()
        {
            resume_unwind(panic);
        }
    }
}
