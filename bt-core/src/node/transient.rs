use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A part of a node's state that cannot be saved or cloned, such as a channel or a task handle.
///
/// It dereferences to an `Option<T>` that starts as `None`. A running node whose `Transient` held a
/// value restarts after a restore.
///
/// # Examples
///
/// ```
/// # use bt_core::prelude::*;
/// let (_, receiver) = std::sync::mpsc::channel::<u32>();
/// let pending = Transient::new(receiver);
/// assert!(pending.is_some());
/// assert!(pending.clone().is_none());
/// ```
#[derive(Debug)]
pub struct Transient<T>(Option<T>);

impl<T> Transient<T> {
    /// Creates a `Transient` that holds `value`.
    pub fn new(value: T) -> Self {
        Transient(Some(value))
    }
}

impl<T> Default for Transient<T> {
    fn default() -> Self {
        Transient(None)
    }
}

/// A clone is empty.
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

/// Whether a value was omitted. Snapshots recognize it by this serde name.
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
