//! The copies of a node's number variables that a callback reads and assigns.
//!
//! A call into the library for each access would cost more than the rest of the tick.

use std::mem::MaybeUninit;
use std::ptr::null_mut;

use bt_core::{Context, Key, Out};

use crate::error::{BT_ERROR_VALUE, Error, Result};
use crate::value::Arena;

/// A node with more fields than this has its copies in the arena.
const ON_STACK: usize = 8;

#[derive(Clone, Copy)]
#[repr(C)]
struct Number {
    /// What the callback has a pointer to.
    now: f64,
    loaded: f64,
}

struct NumberField {
    index: usize,
    /// The index of the first field that names this variable. Such fields share one copy.
    copy: usize,
    key: Key<f64>,
    /// That of any field that writes this variable.
    out: Option<Out<f64>>,
}

/// The fields of one node that name a number variable.
pub(super) struct NumberFields {
    fields: Vec<NumberField>,
    /// How many fields of any type the node has.
    total: usize,
}

/// Stack space for one call.
pub(super) struct Room {
    pointers: [*mut f64; ON_STACK],
    copies: MaybeUninit<[Number; ON_STACK]>,
}

/// One call's copies. C has pointers to them, so no reference to one is kept.
#[derive(Clone, Copy)]
pub(super) struct Numbers<'c> {
    fields: &'c [NumberField],
    copies: *mut Number,
}

impl Room {
    #[inline(always)]
    pub fn new() -> Room {
        Room { pointers: [null_mut(); ON_STACK], copies: MaybeUninit::uninit() }
    }
}

impl NumberFields {
    pub fn new(total: usize) -> NumberFields {
        NumberFields { fields: Vec::new(), total }
    }

    pub fn add(&mut self, index: usize, key: Key<f64>, out: Option<Out<f64>>) {
        assert!(index < self.total);
        let mut added = NumberField { index, copy: index, key, out };
        for alias in self.fields.iter_mut().filter(|field| field.key == key) {
            alias.out = alias.out.or(out);
            (added.copy, added.out) = (alias.copy, alias.out);
        }
        self.fields.push(added);
    }

    /// Copies the variables, and returns the copies with `bt_call`'s array of pointers to them.
    ///
    /// # Safety
    ///
    /// `room` and `arena` must outlive both results, and `room` must not be used meanwhile.
    #[inline(always)]
    pub unsafe fn lend(
        &self,
        context: &Context,
        room: &mut Room,
        arena: &mut Arena,
    ) -> (Numbers<'_>, *const *mut f64) {
        let (pointers, copies) = if self.total <= ON_STACK {
            (room.pointers.as_mut_ptr(), room.copies.as_mut_ptr().cast())
        } else {
            self.in_arena(arena)
        };
        for field in &self.fields {
            // SAFETY: both arrays have room for `total`, and `add` keeps the indexes below it.
            unsafe {
                let copy = copies.add(field.copy);
                copy.write(field.read(context));
                pointers.add(field.index).write(copy.cast());
            }
        }
        (Numbers { fields: &self.fields, copies }, pointers)
    }

    #[inline(never)]
    fn in_arena(&self, arena: &mut Arena) -> (*mut *mut f64, *mut Number) {
        let unset = Number { now: f64::NAN, loaded: f64::NAN };
        (arena.filled(self.total, null_mut()), arena.filled(self.total, unset))
    }
}

impl NumberField {
    #[inline(always)]
    fn read(&self, context: &Context) -> Number {
        let now = context.get(self.key).ok().flatten().unwrap_or(f64::NAN);
        Number { now, loaded: now }
    }

    #[inline(always)]
    fn write(&self, context: Result<&mut Context>, number: f64) -> Result {
        let (context, out) = (context?, self.out.ok_or_else(|| self.read_only())?);
        context.set(out, number).map_err(|error| Error::new(BT_ERROR_VALUE, error))
    }

    #[cold]
    #[inline(never)]
    fn read_only(&self) -> Error {
        let index = self.index;
        Error::argument(format!(
            "the number of the field at index {index} changed without `writes`"
        ))
    }
}

impl Numbers<'_> {
    pub const NONE: Numbers<'static> = Numbers { fields: &[], copies: null_mut() };

    /// Copies the variables again, after something else may have written them.
    pub fn load(self, context: &Context) {
        for field in self.fields {
            // SAFETY: `lend` made room for it, which its caller keeps.
            unsafe { self.copies.add(field.copy).write(field.read(context)) };
        }
    }

    /// Writes the numbers that the callback has changed.
    #[inline(always)]
    pub fn store(self, call: &mut super::call::Call) -> Result {
        for field in self.fields {
            // SAFETY: `lend` wrote it, and the callback is waiting or has returned.
            let copy = unsafe { &mut *self.copies.add(field.copy) };
            if copy.now.to_bits() != copy.loaded.to_bits() {
                copy.loaded = copy.now;
                field.write(call.context_mut(), copy.now)?;
            }
        }
        Ok(())
    }
}
