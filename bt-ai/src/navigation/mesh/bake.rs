//! Triangulates a flat floor with obstacles.
//!
//! Where two shapes touch, rounding leaves hairline cracks and steps, unless they lie along an axis.
//! Those are removed first. The corners are then put on a grid on which landmass's 32-bit numbers are exact.

use bt_core::{Vec2, Vec3};
use geo::algorithm::buffer::{BufferStyle, LineJoin};
use geo::orient::Direction;
use geo::{
    BooleanOps, Buffer, Contains, LineString, MultiPolygon, Orient, Point, Polygon, Simplify,
    unary_union,
};
use spade::{ConstrainedDelaunayTriangulation, InsertionError, Point2, Triangulation};

use super::search::{is_triangle, origin_of};

/// Corners down to this angle, in radians, are mitered instead of cut off.
const MIN_MITER_ANGLE: f64 = 0.5;

/// The grid's steps from the origin to the farthest corner. An `f32` holds their differences.
const STEPS: f64 = (1 << 23) as f64;

pub(super) fn triangulate(
    outline: &[Vec2],
    obstacles: &[Vec<Vec2>],
    clearance: f64,
) -> Result<(Vec<Vec3>, Vec<Vec<usize>>), InsertionError> {
    let origin = origin_of(outline.iter().map(|at| Vec3::new(at.x, at.y, 0.0)));
    let offsets = outline.iter().flat_map(|at| [at.x - origin.x, at.y - origin.y]);
    let extent = offsets.map(f64::abs).fold(0.0, f64::max);
    let step = (extent.ceil() as u64).next_power_of_two() as f64 / STEPS;

    let obstacles: Vec<_> = obstacles.iter().map(|corners| polygon(corners, origin)).collect();
    let floor = polygon(outline, origin).difference(&unary_union(&obstacles));
    // A corner is mitered along its edges, and the direction of a tiny edge is only noise.
    let floor = grow(&floor, -2.0 * step).simplify(10.0 * step);
    // Shrink too far and grow back, which closes passages that snapping to the grid would invert.
    let floor = grow(&grow(&floor, -clearance.max(2.0 * step) - 2.0 * step), 4.0 * step);

    let mut mesh = ConstrainedDelaunayTriangulation::<Point2<f64>>::new();
    let rings = floor.iter().flat_map(|part| part.interiors().iter().chain([part.exterior()]));
    let snap = |axis: f64| (axis / step).round() * step;
    for line in rings.flat_map(LineString::lines) {
        let [from, to] =
            [line.start, line.end].map(|at| mesh.insert(Point2::new(snap(at.x), snap(at.y))));
        mesh.try_add_constraint(from?, to?);
    }
    let lift = |at: Point2<f64>| Vec3::new(at.x, at.y, 0.0);
    // A triangle that is too flat for landmass lies along a wall, and nothing leads through it.
    let on_floor = mesh.inner_faces().filter(|face| {
        is_triangle(face.positions().map(lift))
            && floor.contains(&Point::new(face.center().x, face.center().y))
    });
    let triangles = on_floor.map(|face| face.vertices().map(|vertex| vertex.index()).to_vec());
    let vertices = mesh.vertices().map(|at| lift(at.position()) + origin);
    Ok((vertices.collect(), triangles.collect()))
}

fn grow(floor: &MultiPolygon, distance: f64) -> MultiPolygon {
    let style = BufferStyle::new(distance).line_join(LineJoin::Miter(MIN_MITER_ANGLE));
    floor.orient(Direction::Default).buffer_with_style(style)
}

fn polygon(corners: &[Vec2], origin: Vec3) -> Polygon {
    let ring = corners.iter().map(|corner| (corner.x - origin.x, corner.y - origin.y)).collect();
    Polygon::new(ring, Vec::new()).orient(Direction::Default)
}
