//! Checks the pointers that come from C. Each must be null or valid for as long as its result is used.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::NonNull;

use crate::error::{BT_ERROR_NULL, BT_ERROR_UTF8, Error, Result};

/// A larger `size` is surely one that was never set.
const MAX_STRUCT_SIZE: usize = 4096;

#[cold]
pub(crate) fn null(name: &str) -> Error {
    Error::new(BT_ERROR_NULL, format!("`{name}` is NULL"))
}

pub(crate) fn utf8<'a>(bytes: &'a [u8], name: &str) -> Result<&'a str> {
    str::from_utf8(bytes).map_err(|error| {
        let at = error.valid_up_to();
        Error::new(BT_ERROR_UTF8, format!("`{name}` is not UTF-8 at byte {at}"))
    })
}

pub(crate) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str> {
    if pointer.is_null() {
        return Err(null(name));
    }
    utf8(unsafe { CStr::from_ptr(pointer) }.to_bytes(), name)
}

/// Null is an empty slice if the count is 0.
pub(crate) unsafe fn slice<'a, T>(pointer: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if pointer.is_null() => Err(null(name)),
        _ if count > isize::MAX as usize / size_of::<T>() => {
            Err(Error::argument(format!("`{name}` cannot have a length of {count}")))
        }
        _ => Ok(unsafe { std::slice::from_raw_parts(pointer, count) }),
    }
}

pub(crate) unsafe fn bytes<'a>(data: *const c_void, size: usize) -> Result<&'a [u8]> {
    unsafe { slice(data.cast(), size, "data") }
}

/// Where a result goes. The memory need not be initialized.
pub(crate) struct Output<T>(NonNull<T>);

impl<T> Output<T> {
    /// The caller's memory is zeroed, so that it reads as nothing if the call fails.
    #[inline(always)]
    pub unsafe fn new(pointer: *mut T, name: &str) -> Result<Self> {
        unsafe { Output::optional(pointer) }.ok_or_else(|| null(name))
    }

    pub unsafe fn optional(pointer: *mut T) -> Option<Self> {
        let pointer = NonNull::new(pointer)?;
        unsafe { pointer.write_bytes(0, 1) };
        Some(Output(pointer))
    }

    /// For a struct that begins with its size. Fields of a later release are zeroed.
    pub unsafe fn sized(pointer: *mut T, name: &str) -> Result<Self> {
        let size = unsafe { checked_size(pointer, name) }?;
        unsafe {
            pointer.cast::<u32>().add(1).cast::<u8>().write_bytes(0, size - size_of::<u32>())
        };
        Ok(Output(NonNull::new(pointer).ok_or_else(|| null(name))?))
    }

    #[inline(always)]
    pub fn set(&self, value: T) {
        unsafe { self.0.write(value) }
    }

    /// Keeps the size that the caller stated.
    pub fn set_sized(&self, value: impl FnOnce(u32) -> T) {
        self.set(value(unsafe { self.0.cast::<u32>().read() }));
    }
}

/// A struct that grows must keep taking the size that it first had, and read the rest as zero.
unsafe fn checked_size<T>(pointer: *const T, name: &str) -> Result<usize> {
    if pointer.is_null() {
        return Err(null(name));
    }
    let size = unsafe { pointer.cast::<u32>().read() } as usize;
    if !(size_of::<T>()..=MAX_STRUCT_SIZE).contains(&size) {
        let wanted = size_of::<T>();
        let advice = format!("set it to the size of the struct, which is {wanted}");
        return Err(Error::argument(format!("`{name}->size` is {size}: {advice}")));
    }
    Ok(size)
}

/// Copies a struct that begins with its size. One from a later header is accepted unless it uses
/// a field that this release lacks.
pub(crate) unsafe fn sized<T: Copy>(pointer: *const T, name: &str) -> Result<T> {
    let size = unsafe { checked_size(pointer, name) }?;
    let newer = unsafe { slice(pointer.add(1).cast::<u8>(), size - size_of::<T>(), name) }?;
    if newer.iter().any(|byte| *byte != 0) {
        return Err(Error::argument(format!("`{name}` sets a field that this release lacks")));
    }
    Ok(unsafe { pointer.read() })
}

/// As [`sized`], with null for all zeros. `T` must be valid as zeros.
pub(crate) unsafe fn options<T: Copy>(pointer: *const T, name: &str) -> Result<T> {
    if pointer.is_null() {
        Ok(unsafe { std::mem::zeroed() })
    } else {
        unsafe { sized(pointer, name) }
    }
}

/// A pointer of the game's, and the callback that releases it once nothing can pass it any more.
pub(crate) struct UserData {
    pub pointer: *mut c_void,
    pub release: Option<unsafe extern "C" fn(*mut c_void)>,
}

// SAFETY: the pointer is only passed back to the game, on the threads that the header names.
unsafe impl Send for UserData {}
// SAFETY: as above.
unsafe impl Sync for UserData {}

impl Drop for UserData {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            unsafe { release(self.pointer) }
        }
    }
}
