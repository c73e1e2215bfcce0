//! Conversions between [`Value`] and Rust types.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use super::{Entity, List, Repr, Text, Value, ValueType, Vec2, Vec3};

/// A type that can be read from a blackboard variable. `#[node_data]` implements it for your own
/// types.
///
/// Numbers are stored as 64-bit floats. Reading one as an integer type rounds it down and clamps it
/// to that type's range. An integer that a float cannot represent exactly, which happens above
/// 2^53, cannot be written.
///
/// # Examples
/// ```
/// use bt_core::Value;
///
/// assert_eq!(Value::from(2.9).to::<i32>(), Some(2));
/// assert_eq!(Value::from(300).to::<u8>(), Some(255));
/// ```
#[diagnostic::on_unimplemented(
    message = "a variable cannot hold a `{Self}`",
    note = "put `#[node_data]` on your own enum or struct, or hold it as `Arc<{Self}>`",
    note = "`#[node_data]` adds no conversion to an enum whose crate already implements `Field`, `FromValue` or `From<…> for Value` for that name"
)]
pub trait FromValue: Sized {
    /// The type of a variable that stores `Self`.
    const TYPE: ValueType;

    /// What kind of enum it is.
    #[doc(hidden)]
    const SHAPE: Shape = Shape::Other;

    /// Converts a value, or returns `None` if it has the wrong type.
    fn from_value(value: &Value) -> Option<Self>;
}

/// Each option's name and then its aliases, with the option's index.
pub type Spellings = &'static [(&'static str, usize)];

/// The kind of enum, as recorded by `#[node_data]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Not a `#[node_data]` enum.
    Other,
    /// No variant has data.
    Options(Spellings),
    /// Some of its variants hold data.
    Variants,
}

impl Shape {
    pub(crate) const fn options(self) -> Spellings {
        if let Shape::Options(spellings) = self { spellings } else { &[] }
    }

    /// Returns whether a value that failed to convert means "none" rather than a type error. That
    /// includes a variant whose entity was despawned and replaced with null.
    pub(crate) fn is_nothing(self, value: &Value) -> bool {
        value.is_null()
            || (self == Shape::Variants && value.summary().is_within_limits() && has_null(value))
    }
}

fn has_null(value: &Value) -> bool {
    match &value.0 {
        Repr::List(items) => items.iter().any(has_null),
        Repr::Map(members) => members.iter().any(|(_, member)| has_null(member)),
        _ => value.is_null(),
    }
}

impl FromValue for Value {
    const TYPE: ValueType = ValueType::Any;
    #[inline]
    fn from_value(value: &Value) -> Option<Self> {
        Some(value.clone())
    }
}

macro_rules! wrapped {
    ($($rust:ty => $variant:ident as $value_type:ident $(, or $other:pat => $convert:expr)?;)+) => {$(
        impl From<$rust> for Value {
            #[inline]
            fn from(inner: $rust) -> Self {
                Value(Repr::$variant(inner))
            }
        }

        impl FromValue for $rust {
            const TYPE: ValueType = ValueType::$value_type;
            #[inline]
            fn from_value(value: &Value) -> Option<Self> {
                match &value.0 {
                    Repr::$variant(inner) => Some(Clone::clone(inner)),
                    $($other => $convert,)?
                    _ => None,
                }
            }
        }
    )+};
}

wrapped! {
    bool => Bool as Boolean;
    f64 => Number as Number;
    Text => Text as String;
    List => List as Array;
    Entity => Entity as Entity, or Repr::Number(number) => Entity::from_number(*number);
    Vec2 => Vec2 as Vector2, or Repr::List(list) => axes(list).map(Vec2::from);
    Vec3 => Vec3 as Vector3, or Repr::List(list) => axes(list).map(Vec3::from);
}

fn axes<const N: usize>(list: &[Value]) -> Option<[f64; N]> {
    let list: &[Value; N] = list.try_into().ok()?;
    let mut axes = [0.0; N];
    for (axis, item) in axes.iter_mut().zip(list) {
        *axis = item.as_number()?;
    }
    Some(axes)
}

macro_rules! numbers {
    ($round:expr => $($rust:ty),+) => {$(
        impl From<$rust> for Value {
            #[inline]
            fn from(number: $rust) -> Self {
                // A rounded id would be a different id. No variable accepts NaN, so the write is
                // rejected.
                let is_exact = number as f64 as $rust == number;
                Value(Repr::Number(if is_exact { number as f64 } else { f64::NAN }))
            }
        }

        impl FromValue for $rust {
            const TYPE: ValueType = ValueType::Number;
            #[inline]
            fn from_value(value: &Value) -> Option<Self> {
                value.as_number().map(|number| $round(number) as $rust)
            }
        }
    )+};
}

numbers!(f64::floor => i8, i16, i32, i64, isize);
// `as` alone rounds these down, and `floor` is a call on most targets.
numbers!(std::convert::identity => u8, u16, u32, u64, usize);
numbers!(|number: f64| number.clamp(f32::MIN.into(), f32::MAX.into()) => f32);

/// Converts to a number of seconds.
impl From<Duration> for Value {
    #[inline]
    fn from(time: Duration) -> Self {
        time.as_secs_f64().into()
    }
}

/// Reads a number of seconds, clamped to the range of `Duration`.
impl FromValue for Duration {
    const TYPE: ValueType = ValueType::Number;
    #[inline]
    fn from_value(value: &Value) -> Option<Self> {
        Some(Duration::try_from_secs_f64(value.as_number()?.max(0.0)).unwrap_or(Duration::MAX))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Text::from(text).into()
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Text::from(text).into()
    }
}

impl FromValue for String {
    const TYPE: ValueType = ValueType::String;
    fn from_value(value: &Value) -> Option<Self> {
        value.as_str().map(String::from)
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    #[inline]
    fn from(option: Option<T>) -> Self {
        option.map_or(Value::NULL, Into::into)
    }
}

impl<T: FromValue> FromValue for Option<T> {
    const TYPE: ValueType = T::TYPE;
    const SHAPE: Shape = T::SHAPE;
    fn from_value(value: &Value) -> Option<Self> {
        if value.is_null() {
            return Some(None);
        }
        T::from_value(value).map(Some).or_else(|| T::SHAPE.is_nothing(value).then_some(None))
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        List::from_iter(items).into()
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        items.into_iter().collect()
    }
}

impl<T: FromValue> FromValue for Vec<T> {
    const TYPE: ValueType = ValueType::Array;
    fn from_value(value: &Value) -> Option<Self> {
        value.as_list()?.iter().map(T::from_value).collect()
    }
}

/// Wraps a game object. It equals only itself, and cannot be saved in a snapshot.
impl<T: Any + Send + Sync> From<Arc<T>> for Value {
    fn from(object: Arc<T>) -> Self {
        Value(Repr::Object(object))
    }
}

impl<T: Any + Send + Sync> FromValue for Arc<T> {
    const TYPE: ValueType = ValueType::Object;
    fn from_value(value: &Value) -> Option<Self> {
        if let Repr::Object(object) = &value.0 { object.clone().downcast().ok() } else { None }
    }
}
