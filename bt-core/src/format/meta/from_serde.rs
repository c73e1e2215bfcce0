//! Converts a default value from serde's form to the form used in tree files.

use serde_json::{Map, Value as Plain};

use super::{FieldMeta, FieldType};
use crate::Value;
use crate::base::names;

impl FieldType {
    /// Returns `plain` in this type's canonical form. Anything that does not match is left for the
    /// loader to report.
    pub(crate) fn conform(&self, plain: Plain) -> Plain {
        match (self, plain) {
            (Self::Optional { item }, plain) => item.conform(plain),
            // A `Duration`.
            (Self::Number, Plain::Object(parts)) => {
                let part = |name| parts.get(name).and_then(Plain::as_f64);
                let seconds =
                    part("secs").zip(part("nanos")).map(|(secs, nanos)| secs + nanos / 1e9);
                seconds
                    .map_or_else(|| parts.clone().into(), |seconds| Value::from(seconds).to_serde())
            }
            // glam writes its types as lists.
            (Self::Vector2 | Self::Vector3, Plain::Array(axes)) => {
                ["x", "y", "z"].into_iter().zip(axes).collect()
            }
            (Self::Struct { fields }, Plain::Array(items)) => {
                fields.iter().map(|field| &*field.name).zip(items).collect()
            }
            (Self::List { item }, Plain::Array(items)) => {
                items.into_iter().map(|one| item.conform(one)).collect()
            }
            (Self::Tuple { items: types }, Plain::Array(items)) if types.len() == items.len() => {
                types.iter().zip(items).map(|(item, one)| item.conform(one)).collect()
            }
            (Self::Map { item }, Plain::Object(members)) => {
                members.into_iter().map(|(key, one)| (key, item.conform(one))).collect()
            }
            (Self::Struct { fields }, Plain::Object(members)) => conform_fields(fields, members),
            (Self::Variants { .. }, Plain::Object(members)) => {
                let conform = |(name, data): (String, Plain)| match self.variant_data(&name) {
                    Some(holds) => (name, holds.conform(data)),
                    None => (name, data),
                };
                members.into_iter().map(conform).collect()
            }
            (_, plain) => plain,
        }
    }
}

/// Serde spells the fields of a variant as Rust does.
fn conform_fields(fields: &[FieldMeta], members: Map<String, Plain>) -> Plain {
    let conform = |(key, member): (String, Plain)| match names::find(
        &key,
        fields.iter().map(|field| (&*field.name, field)),
    ) {
        Some(field) => (field.name.clone(), field.field_type.conform(member)),
        None => (key, member),
    };
    members.into_iter().map(conform).collect()
}
