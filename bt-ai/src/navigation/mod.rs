//! The trait for pathfinding and avoidance.

#[cfg(feature = "navmesh")]
mod mesh;

use bt_core::{Entity, Vec3};

#[cfg(feature = "navmesh")]
pub use mesh::{Avoidance, NavMesh};

use crate::Scene;

/// The interface to a game's navigation, used by [`Motion`](crate::Motion) and by queries. Only
/// [`find_path`](Self::find_path) is required.
///
/// # Examples
/// ```
/// use std::sync::Arc;
/// use bt_ai::{Navigation, Scene};
/// use bt_core::Vec3;
///
/// /// Open ground that ends at x = 10.
/// struct Cliff;
///
/// impl Navigation for Cliff {
///     fn find_path(&self, _from: Vec3, to: Vec3) -> Option<Vec<Vec3>> {
///         (to.x <= 10.0).then(|| vec![to])
///     }
/// }
///
/// let mut scene = Scene::new();
/// scene.set_navigation(Arc::new(Cliff));
/// assert!(!scene.navigation().can_reach(Vec3::ZERO, Vec3::new(12.0, 0.0, 0.0)));
/// ```
pub trait Navigation: Send + Sync + 'static {
    /// Returns the corners of a path from `from` to `to`, excluding `from`, or `None` if there is
    /// no path. The last corner is `to`, or the nearest walkable point to it.
    fn find_path(&self, from: Vec3, to: Vec3) -> Option<Vec<Vec3>>;

    /// Returns `true` if a character can walk to `to` and stand there.
    fn can_reach(&self, from: Vec3, to: Vec3) -> bool {
        self.find_path(from, to).is_some()
    }

    /// Returns `true` if a character can walk there in a straight line. This is called every frame,
    /// to cut corners and to skip pathfinding. If in doubt, return `false`.
    fn is_straight(&self, _from: Vec3, _to: Vec3) -> bool {
        false
    }

    /// Projects a point vertically onto the ground, or returns `None` if there is no ground.
    fn ground(&self, point: Vec3) -> Option<Vec3> {
        Some(point)
    }

    /// Returns where a short step ends after walls have stopped or deflected it.
    fn slide(&self, _from: Vec3, to: Vec3) -> Vec3 {
        to
    }

    /// Returns the velocity closest to [`Walker::wished`] that avoids other bodies.
    fn avoid(&self, _scene: &Scene, walker: &Walker) -> Vec3 {
        walker.wished
    }
}

/// A character that is about to take a step, as passed to [`Navigation::avoid`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Walker {
    /// The character's entity.
    pub entity: Entity,
    /// Its desired velocity, before avoidance.
    pub wished: Vec3,
    /// The entity that it is walking toward, which it should not avoid.
    pub approaching: Option<Entity>,
    /// The duration of the step in seconds.
    pub dt: f64,
}

/// Navigation without walls or crowd avoidance: every path is straight.
pub(crate) struct OpenGround;

impl Navigation for OpenGround {
    fn find_path(&self, _from: Vec3, to: Vec3) -> Option<Vec<Vec3>> {
        Some(vec![to])
    }

    fn is_straight(&self, _from: Vec3, _to: Vec3) -> bool {
        true
    }
}
