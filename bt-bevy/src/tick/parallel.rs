//! Ticks agents on Bevy's task pool.

use bevy_ecs::prelude::*;
use bevy_tasks::{ComputeTaskPool, TaskPool};
use bt_core::{Frame, Reports, Turn};

use super::{Behaviors, Lent, behavior};
use crate::host::WorldHost;

/// The number of agents in one task.
const CHUNK: usize = 256;

/// All the agents are moved out before any ticks, so what a node reads does not depend on thread timing.
pub(super) fn tick(
    frame: &Frame,
    turns: &[(Turn, Entity)],
    first_pass: usize,
    behaviors: &Behaviors,
    host: &mut WorldHost,
) {
    let world_id = host.id;
    let mut agents: Vec<_> = turns.iter().map(|_| Lent::default()).collect();
    for (lent, (_, entity)) in agents.iter_mut().zip(turns) {
        if let Some(behavior) = behavior(*entity, behaviors, host) {
            lent.take(behavior.into_inner(), world_id);
        }
    }

    let world: &World = &host.world;
    let tick_all = |agents: &mut [Lent], reports: &mut Reports| {
        agents.iter_mut().for_each(|lent| lent.tick_read_only(frame, world, reports));
    };
    let (first, second) = agents.split_at_mut(first_pass);
    let mut reports: Vec<_> = first.chunks(CHUNK).map(|_| Reports::default()).collect();
    ComputeTaskPool::get_or_init(TaskPool::default).scope(|scope| {
        for (chunk, reports) in first.chunks_mut(CHUNK).zip(&mut reports) {
            scope.spawn(async move { tick_all(chunk, reports) });
        }
    });
    let mut last = Reports::default();
    tick_all(second, &mut last);

    reports.iter_mut().chain([&mut last]).for_each(|reports| reports.deliver(host));
    for (lent, (_, entity)) in agents.iter_mut().zip(turns) {
        lent.give_back(*entity, behaviors, host);
    }
}
