//! Finds the variables that refer to an entity.

use crate::{Agent, Entity, Globals, Text, Value};

/// A variable that holds an entity, itself or inside a list or an object.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Referrer<Id> {
    /// The agent whose variable it is. `None` for a global.
    pub agent: Option<Id>,
    /// The variable's name.
    pub variable: Text,
}

impl<Id: Clone> Referrer<Id> {
    /// Lists who refers to an entity: among these agents, then in the globals that they use and in
    /// any further sets.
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
