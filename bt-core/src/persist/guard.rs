//! A game's states have code of their own: `Default`, `Clone`, `Drop` and serde's two. A panic there must
//! not leave a restore or a reload half done.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::Change;
use crate::vm::panic_message;

/// Does `work`. The error is the message of its panic.
#[inline]
pub(crate) fn guarded<R>(work: impl FnOnce() -> R) -> Result<R, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| panic_message(&*payload).into())
}

/// Drops what holds a game's states, and returns the report of a panic in that.
#[inline]
pub(crate) fn discard<T>(old: T) -> Option<Change> {
    let message = guarded(|| drop(old)).err()?;
    Some(Change::Panicked { reason: format!("an old state panicked as it was dropped: {message}") })
}
