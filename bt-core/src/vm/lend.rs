//! Lends a context's parts in ways that lifetimes cannot express: its host to a node's parameters, and
//! the whole of it to a future.
#![allow(unsafe_code)]

use std::mem::{MaybeUninit, transmute};
use std::ptr::NonNull;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};

use crate::{Context, Host};

/// A context whose host is borrowed. It can be used only with a replacement host.
pub(crate) struct Hostless<'s, 'a>(&'s mut Context<'a>);

/// Splits a context into its host and the rest.
#[inline(always)]
pub(crate) fn split<'s, 'a>(ctx: &'s mut Context<'a>) -> (&'s mut dyn Host, Hostless<'s, 'a>) {
    let host: *mut (dyn Host + 'a) = ctx.host;
    // SAFETY: the context is borrowed for as long, and a `Hostless` never uses that host.
    (unsafe { &mut *host }, Hostless(ctx))
}

impl<'a> Hostless<'_, 'a> {
    /// Calls `work` with `host` as the context's host. If `work` is inlined and calls nothing, this
    /// is free.
    #[inline(always)]
    pub fn with<R>(self, host: &mut dyn Host, work: impl FnOnce(&mut Context) -> R) -> R {
        type Bytes<'a> = MaybeUninit<&'a mut (dyn Host + 'a)>;

        /// Restores the context's own host, even after a panic.
        struct Restore<'s, 'a>(&'s mut Context<'a>, Bytes<'a>);

        impl<'a> Drop for Restore<'_, 'a> {
            #[inline(always)]
            fn drop(&mut self) {
                // SAFETY: the bytes came from this field. Moving them as a reference would end the borrow.
                unsafe { (&raw mut self.0.host).cast::<Bytes<'a>>().copy_from(&self.1, 1) };
            }
        }

        // SAFETY: any bytes are valid as `Bytes`.
        let own = unsafe { (&raw const self.0.host).cast::<Bytes<'a>>().read() };
        let restore = Restore(self.0, own);
        // SAFETY: `restore` takes the reference out again before it ends. `work` accepts a context of any
        // lifetime, so it can keep nothing that it finds in one.
        restore.0.host = unsafe { transmute::<&mut dyn Host, &'a mut (dyn Host + 'a)>(host) };
        work(restore.0)
    }
}

/// Holds a context while a future is polled. Only the polling thread can access it.
#[derive(Default)]
pub(crate) struct ContextSlot(Mutex<Option<Loan>>);

#[derive(Clone, Copy)]
struct Loan {
    context: NonNull<()>,
    thread: ThreadId,
}

// SAFETY: the address is used only on the thread that is named beside it.
unsafe impl Send for Loan {}

/// Puts a value back in a slot, even after a panic.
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

    /// Calls `work`, which can access the context through [`ContextSlot::borrow`].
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
