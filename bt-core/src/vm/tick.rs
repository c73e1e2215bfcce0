//! What comes before and after the run of an agent's tree, in a tick or a halt.

use super::agent_state::{Flags, Phase};
use super::tracer::{HaltCause, TraceEvent};
use super::variables::{EVENTS, Mask, POLLED};
use super::{Agent, Sleep, halt, run};
use crate::base::clock::Clock;
use crate::node::host::{Outbox, without_dead};
use crate::{Context, Host, Status};

pub(crate) const OTHER_WORLD: &str =
    "the agent belongs to another world and cannot run in this one";

/// The time that a tick covers, and whether it is alone.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Step {
    pub clock: Clock,
    pub dt: f64,
    /// Whether other agents are ticking on other threads.
    pub is_side_by_side: bool,
}

impl Step {
    /// The error is the message of the fault.
    #[inline]
    pub fn new(dt: f64) -> Result<Step, String> {
        Clock::from_seconds(dt)
            .map(|clock| Step { clock, dt, is_side_by_side: false })
            .ok_or_else(|| bad_dt(dt))
    }
}

#[cold]
fn bad_dt(dt: f64) -> String {
    format!("the tick was skipped: `dt` must be finite and not negative, and is {dt}")
}

/// Why an agent needs no tick for now.
#[derive(Clone, Copy)]
pub(crate) enum Rest {
    Asleep(Sleep),
    Stopped,
}

/// Ticks each agent that `next` returns, all in one context. They are active, and come with the bits
/// of their id if there is an `outbox`.
///
/// With `RESTS` it ends at the first agent that does not want the next tick, and says why.
#[inline(always)]
pub(crate) fn tick_each<'a, const RESTS: bool>(
    step: Step,
    host: &mut dyn Host,
    outbox: Option<&mut Outbox>,
    mut next: impl FnMut(&mut dyn Host) -> Option<(&'a mut Agent, u64)>,
) -> Option<Rest> {
    // Whoever runs a frame of these has swept the globals once for all.
    let is_managed = outbox.is_some() || step.is_side_by_side;
    let (agent, sender) = next(host)?;
    let (changed, _) = begin(agent, step, host, is_managed);
    let mut ctx = Context::new(agent, host, outbox.map(|outbox| &mut *outbox), step);
    (ctx.sender, ctx.changed) = (sender, changed);
    loop {
        let rest = run_root::<RESTS>(&mut ctx, &next);
        if RESTS && rest.is_some() {
            return rest;
        }
        let (agent, sender) = next(ctx.host)?;
        let (changed, is_traced) = begin(agent, step, ctx.host, is_managed);
        if is_traced {
            ctx.set_traced(true);
        }
        ctx.switch_to(agent);
        (ctx.sender, ctx.changed) = (sender, changed);
        if RESTS {
            (ctx.is_busy, ctx.sleep) = (false, Sleep::FOR_EVER);
        }
    }
}

/// Returns what has changed since the last tick began, and whether the agent is traced.
#[inline(always)]
fn begin(agent: &mut Agent, step: Step, host: &mut dyn Host, is_managed: bool) -> (Mask, bool) {
    agent.state.clock = agent.state.clock.plus(step.clock);
    agent.state.ticks = agent.state.ticks.wrapping_add(1);
    let is_traced = agent.state.flags != Flags(0) && see_to_flags(agent, host, is_managed);
    (std::mem::take(&mut agent.state.dirty), is_traced)
}

/// Returns whether the agent is traced.
#[inline(never)]
fn see_to_flags(agent: &mut Agent, host: &mut dyn Host, is_managed: bool) -> bool {
    agent.state.flags.set(Flags::ASLEEP, false);
    let flags = agent.state.flags;
    if flags.has(Flags::TRACED) {
        let (tick, time) = (agent.state.ticks.into(), agent.time());
        agent.state.trace(&TraceEvent::TickStart { tick, time });
    }
    if flags.has(Flags::GLOBALS) && !is_managed {
        agent.globals().forget_dead(host);
    }
    refresh_variables(agent, host);
    if flags.has(Flags::EVENTS | Flags::WAKER) {
        receive(agent, host);
    }
    flags.has(Flags::TRACED)
}

