//! A variable's value as it is stored beside a snapshot.

use std::collections::BTreeMap;

use bt_core::{Text, Value, ValueType};
use serde::{Deserialize, Serialize};

/// A value in a form that tells an entity from a number, in any format.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum StoredValue {
    Null,
    Boolean(bool),
    /// Its bits, since not every format reads back the float that it wrote.
    Number(u64),
    Entity(u64),
    String(Text),
    Array(Vec<StoredValue>),
    Object(BTreeMap<Text, StoredValue>),
}

impl StoredValue {
    /// `None` for a game's own object, which a snapshot leaves out too.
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
