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

/// A component that holds a shared blackboard: a set of globals for the agents that are [`InSquad`].
///
/// Members use this set instead of their tree's globals. It is created when the first member starts,
/// from the globals that its tree was loaded with. It is saved and loaded with the world, and its
/// entities are remapped. A clone has a separate set.
///
/// # Examples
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
    /// The values that were written or loaded before the set existed. `None` is an unset variable.
    waiting: BTreeMap<Text, Option<Value>>,
    /// Whether the members have been relinked since this component was added or loaded.
    is_announced: bool,
}

/// A relationship that makes an entity's agent a member of the [`Squad`] on another entity.
///
/// When a running agent joins, leaves or changes its squad, its nodes are halted before its next tick,
/// so that they return their tokens to the set that they took them from.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[relationship(relationship_target = SquadMembers)]
#[component(on_insert = relink, on_remove = relink)]
#[reflect(Component, Clone, Debug)]
#[type_path = "bt_bevy"]
pub struct InSquad(pub Entity);

/// The members of a [`Squad`]. Bevy keeps this up to date from their [`InSquad`] components.
///
/// # Examples
///
/// ```
/// # use bevy_ecs::prelude::*;
/// use bt_bevy::{InSquad, Squad, SquadMembers};
///
/// let mut world = World::new();
/// let squad = world.spawn(Squad::new()).id();
/// let guard = world.spawn(InSquad(squad)).id();
/// assert!(world.get::<SquadMembers>(squad).unwrap().iter().eq([guard]));
/// ```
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

    /// Sets the initial value of a global.
    ///
    /// An unknown name or a wrong type is reported as a [`BehaviorError`](crate::BehaviorError) when the
    /// first member starts.
    #[must_use]
    pub fn with_variable(mut self, variable: &str, value: impl Into<Value>) -> Squad {
        self.waiting.insert((&*normalize(variable)).into(), Some(value.into()));
        self
    }

    /// Returns the globals, or `None` if no member has started.
    ///
    /// Loading a save replaces the set, so do not keep a clone of it.
    pub fn globals(&self) -> Option<&Globals> {
        self.globals.as_ref()
    }

    /// Returns the value of a global, or `None` if it is unset or is not a `T`.
    ///
    /// Before a member starts, only the values that were set or loaded are visible.
    pub fn get<T: FromValue>(&self, variable: &str) -> Option<T> {
        match &self.globals {
            Some(globals) => globals.get(variable),
            None => self.waiting.get(&*normalize(variable))?.as_ref()?.to(),
        }
    }

    /// Sets a global. Before a member starts, the value is stored and checked later.
    ///
    /// # Errors
    ///
    /// Returns an error if a member has started, and the global is not declared or cannot hold the value.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut squad = bt_bevy::Squad::new();
    /// squad.set("alarm", true)?;
    /// assert_eq!(squad.get("alarm"), Some(true));
    /// # Ok::<(), bt_core::WriteError>(())
    /// ```
    pub fn set(&mut self, variable: &str, value: impl Into<Value>) -> Result<(), WriteError> {
        match &self.globals {
            Some(globals) => return globals.set(variable, value),
            None => self.waiting.insert((&*normalize(variable)).into(), Some(value.into())),
        };
        Ok(())
    }
}
