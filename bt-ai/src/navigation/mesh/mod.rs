//! A navigation mesh, built on landmass.

mod avoidance;
mod bake;
mod grid;
mod search;
mod surface;

use std::fmt;

use bt_core::{Diagnostic, Vec2, Vec3};

pub use avoidance::Avoidance;

use crate::angles::flat;
use crate::{Navigation, Scene, Walker};
use search::{Patches, Searcher};
use surface::{Spot, Surface};

/// A navigation mesh of convex polygons, which implements [`Navigation`] with crowd avoidance.
///
/// The polygons cover the area where a character's center can be, so they stop short of the walls.
/// The mesh stores nothing about any character, so the same call always returns the same result.
///
/// # Examples
/// ```
/// use bt_ai::{NavMesh, Navigation};
/// use bt_core::{Vec2, Vec3};
///
/// let square = |r: f64| [[-r, -r], [r, -r], [r, r], [-r, r]].map(Vec2::from).to_vec();
/// let mesh = NavMesh::floor(&square(10.0), &[square(2.0)], 0.4)?;
///
/// let (from, to) = (Vec3::new(-5.0, 0.0, 0.0), Vec3::new(5.0, 0.0, 0.0));
/// assert!(!mesh.is_straight(from, to));
/// assert!(mesh.find_path(from, to).unwrap().len() > 1); // Around the pillar.
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct NavMesh {
    whole: Searcher,
    patches: Patches,
    surface: Surface,
    avoidance: Avoidance,
    reach: f64,
    height: f64,
}

/// The largest coordinate that landmass's 32-bit numbers still hold to a useful precision.
const MAX_DISTANCE: f64 = 1e7;

impl NavMesh {
    /// Creates a mesh from polygons that an engine has baked. Each polygon lists its vertex indices
    /// counterclockwise as seen from above, and neighbors share two vertices.
    ///
    /// # Errors
    /// Returns `bad-navmesh` if there are no polygons, a polygon is malformed, or a vertex is more
    /// than 10⁷ from the origin.
    pub fn new(vertices: &[Vec3], polygons: &[Vec<usize>]) -> Result<NavMesh, Diagnostic> {
        if let Some(index) = vertices.iter().position(|&vertex| !is_usable(vertex)) {
            return Err(bad_mesh(format!(
                "vertex {index} is not within {MAX_DISTANCE} of the origin"
            )));
        }
        if polygons.is_empty() {
            return Err(bad_mesh("it has no walkable area"));
        }
        let whole = Searcher::new(vertices, polygons.to_vec()).map_err(bad_mesh)?;
        let surface = Surface::new(vertices, polygons);
        let patches = Patches::new(vertices, polygons, &surface.grid);
        Ok(NavMesh {
            whole,
            patches,
            surface,
            avoidance: Avoidance::default(),
            reach: 1.0,
            height: 2.0,
        })
    }

    /// Creates a flat mesh at z = 0 that covers the area inside `outline` and outside `obstacles`,
    /// at a distance of `clearance` from both. Each shape can list its corners in either direction,
    /// and obstacles may overlap.
    ///
    /// # Errors
    /// Returns `bad-navmesh` if a shape has fewer than three corners or a corner more than 10⁷ from
    /// the origin, if `clearance` is negative, or if no walkable area is left.
    pub fn floor(
        outline: &[Vec2],
        obstacles: &[Vec<Vec2>],
        clearance: f64,
    ) -> Result<NavMesh, Diagnostic> {
        let is_shape = |corners: &[Vec2]| {
            corners.len() >= 3 && corners.iter().all(|at| is_usable(Vec3::new(at.x, at.y, 0.0)))
        };
        let needs = format!("needs three or more corners within {MAX_DISTANCE} of the origin");
        if !is_shape(outline) {
            return Err(bad_mesh(format!("the outline {needs}")));
        }
        if let Some(index) = obstacles.iter().position(|corners| !is_shape(corners)) {
            return Err(bad_mesh(format!("obstacle {index} {needs}")));
        }
        if !(0.0..=MAX_DISTANCE).contains(&clearance) {
            return Err(bad_mesh(format!(
                "the clearance must be from 0 to {MAX_DISTANCE}, not {clearance}"
            )));
        }
        let (vertices, triangles) =
            bake::triangulate(outline, obstacles, clearance).map_err(bad_mesh)?;
        NavMesh::new(&vertices, &triangles)
    }

