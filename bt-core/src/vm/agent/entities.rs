//! Keeps an agent's references to entities from dangling.

use super::Agent;
use crate::node::host::without_dead;
use crate::vm::variables::Slot;
use crate::{Entity, Globals, Host, Text, Value};

impl Agent {
    /// Makes null of every entity that the host no longer has: in its variables, its globals and the
    /// events that it has been sent. Each tick begins with this, so only an agent that is left
    /// unticked has need of it.
    pub fn forget_dead(&mut self, host: &mut dyn Host) {
        if self.belongs_to(host) {
            self.globals().forget_dead(host);
            self.refresh_variables(host);
        }
    }

    pub(crate) fn refresh_variables(&mut self, host: &dyn Host) {
        if !self.tree().0.variables.global_slots.is_empty() {
            self.blackboard_mut().copy_globals();
        }
        if self.mind.holds_entities {
            self.blackboard_mut().forget_dead(host);
        }
        let Some(extras) = &mut self.mind.extras else { return };
        for event in &mut extras.inbox {
            if let Some(swept) = without_dead(&event.payload, host) {
                event.payload = swept;
            }
        }
    }

    /// Whether the host's entities are its own. If they are not, the host is told.
    #[inline(always)]
    pub(crate) fn belongs_to(&mut self, host: &mut dyn Host) -> bool {
        let Some(world) = host.world_id() else { return true };
        self.mind.extras.as_ref().is_some_and(|extras| extras.world == Some(world))
            || self.enter(world, host)
    }

    #[cold]
    fn enter(&mut self, world: u64, host: &mut dyn Host) -> bool {
        let is_home = *self.mind.extras().world.get_or_insert(world) == world;
        if !is_home {
            self.report(OTHER_WORLD.into(), host);
        }
        is_home
    }

    /// Its own variables, its subtrees' private ones included.
    fn own_slots(&self) -> impl Iterator<Item = (&Text, &Slot)> {
        let listed = self.tree().0.variables.list.iter().zip(self.block.slots());
        let listed = listed.filter(|(info, _)| info.global.is_none());
        let unlisted = self.mind.extras.iter().flat_map(|extras| &extras.unlisted.list);
        listed
            .map(|(info, slot)| (&info.name, slot))
            .chain(unlisted.map(|one| (&one.name, &one.slot)))
    }
}

pub(crate) const OTHER_WORLD: &str =
    "the agent belongs to another world and cannot run in this one";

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
            let holding = agent.own_slots().filter(|(_, slot)| slot.with(refers));
            found.extend(
                holding
                    .map(|(name, _)| Referrer { agent: Some(id.clone()), variable: name.clone() }),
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
