//! Collision: limits a step so that it enters no wall or body, whatever steering asked for.

use bt_core::{Entity, Vec3};

use crate::angles::flat;
use crate::{Body, Scene};

/// Returns a body's position after it tries to move by `step`.
///
/// Each body may use half of the gap to each neighbor, so all can move at once without overlapping.
pub(super) fn advance(scene: &Scene, entity: Entity, body: &Body, mut step: Vec3) -> Vec3 {
    if step == Vec3::ZERO {
        return body.position;
    }
    let reach = 2.0 * step.length();
    let limits: Vec<(Vec3, f64)> = scene
        .around(entity, body, reach)
        .map(|(_, other)| {
            let offset = flat(other.position - body.position);
            let gap = offset.length() - body.radius - other.radius;
            (offset.normalize_or_zero(), gap.max(0.0) / 2.0)
        })
        .collect();
    for &(toward, room) in &limits {
        step -= toward * (step.dot(toward) - room).max(0.0);
    }
    // Sliding along one obstacle can lead into another, so the step is finally shortened to avoid
    // all.
    let step = scene.navigation().slide(body.position, body.position + step) - body.position;
    let allowed = |&(toward, room): &(Vec3, f64)| match step.dot(toward) {
        closing if closing > room + 1e-12 => room / closing,
        _ => 1.0,
    };
    body.position + step * limits.iter().map(allowed).fold(1.0, f64::min)
}
