//! A character's movement and facing requests, and the step that follows them.

mod collision;
mod route;
mod warp;

use bt_core::{Entity, Text, Vec3};
use serde::{Deserialize, Serialize};

pub use warp::Warp;

use crate::angles::{self, at_most, flat};
use crate::numbers::savable;
use crate::version::Version;
use crate::{Body, Place, Scene, Walker};
use route::Route;

/// A character's requests to move and turn. Nodes add them, and [`Motion::step`] or the game's own
/// controller follows them.
///
/// Each request lasts until its [`Claim`] is released. The latest request of each kind wins, and
/// the previous one applies again once it is released, so nested branches need no coordination.
///
/// # Examples
/// ```
/// use bt_ai::{Motion, Place};
/// use bt_core::Vec3;
///
/// let (post, cover) = (Place::Point(Vec3::ZERO), Place::Point(Vec3::new(5.0, 0.0, 0.0)));
/// let mut motion = Motion::new();
/// motion.go_to(post, 2.0);
/// let retreat = motion.go_to(cover, 6.0);
/// assert_eq!(motion.destination().unwrap().place, cover);
///
/// motion.release(retreat);
/// assert_eq!(motion.destination().unwrap().place, post);
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Motion {
    version: Version,
    acceleration: f64,
    turn_speed: f64,
    wishes: Vec<(Claim, Wish)>,
    claims: u64,
    blocked: Option<Claim>,
    route: Route,
    /// The desired velocity, smoothed. Smoothing the actual velocity would work against avoidance.
    pace: Vec3,
    /// The turn rate in degrees per second, smoothed.
    spin: f64,
    root_motion: Option<Vec3>,
}

/// Seconds for a turn to reach full speed, so that a one-frame request causes no twitch.
const SPIN_UP: f64 = 0.1;

/// A place to go to or to face, and how fast.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Goal {
    /// The target.
    pub place: Place,
    /// The movement speed, or the turn speed in degrees per second.
    pub speed: f64,
}

/// Identifies one request in a character's [`Motion`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Claim(u64);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Wish {
    Go(Place, f64),
    Face(Place, f64),
    Warp(Text, Place),
}

impl Default for Motion {
    fn default() -> Motion {
        Motion {
            version: Version,
            acceleration: 12.0,
            turn_speed: 360.0,
            wishes: Vec::new(),
            claims: 0,
            blocked: None,
            route: Route::default(),
            pace: Vec3::ZERO,
            spin: 0.0,
            root_motion: None,
        }
    }
}

impl Motion {
    /// Creates a `Motion` with no requests.
    pub fn new() -> Motion {
        Motion::default()
    }

    /// Sets the maximum change of speed per second. The default is 12.
    pub fn with_acceleration(self, acceleration: f64) -> Motion {
        Motion { acceleration: savable(acceleration), ..self }
    }

    /// Sets the turn speed, in degrees per second, for facing the direction of movement when there
    /// is no other target to face. The default is 360.
    pub fn with_turn_speed(self, turn_speed: f64) -> Motion {
        Motion { turn_speed: savable(turn_speed), ..self }
    }

    /// Requests a move to a place.
    pub fn go_to(&mut self, place: Place, speed: f64) -> Claim {
        self.claim(Wish::Go(place, savable(speed)))
    }

    /// Requests a turn toward a place, at `turn_speed` degrees per second.
    pub fn face(&mut self, place: Place, turn_speed: f64) -> Claim {
        self.claim(Wish::Face(place, savable(turn_speed)))
    }

    /// Sets a named target for a [`Warp`].
    pub fn set_warp_target(&mut self, name: impl Into<Text>, place: Place) -> Claim {
        self.claim(Wish::Warp(name.into(), place))
    }

    fn claim(&mut self, wish: Wish) -> Claim {
        self.claims = self.claims.wrapping_add(1);
        self.wishes.push((Claim(self.claims), wish));
        Claim(self.claims)
    }

    /// Replaces or removes a claim's request, keeping its priority.
    pub(crate) fn replace(&mut self, claim: Option<Claim>, wish: Option<Wish>) -> Option<Claim> {
        let held = self.wishes.iter().position(|(id, _)| Some(*id) == claim);
        match (held, wish) {
            (Some(held), Some(wish)) => {
                self.wishes[held].1 = wish;
                claim
            }
            (Some(held), None) => {
                self.wishes.remove(held);
                None
            }
            (None, wish) => wish.map(|wish| self.claim(wish)),
        }
    }

    /// Removes a request.
    pub fn release(&mut self, claim: Claim) {
        self.wishes.retain(|(id, _)| *id != claim);
    }

    /// Replaces each entity with the result of `map`. Removes the requests for which it returns
    /// `None`.
    pub fn map_entities(&mut self, mut map: impl FnMut(Entity) -> Option<Entity>) {
        self.wishes.retain_mut(
            |(_, Wish::Go(place, _) | Wish::Face(place, _) | Wish::Warp(_, place))| {
                place.map_entity(&mut map).map(|mapped| *place = mapped).is_some()
            },
        );
    }

    /// Returns the current destination and speed.
    pub fn destination(&self) -> Option<Goal> {
        self.going().map(|(_, place, speed)| Goal { place, speed })
    }

    fn going(&self) -> Option<(Claim, Place, f64)> {
        self.wishes.iter().rev().find_map(|(claim, wish)| match wish {
            Wish::Go(place, speed) => Some((*claim, *place, *speed)),
            _ => None,
        })
    }

