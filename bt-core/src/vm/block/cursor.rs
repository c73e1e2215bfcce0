//! The word that says which node runs in a region.

use std::cell::Cell;

/// A cursor holds 0 while its region is idle, and else one more than the running node's index.
const IDLE: u32 = 0;
/// Set on a cursor while its node's last hooks run, so that after a panic they do not run twice.
const CLOSING: u32 = 1 << 31;
/// Set on a cursor that holds a node, called or routing, at which its region starts again after a
/// restore or a reload. It does not *name* that node: nothing is live in the region.
const WAITING: u32 = 1 << 30;

/// All zeroes is an idle one.
#[repr(transparent)]
pub(super) struct Cursor(Cell<u32>);

impl Cursor {
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.0.get() == IDLE
    }

    #[inline]
    pub fn names(&self, node: u32) -> bool {
        self.0.get() & !CLOSING == node + 1
    }

    /// The node that runs.
    #[inline]
    pub fn named(&self) -> Option<u32> {
        self.held().filter(|_| self.0.get() & WAITING == 0)
    }

    /// The node at which the region waits to start again.
    #[inline]
    pub fn awaited(&self) -> Option<u32> {
        self.held().filter(|_| self.0.get() & WAITING != 0)
    }

    /// Either of them.
    #[inline]
    pub fn held(&self) -> Option<u32> {
        (self.0.get() & !(CLOSING | WAITING)).checked_sub(1)
    }

    /// Where a tick begins, and whether that node starts. `None` if the region waits to start again.
    #[inline]
    pub fn resume_point(&self, entry: u32) -> Option<(u32, bool)> {
        match self.0.get() {
            IDLE => Some((entry, true)),
            running if running < WAITING => Some((running - 1, false)),
            _ => self.named().map(|node| (node, false)),
        }
    }

    #[inline]
    pub fn name(&self, node: u32) {
        self.0.set(node + 1);
    }

    #[inline]
    pub fn clear(&self) {
        self.0.set(IDLE);
    }

    pub fn copy_from(&self, other: &Cursor) {
        self.0.set(other.0.get());
    }

    pub fn wait_at(&self, node: u32) {
        self.0.set(WAITING | (node + 1));
    }

    /// If the region waits to start again, makes it idle and says so.
    #[inline]
    pub fn stop_waiting(&self) -> bool {
        let is_waiting = self.0.get() & WAITING != 0;
        if is_waiting {
            self.clear();
        }
        is_waiting
    }

    /// False if the node was closing already.
    #[inline]
    pub fn begin_closing(&self) -> bool {
        self.0.replace(self.0.get() | CLOSING) & CLOSING == 0
    }
}
