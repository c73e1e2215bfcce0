//! Moves a running branch out of the block while its Selector tries an earlier one.
//!
//! That is the only time at which two of a Selector's branches are live, so they can all share their bytes.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr;

use super::layout::CELL;
use super::{BlockView, drop_states};

/// A larger branch is parked on the heap.
const STACK_BYTES: usize = 512;

/// The bytes of a block that a Selector's branches share. The first cursor is that of the branches.
#[derive(Clone, Default)]
pub(in crate::vm) struct Shared {
    pub cursors: Range<u32>,
    pub states: Range<u32>,
}

struct Parked<'p> {
    home: BlockView<'p>,
    away: BlockView<'p>,
    shared: &'p Shared,
}

impl BlockView<'_> {
    /// Moves the running branch out of the shared bytes, and calls `work` with a view in which that
    /// branch is still running. The view is valid only for the nodes of that branch.
    ///
    /// Afterwards the branch is moved back. If another branch has taken its place, `work` should
    /// have halted it, and whatever is left of it is dropped.
    pub fn with_parked<R>(&self, shared: &Shared, work: impl FnOnce(BlockView) -> R) -> R {
        let align = self.program().layout.whole.align();
        // Each range keeps its offset modulo the block's alignment.
        let states_at = shared.states.start as usize % align;
        let cursors_at = (states_at + shared.states.len()).next_multiple_of(CELL as usize);
        let needed = align + cursors_at + shared.cursors.len();
        let (mut stack, mut heap) = ([MaybeUninit::<u8>::uninit(); STACK_BYTES], Vec::<u8>::new());
        let room = if needed <= STACK_BYTES {
            stack.as_mut_ptr().cast::<u8>()
        } else {
            heap.reserve_exact(needed);
            heap.as_mut_ptr()
        };
        let room = room.wrapping_add(room.addr().wrapping_neg() % align);
        let away = BlockView {
            cursors: room.wrapping_add(cursors_at).wrapping_sub(shared.cursors.start as usize),
            states: [
                room.wrapping_add(states_at).wrapping_sub(shared.states.start as usize),
                self.states[1],
            ],
            ..*self
        };
        // SAFETY: the room holds both ranges, and the Selector is being called, so by 3 no state in
        // its branches is borrowed.
        unsafe { move_branch(shared, self, &away) };
        let parked = Parked { home: *self, away, shared };
        work(parked.away)
    }
}

/// # Safety
/// Both views cover the shared bytes. Nothing in them is borrowed in `from`, or live in `to`.
unsafe fn move_branch(Shared { cursors, states }: &Shared, from: &BlockView, to: &BlockView) {
    let at = |base: *mut u8, range: &Range<u32>| base.wrapping_add(range.start as usize);
    // SAFETY: the caller gives the ranges. With its cursors cleared, `from` no longer owns the states.
    unsafe {
        ptr::copy_nonoverlapping(
            at(from.states[0], states),
            at(to.states[0], states),
            states.len(),
        );
        ptr::copy_nonoverlapping(at(from.cursors, cursors), at(to.cursors, cursors), cursors.len());
        at(from.cursors, cursors).write_bytes(0, cursors.len());
    }
}

impl Drop for Parked<'_> {
    fn drop(&mut self) {
        let Parked { home, away, shared } = &*self;
        if away.cursor(shared.cursors.start).is_idle() {
            return;
        }
        if home.cursor(shared.cursors.start).is_idle() {
            // SAFETY: by 2, nothing lives below an idle cursor.
            return unsafe { move_branch(shared, away, home) };
        }
        // Only a panic in the host gets here, and a second panic would abort the process.
        let running =
            shared.cursors.clone().step_by(CELL as usize).filter_map(|at| away.cursor(at).named());
        // SAFETY: by 1 these are live, and the room is never read again.
        _ = unsafe {
            drop_states(away, running.filter(|node| !away.ops[*node as usize].keeps_state))
        };
    }
}
