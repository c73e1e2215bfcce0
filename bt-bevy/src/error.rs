//! Errors, which are reported as Bevy messages.

use std::fmt;
use std::io::Write;

use bevy_asset::AssetId;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bt_core::{Diagnostics, Fault};

use crate::TreeAsset;

/// A message that reports an error in a tree or an agent. Each one is also logged.
///
/// # Examples
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use bt_bevy::prelude::*;
/// fn despawn_faulty_agents(mut commands: Commands, mut errors: MessageReader<BehaviorError>) {
///     for error in errors.read() {
///         if let BehaviorError::Fault { entity, .. } = error {
///             commands.entity(*entity).try_despawn();
///         }
///     }
/// }
/// ```
#[derive(Message, Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BehaviorError {
    /// A tree failed to load. Its agents wait, or continue with the last version that loaded.
    #[non_exhaustive]
    #[error("{problems}")]
    Load {
        /// The tree.
        asset: AssetId<TreeAsset>,
        /// All the problems in the tree.
        problems: Diagnostics,
    },
    /// An environment query failed to load. Trees continue with the last version that loaded.
    #[non_exhaustive]
    #[error("{problems}")]
    Query {
        /// All the problems in the query. Each names the file.
        problems: Diagnostics,
    },
    /// A node had a fault during a tick. The node failed, and the tree continued.
    #[non_exhaustive]
    #[error("entity {entity}: {fault}")]
    Fault {
        /// The agent's entity.
        entity: Entity,
        /// The node and the cause.
        fault: Fault,
    },
    /// An agent runs without part of its setup, such as a variable, a mirror, its squad or a saved state.
    #[non_exhaustive]
    #[error("entity {entity}: {message}")]
    Setup {
        /// The agent's entity.
        entity: Entity,
        /// A description of the problem.
        message: String,
    },
}

impl BehaviorError {
    /// Logs the error, and writes it as a message.
    pub(crate) fn report(self, world: &mut DeferredWorld) {
        show(log::Level::Error, &self);
        world.write_message(self);
    }
}

/// Logs a line, or writes it to standard error if the app has no logger.
pub(crate) fn show(level: log::Level, line: impl fmt::Display) {
    if log::max_level() == log::LevelFilter::Off {
        _ = writeln!(std::io::stderr(), "{line}");
    } else {
        log::log!(target: "bt", level, "{line}");
    }
}
