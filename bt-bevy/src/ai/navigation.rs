//! The resource that holds the level's navigation.

use std::fmt;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use bt_ai::Navigation;

/// A resource that finds paths through the level. Without it, characters walk on open ground.
///
/// It is part of the level, so it is not saved, and loading a save does not replace it.
#[derive(Resource, Clone)]
pub struct AiNavigation(pub(super) Arc<dyn Navigation>);

impl AiNavigation {
    /// Wraps any [`Navigation`]. Its coordinates are the kit's, in which [z is up](bt_ai::Up::to_kit).
    pub fn new(navigation: impl Navigation) -> AiNavigation {
        AiNavigation(Arc::new(navigation))
    }

    /// Builds a navigation mesh for a flat floor at y = 0. Requires the feature `navmesh`.
    ///
    /// Each corner is the `xz()` of a translation. If z is up in your game, pass a `NavMesh` to
    /// [`AiNavigation::new`] instead.
    ///
    /// # Errors
    ///
    /// Returns the errors of [`NavMesh::floor`](bt_ai::NavMesh::floor).
    ///
    /// # Examples
    ///
    /// ```
    /// use bevy_math::vec2;
    /// use bt_bevy::ai::AiNavigation;
    ///
    /// # let mut world = bevy_ecs::world::World::new();
    /// let square = |half: f32| vec![vec2(-half, -half), vec2(half, -half), vec2(half, half), vec2(-half, half)];
    /// let (room, pillar) = (square(10.0), square(1.0));
    /// world.insert_resource(AiNavigation::floor(&room, &[pillar], 0.45)?);
    /// # Ok::<(), bt_core::Diagnostic>(())
    /// ```
    #[cfg(feature = "navmesh")]
    pub fn floor(
        outline: &[bevy_math::Vec2],
        obstacles: &[Vec<bevy_math::Vec2>],
        clearance: f32,
    ) -> Result<AiNavigation, bt_core::Diagnostic> {
        let to_kit = |corners: &[bevy_math::Vec2]| -> Vec<_> {
            corners.iter().map(|at| bt_core::Vec2::new(at.x.into(), (-at.y).into())).collect()
        };
        let obstacles: Vec<_> = obstacles.iter().map(|corners| to_kit(corners)).collect();
        bt_ai::NavMesh::floor(&to_kit(outline), &obstacles, clearance.into()).map(AiNavigation::new)
    }
}

impl fmt::Debug for AiNavigation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AiNavigation").finish_non_exhaustive()
    }
}
