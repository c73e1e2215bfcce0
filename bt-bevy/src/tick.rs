//! The system that ticks every agent.

use bevy_ecs::prelude::*;
use bevy_time::{Time, Virtual};
use bt_core::Agent;

use crate::host::WorldHost;
use crate::{Behavior, ToBt, Trees};

type Behaviors = QueryState<&'static mut Behavior>;

pub(crate) fn tick_agents(
    world: &mut World,
    holders: &mut QueryState<Entity, With<Behavior>>,
    behaviors: &mut Behaviors,
    mut entities: Local<Vec<Entity>>,
) {
    let is_paused = world.get_resource::<Time<Virtual>>().is_some_and(Time::<Virtual>::was_paused);
    let dt = world
        .get_resource::<Time>()
        .expect("`BehaviorPlugin` needs Bevy's `TimePlugin`")
        .delta_secs_f64();
    let revision = world.resource::<Trees>().revision();
    entities.clear();
    holders.iter(world).for_each(|entity| entities.push(entity));

    let mut host = WorldHost::new(world.into());
    host.world.resource::<Trees>().library().globals().forget_dead(&host);
    host.halt_orphans();
    // Agents are swapped through this whole. Unwrapping one would copy it in odd pieces, which stalls.
    let mut lent = None;
    for &entity in &*entities {
        take_agent(entity, revision, behaviors, &mut host, &mut lent);
        let Some(agent) = &mut lent else { continue };
        if is_paused {
            agent.forget_dead(&mut host);
        } else {
            agent.tick(dt, &mut host);
        }
        host.collect_events(agent, entity);
        match behavior(entity, behaviors, &mut host) {
            Some(behavior) if behavior.is_lent && behavior.synced != 0 => {
                std::mem::swap(&mut behavior.agent, &mut lent);
                behavior.is_lent = false;
                lent = None;
            }
            _ => lent.take().into_iter().for_each(|agent| host.give_back(entity, agent)),
        }
    }
    host.finish();
    world.flush();
}

#[inline(always)]
fn behavior<'h>(
    entity: Entity,
    behaviors: &mut Behaviors,
    host: &'h mut WorldHost,
) -> Option<&'h mut Behavior> {
    behaviors.query_mut(&mut host.world).get_inner(entity).ok().map(Mut::into_inner)
}

/// Moves an agent out of its component into `lent`, ready for its tick.
#[inline(always)]
fn take_agent(
    entity: Entity,
    revision: u64,
    behaviors: &mut Behaviors,
    host: &mut WorldHost,
    lent: &mut Option<Agent>,
) -> Option<()> {
    let world = host.id;
    let mut held = behavior(entity, behaviors, host)?;
    let shown_id = held.enter(world);
    let has_moved = held.agent().is_some_and(|agent| agent.entity() != entity.to_bt());
    if held.synced != revision || has_moved {
        host.shown_id = shown_id;
        host.sync(entity);
        held = behavior(entity, behaviors, host)?;
    }
    let agent = held.lend_agent(lent)?;
    if held.has_mirrors {
        let mut mirrors = std::mem::take(&mut held.rare.mirrors);
        let holder = host.world.entity(entity);
        let problems = mirrors.iter_mut().filter_map(|mirror| mirror.copy(holder, agent).err());
        let problems = problems.collect();
        behavior(entity, behaviors, host)?.rare.mirrors = mirrors;
        host.report_setup(entity, problems);
    }
    host.shown_id = shown_id;
    Some(())
}
