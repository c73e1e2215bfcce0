//! Converts JSON to values, and deduplicates their small parts.
//!
//! A value takes about thirty times the bytes of a dense list's text. Such a list has few distinct
//! small items, so one copy of each is enough.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::{Json, JsonKind, stub};
use crate::{Text, Value};

/// A value with less source text than this is not worth deduplicating.
const MIN_TOTAL_BYTES: usize = 1 << 16;
const MAX_PART_BYTES: usize = 32;
const MAX_ENTRIES: usize = 1 << 16;

#[derive(Default)]
pub(super) struct Sharing<'j> {
    is_on: bool,
    /// The text of the file, if there may be stubs.
    text: Option<&'j str>,
    /// By hash.
    parts: HashMap<u64, (&'j Json, Value)>,
    keys: HashMap<&'j str, Text>,
}

impl<'j> Sharing<'j> {
    /// Creates a table for `whole` and its parts.
    pub fn within(whole: &Json, text: Option<&'j str>) -> Self {
        Sharing { is_on: whole.span.range().len() >= MIN_TOTAL_BYTES, text, ..Sharing::default() }
    }

    pub fn value(&mut self, json: &'j Json) -> Value {
        let allocates =
            matches!(json.kind, JsonKind::Text(_) | JsonKind::List(_) | JsonKind::Object(_));
        if !(self.is_on && allocates && (1..=MAX_PART_BYTES).contains(&json.span.range().len())) {
            return self.new_value(json);
        }
        let mut hasher = DefaultHasher::new();
        hash(json, &mut hasher);
        let hash = hasher.finish();
        if let Some((_, value)) = self.parts.get(&hash).filter(|(seen, _)| *seen == json) {
            return value.clone();
        }
        let value = self.new_value(json);
        if self.parts.len() < MAX_ENTRIES {
            self.parts.insert(hash, (json, value.clone()));
        }
        value
    }

    fn new_value(&mut self, json: &'j Json) -> Value {
        if json.is_stub()
            && let Some(text) = self.text.and_then(|text| text.get(json.span.range()))
        {
            return stub::value_of(text);
        }
        match &json.kind {
            JsonKind::Null => Value::NULL,
            JsonKind::Bool(flag) => (*flag).into(),
            JsonKind::Number(number) => number.as_f64().into(),
            JsonKind::Text(text) => text.as_str().into(),
            JsonKind::List(items) => items.iter().map(|item| self.value(item)).collect(),
            JsonKind::Object(members) => Value::map(
                members.iter().map(|member| (self.key(&member.key), self.value(&member.value))),
            ),
        }
    }

    fn key(&mut self, key: &'j str) -> Text {
        if self.is_on && self.keys.len() < MAX_ENTRIES {
            return self.keys.entry(key).or_insert_with(|| key.into()).clone();
        }
        self.keys.get(key).cloned().unwrap_or_else(|| key.into())
    }
}

fn hash(json: &Json, hasher: &mut DefaultHasher) {
    std::mem::discriminant(&json.kind).hash(hasher);
    match &json.kind {
        JsonKind::Null => {}
        JsonKind::Bool(flag) => flag.hash(hasher),
        // Hashed by its bits, so that 0 and -0 stay distinct.
        JsonKind::Number(number) => number.as_f64().map(f64::to_bits).hash(hasher),
        JsonKind::Text(text) => text.hash(hasher),
        JsonKind::List(items) => items.iter().for_each(|item| hash(item, hasher)),
        JsonKind::Object(members) => members.iter().for_each(|member| {
            member.key.hash(hasher);
            hash(&member.value, hasher);
        }),
    }
}
