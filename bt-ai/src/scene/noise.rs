//! Noises that reveal a position, but not their source.

use bt_core::{Entity, Vec3};
use serde::{Deserialize, Serialize};

use super::Scene;
use crate::{Attitude, Team};

/// A sound at a position, such as a breaking bottle. See [`Scene::make_noise`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Noise {
    /// The position, in the [game's axes](Scene::set_up_axis).
    pub position: Vec3,
    /// The distance within which it is heard, even through walls.
    pub radius: f64,
    /// The team that made it. Bodies that are friendly to this team ignore it. With `None`,
    /// everyone hears it.
    pub team: Option<Team>,
}

impl Noise {
    /// Creates a noise that everyone within `radius` hears.
    pub fn new(position: impl Into<Vec3>, radius: f64) -> Noise {
        Noise { position: position.into(), radius, team: None }
    }

    /// Sets the team that made the noise, so that its allies ignore it.
    #[must_use]
    pub fn with_team(self, team: Team) -> Noise {
        Noise { team: Some(team), ..self }
    }
}

/// A noise that a character heard, as returned by [`Scene::last_noise`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HeardNoise {
    /// The position, in the [game's axes](Scene::set_up_axis).
    pub position: Vec3,
    /// Seconds since the noise.
    pub age: f64,
}

impl Scene {
    /// Makes the living bodies in range hear a noise. Of several noises in one frame, each body
    /// hears the nearest.
    ///
    /// Unlike with [`Scene::report_noise`], the source needs no body and does not become a target.
    ///
    /// # Examples
    /// ```
    /// use bt_ai::{Body, Noise, Scene, Team};
    /// use bt_core::{Entity, Vec3};
    ///
    /// let (guard, mut scene) = (Entity::from_bits(1), Scene::new());
    /// scene.update(0.1, [(guard, Body::new(Vec3::ZERO, Team(1)))]);
    ///
    /// let bottle = Vec3::new(4.0, 0.0, 0.0);
    /// scene.make_noise(Noise::new(bottle, 10.0));
    /// assert_eq!(scene.last_noise(guard).unwrap().position, bottle);
    /// ```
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

    /// Returns the last noise that `listener` heard, if that was within the last five seconds.
    pub fn last_noise(&self, listener: Entity) -> Option<HeardNoise> {
        self.noises.get(&listener).copied()
    }
}
