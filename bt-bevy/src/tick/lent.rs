//! An agent that is moved out of its component, so that its nodes can borrow the world.

use bevy_ecs::prelude::*;
use bt_core::{Agent, Frame, Reports};

use super::{Behaviors, Scheduled, behavior};
use crate::Behavior;
use crate::host::{SharedHost, WorldHost};

#[derive(Default)]
pub(super) struct Lent {
    /// The whole `Option` is swapped. Unwrapping it would copy the agent in unaligned pieces, which stalls the CPU.
    agent: Option<Agent>,
    scheduled: Option<Box<Scheduled>>,
    shown_id: Option<u64>,
}

impl Lent {
    /// Moves a component's agent into `self`, which must be empty.
    #[inline(always)]
    pub fn take(&mut self, behavior: &mut Behavior, world: u64) {
        self.shown_id = behavior.enter(world);
        behavior.lend_agent(&mut self.agent);
        std::mem::swap(&mut self.scheduled, &mut behavior.scheduled);
    }

    /// Ticks a scheduled agent through `frame`, and any other by `dt`. Both are `None` while time is paused.
    #[inline(always)]
    pub fn tick(&mut self, frame: Option<&Frame>, dt: Option<f64>, host: &mut WorldHost) {
        let Some(agent) = &mut self.agent else { return };
        host.shown_id = self.shown_id;
        match (&mut self.scheduled, frame, dt) {
            (Some(scheduled), Some(frame), _) => frame.tick(agent, &mut scheduled.schedule, host),
            (_, _, Some(dt)) => _ = agent.tick(dt, host),
            (_, _, None) => agent.forget_dead(host),
        }
    }

    pub fn tick_read_only(&mut self, frame: &Frame, world: &World, reports: &mut Reports) {
        if let (Some(agent), Some(scheduled)) = (&mut self.agent, &mut self.scheduled) {
            let host = SharedHost { world, shown_id: self.shown_id };
            frame.tick_read_only(agent, &mut scheduled.schedule, &host, reports);
        }
    }

    /// Forwards the agent's events, and moves it back.
    #[inline(always)]
    pub fn give_back(&mut self, entity: Entity, behaviors: &Behaviors, host: &mut WorldHost) {
        if let Some(agent) = &mut self.agent {
            host.collect_events(agent, entity);
        }
        match behavior(entity, behaviors, host).map(Mut::into_inner) {
            Some(behavior) if behavior.is_lent => {
                std::mem::swap(&mut behavior.scheduled, &mut self.scheduled);
                if behavior.synced != 0 {
                    std::mem::swap(&mut behavior.agent, &mut self.agent);
                    behavior.is_lent = false;
                    return;
                }
            }
            _ => self.scheduled = None,
        }
        self.agent.take().into_iter().for_each(|agent| host.give_back(entity, agent));
    }
}
