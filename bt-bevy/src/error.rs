//! What went wrong, as a message.

use std::fmt;
use std::io::Write;

use bevy_asset::AssetId;
use bevy_ecs::prelude::*;
use bt_core::{Diagnostics, Fault};

use crate::TreeAsset;

/// Something went wrong with a tree or an agent. Each of these messages is also logged.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub enum BehaviorError {
    /// A tree did not load. Its agents wait, or go on with the last version that did.
    #[non_exhaustive]
    Load {
        /// The tree.
        asset: AssetId<TreeAsset>,
        /// Every problem in it.
        problems: Diagnostics,
    },
    /// An environment query did not load. Trees go on with the last version that did.
    #[non_exhaustive]
    Query {
        /// Every problem in it, with its file.
        problems: Diagnostics,
    },
    /// Something went wrong in a tick. The node failed, and the tree went on.
    #[non_exhaustive]
    Fault {
        /// The agent's entity.
        entity: Entity,
        /// Which node, and why.
        fault: Fault,
    },
    /// An agent runs without something that it had or was given: a variable, a mirror or a state.
    #[non_exhaustive]
    Setup {
        /// The agent's entity.
        entity: Entity,
        /// What, and why.
        message: String,
    },
}

impl fmt::Display for BehaviorError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            BehaviorError::Load { problems, .. } | BehaviorError::Query { problems } => {
                write!(f, "{problems}")
            }
            BehaviorError::Fault { entity, fault } => write!(f, "entity {entity}: {fault}"),
            BehaviorError::Setup { entity, message } => write!(f, "entity {entity}: {message}"),
        }
    }
}

impl std::error::Error for BehaviorError {}

/// Logs a line. An app with no logger gets it on standard error, so that nothing fails in silence.
pub(crate) fn show(level: log::Level, line: impl fmt::Display) {
    if log::max_level() == log::LevelFilter::Off {
        _ = writeln!(std::io::stderr(), "{line}");
    } else {
        log::log!(target: "bt", level, "{line}");
    }
}
