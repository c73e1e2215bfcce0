//! Serializes a value to tokens, and passes each to a sink.

use std::any::type_name_of_val;

use serde::ser::{self, Serialize};

use super::engine_entity::is_engine_entity;
use super::{DataError, Double, MAX_LEVELS, Single, Token};

pub(crate) trait Sink {
    /// Whether to continue after an item that cannot be serialized, such as a game object.
    const SKIPS_FAILURES: bool = false;

    fn put(&mut self, token: Token<&str>);

    /// Called before each entry of a map, whose order may differ from run to run.
    fn open_entry(&mut self) {}

    fn close_entry(&mut self) {}
}

pub(crate) fn walk<S: Sink>(value: &impl Serialize, sink: &mut S) -> Result<(), DataError> {
    value.serialize(Walk { sink, depth: 0, mark: Mark::None, type_name: type_name_of_val(value) })
}

/// The newtype around the next value, if that newtype has its own token.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    None,
    Entity,
    Transient,
}

struct Walk<'s, S> {
    sink: &'s mut S,
    depth: usize,
    mark: Mark,
    /// The type name of the next value.
    type_name: &'static str,
}

type Done = Result<(), DataError>;

impl<'s, S: Sink> Walk<'s, S> {
    #[inline]
    fn put(self, token: Token<&str>) -> Done {
        self.sink.put(token);
        Ok(())
    }

    #[inline]
    fn inner<T: Serialize + ?Sized>(&mut self, value: &T, mark: Mark) -> Done {
        let done = match self.depth {
            MAX_LEVELS.. => Err(DataError::too_deep()),
            depth => value.serialize(Walk {
                sink: &mut *self.sink,
                depth: depth + 1,
                mark,
                type_name: type_name_of_val(value),
            }),
        };
        if S::SKIPS_FAILURES { Ok(()) } else { done }
    }

    #[inline]
    fn open(self, token: Token<&str>) -> Result<Self, DataError> {
        self.sink.put(token);
        Ok(self)
    }

    #[inline]
    fn open_variant(self, variant: &str) -> Result<Self, DataError> {
        Walk { depth: self.depth + 1, ..self }.open(Token::Map)?.open(Token::Text(variant))
    }
}

macro_rules! scalars {
    ($($method:ident($name:ident: $type:ty) => $token:expr;)+) => {$(
        #[inline]
        fn $method(self, $name: $type) -> Done {
            self.put($token)
        }
    )+};
}

impl<S: Sink> ser::Serializer for Walk<'_, S> {
    type Ok = ();
    type Error = DataError;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    scalars! {
        serialize_i8(number: i8) => Token::Int(number.into());
        serialize_i16(number: i16) => Token::Int(number.into());
        serialize_i32(number: i32) => Token::Int(number.into());
        serialize_i64(number: i64) => Token::Int(number);
        serialize_i128(number: i128) => Token::Int128(number);
        serialize_u8(number: u8) => Token::Uint(number.into());
        serialize_u16(number: u16) => Token::Uint(number.into());
        serialize_u32(number: u32) => Token::Uint(number.into());
        serialize_u128(number: u128) => Token::Uint128(number);
        serialize_f32(number: f32) => Token::Float32(Single(number));
        serialize_f64(number: f64) => Token::Float(Double(number));
        serialize_char(letter: char) => Token::Text(letter.encode_utf8(&mut [0; 4]));
        serialize_str(text: &str) => Token::Text(text);
        serialize_unit_struct(_name: &'static str) => Token::Null;
    }

    #[inline]
    fn serialize_bool(self, flag: bool) -> Done {
        let token = if self.mark == Mark::Transient { Token::Transient } else { Token::Bool };
        self.put(token(flag))
    }

    #[inline]
    fn serialize_u64(self, number: u64) -> Done {
        let is_entity = self.mark == Mark::Entity || is_engine_entity(self.type_name);
        let token = if is_entity { Token::Entity } else { Token::Uint };
        self.put(token(number))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Done {
        self.collect_seq(bytes)
    }

    fn serialize_unit(self) -> Done {
        self.put(Token::Null)
    }

    fn serialize_none(self) -> Done {
        self.put(Token::Null)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Done {
        self.open(Token::Some)?.inner(value, Mark::None)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Done {
        self.put(Token::Text(variant))
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(mut self, name: &str, value: &T) -> Done {
        let mark = match name {
            "BtCoreEntity" => Mark::Entity,
            "BtCoreTransient" => Mark::Transient,
            _ => Mark::None,
        };
        self.inner(value, mark)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &str,
        value: &T,
    ) -> Done {
        let mut open = self.open_variant(variant)?;
        open.inner(value, Mark::None)?;
        open.put(Token::End)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self, DataError> {
        self.open(Token::List)
    }

    fn serialize_tuple(self, _: usize) -> Result<Self, DataError> {
        self.open(Token::List)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Self, DataError> {
        self.open(Token::List)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &str,
        _: usize,
    ) -> Result<Self, DataError> {
        self.open_variant(variant)?.open(Token::List)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self, DataError> {
        self.open(Token::Map)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Self, DataError> {
        self.open(Token::Map)
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &str,
        _: usize,
    ) -> Result<Self, DataError> {
        self.open_variant(variant)?.open(Token::Map)
    }
}

macro_rules! compounds {
    ($($trait:ident::$method:ident($($key:ident)?) closes $levels:literal;)+) => {$(
        impl<S: Sink> ser::$trait for Walk<'_, S> {
            type Ok = ();
            type Error = DataError;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? value: &T) -> Done {
                $(self.sink.put(Token::Text($key));)?
                self.inner(value, Mark::None)
            }

            #[inline]
            fn end(self) -> Done {
                (0..$levels).for_each(|_| self.sink.put(Token::End));
                Ok(())
            }
        }
    )+};
}

compounds! {
    SerializeSeq::serialize_element() closes 1;
    SerializeTuple::serialize_element() closes 1;
    SerializeTupleStruct::serialize_field() closes 1;
    SerializeTupleVariant::serialize_field() closes 2;
    SerializeStruct::serialize_field(key) closes 1;
    SerializeStructVariant::serialize_field(key) closes 2;
}

impl<S: Sink> ser::SerializeMap for Walk<'_, S> {
    type Ok = ();
    type Error = DataError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Done {
        self.sink.open_entry();
        self.inner(key, Mark::None)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
        self.inner(value, Mark::None).map(|()| self.sink.close_entry())
    }

    fn end(self) -> Done {
        self.put(Token::End)
    }
}
