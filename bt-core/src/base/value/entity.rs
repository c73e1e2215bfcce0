use std::fmt;

use serde::{Deserialize, Serialize};

/// A thing in the game's world: an opaque 64-bit id, with the host's generation in it.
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
    /// Stands for nothing in the world. An agent has it until it is given an entity, so that it
    /// cannot act on another's components by mistake.
    pub const PLACEHOLDER: Entity = Entity(u64::MAX);

    /// The entity that the host knows by this number.
    pub const fn from_bits(bits: u64) -> Self {
        Entity(bits)
    }

    /// The number by which the host knows this entity.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// Files write an entity as a whole number.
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
