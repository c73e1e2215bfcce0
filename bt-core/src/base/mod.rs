//! The basic types: values, time, random numbers, names, limits, JSON and diagnostics.

pub(crate) mod agent_id;
pub(crate) mod clock;
pub(crate) mod data;
pub mod diagnostic;
pub(crate) mod disk;
pub mod json;
pub(crate) mod limits;
pub mod names;
pub(crate) mod rng;
pub(crate) mod value;
