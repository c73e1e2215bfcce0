//! Saving a set of globals.

use serde::{Deserialize, Serialize};

use super::envelope::{Body, GLOBALS, Kind};
use super::file::stored_as_snapshot;
use super::{Unsaved, UnsavedKind};
use crate::base::data::Data;
use crate::{Change, Entity, Globals, Text, Value};

/// The saved values of a set of [`Globals`]. Like a [`Snapshot`](crate::Snapshot), it can be stored
/// in any serde format.
#[derive(Clone, Debug, PartialEq)]
pub struct GlobalsSnapshot(Stored);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Stored {
    variables: Vec<Global>,
    unsaved: Vec<Unsaved>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Global {
    pub name: Text,
    #[serde(with = "crate::base::data::exact_value")]
    pub value: Option<Value>,
}

impl Body for Stored {
    const KIND: Kind = GLOBALS;
    const NAME: &str = "GlobalsSnapshot";
    const FIELDS: &[&str] = &["format", "version", "variables", "unsaved", "data"];
}

stored_as_snapshot!(GlobalsSnapshot);

impl GlobalsSnapshot {
    /// Returns what could not be saved.
    pub fn unsaved(&self) -> impl Iterator<Item = &Unsaved> {
        self.0.unsaved.iter()
    }

    /// Decrements the counters in the `globals` that it has been restored to. Returns whether it
    /// changed one.
    pub(crate) fn decrement_counts(&self, changes: &mut [Change], globals: &Globals) -> bool {
        let was_saved = |name: &str| self.0.variables.iter().any(|global| &*global.name == name);
        crate::persist::migrate::decrement_globals(changes, globals, was_saved)
    }

    /// Replaces each entity with the one that `map` returns, or with null for `None`.
    pub fn map_entities(&mut self, mut map: impl FnMut(Entity) -> Option<Entity>) {
        for value in self.0.variables.iter_mut().flat_map(|global| &mut global.value) {
            *value = value.map_entities(&mut map);
        }
    }
}

impl Globals {
    /// Saves the current values.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// # use bt_core::{ValueType, document::Declaration};
    /// let globals = Globals::new([Declaration::new("wave", ValueType::Number).with_default(1)])?;
    /// let saved = globals.snapshot();
    ///
    /// globals.set("wave", 9)?;
    /// globals.restore(&saved);
    /// assert_eq!(globals.get("wave"), Some(1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn snapshot(&self) -> GlobalsSnapshot {
        let (mut variables, mut unsaved) = (Vec::new(), Vec::new());
        for (declaration, value) in self.declarations().iter().zip(self.values().clone()) {
            match value.as_ref().map(Data::check) {
                Some(Err(error)) => {
                    unsaved.push(Unsaved::new(UnsavedKind::Variable, &declaration.name, error));
                }
                _ => variables.push(Global { name: declaration.name.as_str().into(), value }),
            }
        }
        GlobalsSnapshot(Stored { variables, unsaved })
    }

    /// Restores the values from a snapshot, and returns a [`Change`] for each that could not be
    /// restored.
    ///
    /// A variable that could not be saved is left unchanged. One that the snapshot does not have is
    /// reset to its initial value.
    pub fn restore(&self, snapshot: &GlobalsSnapshot) -> Vec<Change> {
        let mut values: Vec<_> =
            self.declarations().iter().map(|one| one.default.clone()).collect();
        let mut changes: Vec<_> = snapshot.unsaved().filter_map(Unsaved::as_change).collect();
        for index in snapshot.unsaved().filter_map(|unsaved| self.index_of(unsaved.name())) {
            values[index] = self.values()[index].clone();
        }
        for Global { name, value } in &snapshot.0.variables {
            match self.admit(name, value.clone()) {
                Ok((index, value)) => values[index] = value,
                Err(error) => changes.push(Change::VariableLost {
                    name: name.to_string(),
                    reason: error.to_string(),
                }),
            }
        }
        self.replace_values(&values);
        changes
    }
}
