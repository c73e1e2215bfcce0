//! Decides which agents tick in a frame.

#[cfg(feature = "hecs-0-11")]
pub mod hecs_0_11;
pub(crate) mod manager;
