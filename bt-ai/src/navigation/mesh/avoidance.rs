//! Crowd avoidance, on the solver that landmass uses.
//!
//! landmass's own agents are not used. They feed the solver in hash set order, which is not
//! deterministic, and they cannot express who gives way to whom.

use std::borrow::Cow;
use std::f64::consts::FRAC_PI_2;

use bt_core::Vec3;
use dodgy_2d::{Agent, AvoidanceOptions, Vec2};

use crate::angles::{at_most, flat};
use crate::{Body, Scene, Walker};

/// Settings for crowd avoidance. Each body's own radius and willingness to give way are in its
/// [`Body`].
///
/// To create one, change the fields of [`Avoidance::default`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Avoidance {
    /// The extra distance that each body tries to keep, added to its radius. The default is 0.1.
    pub margin: f64,
    /// The distance from a body's edge within which it avoids others. The default is 3.
    pub range: f64,
    /// How many seconds ahead a body predicts collisions. The default is 1.
    pub look_ahead: f64,
    /// The maximum speed at which a stationary body steps aside. The default is 1.
    pub sidestep_speed: f64,
}

impl Default for Avoidance {
    fn default() -> Avoidance {
        Avoidance { margin: 0.1, range: 3.0, look_ahead: 1.0, sidestep_speed: 1.0 }
    }
}

/// Seconds over which avoidance is smoothed, since the solver's results jump.
const EASING: f64 = 0.1;
/// Seconds in which bodies inside each other's margin try to separate.
const PARTING: f32 = 0.4;

impl Avoidance {
    pub(super) fn steer(&self, scene: &Scene, walker: &Walker) -> Vec3 {
        let Walker { entity, wished, approaching, dt } = *walker;
        let Some(body) = scene.body(entity).filter(|body| body.gives_way > 0.0) else {
            return wished;
        };
        let own = self.agent(body, Vec2::ZERO);
        let others: Vec<_> = scene
            .around(entity, body, self.range)
            .filter(|(other, _)| Some(*other) != approaching)
            .map(|(other, near)| {
                let mut offset = narrow(near.position - body.position);
                // If the solver has no direction in which to separate two bodies, it picks an
                // unseeded random one.
                if (offset / PARTING - (own.velocity - narrow(near.velocity))).length() < 1e-4 {
                    offset.x += if other > entity { 1e-3 } else { -1e-3 };
                }
                Cow::Owned(self.agent(near, offset))
            })
            .collect();
        if others.is_empty() {
            return wished;
        }
        let top_speed = wished.length().max(self.sidestep_speed);
        let time_horizon = self.look_ahead.max(dt) as f32;
        let options =
            AvoidanceOptions { obstacle_margin: 0.0, time_horizon, obstacle_time_horizon: 1.0 };
        let solve = |wished: Vec3| {
            let (wished, top_speed) = (narrow(wished), top_speed as f32);
            let safe =
                own.compute_avoiding_velocity(&others, &[], wished, top_speed, PARTING, &options);
            Vec3::new(safe.x.into(), safe.y.into(), 0.0)
        };
        let mut safe = solve(wished);
        // Bodies that meet head on would just stop, so a blocked body veers right, by up to 90
        // degrees.
        let held_up = (wished - safe).dot(wished) / wished.dot(wished);
        if held_up > 1e-3 {
            let (sin, cos) = (held_up.min(1.0) * FRAC_PI_2).sin_cos();
            safe = solve(wished * cos + Vec3::new(wished.y, -wished.x, 0.0) * sin);
        }
        if !safe.is_finite() {
            return wished;
        }
        let current = at_most(flat(body.velocity), top_speed);
        current + (safe - current) * (dt / EASING).min(1.0)
    }

    fn agent(&self, body: &Body, position: Vec2) -> Agent {
        Agent {
            position,
            velocity: narrow(body.velocity),
            radius: (body.radius + self.margin) as f32,
            avoidance_responsibility: body.gives_way.max(0.0) as f32,
        }
    }
}

fn narrow(vector: Vec3) -> Vec2 {
    Vec2::new(vector.x as f32, vector.y as f32)
}
