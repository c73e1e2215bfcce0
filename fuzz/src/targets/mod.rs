//! One target for each reader.

#[cfg(feature = "backups")]
mod backups;
#[cfg(feature = "bevy")]
mod bevy;
#[cfg(feature = "c")]
mod c;
mod expressions;
mod importers;
mod journals;
mod kit;
mod projects;
mod queries;
mod snapshots;
mod traces;
mod trees;

use bt_core::Rng;

use crate::mutate::Parts;

pub struct Target {
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// `None` leaves the input to libFuzzer.
    pub mutate: fn(&[u8], &Parts, &Rng) -> Option<Vec<u8>>,
    /// Returns whether the input loaded, and so was run.
    pub run: fn(&[u8]) -> bool,
}

pub const ALL: &[(&str, &Target)] = &[
    ("trees", &trees::TARGET),
    ("importers", &importers::TARGET),
    ("expressions", &expressions::TARGET),
    ("snapshots", &snapshots::TARGET),
    ("traces", &traces::TARGET),
    ("projects", &projects::TARGET),
    ("journals", &journals::TARGET),
    ("kit", &kit::TARGET),
    ("queries", &queries::TARGET),
    #[cfg(feature = "backups")]
    ("backups", &backups::TARGET),
    #[cfg(feature = "bevy")]
    ("bevy", &bevy::TARGET),
    #[cfg(feature = "c")]
    ("c", &c::TARGET),
];
