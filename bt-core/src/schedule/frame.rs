//! One frame of a [`Scheduler`], step by step.

use super::pace::on_frame_clock;
use super::read_only::ReadOnly;
use super::timing::FrameTime;
use super::{Schedule, Scheduler};
use crate::vm::Rest;
use crate::{Agent, Host, Reports};

/// One frame of a [`Scheduler`], for running its steps by hand.
///
/// This is for an engine that cannot borrow all its agents at once, or that has its own threads.
/// Otherwise, call [`Scheduler::tick`].
///
/// [Poll](Frame::poll) every agent once, [arrange](Frame::arrange) the turns that this returns, and
/// [tick](Frame::tick) the remaining agents in that order.
///
/// ```
/// # use bt_core::prelude::*;
/// # use bt_core::{Schedule, Scheduler};
/// # let tree = Library::new(Registry::new()).load(Document::default())?;
/// let (mut scheduler, mut guards) = (Scheduler::new(), vec![(Agent::new(&tree), Schedule::new())]);
/// let mut frame = scheduler.begin_frame(0.5, &mut ()).unwrap();
///
/// let mut due = Vec::new();
/// for (index, (agent, schedule)) in guards.iter_mut().enumerate() {
///     due.extend(frame.poll(agent, schedule, &()).map(|turn| (turn, index)));
/// }
/// frame.arrange(&mut due);
/// for (_, index) in due {
///     let (agent, schedule) = &mut guards[index];
///     frame.tick(agent, schedule, &mut ());
/// }
/// assert_eq!(guards[0].0.time(), 0.5);
/// # Ok::<(), bt_core::Diagnostics>(())
/// ```
#[derive(Debug)]
pub struct Frame<'s> {
    scheduler: &'s mut Scheduler,
    time: FrameTime,
    /// The address of the last set of globals seen. Consecutive agents usually share one.
    last_set: usize,
}

/// Marks an agent as due to tick in one [`Frame`]. [`Frame::poll`] returns it.
#[derive(Clone, Copy, Debug)]
pub struct Turn {
    ticket: u64,
    pub(super) is_second_pass: bool,
}

impl<'s> Frame<'s> {
    pub(super) fn new(scheduler: &'s mut Scheduler, time: FrameTime) -> Self {
        Frame { scheduler, time, last_set: 0 }
    }

    /// Returns a turn if the agent may need to tick.
    ///
    /// For any other agent, this call does all of the frame's work: it advances a sleeping agent's
    /// clock, and sets references to despawned entities to null.
    ///
    /// It calls only [`Host::is_alive`] and [`Host::world_id`] on `host`.
    #[inline(always)]
    pub fn poll(
        &mut self,
        agent: &mut Agent,
        schedule: &mut Schedule,
        host: &dyn Host,
    ) -> Option<Turn> {
        let time = &self.time;
        if time.now < schedule.skipped.until
            && agent.sleeps_undisturbed(time.all_live)
            && schedule.seen == time.clock_before
            && !agent.has_changed(schedule.skipped.variables)
        {
            agent.skip_time(time.step.clock);
            schedule.seen = time.timing.clock;
            return None;
        }
        self.poll_slowly(agent, schedule, host)
    }

    #[inline(never)]
    fn poll_slowly(
        &mut self,
        agent: &mut Agent,
        schedule: &mut Schedule,
        host: &dyn Host,
    ) -> Option<Turn> {
        schedule.stop_skipping();
        self.admit(agent, schedule);
        let (time, pace) = (&self.time, &mut schedule.turns.pace);
        if !agent.is_marked_asleep() || (agent.has_waker() && agent.is_woken()) {
            pace.wake(agent, time.clock_before);
        }
        let is_second_pass = agent.tree().table().writes_globals;
        let turn = Turn { ticket: schedule.turns.ticket, is_second_pass };
        if agent.world().is_some_and(|own| host.world_id().is_some_and(|world| world != own)) {
            // Its tick reports the wrong world as a fault, and does nothing else.
            pace.wake(agent, time.clock_before);
            return Some(turn);
        }
        if agent.uses_globals()
            && std::mem::replace(&mut self.last_set, agent.globals().address()) != self.last_set
            && self.scheduler.globals.add(agent.globals())
        {
            agent.globals().forget_dead(host);
        }
        if !agent.is_active() {
            pace.settle(agent, time.clock_before);
            pace.since = time.timing.clock;
            agent.refresh_variables(host);
            return None;
        }
        // An earlier agent in the second pass may still write the global that this one waits for.
        let looks_later = is_second_pass
            && pace.watches_globals
            && pace.sleep().is_some()
            && time.timing.cap.is_none();
        (looks_later || self.is_due(agent, schedule, host)).then_some(turn)
    }

