//! A cached summary of the contents of each list and object, so that checks need not traverse it.
//!
//! Values share their parts. A list that is appended to itself thirty times takes little memory but
//! represents a billion values, so a value over the limits is never built.

use std::ops::Deref;
use std::sync::Arc;

use super::{Repr, Value};
use crate::Text;

/// The maximum size of one value. A shared part counts each time it appears.
const MAX_BYTES: usize = 128 << 20;
/// Comparing, printing and dropping a value each recurse.
const MAX_LEVELS: u16 = 1000;
/// The size counted for each value, in addition to its text.
const ITEM_BYTES: usize = 16;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Summary {
    /// [`ITEM_BYTES`] for each value inside, and the length of all text. It saturates.
    pub bytes: u32,
    /// The nesting depth of lists and objects.
    pub levels: u16,
    flags: u8,
}

impl Summary {
    const ENTITY: u8 = 1;
    const NOT_FINITE: u8 = 1 << 1;
    const OBJECT: u8 = 1 << 2;

    #[inline]
    pub(super) fn of(value: &Value) -> Summary {
        let flagged = |flags| Summary { flags, ..Summary::default() };
        let finite = |is_finite| flagged(if is_finite { 0 } else { Summary::NOT_FINITE });
        match &value.0 {
            Repr::Null | Repr::Bool(_) => Summary::default(),
            Repr::Number(number) => finite(number.is_finite()),
            Repr::Vec2(vector) => finite(vector.is_finite()),
            Repr::Vec3(vector) => finite(vector.is_finite()),
            Repr::Entity(_) => flagged(Summary::ENTITY),
            Repr::Object(_) => flagged(Summary::OBJECT),
            Repr::Text(text) => Summary::default().plus_bytes(text.len()),
            Repr::List(list) => list.0.summary,
            Repr::Map(members) => members.summary,
        }
    }

    fn plus_bytes(self, bytes: usize) -> Summary {
        Summary { bytes: self.bytes.saturating_add(bytes.try_into().unwrap_or(u32::MAX)), ..self }
    }

    pub fn has_entity(self) -> bool {
        self.flags & Summary::ENTITY != 0
    }

    pub fn is_finite(self) -> bool {
        self.flags & Summary::NOT_FINITE == 0
    }

    /// Returns whether the value contains a game object.
    pub fn has_object(self) -> bool {
        self.flags & Summary::OBJECT != 0
    }

    #[inline]
    pub fn is_within_limits(self) -> bool {
        self.bytes as usize <= MAX_BYTES && self.levels <= MAX_LEVELS
    }

    /// Describes the limit that the value exceeds.
    pub fn excess(self) -> String {
        if self.levels > MAX_LEVELS {
            format!("nested more than {MAX_LEVELS} levels deep")
        } else {
            format!("larger than {} MiB", MAX_BYTES >> 20)
        }
    }
}

/// Replaces the contents of a list or an object that exceeds a limit.
pub(super) struct TooLarge;

/// An item of a list, or a member of an object.
pub(crate) trait Part {
    fn of(value: Value) -> Self;
    fn name_and_value(&self) -> (&str, &Value);
}

impl Part for Value {
    fn of(value: Value) -> Self {
        value
    }

    fn name_and_value(&self) -> (&str, &Value) {
        ("", self)
    }
}

impl Part for (Text, Value) {
    fn of(value: Value) -> Self {
        (Text::default(), value)
    }

    fn name_and_value(&self) -> (&str, &Value) {
        (&self.0, &self.1)
    }
}

/// The shared items of a list or members of an object. The summary fits beside the pointer in a [`Value`].
#[derive(Clone)]
pub(crate) struct Parts<T> {
    parts: Arc<[T]>,
    summary: Summary,
}

impl<T> Parts<T> {
    pub fn is_same(&self, other: &Parts<T>) -> bool {
        Arc::ptr_eq(&self.parts, &other.parts)
    }
}

impl<T> Default for Parts<T> {
    fn default() -> Self {
        Parts { parts: Arc::default(), summary: Summary { levels: 1, ..Summary::default() } }
    }
}

impl<T> Deref for Parts<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.parts
    }
}

impl<T: PartialEq> PartialEq for Parts<T> {
    fn eq(&self, other: &Self) -> bool {
        // NaN does not equal itself.
        (self.is_same(other) && self.summary.is_finite()) || self.parts == other.parts
    }
}

impl<T: Part> FromIterator<T> for Parts<T> {
    fn from_iter<I: IntoIterator<Item = T>>(parts: I) -> Self {
        let mut parts: Arc<[T]> = parts.into_iter().collect();
        let mut summary = Parts::<T>::default().summary;
        for (name, value) in parts.iter().map(T::name_and_value) {
            let inner = value.summary();
            summary = summary.plus_bytes(ITEM_BYTES + name.len()).plus_bytes(inner.bytes as usize);
            summary.levels = summary.levels.max(inner.levels.saturating_add(1));
            summary.flags |= inner.flags;
        }
        if !summary.is_within_limits() {
            // The summary stays over the limit, so writing this value or one that contains it is
            // rejected.
            summary.flags = Summary::OBJECT;
            parts = Arc::new([T::of(Value(Repr::Object(Arc::new(TooLarge))))]);
        }
        Parts { parts, summary }
    }
}
