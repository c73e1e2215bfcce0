//! Actions that a Bevy system carries out.
//!
//! The outcome reaches the node as an event, so that it is saved with the agent until the next tick.

use std::any::type_name;
use std::marker::PhantomData;

use bevy_ecs::prelude::*;
use bt_core::{Context, NodeResult, Status};
use disqualified::ShortName;

use crate::sealed::Sealed;
use crate::{Behavior, BehaviorError, NodeCommands, ToBevy};

/// Lets a system finish an action that is marked `system`. This trait is sealed.
///
/// # Examples
///
/// ```
/// use bevy_ecs::prelude::*;
/// use bt_bevy::prelude::*;
///
/// #[derive(Component)]
/// struct Reloading {
///     rounds_left: u32,
/// }
///
/// /// Loads some rounds.
/// #[node_executor(action, system)]
/// fn reload(#[config(default = 6)] rounds: u32) -> Reloading {
///     Reloading { rounds_left: rounds }
/// }
///
/// fn load_rounds(mut commands: Commands, mut guns: Query<(Entity, &mut Reloading)>) {
///     for (entity, mut reloading) in &mut guns {
///         match reloading.rounds_left {
///             0 => _ = commands.entity(entity).finish_action::<Reloading>(Status::Success),
///             _ => reloading.rounds_left -= 1,
///         }
///     }
/// }
/// ```
pub trait FinishAction: Sealed {
    /// Removes the component `C`, and makes the node that inserted it return `status` in its next tick.
    ///
    /// Does nothing if `status` is `Running`, the entity has no `C`, or the entity was despawned.
    fn finish_action<C: Component>(&mut self, status: Status) -> &mut Self;
}

impl FinishAction for EntityCommands<'_> {
    fn finish_action<C: Component>(&mut self, status: Status) -> &mut Self {
        self.queue_silenced(move |mut entity: EntityWorldMut| _ = entity.finish_action::<C>(status))
    }
}

impl FinishAction for EntityWorldMut<'_> {
    fn finish_action<C: Component>(&mut self, status: Status) -> &mut Self {
        if status == Status::Running || !self.contains::<C>() {
            return self;
        }
        if let Some(mut behavior) = self.get_mut::<Behavior>() {
            behavior.send(type_name::<C>(), status == Status::Success);
        }
        self.remove::<C>()
    }
}

/// The implementation of a `system` action whose component is `C`.
#[derive(Debug)]
pub struct SystemAction<C>(PhantomData<C>);

impl<C: Component> SystemAction<C> {
    /// Inserts what `start` returns, and then runs until that is removed.
    pub fn execute(
        ctx: &mut Context,
        start: impl FnOnce(&mut Context) -> NodeResult<C>,
    ) -> NodeResult {
        if ctx.is_start() {
            let (own, component) = (ctx.entity().to_bevy(), start(ctx)?);
            let insert = move |entity: EntityWorldMut| Self::insert(entity, component);
            ctx.commands(|commands| _ = commands.entity(own).queue_silenced(insert))?;
            return Ok(Status::Running);
        }
        if ctx.component::<C>().is_some() {
            return Ok(Status::Running);
        }
        let outcome = ctx.events().iter().rfind(|event| event.name == type_name::<C>());
        Ok(outcome.is_some_and(|event| event.payload.to() == Some(true)).into())
    }

    /// A halted node's command to remove `C` has been applied by now, so an existing `C` is a conflict.
    fn insert(mut entity: EntityWorldMut, component: C) {
        if entity.contains::<C>() {
            let message = format!(
                "an action replaced the entity's `{}`; only one action can use that component at a time",
                ShortName::of::<C>()
            );
            let error = BehaviorError::Setup { entity: entity.id(), message };
            entity.world_scope(|world| error.report(&mut world.into()));
        }
        entity.insert(component);
    }

    /// Removes the component.
    pub fn halt(ctx: &mut Context) -> NodeResult<()> {
        let own = ctx.entity().to_bevy();
        ctx.commands(|commands| {
            // If a despawn caused the halt, the entity no longer exists.
            commands.entity(own).try_remove::<C>();
        })
    }
}
