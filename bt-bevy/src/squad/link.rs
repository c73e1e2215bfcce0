//! Links each member to its squad's globals.

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bt_core::names::{normalize, suggest};
use bt_core::{Agent, Globals, Host, Text, Value};

use super::{InSquad, Squad, SquadMembers};
use crate::Behavior;
use crate::host::{SharedHost, WorldHost};

pub(crate) type Squads = QueryState<(Entity, &'static Squad)>;

/// Marks an entity's agent to be linked again before its next tick.
pub(super) fn relink(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    mark(&mut world, entity);
}

fn mark(world: &mut DeferredWorld, member: Entity) {
    if let Some(mut behavior) = world.get_mut::<Behavior>(member) {
        behavior.setup();
    }
}

/// Sets despawned entities in each squad's globals to null, and relinks the members of new or loaded squads.
pub(crate) fn update(world: &mut World, squads: &mut Squads) {
    let mut new = Vec::new();
    for (entity, squad) in squads.iter(world) {
        let host: &dyn Host = &SharedHost { world, shown_id: None };
        squad.globals.iter().for_each(|globals| globals.forget_dead(host));
        new.extend((!squad.is_announced).then_some(entity));
    }
    let mut world = DeferredWorld::from(world);
    for squad in new {
        world.get_mut::<Squad>(squad).into_iter().for_each(|mut it| it.is_announced = true);
        let members = world.get::<SquadMembers>(squad).map(|members| members.0.clone());
        members.into_iter().flatten().for_each(|member| mark(&mut world, member));
    }
}

impl WorldHost<'_> {
    /// `is_new` means that the agent has not run in this component, and so holds no tokens to release.
    pub fn link_squad(&mut self, entity: Entity, agent: &mut Agent, is_new: bool) -> Option<()> {
        let squad = self.world.get::<InSquad>(entity).map(|member| member.0);
        let rare = &mut self.behavior(entity)?.rare;
        let before = std::mem::replace(&mut rare.squad, squad);
        if squad.is_some() {
            rare.setup.globals = None;
        }
        if squad != before && !is_new {
            self.halt(agent);
        }
        let (globals, mut problems) = match (squad, before) {
            (None, None) => return Some(()),
            (None, Some(_)) => (globals_of_tree(agent), Vec::new()),
            (Some(squad), _) => match self.world.get_mut::<Squad>(squad) {
                Some(mut squad) => squad.set_for(agent),
                None => (
                    globals_of_tree(agent),
                    vec![format!("its `InSquad` points to {squad}, which has no `Squad`")],
                ),
            },
        };
        if !agent.globals().is_same_set(&globals) {
            problems.extend(agent.set_globals(&globals).err().map(|error| error.to_string()));
        }
        self.report_setup(entity, problems);
        Some(())
    }
}

impl Squad {
    /// Returns the globals, which are created for the first member, and the errors from pending writes.
    fn set_for(&mut self, member: &Agent) -> (Globals, Vec<String>) {
        let globals = self.globals.get_or_insert_with(|| member.globals().fresh()).clone();
        let write = |(name, value): (Text, Option<Value>)| {
            let written = match value {
                Some(value) => globals.set(&name, value),
                None => globals.unset(&name),
            };
            let error = written.err()?;
            let declared = || globals.declarations().iter().map(|one| one.name.as_str());
            if declared().any(|one| *normalize(one) == *name) {
                return Some(format!("in its squad: {error}"));
            }
            let help = suggest(&name, declared()).unwrap_or_else(|| {
                "declare it in the globals file of a `bt.project.json`, or with `Library::set_globals`".into()
            });
            Some(format!("in its squad: {error}; {help}"))
        };
        let problems = std::mem::take(&mut self.waiting).into_iter().filter_map(write).collect();
        (globals, problems)
    }
}

fn globals_of_tree(agent: &Agent) -> Globals {
    Agent::new(agent.tree()).globals().clone()
}
