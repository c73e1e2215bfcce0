//! Result codes, the last error's message, and the boundary that no panic crosses.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// `BT_OK`, `BT_NO_VALUE`, or a negative `BT_ERROR_*` code. Later releases may add error codes.
pub type bt_result = i32;

/// The call succeeded.
pub const BT_OK: bt_result = 0;
/// The call succeeded and had nothing to return: no event is waiting, or the variable is unset.
pub const BT_NO_VALUE: bt_result = 1;
/// A handle was 0, or a required pointer was NULL.
pub const BT_ERROR_NULL: bt_result = -1;
/// The handle was freed, the agent was removed, or the ticket or the context has expired.
pub const BT_ERROR_STALE: bt_result = -2;
/// The handle is of another kind, or belongs to another library or manager.
pub const BT_ERROR_FOREIGN: bt_result = -3;
/// The object is in use, by a call further up the stack or on another thread.
pub const BT_ERROR_BUSY: bt_result = -4;
/// A string was not UTF-8.
pub const BT_ERROR_UTF8: bt_result = -5;
/// An argument was out of range, a struct had a wrong `size`, or the call is not allowed here.
pub const BT_ERROR_ARGUMENT: bt_result = -6;
/// There is no such file, tree or variable.
pub const BT_ERROR_NOT_FOUND: bt_result = -7;
/// A tree, a project or a node's description has errors.
pub const BT_ERROR_LOAD: bt_result = -8;
/// The value does not fit the variable.
pub const BT_ERROR_VALUE: bt_result = -9;
/// The save is damaged, of another kind, too new, or needs a tree that is not loaded.
pub const BT_ERROR_SAVE: bt_result = -10;
/// One of the game's callbacks failed.
pub const BT_ERROR_CALLBACK: bt_result = -11;
/// The system rejected a request, such as one for a port.
pub const BT_ERROR_SYSTEM: bt_result = -12;
/// The library was built without the `editor` feature.
pub const BT_ERROR_UNSUPPORTED: bt_result = -13;
/// The library caught a bug of its own. Please report the message.
pub const BT_ERROR_PANIC: bt_result = -14;

/// Boxed, so that a result stays small on the paths that run in every tick.
pub(crate) struct Error(Box<(bt_result, String)>);

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

impl Error {
    #[cold]
    pub fn new(code: bt_result, message: impl Display) -> Error {
        Error(Box::new((code, message.to_string())))
    }

    #[cold]
    pub fn argument(message: impl Display) -> Error {
        Error::new(BT_ERROR_ARGUMENT, message)
    }

    pub fn code(&self) -> bt_result {
        self.0.0
    }

    pub fn message(&self) -> &str {
        &self.0.1
    }

    #[cold]
    pub fn of_panic(payload: &(dyn Any + Send)) -> Error {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| payload.downcast_ref::<&str>().copied());
        Error::new(BT_ERROR_PANIC, text.unwrap_or("a panic without a message"))
    }

    /// Makes this the thread's last error, and returns its code.
    #[cold]
    pub fn publish(&self) -> bt_result {
        let message = c_string(self.message());
        // A static object's destructor may call in after the thread's storage is gone.
        _ = LAST.try_with(|last| last.replace(message));
        self.code()
    }
}

thread_local! {
    static LAST: RefCell<CString> = RefCell::default();
}

/// A NUL inside the text would cut it short, so it is shown as an escape.
pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

/// What a function returns when it does not fail.
pub(crate) trait Success {
    fn code(self) -> bt_result;
}

impl Success for () {
    fn code(self) -> bt_result {
        BT_OK
    }
}

/// Whether there was a value.
impl Success for bool {
    fn code(self) -> bt_result {
        if self { BT_OK } else { BT_NO_VALUE }
    }
}

/// Runs the body of an exported function.
#[inline]
pub(crate) fn boundary<T: Success>(body: impl FnOnce() -> Result<T>) -> bt_result {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(success)) => success.code(),
        Ok(Err(error)) => error.publish(),
        Err(payload) => Error::of_panic(&*payload).publish(),
    }
}

/// Runs one of the game's callbacks that returns a result. Its message is the last error that it set.
pub(crate) fn callback(name: &str, call: impl FnOnce() -> bt_result) -> Result {
    let earlier = LAST.try_with(RefCell::take).unwrap_or_default();
    let code = call();
    let message = LAST.try_with(|last| last.replace(earlier)).unwrap_or_default();
    match (code, message.to_string_lossy()) {
        (0.., _) => Ok(()),
        (_, text) if text.is_empty() => Err(Error::new(code, format!("`{name}` returned {code}"))),
        (_, text) => Err(Error::new(code, text)),
    }
}

/// Returns the message of the last error on this thread, or "" if there was none. For a load it
/// is the text of all the diagnostics.
///
/// Ownership: the library's. It is valid until the next call that fails on this thread.
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn bt_last_error() -> *const c_char {
    LAST.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Sets the last error's message and returns `BT_ERROR_CALLBACK`. A callback that returns a
/// `bt_result` fails with `return bt_error("why");`.
///
/// Ownership: `message` is copied.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_error(message: *const c_char) -> bt_result {
    boundary(|| -> Result {
        let message = if message.is_null() { c"" } else { unsafe { CStr::from_ptr(message) } };
        Err(Error::new(BT_ERROR_CALLBACK, message.to_string_lossy()))
    })
}
