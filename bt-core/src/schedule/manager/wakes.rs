//! The wake times, which let a frame skip agents without reading them.
//!
//! Each slot has the time from which it must be checked. An agent that ticks in every frame needs
//! no [`Pace`], and a sleeping agent's clock is updated only when it wakes.

use super::frame::ManagerFrame;
use super::page::Page;
use crate::Host;
use crate::base::clock::Clock;
use crate::schedule::pace::{Pace, on_frame_clock};
use crate::schedule::timing::{FrameTime, Timing};
use crate::vm::{Rest, Sleep, Step};

/// In [`Page::wakes`]: the agent ticked in the last frame, and its pace need not be checked.
pub(super) const EVERY_FRAME: f32 = f32::NEG_INFINITY;
/// In [`Page::wakes`]: every frame checks the agent's pace.
const LOOK: f32 = -1.0;
/// In [`Page::wakes`]: vacant, paused or stopped.
pub(super) const NEVER: f32 = f32::INFINITY;

fn wake_time(sleep: Sleep) -> f32 {
    (sleep.until as f32).next_down()
}

impl Page {
    /// Returns a slot's pace. For an every-frame agent, it is first brought up to `clock`.
    pub fn pace(&mut self, index: usize, clock: Clock) -> &mut Pace {
        if index >= self.paces.len() {
            self.paces.resize(self.agents.capacity(), Pace::default());
        }
        if self.wakes[index] == EVERY_FRAME {
            (self.paces[index].since, self.wakes[index]) = (clock, LOOK);
        }
        &mut self.paces[index]
    }

    /// Returns what a sleeping agent waits for, and since when.
    #[inline]
    pub fn sleep_of(&self, index: usize) -> Option<(Sleep, Clock)> {
        let pace = self.paces.get(index).filter(|_| self.wakes[index] != EVERY_FRAME)?;
        Some((pace.sleep()?, pace.since))
    }

    /// Ends an agent's sleep, with its clock brought forward to `clock`.
    pub fn wake(&mut self, index: usize, clock: Clock) {
        if self.sleep_of(index).is_some()
            && let Some(agent) = &mut self.agents[index]
        {
            self.paces[index].wake(agent, clock);
            self.wakes[index] = LOOK;
        }
    }

    /// Adds the time since an agent's last tick to its clock.
    pub fn settle_time(&mut self, index: usize, clock: Clock) {
        if let Some(agent) = self.agents[index].as_mut().filter(|_| self.wakes[index].is_finite()) {
            self.paces[index].settle(agent, clock);
        }
    }

    /// Recomputes how an agent that is awake is scheduled, from its state and the manager's.
    pub fn reschedule(&mut self, index: usize, timing: Timing) {
        let Some(agent) = &self.agents[index] else { return };
        let writes_globals = agent.tree().table().writes_globals;
        if !agent.is_active() {
            self.settle_time(index, timing.clock);
            (self.wakes[index], self.entities.has_inactive) = (NEVER, true);
            return;
        }
        if self.wakes[index] == NEVER {
            self.wakes[index] = EVERY_FRAME;
        }
        let is_current =
            |pace: &Pace| self.wakes[index] == EVERY_FRAME || pace.since == timing.clock;
        let has_no_turn =
            self.paces.get(index).is_none_or(|pace| pace.period == 1 && is_current(pace));
        if has_no_turn && !writes_globals && timing.cap.is_none() {
            self.wakes[index] = EVERY_FRAME;
        } else {
            self.pace(index, timing.clock).writes_globals = writes_globals;
        }
    }

    pub fn reschedule_all(&mut self, timing: Timing) {
        for index in 0..self.agents.len() {
            if self.sleep_of(index).is_none() {
                self.reschedule(index, timing);
            }
        }
    }

    /// Returns whether an agent should tick in this frame, and wakes it if its sleep is over.
    pub fn is_due(&mut self, index: usize, frame: &FrameTime, host: &dyn Host) -> bool {
        let (Some(agent), pace) = (&mut self.agents[index], &mut self.paces[index]) else {
            return false;
        };
        let is_due = pace.is_due(agent, frame, host);
        match pace.sleep() {
            None => self.wakes[index] = LOOK,
            Some(sleep) if frame.timing.despawns.is_some() && !pace.watches_globals => {
                self.wakes[index] = wake_time(sleep);
                self.unchecked[index / 64] |= 1 << (index % 64);
            }
            Some(_) => {}
        }
        is_due
    }

    /// Makes the next frame check a sleeping agent, without waking it.
    pub fn check_if_asleep(&mut self, index: usize) {
        if self.sleep_of(index).is_some() {
            self.wakes[index] = LOOK;
        }
    }

    /// Makes this frame check the sleeping agents whose entities may have been despawned.
    pub fn recheck_entities(&mut self) {
        for (word, mut bits) in std::mem::take(&mut self.unchecked).into_iter().enumerate() {
            while bits != 0 {
                self.check_if_asleep(word * 64 + bits.trailing_zeros() as usize);
                bits &= bits - 1;
            }
        }
    }

    /// Returns the time that an agent's tick covers, if it is its turn in this pass.
    pub fn take_turn(
        &mut self,
        index: usize,
        frame: &FrameTime,
        is_second_pass: bool,
        host: &dyn Host,
    ) -> Option<Step> {
        if self.paces[index].writes_globals != is_second_pass {
            self.has_writers |= !is_second_pass;
            return None;
        }
        let is_due = match frame.timing.cap {
            Some(_) => std::mem::take(&mut self.paces[index].is_chosen),
            None => self.is_due(index, frame, host),
        };
        is_due.then(|| {
            let step = self.paces[index].take_turn(frame);
            self.reschedule(index, frame.timing);
            step
        })
    }

    /// Records that an agent's tick left it asleep or stopped.
    #[inline(never)]
    pub fn rest(&mut self, index: usize, rest: Rest, frame: &ManagerFrame) {
        let (Rest::Asleep(sleep), Some(agent)) = (rest, &self.agents[index]) else {
            return self.reschedule(index, frame.time.timing);
        };
        if let Some(sleep) = on_frame_clock(sleep, agent, &frame.time)
            && (!agent.has_waker() || agent.listen(frame.woken, (self.first + index) as u32))
        {
            self.put_to_sleep(index, sleep, frame.time.timing.clock);
        }
    }

    /// `sleep` is on the manager's clock, and `clock` is that clock at the agent's last tick.
    pub fn put_to_sleep(&mut self, index: usize, sleep: Sleep, clock: Clock) {
        self.pace(index, clock);
        let (Some(agent), pace) = (&self.agents[index], &mut self.paces[index]) else { return };
        pace.fall_asleep(agent, sleep);
        // Globals can change, and entities can be despawned, without the manager noticing.
        let is_watched = pace.watches_globals || agent.holds_entities();
        self.wakes[index] = if is_watched { LOOK } else { wake_time(sleep) };
    }
}
