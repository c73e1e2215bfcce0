//! Conversions between [`Value`] and plain JSON.

use std::any::type_name;
use std::fmt;

use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use super::summary::TooLarge;
use super::{Entity, Repr, Value};
use crate::base::data::DataError;

/// A float represents every integer up to here exactly.
pub(super) const MAX_EXACT: f64 = (1_u64 << 53) as f64;

impl Value {
    /// Converts this value to JSON. A game object becomes the string `"<object>"`.
    pub fn to_serde(&self) -> serde_json::Value {
        match &self.0 {
            Repr::Null => serde_json::Value::Null,
            Repr::Bool(flag) => (*flag).into(),
            Repr::Number(number) if number.fract() == 0.0 && number.abs() <= MAX_EXACT => {
                (*number as i64).into()
            }
            Repr::Number(number) => (*number).into(),
            Repr::Entity(entity) => entity.to_bits().into(),
            Repr::Text(text) => (**text).into(),
            Repr::List(list) => list.iter().map(Value::to_serde).collect(),
            Repr::Object(object) if object.is::<TooLarge>() => "<too large>".into(),
            Repr::Object(_) => "<object>".into(),
            Repr::Map(_) | Repr::Vec2(_) | Repr::Vec3(_) => {
                let members = self.members().into_iter().flatten();
                members.map(|(name, member)| (name.to_string(), member.to_serde())).collect()
            }
        }
    }
}

impl From<&serde_json::Value> for Value {
    fn from(json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Value::NULL,
            Json::Bool(flag) => (*flag).into(),
            Json::Number(number) => number.as_f64().into(),
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => items.iter().collect(),
            Json::Object(members) => {
                Value::map(members.iter().map(|(k, v)| (k.as_str(), v.into())))
            }
        }
    }
}

impl From<serde_json::Value> for Value {
    fn from(json: serde_json::Value) -> Self {
        Value::from(&json)
    }
}

/// Works with self-describing formats, such as JSON. Snapshots also work with other formats.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Repr::Null => serializer.serialize_unit(),
            Repr::Bool(flag) => flag.serialize(serializer),
            Repr::Number(number) => number.serialize(serializer),
            // Only this crate's own serializers need the newtype. RON would read it back as a list.
            Repr::Entity(entity) if type_name::<S::Error>() == type_name::<DataError>() => {
                entity.serialize(serializer)
            }
            Repr::Entity(entity) => entity.to_bits().serialize(serializer),
            Repr::Vec2(vector) => vector.serialize(serializer),
            Repr::Vec3(vector) => vector.serialize(serializer),
            Repr::Text(text) => text.serialize(serializer),
            Repr::List(list) => list.serialize(serializer),
            Repr::Map(map) => serializer.collect_map(map.iter().map(|(key, member)| (key, member))),
            Repr::Object(object) if object.is::<TooLarge>() => {
                Err(ser::Error::custom("a value is too large or too deep to be saved"))
            }
            Repr::Object(_) => Err(ser::Error::custom("a game object cannot be saved")),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::NULL)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::NULL)
    }

    fn visit_some<D: Deserializer<'de>>(self, inner: D) -> Result<Value, D::Error> {
        Value::deserialize(inner)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    // An entity is the only newtype that a value writes.
    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<Value, D::Error> {
        u64::deserialize(inner).map(|bits| Entity::from_bits(bits).into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element::<Value>().transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Value, A::Error> {
        let members = std::iter::from_fn(|| members.next_entry::<String, Value>().transpose());
        members.collect::<Result<Vec<_>, _>>().map(Value::map)
    }
}
