use bt_core::Vec3;
use serde::{Deserialize, Serialize};

use crate::version::Version;
use crate::{Team, angles};

/// A character's position, movement, size and team.
///
/// # Examples
/// ```
/// use bt_ai::{Body, Team};
/// use bt_core::Vec3;
///
/// let mut body = Body::new(Vec3::ZERO, Team(1)).with_facing(90.0);
/// body.velocity = Vec3::new(2.0, 0.0, 0.0);
/// assert_eq!((body.gait().speed, body.gait().direction), (2.0, -90.0)); // Strafing right.
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Body {
    pub(crate) version: Version,
    /// The position of its feet. z is up.
    pub position: Vec3,
    /// The direction that it faces, in degrees.
    pub facing: f64,
    /// Its velocity, in units per second.
    pub velocity: Vec3,
    /// Its collision radius. The default is 0.4.
    pub radius: f64,
    /// Its share of the responsibility for avoiding other bodies. Two bodies split an avoidance in
    /// this proportion, and a body with 0 never steps aside. The default is 1.
    pub gives_way: f64,
    /// Its team.
    pub team: Team,
    /// Whether it is alive. A dead body is not sensed, hit, followed or avoided.
    pub alive: bool,
}

impl Body {
    /// Creates a living, stationary body that faces +x.
    pub fn new(position: Vec3, team: Team) -> Body {
        Body {
            version: Version,
            position,
            facing: 0.0,
            velocity: Vec3::ZERO,
            radius: 0.4,
            gives_way: 1.0,
            team,
            alive: true,
        }
    }

    /// Sets the direction that the body faces, in degrees.
    pub fn with_facing(self, facing: f64) -> Body {
        Body { facing, ..self }
    }

    /// Returns the shortest turn, in degrees, that would make the body face `point`. Positive is
    /// left.
    pub fn angle_to(&self, point: Vec3) -> f64 {
        self.angle_of(point - self.position)
    }

    /// Returns the body's speed and direction relative to its facing: the two axes of an animation
    /// blend space.
    pub fn gait(&self) -> Gait {
        let speed = angles::flat(self.velocity).length();
        Gait { speed, direction: self.angle_of(self.velocity) }
    }

    fn angle_of(&self, direction: Vec3) -> f64 {
        angles::heading(direction).map_or(0.0, |heading| angles::between(self.facing, heading))
    }

    pub(super) fn is_finite(&self) -> bool {
        self.position.is_finite()
            && self.velocity.is_finite()
            && [self.facing, self.radius, self.gives_way].iter().all(|number| number.is_finite())
    }
}

/// A body's movement relative to its facing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gait {
    /// Speed over the ground.
    pub speed: f64,
    /// In degrees: 0 is forward or at rest, 90 left, -90 right and 180 backward.
    pub direction: f64,
}
