//! The questions that are asked of a mesh in every frame, answered from the polygons nearby.
//!
//! landmass looks at every polygon to find a point, and has no test for a straight walk.

use std::collections::HashMap;

use bt_core::Vec3;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use crate::angles::flat;

/// Points this near a border count as on it.
const TOLERANCE: f64 = 1e-6;

pub(super) struct Surface {
    polygons: Vec<Vec<Edge>>,
    /// Polygons with the same number are connected.
    regions: Vec<usize>,
    bounds: RTree<GeomWithData<Rectangle<[f64; 2]>, usize>>,
}

/// The inside lies to its left.
struct Edge {
    start: Vec3,
    end: Vec3,
    /// At length 1, on the ground.
    along: Vec3,
    beyond: Option<usize>,
}

/// A point on the mesh.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub point: Vec3,
    polygon: usize,
}

impl Edge {
    fn depth(&self, point: Vec3) -> f64 {
        self.along.x * (point.y - self.start.y) - self.along.y * (point.x - self.start.x)
    }

    fn nearest(&self, point: Vec3) -> Vec3 {
        let share = self.along.dot(point - self.start) / self.along.dot(self.end - self.start);
        self.start + (self.end - self.start) * share.clamp(0.0, 1.0)
    }
}

impl Surface {
    /// The polygons have passed landmass's checks.
    pub fn new(vertices: &[Vec3], polygons: &[Vec<usize>]) -> Surface {
        let sides = |polygon: &[usize]| -> Vec<(usize, usize)> {
            polygon.iter().copied().zip(polygon.iter().copied().cycle().skip(1)).collect()
        };
        let mut owners = HashMap::new();
        for (index, polygon) in polygons.iter().enumerate() {
            owners.extend(sides(polygon).into_iter().map(|side| (side, index)));
        }
        let edge = |(from, to): (usize, usize)| {
            let (start, end) = (vertices[from], vertices[to]);
            let along = flat(end - start).normalize_or_zero();
            Edge { start, end, along, beyond: owners.get(&(to, from)).copied() }
        };
        let bounds = polygons.iter().enumerate().map(|(index, polygon)| {
            let corners: Vec<_> = polygon.iter().map(|&v| [vertices[v].x, vertices[v].y]).collect();
            GeomWithData::new(AABB::from_points(&corners).into(), index)
        });
        let bounds = RTree::bulk_load(bounds.collect());
        let polygons: Vec<Vec<Edge>> =
            polygons.iter().map(|polygon| sides(polygon).into_iter().map(edge).collect()).collect();
        Surface { regions: regions(&polygons), polygons, bounds }
    }

    /// The nearest spot within `reach` sideways and `height` up or down.
    pub fn locate(&self, point: Vec3, reach: f64, height: f64) -> Option<Spot> {
        let reach = reach.max(TOLERANCE);
        let area = AABB::from_corners(
            [point.x - reach, point.y - reach],
            [point.x + reach, point.y + reach],
        );
        let near = self.bounds.locate_in_envelope_intersecting(&area);
        near.map(|found| Spot { point: self.nearest(found.data, point), polygon: found.data })
            .map(|spot| (spot, flat(spot.point - point).length(), (spot.point.z - point.z).abs()))
            .filter(|(_, sideways, upright)| *sideways <= reach && *upright <= height)
            .min_by(|a, b| (a.1 + a.2).total_cmp(&(b.1 + b.2)))
            .map(|(spot, ..)| spot)
    }

    fn nearest(&self, polygon: usize, point: Vec3) -> Vec3 {
        let edges = &self.polygons[polygon];
        if edges.iter().all(|edge| edge.depth(point) >= 0.0) {
            return self.on_ground(polygon, point);
        }
        let off = |other: &Vec3| flat(*other - point).length();
        let on_border = edges.iter().map(|edge| edge.nearest(point));
        on_border.min_by(|a, b| off(a).total_cmp(&off(b))).unwrap_or(point)
    }

    /// Puts a point on the polygon's plane, whose normal is the sum over a fan of triangles.
    fn on_ground(&self, polygon: usize, point: Vec3) -> Vec3 {
        let edges = &self.polygons[polygon];
        let origin = edges[0].start;
        let normal = edges.iter().fold(Vec3::ZERO, |sum, edge| {
            let (a, b) = (edge.start - origin, edge.end - origin);
            sum + Vec3::new(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)
        });
        let rise = if normal.z > 0.0 { -normal.dot(flat(point - origin)) / normal.z } else { 0.0 };
        Vec3 { z: origin.z + rise, ..point }
    }

    pub fn are_connected(&self, one: Spot, other: Spot) -> bool {
        self.regions[one.polygon] == self.regions[other.polygon]
    }

    /// Walks straight toward `to`. Gives where that ends, and the direction of the wall if one ended it.
    pub fn walk(&self, from: Spot, to: Vec3) -> (Vec3, Option<Vec3>) {
        let (start, mut polygon) = (from.point, from.polygon);
        for _ in 0..=self.polygons.len() {
            let Some((edge, crossing)) = self.exit(polygon, start, to) else {
                return (self.nearest(polygon, to), None);
            };
            match edge.beyond {
                Some(beyond) => polygon = beyond,
                None => return (edge.nearest(crossing), Some(edge.along)),
            }
        }
        (start, Some(Vec3::ZERO))
    }

    /// The edge by which a line leaves a polygon. At a corner an open edge wins over a wall.
    fn exit(&self, polygon: usize, from: Vec3, to: Vec3) -> Option<(&Edge, Vec3)> {
        let crossings = self.polygons[polygon].iter().filter_map(|edge| {
            let (before, after) = (edge.depth(from).max(0.0), edge.depth(to));
            let crossing = || from + (to - from) * (before / (before - after));
            (after < -TOLERANCE / 2.0).then(|| (edge, crossing()))
        });
        let rank = |(edge, crossing): &(&Edge, Vec3)| {
            let missed_by = flat(edge.nearest(*crossing) - *crossing).length();
            missed_by + if edge.beyond.is_some() { 0.0 } else { TOLERANCE }
        };
        crossings.min_by(|a, b| rank(a).total_cmp(&rank(b)))
    }
}

fn regions(polygons: &[Vec<Edge>]) -> Vec<usize> {
    let mut regions = vec![usize::MAX; polygons.len()];
    for first in 0..polygons.len() {
        let mut open = vec![first];
        while let Some(polygon) = open.pop() {
            if regions[polygon] == usize::MAX {
                regions[polygon] = first;
                open.extend(polygons[polygon].iter().filter_map(|edge| edge.beyond));
            }
        }
    }
    regions
}
