//! The tables behind handles.
//!
//! They are the one piece of global state, since only a table that outlives its objects can tell
//! that a handle is stale. A handle is its kind, its slot's generation and the slot's index.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{
    Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard, TryLockError,
    TryLockResult,
};

use crate::error::{
    BT_ERROR_BUSY, BT_ERROR_FOREIGN, BT_ERROR_NULL, BT_ERROR_STALE, Error, Result, boundary,
    bt_result,
};
use crate::{agent, editor, library, manager, saving};

/// Names an object of the library's. 0 is never a handle, and one that was freed never names
/// another object. A handle means nothing in another process.
pub type bt_handle = u64;

const GENERATION: u64 = 1 << 32;
const KIND_SHIFT: u32 = 56;

/// The values are far from 0, so that a small number or a pointer is no handle.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Library = 0x61,
    Tree,
    Variable,
    Manager,
    Checkpoint,
    Editor,
    Ticket,
    Sink,
    Context,
}

impl Kind {
    const ALL: [(Kind, &str); 9] = [
        (Kind::Library, "library"),
        (Kind::Tree, "tree"),
        (Kind::Variable, "variable"),
        (Kind::Manager, "manager"),
        (Kind::Checkpoint, "checkpoint"),
        (Kind::Editor, "editor"),
        (Kind::Ticket, "ticket"),
        (Kind::Sink, "sink"),
        (Kind::Context, "context"),
    ];

    fn of(handle: bt_handle) -> Option<Kind> {
        Kind::ALL.iter().map(|(kind, _)| *kind).find(|kind| *kind as u64 == handle >> KIND_SHIFT)
    }

    fn name(self) -> &'static str {
        Kind::ALL[self as usize - Kind::Library as usize].1
    }

    pub const fn first_handle(self) -> bt_handle {
        (self as u64) << KIND_SHIFT
    }

    /// Says why a handle names no object of this kind.
    #[cold]
    pub fn reject(self, handle: bt_handle) -> Error {
        let name = self.name();
        match Kind::of(handle) {
            _ if handle == 0 => Error::new(BT_ERROR_NULL, format!("the {name} handle is 0")),
            Some(kind) if kind == self => Error::new(BT_ERROR_STALE, self.why_stale()),
            Some(other) => {
                let message = format!("the {name} handle is of the kind `{}`", other.name());
                Error::new(BT_ERROR_FOREIGN, message)
            }
            None => {
                let message = format!("{handle:#x} is not a handle, so it names no {name}");
                Error::new(BT_ERROR_FOREIGN, message)
            }
        }
    }

    fn why_stale(self) -> String {
        match self {
            Kind::Ticket => "the ticket has expired: its action has finished or was halted".into(),
            Kind::Sink => "the sink has expired: its callback has returned".into(),
            Kind::Context => "the context is not that of the callback now running here".into(),
            _ => format!("the {} has been freed", self.name()),
        }
    }

    #[cold]
    fn busy(self) -> Error {
        let hint = match self {
            Kind::Manager => "; a node reaches its own agent through its context",
            _ => "",
        };
        let place = "by a call further up the stack or on another thread";
        Error::new(BT_ERROR_BUSY, format!("the {} is in use, {place}{hint}", self.name()))
    }
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Slot<T> {
    /// The handle that names it now, or 0. It changes only under the write lock.
    handle: AtomicU64,
    object: RwLock<Option<Box<T>>>,
}

pub(crate) struct Table<T> {
    kind: Kind,
    /// Slots never move and are never freed, so finding one takes no lock.
    slots: boxcar::Vec<Slot<T>>,
    /// The next handles of the slots that are empty.
    vacant: Mutex<Vec<bt_handle>>,
}

/// A lock on a slot that has an object.
pub(crate) struct Locked<G>(G);

pub(crate) type Shared<T> = Locked<RwLockReadGuard<'static, Option<Box<T>>>>;
pub(crate) type Exclusive<T> = Locked<RwLockWriteGuard<'static, Option<Box<T>>>>;

const IS_FILLED: &str = "a slot with a handle has an object";

impl<T, G: Deref<Target = Option<Box<T>>>> Deref for Locked<G> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_deref().expect(IS_FILLED)
    }
}

impl<T, G: DerefMut<Target = Option<Box<T>>>> DerefMut for Locked<G> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.as_deref_mut().expect(IS_FILLED)
    }
}

