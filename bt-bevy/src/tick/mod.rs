//! The system that ticks every agent.
//!
//! A frame visits each [`Behavior`] once, in query order. An agent that is due ticks immediately, so sleep
//! does not change the order. With a frame cap or in parallel, the turns are collected first.

mod lent;
mod parallel;
mod poll;
mod prepare;
mod sleep;

use bevy_ecs::prelude::*;
use bevy_time::{Time, Virtual};
use bt_core::{Frame, Turn};
use lent::Lent;
use poll::{Next, Poller};
pub(crate) use sleep::Scheduled;

use crate::host::WorldHost;
use crate::squad::{self, Squads};
use crate::{Behavior, SchedulerState, Scheduling, Trees, params};

type Behaviors = QueryState<&'static mut Behavior>;

pub(crate) fn tick_agents(
    world: &mut World,
    all: &mut QueryState<(Entity, &'static mut Behavior)>,
    behaviors: &mut Behaviors,
    squads: &mut Squads,
    mut turns: Local<Vec<(Turn, Entity)>>,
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
    behaviors.update_archetypes(world);

    let cell = world.as_unsafe_world_cell();
    // SAFETY: both come from the only borrow of the world. The host cannot spawn or move an entity, so
    // the query and `cell.entities()` stay valid. The query borrows no component but the item that it
    // has returned, and the loop below is done with each item before it uses the host.
    #[allow(unsafe_code)]
    let (deferred, all) = unsafe { (cell.into_deferred(), all.query_unchecked(cell)) };
    let mut host = WorldHost::new(deferred);
    host.world.resource::<Trees>().library().globals().forget_dead(&host);
    host.halt_orphans();

    let mut poller = Poller {
        frame: if is_paused { None } else { scheduler.begin_frame(dt, &mut sleep::NoDespawns) },
        turns: (frame_cap.is_some() || parallel).then_some(&mut *turns),
        at_home: sleep::Liveness { entities: cell.entities(), shown_id: None },
        world: host.id,
        revision,
        schedules_all,
    };
    let (mut lent, stamp) = (Lent::default(), poller.stamp());
    let mut all = all.into_iter();
    while let Some((mut entity, mut behavior)) = all.next() {
        let mut turn = None;
        if behavior.quiet == stamp {
            let Some(found) = poller.skip_quiet((entity, behavior), &mut all) else { break };
            (entity, behavior, turn) = found;
        }
        let next = match turn {
            Some(turn) => poller.give_turn(turn, entity, behavior, &mut lent),
            None if behavior.is_ready(entity, revision) => poller.poll(entity, behavior, &mut lent),
            None => match host.prepare(entity, revision, behaviors) {
                Some(behavior) => poller.poll(entity, behavior, &mut lent),
                None => continue,
            },
        };
        match next {
            Next::Nothing => {}
            Next::ForwardEvents => host.collect_events_of(entity),
            Next::Tick => {
                lent.tick(poller.frame.as_ref(), (!is_paused).then_some(dt), &mut host);
                lent.give_back(entity, behaviors, &mut host);
            }
        }
    }
    if let Poller { frame: Some(mut frame), turns: Some(turns), .. } = poller {
        let first_pass = frame.arrange(turns);
        if parallel {
            parallel::tick(&frame, turns, first_pass, behaviors, &mut host);
        } else {
            tick_in_turn(&frame, turns, revision, behaviors, &mut host);
        }
    }
    let mut state = host.world.resource_mut::<SchedulerState>();
    state.scheduler = scheduler;
    state.is_restored &= is_paused;
    host.finish();
    world.flush();
}

fn tick_in_turn(
    frame: &Frame,
    turns: &[(Turn, Entity)],
    revision: u64,
    behaviors: &Behaviors,
    host: &mut WorldHost,
) {
    let mut lent = Lent::default();
    for &(_, entity) in turns {
        let world = host.id;
        // Earlier agents may have written what this one mirrors, or overwritten its component.
        let behavior = match behavior(entity, behaviors, host) {
            Some(behavior) if behavior.is_ready(entity, revision) => Some(behavior),
            _ => host.prepare(entity, revision, behaviors),
        };
        if let Some(behavior) = behavior.filter(|behavior| behavior.scheduled.is_some()) {
            lent.take(behavior.into_inner(), world);
            lent.tick(Some(frame), None, host);
            lent.give_back(entity, behaviors, host);
        }
    }
}

#[inline(always)]
fn behavior<'h>(
    entity: Entity,
    behaviors: &Behaviors,
    host: &'h mut WorldHost,
) -> Option<Mut<'h, Behavior>> {
    // SAFETY: the result borrows the whole host. The state is this system's, so it is of this world.
    #[allow(unsafe_code)]
    let query = unsafe { behaviors.query_unchecked_manual(host.world.as_unsafe_world_cell()) };
    query.get_inner(entity).ok()
}
