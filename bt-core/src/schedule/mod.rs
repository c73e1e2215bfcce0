//! Decides which agents tick in a frame.
//!
//! `timing` tracks frames, and `pace` has the rules for one agent: its turn, its sleep, and the
//! time since its last tick. A [`Scheduler`] applies them to agents that are stored anywhere. The
//! manager applies them to its own agents, and keeps wake times so that it can skip sleeping agents
//! without reading them.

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
