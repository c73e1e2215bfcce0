//! Rousing a sleeping agent from any thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::Wake;

/// What an agent's wakers set.
#[derive(Debug, Default)]
pub(crate) struct Signal {
    is_raised: AtomicBool,
}

impl Signal {
    /// Called as a tick begins: a wake from here on is for the next one.
    pub fn lower(&self) {
        self.is_raised.swap(false, Ordering::AcqRel);
    }
}

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        self.is_raised.store(true, Ordering::Release);
    }
}
