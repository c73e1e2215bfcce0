//! What a thread keeps between the calls of a node.
//!
//! Most of a `bt_call` is the same each time, including its pointers to the node's numbers, so it is
//! filled once. Threads share a tree's nodes, so each thread has frames of its own.

use std::cell::UnsafeCell;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::call::{Call, THREAD, bt_call, bt_context};

pub(super) struct Frame {
    pub given: bt_call,
    /// The context of the call that is using it, or 0.
    pub handle: bt_context,
    pub call: Call<'static>,
    serial: u64,
    /// The frame for a call of the same node from inside this one.
    inner: Slot,
}

impl Frame {
    /// # Safety
    ///
    /// The frame must be live. It may be in use.
    #[inline(always)]
    pub unsafe fn is_idle(frame: NonNull<Frame>) -> bool {
        // SAFETY: the caller vouches for it.
        unsafe { (*frame.as_ptr()).handle == 0 }
    }

    /// Borrows the handle and the call, and not what C has a pointer to.
    ///
    /// # Safety
    ///
    /// The frame must be live, and nothing else may use those parts during `'f`.
    #[inline(always)]
    pub unsafe fn parts<'f>(frame: NonNull<Frame>) -> (&'f mut bt_context, &'f mut Call<'static>) {
        // SAFETY: the caller vouches for it.
        unsafe { (&mut (*frame.as_ptr()).handle, &mut (*frame.as_ptr()).call) }
    }
}

/// It owns a frame, which C has pointers into.
#[derive(Default)]
struct Slot(Option<NonNull<Frame>>);

impl Drop for Slot {
    fn drop(&mut self) {
        // SAFETY: it was leaked from a box, and a frame is dropped only when its node or thread has ended.
        drop(self.0.map(|frame| unsafe { Box::from_raw(frame.as_ptr()) }));
    }
}

/// A node's place in each thread's frames. A later node reuses the index, with another serial number.
pub(super) struct FrameKey {
    index: usize,
    serial: u64,
}

struct Keys {
    free: Vec<usize>,
    count: usize,
    last_serial: u64,
}

fn keys() -> MutexGuard<'static, Keys> {
    static KEYS: Mutex<Keys> = Mutex::new(Keys { free: Vec::new(), count: 0, last_serial: 0 });
    KEYS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl FrameKey {
    pub fn new() -> FrameKey {
        let keys = &mut *keys();
        let index = keys.free.pop().unwrap_or(keys.count);
        (keys.count, keys.last_serial) = (keys.count.max(index + 1), keys.last_serial + 1);
        FrameKey { index, serial: keys.last_serial }
    }
}

impl Drop for FrameKey {
    fn drop(&mut self) {
        keys().free.push(self.index);
    }
}

/// One thread's frames. It has no destructor, since a game's own destructors may still halt nodes
/// after the thread's have run.
pub(super) struct Frames(UnsafeCell<ManuallyDrop<Vec<Slot>>>);

/// Frees the frames when its thread ends.
struct Cleanup;

thread_local!(static CLEANUP: Cleanup = const { Cleanup });

impl Drop for Cleanup {
    fn drop(&mut self) {
        // A callback that calls `exit` ends the thread while its frame is in use.
        THREAD.with(|thread| {
            if thread.world.get().is_none() {
                // SAFETY: no node is being called.
                drop(std::mem::take(unsafe { &mut **thread.frames.0.get() }));
            }
        });
    }
}

impl Frames {
    pub const fn new() -> Frames {
        Frames(UnsafeCell::new(ManuallyDrop::new(Vec::new())))
    }

    /// Returns a frame of a node that no call is using. It lasts as long as the key and the thread.
    #[inline(always)]
    pub fn idle(
        &self,
        key: &FrameKey,
        create: impl FnOnce() -> (bt_call, Call<'static>),
    ) -> NonNull<Frame> {
        // SAFETY: the list is borrowed only inside these methods, and a slot's frame is live.
        unsafe {
            let slots: &Vec<Slot> = &*self.0.get();
            match slots.get(key.index) {
                Some(&Slot(Some(frame)))
                    if (*frame.as_ptr()).serial == key.serial && Frame::is_idle(frame) =>
                {
                    frame
                }
                _ => self.find_or_add(key, create),
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn find_or_add(
        &self,
        key: &FrameKey,
        create: impl FnOnce() -> (bt_call, Call<'static>),
    ) -> NonNull<Frame> {
        _ = CLEANUP.try_with(|_| ());
        // SAFETY: as in `idle`, and `create` calls no node. A frame with another serial number is of a
        // node that has been dropped.
        unsafe {
            let slots = &mut **self.0.get();
            slots.resize_with(slots.len().max(key.index + 1), Slot::default);
            let mut slot = &mut slots[key.index];
            while let Some(frame) = slot.0.filter(|frame| (*frame.as_ptr()).serial == key.serial) {
                if Frame::is_idle(frame) {
                    return frame;
                }
                slot = &mut (*frame.as_ptr()).inner;
            }
            let (given, call) = create();
            let frame =
                Frame { given, handle: 0, call, serial: key.serial, inner: Slot::default() };
            let frame = NonNull::from(Box::leak(Box::new(frame)));
            *slot = Slot(Some(frame));
            frame
        }
    }
}
