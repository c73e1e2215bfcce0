//! A JSON parser that records the location of each value, and accepts comments and trailing commas.
//!
//! Trees, scenarios and queries are all read through this module, so they accept the same
//! variations and report errors in the same way.

mod build;
mod parse;
mod print;
mod reader;
mod share;
mod stub;

pub(crate) use build::{Object, object};
pub use reader::{Members, Reader};
use share::Sharing;

use crate::base::diagnostic::{Source, Span};
use crate::{Entity, Value, ValueType};

/// A JSON value with its location in a file. Objects preserve the order of their keys. Equality
/// ignores locations.
///
/// `{}` prints it on one line, and `{:#}` indented.
///
/// # Examples
/// ```
/// use bt_core::diagnostic::Source;
/// use bt_core::json::Json;
/// use bt_core::{Diagnostics, Limits};
///
/// let source = Source::new("guard.json", r#"{ "speed": 2.5, /* m/s */ }"#);
/// let json = Json::parse(&source, &Limits::default(), &mut Diagnostics::new()).unwrap();
/// let speed = json.get("speed").unwrap();
/// assert_eq!(speed.to_number(), Some(2.5));
/// assert_eq!(&source.text()[speed.span.range()], "2.5");
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Json {
    /// The value.
    pub kind: JsonKind,
    /// The location of the value.
    pub span: Span,
}

/// The six kinds of JSON value.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum JsonKind {
    /// `null`
    #[default]
    Null,
    /// `true` or `false`
    Bool(bool),
    /// A finite number. Integers keep all 64 bits.
    Number(serde_json::Number),
    /// A string.
    Text(String),
    /// An array.
    List(Vec<Json>),
    /// An object.
    Object(Vec<Member>),
}

/// One key of an object, with its value.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Member {
    /// The key.
    pub key: String,
    /// The location of the key.
    pub key_span: Span,
    /// The value.
    pub value: Json,
}

impl Member {
    /// Creates a member. The key gets the same span as the value.
    pub fn new(key: impl Into<String>, value: impl Into<Json>) -> Member {
        let value = value.into();
        Member { key: key.into(), key_span: value.span, value }
    }

    pub(crate) fn weight(&self) -> usize {
        self.key.len() + self.value.weight()
    }
}

impl Json {
    /// Returns the same value with its span set to `span`.
    pub fn at(self, span: Span) -> Json {
        Json { span, ..self }
    }

    /// Returns the value for exactly this key, or `None` if the key is missing or this is not an
    /// object.
    pub fn get(&self, key: &str) -> Option<&Json> {
        self.as_object()?.iter().find(|member| member.key == key).map(|member| &member.value)
    }

    /// Returns the value for exactly this key, unless it is missing, null or empty.
    pub(crate) fn filled(&self, key: &str) -> Option<&Json> {
        self.get(key).filter(|value| !value.is_blank())
    }

    /// Returns `true` if this is null.
    pub fn is_null(&self) -> bool {
        matches!(self.kind, JsonKind::Null)
    }

    /// Returns `true` if this is null, a string of only whitespace, an empty array or an empty
    /// object. Files use all of these to mean "absent".
    pub fn is_blank(&self) -> bool {
        match &self.kind {
            JsonKind::Null => true,
            JsonKind::Text(text) => text.trim().is_empty(),
            JsonKind::List(items) => items.is_empty(),
            JsonKind::Object(members) => members.is_empty(),
            JsonKind::Bool(_) | JsonKind::Number(_) => false,
        }
    }

    /// Returns the text, if this is a string.
    pub fn as_str(&self) -> Option<&str> {
        if let JsonKind::Text(text) = &self.kind { Some(text) } else { None }
    }

    /// Returns the items, if this is an array.
    pub fn as_list(&self) -> Option<&[Json]> {
        if let JsonKind::List(items) = &self.kind { Some(items) } else { None }
    }

    /// Returns the members, if this is an object.
    pub fn as_object(&self) -> Option<&[Member]> {
        if let JsonKind::Object(members) = &self.kind { Some(members) } else { None }
    }

    /// Returns the value as a finite number. Also accepts a string such as `"0.5"`.
    pub fn to_number(&self) -> Option<f64> {
        match &self.kind {
            JsonKind::Number(number) => number.as_f64(),
            JsonKind::Text(text) => text.trim().parse().ok().filter(|n: &f64| n.is_finite()),
            _ => None,
        }
    }

    /// Returns the value as a non-negative integer, with all 64 bits. Also accepts `2.0` and `"2"`.
    pub fn to_u64(&self) -> Option<u64> {
        let exact = match &self.kind {
            JsonKind::Number(number) => number.as_u64(),
            JsonKind::Text(text) => text.trim().parse().ok(),
            _ => None,
        };
        exact.or_else(|| Entity::from_number(self.to_number()?).map(Entity::to_bits))
    }

    /// Returns the value as a boolean. Also accepts a string such as `"true"`.
    pub fn to_bool(&self) -> Option<bool> {
        match &self.kind {
            JsonKind::Bool(flag) => Some(*flag),
            JsonKind::Text(text) => text.trim().to_ascii_lowercase().parse().ok(),
            _ => None,
        }
    }

    /// Returns the nesting depth of arrays and objects. A scalar has depth 0.
    pub fn depth(&self) -> usize {
        match &self.kind {
            JsonKind::List(items) => 1 + items.iter().map(Json::depth).max().unwrap_or(0),
            JsonKind::Object(members) => {
                1 + members.iter().map(|m| m.value.depth()).max().unwrap_or(0)
            }
            _ => 0,
        }
    }

