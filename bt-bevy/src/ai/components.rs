//! Components and resources that wrap the kit's types.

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

/// A component that makes an entity a character, which can sense and be sensed.
///
/// Its `Transform` is the position of its feet and its facing. It may have a parent: the kit senses and
/// moves in world space.
///
/// # Examples
///
/// ```
/// # use bevy_transform::prelude::*;
/// # use bt_bevy::ai::AiBody;
/// # let mut world = bevy_ecs::world::World::new();
/// const OGRES: u32 = 2;
/// world.spawn((AiBody::new(OGRES).with_radius(0.9), Transform::from_xyz(4.0, 0.0, -2.0)));
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[require(Transform, AiTags)]
#[reflect(Component, Clone, Debug, Default)]
#[type_path = "bt_bevy::ai"]
#[non_exhaustive]
pub struct AiBody {
    /// The number of its [`Team`](bt_ai::Team).
    pub team: u32,
    /// The radius of the body. The default is 0.4.
    pub radius: f32,
    /// How readily it steps aside for others. See [`Body::gives_way`](bt_ai::Body::gives_way). The
    /// default is 1. A body without an [`AiMotion`] never steps aside.
    pub gives_way: f32,
    /// Whether it is alive. Dead bodies are not sensed, hit, followed or avoided.
    pub alive: bool,
    /// Its velocity in world space, which the plugin writes. For a body without an [`AiMotion`], it is
    /// computed from the change in position.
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

/// Creates a living body on team 0.
impl Default for AiBody {
    fn default() -> AiBody {
        AiBody::new(0)
    }
}

/// A component that holds an entity's [`Tags`].
///
/// An entity with tags and a `Transform`, but no [`AiBody`], is a placed point that queries can find by tag.
///
/// # Examples
///
/// ```
/// # use bevy_transform::prelude::*;
/// use bt_bevy::ai::AiTags;
/// use bt_bevy::ai::kit::Kit;
///
/// # let mut world = bevy_ecs::world::World::new();
/// let mut kit = Kit::new();
/// let cover = kit.tags_mut().declare("Cover")?;
/// let spot = world.spawn((AiTags::from_iter([&cover]), Transform::from_xyz(3.0, 0.0, 1.0)));
/// assert!(spot.get::<AiTags>().unwrap().has(&cover));
/// # Ok::<(), bt_core::Diagnostic>(())
/// ```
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

/// A component that holds a character's [`Motion`]. The plugin moves and turns the `Transform` to follow it.
///
/// # Examples
///
/// ```
/// use bt_bevy::ai::kit::Motion;
/// use bt_bevy::ai::{AiBody, AiMotion};
///
/// # let mut world = bevy_ecs::world::World::new();
/// world.spawn((AiBody::new(1), AiMotion::from(Motion::new().with_turn_speed(180.0))));
/// ```
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[require(AiBody)]
#[component(map_entities)]
#[reflect(opaque, Component, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
#[type_path = "bt_bevy::ai"]
pub struct AiMotion(Motion);

/// A component that holds a character's [`Abilities`].
///
/// Their events are written and triggered as [`Emitted<AbilityEvent>`](crate::Emitted).
///
/// # Examples
///
/// ```
/// use bt_bevy::ai::kit::Ability;
/// use bt_bevy::ai::{AiAbilities, AiBody};
///
/// # let mut world = bevy_ecs::world::World::new();
/// let mut abilities = AiAbilities::default();
/// abilities.grant(Ability::new("Slash").with_cooldown(2.0), 1);
/// world.spawn((AiBody::new(1), abilities));
/// ```
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[require(AiTags)]
#[component(map_entities)]
#[reflect(opaque, Component, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
#[type_path = "bt_bevy::ai"]
pub struct AiAbilities(Abilities);

/// A resource that holds the [`Scene`], which the plugin updates every frame.
///
/// Use it to make noises and to set the attitudes between teams.
///
/// # Examples
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use bevy_math::Vec3;
/// use bt_bevy::ai::AiScene;
/// use bt_bevy::ai::kit::Noise;
///
/// fn break_bottle(mut scene: ResMut<AiScene>) {
///     scene.make_noise(Noise::new(Vec3::new(3.0, 0.0, -8.0), 15.0));
/// }
/// ```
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
