//! The kit's tests, in one binary.

mod abilities;
#[cfg(feature = "landmass")]
mod crowd;
mod game;
mod motion;
mod motion_nodes;
#[cfg(feature = "landmass")]
mod navmesh;
mod queries;
mod query_files;
mod saves;
mod sense_nodes;
mod senses;
mod status_nodes;
mod support;
mod tags;
