//! What comes before and after the run of an agent's tree, in a tick or a halt.

use super::agent_state::{AgentState, Flags, Phase};
use super::tracer::{HaltCause, TraceEvent};
use super::variables::{EVENTS, POLLED};
use super::{Agent, Ids, Sleep, halt, run};
use crate::base::clock::{Clock, MAX_STEP};
use crate::node::host::{Outbox, without_dead};
use crate::{Context, Host, Status};

pub(crate) const OTHER_WORLD: &str =
    "the agent belongs to another world and cannot run in this one";

/// The time that a tick covers, and whether it runs in parallel with others.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Step {
    pub clock: Clock,
    pub dt: f64,
    /// Whether other agents are ticking on other threads.
    pub is_parallel: bool,
}

impl Step {
    /// The error is the message of the fault.
    #[inline]
    pub fn new(dt: f64) -> Result<Step, String> {
        Clock::from_seconds(dt)
            .map(|clock| Step { clock, dt, is_parallel: false })
            .ok_or_else(|| bad_dt(dt))
    }
}

#[cold]
fn bad_dt(dt: f64) -> String {
    if dt.is_finite() && dt > MAX_STEP {
        return format!(
            "the tick was skipped: `dt` may be at most {MAX_STEP:e} seconds, and is {dt:e}"
        );
    }
    format!("the tick was skipped: `dt` must be finite and not negative, and is {dt}")
}

/// Why an agent needs no tick for now.
#[derive(Clone, Copy)]
pub(crate) enum Rest {
    Asleep(Sleep),
    Stopped,
}

/// Ticks each agent that `next` returns, reusing one context. The agents must be active, and each
/// comes with its index in the manager's ids, if there is a manager.
///
/// An agent is not used again once `next` has been called, which `series` relies on.
///
/// With `RESTS`, it returns at the first agent that does not need the next tick, and says why.
#[inline(always)]
pub(crate) fn tick_each<'a, const RESTS: bool>(
    step: Step,
    host: &mut dyn Host,
    manager: Option<(&mut Outbox, Ids)>,
    mut next: impl FnMut(&mut dyn Host) -> Option<(&'a mut Agent, usize)>,
) -> Option<Rest> {
    // Whoever runs such a frame has already cleared despawned entities from the globals.
    let is_managed = manager.is_some() || step.is_parallel;
    let (outbox, ids) = manager.map(|(outbox, ids)| (&mut *outbox, ids)).unzip();
    let (agent, index) = next(host)?;
    let mut is_fast = begin(agent, step, &mut &mut *host, is_managed);
    let mut ctx = Context::new(agent, host, outbox, step);
    (ctx.ids, ctx.index, ctx.changed) =
        (ids.unwrap_or_default(), index, std::mem::take(&mut ctx.agent.dirty));
    loop {
        let rests = if is_fast {
            // The closure gives each caller a `catch_unwind` of its own. One with several is not inlined.
            let status = run::catching(
                &mut ctx,
                #[inline(always)]
                |ctx| run::root(ctx),
            );
            let rests = conclude::<RESTS>(&mut ctx, status);
            if ctx.agent.flags.has(Flags::UNSETTLED) { settle(ctx.agent, rests) } else { rests }
        } else {
            run_slow_tick(&mut ctx)
        };
        if RESTS && rests {
            let is_active = ctx.agent.phase == Phase::Active;
            return Some(if is_active { Rest::Asleep(ctx.sleep) } else { Rest::Stopped });
        }
        let (agent, index) = next(ctx.host)?;
        is_fast = begin(agent, step, &mut ctx.host, is_managed);
        ctx.changed = std::mem::take(&mut agent.state.dirty);
        ctx.switch_to(agent);
        if RESTS {
            (ctx.index, ctx.is_busy, ctx.sleep) = (index, false, Sleep::FOREVER);
        }
    }
}

