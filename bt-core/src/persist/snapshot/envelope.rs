//! How every snapshot is stored: its `format`, its `version`, and then its body.
//!
//! In version 1 the body's fields follow. In version 2 one field does, `data`: the body in postcard's
//! encoding, and its CRC-32. Any format can hold that exactly, however serde has wrapped it.

use std::fmt;
use std::marker::PhantomData;

use base64::Engine;
use base64::display::Base64Display;
use base64::engine::general_purpose::STANDARD;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{
    self, DeserializeOwned, DeserializeSeed, Error, IgnoredAny, IntoDeserializer, MapAccess,
    SeqAccess, Visitor,
};
use serde::ser::{self, SerializeStruct};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::base::names::quote;

const VERSION: u32 = 2;

/// A `format` value, and its name in messages.
pub(crate) type Kind = (&'static str, &'static str);

pub(crate) const AGENT: Kind = ("bt-agent", "an agent");
pub(crate) const MANAGER: Kind = ("bt-manager", "a manager");
pub(crate) const GLOBALS: Kind = ("bt-globals", "globals");

/// Postcard stores fields by position, so any change to a body is a new version.
pub(crate) trait Body: Serialize + DeserializeOwned {
    const KIND: Kind;
    /// The struct's name, which some formats store.
    const NAME: &'static str;
    /// `format`, `version`, the body's fields in version 1, and `data`.
    const FIELDS: &'static [&'static str];

    /// Rejects an inconsistent body, so that any snapshot that has been read can be restored.
    fn check(&self) -> Result<(), &'static str> {
        Ok(())
    }
}

pub(crate) fn serialize<B: Body, S: Serializer>(body: &B, to: S) -> Result<S::Ok, S::Error> {
    let mut bytes = postcard::to_extend(body, Vec::new()).map_err(ser::Error::custom)?;
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    let mut fields = to.serialize_struct(B::NAME, 3)?;
    fields.serialize_field("format", B::KIND.0)?;
    fields.serialize_field("version", &VERSION)?;
    fields.serialize_field("data", &Packed(bytes))?;
    fields.end()
}

pub(crate) fn deserialize<'de, B: Body, D: Deserializer<'de>>(from: D) -> Result<B, D::Error> {
    let body: B = from.deserialize_struct(B::NAME, B::FIELDS, Envelope(PhantomData))?;
    body.check().map(|()| body).map_err(damaged)
}

fn damaged<E: Error>(how: impl fmt::Display) -> E {
    E::custom(format_args!("the snapshot is damaged: {how}"))
}

fn check_format<E: Error>(found: &str, (format, wanted): Kind) -> Result<(), E> {
    match [AGENT, MANAGER, GLOBALS].iter().find(|(format, _)| *format == found) {
        _ if found == format => Ok(()),
        Some((_, other)) => {
            Err(E::custom(format!("this is a snapshot of {other}, not of {wanted}")))
        }
        None => Err(E::custom(format!(
            "this is not a snapshot of {wanted}: its format is {}",
            quote(found)
        ))),
    }
}

fn check_version<E: Error>(version: u32) -> Result<u32, E> {
    match version {
        0 => Err(damaged("there is no version 0")),
        1..=VERSION => Ok(version),
        _ => Err(E::custom(format_args!(
            "the snapshot is of version {version}, which is newer than the {VERSION} that this release reads"
        ))),
    }
}

struct Envelope<B>(PhantomData<B>);

