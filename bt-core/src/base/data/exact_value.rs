//! Stores a value, or its absence, as [`Data`], for `#[serde(with = …)]`.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::Value;
use crate::base::data::Data;

pub(crate) fn serialize<S: Serializer>(value: &Option<Value>, to: S) -> Result<S::Ok, S::Error> {
    value.as_ref().map(Data::of).transpose().map_err(ser::Error::custom)?.serialize(to)
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Value>, D::Error> {
    let value = Option::<Data>::deserialize(from)?.map(|data| data.read()).transpose();
    value.map_err(|error| {
        de::Error::custom(format_args!("the snapshot has a damaged value: {error}"))
    })
}
