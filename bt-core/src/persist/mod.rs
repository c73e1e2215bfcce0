//! Snapshots and hot reload. Both migrate an agent's state to a tree that may have changed.

mod agent;
pub(crate) mod guard;
pub(crate) mod migrate;
pub(crate) mod reload;
pub(crate) mod snapshot;
