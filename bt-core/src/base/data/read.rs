//! Deserializes a value from tokens, which may be malformed.

use serde::de::{self, DeserializeOwned, DeserializeSeed, Error, IntoDeserializer, Visitor};
use serde::{Deserialize, Deserializer};

use super::{DataError, MAX_LEVELS, Token};

pub(super) fn read<T: DeserializeOwned>(tokens: &[Token]) -> Result<T, DataError> {
    let mut reader = Reader { tokens, depth: 0 };
    let value = T::deserialize(&mut reader)?;
    if reader.tokens.is_empty() { Ok(value) } else { Err(too_much()) }
}

fn too_much() -> DataError {
    DataError::custom("it has more data than its type can hold")
}

struct Reader<'t> {
    tokens: &'t [Token],
    depth: usize,
}

type Read<T> = Result<T, DataError>;

impl<'t> Reader<'t> {
    fn next(&mut self) -> Read<&'t Token> {
        self.tokens.split_off_first().ok_or_else(|| DataError::custom("it ends too early"))
    }

    fn is_at(&self, token: &Token) -> bool {
        self.tokens.first() == Some(token)
    }

    fn skip(&mut self, token: &Token) -> bool {
        self.is_at(token) && self.next().is_ok()
    }

    fn deeper<T>(&mut self, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        // Reading an empty list or a variant takes one more level than writing it.
        if self.depth > MAX_LEVELS + 1 {
            return Err(DataError::too_deep());
        }
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }

    fn up_to_end<T>(&mut self, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        let value = self.deeper(read)?;
        if self.skip(&Token::End) { Ok(value) } else { Err(too_much()) }
    }

    fn item<T: DeserializeSeed<'t>>(&mut self, seed: T) -> Read<Option<T::Value>> {
        if self.is_at(&Token::End) { Ok(None) } else { seed.deserialize(self).map(Some) }
    }
}

impl<'t> Deserializer<'t> for &mut Reader<'t> {
    type Error = DataError;

    fn deserialize_any<V: Visitor<'t>>(self, visitor: V) -> Read<V::Value> {
        match self.next()? {
            Token::Null => visitor.visit_unit(),
            Token::Some => self.deeper(|reader| visitor.visit_some(reader)),
            Token::Bool(flag) | Token::Transient(flag) => visitor.visit_bool(*flag),
            Token::Int(number) => visitor.visit_i64(*number),
            Token::Uint(number) => visitor.visit_u64(*number),
            Token::Int128(number) => visitor.visit_i128(*number),
            Token::Uint128(number) => visitor.visit_u128(*number),
            Token::Float(number) => visitor.visit_f64(number.0),
            Token::Float32(number) => visitor.visit_f32(number.0),
            Token::Text(text) => visitor.visit_borrowed_str(text),
            Token::Entity(bits) => visitor.visit_newtype_struct(bits.into_deserializer()),
            Token::List => self.up_to_end(|reader| visitor.visit_seq(reader)),
            Token::Map => self.up_to_end(|reader| visitor.visit_map(reader)),
            Token::End => Err(DataError::custom("a value is missing")),
        }
    }

    /// Also accepts a value that was saved before its type became an `Option`.
    fn deserialize_option<V: Visitor<'t>>(self, visitor: V) -> Read<V::Value> {
        if self.skip(&Token::Null) {
            return visitor.visit_none();
        }
        self.skip(&Token::Some);
        self.deeper(|reader| visitor.visit_some(reader))
    }

    fn deserialize_newtype_struct<V: Visitor<'t>>(self, name: &str, visitor: V) -> Read<V::Value> {
        if name == "BtCoreEntity" && matches!(self.tokens.first(), Some(Token::Entity(_))) {
            return self.deserialize_any(visitor);
        }
        if name == "BtCoreEntity" && self.is_at(&Token::Null) {
            return Err(DataError::custom("it has a despawned entity that is not in an `Option`"));
        }
        self.deeper(|reader| visitor.visit_newtype_struct(reader))
    }

    /// An engine's own entity type reads a bare number.
    fn deserialize_u64<V: Visitor<'t>>(self, visitor: V) -> Read<V::Value> {
        let Some(Token::Entity(bits)) = self.tokens.first() else {
            return self.deserialize_any(visitor);
        };
        self.next()?;
        visitor.visit_u64(*bits)
    }

    fn deserialize_enum<V: Visitor<'t>>(self, _: &str, _: &[&str], visitor: V) -> Read<V::Value> {
        match self.next()? {
            Token::Text(variant) => visitor.visit_enum((**variant).into_deserializer()),
            Token::Map => self.up_to_end(|reader| visitor.visit_enum(reader)),
            _ => Err(DataError::custom("it is not an enum variant")),
        }
    }

    fn deserialize_bytes<V: Visitor<'t>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_byte_buf(Vec::deserialize(self)?)
    }

    fn deserialize_byte_buf<V: Visitor<'t>>(self, visitor: V) -> Read<V::Value> {
        self.deserialize_bytes(visitor)
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'t>>
        bool i8 i16 i32 i64 i128 u8 u16 u32 u128 f32 f64 char str string unit unit_struct seq
        tuple tuple_struct map struct identifier ignored_any
    }
}

impl<'t> de::SeqAccess<'t> for Reader<'t> {
    type Error = DataError;

    fn next_element_seed<T: DeserializeSeed<'t>>(&mut self, seed: T) -> Read<Option<T::Value>> {
        self.item(seed)
    }
}

impl<'t> de::MapAccess<'t> for Reader<'t> {
    type Error = DataError;

    fn next_key_seed<T: DeserializeSeed<'t>>(&mut self, seed: T) -> Read<Option<T::Value>> {
        self.item(seed)
    }

    fn next_value_seed<T: DeserializeSeed<'t>>(&mut self, seed: T) -> Read<T::Value> {
        seed.deserialize(self)
    }
}

impl<'t> de::EnumAccess<'t> for &mut Reader<'t> {
    type Error = DataError;
    type Variant = Self;

    fn variant_seed<T: DeserializeSeed<'t>>(self, seed: T) -> Read<(T::Value, Self)> {
        Ok((seed.deserialize(&mut *self)?, self))
    }
}

impl<'t> de::VariantAccess<'t> for &mut Reader<'t> {
    type Error = DataError;

    fn unit_variant(self) -> Read<()> {
        <()>::deserialize(self)
    }

    fn newtype_variant_seed<T: DeserializeSeed<'t>>(self, seed: T) -> Read<T::Value> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'t>>(self, _: usize, visitor: V) -> Read<V::Value> {
        self.deserialize_any(visitor)
    }

    fn struct_variant<V: Visitor<'t>>(self, _: &[&str], visitor: V) -> Read<V::Value> {
        self.deserialize_any(visitor)
    }
}
