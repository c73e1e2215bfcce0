use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Change;
use crate::base::names::{printable, quote};

/// Something that a snapshot could not save, such as a variable that holds one of the game's own
/// objects.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unsaved {
    pub(super) kind: UnsavedKind,
    name: String,
    reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum UnsavedKind {
    Variable,
    PrivateVariable,
    Event,
    State,
}

impl Unsaved {
    pub(super) fn new(kind: UnsavedKind, name: &str, reason: impl fmt::Display) -> Unsaved {
        Unsaved { kind, name: name.into(), reason: reason.to_string() }
    }

    /// Returns the name of the variable or event, or the path of the node whose state it is.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns `None` for a state, which is reported together with what happens to its node.
    pub(super) fn as_change(&self) -> Option<Change> {
        let (name, reason) = (self.name.clone(), self.reason.clone());
        match self.kind {
            UnsavedKind::Event => Some(Change::EventLost { name, reason }),
            UnsavedKind::State => None,
            _ => Some(Change::VariableLost { name, reason }),
        }
    }
}

impl fmt::Display for Unsaved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.kind {
            UnsavedKind::Event => format!("the event {}", quote(&self.name)),
            UnsavedKind::State => format!("the state of {}", self.name),
            _ => format!("the variable {}", quote(&self.name)),
        };
        f.write_str(&printable(&format!("{what} is left out: {}", self.reason), usize::MAX))
    }
}