/// Begins a tick. Returns whether it can take the fast path: no tracer, no events, and not
/// run-once.
#[inline(always)]
fn begin(agent: &mut Agent, step: Step, host: &mut &mut (dyn Host + '_), is_managed: bool) -> bool {
    agent.state.clock = agent.state.clock.plus(step.clock);
    agent.state.ticks = agent.state.ticks.wrapping_add(1);
    agent.state.flags == Flags(0) || handle_flags(agent, host, is_managed)
}

/// The slow part of [`begin`], with the same result.
#[inline(never)]
fn handle_flags(agent: &mut Agent, host: &mut &mut (dyn Host + '_), is_managed: bool) -> bool {
    // Borrowed twice, so that an agent without flags does not load it.
    let host = &mut **host;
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
    !flags.has(Flags::TRACED | Flags::EVENTS | Flags::RUNS_ONCE)
}

#[inline(never)]
fn receive(agent: &mut Agent, host: &mut dyn Host) {
    let Some(extras) = &mut agent.state.extras else { return };
    // The waker may be that of a parent that would be skipped.
    if extras.signal.as_ref().is_some_and(|signal| signal.lower()) {
        agent.state.dirty |= EVENTS;
    }
    // Events have no bit of their own, so every observer is evaluated when one arrives.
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

/// Updates an agent's copies of the globals, and sets its references to despawned entities to null.
#[inline(always)]
pub(super) fn refresh_variables(agent: &mut Agent, host: &dyn Host) {
    if agent.state.flags.has(Flags::GLOBALS) && !has_current_globals(agent) {
        agent.blackboard_mut().copy_globals();
    }
    if agent.state.flags.has(Flags::ENTITIES) && !agent.blackboard().has_only_live_entities(host) {
        agent.blackboard_mut().forget_dead(host);
    }
    agent.state.flags.set(Flags::NEW_ENTITY, false);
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

/// Records the root's status, which is `None` after a panic. Returns whether the agent needs no
/// next tick.
#[inline(always)]
fn conclude<const RESTS: bool>(ctx: &mut Context, status: Option<Status>) -> bool {
    match status {
        Some(Status::Running) => {
            ctx.agent.status = status;
            RESTS && !ctx.is_busy && ctx.sleep.variables & (ctx.agent.dirty | POLLED) == 0
        }
        Some(_) => {
            ctx.agent.status = status;
            false
        }
        None => stop(ctx, status),
    }
}

#[cold]
#[inline(never)]
fn stop(ctx: &mut Context, status: Option<Status>) -> bool {
    if status.is_none() {
        halt::all(ctx, HaltCause::Panic);
    }
    (ctx.agent.status, ctx.agent.phase) = (Some(status.unwrap_or(Status::Failure)), Phase::Stopped);
    true
}

/// Runs a tick that cannot take the fast path. Returns whether the agent needs no next tick.
#[inline(never)]
fn run_slow_tick(ctx: &mut Context) -> bool {
    ctx.set_traced(ctx.agent.is_traced());
    let status = run::catching(ctx, |ctx| run::region(ctx, &ctx.view.program().root));
    let has_run_once = status != Some(Status::Running) && ctx.agent.flags.has(Flags::RUNS_ONCE);
    let rests = if has_run_once { stop(ctx, status) } else { conclude::<true>(ctx, status) };
    ctx.set_traced(false);
    let agent = &mut *ctx.agent;
    if let Some(status) = agent.status {
        agent.trace(&TraceEvent::TickEnd { status });
    }
    agent.flags.set(Flags::EVENTS, false);
    let inbox = agent.extras.as_mut().map(|extras| &mut extras.inbox);
    let saw_events = inbox.filter(|inbox| !inbox.is_empty()).map(Vec::clear).is_some();
    // Clearing the inbox counts as a change, so the agent must not sleep.
    agent.dirty |= if saw_events { !0 } else { 0 };
    settle(agent, rests && (!saw_events || agent.phase == Phase::Stopped))
}

/// Ends a tick. Returns `rests`, unless the agent is active and has raised events.
#[inline(never)]
fn settle(agent: &mut AgentState, rests: bool) -> bool {
    let has_raised = agent.settle();
    rests && (!has_raised || agent.phase == Phase::Stopped)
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
