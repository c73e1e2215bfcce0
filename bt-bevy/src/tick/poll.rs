//! Decides whether an agent ticks in this frame.

use std::num::NonZero;

use bevy_ecs::prelude::*;
use bt_core::{Frame, Turn};

use super::Row;
use super::sleep::Liveness;
use crate::host::WorldHost;
use crate::{Behavior, ToBt};

pub(super) struct Poller<'a> {
    /// `None` while time is paused.
    pub frame: Option<Frame<'a>>,
    /// Collects the turns when there is a frame cap or the tick is parallel.
    pub turns: Option<&'a mut Vec<(Turn, Entity)>>,
    /// The host for a quiet agent, which is known to be in its own world.
    pub at_home: Liveness<'a>,
    /// Scratch space for a sweep.
    pub found: &'a mut Vec<Entity>,
    pub world: NonZero<u64>,
    pub revision: u64,
    pub schedules_all: bool,
}

impl Behavior {
    #[inline(always)]
    pub(super) fn is_scheduled(&self) -> bool {
        self.period != 0 || self.scheduled.is_some()
    }
}

impl Poller<'_> {
    /// Returns the current value of [`Behavior::quiet`]. It depends on the world and the revision of the trees.
    pub fn stamp(&self) -> u64 {
        (self.world.get() >> 1) + self.revision
    }

    /// Polls consecutive agents that are unchanged since a frame last skipped them, which is the whole cost
    /// of a sleeping agent. Returns their number, and the turn of the next one if it was polled too.
    #[inline(never)]
    pub fn skip_quiet(
        &mut self,
        entities: &[Entity],
        behaviors: &mut [Behavior],
    ) -> (usize, Option<Turn>) {
        let (stamp, host) = (self.stamp(), &self.at_home);
        let Some(frame) = &mut self.frame else { return (0, None) };
        for (index, (entity, behavior)) in entities.iter().zip(behaviors).enumerate() {
            if behavior.quiet == stamp
                && let (Some(agent), Some(scheduled)) =
                    (&mut behavior.agent, &mut behavior.scheduled)
                && agent.entity() == entity.to_bt()
                && scheduled.holds_only_living(host.entities)
            {
                if let turn @ Some(_) = frame.poll(agent, &mut scheduled.schedule, host) {
                    return (index, turn);
                }
            } else {
                return (index, None);
            }
        }
        (entities.len(), None)
    }

    /// Polls an agent that has been [prepared](WorldHost::prepare).
    #[inline(always)]
    pub fn poll<'w>(&mut self, row: Row<'w>, host: &mut WorldHost<'w>) -> Option<Turn> {
        let (stamp, behavior) = (self.stamp(), row.behavior(host));
        let (shown_id, period) = (behavior.enter(self.world), behavior.period());
        let (agent, frame) = (behavior.agent.as_mut()?, self.frame.as_mut()?);
        let scheduled = behavior.scheduled.get_or_insert_default();
        scheduled.schedule.set_period(period);
        let liveness = Liveness { shown_id, ..self.at_home };
        let has_lost_entity = scheduled.sweep(agent, &liveness, self.found);
        let turn = frame.poll(agent, &mut scheduled.schedule, &liveness);
        if turn.is_none() {
            behavior.quiet = if behavior.has_mirrors { 0 } else { stamp };
            // A halt between frames may have emitted some.
            if agent.has_emitted() {
                host.collect_events_of(row.entity);
            }
            if has_lost_entity {
                row.mark_changed(host);
            }
        }
        turn
    }
}
