//! One call of a node's callback, and how the functions that take its context find it.

use std::any::Any;
use std::cell::Cell;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU64, Ordering};

use bt_core::{Context, NodeError, NodeResult, Transient};

use super::bt_status;
use super::fields::Fields;
use super::frames::{Frame, Frames};
use super::numbers::Numbers;
use super::ticket::Ticket;
use crate::error::{BT_ERROR_VALUE, Error, Result, Success, bt_result};
use crate::handles::{Kind, bt_handle};
use crate::value::{Arena, bt_entity, bt_value};

/// A node's way to its own agent, for the length of one callback and on that callback's thread. It
/// is stale inside any callback of a child, or of another manager, that this one causes.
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
    /// The last call, whose callback may use its context until it returns. It is `None` while a function
    /// is using it, so that no callback which that function causes can reach the same agent.
    current: Cell<Option<NonNull<Frame>>>,
    last_context: Cell<bt_context>,
    /// That of the manager in use. The editor's threads have none.
    pub world: Cell<Option<*mut c_void>>,
    pub(super) frames: Frames,
}

thread_local! {
    pub(crate) static THREAD: Thread = const {
        Thread { current: Cell::new(None), last_context: Cell::new(0), world: Cell::new(None), frames: Frames::new() }
    };
}

/// Each thread counts its contexts from another start, so that one cannot pass for another's.
const CONTEXTS_OF_A_THREAD: u64 = 1 << 44;
const THREAD_STARTS: u64 = 1 << 11;

/// The world and the call that a thread was in, if a callback has called into another manager.
pub(crate) struct Outer {
    world: Option<*mut c_void>,
    frame: Option<NonNull<Frame>>,
}

impl Thread {
    /// Sets the world, for work in which nodes may be called. Returns what [`Thread::leave`] restores.
    pub fn enter(&self, world: *mut c_void) -> Outer {
        static THREADS: AtomicU64 = AtomicU64::new(0);
        if self.last_context.get() == 0 {
            let start = THREADS.fetch_add(1, Ordering::Relaxed) % THREAD_STARTS;
            self.last_context.set(Kind::Context.first_handle() + start * CONTEXTS_OF_A_THREAD);
        }
        // SAFETY: the last call's frame is live, since only a later call can replace it.
        let frame = self.current.take().filter(|frame| !unsafe { Frame::is_idle(*frame) });
        Outer { world: self.world.replace(Some(world)), frame }
    }

    pub fn leave(&self, outer: &Outer) {
        self.world.set(outer.world);
        self.current.set(outer.frame);
    }
}

/// What a callback may do.
#[derive(Clone, Copy)]
pub(super) enum Access {
    Read,
    Write,
    /// That of an action's tick, which may be finished later.
    Defer(NonNull<Transient<Ticket>>),
}

enum Failure {
    Error(NodeError),
    /// It goes on once the callback has returned, since it cannot pass through C.
    Panic(Box<dyn Any + Send>),
}

/// The library's side of a call. Its pointers are valid only during [`Call::run`].
pub(super) struct Call<'c> {
    pub lent: Lent<'c>,
    fields: NonNull<Fields>,
    numbers: Numbers,
    pub arena: Arena,
    failure: Option<Box<Failure>>,
    /// Whether the callback has used its context. If not, the two fields above are empty.
    was_used: bool,
}

/// A node's context, and what its callback may do with it.
#[derive(Clone, Copy)]
pub(super) struct Lent<'c> {
    /// It is written through only if `access` allows that.
    context: NonNull<Context<'c>>,
    pub access: Access,
}

impl<'c> Lent<'c> {
    #[inline(always)]
    pub fn reading(context: &'c Context) -> Self {
        Lent { context: NonNull::from(context).cast(), access: Access::Read }
    }

    #[inline(always)]
    pub fn writing(context: &'c mut Context, access: Access) -> Self {
        Lent { context: NonNull::from(context).cast(), access }
    }

    #[inline(always)]
    pub fn context(&self) -> &Context<'c> {
        // SAFETY: it is borrowed for `'c`, and a `Call` uses its copy only during `run`.
        unsafe { self.context.as_ref() }
    }

    /// Returns `None` if the callback may only read.
    #[inline(always)]
    fn context_mut(&mut self) -> Option<&mut Context<'c>> {
        match self.access {
            Access::Read => None,
            // SAFETY: only `writing` gives another access, and it borrows the context mutably.
            _ => Some(unsafe { self.context.as_mut() }),
        }
    }

    /// Writes the numbers that the callback has changed.
    #[inline(always)]
    fn store(&mut self, numbers: &Numbers) -> NodeResult<()> {
        match self.context_mut() {
            Some(context) => numbers.batch.write(context),
            None if numbers.batch.has_changed() => Err(NodeError::new(READ_ONLY)),
            None => Ok(()),
        }
    }
}

