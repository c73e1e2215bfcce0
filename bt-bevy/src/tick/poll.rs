//! Decides whether an agent ticks in this frame. This module accesses no other component.

use std::ops::ControlFlow::{self, Break, Continue};

use bevy_ecs::prelude::*;
use bt_core::{Frame, Turn};

use super::Lent;
use super::sleep::Liveness;
use crate::{Behavior, ToBt};

pub(super) struct Poller<'a> {
    /// `None` while time is paused.
    pub frame: Option<Frame<'a>>,
    /// Collects the turns when there is a frame cap or the tick is parallel.
    pub turns: Option<&'a mut Vec<(Turn, Entity)>>,
    /// The host for a quiet agent, which is known to be in its own world.
    pub at_home: Liveness<'a>,
    pub world: u64,
    pub revision: u64,
    pub schedules_all: bool,
}

/// The work on an agent that remains, and that needs the world.
pub(super) enum Next {
    Nothing,
    /// The agent does not tick, but has events from a halt between frames.
    ForwardEvents,
    /// The agent has been moved out, and must tick.
    Tick,
}

impl Poller<'_> {
    /// Returns the current value of [`Behavior::quiet`]. It depends on the world and the revision of the trees.
    pub fn stamp(&self) -> u64 {
        (self.world >> 1) + self.revision
    }

    /// Polls consecutive agents that are unchanged since a frame last skipped them, which is the whole cost
    /// of a sleeping agent. Returns the first one that gets a turn, or that has changed and was not polled.
    #[inline(never)]
    pub fn skip_quiet<'w>(
        &mut self,
        (entity, mut behavior): (Entity, Mut<'w, Behavior>),
        rest: &mut impl Iterator<Item = (Entity, Mut<'w, Behavior>)>,
    ) -> Option<(Entity, Mut<'w, Behavior>, Option<Turn>)> {
        let (stamp, host) = (self.stamp(), &self.at_home);
        let Some(frame) = &mut self.frame else { return Some((entity, behavior, None)) };
        if let Break(turn) = poll_quiet(entity, &mut behavior, stamp, frame, host) {
            return Some((entity, behavior, turn));
        }
        for (entity, mut behavior) in rest {
            if let Break(turn) = poll_quiet(entity, &mut behavior, stamp, frame, host) {
                return Some((entity, behavior, turn));
            }
        }
        None
    }

    /// Polls an agent that is [ready](Behavior::is_ready).
    #[inline(always)]
    pub fn poll(&mut self, entity: Entity, mut behavior: Mut<Behavior>, lent: &mut Lent) -> Next {
        if self.schedules_all || behavior.period != 0 || behavior.scheduled.is_some() {
            if self.frame.is_some() {
                return self.poll_scheduled(entity, behavior, lent);
            }
        } else {
            behavior.set_changed();
        }
        self.lend(behavior, lent)
    }

    #[inline(never)]
    fn poll_scheduled(
        &mut self,
        entity: Entity,
        mut tracked: Mut<Behavior>,
        lent: &mut Lent,
    ) -> Next {
        let (stamp, behavior) = (self.stamp(), tracked.bypass_change_detection());
        let (shown_id, period) = (behavior.enter(self.world), behavior.period());
        let (Some(agent), Some(frame)) = (&mut behavior.agent, &mut self.frame) else {
            return Next::Nothing;
        };
        let scheduled = behavior.scheduled.get_or_insert_default();
        scheduled.schedule.set_period(period);
        let host = Liveness { shown_id, ..self.at_home };
        let has_lost_entity = scheduled.sweep(agent, &host);
        if let Some(turn) = frame.poll(agent, &mut scheduled.schedule, &host) {
            return self.give_turn(turn, entity, tracked, lent);
        }
        let next = if agent.has_emitted() { Next::ForwardEvents } else { Next::Nothing };
        behavior.quiet = if behavior.has_mirrors { 0 } else { stamp };
        if has_lost_entity {
            tracked.set_changed();
        }
        next
    }

    #[inline]
    pub fn give_turn(
        &mut self,
        turn: Turn,
        entity: Entity,
        mut behavior: Mut<Behavior>,
        lent: &mut Lent,
    ) -> Next {
        let Some(turns) = &mut self.turns else { return self.lend(behavior, lent) };
        behavior.bypass_change_detection().quiet = 0;
        turns.push((turn, entity));
        Next::Nothing
    }

    #[inline(always)]
    fn lend(&self, behavior: Mut<Behavior>, lent: &mut Lent) -> Next {
        if behavior.agent.is_none() {
            return Next::Nothing;
        }
        lent.take(behavior.into_inner(), self.world);
        Next::Tick
    }
}

#[inline(always)]
fn poll_quiet(
    entity: Entity,
    behavior: &mut Mut<Behavior>,
    stamp: u64,
    frame: &mut Frame,
    host: &Liveness,
) -> ControlFlow<Option<Turn>> {
    let behavior = behavior.bypass_change_detection();
    if behavior.quiet == stamp
        && let (Some(agent), Some(scheduled)) = (&mut behavior.agent, &mut behavior.scheduled)
        && agent.entity() == entity.to_bt()
        && scheduled.holds_only_living(host.entities)
    {
        return match frame.poll(agent, &mut scheduled.schedule, host) {
            None => Continue(()),
            turn => Break(turn),
        };
    }
    Break(None)
}
