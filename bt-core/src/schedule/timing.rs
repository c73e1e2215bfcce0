//! A scheduler's clock, and what each of its frames knows.

use std::collections::BTreeMap;

use crate::base::clock::Clock;
use crate::vm::Step;
use crate::{Entity, Fault, Host};

/// A scheduler's state between two frames.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Timing {
    pub clock: Clock,
    pub frame: u64,
    pub cap: Option<usize>,
    /// The [`Host::despawn_count`] of the last frame.
    pub despawns: Option<u64>,
}

/// One frame's time.
#[derive(Clone, Copy, Debug)]
pub(super) struct FrameTime {
    /// The timing after this frame.
    pub timing: Timing,
    pub clock_before: Clock,
    pub now: f64,
    pub step: Step,
    /// Whether the host has reported that no entity was despawned since the last frame.
    pub all_live: bool,
}

/// Reports a fault and returns `None` if `dt` is not in `0.0..=1e9`.
pub(super) fn checked_step(dt: f64, host: &mut dyn Host) -> Option<Step> {
    Step::new(dt).map_err(|message| host.fault(Fault::new(message, None, Entity::default()))).ok()
}

impl Timing {
    /// Begins the next frame.
    pub fn advance(&mut self, step: Step, host: &dyn Host) -> FrameTime {
        let before = *self;
        *self = Timing {
            clock: before.clock.plus(step.clock),
            frame: before.frame + 1,
            despawns: host.despawn_count(),
            ..before
        };
        let all_live = self.despawns.is_some() && self.despawns == before.despawns;
        FrameTime {
            timing: *self,
            clock_before: before.clock,
            now: self.clock.to_seconds(),
            step,
            all_live,
        }
    }
}

/// The phase that was last given to an agent of each period.
#[derive(Clone, Debug, Default)]
pub(super) struct Spread(pub BTreeMap<u32, u32>);

impl Spread {
    /// Returns the next phase in turn, so that a period's agents fill its frames evenly.
    pub fn next_phase(&mut self, period: u32) -> u32 {
        let given = self.0.entry(period).or_default();
        *given = (*given + 1) % period;
        *given
    }
}
