//! This frame's picture of who stands where.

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

/// Every body as the frame began, indexed by place, with the teams, the ground and recent stimuli.
///
/// The game fills it once a frame from its own transforms. All agents then see the same picture,
/// in whatever order they tick.
#[derive(Clone, Default)]
pub struct Scene {
    /// Sorted by entity, so that no result depends on the order in which the game listed them.
    bodies: Vec<(Entity, Body)>,
    /// The same entities alone, since a search of these stays in the cache.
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

/// A noise or a blow that gave its source away.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Stimulus {
    pub position: Vec3,
    pub age: f64,
}

/// A sense that looks less often than this, in seconds, can miss a stimulus.
const STIMULUS_LIFETIME: f64 = 5.0;

/// A fixed point, or wherever an entity is.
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
    /// The entity, if it is one.
    pub fn entity(self) -> Option<Entity> {
        if let Place::Entity(entity) = self { Some(entity) } else { None }
    }

    /// Converts a place in the game's axes.
    pub(crate) fn to_kit(self, up: Up) -> Place {
        if let Place::Point(point) = self { Place::Point(up.to_kit(point)) } else { self }
    }

    pub(crate) fn map_entity(self, map: impl FnOnce(Entity) -> Option<Entity>) -> Option<Place> {
        self.entity().map_or(Some(self), |entity| map(entity).map(Place::Entity))
    }
}

impl Scene {
    /// An empty scene.
    pub fn new() -> Scene {
        Scene::default()
    }

    /// Replaces the bodies, `dt` seconds after the last call.
    ///
    /// A body with a number that is not finite is left out, as if it were gone.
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

    /// Says which axis points up in the game. It is z until then.
    ///
    /// Variables, queries, noises, placed points and a [`Kit`](crate::Kit)'s callbacks are then in the
    /// game's axes. A [`Body`], a [`Motion`](crate::Motion), a [`Navigation`] and the scene's other
    /// methods keep z up: convert with [`Up::to_kit`] and [`Up::to_game`].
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

    /// Returns the points under a tag, each once, in an order that depends only on where they are.
    pub(crate) fn points(&self, family: &Tag) -> Vec<Vec3> {
        let tagged = self.points.iter().filter(|(tag, _)| tag.matches(family));
        let mut points: Vec<_> = tagged.map(|(_, point)| *point).collect();
        points.sort_by(|a, b| {
            a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)).then(a.z.total_cmp(&b.z))
        });
        points.dedup();
        points
    }

    /// An entity's body, living or dead.
    pub fn body(&self, entity: Entity) -> Option<&Body> {
        let found = self.entities.binary_search(&entity).ok()?;
        Some(&self.bodies[found].1)
    }

    /// An entity's body, unless it is dead or gone.
    pub fn living(&self, entity: Entity) -> Option<&Body> {
        self.body(entity).filter(|body| body.alive)
    }

    /// Where a place is now. An entity that is dead or gone is nowhere.
    pub fn locate(&self, place: Place) -> Option<Vec3> {
        match place {
            Place::Point(point) => Some(point).filter(|point| point.is_finite()),
            Place::Entity(entity) => self.living(entity).map(|body| body.position),
        }
    }

    /// The living whose feet are within `radius` of `center`.
    pub fn within(&self, center: Vec3, radius: f64) -> impl Iterator<Item = (Entity, &Body)> {
        self.index.within(center, radius).map(|found| (self.bodies[found].0, &self.bodies[found].1))
    }

    /// The living others whose edge is within `gap` of this body's edge.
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

    /// The teams' rule.
    pub fn teams(&self) -> &Teams {
        &self.teams
    }

    /// The teams' rule, to change.
    pub fn teams_mut(&mut self) -> &mut Teams {
        &mut self.teams
    }

    /// The ground that motion and queries use. Until one is set it is open: every way is straight.
    pub fn navigation(&self) -> &dyn Navigation {
        self.navigation.as_deref().unwrap_or(&OpenGround)
    }

    /// Changes the ground.
    pub fn set_navigation(&mut self, navigation: Arc<dyn Navigation>) {
        self.navigation = Some(navigation);
    }

    /// What one entity thinks of another, if both are here.
    pub fn attitude(&self, of: Entity, toward: Entity) -> Option<Attitude> {
        Some(self.teams.attitude(self.body(of)?.team, self.body(toward)?.team))
    }

    /// Lets everyone within `radius` of `position` sense `source` there, through any wall. That makes
    /// `source` their target; for a sound that gives nobody away, see [`Scene::make_noise`].
    pub fn report_noise(&mut self, source: Entity, position: Vec3, radius: f64) {
        for listener in self.index.within(position, radius).map(|found| self.bodies[found].0) {
            self.stimuli.insert((listener, source), Stimulus { position, age: 0.0 });
        }
    }

    /// Lets `victim` sense `instigator` where it stands, however far off.
    pub fn report_damage(&mut self, instigator: Entity, victim: Entity) {
        if let Some(position) = self.locate(Place::Entity(instigator)) {
            self.stimuli.insert((victim, instigator), Stimulus { position, age: 0.0 });
        }
    }

    /// What `listener` sensed lately, by source.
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
