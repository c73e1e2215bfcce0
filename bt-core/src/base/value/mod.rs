//! The values of blackboard variables.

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

/// The value of a blackboard variable: any JSON value, a vector, an entity, or a game object in an
/// `Arc`.
///
/// Create one with `From`, and read it with [`Value::to`]. Cloning never allocates.
///
/// A list or an object can be up to 1,000 levels deep and 128 MiB large, counting 16 bytes for each
/// value plus the length of its strings. The contents of a larger one are replaced with
/// `<too large>`, and no variable accepts it.
///
/// # Examples
/// ```
/// use bt_core::Value;
///
/// let scores = Value::from(vec![3, 5]);
/// assert_eq!(scores.to::<Vec<u32>>(), Some(vec![3, 5]));
/// assert_eq!(scores.to_string(), "[3,5]");
/// ```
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
    /// Sorted by name. Even the smallest `BTreeMap` would take half a kilobyte.
    Map(Parts<(Text, Value)>),
    Object(Arc<dyn Any + Send + Sync>),
}

impl Value {
    /// The null value.
    pub const NULL: Value = Value(Repr::Null);

    /// Creates an object from named members. If the members are exactly the numbers `x` and `y`, or
    /// `x`, `y` and `z`, creates a vector instead.
    ///
    /// # Examples
    /// ```
    /// use bt_core::{Value, Vec2};
    ///
    /// let item = Value::map([("name", "sword".into()), ("damage", 7.into())]);
    /// assert_eq!(item.member("damage"), Some(Value::from(7)));
    ///
    /// let point = Value::map([("x", 1.into()), ("y", 2.into())]);
    /// assert_eq!(point.to(), Some(Vec2::new(1.0, 2.0)));
    /// ```
    pub fn map<K: Into<Text>>(members: impl IntoIterator<Item = (K, Value)>) -> Value {
        let map: BTreeMap<Text, Value> = members.into_iter().map(|(k, v)| (k.into(), v)).collect();
        let axis = |name: &str| map.get(name).and_then(Value::as_number);
        match (map.len(), axis("x"), axis("y"), axis("z")) {
            (2, Some(x), Some(y), _) => Vec2::new(x, y).into(),
            (3, Some(x), Some(y), Some(z)) => Vec3::new(x, y, z).into(),
            _ => Value(Repr::Map(map.into_iter().collect())),
        }
    }

    /// Converts this value to a `T`, or returns `None` if it has a different type.
    ///
    /// # Examples
    /// ```
    /// let value = bt_core::Value::from(2.5);
    /// assert_eq!(value.to::<f64>(), Some(2.5));
    /// assert_eq!(value.to::<bool>(), None);
    /// ```
    #[inline]
    pub fn to<T: FromValue>(&self) -> Option<T> {
        T::from_value(self)
    }

    /// Returns `true` if this is null.
    #[inline]
    pub fn is_null(&self) -> bool {
        matches!(self.0, Repr::Null)
    }

    /// Returns the text, if this is a string.
    pub fn as_str(&self) -> Option<&str> {
        if let Repr::Text(text) = &self.0 { Some(text) } else { None }
    }

    /// Returns the items, if this is a list.
    pub fn as_list(&self) -> Option<&[Value]> {
        if let Repr::List(list) = &self.0 { Some(list) } else { None }
    }

    #[inline]
    pub(crate) fn as_number(&self) -> Option<f64> {
        if let Repr::Number(number) = self.0 { Some(number) } else { None }
    }

    /// Returns a member of an object, or a component of a vector.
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

    /// Returns the members of an object or a vector, sorted by name.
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

    /// Returns the type of this value. For null, that is [`ValueType::Any`].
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

    /// Returns whether this value is or contains an entity that passes `test`.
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

    /// Returns a copy with each entity replaced by the result of `map`. `None` becomes null.
    ///
    /// # Examples
    /// ```
    /// use bt_core::{Entity, Value};
    ///
    /// let (alive, despawned) = (Entity::from_bits(1), Entity::from_bits(2));
    /// let squad = Value::from(vec![alive, despawned]);
    /// let squad = squad.map_entities(&mut |entity| (entity == alive).then_some(entity));
    /// assert_eq!(squad.to_string(), "[1,null]");
    /// ```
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

    /// Describes the value for a message, as in "a string (`"far"`)".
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
    /// Writes recursively, since [`Value::to_serde`] needs far more memory for many small objects.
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
