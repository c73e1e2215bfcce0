//! What went wrong, as a message.

use std::fmt;
use std::io::Write;

use bevy_asset::AssetId;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bt_core::{Diagnostics, Fault};

use crate::TreeAsset;

/// Something went wrong with a tree or an agent. Each of these messages is also logged.
#[derive(Message, Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BehaviorError {
    /// A tree did not load. Its agents wait, or go on with the last version that did.
    #[non_exhaustive]
    #[error("{problems}")]
    Load {
        /// The tree.
        asset: AssetId<TreeAsset>,
        /// Every problem in it.
        problems: Diagnostics,
    },
    /// An environment query did not load. Trees go on with the last version that did.
    #[non_exhaustive]
    #[error("{problems}")]
    Query {
        /// Every problem in it, with its file.
        problems: Diagnostics,
    },
    /// Something went wrong in a tick. The node failed, and the tree went on.
    #[non_exhaustive]
    #[error("entity {entity}: {fault}")]
    Fault {
        /// The agent's entity.
        entity: Entity,
        /// Which node, and why.
        fault: Fault,
    },
    /// An agent runs without something that it had or was given: a variable, a mirror or a state.
    #[non_exhaustive]
    #[error("entity {entity}: {message}")]
    Setup {
        /// The agent's entity.
        entity: Entity,
        /// What, and why.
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

/// Logs a line. An app with no logger gets it on standard error, so that nothing fails in silence.
pub(crate) fn show(level: log::Level, line: impl fmt::Display) {
    if log::max_level() == log::LevelFilter::Off {
        _ = writeln!(std::io::stderr(), "{line}");
    } else {
        log::log!(target: "bt", level, "{line}");
    }
}