impl<'c> Call<'c> {
    pub fn idle(fields: &Fields, numbers: Numbers) -> Self {
        Call {
            lent: Lent { context: NonNull::dangling(), access: Access::Read },
            fields: fields.into(),
            numbers,
            arena: Arena::default(),
            failure: None,
            was_used: false,
        }
    }

    /// Calls the game with a new context, and then writes the numbers that it has changed.
    ///
    /// # Safety
    ///
    /// `frame` must be idle, and of this thread. Its fields must be live, and of the context's node.
    #[inline(always)]
    pub unsafe fn run<R>(
        frame: NonNull<Frame>,
        thread: &Thread,
        mut lent: Lent,
        callback: impl FnOnce(bt_context) -> R,
    ) -> NodeResult<R> {
        let handle = thread.last_context.get() + 1;
        thread.last_context.set(handle);
        thread.current.set(Some(frame));
        // SAFETY: nothing else uses these until the callback does, and that is between the borrows.
        let (held, before) = unsafe { Frame::parts(frame) };
        (*held, before.lent) = (handle, Lent { context: lent.context.cast(), access: lent.access });
        before.numbers.batch.read(lent.context());

        let result = callback(handle);

        // SAFETY: as above.
        let (held, after) = unsafe { Frame::parts(frame) };
        *held = 0;
        if after.was_used {
            return after.finish().map(|()| result);
        }
        lent.store(&after.numbers).map(|()| result)
    }

    /// Ends a call whose callback has used its context.
    #[cold]
    #[inline(never)]
    fn finish(&mut self) -> NodeResult<()> {
        (self.was_used, self.arena) = (false, Arena::default());
        let (failure, stored) = (self.failure.take(), self.lent.store(&self.numbers));
        failure.map_or(stored, |failure| Err(failure.into_error()))
    }

    /// Writes the numbers that the callback has assigned so far, so that a function sees them.
    #[inline(never)]
    fn sync_numbers(&mut self) -> Result {
        if !self.numbers.batch.has_changed() {
            return Ok(());
        }
        let stored = self.lent.store(&self.numbers);
        self.numbers.batch.read(self.context());
        stored.map_err(|error| Error::new(BT_ERROR_VALUE, error))
    }

    #[inline(always)]
    pub fn fields(&self) -> &'c Fields {
        // SAFETY: a call is used only during `run`, when they are live.
        unsafe { self.fields.as_ref() }
    }

    #[inline(always)]
    pub fn context(&self) -> &Context<'c> {
        self.lent.context()
    }

    /// The context together with the arena, for a result that borrows from neither.
    #[inline(always)]
    pub fn context_and_arena(&mut self) -> (&Context<'c>, &mut Arena) {
        (self.lent.context(), &mut self.arena)
    }

    #[inline(always)]
    pub fn context_mut(&mut self) -> Result<&mut Context<'c>> {
        self.lent.context_mut().ok_or_else(|| Error::argument(READ_ONLY))
    }

    /// Does work that may write variables, and then updates the callback's numbers.
    pub fn change_variables<R>(&mut self, work: impl FnOnce(&mut Context) -> R) -> Result<R> {
        let result = work(self.context_mut()?);
        self.numbers.batch.read(self.context());
        Ok(result)
    }

    pub fn child(&self, index: u32) -> Result<usize> {
        let index =
            Some(index as usize).filter(|index| *index < self.context().child_count()).ok_or(index);
        index.map_err(|index| Error::argument(format!("the node has no child at index {index}")))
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
        self.failure = Some(Box::new(Failure::Panic(payload)));
        code
    }
}

const READ_ONLY: &str = "a condition and `allows` must change nothing";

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
    // SAFETY: the current frame is live.
    let is_its_own = |frame: &NonNull<Frame>| unsafe { (*frame.as_ptr()).handle } == context;
    let Some(frame) = current.get().filter(|frame| context != 0 && is_its_own(frame)) else {
        return reject(context);
    };
    current.set(None);
    // SAFETY: its callback is waiting for this function, and no other is using it.
    let call = unsafe { &mut (*frame.as_ptr()).call };
    call.was_used = true;
    let code =
        match catch_unwind(AssertUnwindSafe(|| call.sync_numbers().and_then(|()| body(call)))) {
            Ok(Ok(success)) => success.code(),
            Ok(Err(error)) => call.reject(error),
            Err(payload) => call.keep_panic(payload),
        };
    current.set(Some(frame));
    code
}
