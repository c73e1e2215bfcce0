//! One call of a node's callback, and how the functions that take its context find it.

use std::any::Any;
use std::cell::Cell;
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::{NonNull, null_mut};
use std::sync::atomic::{AtomicU64, Ordering};

use bt_core::{Context, NodeError, NodeResult, Transient};

use super::bt_status;
use super::fields::Fields;
use super::numbers::Numbers;
use super::ticket::Ticket;
use crate::error::{Error, Result, Success, bt_result};
use crate::handles::{Kind, bt_handle};
use crate::value::{Arena, bt_entity, bt_value};

/// A node's way to its own agent, for the length of one callback and on that callback's thread.
///
/// If a call with a valid context fails, the node has a fault with that message: it fails,
/// whatever it returns. So a node need not check each result.
pub type bt_context = bt_handle;

/// What a node's callback is given. It lasts until the callback returns.
#[repr(C)]
pub struct bt_call {
    /// The size of the library's struct.
    pub size: u32,
    /// 1 in the first `tick` of a run.
    pub is_start: i32,
    /// In `end`: `BT_SUCCESS`, `BT_FAILURE` or `BT_HALTED`. Otherwise, and in a service, it is
    /// `BT_NO_STATUS`.
    pub ending: bt_status,
    /// The number of enabled children.
    pub child_count: u32,
    /// The agent's entity.
    pub entity: bt_entity,
    /// The seconds that this tick covers. They do not include time spent asleep, or the rest of a
    /// service's interval.
    pub dt: f64,
    /// The agent's clock, in seconds.
    pub time: f64,
    /// The values of the fields, in the order of `meta`, with bindings and expressions evaluated.
    /// A field that names a variable is `BT_UNSET`: use `numbers` or `bt_get`. An optional field
    /// that a tree leaves out is `BT_NULL`.
    pub fields: *const bt_value,
    /// For each field that names a variable and `holds` a number, the address of that number. It
    /// is NaN while the variable has no number. Assign to it to write a field that has `writes`.
    /// This is much quicker than `bt_get` and `bt_set`, and can be mixed with them. The address is
    /// NULL for any other field, and for one that a tree leaves out.
    pub numbers: *const *mut f64,
    /// The node's state for this agent, or NULL if the type has none.
    pub state: *mut c_void,
    /// The manager's `world`.
    pub world: *mut c_void,
    /// The node type's `user`.
    pub user: *mut c_void,
    /// What `prepare` stored for this node, or NULL.
    pub node: *mut c_void,
}

pub(crate) struct Thread {
    /// The callback that may use its context now. It is null while a function is using it, so
    /// that no callback which that function causes can reach the same agent.
    current: Cell<*mut Call<'static>>,
    last_context: Cell<bt_context>,
    /// That of the manager in use. The editor's threads have none.
    pub world: Cell<Option<*mut c_void>>,
}

thread_local! {
    pub(crate) static THREAD: Thread = const {
        Thread { current: Cell::new(null_mut()), last_context: Cell::new(0), world: Cell::new(None) }
    };
}

/// Each thread counts its contexts from another start, so that one cannot pass for another's.
const CONTEXTS_OF_A_THREAD: u64 = 1 << 44;
const THREAD_STARTS: u64 = 1 << 11;

impl Thread {
    /// Sets the world, and returns the one before.
    pub fn enter(&self, world: *mut c_void) -> Option<*mut c_void> {
        static THREADS: AtomicU64 = AtomicU64::new(0);
        if self.last_context.get() == 0 {
            let start = THREADS.fetch_add(1, Ordering::Relaxed) % THREAD_STARTS;
            self.last_context.set(Kind::Context.first_handle() + start * CONTEXTS_OF_A_THREAD);
        }
        self.world.replace(Some(world))
    }
}

/// What a callback may do.
pub(super) enum Access<'c> {
    Read,
    Write,
    /// That of an action's tick, which may be finished later.
    Defer(&'c mut Transient<Ticket>),
}

enum Failure {
    Error(NodeError),
    /// It goes on once the callback has returned, since it cannot pass through C.
    Panic(Box<dyn Any + Send>),
}

pub(super) struct Call<'c> {
    handle: bt_context,
    /// It is written through only if `access` allows that.
    context: NonNull<Context<'c>>,
    pub access: Access<'c>,
    pub fields: &'c Fields,
    pub numbers: Numbers<'c>,
    pub arena: Arena,
    /// `run` always takes it, and a drop would cost a call.
    failure: ManuallyDrop<Option<Box<Failure>>>,
}

impl<'c> Call<'c> {
    #[inline(always)]
    pub fn reading(context: &'c Context, fields: &'c Fields) -> Self {
        Call::new(NonNull::from(context).cast(), Access::Read, fields)
    }

