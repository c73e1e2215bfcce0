//! The word that says which node runs in a region.

use std::cell::Cell;

/// A cursor holds 0 while its region is idle, and else one more than the running node's index.
const IDLE: u32 = 0;
/// Set while the node's `on_halt` and `on_end` run, so that they do not run twice after a panic.
const CLOSING: u32 = 1 << 31;
/// Set on a cursor that holds a node, called or routing, at which its region starts again after a
/// restore or a reload. It does not *name* that node: nothing is live in the region.
const WAITING: u32 = 1 << 30;
/// Set while the node only forwards ticks to a child, and so has a `Forwarding` record.
const FORWARDING: u32 = 1 << 29;

/// The maximum number of nodes that a cursor can distinguish.
pub(in crate::vm) const MAX_NODES: usize = FORWARDING as usize - 1;

/// The running node of one region. All zeroes means idle.
#[repr(transparent)]
pub(super) struct Cursor(Cell<u32>);

impl Cursor {
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.0.get() == IDLE
    }

    #[inline]
    pub fn names(&self, node: u32) -> bool {
        self.0.get() & !(CLOSING | FORWARDING) == node + 1
    }

    /// Returns whether it names the node, and has no flag.
    #[inline]
    pub fn names_plainly(&self, node: u32) -> bool {
        self.0.get() == node + 1
    }

    /// Returns the node that runs.
    #[inline]
    pub fn named(&self) -> Option<u32> {
        self.held().filter(|_| self.0.get() & WAITING == 0)
    }

    /// Returns the node at which the region waits to start again.
    #[inline]
    pub fn awaited(&self) -> Option<u32> {
        self.held().filter(|_| self.0.get() & WAITING != 0)
    }

    /// Returns the node that is running or waiting.
    #[inline]
    pub fn held(&self) -> Option<u32> {
        (self.0.get() & !(CLOSING | WAITING | FORWARDING)).checked_sub(1)
    }

    /// Returns the node that runs, if it only forwards ticks.
    #[inline]
    pub fn forwarding(&self) -> Option<u32> {
        (self.0.get() & (CLOSING | WAITING | FORWARDING) == FORWARDING)
            .then(|| self.0.get() - FORWARDING - 1)
    }

    /// Returns the node that runs, if the cursor has no flag.
    #[inline]
    pub fn plain(&self) -> Option<u32> {
        Some(self.0.get().wrapping_sub(1)).filter(|node| *node < FORWARDING - 1)
    }

    #[inline]
    pub fn name(&self, node: u32) {
        self.0.set(node + 1);
    }

    #[inline]
    pub fn clear(&self) {
        self.0.set(IDLE);
    }

    /// Clears the forwarding flag, since a copy has no records. Its parents are called in its first
    /// tick.
    pub fn copy_from(&self, other: &Cursor) {
        self.0.set(other.0.get() & !FORWARDING);
    }

    pub fn wait_at(&self, node: u32) {
        self.0.set(WAITING | (node + 1));
    }

    #[inline]
    pub fn set_forwarding(&self, is_forwarding: bool) {
        self.0.set(self.0.get() & !FORWARDING | if is_forwarding { FORWARDING } else { 0 });
    }

    /// Returns false if the node was closing already.
    #[inline]
    pub fn begin_closing(&self) -> bool {
        self.0.replace(self.0.get() | CLOSING) & CLOSING == 0
    }
}
