//! Angles on the ground, in degrees: 0 is along +x, and 90 along +y.

use bt_core::Vec3;

/// The same angle, above -180 and up to 180.
pub fn wrap(degrees: f64) -> f64 {
    let turned = degrees.rem_euclid(360.0);
    if turned > 180.0 { turned - 360.0 } else { turned }
}

/// The shortest turn from one angle to another. Left is positive.
pub fn between(from: f64, to: f64) -> f64 {
    wrap(to - from)
}

/// Turns `from` toward `to` the short way, by `most` at most.
pub fn turn_toward(from: f64, to: f64, most: f64) -> f64 {
    let most = most.max(0.0);
    wrap(from + between(from, to).clamp(-most, most))
}

/// The angle of a direction, unless it is zero or points straight up or down.
pub fn heading(direction: Vec3) -> Option<f64> {
    let has_heading = direction.x.abs() + direction.y.abs() > 1e-9;
    has_heading.then(|| wrap(direction.y.atan2(direction.x).to_degrees()))
}

/// The direction of an angle, at length 1.
pub fn direction(degrees: f64) -> Vec3 {
    let (sin, cos) = degrees.to_radians().sin_cos();
    Vec3::new(cos, sin, 0.0)
}

/// A vector's shadow on the ground.
pub(crate) fn flat(vector: Vec3) -> Vec3 {
    Vec3 { z: 0.0, ..vector }
}

/// The same vector, shortened if it is longer than `most`.
pub(crate) fn at_most(vector: Vec3, most: f64) -> Vec3 {
    let (length, most) = (vector.length(), most.max(0.0));
    if length > most { vector * (most / length) } else { vector }
}
