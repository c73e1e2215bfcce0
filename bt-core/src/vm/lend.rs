//! Lends a context's parts in ways that lifetimes cannot express: its host to a node's parameters, and
//! the whole of it to a future.
#![allow(unsafe_code)]

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::NonNull;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};

use crate::{Context, Host};

/// Does `work` with `host` as the context's, and catches a panic. The context is left with an empty host.
#[inline(always)]
pub(crate) fn with_host<'a, R>(
    ctx: &mut Context<'a>,
    host: &mut dyn Host,
    work: impl FnOnce(&mut Context) -> R,
) -> thread::Result<R> {
    // SAFETY: the reference is taken out again below, even after a panic. `work` accepts a context
    // of any lifetime, so it can keep nothing that it finds in one.
    ctx.host = unsafe { std::mem::transmute::<&mut dyn Host, &'a mut (dyn Host + 'a)>(host) };
    let result = catch_unwind(AssertUnwindSafe(|| work(ctx)));
    ctx.take_host();
    result
}

/// Holds a context while a future is polled, for that thread alone.
#[derive(Default)]
pub(crate) struct ContextSlot(Mutex<Option<Loan>>);

#[derive(Clone, Copy)]
struct Loan {
    context: NonNull<()>,
    thread: ThreadId,
}

// SAFETY: the address is used only on the thread that is named beside it.
unsafe impl Send for Loan {}

/// Puts a value back in a slot, also after a panic.
struct Restore<'s>(&'s ContextSlot, Option<Loan>);

impl Drop for Restore<'_> {
    fn drop(&mut self) {
        *self.0.lock() = self.1;
    }
}

impl ContextSlot {
    fn lock(&self) -> MutexGuard<'_, Option<Loan>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Lets `work` reach the context through [`ContextSlot::borrow`].
    pub fn lend<R>(&self, ctx: &mut Context, work: impl FnOnce() -> R) -> R {
        let loan = Loan { context: NonNull::from(ctx).cast(), thread: thread::current().id() };
        *self.lock() = Some(loan);
        let _end = Restore(self, None);
        work()
    }

    /// Returns `None` unless this thread has lent a context, and nothing has borrowed it.
    pub fn borrow<R>(&self, work: impl FnOnce(&mut Context) -> R) -> Option<R> {
        let loan = self.lock().take_if(|loan| loan.thread == thread::current().id())?;
        let _return = Restore(self, Some(loan));
        // SAFETY: a loan is in the slot only while its `lend` runs, and this is that thread, so this call
        // is inside that one, which does not use the context meanwhile. The loan is out of the slot, so
        // there is no second borrow. `work` accepts a context of any lifetime, and so keeps nothing.
        Some(work(unsafe { loan.context.cast::<Context>().as_mut() }))
    }
}
