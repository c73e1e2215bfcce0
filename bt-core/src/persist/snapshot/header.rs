//! The first two fields of every snapshot, which refuse a foreign or a newer one before the rest is read.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::base::names::quote;

const VERSION: u32 = 1;

/// Each kind's `format`, and its name in messages.
const KINDS: [(&str, &str); 3] =
    [("bt-agent", "an agent"), ("bt-manager", "a manager"), ("bt-globals", "globals")];

pub(crate) const AGENT: usize = 0;
pub(crate) const MANAGER: usize = 1;
pub(crate) const GLOBALS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Format<const KIND: usize>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Version;

impl<const KIND: usize> Serialize for Format<KIND> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(KINDS[KIND].0)
    }
}

impl<'de, const KIND: usize> Deserialize<'de> for Format<KIND> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (found, (format, wanted)) = (String::deserialize(deserializer)?, KINDS[KIND]);
        if found == format {
            return Ok(Format);
        }
        Err(de::Error::custom(match KINDS.iter().find(|(format, _)| *format == found) {
            Some((_, other)) => format!("this is a snapshot of {other}, not of {wanted}"),
            None => format!("this is no snapshot of {wanted}: its format is {}", quote(&found)),
        }))
    }
}

impl Serialize for Version {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32(VERSION)
    }
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match u32::deserialize(deserializer)? {
            VERSION => Ok(Version),
            0 => Err(de::Error::custom("the snapshot is damaged: there is no version 0")),
            newer => Err(de::Error::custom(format_args!(
                "the snapshot is of version {newer}, which is newer than the {VERSION} that this release reads"
            ))),
        }
    }
}
