//! One target for each reader.

mod expressions;
mod importers;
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

pub const ALL: [(&str, &Target); 8] = [
    ("trees", &trees::TARGET),
    ("importers", &importers::TARGET),
    ("expressions", &expressions::TARGET),
    ("snapshots", &snapshots::TARGET),
    ("traces", &traces::TARGET),
    ("projects", &projects::TARGET),
    ("kit", &kit::TARGET),
    ("queries", &queries::TARGET),
];
