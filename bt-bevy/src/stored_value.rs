//! The serialized form of a value that is stored outside a snapshot.

use std::collections::BTreeMap;

use bt_core::{Text, Value, ValueType};
use serde::{Deserialize, Serialize};

/// A tagged value, so that every format can distinguish an entity from a number.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum StoredValue {
    Null,
    Boolean(bool),
    /// Stored as bits, since some formats do not round-trip floats.
    Number(u64),
    Entity(u64),
    String(Text),
    Array(Vec<StoredValue>),
    Object(BTreeMap<Text, StoredValue>),
}

impl StoredValue {
    /// Returns `None` for a game's own object, which snapshots also omit.
    pub fn of(value: &Value) -> Option<StoredValue> {
        Some(match value.value_type() {
            _ if value.is_null() => StoredValue::Null,
            ValueType::Boolean => StoredValue::Boolean(value.to()?),
            ValueType::Number => StoredValue::Number(value.to::<f64>()?.to_bits()),
            ValueType::Entity => StoredValue::Entity(value.to::<bt_core::Entity>()?.to_bits()),
            ValueType::String => StoredValue::String(value.to()?),
            ValueType::Array => {
                StoredValue::Array(value.as_list()?.iter().map(Self::of).collect::<Option<_>>()?)
            }
            _ => {
                let member = |(name, value)| Some((name, Self::of(&value)?));
                StoredValue::Object(
                    value.members()?.into_iter().map(member).collect::<Option<_>>()?,
                )
            }
        })
    }
}

impl From<StoredValue> for Value {
    fn from(stored: StoredValue) -> Value {
        match stored {
            StoredValue::Null => Value::NULL,
            StoredValue::Boolean(flag) => flag.into(),
            StoredValue::Number(bits) => f64::from_bits(bits).into(),
            StoredValue::Entity(bits) => bt_core::Entity::from_bits(bits).into(),
            StoredValue::String(text) => text.into(),
            StoredValue::Array(items) => items.into(),
            StoredValue::Object(members) => {
                Value::map(members.into_iter().map(|(name, member)| (name, member.into())))
            }
        }
    }
}