    /// Returns the current target to face, and the turn speed.
    pub fn focus(&self) -> Option<Goal> {
        self.wishes.iter().rev().find_map(|(_, wish)| match wish {
            Wish::Face(place, speed) => Some(Goal { place: *place, speed: *speed }),
            _ => None,
        })
    }

    /// Returns the warp target with this name.
    pub fn warp_target(&self, name: &str) -> Option<Place> {
        self.wishes.iter().rev().find_map(|(_, wish)| match wish {
            Wish::Warp(named, place) if *named == name => Some(*place),
            _ => None,
        })
    }

    /// Reports that there is no path to the destination, which makes its MoveTo node fail.
    /// [`Motion::step`] calls this automatically.
    pub fn report_blocked(&mut self) {
        self.blocked = self.going().map(|(claim, ..)| claim);
    }

    /// Returns `true` if this move request was reported as blocked.
    pub fn is_blocked(&self, claim: Claim) -> bool {
        self.blocked == Some(claim)
    }

    /// Makes the next step move by `offset` instead of walking, for an animation's root motion or a
    /// knockback.
    pub fn set_root_motion(&mut self, offset: Vec3) {
        self.root_motion = Some(offset).filter(|offset| offset.is_finite());
    }

    /// Follows the requests for `dt` seconds, and returns the entity's new body. Returns `None` if
    /// the entity is not in the scene.
    ///
    /// Bodies that all step from the same scene never come to overlap, and the scene's navigation
    /// keeps them out of walls.
    ///
    /// # Examples
    /// ```
    /// use bt_ai::{Body, Motion, Place, Scene, Team};
    /// use bt_core::{Entity, Vec3};
    ///
    /// let (guard, mut scene, mut motion) = (Entity::from_bits(1), Scene::new(), Motion::new());
    /// scene.update(0.1, [(guard, Body::new(Vec3::ZERO, Team(1)))]);
    /// motion.go_to(Place::Point(Vec3::new(5.0, 0.0, 0.0)), 3.0);
    ///
    /// let body = motion.step(guard, &scene, 0.1).unwrap();
    /// assert!(body.position.x > 0.0);
    /// ```
    pub fn step(&mut self, entity: Entity, scene: &Scene, dt: f64) -> Option<Body> {
        let body = *scene.body(entity)?;
        if !(dt.is_finite() && dt > 0.0) {
            return Some(body);
        }
        let root_motion = self.root_motion.take();
        if !body.alive || root_motion.is_some() {
            self.pace = Vec3::ZERO;
        }
        if !body.alive {
            return Some(Body { velocity: Vec3::ZERO, ..body });
        }
        let step = root_motion.unwrap_or_else(|| {
            let wished = self.wished_velocity(scene, &body, dt);
            self.pace += at_most(wished - self.pace, self.acceleration * dt);
            let approaching = self.destination().and_then(|goal| goal.place.entity());
            scene.navigation().avoid(scene, &Walker { entity, wished: self.pace, approaching, dt })
                * dt
        });
        let position = collision::advance(scene, entity, &body, step);
        let velocity = (position - body.position) / dt;
        Some(Body { position, velocity, facing: self.turn(scene, &body, dt), ..body })
    }

    fn wished_velocity(&mut self, scene: &Scene, body: &Body, dt: f64) -> Vec3 {
        let going = self.going().filter(|(claim, ..)| !self.is_blocked(*claim));
        let Some((_, place, speed)) = going else {
            self.route.clear();
            return Vec3::ZERO;
        };
        let next =
            scene.locate(place).and_then(|goal| self.route.next(scene.navigation(), body, goal));
        let Some((next, is_last)) = next else {
            self.report_blocked();
            return Vec3::ZERO;
        };
        let offset = flat(next - body.position);
        // Brakes with half its acceleration, which leaves enough to steer toward the goal instead
        // of orbiting it.
        let can_stop_from = (self.acceleration * offset.length()).sqrt().min(offset.length() / dt);
        let (toward, chased) =
            (offset.normalize_or_zero(), place.entity().and_then(|it| scene.body(it)));
        let fleeing = chased.map_or(0.0, |chased| chased.velocity.dot(toward).max(0.0));
        toward * if is_last { speed.min(can_stop_from + fleeing) } else { speed }.max(0.0)
    }

    /// Without a focus it faces its desired direction, so that avoidance does not swing it around.
    fn turn(&mut self, scene: &Scene, body: &Body, dt: f64) -> f64 {
        let focus = self.focus().and_then(|goal| Some((scene.locate(goal.place)?, goal.speed)));
        let (toward, speed) = match focus {
            Some((point, speed)) => (point - body.position, speed),
            None if self.going().is_some() => (self.pace, self.turn_speed),
            None => (Vec3::ZERO, 0.0),
        };
        let left = angles::heading(toward).map_or(0.0, |to| angles::between(body.facing, to));
        let limit = |value: f64, most: f64| value.max(-most).min(most);
        let speed = speed.max(0.0);
        self.spin = limit(self.spin + limit(left / dt - self.spin, speed * dt / SPIN_UP), speed);
        // Stop immediately rather than overshoot.
        if self.spin * left >= 0.0 {
            self.spin = limit(self.spin, left.abs() / dt);
        }
        angles::wrap(body.facing + self.spin * dt)
    }
}
