//! Ticking and stopping an agent.

use super::Agent;
use crate::base::clock::Clock;
use crate::node::host::Outbox;
use crate::vm::tracer::{HaltCause, TraceEvent};
use crate::vm::{Phase, Sleep};
use crate::{Context, Fault, Host, Status};

/// Why an agent needs no tick for now.
#[derive(Clone, Copy)]
pub(crate) enum Rest {
    Asleep(Sleep),
    Stopped,
}

impl Agent {
    /// Advances its clock by `dt` seconds and ticks its tree. `&mut ()` is a host with nothing in it.
    ///
    /// A paused or stopped agent does nothing, and gives its last answer. So does one given a `dt`
    /// that is negative or not finite, or another world than its own, which are faults. A node that panics stops the agent, with a fault.
    // Inlined, so that the question of the world costs nothing where the host is known to have none.
    #[inline(always)]
    pub fn tick(&mut self, dt: f64, host: &mut dyn Host) -> Status {
        if self.belongs_to(host) { self.tick_at_home(dt, host) } else { self.last_answer() }
    }

    fn tick_at_home(&mut self, dt: f64, host: &mut dyn Host) -> Status {
        match Clock::from_seconds(dt) {
            _ if self.mind.phase != Phase::Active => self.forget_dead(host),
            Some(step) => _ = self.advance::<Agent>(step, dt, host, None),
            None => self.report(bad_dt(dt), host),
        }
        self.last_answer()
    }

    #[inline]
    fn last_answer(&self) -> Status {
        self.mind.status.unwrap_or_else(|| self.answer_without_a_tick())
    }

    /// Kept apart, or the phase is read with the status that was just written, which stalls.
    #[cold]
    #[inline(never)]
    fn answer_without_a_tick(&self) -> Status {
        if self.is_stopped() { Status::Failure } else { Status::Running }
    }

    /// Ticks until the root finishes, at most `max_ticks` times. Gives running if it has not by then.
    pub fn run_to_end(&mut self, dt: f64, max_ticks: usize, host: &mut dyn Host) -> Status {
        for _ in 0..max_ticks {
            let ticks = self.mind.ticks;
            let status = self.tick(dt, host);
            if status != Status::Running || self.mind.ticks == ticks {
                return status;
            }
        }
        Status::Running
    }

    /// Halts what runs. Ticks then do nothing until [`Agent::restart`].
    pub fn stop(&mut self, host: &mut dyn Host) {
        self.halt(Phase::Stopped, host, None);
    }

    /// Halts what runs, and has the next tick start the root. Variables, cooldowns and limits stay.
    pub fn restart(&mut self, host: &mut dyn Host) {
        self.halt(Phase::Active, host, None);
    }

    pub(crate) fn halt(&mut self, then: Phase, host: &mut dyn Host, outbox: Option<&mut Outbox>) {
        if !self.belongs_to(host) {
            return;
        }
        self.refresh_variables(host);

        let is_clean = Context::new(self.block.open(), &mut self.mind, host, outbox, 0.0, 0)
            .halt_all(HaltCause::Host);
        self.mind.status = None;
        self.mind.phase = if is_clean { then } else { Phase::Stopped };
    }

    /// One tick of an active agent. Gives how it rests, unless it wants the next tick.
    ///
    /// Each `Caller` gets a copy of its own, since `catch_unwind` is inlined only where it has one caller.
    #[inline(always)]
    pub(crate) fn advance<Caller>(
        &mut self,
        step: Clock,
        dt: f64,
        host: &mut dyn Host,
        outbox: Option<&mut Outbox>,
    ) -> Option<Rest> {
        if self.mind.extras.is_none() && !self.mind.holds_entities {
            self.mind.count_tick(step);
            self.run_root::<Caller, true>(dt, host, outbox)
        } else {
            self.advance_any(step, dt, host, outbox)
        }
    }

    /// [`Agent::advance`] without its inlined case of an agent that has no rare parts.
    #[inline(never)]
    pub(crate) fn advance_any(
        &mut self,
        step: Clock,
        dt: f64,
        host: &mut dyn Host,
        outbox: Option<&mut Outbox>,
    ) -> Option<Rest> {
        self.mind.count_tick(step);
        self.begin_tick(host, outbox.is_some());
        let rest = self.run_root::<Agent, false>(dt, host, outbox);
        let saw_events = self.mind.extras.is_some() && self.end_tick();
        rest.filter(|rest| !saw_events || matches!(rest, Rest::Stopped))
    }

    #[inline(always)]
    #[expect(clippy::extra_unused_type_parameters)]
    fn run_root<Caller, const IS_PLAIN: bool>(
        &mut self,
        dt: f64,
        host: &mut dyn Host,
        outbox: Option<&mut Outbox>,
    ) -> Option<Rest> {
        let changed = std::mem::take(&mut self.mind.dirty);
        let (frame, slots) = self.block.open();
        let mut ctx = Context::new((frame, slots), &mut self.mind, host, outbox, dt, changed);
        let (status, stops) = match ctx.catching(|ctx| {
            if IS_PLAIN {
                ctx.run_region::<false>(&frame.tree.0.root)
            } else {
                ctx.run(&frame.tree.0.root)
            }
        }) {
            Some(Status::Running) => {
                let sleep = ctx.may_sleep();
                self.mind.status = Some(Status::Running);
                return sleep.map(Rest::Asleep);
            }
            Some(status) => (status, self.mind.runs_once),
            None => {
                ctx.halt_all(HaltCause::Panic);
                (Status::Failure, true)
            }
        };
        self.mind.status = Some(status);
        stops.then(|| {
            self.mind.phase = Phase::Stopped;
            Rest::Stopped
        })
    }

    fn begin_tick(&mut self, host: &mut dyn Host, is_managed: bool) {
        if self.mind.is_traced() {
            self.mind
                .trace(&TraceEvent::TickStart { tick: self.mind.ticks.into(), time: self.time() });
        }
        // A manager does this once for all its agents.
        if !is_managed {
            self.globals().forget_dead(host);
        }
        self.refresh_variables(host);
        let Some(extras) = &mut self.mind.extras else { return };
        if let Some(signal) = &extras.signal {
            signal.lower();
        }
        // Events have no bit of their own: with them, every observer looks.
        if !extras.inbox.is_empty() {
            self.mind.dirty = !0;
        }
        if let Some(tracer) = &mut extras.tracer {
            extras.inbox.iter().for_each(|event| tracer.trace(&TraceEvent::Received(event)));
        }
        if let refused @ 1.. = std::mem::take(&mut extras.refused) {
            let limit = Outbox::DEFAULT_LIMIT;
            self.report(
                format!("{refused} sent events were lost: an agent holds {limit} for one tick"),
                host,
            );
        }
    }

    /// True if the tick saw events, whose going is a change that the next one must see.
    fn end_tick(&mut self) -> bool {
        if let Some(status) = self.mind.status {
            self.mind.trace(&TraceEvent::TickEnd { status });
        }
        let inbox = &mut self.mind.extras().inbox;
        let saw_events = !inbox.is_empty();
        if saw_events {
            inbox.clear();
            self.mind.dirty = !0;
        }
        saw_events
    }

    #[cold]
    pub(crate) fn report(&mut self, message: String, host: &mut dyn Host) {
        self.mind.report(Fault::new(message, None, self.mind.entity), host);
    }
}

pub(crate) fn bad_dt(dt: f64) -> String {
    format!("the tick was skipped: `dt` must be finite and not negative, and is {dt}")
}
