//! Catches panics in the code of node states: `Default`, `Clone`, `Drop`, `Serialize` and
//! `Deserialize`. Such a panic must not leave a restore or a reload half done.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::Change;
use crate::vm::panic_message;

/// Calls `work`. If it panics, returns the panic's message as the error.
#[inline]
pub(crate) fn guarded<R>(work: impl FnOnce() -> R) -> Result<R, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| panic_message(&*payload).into())
}

/// Drops a value that contains node states. Returns a change if that panics.
#[inline]
pub(crate) fn discard<T>(old: T) -> Option<Change> {
    let message = guarded(|| drop(old)).err()?;
    Some(Change::Panicked { reason: format!("an old state panicked as it was dropped: {message}") })
}
