//! An entity that holds a set of globals for its members.

mod link;
mod save;

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use bevy_reflect::{Reflect, ReflectDeserialize, ReflectSerialize};
use bt_core::names::normalize;
use bt_core::{FromValue, Globals, Text, Value, WriteError};
use link::relink;
pub(crate) use link::{Squads, update};

/// A set of globals, which the agents that are [`InSquad`] use in place of their tree's.
///
/// The set is made when the first member starts, from the globals that its tree was loaded with. It is
/// saved and loaded with the world, and its entities are remapped. A clone has a set of its own.
///
/// ```
/// use bevy_ecs::prelude::*;
/// use bt_bevy::{Behavior, InSquad, Squad};
///
/// fn spawn_squad(commands: &mut Commands, guard: Behavior) {
///     let squad = commands.spawn(Squad::new().with_variable("alert", "wary")).id();
///     for _ in 0..3 {
///         commands.spawn((guard.clone(), InSquad(squad)));
///     }
/// }
/// ```
#[derive(Component, Reflect, Debug, Default)]
#[component(map_entities)]
#[reflect(opaque, Component, Clone, Debug, Serialize, Deserialize)]
#[type_path = "bt_bevy"]
pub struct Squad {
    globals: Option<Globals>,
    /// What was written or loaded while there was no set. `None` is an unset variable.
    waiting: BTreeMap<Text, Option<Value>>,
    /// Whether members that use the set of an earlier component have been told of this one.
    is_announced: bool,
}

/// Makes an entity's agent a member of the [`Squad`] on another entity.
///
/// When a running agent joins, leaves or changes its squad, its nodes are halted before its next tick,
/// so that they return their tokens to the set that they took them from.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[relationship(relationship_target = SquadMembers)]
#[component(on_insert = relink, on_remove = relink)]
#[reflect(Component, Clone, Debug)]
#[type_path = "bt_bevy"]
pub struct InSquad(pub Entity);

/// The entities that are [`InSquad`] of this one. Bevy keeps it up to date.
#[derive(Component, Reflect, Debug)]
#[relationship_target(relationship = InSquad)]
#[require(Squad)]
#[reflect(Component, Debug)]
#[type_path = "bt_bevy"]
pub struct SquadMembers(Vec<Entity>);

impl Squad {
    /// Creates a squad whose globals have their initial values.
    pub fn new() -> Squad {
        Squad::default()
    }

    /// Gives a global its first value. A mistake is a [`BehaviorError`](crate::BehaviorError).
    #[must_use]
    pub fn with_variable(mut self, variable: &str, value: impl Into<Value>) -> Squad {
        self.waiting.insert((&*normalize(variable)).into(), Some(value.into()));
        self
    }

    /// Returns its set, once a member has started. A load replaces the set, so do not keep it.
    pub fn globals(&self) -> Option<&Globals> {
        self.globals.as_ref()
    }

    /// Returns a global's value. Before a member starts, it is what has been written or loaded.
    pub fn get<T: FromValue>(&self, variable: &str) -> Option<T> {
        match &self.globals {
            Some(globals) => globals.get(variable),
            None => self.waiting.get(&*normalize(variable))?.as_ref()?.to(),
        }
    }

    /// Writes a global. Before a member starts the value is kept, and is checked only then.
    ///
    /// # Errors
    /// If the set has been made, and has no such variable or refuses the value.
    pub fn set(&mut self, variable: &str, value: impl Into<Value>) -> Result<(), WriteError> {
        match &self.globals {
            Some(globals) => return globals.set(variable, value),
            None => self.waiting.insert((&*normalize(variable)).into(), Some(value.into())),
        };
        Ok(())
    }
}
