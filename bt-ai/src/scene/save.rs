//! Serialization and entity remapping for [`Scene`].

use bt_core::{Entity, Vec3};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Body, HeardNoise, Scene, Stimulus};
use crate::version::Version;
use crate::{Attitude, Tag, Team, Teams, Up};

/// Uses lists, since not every format supports maps with these keys.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Scene")]
struct Stored {
    version: Version,
    up: Up,
    bodies: Vec<(Entity, Body)>,
    teams: Vec<((Team, Team), Attitude)>,
    stimuli: Vec<((Entity, Entity), Stimulus)>,
    noises: Vec<(Entity, HeardNoise)>,
    points: Vec<(Tag, Vec3)>,
}

/// Stores everything but the navigation.
impl Serialize for Scene {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = Stored {
            version: Version,
            up: self.up,
            bodies: self.bodies.clone(),
            teams: self.teams.0.clone().into_iter().collect(),
            stimuli: self.stimuli.clone().into_iter().collect(),
            noises: self.noises.clone().into_iter().collect(),
            points: self.points.clone(),
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Scene {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Scene, D::Error> {
        let Stored { version: _, up, bodies, teams, stimuli, noises, points } =
            Stored::deserialize(deserializer)?;
        let mut scene = Scene {
            up,
            teams: Teams(teams.into_iter().collect()),
            stimuli: stimuli.into_iter().collect(),
            noises: noises.into_iter().collect(),
            points,
            ..Scene::default()
        };
        scene.update(0.0, bodies);
        Ok(scene)
    }
}

impl Scene {
    /// Replaces each entity with the result of `map`. Removes those for which it returns `None`.
    pub fn map_entities(&mut self, mut map: impl FnMut(Entity) -> Option<Entity>) {
        let stimuli = std::mem::take(&mut self.stimuli).into_iter();
        self.stimuli = stimuli
            .filter_map(|((listener, source), it)| Some(((map(listener)?, map(source)?), it)))
            .collect();
        let noises = std::mem::take(&mut self.noises).into_iter();
        self.noises = noises.filter_map(|(listener, it)| Some((map(listener)?, it))).collect();
        let bodies = std::mem::take(&mut self.bodies).into_iter();
        self.update(0.0, bodies.filter_map(|(entity, body)| Some((map(entity)?, body))));
    }
}
