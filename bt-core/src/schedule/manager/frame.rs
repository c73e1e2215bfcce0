//! One frame of a manager.

use std::ops::Range;
use std::sync::Arc;

use super::Manager;
use super::page::{PAGE, Page};
use super::wakes::EVERY_FRAME;
use crate::Host;
use crate::node::host::Outbox;
use crate::schedule::timing::{FrameTime, checked_step};
use crate::vm::wake::Woken;
use crate::vm::{Ids, tick_each};

/// How many agents ahead to prefetch. Blocks are scattered in memory.
const LOOK_AHEAD: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct ManagerFrame<'f> {
    pub time: FrameTime,
    /// The frame's time, rounded down like the wake times.
    pub wake_limit: f32,
    pub woken: &'f Arc<Woken>,
}

impl Manager {
    /// Advances time by `dt` seconds, and ticks every agent that is due.
    ///
    /// If a node panics, its agent is stopped with a fault, and the other agents continue.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// let tree = bt_nodes::library().load_str(r#"{
    ///     "root": { "type": "Wait", "config": { "duration": 10 } }
    /// }"#)?;
    /// let mut crowd = Manager::new();
    /// let guard = crowd.add(Agent::new(&tree));
    ///
    /// crowd.tick(0.5, &mut ());
    /// crowd.tick(0.5, &mut ()); // skips the guard, but its clock advances
    /// let guard = crowd.get(guard).unwrap();
    /// assert!(guard.is_asleep());
    /// assert_eq!(guard.time(), 1.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn tick(&mut self, dt: f64, host: &mut dyn Host) {
        self.run_frame(dt, host, |pages, frame, host, outbox| {
            pages.iter_mut().for_each(|page| page.tick(frame, false, host, outbox));
            second_pass(pages, frame, host, outbox);
        });
    }

    pub(super) fn run_frame<H: AsHost + ?Sized>(
        &mut self,
        dt: f64,
        host: &mut H,
        passes: impl FnOnce(&mut [Page], &ManagerFrame, &mut H, &mut Outbox),
    ) {
        let Some(step) = checked_step(dt, host.as_host()) else { return };
        if !self.enter_world(host.as_host()) {
            return;
        }
        let (clock_before, slots) = (self.timing.clock, self.slot_count());
        self.woken.drain(|slot| {
            if (slot as usize) < slots {
                self.pages[slot as usize / PAGE].wake(slot as usize % PAGE, clock_before);
            }
        });
        let time = self.timing.advance(step, host.as_host());
        if !time.all_live {
            self.pages.iter_mut().for_each(Page::recheck_entities);
        }
        self.outbox.limit = self.event_limit.unwrap_or(Outbox::DEFAULT_LIMIT + 8 * self.len);
        let nearest = time.now.min(f32::MAX.into()) as f32;
        let wake_limit = if f64::from(nearest) > time.now { nearest.next_down() } else { nearest };
        let frame = ManagerFrame { time, wake_limit, woken: &self.woken };
        if let Some(cap) = self.timing.cap {
            self.turn = choose(
                &mut self.pages,
                (self.turn..slots).chain(0..self.turn),
                cap,
                &time,
                host.as_host(),
            )
            .unwrap_or(self.turn);
        }
        passes(&mut self.pages, &frame, host, &mut self.outbox);
    }
}

/// Lets one function accept both a concrete host and a `dyn Host`.
pub(super) trait AsHost {
    fn as_host(&mut self) -> &mut dyn Host;
}

impl<H: Host> AsHost for H {
    fn as_host(&mut self) -> &mut dyn Host {
        self
    }
}

impl AsHost for dyn Host + '_ {
    fn as_host(&mut self) -> &mut dyn Host {
        self
    }
}

/// Chooses the first `cap` agents that are due. Returns the slot after the last of them.
fn choose(
    pages: &mut [Page],
    slots: impl Iterator<Item = usize>,
    cap: usize,
    frame: &FrameTime,
    host: &dyn Host,
) -> Option<usize> {
    let choose_if_due = |slot: &usize| {
        let (page, index) = (&mut pages[slot / PAGE], slot % PAGE);
        let is_due = f64::from(page.wakes[index]) <= frame.now && page.is_due(index, frame, host);
        if is_due {
            page.paces[index].is_chosen = true;
        }
        is_due
    };
    slots.filter(choose_if_due).take(cap).last().map(|slot| slot + 1)
}