    /// Returns the number of values in this one. Every 32 bytes of a string count as one more.
    pub(crate) fn value_count(&self) -> usize {
        if let Some(count) = self.stubbed_count() {
            return count;
        }
        let of_member = |member: &Member| member.key.len() / 32 + member.value.value_count();
        1 + match &self.kind {
            JsonKind::Text(text) => text.len() / 32,
            JsonKind::List(items) => items.iter().map(Json::value_count).sum(),
            JsonKind::Object(members) => members.iter().map(of_member).sum(),
            _ => 0,
        }
    }

    /// Returns the approximate size of a copy in bytes.
    pub(crate) fn weight(&self) -> usize {
        size_of::<Member>()
            + match &self.kind {
                JsonKind::Text(text) => text.len(),
                JsonKind::List(items) => items.iter().map(Json::weight).sum(),
                JsonKind::Object(members) => members.iter().map(Member::weight).sum(),
                _ => 0,
            }
    }

    /// Converts this to a [`Value`].
    pub fn to_value(&self) -> Value {
        Sharing::within(self, None).value(self)
    }

    /// Like [`Json::to_value`], for a literal in `source` that may contain [stubs](stub).
    pub(crate) fn to_value_in(&self, source: &Source) -> Value {
        Sharing::within(self, Some(source.text())).value(self)
    }

    /// Converts this to a [`Value`] for a variable of the given type. Unlike [`Json::to_value`], it
    /// keeps all 64 bits of an entity.
    pub fn to_value_as(&self, value_type: ValueType) -> Value {
        let bits = self.to_u64().filter(|_| value_type == ValueType::Entity);
        bits.map_or_else(|| self.to_value(), |bits| Entity::from_bits(bits).into())
    }

    /// Converts this to a `serde_json` value, without locations.
    pub fn to_serde(&self) -> serde_json::Value {
        match &self.kind {
            JsonKind::Null => serde_json::Value::Null,
            JsonKind::Bool(flag) => (*flag).into(),
            JsonKind::Number(number) => number.clone().into(),
            JsonKind::Text(text) => text.as_str().into(),
            JsonKind::List(items) => items.iter().map(Json::to_serde).collect(),
            JsonKind::Object(members) => {
                members.iter().map(|m| (m.key.clone(), m.value.to_serde())).collect()
            }
        }
    }
}

impl PartialEq for Json {
    fn eq(&self, other: &Json) -> bool {
        self.kind == other.kind
    }
}

impl PartialEq for Member {
    fn eq(&self, other: &Member) -> bool {
        self.key == other.key && self.value == other.value
    }
}

impl From<JsonKind> for Json {
    fn from(kind: JsonKind) -> Json {
        Json { kind, span: Span::NONE }
    }
}

impl From<&serde_json::Value> for Json {
    fn from(json: &serde_json::Value) -> Json {
        use serde_json::Value as Plain;
        Json::from(match json {
            Plain::Null => JsonKind::Null,
            Plain::Bool(flag) => JsonKind::Bool(*flag),
            Plain::Number(number) => JsonKind::Number(number.clone()),
            Plain::String(text) => JsonKind::Text(text.clone()),
            Plain::Array(items) => JsonKind::List(items.iter().map(Json::from).collect()),
            Plain::Object(members) => JsonKind::Object(
                members.iter().map(|(key, value)| Member::new(key, value)).collect(),
            ),
        })
    }
}

impl<T: Into<Json>> From<Vec<T>> for Json {
    fn from(items: Vec<T>) -> Json {
        JsonKind::List(items.into_iter().map(Into::into).collect()).into()
    }
}

impl From<serde_json::Value> for Json {
    fn from(json: serde_json::Value) -> Json {
        Json::from(&json)
    }
}

impl Json {
    /// Avoids [`Value::to_serde`], where even the smallest object takes over half a kilobyte.
    fn of_value(value: &Value) -> Json {
        let member =
            |(key, value): &(crate::Text, Value)| Member::new(&**key, Json::of_value(value));
        match (value.as_list(), value.members()) {
            (Some(items), _) => JsonKind::List(items.iter().map(Json::of_value).collect()).into(),
            (_, Some(members)) => JsonKind::Object(members.iter().map(member).collect()).into(),
            _ => value.to_serde().into(),
        }
    }
}

impl Json {
    /// JSON has no NaN, so it becomes a string, which a number field rejects. Null would count as
    /// absent.
    pub(crate) fn of_checked_value(value: Value) -> Json {
        if value.is_finite() { Json::of_value(&value) } else { value.to_string().into() }
    }
}

macro_rules! from_value {
    ($($rust:ty),+) => {$(
        impl From<$rust> for Json {
            fn from(value: $rust) -> Json {
                Json::of_checked_value(value.into())
            }
        }
    )+};
}

from_value!(bool, i32, u32, f32, f64, &str, String, std::time::Duration);

impl From<i64> for Json {
    fn from(number: i64) -> Self {
        JsonKind::Number(number.into()).into()
    }
}

impl From<usize> for Json {
    fn from(number: usize) -> Self {
        JsonKind::Number(number.into()).into()
    }
}
from_value!(Value, crate::Entity, crate::Vec2, crate::Vec3);
