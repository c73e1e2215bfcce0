//! The kit's types as Bevy stores them.

use std::ops::{Deref, DerefMut};

use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_reflect::std_traits::ReflectDefault;
use bevy_reflect::{Reflect, ReflectDeserialize, ReflectSerialize};
use bevy_transform::components::Transform;
use bt_ai::{Abilities, Motion, Scene, Tag, Tags};
use serde::{Deserialize, Serialize};

use crate::entity::mapping;

/// Makes an entity a character, which can sense and be sensed.
///
/// Its `Transform` is the position of its feet and its facing. It may have a parent.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[require(Transform, AiTags)]
#[reflect(Component, Clone, Debug, Default)]
#[type_path = "bt_bevy::ai"]
#[non_exhaustive]
pub struct AiBody {
    /// The number of its [`Team`](bt_ai::Team).
    pub team: u32,
    /// How much room it takes. 0.4 by default.
    pub radius: f32,
    /// How readily it steps aside: see [`Body::gives_way`](bt_ai::Body::gives_way). 1 by default. A
    /// body without an [`AiMotion`] never does.
    pub gives_way: f32,
    /// The dead are not sensed, hit, followed or walked around.
    pub alive: bool,
    /// How fast it moves. The plugin writes this from its steps, and for a body without an [`AiMotion`]
    /// from the change in its `Transform`.
    pub velocity: Vec3,
}

impl AiBody {
    /// Creates a living body on a team.
    pub fn new(team: u32) -> AiBody {
        AiBody { team, radius: 0.4, gives_way: 1.0, alive: true, velocity: Vec3::ZERO }
    }

    /// Sets [`AiBody::radius`].
    #[must_use]
    pub fn with_radius(self, radius: f32) -> AiBody {
        AiBody { radius, ..self }
    }
}

/// On team 0.
impl Default for AiBody {
    fn default() -> AiBody {
        AiBody::new(0)
    }
}

/// An entity's [`Tags`]. With a `Transform` and no [`AiBody`], the entity is a placed point that queries
/// find by these tags.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[reflect(opaque, Component, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
#[type_path = "bt_bevy::ai"]
pub struct AiTags(Tags);

impl<'t> FromIterator<&'t Tag> for AiTags {
    fn from_iter<I: IntoIterator<Item = &'t Tag>>(tags: I) -> AiTags {
        let mut all = AiTags::default();
        tags.into_iter().for_each(|tag| all.add(tag));
        all
    }
}

/// A character's [`Motion`], which the plugin follows by moving its `Transform`.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[require(AiBody)]
#[component(map_entities)]
#[reflect(opaque, Component, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
#[type_path = "bt_bevy::ai"]
pub struct AiMotion(Motion);

/// A character's [`Abilities`]. Their events are written and triggered as
/// [`Emitted<AbilityEvent>`](crate::Emitted).
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[require(AiTags)]
#[component(map_entities)]
#[reflect(opaque, Component, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
#[type_path = "bt_bevy::ai"]
pub struct AiAbilities(Abilities);

/// The [`Scene`], which the plugin fills in every frame. Make noises and set the teams' pairs here.
#[derive(Resource, Reflect, Clone, Debug, Default, Serialize, Deserialize)]
#[component(map_entities)]
#[reflect(opaque, Resource, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
#[type_path = "bt_bevy::ai"]
pub struct AiScene(Scene);

macro_rules! wrappers {
    ($($wrapper:ident($inside:ty)),+) => {$(
        impl From<$inside> for $wrapper {
            fn from(inside: $inside) -> $wrapper {
                $wrapper(inside)
            }
        }

        impl Deref for $wrapper {
            type Target = $inside;

            fn deref(&self) -> &$inside {
                &self.0
            }
        }

        impl DerefMut for $wrapper {
            fn deref_mut(&mut self) -> &mut $inside {
                &mut self.0
            }
        }
    )+};
}

macro_rules! with_entities {
    ($($wrapper:ident),+) => {$(
        impl MapEntities for $wrapper {
            fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
                self.0.map_entities(mapping(mapper));
            }
        }
    )+};
}

wrappers!(AiAbilities(Abilities), AiMotion(Motion), AiScene(Scene), AiTags(Tags));
with_entities!(AiAbilities, AiMotion, AiScene);
