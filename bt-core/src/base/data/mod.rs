//! Any serde value as a flat list of tokens, which every format can hold exactly.
//!
//! Tokens are self-describing, so a state can be read after its type has changed. They preserve a
//! float's bits and mark entities. The list is flat, so no format recurses to read it.

mod engine_entity;
pub(crate) mod exact_value;
mod float;
mod hasher;
mod read;
mod walk;

use std::fmt;

pub(crate) use float::Double;
use float::Single;
pub(crate) use hasher::StateHasher;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
pub(crate) use walk::{Sink, walk};

use crate::{Entity, Value};

/// Bounds the stack that writing or reading one value takes.
const MAX_LEVELS: usize = 128;

/// Binary formats store a variant's position, so new ones go at the end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Token<T = Box<str>> {
    Null,
    /// The next value is inside an `Option`.
    Some,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Int128(i128),
    Uint128(u128),
    Float(Double),
    Float32(Single),
    Text(T),
    Entity(u64),
    /// Items follow, up to `End`.
    List,
    /// Keys and values alternate, up to `End`. An enum variant with data is one such pair.
    Map,
    End,
    /// Whether a [`Transient`](crate::Transient) held something.
    Transient(bool),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Data(Vec<Token>);

impl Data {
    pub fn of(value: &impl Serialize) -> Result<Data, DataError> {
        let mut data = Data::default();
        walk(value, &mut data).map(|()| data)
    }

    /// Returns the error that [`Data::of`] would. For most values this needs no traversal.
    #[inline]
    pub fn check(value: &Value) -> Result<(), DataError> {
        let summary = value.summary();
        let is_plain = !summary.has_object() && usize::from(summary.levels) < MAX_LEVELS - 2;
        if is_plain { Ok(()) } else { Data::of(value).map(drop) }
    }

    pub fn read<T: DeserializeOwned>(&self) -> Result<T, DataError> {
        read::read(&self.0)
    }

    pub fn held_transient(&self) -> bool {
        self.0.contains(&Token::Transient(true))
    }

    /// Remaps entities. If `map` returns `None`, the entity becomes null, which an `Option` or a
    /// `Value` can read.
    pub fn map_entities(&mut self, map: &mut impl FnMut(Entity) -> Option<Entity>) {
        for token in std::mem::take(&mut self.0) {
            let Token::Entity(bits) = token else {
                self.0.push(token);
                continue;
            };
            let mapped = map(Entity::from_bits(bits));
            self.0.pop_if(|last| mapped.is_none() && *last == Token::Some);
            self.0.push(mapped.map_or(Token::Null, |entity| Token::Entity(entity.to_bits())));
        }
    }
}

impl Sink for Data {
    fn put(&mut self, token: Token<&str>) {
        self.0.push(match token {
            Token::Null => Token::Null,
            Token::Some => Token::Some,
            Token::Bool(flag) => Token::Bool(flag),
            Token::Int(number) => Token::Int(number),
            Token::Uint(number) => Token::Uint(number),
            Token::Int128(number) => Token::Int128(number),
            Token::Uint128(number) => Token::Uint128(number),
            Token::Float(number) => Token::Float(number),
            Token::Float32(number) => Token::Float32(number),
            Token::Text(text) => Token::Text(text.into()),
            Token::Entity(bits) => Token::Entity(bits),
            Token::List => Token::List,
            Token::Map => Token::Map,
            Token::End => Token::End,
            Token::Transient(is_held) => Token::Transient(is_held),
        });
    }
}

/// Returns whether a [`Transient`](crate::Transient) in `value` holds something. For most types
/// this compiles to `false`.
pub(crate) fn holds_transient(value: &impl Serialize) -> bool {
    struct Probe(bool);

    impl Sink for Probe {
        const SKIPS_FAILURES: bool = true;

        #[inline]
        fn put(&mut self, token: Token<&str>) {
            self.0 |= matches!(token, Token::Transient(true));
        }
    }

    let mut probe = Probe(false);
    _ = walk(value, &mut probe);
    probe.0
}

/// An error in converting a value to or from [`Data`].
#[derive(Debug, thiserror::Error)]
#[error("{}", crate::base::names::printable(.0, 200))]
pub(crate) struct DataError(String);

impl DataError {
    #[cold]
    fn too_deep() -> DataError {
        DataError(format!("it is nested more than {MAX_LEVELS} levels deep"))
    }
}

impl serde::ser::Error for DataError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        DataError(message.to_string())
    }
}

impl serde::de::Error for DataError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        DataError(message.to_string())
    }
}
