//! Saving a set of globals.

use serde::{Deserialize, Serialize};

use super::file::json_and_files;
use super::header::{Format, GLOBALS, Version};
use super::{Unsaved, UnsavedKind};
use crate::base::data::Data;
use crate::{Change, Entity, Globals, Text, Value};

/// The values of a set of [`Globals`], as serde data. See [`Snapshot`](crate::Snapshot).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GlobalsSnapshot {
    format: Format<GLOBALS>,
    version: Version,
    variables: Vec<Global>,
    unsaved: Vec<Unsaved>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Global {
    name: Text,
    #[serde(with = "crate::base::data::exact_value")]
    value: Option<Value>,
}

json_and_files!(GlobalsSnapshot);

impl GlobalsSnapshot {
    /// What it had to leave out.
    pub fn unsaved(&self) -> impl Iterator<Item = &Unsaved> {
        self.unsaved.iter()
    }

    /// Replaces each entity in it by what `map` gives, or by null.
    pub fn map_entities(&mut self, mut map: impl FnMut(Entity) -> Option<Entity>) {
        for value in self.variables.iter_mut().flat_map(|global| &mut global.value) {
            *value = value.map_entities(&mut map);
        }
    }
}

impl Globals {
    /// Their values now.
    pub fn snapshot(&self) -> GlobalsSnapshot {
        let (mut variables, mut unsaved) = (Vec::new(), Vec::new());
        for (declaration, value) in self.declarations().iter().zip(self.values().clone()) {
            match value.as_ref().map(Data::of) {
                Some(Err(error)) => {
                    unsaved.push(Unsaved::new(UnsavedKind::Variable, &declaration.name, error));
                }
                _ => variables.push(Global { name: declaration.name.as_str().into(), value }),
            }
        }
        GlobalsSnapshot { format: Format, version: Version, variables, unsaved }
    }

    /// Gives them a snapshot's values. One that it could not save is left as it is, and one that it
    /// does not know gets its initial value.
    pub fn restore(&self, snapshot: &GlobalsSnapshot) -> Vec<Change> {
        let restored = self.fresh();
        let mut changes: Vec<_> = snapshot.unsaved().filter_map(Unsaved::as_change).collect();
        for index in snapshot.unsaved().filter_map(|unsaved| self.index_of(unsaved.name())) {
            restored.write(index, self.values()[index].clone());
        }
        for Global { name, value } in &snapshot.variables {
            if let Err(error) = restored.write_named(name, value.clone()) {
                changes.push(Change::VariableLost {
                    name: name.to_string(),
                    reason: error.to_string(),
                });
            }
        }
        for (index, value) in restored.values().iter().enumerate() {
            self.write(index, value.clone());
        }
        changes
    }
}
