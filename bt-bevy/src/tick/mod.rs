//! The system that ticks every agent.
//!
//! A frame visits each [`Behavior`] once, in query order. An agent that is due ticks immediately, so sleep
//! does not change the order. With a frame cap or in parallel, the turns are collected first.

mod lent;
mod parallel;
mod poll;
mod prepare;
mod rows;
mod sleep;

use bevy_ecs::prelude::*;
use bevy_time::{Time, Virtual};
use bt_core::{Agent, Turn};
use poll::Poller;
use rows::{Holders, Row, Rows, Run};
pub(crate) use sleep::Scheduled;

use crate::host::WorldHost;
use crate::squad::{self, Squads};
use crate::{SchedulerState, Scheduling, Trees, params};

pub(crate) fn tick_agents(
    world: &mut World,
    holders: &mut Holders,
    squads: &mut Squads,
    mut turns: Local<Vec<(Turn, Entity)>>,
    mut found: Local<Vec<Entity>>,
) {
    let is_paused = world.get_resource::<Time<Virtual>>().is_some_and(Time::<Virtual>::was_paused);
    let dt = world
        .get_resource::<Time>()
        .expect("`BehaviorPlugin` needs Bevy's `TimePlugin`")
        .delta_secs_f64();
    let revision = world.resource::<Trees>().revision();
    let scheduling = world.get_resource::<Scheduling>().cloned();
    let schedules_all = scheduling.is_some();
    let Scheduling { frame_cap, parallel } = scheduling.unwrap_or_default();
    params::initialize(world);
    squad::update(world, squads);
    let mut scheduler =
        std::mem::take(&mut world.get_resource_or_init::<SchedulerState>().scheduler);
    scheduler.set_frame_cap(frame_cap);
    turns.clear();

    let (mut host, rows) = Rows::open(world);
    host.world.resource::<Trees>().library().globals().forget_dead(&host);
    host.halt_orphans();

    let mut poller = Poller {
        frame: if is_paused { None } else { scheduler.begin_frame(dt, &mut sleep::NoDespawns) },
        turns: (frame_cap.is_some() || parallel).then_some(&mut *turns),
        at_home: sleep::Liveness { entities: rows.entities(), shown_id: None },
        found: &mut found,
        world: host.id,
        revision,
        schedules_all,
    };
    for run in rows.all(holders) {
        tick_run(run, &mut poller, (!is_paused).then_some(dt), &mut host);
    }
    if let Poller { frame: Some(mut frame), turns: Some(turns), .. } = poller {
        let first_pass = frame.arrange(turns);
        let turns = turns.iter().filter_map(|(_, entity)| rows.of(*entity));
        if parallel {
            parallel::tick(&frame, turns, first_pass, &mut host);
        } else {
            for row in turns {
                // Earlier agents may have written what this one mirrors, or overwritten its component.
                host.prepare(row, revision);
                lent::tick_scheduled(row, &frame, &mut host);
            }
        }
    }
    let mut state = host.world.resource_mut::<SchedulerState>();
    state.scheduler = scheduler;
    state.is_restored &= is_paused;
    host.finish();
    world.flush();
}

/// Polls some agents, and ticks those that need not wait for a turn. `dt` is `None` while time is paused.
#[inline(never)]
fn tick_run<'w>(run: Run<'w>, poller: &mut Poller, dt: Option<f64>, host: &mut WorldHost<'w>) {
    let (revision, must_poll) = (poller.revision, poller.schedules_all || dt.is_none());
    let mut index = 0;
    Agent::tick_series(
        dt.unwrap_or_default(),
        host,
        #[inline(always)]
        |host, lent| {
            if lent.is_some()
                && let Some(row) = run.get(index - 1)
            {
                lent::give_back(lent, row, host);
            }
            while let Some(row) = run.get(index) {
                let behavior = row.behavior(host);
                let is_plain = !behavior.is_scheduled() && behavior.is_ready(row.entity, revision);
                if is_plain && !must_poll && behavior.agent.is_some() {
                    index += 1;
                    return lent::take(lent, row, host);
                }
                index = poll_from(&run, index, poller, dt, host);
            }
        },
    );
}

/// Handles the agent at `index`, and the sleeping ones after it. Returns the index of the next.
#[inline(never)]
fn poll_from<'w>(
    run: &Run<'w>,
    mut index: usize,
    poller: &mut Poller,
    dt: Option<f64>,
    host: &mut WorldHost<'w>,
) -> usize {
    let mut turn = None;
    if run.behaviors(host)[index].quiet == poller.stamp() {
        let skipped;
        (skipped, turn) =
            poller.skip_quiet(&run.entities[index..], &mut run.behaviors(host)[index..]);
        index += skipped;
    }
    let Some(row) = run.get(index) else { return index };
    if turn.is_none() {
        host.prepare(row, poller.revision);
        let behavior = row.behavior(host);
        let is_scheduled = poller.schedules_all || behavior.is_scheduled();
        if !is_scheduled || (poller.frame.is_none() && behavior.agent.is_some()) {
            lent::tick_unscheduled(row, dt, host);
            return index + 1;
        }
        turn = poller.poll(row, host);
    }
    match (turn, &mut poller.turns, &poller.frame) {
        (Some(turn), Some(turns), _) => {
            row.behavior(host).quiet = 0;
            turns.push((turn, row.entity));
        }
        (Some(_), None, Some(frame)) => lent::tick_scheduled(row, frame, host),
        _ => {}
    }
    index + 1
}
