use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A part of a node's state that cannot be saved or copied, such as a channel or a task's handle.
///
/// It is an `Option<T>` that starts empty. A node whose state holds one starts again after a restore.
#[derive(Debug)]
pub struct Transient<T>(Option<T>);

impl<T> Transient<T> {
    /// One that holds `value`.
    pub fn new(value: T) -> Self {
        Transient(Some(value))
    }
}

impl<T> Default for Transient<T> {
    fn default() -> Self {
        Transient(None)
    }
}

/// A copy is empty.
impl<T> Clone for Transient<T> {
    fn clone(&self) -> Self {
        Transient(None)
    }
}

impl<T> Deref for Transient<T> {
    type Target = Option<T>;
    fn deref(&self) -> &Option<T> {
        &self.0
    }
}

impl<T> DerefMut for Transient<T> {
    fn deref_mut(&mut self) -> &mut Option<T> {
        &mut self.0
    }
}

/// Whether something was left out. Snapshots find it by this serde name.
#[derive(Serialize, Deserialize)]
#[serde(rename = "BtCoreTransient")]
struct LeftOut(bool);

impl<T> Serialize for Transient<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        LeftOut(self.0.is_some()).serialize(serializer)
    }
}

impl<'de, T> Deserialize<'de> for Transient<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        LeftOut::deserialize(deserializer).map(|_| Transient(None))
    }
}
