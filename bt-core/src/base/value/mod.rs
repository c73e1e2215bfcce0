//! What a variable can hold.

mod collections;
mod compare;
mod convert;
mod entity;
mod handles;
mod serde;
mod summary;
mod value_type;
mod vector;

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

pub use collections::MapKey;
pub(crate) use collections::for_each_tuple;
pub use compare::Comparison;
pub use convert::{FromValue, Shape, Spellings};
pub use entity::Entity;
pub use handles::{List, Text};
pub(crate) use summary::{Parts, Summary};
pub use value_type::ValueType;
pub use vector::{Vec2, Vec3};

/// The value of a variable: anything JSON can say, a vector, an entity, or a game's own object.
///
/// Make one with `From`, and read it with [`Value::to`]. A clone never allocates.
///
/// A list or an object may have 1,000 levels and 128 MiB, at 16 bytes a value plus its text. In one
/// that is built past that, `<too large>` replaces the contents, and no variable accepts it.
#[derive(Clone, Default)]
pub struct Value(pub(crate) Repr);

#[derive(Clone, Default)]
pub(crate) enum Repr {
    #[default]
    Null,
    Bool(bool),
    Number(f64),
    Entity(Entity),
    Vec2(Vec2),
    Vec3(Vec3),
    Text(Text),
    List(List),
    /// In order of name. A `BTreeMap` would take half a kilobyte for the smallest.
    Map(Parts<(Text, Value)>),
    Object(Arc<dyn Any + Send + Sync>),
}

impl Value {
    /// The value that means "nothing".
    pub const NULL: Value = Value(Repr::Null);

    /// An object of named members. One of exactly the numbers `x`, `y` and perhaps `z` is a vector.
    pub fn map<K: Into<Text>>(members: impl IntoIterator<Item = (K, Value)>) -> Value {
        let map: BTreeMap<Text, Value> = members.into_iter().map(|(k, v)| (k.into(), v)).collect();
        let axis = |name: &str| map.get(name).and_then(Value::as_number);
        match (map.len(), axis("x"), axis("y"), axis("z")) {
            (2, Some(x), Some(y), _) => Vec2::new(x, y).into(),
            (3, Some(x), Some(y), Some(z)) => Vec3::new(x, y, z).into(),
            _ => Value(Repr::Map(map.into_iter().collect())),
        }
    }

    /// This value as a `T`, or `None` if it is of another type.
    #[inline]
    pub fn to<T: FromValue>(&self) -> Option<T> {
        T::from_value(self)
    }

    /// Whether this is null.
    #[inline]
    pub fn is_null(&self) -> bool {
        matches!(self.0, Repr::Null)
    }

    /// The text, if this is a string.
    pub fn as_str(&self) -> Option<&str> {
        if let Repr::Text(text) = &self.0 { Some(text) } else { None }
    }

    /// The items, if this is a list.
    pub fn as_list(&self) -> Option<&[Value]> {
        if let Repr::List(list) = &self.0 { Some(list) } else { None }
    }

    #[inline]
    pub(crate) fn as_number(&self) -> Option<f64> {
        if let Repr::Number(number) = self.0 { Some(number) } else { None }
    }

    /// A member of an object, or an axis of a vector.
    pub fn member(&self, name: &str) -> Option<Value> {
        match (&self.0, name) {
            (Repr::Map(map), _) => {
                map.binary_search_by(|(key, _)| (**key).cmp(name)).ok().map(|at| map[at].1.clone())
            }
            (Repr::Vec2(Vec2 { x, .. }) | Repr::Vec3(Vec3 { x, .. }), "x") => Some((*x).into()),
            (Repr::Vec2(Vec2 { y, .. }) | Repr::Vec3(Vec3 { y, .. }), "y") => Some((*y).into()),
            (Repr::Vec3(Vec3 { z, .. }), "z") => Some((*z).into()),
            _ => None,
        }
    }

