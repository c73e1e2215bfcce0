//! A game's choice of how its agents are scheduled, and the state of that.

use bevy_ecs::prelude::*;
use bevy_reflect::{Reflect, ReflectDeserialize, ReflectSerialize};
use bt_core::{Scheduler, SchedulerSnapshot};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Insert this resource to let every agent sleep while its running nodes only wait. It can also cap a
/// frame, and use threads. Its fields can be changed at any time.
///
/// Without it, an agent ticks in every frame unless it has a [period](crate::Behavior::set_period).
/// Removing it ends the cap and the threads, and the agents that have run under it can still sleep.
///
/// ```
/// # let mut app = bevy_app::App::new();
/// app.insert_resource(bt_bevy::Scheduling::default().with_frame_cap(500));
/// ```
#[derive(Resource, Clone, Debug, Default)]
#[non_exhaustive]
pub struct Scheduling {
    /// The most agents that a frame ticks, taken in turn. Each gets the time that has passed since its
    /// last tick, and the events sent since then. Sleeping agents do not count.
    pub frame_cap: Option<usize>,
    /// Whether agents tick on Bevy's `ComputeTaskPool`, with the same results on any number of threads.
    ///
    /// The world is then read-only. Writing a component, a resource or a global by name is a fault, and
    /// so is queuing a command. Nodes emit events instead.
    pub parallel: bool,
}

impl Scheduling {
    /// Sets [`Scheduling::frame_cap`].
    #[must_use]
    pub fn with_frame_cap(self, agents: usize) -> Self {
        Scheduling { frame_cap: Some(agents), ..self }
    }

    /// Turns [`Scheduling::parallel`] on.
    #[must_use]
    pub fn in_parallel(self) -> Self {
        Scheduling { parallel: true, ..self }
    }
}

/// The clock by which agents sleep and take turns. The plugin inserts it.
///
/// Save and load this resource with the [`Behavior`](crate::Behavior)s, and each agent goes on ticking
/// in the frames in which it would have. Without it, a loaded agent keeps only its period.
#[derive(Resource, Reflect, Debug, Default)]
#[reflect(opaque, Resource, Clone, Debug, Serialize, Deserialize)]
#[type_path = "bt_bevy"]
pub struct SchedulerState {
    pub(crate) scheduler: Scheduler,
    /// Whether it has come from a save, and no frame has passed since.
    pub(crate) is_restored: bool,
}

impl SchedulerState {
    fn restored(snapshot: &SchedulerSnapshot) -> Self {
        let mut scheduler = Scheduler::new();
        scheduler.restore(snapshot);
        SchedulerState { scheduler, is_restored: true }
    }
}

impl Clone for SchedulerState {
    fn clone(&self) -> Self {
        SchedulerState::restored(&self.scheduler.snapshot())
    }
}

impl Serialize for SchedulerState {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.scheduler.snapshot().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for SchedulerState {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(SchedulerState::restored(&SchedulerSnapshot::deserialize(deserializer)?))
    }
}
