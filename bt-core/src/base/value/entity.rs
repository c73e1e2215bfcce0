use std::fmt;

use serde::{Deserialize, Serialize};

/// An entity in the game's world: an opaque 64-bit id, which includes the host's generation
/// counter.
// Snapshots find entities in a node's state by this serde name, to remap them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename = "BtCoreEntity")]
pub struct Entity(u64);

impl Default for Entity {
    fn default() -> Self {
        Entity::PLACEHOLDER
    }
}

impl Entity {
    /// An id that refers to no entity. An agent has it until it is given an entity, so that it
    /// cannot access another entity's components by mistake.
    pub const PLACEHOLDER: Entity = Entity(u64::MAX);

    /// Creates an entity from the game's id for it.
    pub const fn from_bits(bits: u64) -> Self {
        Entity(bits)
    }

    /// Returns the game's id for this entity.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// Converts from the integer that represents an entity in files.
    pub(crate) fn from_number(number: f64) -> Option<Self> {
        let is_exact = number.fract() == 0.0 && (0.0..=super::serde::MAX_EXACT).contains(&number);
        is_exact.then_some(Entity(number as u64))
    }
}

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
