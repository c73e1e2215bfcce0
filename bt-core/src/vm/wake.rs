//! What a sleeping agent waits for, and waking it from any thread.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Wake;

use super::variables::Mask;

/// What a node, or a whole agent, waits for while it has no work.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sleep {
    /// On the agent's clock.
    pub until: f64,
    pub variables: Mask,
}

impl Sleep {
    pub(super) const FOREVER: Sleep = Sleep::watching(0);

    pub(super) const fn watching(variables: Mask) -> Sleep {
        Sleep { until: f64::INFINITY, variables }
    }

    /// Makes this sleep also end when `other` does.
    #[inline(always)]
    pub(super) fn add(&mut self, other: Sleep) {
        // One instruction, where `min` takes five. Both ignore a time that is NaN.
        self.until = if other.until < self.until { other.until } else { self.until };
        self.variables |= other.variables;
    }
}

/// The flag that an agent's wakers set.
#[derive(Debug, Default)]
pub(crate) struct Signal {
    is_raised: AtomicBool,
    /// The manager that it last slept in, and its slot there.
    listener: Mutex<Option<(Arc<Woken>, u32)>>,
}

/// The slots of a manager whose wakers were woken since its last frame.
#[derive(Debug, Default)]
pub(crate) struct Woken(Mutex<Vec<u32>>);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Signal {
    /// Clears the flag at the start of a tick, so that later wakes count for the next one. Returns
    /// whether it was set.
    pub fn lower(&self) -> bool {
        self.is_raised.swap(false, Ordering::AcqRel)
    }

    pub fn is_raised(&self) -> bool {
        self.is_raised.load(Ordering::Acquire)
    }

    /// Makes the next wake notify a manager. Returns `false` if the flag is already set, so that
    /// the agent must not sleep.
    pub fn listen(&self, woken: &Arc<Woken>, slot: u32) -> bool {
        *lock(&self.listener) = Some((woken.clone(), slot));
        !self.is_raised()
    }
}

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        // Only the first wake is queued, so waking in a loop uses no extra memory.
        if !self.is_raised.swap(true, Ordering::AcqRel)
            && let Some((woken, slot)) = &*lock(&self.listener)
        {
            lock(&woken.0).push(*slot);
        }
    }
}

impl Woken {
    pub fn drain(&self, wake: impl FnMut(u32)) {
        lock(&self.0).drain(..).for_each(wake);
    }
}
