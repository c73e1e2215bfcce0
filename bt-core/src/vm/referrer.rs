//! Finds the variables that refer to an entity.

use crate::{Agent, Entity, Globals, Text, Value};

/// A variable that refers to an entity, directly or inside a list or an object.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Referrer<Id> {
    /// The agent that owns the variable, or `None` for a global.
    pub agent: Option<Id>,
    /// The variable's name.
    pub variable: Text,
}

impl<Id: Clone> Referrer<Id> {
    /// Returns the variables that refer to `entity`: first those of `agents`, then those in their
    /// globals and in `further_globals`.
    pub fn find<'a>(
        entity: Entity,
        agents: impl IntoIterator<Item = (Id, &'a Agent)>,
        further_globals: impl IntoIterator<Item = &'a Globals>,
    ) -> Vec<Self> {
        let refers =
            |value: Option<&Value>| value.is_some_and(|value| value.has_entity(|e| e == entity));
        let (mut found, mut sets) = (Vec::new(), Vec::<&Globals>::new());
        let mut note = |globals: &'a Globals| {
            if !sets.iter().any(|set| set.is_same_set(globals)) {
                sets.push(globals);
            }
        };
        for (id, agent) in agents {
            note(agent.globals());
            let holding = agent.own_variables().filter(|one| refers(Some(&one.value)));
            found.extend(
                holding.map(|one| Referrer { agent: Some(id.clone()), variable: one.name.clone() }),
            );
        }
        further_globals.into_iter().for_each(note);
        for set in sets {
            for (declared, value) in set.declarations().iter().zip(set.values().iter()) {
                if refers(value.as_ref()) {
                    found.push(Referrer { agent: None, variable: declared.name.as_str().into() });
                }
            }
        }
        found
    }
}
