//! One frame of a manager.

use std::sync::Arc;

use super::page::{PAGE, Page};
use super::wakes::EVERY_FRAME;
use super::{AgentId, Manager};
use crate::Host;
use crate::node::host::Outbox;
use crate::schedule::timing::{FrameTime, checked_step};
use crate::vm::tick_each;
use crate::vm::wake::Woken;

/// Blocks lie wherever the allocator had room, so the processor is told of each this many agents early.
const LOOK_AHEAD: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct ManagerFrame<'f> {
    pub time: FrameTime,
    pub woken: &'f Arc<Woken>,
}

impl Manager {
    /// Advances time by `dt` seconds, and ticks every agent that is due.
    ///
    /// A node that panics stops its own agent, with a fault, and the others go on.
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
            self.pages.iter_mut().for_each(Page::distrust);
        }
        self.outbox.limit = self.event_limit.unwrap_or(Outbox::DEFAULT_LIMIT + 8 * self.len);
        let frame = ManagerFrame { time, woken: &self.woken };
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

/// A host whose type may or may not be known.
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

/// Chooses the first `cap` agents that are due. Gives the slot after the last of them.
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
        while let Some(skipped) =
            self.wakes[index..].iter().position(|wake| f64::from(*wake) <= frame.time.now)
        {
            index += skipped;
            if self.wakes[index] != EVERY_FRAME {
                self.tick_if_its_turn(index, frame, is_second_pass, host, outbox);
                index += 1;
            } else if is_second_pass {
                index += 1;
            } else {
                index = self.tick_stretch(index, frame, host, outbox);
            }
        }
    }

    /// Ticks the agents from `from` on for as long as they tick in every frame. Gives where it ended.
    #[inline(never)]
    fn tick_stretch(
        &mut self,
        from: usize,
        frame: &ManagerFrame,
        host: &mut dyn Host,
        outbox: &mut Outbox,
    ) -> usize {
        let count = self.agents.len();
        let (wakes, generations) = (&self.wakes[..count], &self.generations[..count]);
        let (mut agents, mut end, first) = (self.agents[from..].iter_mut(), from, self.first);
        let rest = tick_each::<true>(
            frame.time.step,
            host,
            Some(outbox),
            #[inline(always)]
            |_| {
                let index = end;
                if *wakes.get(index)? != EVERY_FRAME {
                    return None;
                }
                if let Some(Some(later)) = agents.as_slice().get(LOOK_AHEAD) {
                    later.prefetch();
                }
                end += 1;
                let id = AgentId { slot: (first + index) as u32, generation: generations[index] };
                Some((agents.next()?.as_mut()?, id.to_bits()))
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