impl<'de, B: Body> Visitor<'de> for Envelope<B> {
    type Value = B;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a snapshot of {}", B::KIND.1)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<B, A::Error> {
        let short = || damaged("it lacks a field");
        check_format(&fields.next_element::<String>()?.ok_or_else(short)?, B::KIND)?;
        match check_version(fields.next_element()?.ok_or_else(short)?)? {
            1 => B::deserialize(SeqAccessDeserializer::new(Take(fields, B::FIELDS.len() - 3))),
            _ => fields.next_element::<Packed>()?.ok_or_else(short)?.unpack(),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<B, A::Error> {
        let (kind, names) = (B::KIND, B::FIELDS);
        let mut fields =
            Fields { map, kind, names, has_format: false, version: None, data: None, next: None };
        fields.next = fields.next_of_body()?;
        let inline = fields.next.map(|_| B::deserialize(MapAccessDeserializer::new(&mut fields)));
        match (inline.transpose()?, fields.version, fields.data) {
            _ if !fields.has_format => Err(Error::missing_field("format")),
            (_, None, _) => Err(Error::missing_field("version")),
            (Some(body), Some(1), _) => Ok(body),
            (_, Some(2..), Some(data)) => data.unpack(),
            _ => Err(damaged("it lacks the fields of its version")),
        }
    }
}

/// Limits the number of elements, since a format that stores no length would read on into the
/// game's save.
struct Take<A>(A, usize);

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Take<A> {
    type Error = A::Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, A::Error> {
        let Some(left) = self.1.checked_sub(1) else { return Ok(None) };
        self.1 = left;
        self.0.next_element_seed(seed)
    }
}

/// Yields a body's fields, and collects those of the envelope, which may appear anywhere among
/// them.
struct Fields<A> {
    map: A,
    kind: Kind,
    names: &'static [&'static str],
    has_format: bool,
    version: Option<u32>,
    data: Option<Packed>,
    /// A key that has been read ahead.
    next: Option<&'static str>,
}

impl<'de, A: MapAccess<'de>> Fields<A> {
    fn next_of_body(&mut self) -> Result<Option<&'static str>, A::Error> {
        loop {
            let is_packed = self.version > Some(1);
            let names = if is_packed { &["format", "version", "data"] } else { self.names };
            match self.map.next_key_seed(Name(names))? {
                None => return Ok(None),
                Some(None) => _ = self.map.next_value::<IgnoredAny>()?,
                Some(Some("format")) => {
                    check_format(&self.map.next_value::<String>()?, self.kind)?;
                    self.has_format = true;
                }
                Some(Some("version")) => {
                    self.version = Some(check_version(self.map.next_value()?)?)
                }
                Some(Some("data")) => self.data = Some(self.map.next_value()?),
                Some(name) => return Ok(name),
            }
        }
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Fields<A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, A::Error> {
        let name = self.next.take().map_or_else(|| self.next_of_body(), |name| Ok(Some(name)))?;
        name.map(|name| seed.deserialize(name.into_deserializer())).transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.map.next_value_seed(seed)
    }
}

/// Reads a field's name in any form that serde's derive accepts. An unknown name is `None`.
struct Name(&'static [&'static str]);

impl<'de> DeserializeSeed<'de> for Name {
    type Value = Option<&'static str>;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Self::Value, D::Error> {
        from.deserialize_identifier(self)
    }
}

impl Visitor<'_> for Name {
    type Value = Option<&'static str>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a field's name")
    }

    fn visit_u64<E>(self, index: u64) -> Result<Self::Value, E> {
        Ok(usize::try_from(index).ok().and_then(|index| self.0.get(index)).copied())
    }

    fn visit_bytes<E>(self, name: &[u8]) -> Result<Self::Value, E> {
        Ok(self.0.iter().copied().find(|known| known.as_bytes() == name))
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Self::Value, E> {
        self.visit_bytes(name.as_bytes())
    }
}

/// Bytes in a binary format, and Base64 in a text format. Both are accepted from either, since
/// content that serde has buffered always counts as text.
struct Packed(Vec<u8>);

impl Packed {
    fn unpack<B: Body, E: Error>(self) -> Result<B, E> {
        match self.0.split_last_chunk() {
            Some((body, sum)) if crc32fast::hash(body) == u32::from_le_bytes(*sum) => {
                postcard::from_bytes(body).map_err(damaged)
            }
            _ => Err(damaged("its checksum does not match its content")),
        }
    }
}

impl Serialize for Packed {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() {
            to.collect_str(&Base64Display::new(&self.0, &STANDARD))
        } else {
            to.serialize_bytes(&self.0)
        }
    }
}

impl<'de> Deserialize<'de> for Packed {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        if from.is_human_readable() {
            from.deserialize_string(Packed(Vec::new()))
        } else {
            from.deserialize_byte_buf(Packed(Vec::new()))
        }
    }
}

impl<'de> Visitor<'de> for Packed {
    type Value = Packed;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a snapshot's data")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Packed, E> {
        STANDARD.decode(text).map(Packed).map_err(|_| damaged("its data is not Base64"))
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Packed, E> {
        Ok(Packed(bytes.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, bytes: A) -> Result<Packed, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(bytes)).map(Packed)
    }
}
