//! The game's components. A guard's post is a Bevy relationship, which Bevy keeps from dangling.

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_reflect::Reflect;

// `type_path` pins the name by which saves and trees know a component, wherever its code moves.

/// Metres along the wall.
#[derive(Component, Reflect, Clone, Copy)]
#[reflect(Component)]
#[type_path = "guards"]
pub struct Position(pub f64);

#[derive(Component, Reflect)]
#[reflect(Component)]
#[type_path = "guards"]
pub struct Stamina {
    pub left: f64,
}

#[derive(Component, Reflect)]
#[reflect(Component)]
#[type_path = "guards"]
#[relationship(relationship_target = Garrison)]
pub struct PostedAt(pub Entity);

#[derive(Component, Reflect)]
#[reflect(Component)]
#[type_path = "guards"]
#[relationship_target(relationship = PostedAt)]
pub struct Garrison(Vec<Entity>);

#[derive(Component)]
#[component(on_add = arrives, on_remove = leaves)]
pub struct Intruder;

fn arrives(mut world: DeferredWorld, context: HookContext) {
    say(&mut world, context.entity, "climbs the wall");
}

fn leaves(mut world: DeferredWorld, context: HookContext) {
    say(&mut world, context.entity, "is gone");
}

/// What has happened and is yet to be printed.
#[derive(Resource, Default)]
pub struct Story(pub Vec<String>);

pub fn say(world: &mut DeferredWorld, entity: Entity, deed: &str) {
    let line = format!("{} {deed}", name(world, entity));
    world.resource_mut::<Story>().0.push(line);
}

pub fn name(world: &World, entity: Entity) -> String {
    world.get::<Name>(entity).map_or_else(|| entity.to_string(), Name::to_string)
}
