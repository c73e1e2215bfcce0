//! Lets nodes queue Bevy commands.

use bevy_ecs::prelude::*;
use bevy_ecs::world::CommandQueue;
use bt_core::{Context, NodeError, NodeResult};

use crate::sealed::Sealed;

/// Extends a node's [`Context`] with access to Bevy's `Commands`. This trait is sealed.
pub trait NodeCommands: Sealed {
    /// Calls `work` with `Commands` that are applied after every agent has ticked.
    ///
    /// # Errors
    ///
    /// Returns an error without calling `work` if the host is not a Bevy world, or the tick is parallel.
    ///
    /// # Examples
    ///
    /// ```
    /// use bt_bevy::prelude::*;
    ///
    /// /// Despawns the agent's own entity.
    /// #[node_executor(action)]
    /// fn vanish(ctx: &mut Context) -> NodeResult<()> {
    ///     let own = ctx.entity().to_bevy();
    ///     ctx.commands(|commands| commands.entity(own).despawn())
    /// }
    /// ```
    fn commands<R>(&mut self, work: impl FnOnce(&mut Commands) -> R) -> NodeResult<R>;
}

impl NodeCommands for Context<'_> {
    fn commands<R>(&mut self, work: impl FnOnce(&mut Commands) -> R) -> NodeResult<R> {
        // The host allows one borrow at a time. A separate queue also keeps the other nodes'
        // commands safe from a panic in `work`.
        self.resource_mut::<CommandQueue>()?;
        let mut queue = CommandQueue::default();
        let result = match self.resource::<World>() {
            Some(world) => work(&mut Commands::new(&mut queue, &world)),
            None => return Err(NodeError::new("commands need a Bevy `World` as the host")),
        };
        self.resource_mut::<CommandQueue>()?.append(&mut queue);
        Ok(result)
    }
}
