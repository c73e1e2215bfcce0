//! The per-frame lookups on a mesh, which use only the polygons nearby.
//!
//! landmass looks at every polygon to find a point, and has no test for a straight walk.

use std::collections::HashMap;

use bt_core::Vec3;

use super::grid::{Bounds, Grid};
use crate::angles::flat;

/// Points this near a border count as on it.
const TOLERANCE: f64 = 1e-6;

/// Packed tight, since with many walkers the cost is in cache misses.
pub(super) struct Surface {
    vertices: Vec<Vec3>,
    /// The edges of all polygons, in order.
    edges: Vec<Edge>,
    /// Where each polygon's edges start, and where the last one's end.
    starts: Vec<u32>,
    /// Polygons with the same number are connected.
    regions: Vec<usize>,
    pub grid: Grid,
}

/// The inside lies to its left.
struct Edge {
    start: u32,
    end: u32,
    beyond: Option<u32>,
}

/// A point on the mesh.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub point: Vec3,
    polygon: usize,
}

/// An edge's two ends.
#[derive(Clone, Copy)]
struct Line(Vec3, Vec3);

impl Line {
    /// Returns the signed distance of a point inside the line, times the line's length.
    fn depth(self, point: Vec3) -> f64 {
        let (along, offset) = (self.1 - self.0, point - self.0);
        along.x * offset.y - along.y * offset.x
    }

    fn is_passed(self, point: Vec3, by: f64) -> bool {
        let (depth, along) = (self.depth(point), flat(self.1 - self.0));
        depth < 0.0 && depth * depth > by * by * along.dot(along)
    }

    fn nearest(self, point: Vec3) -> Vec3 {
        let along = flat(self.1 - self.0);
        let share = along.dot(point - self.0) / along.dot(along);
        self.0 + (self.1 - self.0) * if share > 0.0 { share.min(1.0) } else { 0.0 }
    }
}

impl Surface {
    /// The polygons have passed landmass's checks.
    pub fn new(vertices: &[Vec3], polygons: &[Vec<usize>]) -> Surface {
        let sides = |polygon: &[usize]| -> Vec<(u32, u32)> {
            let corners = polygon.iter().map(|&vertex| vertex as u32);
            corners.clone().zip(corners.cycle().skip(1)).collect()
        };
        let mut owners = HashMap::new();
        for (index, polygon) in (0..).zip(polygons) {
            owners.extend(sides(polygon).into_iter().map(|side| (side, index)));
        }
        let (mut edges, mut starts) = (Vec::new(), vec![0]);
        for polygon in polygons {
            let edge =
                |(start, end)| Edge { start, end, beyond: owners.get(&(end, start)).copied() };
            edges.extend(sides(polygon).into_iter().map(edge));
            starts.push(edges.len() as u32);
        }
        let bounds = |polygon: &Vec<usize>| Bounds::of(polygon.iter().map(|&it| vertices[it]));
        let grid = Grid::new(&polygons.iter().map(bounds).collect::<Vec<_>>());
        let mut surface =
            Surface { vertices: vertices.to_vec(), edges, starts, regions: Vec::new(), grid };
        surface.regions = surface.find_regions(polygons.len());
        surface
    }

    fn find_regions(&self, polygons: usize) -> Vec<usize> {
        let mut regions = vec![usize::MAX; polygons];
        for first in 0..polygons {
            let mut open = vec![first];
            while let Some(polygon) = open.pop() {
                if regions[polygon] == usize::MAX {
                    regions[polygon] = first;
                    open.extend(self.sides(polygon).filter_map(|(_, beyond)| beyond));
                }
            }
        }
        regions
    }

    /// Returns each edge of a polygon, with the neighbor across it.
    fn sides(&self, polygon: usize) -> impl Iterator<Item = (Line, Option<usize>)> {
        let edges = &self.edges[self.starts[polygon] as usize..self.starts[polygon + 1] as usize];
        edges.iter().map(|edge| {
            let line = Line(self.vertices[edge.start as usize], self.vertices[edge.end as usize]);
            (line, edge.beyond.map(|beyond| beyond as usize))
        })
    }

