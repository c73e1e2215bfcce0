//! The kit's nodes. They read the [`Scene`] and write only their own entity's components, except
//! for ApplyEffect.

mod abilities;
mod fields;
mod hearing;
mod motion;
mod query;
mod sight;
mod tags;

use std::any::{Any, type_name};

use bt_core::names::quote;
use bt_core::{
    Context, Key, Library, NodeError, NodeResult, Plugin, Ref, RegistryError, Value, Vec3,
};

use crate::query::place_of;
use crate::{Body, Kit, Place, Scene};

impl Kit {
    /// Adds the kit's nodes to a library, whose trees are then checked against a copy of this kit.
    /// Later changes to the kit do not affect the library.
    ///
    /// # Errors
    /// Returns an error if the library has a different built-in node with the same name as one of
    /// the kit's.
    pub fn install(&self, library: &mut Library) -> Result<(), RegistryError> {
        library.insert_resource(self.clone());
        library.registry_mut().add_plugin(&plugin())
    }
}

/// The nodes count as built-in, so that a game's own MoveTo takes priority and adding a node here
/// breaks no game.
fn plugin() -> Plugin {
    Plugin::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"))
        .built_in()
        .with::<sight::SenseTarget>()
        .with::<hearing::SenseNoise>()
        .with::<query::RunQuery>()
        .with::<tags::HasTag>()
        .with::<tags::HoldTag>()
        .with::<tags::ApplyEffect>()
        .with::<abilities::ActivateAbilityByTag>()
        .with::<abilities::CanActivateAbility>()
        .with::<motion::MoveTo>()
        .with::<motion::RotateToFace>()
        .with::<motion::OrientToTarget>()
        .with::<motion::DistanceToTarget>()
        .with::<motion::UpdateWarpTarget>()
}

fn scene<'a>(ctx: &'a Context) -> NodeResult<Ref<'a, Scene>> {
    ctx.resource().ok_or_else(|| NodeError::new("the host offers no `bt_ai::Scene` as a resource"))
}

fn own<'a, T: Any + Send + Sync>(ctx: &'a Context) -> NodeResult<Ref<'a, T>> {
    let name = type_name::<T>();
    ctx.component().ok_or_else(|| missing::<T>(format_args!("the host offers no `{name}` to read")))
}

fn own_mut<'a, T: Any + Send + Sync>(ctx: &'a mut Context) -> NodeResult<bt_core::Mut<'a, T>> {
    ctx.component_mut().map_err(|error| match error.refusal() {
        Some(_) => error.into(),
        None => missing::<T>(error),
    })
}

/// Adds the name that the kit's component `T` has in Bevy.
fn missing<T>(problem: impl std::fmt::Display) -> NodeError {
    let name = type_name::<T>().rsplit("::").next().unwrap_or_default();
    NodeError::new(format_args!("{problem}; in Bevy, add an `Ai{name}`"))
}

fn own_body(ctx: &Context) -> NodeResult<Body> {
    scene(ctx)?.body(ctx.entity()).copied().ok_or_else(|| {
        if ctx.entity() == bt_core::Entity::PLACEHOLDER {
            return NodeError::new(
                "the agent has no entity, so it has no body: see `Agent::with_entity`",
            );
        }
        NodeError::new(
            "the scene has no body for this agent: pass one to `Scene::update` before the tick, \
             or in Bevy add an `AiBody` and a `Transform`",
        )
    })
}

/// Returns the place in a variable and its current position, or `None` if it is unset, dead or
/// despawned.
fn target(ctx: &Context, key: Key<Value>) -> NodeResult<Option<(Place, Vec3)>> {
    let Some(value) = ctx.get(key)?.filter(|value| !value.is_null()) else { return Ok(None) };
    let scene = scene(ctx)?;
    let place = place_of(&value, scene.up_axis()).ok_or_else(|| {
        let name = quote(ctx.name_of(key));
        NodeError::new(format_args!("the variable {name} must hold an entity or a vector"))
    })?;
    Ok(scene.locate(place).map(|position| (place, position)))
}
