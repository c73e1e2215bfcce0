//! The positions of all characters in the current frame.

mod body;
mod index;
mod noise;
mod save;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use bt_core::{Entity, Vec3};
use serde::{Deserialize, Serialize};

pub use body::{Body, Gait};
pub use noise::{HeardNoise, Noise};

use crate::navigation::OpenGround;
use crate::{Attitude, Navigation, Tag, Tags, Teams, Up};
use index::Index;

/// A spatial index of every body at the start of the frame, with the teams, the navigation, and
/// recent noises and hits.
///
/// The game updates it once per frame from its own transforms. All agents then see the same state,
/// in whatever order they tick.
///
/// # Examples
/// ```
/// use bt_ai::{Attitude, Body, Scene, Team};
/// use bt_core::{Entity, Vec3};
///
/// let (guard, hero) = (Entity::from_bits(1), Entity::from_bits(2));
/// let mut scene = Scene::new();
/// scene.update(0.1, [
///     (guard, Body::new(Vec3::ZERO, Team(1))),
///     (hero, Body::new(Vec3::new(8.0, 0.0, 0.0), Team(2))),
/// ]);
/// assert_eq!(scene.within(Vec3::ZERO, 5.0).count(), 1);
/// assert_eq!(scene.attitude(guard, hero), Some(Attitude::Hostile));
/// ```
#[derive(Clone, Default)]
pub struct Scene {
    /// Sorted by entity, so that no result depends on the order in which the game listed them.
    bodies: Vec<(Entity, Body)>,
    /// The same entities without their bodies, so that a search stays in the cache.
    entities: Vec<Entity>,
    index: Index,
    widest: f64,
    teams: Teams,
    navigation: Option<Arc<dyn Navigation>>,
    /// The latest for each listener and source.
    stimuli: BTreeMap<(Entity, Entity), Stimulus>,
    /// By listener.
    noises: BTreeMap<Entity, HeardNoise>,
    /// In the kit's axes, once for each of a point's tags.
    points: Vec<(Tag, Vec3)>,
    up: Up,
}

/// A noise or a hit that reveals its source.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Stimulus {
    pub position: Vec3,
    pub age: f64,
}

/// Seconds for which a stimulus is kept. A sense that updates less often can miss it.
const STIMULUS_LIFETIME: f64 = 5.0;

/// A fixed point, or the current position of an entity.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Place {
    /// A point.
    Point(Vec3),
    /// A living entity.
    Entity(Entity),
}

impl Place {
    /// Returns the entity, or `None` for a point.
    pub fn entity(self) -> Option<Entity> {
        if let Place::Entity(entity) = self { Some(entity) } else { None }
    }

    /// Converts a place from the game's axes to the kit's.
    pub(crate) fn to_kit(self, up: Up) -> Place {
        if let Place::Point(point) = self { Place::Point(up.to_kit(point)) } else { self }
    }

    pub(crate) fn map_entity(self, map: impl FnOnce(Entity) -> Option<Entity>) -> Option<Place> {
        self.entity().map_or(Some(self), |entity| map(entity).map(Place::Entity))
    }
}

impl Scene {
    /// Creates an empty scene.
    pub fn new() -> Scene {
        Scene::default()
    }

    /// Replaces all the bodies. `dt` is the time in seconds since the last call.
    ///
    /// A body that contains an infinite or NaN number is left out, as if it were despawned.
    pub fn update(&mut self, dt: f64, bodies: impl IntoIterator<Item = (Entity, Body)>) {
        self.bodies.clear();
        self.bodies.extend(bodies.into_iter().filter(|(_, body)| body.is_finite()));
        self.bodies.sort_by_key(|(entity, _)| *entity);
        self.bodies.dedup_by_key(|(entity, _)| *entity);
        self.entities.clear();
        self.entities.extend(self.bodies.iter().map(|(entity, _)| *entity));
        self.widest = self.bodies.iter().map(|(_, body)| body.radius).fold(0.0, f64::max);
        self.index.rebuild(&self.bodies);
        self.stimuli.retain(|_, stimulus| {
            stimulus.age += dt;
            stimulus.age <= STIMULUS_LIFETIME
        });
        self.noises.retain(|_, noise| {
            noise.age += dt;
            noise.age <= STIMULUS_LIFETIME
        });
    }

    /// Sets the axis that points up in the game. The default is z.
    ///
    /// Variables, queries, noises, placed points and a [`Kit`](crate::Kit)'s callbacks then use the
    /// game's axes. [`Body`], [`Motion`](crate::Motion), [`Navigation`] and the scene's other
    /// methods always have z up. Convert with [`Up::to_kit`] and [`Up::to_game`].
    pub fn set_up_axis(&mut self, up: Up) {
        self.up = up;
    }

