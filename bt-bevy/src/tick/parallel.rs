//! Ticks agents on Bevy's task pool.

use bevy_ecs::prelude::*;
use bevy_tasks::{ComputeTaskPool, TaskPool};
use bt_core::{Frame, Reports};

use super::Row;
use super::lent::Lent;
use crate::host::WorldHost;

/// The number of agents in one task.
const CHUNK: usize = 256;

/// All the agents are moved out before any ticks, so what a node reads does not depend on thread timing.
pub(super) fn tick<'w>(
    frame: &Frame,
    turns: impl Iterator<Item = Row<'w>> + Clone,
    first_pass: usize,
    host: &mut WorldHost<'w>,
) {
    let mut agents: Vec<_> = turns.clone().map(|row| Lent::take(row, host)).collect();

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
    for (lent, row) in agents.iter_mut().zip(turns) {
        lent.give_back(row, host);
    }
}