pub(super) fn second_pass(
    pages: &mut [Page],
    frame: &ManagerFrame,
    host: &mut dyn Host,
    outbox: &mut Outbox,
) {
    for page in pages {
        if std::mem::take(&mut page.has_writers) {
            page.tick(frame, true, host, outbox);
        }
    }
}

impl Page {
    pub fn tick(
        &mut self,
        frame: &ManagerFrame,
        is_second_pass: bool,
        host: &mut dyn Host,
        outbox: &mut Outbox,
    ) {
        let mut index = 0;
        while let Some(skipped) = first_where(&self.wakes[index..], |wake| wake <= frame.wake_limit)
        {
            index += skipped;
            index = match self.wakes[index] {
                EVERY_FRAME if is_second_pass => index + 1,
                // If no agent in the page has ever slept, tick them without checking each wake
                // time.
                EVERY_FRAME if self.paces.is_empty() => {
                    let rest = &self.wakes[index..];
                    let end =
                        index + first_where(rest, |wake| wake != EVERY_FRAME).unwrap_or(rest.len());
                    self.tick_stretch::<false>(index..end, frame, host, outbox)
                }
                EVERY_FRAME => {
                    self.tick_stretch::<true>(index..self.agents.len(), frame, host, outbox)
                }
                _ => {
                    self.tick_if_its_turn(index, frame, is_second_pass, host, outbox);
                    index + 1
                }
            };
        }
    }

    /// Ticks consecutive every-frame agents, until one falls asleep or stops, or a slot needs
    /// checking. Returns the index at which it ended. If `HAS_OTHERS` is false, the range has only
    /// every-frame agents.
    #[inline(never)]
    fn tick_stretch<const HAS_OTHERS: bool>(
        &mut self,
        stretch: Range<usize>,
        frame: &ManagerFrame,
        host: &mut dyn Host,
        outbox: &mut Outbox,
    ) -> usize {
        let ids = Ids { first_slot: self.first as u32, generations: &self.generations };
        let (wakes, limit) = (&self.wakes[..stretch.end], frame.wake_limit);
        let (mut end, mut agents) = (stretch.start, self.agents[stretch].iter_mut());
        let rest = tick_each::<true>(
            frame.time.step,
            host,
            Some((outbox, ids)),
            #[inline(always)]
            |_| {
                while HAS_OTHERS && *wakes.get(end)? != EVERY_FRAME {
                    if wakes[end] <= limit {
                        return None;
                    }
                    agents.next();
                    end += 1;
                }
                let agent = agents.next()?;
                if let Some(Some(later)) = agents.as_slice().get(LOOK_AHEAD) {
                    later.prefetch();
                }
                end += 1;
                Some((agent.as_mut()?, end - 1))
            },
        );
        if let Some(rest) = rest {
            self.rest(end - 1, rest, frame);
        }
        end
    }

    #[inline(never)]
    fn tick_if_its_turn(
        &mut self,
        index: usize,
        frame: &ManagerFrame,
        is_second_pass: bool,
        host: &mut dyn Host,
        outbox: &mut Outbox,
    ) {
        let Some(step) = self.take_turn(index, &frame.time, is_second_pass, host) else { return };
        outbox.sender = self.id(index).to_bits();
        let agent = self.agents[index].as_mut();
        if let Some(rest) = agent.and_then(|agent| agent.advance(step, host, Some(outbox))) {
            self.rest(index, rest, frame);
        }
    }
}

/// Like `position`, but tests groups of 8, which the compiler vectorizes.
#[inline(always)]
fn first_where(wakes: &[f32], test: impl Fn(f32) -> bool) -> Option<usize> {
    if test(*wakes.first()?) {
        return Some(0);
    }
    let has_none = |group: &&[f32; 8]| !group.iter().fold(false, |any, wake| any | test(*wake));
    let passed = 8 * wakes.as_chunks().0.iter().take_while(has_none).count();
    Some(passed + wakes[passed..].iter().position(|wake| test(*wake))?)
}