    /// Returns the nearest spot within `reach` horizontally and `height` vertically.
    pub fn locate(&self, point: Vec3, reach: f64, height: f64) -> Option<Spot> {
        let (reach, mut best) = (reach.max(TOLERANCE), None);
        for polygon in self.grid.near(Bounds::around(point, reach)) {
            if self.sides(polygon).any(|(line, _)| line.is_passed(point, reach)) {
                continue;
            }
            let spot = Spot { point: self.nearest(polygon, point), polygon };
            let (sideways, upright) =
                (flat(spot.point - point).length(), (spot.point.z - point.z).abs());
            let miss = sideways + upright;
            if miss <= TOLERANCE {
                return Some(spot);
            }
            if sideways <= reach && upright <= height && best.is_none_or(|(least, _)| miss < least)
            {
                best = Some((miss, spot));
            }
        }
        best.map(|(_, spot)| spot)
    }

    fn nearest(&self, polygon: usize, point: Vec3) -> Vec3 {
        if self.sides(polygon).all(|(line, _)| line.depth(point) >= 0.0) {
            return self.on_ground(polygon, point);
        }
        let off = |other: &Vec3| flat(*other - point).length();
        let on_border = self.sides(polygon).map(|(line, _)| line.nearest(point));
        on_border.min_by(|a, b| off(a).total_cmp(&off(b))).unwrap_or(point)
    }

    /// Puts a point on the polygon's plane, whose normal is the sum over a fan of triangles.
    fn on_ground(&self, polygon: usize, point: Vec3) -> Vec3 {
        let mut sides = self.sides(polygon);
        let Some((Line(origin, _), _)) = sides.next() else { return point };
        let normal = sides.fold(Vec3::ZERO, |sum, (line, _)| {
            let (a, b) = (line.0 - origin, line.1 - origin);
            sum + Vec3::new(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)
        });
        let rise = if normal.z > 0.0 { -normal.dot(flat(point - origin)) / normal.z } else { 0.0 };
        Vec3 { z: origin.z + rise, ..point }
    }

    /// Returns a point near `spot` that stays inside one polygon when rounded to 32 bits relative
    /// to `origin`. landmass loops forever if a search's goal is rounded across the last edge.
    pub fn clear_of_edges(&self, spot: Spot, origin: Vec3) -> Option<Vec3> {
        let within = |polygon: usize| {
            let lines = || self.sides(polygon).map(|(line, _)| line);
            let room = |point: Vec3| {
                lines()
                    .map(|line| line.depth(point) / flat(line.1 - line.0).length())
                    .fold(f64::MAX, f64::min)
            };
            let margin = 2e-6 * lines().map(|line| line.0.distance(origin)).fold(0.0, f64::max);
            let point = if polygon == spot.polygon {
                spot.point
            } else {
                self.nearest(polygon, spot.point)
            };
            if room(point) >= margin {
                return Some(point);
            }
            let middle =
                lines().fold(Vec3::ZERO, |sum, line| sum + line.0) / lines().count() as f64;
            let share = margin / room(middle);
            (0.0..4.0).contains(&share).then(|| point + (middle - point) * share.min(1.0))
        };
        // A sliver has no such point, but lies almost on its neighbor's edge.
        within(spot.polygon)
            .or_else(|| self.sides(spot.polygon).find_map(|(_, beyond)| within(beyond?)))
    }

    pub fn are_connected(&self, one: Spot, other: Spot) -> bool {
        self.regions[one.polygon] == self.regions[other.polygon]
    }

    /// Walks straight toward `to`. Returns the end point, and the direction of the wall if one
    /// stopped the walk.
    pub fn walk(&self, from: Spot, to: Vec3) -> (Vec3, Option<Vec3>) {
        let (start, mut polygon) = (from.point, from.polygon);
        for _ in 0..self.starts.len() {
            match self.exit(polygon, start, to) {
                None => return (self.nearest(polygon, to), None),
                Some((_, _, Some(beyond))) => polygon = beyond,
                Some((stop, wall, None)) => {
                    return (stop, Some(flat(wall.1 - wall.0).normalize_or_zero()));
                }
            }
        }
        (start, Some(Vec3::ZERO))
    }

    /// Returns where a walk leaves a polygon, the edge, and the neighbor across it. At a corner, an
    /// open edge wins.
    fn exit(&self, polygon: usize, from: Vec3, to: Vec3) -> Option<(Vec3, Line, Option<usize>)> {
        let passed = self.sides(polygon).filter(|(line, _)| line.is_passed(to, TOLERANCE / 2.0));
        let exits = passed.map(|(line, beyond)| {
            let (before, after) = (line.depth(from).max(0.0), line.depth(to));
            let crossing = from + (to - from) * (before / (before - after));
            let on_edge = line.nearest(crossing);
            let miss = flat(on_edge - crossing).length() + beyond.map_or(TOLERANCE, |_| 0.0);
            (miss, (on_edge, line, beyond))
        });
        exits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, exit)| exit)
    }
}
