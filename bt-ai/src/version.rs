//! The first field of every saved type. It rejects a newer save before the rest is read.

use serde::{Deserialize, Serialize};

/// Binary formats store fields by position, so any change to a saved type is a new version.
const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub(crate) struct Version;

impl From<Version> for u32 {
    fn from(_: Version) -> u32 {
        VERSION
    }
}

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Version, String> {
        match version {
            VERSION => Ok(Version),
            0 => Err("the AI kit's save is damaged: there is no version 0".into()),
            newer => Err(format!(
                "the AI kit's save has version {newer}, which is newer than this release supports (up to {VERSION})"
            )),
        }
    }
}
