//! Decides which agents tick in a frame.
//!
//! `timing` has the frames and `pace` the rules for one agent: its turn, its sleep, and the time that
//! it is owed. A [`Scheduler`] applies them to agents that are stored anywhere. The manager applies
//! them to its own, and keeps an index with which it skips sleepers without reading them.

mod agent_schedule;
mod frame;
mod global_sets;
#[cfg(feature = "hecs-0-11")]
pub mod hecs_0_11;
pub(crate) mod manager;
mod pace;
mod read_only;
mod scheduler;
mod snapshot;
mod timing;

pub use agent_schedule::Schedule;
pub use frame::{Frame, Turn};
pub use scheduler::Scheduler;
pub use snapshot::{ScheduleSnapshot, SchedulerSnapshot};
