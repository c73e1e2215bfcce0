//! Where a character wants to go and look, and the step that takes it there.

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

/// A character's wishes, which nodes write and [`Motion::step`] or the game's own controller follows.
///
/// Each wish lasts until its [`Claim`] is released. The latest of a kind wins, and the one before
/// it applies again afterwards, so nested branches need not know of each other.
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
    /// The wished velocity, eased. Easing the real one would fight every dodge.
    pace: Vec3,
    /// Degrees a second, eased.
    spin: f64,
    root_motion: Option<Vec3>,
}

/// Seconds in which a turn gains full speed, so that a wish that lasts one frame is no twitch.
const SPIN_UP: f64 = 0.1;

/// A place to go to or to face, and how fast.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Goal {
    /// Where.
    pub place: Place,
    /// The speed of the walk, or the degrees a second of the turn.
    pub speed: f64,
}

/// Names one wish of one character.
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
    /// No wishes.
    pub fn new() -> Motion {
        Motion::default()
    }

    /// How much its speed can change in a second. 12 by default.
    pub fn with_acceleration(self, acceleration: f64) -> Motion {
        Motion { acceleration: savable(acceleration), ..self }
    }

    /// Degrees a second at which it turns to face its way, with nothing else to face. 360 by default.
    pub fn with_turn_speed(self, turn_speed: f64) -> Motion {
        Motion { turn_speed: savable(turn_speed), ..self }
    }

    /// Wishes to go to a place.
    pub fn go_to(&mut self, place: Place, speed: f64) -> Claim {
        self.claim(Wish::Go(place, savable(speed)))
    }

    /// Wishes to face a place, turning by so many degrees a second.
    pub fn face(&mut self, place: Place, turn_speed: f64) -> Claim {
        self.claim(Wish::Face(place, savable(turn_speed)))
    }

    /// Names a place for a [`Warp`] to end at.
    pub fn set_warp_target(&mut self, name: impl Into<Text>, place: Place) -> Claim {
        self.claim(Wish::Warp(name.into(), place))
    }

    fn claim(&mut self, wish: Wish) -> Claim {
        self.claims = self.claims.wrapping_add(1);
        self.wishes.push((Claim(self.claims), wish));
        Claim(self.claims)
    }

    /// Makes a claim stand for another wish, at the same rank, or for none.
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

    /// Withdraws a wish.
    pub fn release(&mut self, claim: Claim) {
        self.wishes.retain(|(id, _)| *id != claim);
    }

    /// Replaces each entity by what `map` returns, and drops the wishes for which that is `None`.
    pub fn map_entities(&mut self, mut map: impl FnMut(Entity) -> Option<Entity>) {
        self.wishes.retain_mut(
            |(_, Wish::Go(place, _) | Wish::Face(place, _) | Wish::Warp(_, place))| {
                place.map_entity(&mut map).map(|mapped| *place = mapped).is_some()
            },
        );
    }

    /// Where it wishes to go, and how fast.
    pub fn destination(&self) -> Option<Goal> {
        self.going().map(|(_, place, speed)| Goal { place, speed })
    }

    fn going(&self) -> Option<(Claim, Place, f64)> {
        self.wishes.iter().rev().find_map(|(claim, wish)| match wish {
            Wish::Go(place, speed) => Some((*claim, *place, *speed)),
            _ => None,
        })
    }

    /// What it wishes to face, and how fast to turn.
    pub fn focus(&self) -> Option<Goal> {
        self.wishes.iter().rev().find_map(|(_, wish)| match wish {
            Wish::Face(place, speed) => Some(Goal { place: *place, speed: *speed }),
            _ => None,
        })
    }

    /// The warp target of this name.
    pub fn warp_target(&self, name: &str) -> Option<Place> {
        self.wishes.iter().rev().find_map(|(_, wish)| match wish {
            Wish::Warp(named, place) if *named == name => Some(*place),
            _ => None,
        })
    }

    /// Says that no way leads to the destination, which fails its MoveTo. [`Motion::step`] does
    /// this itself.
    pub fn report_blocked(&mut self) {
        self.blocked = self.going().map(|(claim, ..)| claim);
    }

    /// Whether this wish to go somewhere was found impossible.
    pub fn is_blocked(&self, claim: Claim) -> bool {
        self.blocked == Some(claim)
    }

    /// Makes the next step this offset in place of a walk: an animation's motion, or a knock-back.
    pub fn set_root_motion(&mut self, offset: Vec3) {
        self.root_motion = Some(offset).filter(|offset| offset.is_finite());
    }

    /// The entity's body after following its wishes for `dt` seconds, or `None` if the scene lacks it.
    ///
    /// Bodies that all step from one scene never come to overlap, and its navigation keeps them out of walls.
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
        // Brakes at half its power, which leaves room to bend toward a goal that it would circle.
        let can_stop_from = (self.acceleration * offset.length()).sqrt().min(offset.length() / dt);
        let (toward, chased) =
            (offset.normalize_or_zero(), place.entity().and_then(|it| scene.body(it)));
        let fleeing = chased.map_or(0.0, |chased| chased.velocity.dot(toward).max(0.0));
        toward * if is_last { speed.min(can_stop_from + fleeing) } else { speed }.max(0.0)
    }

    /// Without a focus it faces the way that it means to go, so a dodge does not swing it about.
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
        // It stops at once where it would turn past its aim.
        if self.spin * left >= 0.0 {
            self.spin = limit(self.spin, left.abs() / dt);
        }
        angles::wrap(body.facing + self.spin * dt)
    }
}
