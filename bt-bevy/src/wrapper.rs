//! Accesses a value that is not a component through the component or resource that wraps it.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::ops::DerefMut;

use bevy_ecs::component::{ComponentId, Mutable};
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;

#[derive(Clone, Copy)]
pub(crate) struct Wrapper {
    id: ComponentId,
    pub read: fn(&World, Entity) -> Option<&dyn Any>,
    /// Marks the wrapper as changed.
    pub write: for<'w> fn(&'w mut DeferredWorld, Entity) -> Option<&'w mut dyn Any>,
}

/// The wrappers, by the type that they wrap.
#[derive(Resource, Default)]
struct Wrappers(HashMap<TypeId, Wrapper>);

impl Wrapper {
    pub fn register<W>(world: &mut World)
    where
        W: Component<Mutability = Mutable> + DerefMut<Target: Any + Sized>,
    {
        let wrapper = Wrapper {
            id: world.register_component::<W>(),
            read: |world, entity| Some(&**world.get::<W>(entity)?),
            write: |world, entity| Some(&mut **world.get_mut::<W>(entity)?.into_inner()),
        };
        world.get_resource_or_init::<Wrappers>().0.insert(TypeId::of::<W::Target>(), wrapper);
    }

    pub fn of(wanted: TypeId, world: &World) -> Option<Wrapper> {
        world.get_resource::<Wrappers>()?.0.get(&wanted).copied()
    }

    /// Returns the entity on which Bevy stores the wrapper, if it is a resource.
    pub fn resource_entity(&self, world: &World) -> Option<Entity> {
        world.resource_entities().get(self.id)
    }
}