    /// Returns the axis that points up in the game.
    pub fn up_axis(&self) -> Up {
        self.up
    }

    /// Replaces the placed points, such as cover spots, that a query's Points generator finds by tag.
    /// They are in the [game's axes](Scene::set_up_axis).
    pub fn set_points<'t>(&mut self, points: impl IntoIterator<Item = (&'t Tags, Vec3)>) {
        self.points.clear();
        for (tags, point) in points.into_iter().filter(|(_, point)| point.is_finite()) {
            self.points.extend(tags.counts().map(|tag| (tag.clone(), self.up.to_kit(point))));
        }
    }

    /// Returns the points that match a tag, without duplicates and sorted by position.
    pub(crate) fn points(&self, family: &Tag) -> Vec<Vec3> {
        let tagged = self.points.iter().filter(|(tag, _)| tag.matches(family));
        let mut points: Vec<_> = tagged.map(|(_, point)| *point).collect();
        points.sort_by(|a, b| {
            a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)).then(a.z.total_cmp(&b.z))
        });
        points.dedup();
        points
    }

    /// Returns an entity's body, whether it is alive or dead.
    pub fn body(&self, entity: Entity) -> Option<&Body> {
        let found = self.entities.binary_search(&entity).ok()?;
        Some(&self.bodies[found].1)
    }

    /// Returns an entity's body, or `None` if it is dead or not in the scene.
    pub fn living(&self, entity: Entity) -> Option<&Body> {
        self.body(entity).filter(|body| body.alive)
    }

    /// Returns the current position of a place, or `None` for an entity that is dead or not in the
    /// scene.
    pub fn locate(&self, place: Place) -> Option<Vec3> {
        match place {
            Place::Point(point) => Some(point).filter(|point| point.is_finite()),
            Place::Entity(entity) => self.living(entity).map(|body| body.position),
        }
    }

    /// Returns the living bodies whose position is within `radius` of `center`.
    pub fn within(&self, center: Vec3, radius: f64) -> impl Iterator<Item = (Entity, &Body)> {
        self.index.within(center, radius).map(|found| (self.bodies[found].0, &self.bodies[found].1))
    }

    /// Returns the other living bodies whose edge is within `gap` of this body's edge.
    pub(crate) fn around(
        &self,
        entity: Entity,
        body: &Body,
        gap: f64,
    ) -> impl Iterator<Item = (Entity, &Body)> {
        let (center, reach) = (body.position, body.radius + gap);
        self.within(center, reach + self.widest).filter(move |(other, near)| {
            *other != entity && near.position.distance(center) <= reach + near.radius
        })
    }

    /// Returns the attitudes between teams.
    pub fn teams(&self) -> &Teams {
        &self.teams
    }

    /// Returns the attitudes between teams mutably.
    pub fn teams_mut(&mut self) -> &mut Teams {
        &mut self.teams
    }

    /// Returns the navigation that motion and queries use. The default is open ground, where every
    /// path is straight.
    pub fn navigation(&self) -> &dyn Navigation {
        self.navigation.as_deref().unwrap_or(&OpenGround)
    }

    /// Sets the navigation.
    pub fn set_navigation(&mut self, navigation: Arc<dyn Navigation>) {
        self.navigation = Some(navigation);
    }

    /// Returns one entity's attitude toward another, or `None` if either is not in the scene.
    pub fn attitude(&self, of: Entity, toward: Entity) -> Option<Attitude> {
        Some(self.teams.attitude(self.body(of)?.team, self.body(toward)?.team))
    }

    /// Makes every living body within `radius` of `position` sense `source` there, even through
    /// walls, so that `source` can become its target. For a noise that does not reveal its source,
    /// see [`Scene::make_noise`].
    pub fn report_noise(&mut self, source: Entity, position: Vec3, radius: f64) {
        for listener in self.index.within(position, radius).map(|found| self.bodies[found].0) {
            self.stimuli.insert((listener, source), Stimulus { position, age: 0.0 });
        }
    }

    /// Makes `victim` sense `instigator` at its current position, at any distance.
    pub fn report_damage(&mut self, instigator: Entity, victim: Entity) {
        if let Some(position) = self.locate(Place::Entity(instigator)) {
            self.stimuli.insert((victim, instigator), Stimulus { position, age: 0.0 });
        }
    }

    /// Returns the recent stimuli of `listener`, by source.
    pub(crate) fn stimuli(&self, listener: Entity) -> impl Iterator<Item = (Entity, Stimulus)> {
        let sources = (listener, Entity::from_bits(0))..=(listener, Entity::from_bits(u64::MAX));
        self.stimuli.range(sources).map(|((_, source), stimulus)| (*source, *stimulus))
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene").field("bodies", &self.bodies).finish_non_exhaustive()
    }
}
