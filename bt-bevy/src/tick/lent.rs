//! Ticks an agent outside its component, so that its nodes can borrow the world.

use bevy_ecs::prelude::*;
use bt_core::{Agent, Frame, Reports};

use super::{Row, Scheduled};
use crate::host::{SharedHost, WorldHost};

/// Moves an agent into `lent`, which is empty, and readies the host for its tick.
#[inline(always)]
pub(super) fn take<'w>(lent: &mut Option<Agent>, row: Row<'w>, host: &mut WorldHost<'w>) {
    row.prefetch_later();
    let (world, behavior) = (host.id, row.behavior(host));
    let shown_id = behavior.enter(world);
    fill(lent, behavior.lend_agent());
    row.enter(host, shown_id);
}

/// Assigns to a place that is empty. A drop of nothing would still cost a call.
#[inline(always)]
fn fill(empty: &mut Option<Agent>, agent: Option<Agent>) {
    debug_assert!(empty.is_none());
    std::mem::forget(std::mem::replace(empty, agent));
}

/// Ticks an agent by `dt`, which is `None` while time is paused.
pub(super) fn tick_unscheduled<'w>(row: Row<'w>, dt: Option<f64>, host: &mut WorldHost<'w>) {
    let mut lent = None;
    take(&mut lent, row, host);
    match (&mut lent, dt) {
        (Some(agent), Some(dt)) => _ = agent.tick(dt, host),
        (Some(agent), None) => agent.forget_dead(host),
        (None, _) => {}
    }
    give_back(&mut lent, row, host);
}

/// Ticks an agent that has a turn.
#[inline(always)]
pub(super) fn tick_scheduled<'w>(row: Row<'w>, frame: &Frame, host: &mut WorldHost<'w>) {
    let mut lent = Lent::take(row, host);
    if let (Some(agent), Some(scheduled)) = (&mut lent.agent, &mut lent.scheduled) {
        row.enter(host, lent.shown_id);
        frame.tick(agent, &mut scheduled.schedule, host);
    }
    lent.give_back(row, host);
}

/// A scheduled agent that is out of its component.
pub(super) struct Lent {
    agent: Option<Agent>,
    scheduled: Option<Scheduled>,
    shown_id: Option<u64>,
}

impl Lent {
    #[inline(always)]
    pub fn take<'w>(row: Row<'w>, host: &mut WorldHost<'w>) -> Lent {
        row.prefetch_later();
        let (world, behavior) = (host.id, row.behavior(host));
        let shown_id = behavior.enter(world);
        Lent { agent: behavior.lend_agent(), scheduled: behavior.scheduled.take(), shown_id }
    }

    pub fn tick_read_only(&mut self, frame: &Frame, world: &World, reports: &mut Reports) {
        if let (Some(agent), Some(scheduled)) = (&mut self.agent, &mut self.scheduled) {
            let host = SharedHost { world, shown_id: self.shown_id };
            frame.tick_read_only(agent, &mut scheduled.schedule, &host, reports);
        }
    }

    #[inline(always)]
    pub fn give_back<'w>(&mut self, row: Row<'w>, host: &mut WorldHost<'w>) {
        let behavior = row.behavior(host);
        if behavior.is_lent {
            behavior.scheduled = self.scheduled.take();
        }
        give_back(&mut self.agent, row, host);
    }
}

/// Forwards an agent's events, and moves it back.
///
/// The whole `Option` is moved. Unwrapping it would copy the agent in unaligned pieces, which stalls the CPU.
#[inline(always)]
pub(super) fn give_back<'w>(lent: &mut Option<Agent>, row: Row<'w>, host: &mut WorldHost<'w>) {
    row.mark_changed(host);
    let Some(agent) = lent else { return };
    host.collect_events(agent, row.entity);
    let behavior = row.behavior(host);
    if behavior.is_lent && behavior.synced != 0 {
        fill(&mut behavior.agent, lent.take());
        behavior.is_lent = false;
    } else if let Some(agent) = lent.take() {
        host.give_back(row.entity, agent);
    }
}