    /// Updates a schedule that is new, has a new period, or was not in the last frame.
    #[inline]
    fn admit(&mut self, agent: &mut Agent, schedule: &mut Schedule) {
        let (scheduler, FrameTime { timing, clock_before, .. }) = (&mut *self.scheduler, self.time);
        let pace = &mut schedule.turns.pace;
        if schedule.seen != clock_before || schedule.turns.ticket == 0 {
            pace.wake(agent, schedule.seen);
            pace.settle(agent, schedule.seen);
            (pace.since, pace.next_frame) = (clock_before, 0);
            scheduler.tickets += 1;
            schedule.turns.ticket = scheduler.tickets;
        }
        schedule.seen = timing.clock;
        if let Some(period) = schedule.turns.new_period.take() {
            pace.wake(agent, clock_before);
            pace.set_period(period, &mut scheduler.spread, timing.frame - 1);
        }
    }

    #[inline]
    fn is_due(&self, agent: &mut Agent, schedule: &mut Schedule, host: &dyn Host) -> bool {
        let is_due = schedule.turns.pace.is_due(agent, &self.time, host);
        if schedule.is_asleep() {
            // The game can read this agent at any time, so its clock must not lag.
            schedule.turns.pace.settle(agent, self.time.timing.clock);
            schedule.start_skipping();
        }
        is_due
    }

    /// Removes the turns that exceed the frame cap, and moves those of the second pass to the end.
    ///
    /// Returns the number of turns in the first pass, whose agents may tick in parallel.
    /// [`Scheduler::tick`] explains the passes.
    pub fn arrange<T>(&mut self, turns: &mut Vec<(Turn, T)>) -> usize {
        if let Some(cap) = self.time.timing.cap {
            let first = self.scheduler.turn;
            let distance = |(turn, _): &(Turn, T)| turn.ticket.wrapping_sub(first);
            if turns.len() > cap {
                let mut distances: Vec<_> = turns.iter().map(distance).collect();
                let (nearer, &mut too_far, _) = distances.select_nth_unstable(cap);
                // Schedules that were restored from one snapshot share a ticket, and must not all wait.
                let is_tied = cap > 0 && nearer.iter().all(|distance| *distance == too_far);
                turns.retain(|turn| {
                    distance(turn) < too_far || (is_tied && distance(turn) == too_far)
                });
            }
            let last = turns.iter().max_by_key(|turn| distance(turn));
            self.scheduler.turn = last.map_or(first, |(turn, _)| turn.ticket + 1);
        }
        if !turns.is_sorted_by_key(|(turn, _)| turn.is_second_pass) {
            turns.sort_by_key(|(turn, _)| turn.is_second_pass);
        }
        turns.partition_point(|(turn, _)| !turn.is_second_pass)
    }

    /// Ticks an agent that has a turn.
    pub fn tick(&self, agent: &mut Agent, schedule: &mut Schedule, host: &mut dyn Host) {
        self.take_turn(agent, schedule, host, false);
    }

    /// Like [`Frame::tick`], but with a host that other threads are reading.
    ///
    /// Writing a component or a resource is a fault. In the first pass, so is writing a global by
    /// name.
    ///
    /// Faults and log lines are added to `reports`. Deliver them in the order of the turns.
    pub fn tick_read_only(
        &self,
        agent: &mut Agent,
        schedule: &mut Schedule,
        host: &dyn Host,
        reports: &mut Reports,
    ) {
        let is_parallel = !agent.tree().table().writes_globals;
        self.take_turn(agent, schedule, &mut ReadOnly { host, reports }, is_parallel);
    }

    #[inline]
    fn take_turn(
        &self,
        agent: &mut Agent,
        schedule: &mut Schedule,
        host: &mut dyn Host,
        is_parallel: bool,
    ) {
        schedule.stop_skipping();
        if !agent.belongs_to(host) || !agent.is_active() {
            schedule.turns.pace.since = self.time.timing.clock;
            return;
        }
        if schedule.is_asleep() && !self.is_due(agent, schedule, host) {
            return;
        }
        let mut step = schedule.turns.pace.take_turn(&self.time);
        step.is_parallel = is_parallel;
        if let Some(Rest::Asleep(sleep)) = agent.advance(step, host, None)
            && let Some(sleep) = on_frame_clock(sleep, agent, &self.time)
        {
            schedule.turns.pace.fall_asleep(agent, sleep);
            agent.set_asleep(true);
            schedule.start_skipping();
        }
    }
}
