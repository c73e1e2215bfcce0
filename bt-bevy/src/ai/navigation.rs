//! The ground that characters walk on.

use std::fmt;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use bt_ai::Navigation;

/// The level's navigation. Insert it once the level is known; until then the ground is open.
///
/// It belongs to the level, so it is not saved, and a load leaves it in place.
#[derive(Resource, Clone)]
pub struct AiNavigation(pub(super) Arc<dyn Navigation>);

impl AiNavigation {
    /// Wraps any navigation. It works in the kit's axes, where [z is up](bt_ai::Up::to_kit).
    pub fn new(navigation: impl Navigation) -> AiNavigation {
        AiNavigation(Arc::new(navigation))
    }

    /// Cuts a flat floor at y = 0, as [`NavMesh::floor`](bt_ai::NavMesh::floor) does. Each corner is a
    /// translation's `xz()`. It needs the feature `navmesh`.
    ///
    /// A game whose z is up passes a `NavMesh` to [`AiNavigation::new`].
    ///
    /// # Errors
    /// As for `NavMesh::floor`.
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