    #[inline(always)]
    pub fn writing(context: &'c mut Context, access: Access<'c>, fields: &'c Fields) -> Self {
        Call::new(NonNull::from(context).cast(), access, fields)
    }

    #[inline(always)]
    fn new(context: NonNull<Context<'c>>, access: Access<'c>, fields: &'c Fields) -> Self {
        let (numbers, arena) = (Numbers::NONE, Arena::default());
        Call {
            handle: 0,
            context,
            access,
            fields,
            numbers,
            arena,
            failure: ManuallyDrop::new(None),
        }
    }

    #[inline(always)]
    pub fn context(&self) -> &Context<'c> {
        // SAFETY: it is borrowed for `'c`.
        unsafe { self.context.as_ref() }
    }

    /// The context together with the arena, for a result that borrows from neither.
    #[inline(always)]
    pub fn context_and_arena(&mut self) -> (&Context<'c>, &mut Arena) {
        // SAFETY: it is borrowed for `'c`.
        (unsafe { self.context.as_ref() }, &mut self.arena)
    }

    #[inline(always)]
    pub fn context_mut(&mut self) -> Result<&mut Context<'c>> {
        if matches!(self.access, Access::Read) {
            return Err(Error::argument("a condition and `allows` must change nothing"));
        }
        // SAFETY: only `writing` gives another access, and it borrows the context mutably.
        Ok(unsafe { self.context.as_mut() })
    }

    /// Does work that may write variables, and then updates the callback's numbers.
    pub fn change_variables<R>(&mut self, work: impl FnOnce(&mut Context) -> R) -> Result<R> {
        let result = work(self.context_mut()?);
        self.numbers.load(self.context());
        Ok(result)
    }

    pub fn child(&self, index: u32) -> Result<usize> {
        let index =
            Some(index as usize).filter(|index| *index < self.context().child_count()).ok_or(index);
        index.map_err(|index| Error::argument(format!("the node has no child at index {index}")))
    }

    /// Calls the game, with this as the current call.
    #[inline(always)]
    pub fn run<R>(&mut self, thread: &Thread, call: impl FnOnce(bt_context) -> R) -> NodeResult<R> {
        let handle = thread.last_context.get() + 1;
        thread.last_context.set(handle);
        self.handle = handle;
        let outer = thread.current.replace(std::ptr::from_mut(self).cast());
        let result = call(handle);
        thread.current.set(outer);
        if let Err(error) = self.numbers.store(self) {
            self.reject(error);
        }
        self.failure.take().map_or(Ok(result), |failure| Err(failure.into_error()))
    }

    pub fn fail(&mut self, error: NodeError) {
        self.failure.get_or_insert_with(|| Box::new(Failure::Error(error)));
    }

    pub fn has_panicked(&self) -> bool {
        matches!(self.failure.as_deref(), Some(Failure::Panic(_)))
    }

    #[cold]
    #[inline(never)]
    fn reject(&mut self, error: Error) -> bt_result {
        self.fail(NodeError::new(error.message()));
        error.publish()
    }

    #[cold]
    #[inline(never)]
    fn keep_panic(&mut self, payload: Box<dyn Any + Send>) -> bt_result {
        let code = Error::of_panic(&*payload).publish();
        *self.failure = Some(Box::new(Failure::Panic(payload)));
        code
    }
}

impl Failure {
    #[cold]
    #[inline(never)]
    #[expect(clippy::boxed_local, reason = "it keeps the unboxing off the hot path")]
    fn into_error(self: Box<Self>) -> NodeError {
        match *self {
            Failure::Error(error) => error,
            Failure::Panic(payload) => resume_unwind(payload),
        }
    }
}

#[cold]
#[inline(never)]
fn reject(context: bt_context) -> bt_result {
    Kind::Context.reject(context).publish()
}

/// Runs the body of an exported function that takes a context.
#[inline(always)]
pub(super) fn with_call<T: Success>(
    context: bt_context,
    body: impl FnOnce(&mut Call) -> Result<T>,
) -> bt_result {
    let thread = THREAD.with(std::ptr::from_ref);
    // SAFETY: the thread's storage has no destructor, so it outlives this call.
    let current = unsafe { &(*thread).current };
    let pointer = current.get();
    // SAFETY: a current call is waiting in `run`, and no other function is using it.
    let Some(call) = unsafe { pointer.as_mut() }.filter(|call| call.handle == context) else {
        return reject(context);
    };
    current.set(null_mut());
    let code =
        match catch_unwind(AssertUnwindSafe(|| call.numbers.store(call).and_then(|()| body(call))))
        {
            Ok(Ok(success)) => success.code(),
            Ok(Err(error)) => call.reject(error),
            Err(payload) => call.keep_panic(payload),
        };
    current.set(pointer);
    code
}