#[inline(never)]
fn receive(agent: &mut Agent, host: &mut dyn Host) {
    let Some(extras) = &mut agent.state.extras else { return };
    // The waker may be that of a parent that would be skipped.
    if extras.signal.as_ref().is_some_and(|signal| signal.lower()) {
        agent.state.dirty |= EVENTS;
    }
    // Events have no bit of their own: with them, every observer looks.
    if !extras.inbox.is_empty() {
        agent.state.dirty = !0;
    }
    if let Some(tracer) = &mut extras.tracer {
        extras.inbox.iter().for_each(|event| tracer.trace(&TraceEvent::Received(event)));
    }
    if let refused @ 1.. = std::mem::take(&mut extras.refused) {
        let limit = Outbox::DEFAULT_LIMIT;
        agent.report(
            format!("{refused} sent events were lost: an agent holds {limit} for one tick"),
            host,
        );
    }
}

/// Brings an agent's copies of the globals up to date, and sets its references to dead entities to null.
#[inline(always)]
pub(super) fn refresh_variables(agent: &mut Agent, host: &dyn Host) {
    if agent.state.flags.has(Flags::GLOBALS) && !has_current_globals(agent) {
        agent.blackboard_mut().copy_globals();
    }
    if agent.state.flags.has(Flags::ENTITIES) && !agent.blackboard().holds_only_living(host) {
        agent.blackboard_mut().forget_dead(host);
    }
    if agent.state.flags.has(Flags::EVENTS) {
        sweep_events(agent, host);
    }
}

#[inline(always)]
fn has_current_globals(agent: &Agent) -> bool {
    agent
        .state
        .extras
        .as_ref()
        .is_some_and(|extras| extras.globals_version == Some(agent.globals().version()))
}

#[inline(never)]
fn sweep_events(agent: &mut Agent, host: &dyn Host) {
    for event in &mut agent.state.extras().inbox {
        if let Some(swept) = without_dead(&event.payload, host) {
            event.payload = swept;
        }
    }
}

/// Each `Caller` gets a copy of its own, since `catch_unwind` is inlined only where it has one caller.
#[inline(always)]
fn run_root<const RESTS: bool>(ctx: &mut Context, _caller: &impl Sized) -> Option<Rest> {
    let root = &ctx.view.program().root;
    let mut rest = match run::catching(
        ctx,
        #[inline(always)]
        |ctx| run::region(ctx, root),
    ) {
        Some(Status::Running) => {
            ctx.agent.status = Some(Status::Running);
            let sleeps =
                RESTS && !ctx.is_busy && ctx.sleep.variables & (ctx.agent.dirty | POLLED) == 0;
            sleeps.then_some(Rest::Asleep(ctx.sleep))
        }
        Some(status) if !ctx.agent.runs_once => {
            ctx.agent.status = Some(status);
            None
        }
        finished => stop(ctx, finished),
    };
    if ctx.agent.flags.has(Flags::TRACED | Flags::EVENTS | Flags::UNSETTLED) && end(ctx) {
        rest = rest.filter(|rest| matches!(rest, Rest::Stopped));
    }
    rest
}

/// Stops an agent that has run once, or with `None` has had a node panic.
#[cold]
fn stop(ctx: &mut Context, finished: Option<Status>) -> Option<Rest> {
    if finished.is_none() {
        halt::all(ctx, HaltCause::Panic);
    }
    (ctx.agent.status, ctx.agent.phase) =
        (Some(finished.unwrap_or(Status::Failure)), Phase::Stopped);
    Some(Rest::Stopped)
}

/// Returns whether the tick saw or raised events. Clearing the inbox counts as a change, so the agent must not sleep.
#[inline(never)]
fn end(ctx: &mut Context) -> bool {
    ctx.set_traced(false);
    let agent = &mut *ctx.agent;
    if let Some(status) = agent.status {
        agent.trace(&TraceEvent::TickEnd { status });
    }
    agent.flags.set(Flags::EVENTS, false);
    let inbox = &mut agent.extras().inbox;
    let saw_events = !inbox.is_empty();
    if saw_events {
        inbox.clear();
        agent.dirty = !0;
    }
    agent.settle() || saw_events
}

/// Halts all that an agent runs, and leaves it in the phase `then`.
pub(super) fn halt_agent(
    agent: &mut Agent,
    then: Phase,
    host: &mut dyn Host,
    outbox: Option<&mut Outbox>,
) {
    refresh_variables(agent, host);
    agent.state.flags.set(Flags::ASLEEP, false);
    let outbox = outbox.map(|outbox| &mut *outbox);
    let is_clean =
        halt::all(&mut Context::new(agent, host, outbox, Step::default()), HaltCause::Host);
    agent.state.settle();
    agent.state.status = None;
    agent.state.phase = if is_clean { then } else { Phase::Stopped };
}