impl<T: 'static> Table<T> {
    pub const fn new(kind: Kind) -> Self {
        Table { kind, slots: boxcar::Vec::new(), vacant: Mutex::new(Vec::new()) }
    }

    pub fn insert(&self, object: T) -> bt_handle {
        let reused = lock(&self.vacant).pop();
        let handle = reused.unwrap_or_else(|| {
            let index = self.slots.push(Slot { handle: 0.into(), object: None.into() });
            self.kind.first_handle() | u64::from(u32::try_from(index).expect("too many handles"))
        });
        let slot = &self.slots[handle as u32 as usize];
        let mut place = slot.object.write().unwrap_or_else(PoisonError::into_inner);
        *place = Some(Box::new(object));
        slot.handle.store(handle, Ordering::Release);
        handle
    }

    #[inline]
    fn slot(&self, handle: bt_handle) -> Result<&Slot<T>> {
        let slot = self.slots.get(handle as u32 as usize);
        let slot = slot.filter(|slot| handle != 0 && slot.handle.load(Ordering::Acquire) == handle);
        slot.ok_or_else(|| self.kind.reject(handle))
    }

    #[inline]
    fn lock<G>(
        &'static self,
        handle: bt_handle,
        lock: impl FnOnce(&'static RwLock<Option<Box<T>>>) -> TryLockResult<G>,
    ) -> Result<Locked<G>> {
        let guard = match lock(&self.slot(handle)?.object) {
            Ok(guard) => guard,
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => return Err(self.kind.busy()),
        };
        // Another thread may have freed it meanwhile.
        self.slot(handle).map(|_| Locked(guard))
    }

    pub fn contains(&self, handle: bt_handle) -> bool {
        self.slot(handle).is_ok()
    }

    #[inline]
    pub fn read(&'static self, handle: bt_handle) -> Result<Shared<T>> {
        self.lock(handle, RwLock::try_read)
    }

    #[inline]
    pub fn write(&'static self, handle: bt_handle) -> Result<Exclusive<T>> {
        self.lock(handle, RwLock::try_write)
    }

    /// Waits for the lock. It is for the kinds whose locks are never held across a callback.
    pub fn wait(&'static self, handle: bt_handle) -> Result<Exclusive<T>> {
        self.lock(handle, |object| Ok(object.write()?))
    }

    /// Returns the object, to be dropped once the lock is released: a drop may call the game.
    pub fn remove(&self, handle: bt_handle, mut locked: Exclusive<T>) -> T {
        let object = locked.0.take().expect(IS_FILLED);
        self.slots[handle as u32 as usize].handle.store(0, Ordering::Release);
        drop(locked);
        // A slot that has run out of generations is retired.
        let next = handle + GENERATION;
        lock(&self.vacant).extend((Kind::of(next) == Some(self.kind)).then_some(next));
        *object
    }

    fn free(&'static self, handle: bt_handle) -> Result {
        drop(self.remove(handle, self.write(handle)?));
        Ok(())
    }
}

/// Frees a library, a tree, a variable, a manager, a checkpoint or an editor. 0 is ignored.
///
/// They may be freed in any order: agents keep the trees and node types that they use. Freeing
/// a manager calls no node's `end`, so stop its agents first if they must clean up.
///
/// Ownership: ends the caller's.
/// Threads: any, while no other call uses the handle.
#[unsafe(no_mangle)]
pub extern "C" fn bt_free(handle: bt_handle) -> bt_result {
    boundary(|| match Kind::of(handle) {
        _ if handle == 0 => Ok(()),
        Some(Kind::Library) => library::LIBRARIES.free(handle),
        Some(Kind::Tree) => library::TREES.free(handle),
        Some(Kind::Variable) => agent::VARIABLES.free(handle),
        Some(Kind::Manager) => manager::MANAGERS.free(handle),
        Some(Kind::Checkpoint) => saving::CHECKPOINTS.free(handle),
        Some(Kind::Editor) => editor::EDITORS.free(handle),
        Some(kind) => {
            let message = format!("a {} belongs to the library, and is not freed", kind.name());
            Err(Error::new(BT_ERROR_FOREIGN, message))
        }
        None => Err(Error::new(BT_ERROR_FOREIGN, format!("{handle:#x} is not a handle"))),
    })
}