    /// Sets the crowd avoidance settings.
    pub fn with_avoidance(self, avoidance: Avoidance) -> NavMesh {
        NavMesh { avoidance, ..self }
    }

    /// Sets how far a body or a goal can be from the mesh, horizontally and vertically, and still
    /// count as on it. The defaults are 1 and 2.
    pub fn with_snapping(self, sideways: f64, upright: f64) -> NavMesh {
        NavMesh { reach: sideways.max(0.0), height: upright.max(0.0), ..self }
    }

    fn exactly(&self, point: Vec3) -> Option<Spot> {
        point.is_finite().then(|| self.surface.locate(point, 0.0, self.height))?
    }

    fn snap(&self, point: Vec3) -> Option<Spot> {
        let beside =
            || point.is_finite().then(|| self.surface.locate(point, self.reach, self.height));
        self.exactly(point).or_else(|| beside()?)
    }

    fn leads_straight(&self, from: Spot, to: Vec3) -> bool {
        let (end, wall) = self.surface.walk(from, to);
        wall.is_none() && (end.z - to.z).abs() <= self.height
    }

    fn search(&self, from: Spot, to: Spot) -> Option<Vec<Vec3>> {
        let [start, end] =
            [from, to].map(|spot| self.surface.clear_of_edges(spot, self.whole.origin));
        let nearby = self.patches.search(start?, end?, self.height);
        let mut path = nearby.or_else(|| self.whole.search(start?, end?, self.height))?;
        *path.first_mut()? = from.point;
        *path.last_mut()? = to.point;
        Some(path)
    }

    /// Moves each corner slightly away from its obstacle, so that a character does not get stuck on
    /// it.
    fn loosen(&self, path: &mut [Vec3]) {
        for index in 1..path.len() - 1 {
            let toward = |other: usize| flat(path[other] - path[index]).normalize_or_zero();
            let outward = -(toward(index - 1) + toward(index + 1)).normalize_or_zero();
            let moved = path[index] + outward * self.avoidance.margin.max(0.0);
            if let Some(spot) = self.exactly(moved)
                && [index - 1, index + 1]
                    .iter()
                    .all(|&other| self.leads_straight(spot, path[other]))
            {
                path[index] = spot.point;
            }
        }
    }
}

impl Navigation for NavMesh {
    fn find_path(&self, from: Vec3, to: Vec3) -> Option<Vec<Vec3>> {
        let (from, to) = (self.snap(from)?, self.snap(to)?);
        if !self.surface.are_connected(from, to) {
            return None;
        }
        if self.leads_straight(from, to.point) {
            return Some(vec![to.point]);
        }
        let mut path = self.search(from, to)?;
        self.loosen(&mut path);
        path.remove(0);
        Some(path)
    }

    fn can_reach(&self, from: Vec3, to: Vec3) -> bool {
        let ends = self.exactly(to).and_then(|to| Some((self.snap(from)?, to)));
        ends.is_some_and(|(from, to)| self.surface.are_connected(from, to))
    }

    fn is_straight(&self, from: Vec3, to: Vec3) -> bool {
        to.is_finite() && self.snap(from).is_some_and(|from| self.leads_straight(from, to))
    }

    fn ground(&self, point: Vec3) -> Option<Vec3> {
        self.exactly(point).map(|spot| Vec3 { z: spot.point.z, ..point })
    }

    fn slide(&self, from: Vec3, to: Vec3) -> Vec3 {
        let Some(start) = self.snap(from).filter(|_| to.is_finite()) else { return from };
        match self.surface.walk(start, to) {
            (stop, Some(wall)) => self.surface.walk(start, stop + wall * wall.dot(to - stop)).0,
            (end, None) => end,
        }
    }

    fn avoid(&self, scene: &Scene, walker: &Walker) -> Vec3 {
        self.avoidance.steer(scene, walker)
    }
}

impl fmt::Debug for NavMesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NavMesh").field("avoidance", &self.avoidance).finish_non_exhaustive()
    }
}

fn is_usable(point: Vec3) -> bool {
    point.length() <= MAX_DISTANCE
}

fn bad_mesh(why: impl fmt::Display) -> Diagnostic {
    Diagnostic::error("bad-navmesh", format!("cannot build the navigation mesh: {why}"))
}
