//! Cuts a flat floor with obstacles into triangles.

use bt_core::{Vec2, Vec3};
use geo::algorithm::buffer::{BufferStyle, LineJoin};
use geo::orient::Direction;
use geo::{BooleanOps, Buffer, Contains, LineString, Orient, Point, Polygon, unary_union};
use spade::{ConstrainedDelaunayTriangulation, InsertionError, Point2, Triangulation};

/// Corners down to this angle, in radians, keep their point, so that no corner is cut.
const SHARPEST_CORNER: f64 = 0.5;

pub(super) fn triangulate(
    outline: &[Vec2],
    obstacles: &[Vec<Vec2>],
    clearance: f64,
) -> Result<(Vec<Vec3>, Vec<Vec<usize>>), InsertionError> {
    let obstacles: Vec<_> = obstacles.iter().map(|corners| polygon(corners)).collect();
    let mut floor = polygon(outline).difference(&unary_union(&obstacles));
    if clearance > 0.0 {
        let style = BufferStyle::new(-clearance).line_join(LineJoin::Miter(SHARPEST_CORNER));
        floor = floor.orient(Direction::Default).buffer_with_style(style);
    }

    let mut mesh = ConstrainedDelaunayTriangulation::<Point2<f64>>::new();
    let rings = floor.iter().flat_map(|part| part.interiors().iter().chain([part.exterior()]));
    for line in rings.flat_map(LineString::lines) {
        // Rounded as landmass will round them, so that no triangle flips over there.
        let [from, to] = [line.start, line.end]
            .map(|at| mesh.insert(Point2::new((at.x as f32).into(), (at.y as f32).into())));
        mesh.try_add_constraint(from?, to?);
    }
    let on_floor = mesh.inner_faces().filter(|face| {
        face.area() > 1e-9 && floor.contains(&Point::new(face.center().x, face.center().y))
    });
    let triangles = on_floor.map(|face| face.vertices().map(|vertex| vertex.index()).to_vec());
    let vertices = mesh.vertices().map(|at| Vec3::new(at.position().x, at.position().y, 0.0));
    Ok((vertices.collect(), triangles.collect()))
}

fn polygon(corners: &[Vec2]) -> Polygon {
    let ring = corners.iter().map(|corner| (corner.x, corner.y)).collect();
    Polygon::new(ring, Vec::new()).orient(Direction::Default)
}
