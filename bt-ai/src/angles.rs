//! Angles in the ground plane, in degrees: 0 is along +x, and 90 is along +y.
//!
//! # Examples
//! ```
//! use bt_ai::angles;
//!
//! assert_eq!(angles::between(170.0, -170.0), 20.0);
//! assert_eq!(angles::turn_toward(0.0, 90.0, 30.0), 30.0);
//! ```

use bt_core::Vec3;

/// Wraps an angle into `(-180, 180]`.
pub fn wrap(degrees: f64) -> f64 {
    let turned = degrees.rem_euclid(360.0);
    if turned > 180.0 { turned - 360.0 } else { turned }
}

/// Returns the shortest turn from one angle to another. Positive is left.
pub fn between(from: f64, to: f64) -> f64 {
    wrap(to - from)
}

/// Turns `from` toward `to` the shorter way, by at most `max_turn` degrees.
pub fn turn_toward(from: f64, to: f64, most: f64) -> f64 {
    let most = most.max(0.0);
    wrap(from + between(from, to).clamp(-most, most))
}

/// Returns the angle of a direction, or `None` if the direction is zero or vertical.
pub fn heading(direction: Vec3) -> Option<f64> {
    let has_heading = direction.x.abs() + direction.y.abs() > 1e-9;
    has_heading.then(|| wrap(direction.y.atan2(direction.x).to_degrees()))
}

/// Returns the unit vector for an angle.
pub fn direction(degrees: f64) -> Vec3 {
    let (sin, cos) = degrees.to_radians().sin_cos();
    Vec3::new(cos, sin, 0.0)
}

/// Projects a vector onto the ground plane.
pub(crate) fn flat(vector: Vec3) -> Vec3 {
    Vec3 { z: 0.0, ..vector }
}

/// Clamps a vector's length to `max_length`.
pub(crate) fn at_most(vector: Vec3, most: f64) -> Vec3 {
    let (length, most) = (vector.length(), most.max(0.0));
    if length > most { vector * (most / length) } else { vector }
}
