//! The scheduler's settings and state.

use bevy_ecs::prelude::*;
use bevy_reflect::{Reflect, ReflectDeserialize, ReflectSerialize};
use bt_core::{Scheduler, SchedulerSnapshot};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A resource that lets every agent sleep while its running nodes are only waiting.
///
/// It can also limit the number of agents that tick in a frame, and tick them on several threads. Its
/// fields can be changed at any time.
///
/// Without it, an agent ticks in every frame unless it has a [period](crate::Behavior::set_period).
/// Removing it turns off the cap and the threads, but agents that have ticked with it can still sleep.
///
/// # Examples
///
/// ```
/// # let mut app = bevy_app::App::new();
/// app.insert_resource(bt_bevy::Scheduling::default().with_frame_cap(500));
/// ```
#[derive(Resource, Clone, Debug, Default)]
#[non_exhaustive]
pub struct Scheduling {
    /// The maximum number of agents that tick in one frame. Sleeping agents do not count.
    ///
    /// Agents take turns. Each gets the time that has passed since its last tick, and the events sent since then.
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

    /// Sets [`Scheduling::parallel`] to `true`.
    #[must_use]
    pub fn in_parallel(self) -> Self {
        Scheduling { parallel: true, ..self }
    }
}

/// A resource that holds the scheduler's clock. The plugin inserts it.
///
/// Save and load it with the [`Behavior`](crate::Behavior)s, so that each agent ticks in the same frames
/// as it would have without the load. Otherwise a loaded agent keeps only its period.
#[derive(Resource, Reflect, Debug, Default)]
#[reflect(opaque, Resource, Clone, Debug, Serialize, Deserialize)]
#[type_path = "bt_bevy"]
pub struct SchedulerState {
    pub(crate) scheduler: Scheduler,
    /// Whether it was loaded from a save, and no frame has passed since.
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
