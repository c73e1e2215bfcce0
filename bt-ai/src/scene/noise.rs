//! Sounds that tell of a place, and not of who made them.

use bt_core::{Entity, Vec3};
use serde::{Deserialize, Serialize};

use super::Scene;
use crate::{Attitude, Team};

/// A sound at a place, such as a bottle that breaks. See [`Scene::make_noise`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Noise {
    /// Where it is, in the [game's axes](Scene::set_up_axis).
    pub position: Vec3,
    /// How far it carries, through any wall.
    pub radius: f64,
    /// The side that made it, whose friends take no notice. With `None`, everyone does.
    pub team: Option<Team>,
}

impl Noise {
    /// Creates a noise that everyone within `radius` notices.
    pub fn new(position: impl Into<Vec3>, radius: f64) -> Noise {
        Noise { position: position.into(), radius, team: None }
    }

    /// Sets [`Noise::team`].
    #[must_use]
    pub fn with_team(self, team: Team) -> Noise {
        Noise { team: Some(team), ..self }
    }
}

/// The last noise that someone heard.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HeardNoise {
    /// Where it was, in the [game's axes](Scene::set_up_axis).
    pub position: Vec3,
    /// Seconds since then.
    pub age: f64,
}

impl Scene {
    /// Lets the living who are in range hear a noise. Of several in one frame, each hears the nearest.
    ///
    /// Unlike [`Scene::report_noise`], it needs no body and gives nobody a target.
    pub fn make_noise(&mut self, noise: Noise) {
        let center = self.up.to_kit(noise.position);
        if !center.is_finite() {
            return;
        }
        for (listener, body) in self.index.within(center, noise.radius).map(|it| &self.bodies[it]) {
            let is_friend = |team| self.teams.attitude(body.team, team) == Attitude::Friendly;
            let is_nearer = |other: &HeardNoise| {
                other.age == 0.0
                    && body.position.distance(self.up.to_kit(other.position))
                        < body.position.distance(center)
            };
            if !noise.team.is_some_and(is_friend)
                && !self.noises.get(listener).is_some_and(is_nearer)
            {
                self.noises.insert(*listener, HeardNoise { position: noise.position, age: 0.0 });
            }
        }
    }

    /// Returns the last noise that `listener` heard, for five seconds.
    pub fn last_noise(&self, listener: Entity) -> Option<HeardNoise> {
        self.noises.get(&listener).copied()
    }
}
