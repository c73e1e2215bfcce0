//! Conversions between Bevy's `Entity` and bt's.

use bevy_ecs::prelude::*;
use bt_core::Referrer;

use crate::sealed::Sealed;
use crate::{Behavior, Trees};

/// Converts a Bevy entity to the [`bt_core::Entity`] that a node's context uses. This trait is sealed.
///
/// # Examples
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use bt_bevy::prelude::*;
/// let entity = World::new().spawn_empty().id();
/// assert_eq!(entity.to_bt().to_bevy(), entity);
/// ```
pub trait ToBt: Sealed {
    /// Returns the same entity, including its generation.
    fn to_bt(self) -> bt_core::Entity;
}

impl ToBt for Entity {
    #[inline]
    fn to_bt(self) -> bt_core::Entity {
        bt_core::Entity::from_bits(self.to_bits())
    }
}

/// Converts a [`bt_core::Entity`] to a Bevy entity. It is the inverse of [`ToBt`]. This trait is sealed.
pub trait ToBevy: Sealed {
    /// Returns the same entity, or [`Entity::PLACEHOLDER`] if the bits are not a valid Bevy entity.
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

/// Returns the variables that refer to `entity`, in all started agents and in the library's globals.
///
/// # Examples
///
/// ```
/// # use bevy_ecs::prelude::*;
/// fn is_targeted(world: &World, entity: Entity) -> bool {
///     !bt_bevy::referrers(world, entity).is_empty()
/// }
/// ```
pub fn referrers(world: &World, entity: Entity) -> Vec<Referrer<Entity>> {
    // A query would skip disabled entities.
    let agents = world
        .iter_entities()
        .filter_map(|holder| Some((holder.id(), holder.get::<Behavior>()?.agent()?)));
    let globals = world.get_resource::<Trees>().map(|trees| trees.library().globals());
    Referrer::find(entity.to_bt(), agents, globals)
}
