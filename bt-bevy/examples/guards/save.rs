//! Saves and loads entities through reflection. A game that has Bevy's `DynamicWorld` uses that.

use std::error::Error;

use bevy_ecs::entity::{EntityHashMap, SceneEntityMapper};
use bevy_ecs::prelude::*;
use bevy_ecs::relationship::RelationshipHookMode;
use bevy_reflect::serde::{ReflectDeserializer, ReflectSerializer};
use serde::de::DeserializeSeed;

/// Each entity, with its components as RON.
pub type Save = Vec<(Entity, Vec<String>)>;

pub fn save(world: &World, entities: &[Entity]) -> Result<Save, ron::Error> {
    let registry = world.resource::<AppTypeRegistry>().read();
    let of = |entity: &Entity| {
        let components = registry
            .iter_with_data::<ReflectComponent>()
            .filter_map(|(_, component)| component.reflect(world.entity(*entity)))
            .map(|component| ron::to_string(&ReflectSerializer::new(component, &registry)));
        Ok((*entity, components.collect::<Result<_, ron::Error>>()?))
    };
    entities.iter().map(of).collect()
}

/// Returns the new entity for each saved one.
pub fn load(world: &mut World, save: &Save) -> Result<EntityHashMap<Entity>, Box<dyn Error>> {
    let registry = world.resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    let mut map: EntityHashMap<_> =
        save.iter().map(|(old, _)| (*old, world.spawn_empty().id())).collect();
    for (old, components) in save {
        for text in components {
            let read = ReflectDeserializer::new(&registry)
                .deserialize(&mut ron::Deserializer::from_str(text)?)?;
            let info = read.get_represented_type_info().ok_or("an unknown type")?;
            let component = registry.get_type_data::<ReflectComponent>(info.type_id());
            let (component, new) = (component.ok_or("not a component")?, map[old]);
            SceneEntityMapper::world_scope(&mut map, world, |world, mapper| {
                let (entity, hooks) = (&mut world.entity_mut(new), RelationshipHookMode::Skip);
                component.apply_or_insert_mapped(entity, &*read, &registry, mapper, hooks);
            });
        }
    }
    Ok(map)
}
