//! Saves the world as text, and loads it over itself.
//!
//! These are the calls that Bevy's `DynamicWorld` makes. A game uses that; it needs crates that the
//! example does not.

use bevy_ecs::entity::{EntityHashMap, SceneEntityMapper};
use bevy_ecs::prelude::*;
use bevy_ecs::relationship::RelationshipHookMode;
use bevy_reflect::serde::{ReflectDeserializer, ReflectSerializer};
use bevy_transform::prelude::*;
use bt_bevy::ai::AiScene;
use bt_bevy::{Behavior, SchedulerState, Squad};
use serde::de::DeserializeSeed;

/// Each component as RON, with its entity. In Bevy a resource is a component too.
pub type Save = Vec<(Entity, String)>;

/// A future cannot be saved, so a load would start its node again.
pub fn is_awaiting(world: &mut World) -> bool {
    let mut behaviors = world.query::<&Behavior>();
    let mut running =
        behaviors.iter(world).filter_map(Behavior::agent).flat_map(|agent| agent.active_nodes());
    running.any(|node| node.meta().name == "LookAround")
}

pub fn save(world: &World) -> Result<Save> {
    let (registry, mut save) = (world.resource::<AppTypeRegistry>().read(), Save::new());
    let is_saved = |it: &EntityRef| {
        it.contains::<Transform>()
            || it.contains::<Squad>()
            || it.contains::<AiScene>()
            || it.contains::<SchedulerState>()
    };
    for entity in world.iter_entities().filter(is_saved) {
        for (_, component) in registry.iter_with_data::<ReflectComponent>() {
            if let Some(value) = component.reflect(entity) {
                let copy = value.reflect_clone()?;
                save.push((
                    entity.id(),
                    ron::to_string(&ReflectSerializer::new(&*copy, &registry))?,
                ));
            }
        }
    }
    Ok(save)
}

pub fn load(world: &mut World, save: &Save) -> Result {
    let registry = world.resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    let mut map: EntityHashMap<_> = save.iter().map(|(entity, _)| (*entity, *entity)).collect();
    for (entity, text) in save {
        let read = ReflectDeserializer::new(&registry)
            .deserialize(&mut ron::Deserializer::from_str(text)?)?;
        let info = read.get_represented_type_info().ok_or("an unknown type")?;
        let component =
            registry.get_type_data::<ReflectComponent>(info.type_id()).ok_or("not a component")?;
        SceneEntityMapper::world_scope(&mut map, world, |world, mapper| {
            let (entity, hooks) = (&mut world.entity_mut(*entity), RelationshipHookMode::Skip);
            component.apply_or_insert_mapped(entity, &*read, &registry, mapper, hooks);
        });
    }
    Ok(())
}
