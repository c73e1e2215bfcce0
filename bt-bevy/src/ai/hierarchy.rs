//! Converts between an entity's `Transform` and world space.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_transform::components::{GlobalTransform, Transform};

/// Computes world transforms from the ancestors' `Transform`s. `GlobalTransform` would be a frame
/// behind, and wrong after a spawn or a load.
#[derive(SystemParam)]
pub(super) struct Hierarchy<'w, 's> {
    parents: Query<'w, 's, &'static ChildOf>,
    transforms: Query<'w, 's, &'static Transform>,
}

impl Hierarchy<'_, '_> {
    /// Returns the world transform of the entity's parent, or `None` if no parent places it.
    pub fn parent_to_world(&self, entity: Entity) -> Option<GlobalTransform> {
        let ancestors = self.parents.iter_ancestors(entity);
        let locals = ancestors.map_while(|ancestor| self.transforms.get(ancestor).ok());
        locals.map(|local| GlobalTransform::from(*local)).reduce(|inner, outer| outer * inner)
    }

    pub fn to_world(&self, entity: Entity, local: &Transform) -> Transform {
        self.parent_to_world(entity).map_or(*local, |parent| (parent * *local).compute_transform())
    }
}
