//! Between Bevy's entities and those that variables hold.

use bevy_ecs::prelude::*;
use bt_core::Referrer;

use crate::sealed::Sealed;
use crate::{Behavior, Trees};

/// Gives a Bevy entity as nodes and variables know it. It is sealed.
pub trait ToBt: Sealed {
    /// The same entity, generation and all.
    fn to_bt(self) -> bt_core::Entity;
}

impl ToBt for Entity {
    #[inline]
    fn to_bt(self) -> bt_core::Entity {
        bt_core::Entity::from_bits(self.to_bits())
    }
}

/// Gives a node's or a variable's entity as Bevy knows it. It is sealed.
pub trait ToBevy: Sealed {
    /// The same entity. Bits that are no Bevy entity give [`Entity::PLACEHOLDER`], which never lives.
    fn to_bevy(self) -> Entity;
}

impl ToBevy for bt_core::Entity {
    #[inline]
    fn to_bevy(self) -> Entity {
        Entity::try_from_bits(self.to_bits()).unwrap_or(Entity::PLACEHOLDER)
    }
}

/// Returns a Bevy mapper in the form that `map_entities` methods take.
pub(crate) fn mapping(
    mapper: &mut impl EntityMapper,
) -> impl FnMut(bt_core::Entity) -> Option<bt_core::Entity> {
    |entity| {
        let known = Some(entity.to_bevy()).filter(|entity| *entity != Entity::PLACEHOLDER);
        known.map(|entity| mapper.get_mapped(entity).to_bt())
    }
}

/// Lists who refers to an entity, among the agents that have started and the globals.
pub fn referrers(world: &World, entity: Entity) -> Vec<Referrer<Entity>> {
    // Not a query, which would leave out disabled entities.
    let agents = world
        .iter_entities()
        .filter_map(|holder| Some((holder.id(), holder.get::<Behavior>()?.agent()?)));
    let globals = world.get_resource::<Trees>().map(|trees| trees.library().globals());
    Referrer::find(entity.to_bt(), agents, globals)
}
