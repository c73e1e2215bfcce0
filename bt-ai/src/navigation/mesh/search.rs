//! Pathfinding with landmass.
//!
//! landmass scans every polygon of a mesh to start a search. So the mesh is also split into small
//! overlapping patches, and a short path costs the same however large the level is.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use bt_core::Vec3;
use landmass::{
    Archipelago, ArchipelagoOptions, FromAgentRadius, Island, NavigationMesh, PathStep,
    PermittedAnimationLinks, PointSampleDistance3d, Transform, ValidationError, XYZ,
};

use super::grid::{Bounds, Grid};
use crate::angles::flat;

/// A patch reaches this many of the grid's cells to each side, which is about 100 polygons.
const PATCH_REACH: f64 = 5.0;

pub(super) struct Searcher {
    paths: Archipelago<XYZ>,
    /// The origin of landmass's coordinates.
    pub origin: Vec3,
}

/// Squares whose centers lie `reach` apart, so that each point is well inside one.
pub(super) struct Patches {
    reach: f64,
    by_center: BTreeMap<[i64; 2], Searcher>,
}

impl Searcher {
    pub fn new(vertices: &[Vec3], polygons: Vec<Vec<usize>>) -> Result<Searcher, ValidationError> {
        let origin = origin_of(vertices.iter().copied());
        let mesh = NavigationMesh {
            vertices: vertices.iter().map(|&vertex| narrow(vertex - origin)).collect(),
            polygon_type_indices: vec![0; polygons.len()],
            polygons,
            height_mesh: None,
        };
        let mut paths = Archipelago::new(ArchipelagoOptions::from_agent_radius(0.5));
        paths.add_island(Island::new(Transform::default(), Arc::new(mesh.validate()?)));
        // It finds no paths until its first update.
        paths.update(1.0);
        Ok(Searcher { paths, origin })
    }

    /// Returns the corners of a path between two points on the mesh, including both ends.
    pub fn search(&self, from: Vec3, to: Vec3, height: f64) -> Option<Vec<Vec3>> {
        let Searcher { paths, origin } = self;
        let rounding = (from.distance(*origin) + to.distance(*origin)) as f32 * 1e-6 + 1e-4;
        let distance = PointSampleDistance3d {
            horizontal_distance: rounding,
            distance_above: height as f32 + rounding,
            distance_below: height as f32 + rounding,
            vertical_preference_ratio: 1.0,
            animation_link_max_vertical_distance: 0.0,
        };
        let sample = |point| paths.sample_point(narrow(point - *origin), &distance).ok();
        let (start, end, costs) = (sample(from)?, sample(to)?, HashMap::new());
        let steps = paths.find_path(&start, &end, &costs, PermittedAnimationLinks::All).ok()?;
        let corners = steps.into_iter().filter_map(|step| match step {
            PathStep::Waypoint(at) => {
                Some(Vec3::new(at.x.into(), at.y.into(), at.z.into()) + *origin)
            }
            PathStep::AnimationLink { .. } => None,
        });
        let mut corners: Vec<_> = corners.collect();
        corners.dedup();
        // Restore the endpoints from before rounding.
        corners.pop();
        Some([from].into_iter().chain(corners.into_iter().skip(1)).chain([to]).collect())
    }
}

impl Patches {
    /// Creates a patch wherever the mesh has a vertex.
    pub fn new(vertices: &[Vec3], polygons: &[Vec<usize>], grid: &Grid) -> Patches {
        let mut patches =
            Patches { reach: grid.cell_size() * PATCH_REACH, by_center: BTreeMap::new() };
        let keys: BTreeSet<_> = vertices.iter().map(|vertex| patches.key(*vertex)).collect();
        for key in keys {
            let inside: BTreeSet<_> =
                grid.near(Bounds::around(patches.center(key), patches.reach)).collect();
            let (mut used, mut numbers) = (Vec::new(), HashMap::new());
            let mut renumber = |vertex: &usize| {
                *numbers.entry(*vertex).or_insert_with(|| {
                    used.push(vertices[*vertex]);
                    used.len() - 1
                })
            };
            let part = inside.iter().map(|it| polygons[*it].iter().map(&mut renumber).collect());
            let part: Vec<_> = part.collect();
            if !part.is_empty()
                && let Ok(searcher) = Searcher::new(&used, part)
            {
                patches.by_center.insert(key, searcher);
            }
        }
        patches
    }

    /// Returns a path inside one patch, if no path that leaves the patch could be shorter.
    pub fn search(&self, from: Vec3, to: Vec3, height: f64) -> Option<Vec<Vec3>> {
        let key = self.key((from + to) / 2.0);
        let [start_room, end_room] = [from, to].map(|end| {
            let offset = end - self.center(key);
            self.reach - offset.x.abs().max(offset.y.abs())
        });
        if start_room.min(end_room) <= 0.0 {
            return None;
        }
        let path = self.by_center.get(&key)?.search(from, to, height)?;
        let length: f64 = path.windows(2).map(|leg| flat(leg[1] - leg[0]).length()).sum();
        (length <= start_room + end_room).then_some(path)
    }

    fn key(&self, point: Vec3) -> [i64; 2] {
        [point.x, point.y].map(|axis| (axis / self.reach).round() as i64)
    }

    fn center(&self, [x, y]: [i64; 2]) -> Vec3 {
        Vec3::new(x as f64, y as f64, 0.0) * self.reach
    }
}

/// Returns a round point near the middle, from which a far-off level's coordinates keep their precision.
pub(super) fn origin_of(points: impl IntoIterator<Item = Vec3>) -> Vec3 {
    const ROUND: f64 = 256.0;
    let center = Bounds::of(points).center() / ROUND;
    Vec3::new(center.x.round(), center.y.round(), 0.0) * ROUND
}

/// Returns whether landmass finds that each corner turns left.
pub(super) fn is_triangle(corners: [Vec3; 3]) -> bool {
    let [a, b, c] = corners.map(|corner| narrow(corner).truncate());
    [(a, b, c), (b, c, a), (c, a, b)]
        .iter()
        .all(|&(at, next, last)| (next - at).perp_dot(last - at) > 0.0)
}

fn narrow(point: Vec3) -> landmass::Vec3 {
    landmass::Vec3::new(point.x as f32, point.y as f32, point.z as f32)
}
