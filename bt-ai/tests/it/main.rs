//! The kit's tests, in one binary.

mod abilities;
#[cfg(feature = "navmesh")]
mod crowd;
mod game;
mod hearing;
mod motion;
mod motion_nodes;
#[cfg(feature = "navmesh")]
mod navmesh;
mod placed_points;
mod queries;
mod query_files;
mod saves;
mod sense_nodes;
mod senses;
mod status_nodes;
mod support;
mod tags;
mod y_up;

/// The kit can be kept in any ECS, and shared between threads.
const _: () = {
    use bt_ai::query::{Query, QueryError, QueryLoader, QueryRun};
    use bt_ai::{Abilities, Body, Hits, Kit, Motion, Scene, Sight, Tags, Warp};

    const fn is_shareable<T: Clone + std::fmt::Debug + Send + Sync + 'static>() {}
    is_shareable::<(Abilities, Body, Hits, Kit, Motion, Scene, Sight, Tags, Warp)>();
    is_shareable::<(Query, QueryError, QueryLoader, QueryRun)>();
};