    /// The members of an object or a vector, in order of name.
    pub fn members(&self) -> Option<Vec<(Text, Value)>> {
        let axis = |name: &str| Some((name.into(), self.member(name)?));
        match &self.0 {
            Repr::Map(map) => Some(map.to_vec()),
            Repr::Vec2(_) | Repr::Vec3(_) => {
                Some(["x", "y", "z"].into_iter().filter_map(axis).collect())
            }
            _ => None,
        }
    }

    /// The type of this value. That of null is [`ValueType::Any`].
    pub fn value_type(&self) -> ValueType {
        match self.0 {
            Repr::Null => ValueType::Any,
            Repr::Bool(_) => ValueType::Boolean,
            Repr::Number(_) => ValueType::Number,
            Repr::Entity(_) => ValueType::Entity,
            Repr::Vec2(_) => ValueType::Vector2,
            Repr::Vec3(_) => ValueType::Vector3,
            Repr::Text(_) => ValueType::String,
            Repr::List(_) => ValueType::Array,
            Repr::Map(_) | Repr::Object(_) => ValueType::Object,
        }
    }

    #[inline]
    pub(crate) fn summary(&self) -> Summary {
        Summary::of(self)
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.summary().is_finite()
    }

    pub(crate) fn holds_entities(value: Option<&Value>) -> bool {
        value.is_some_and(|value| value.summary().has_entity())
    }

    /// Whether an entity for which `test` holds is this value or inside it.
    pub(crate) fn has_entity(&self, test: impl Fn(Entity) -> bool) -> bool {
        fn any(value: &Value, test: &impl Fn(Entity) -> bool) -> bool {
            match &value.0 {
                Repr::Entity(entity) => test(*entity),
                _ if !value.summary().has_entity() => false,
                Repr::List(list) => list.iter().any(|item| any(item, test)),
                Repr::Map(map) => map.iter().any(|(_, member)| any(member, test)),
                _ => false,
            }
        }
        any(self, &test)
    }

    /// A copy with each entity replaced by what `map` gives for it, or by null.
    pub fn map_entities(&self, map: &mut impl FnMut(Entity) -> Option<Entity>) -> Value {
        match &self.0 {
            Repr::Entity(entity) => map(*entity).into(),
            _ if !self.summary().has_entity() => self.clone(),
            Repr::List(list) => list.iter().map(|item| item.map_entities(map)).collect(),
            Repr::Map(members) => {
                Value::map(members.iter().map(|(k, v)| (k.clone(), v.map_entities(map))))
            }
            _ => self.clone(),
        }
    }

    /// Names the value in a message: "a string (`"far"`)".
    pub(crate) fn describe(&self) -> String {
        if self.is_null() {
            return "null".into();
        }
        format!(
            "{} ({})",
            self.value_type().with_article(),
            crate::base::names::printable(&self.to_string(), 40)
        )
    }
}

/// Compact JSON, with whole numbers written without a fraction.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Repr::Number(number) if !number.is_finite() => write!(f, "{number}"),
            _ => self.write_json(f),
        }
    }
}

impl Value {
    /// Part by part, since [`Value::to_serde`] of many small objects takes many times their memory.
    fn write_json(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |index| if index == 0 { "" } else { "," };
        match &self.0 {
            Repr::List(items) => {
                f.write_str("[")?;
                for (index, item) in items.iter().enumerate() {
                    f.write_str(comma(index))?;
                    item.write_json(f)?;
                }
                f.write_str("]")
            }
            Repr::Map(members) => {
                f.write_str("{")?;
                for (index, (name, member)) in members.iter().enumerate() {
                    write!(f, "{}{}:", comma(index), serde_json::Value::from(&**name))?;
                    member.write_json(f)?;
                }
                f.write_str("}")
            }
            _ => write!(f, "{}", self.to_serde()),
        }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Repr::Entity(entity) => entity.fmt(f),
            _ => fmt::Display::fmt(self, f),
        }
    }
}
