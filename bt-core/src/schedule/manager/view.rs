//! Views of a manager's agents. They let the manager see every change that must wake an agent.

use std::collections::BTreeMap;

use super::AgentId;
use super::page::Page;
use crate::base::clock::Clock;
use crate::node::host::Outbox;
use crate::persist::snapshot::hash::hash_at;
use crate::schedule::timing::{Spread, Timing};
use crate::vm::Phase;
use crate::vm::tracer::Tracer;
use crate::{
    Agent, Entity, FromValue, Globals, Host, NodeRef, Snapshot, Status, Text, Tree, Value, Var,
    VarError, VariableName, WriteError,
};

/// A read-only view of one of a manager's agents. [`AgentRef::to_agent`] copies it to an [`Agent`].
#[derive(Clone, Copy)]
pub struct AgentRef<'m> {
    pub(super) agent: &'m Agent,
    page: &'m Page,
    index: usize,
    clock: Clock,
}

impl<'m> AgentRef<'m> {
    #[inline]
    pub(super) fn new(page: &'m Page, index: usize, clock: Clock) -> Option<Self> {
        Some(AgentRef { agent: page.agents[index].as_ref()?, page, index, clock })
    }

    /// Returns the agent's id.
    pub fn id(&self) -> AgentId {
        self.page.id(self.index)
    }

    /// Returns the agent's clock, in seconds. It advances while the agent sleeps.
    pub fn time(&self) -> f64 {
        self.clock().to_seconds()
    }

    /// Returns the current clock. The one stored in the agent is updated only when it wakes.
    pub(crate) fn clock(&self) -> Clock {
        let slept = self.page.sleep_of(self.index).map(|(_, since)| self.clock.minus(since));
        self.agent.clock().plus(slept.unwrap_or_default())
    }

    /// Returns whether frames skip the agent because none of its running nodes has work.
    pub fn is_asleep(&self) -> bool {
        self.page.sleep_of(self.index).is_some()
    }

    /// Returns the agent's [period](AgentMut::set_period), in frames.
    pub fn period(&self) -> u32 {
        self.page.paces.get(self.index).map_or(1, |pace| pace.period)
    }
}

/// Defines methods that forward to the [`Agent`] method of the same name.
macro_rules! as_the_agent {
    ($($name:ident -> $result:ty),+) => {$(
        #[doc = concat!("See [`Agent::", stringify!($name), "`].")]
        #[inline]
        pub fn $name(&self) -> $result {
            self.agent.$name()
        }
    )+};
}

// There is no `Deref`: a sleeping agent's stored clock lags, so saving the bare agent would lose
// time.
impl<'m> AgentRef<'m> {
    as_the_agent! {
        tree -> &'m Tree,
        entity -> Entity,
        status -> Option<Status>,
        is_paused -> bool,
        is_stopped -> bool,
        active_nodes -> Vec<NodeRef<'m>>,
        variables -> BTreeMap<Text, Value>,
        globals -> &'m Globals,
        has_tracer -> bool
    }

    /// See [`Agent::get`].
    #[inline]
    pub fn get<T: FromValue>(&self, variable: &(impl VariableName + ?Sized)) -> Option<T> {
        self.agent.get(variable)
    }

    /// See [`Agent::get_var`].
    ///
    /// # Errors
    ///
    /// Returns an error if the tree has no such variable, or its type differs.
    pub fn get_var<T: FromValue>(&self, var: Var<T>) -> Result<Option<T>, VarError> {
        self.agent.get_var(var)
    }

    /// See [`Agent::tracer`].
    pub fn tracer<T: Tracer>(&self) -> Option<&'m T> {
        self.agent.tracer()
    }

    /// See [`Agent::snapshot`].
    pub fn snapshot(&self) -> Snapshot {
        Snapshot::of(self.agent, self.clock())
    }

    /// See [`Agent::state_hash`].
    pub fn state_hash(&self) -> u64 {
        hash_at(self.agent, self.clock())
    }

    /// Returns a copy of the agent, to run elsewhere.
    pub fn to_agent(&self) -> Agent {
        let mut copy = self.agent.clone();
        copy.skip_time(self.clock().minus(copy.clock()));
        copy
    }
}

impl std::fmt::Debug for AgentRef<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("AgentRef").field(&self.id()).field(self.agent).finish()
    }
}

/// A mutable view of one of a manager's agents. It wakes the agent when a change requires that.
///
/// # Examples
///
/// ```
/// # use bt_core::prelude::*;
/// let tree = bt_nodes::library().load_str(r#"{
///     "root": { "type": "WaitForEvent", "config": { "event": "go" } }
/// }"#)?;
/// let mut crowd = Manager::new();
/// let guard = crowd.add(Agent::new(&tree));
/// crowd.tick(0.1, &mut ());
///
/// let mut guard = crowd.get_mut(guard).unwrap();
/// assert!(guard.view().is_asleep());
/// guard.send("go", Value::NULL);
/// assert!(!guard.view().is_asleep());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct AgentMut<'m> {
    page: &'m mut Page,
    index: usize,
    timing: &'m Timing,
    spread: &'m mut Spread,
    outbox: &'m mut Outbox,
}

const IS_THERE: &str = "a view is created only for a slot that has an agent";

impl<'m> AgentMut<'m> {
    #[inline]
    pub(super) fn new(
        page: &'m mut Page,
        index: usize,
        timing: &'m Timing,
        spread: &'m mut Spread,
        outbox: &'m mut Outbox,
    ) -> Option<Self> {
        page.agents[index].is_some().then_some(AgentMut { page, index, timing, spread, outbox })
    }

    /// Returns a read-only view of the agent.
    #[inline]
    #[allow(clippy::missing_panics_doc, reason = "the slot always has an agent")]
    pub fn view(&self) -> AgentRef<'_> {
        AgentRef::new(self.page, self.index, self.timing.clock).expect(IS_THERE)
    }

    #[inline]
    fn agent(&mut self) -> &mut Agent {
        self.page.agents[self.index].as_mut().expect(IS_THERE)
    }

    /// Writes a variable, like [`Agent::set`]. A sleeping agent is woken only if it waits for this
    /// variable.
    ///
    /// # Errors
    ///
    /// Returns an error if the variable cannot hold the value.
    #[inline]
    pub fn set(
        &mut self,
        variable: &(impl VariableName + ?Sized),
        value: impl Into<Value>,
    ) -> Result<(), WriteError> {
        self.writing(|agent| agent.set(variable, value))
    }

    /// Writes a variable, like [`Agent::set_var`]. A sleeping agent is woken only if it waits for
    /// this variable.
    ///
    /// # Errors
    ///
    /// Returns an error if the tree has no such variable, its type differs, or it cannot hold the
    /// value.
    pub fn set_var<T: Into<Value>>(&mut self, var: Var<T>, value: T) -> Result<(), VarError> {
        self.writing(|agent| agent.set_var(var, value))
    }

    /// Unsets a variable, like [`Agent::unset`].
    pub fn unset(&mut self, variable: &(impl VariableName + ?Sized)) {
        self.writing(|agent| agent.unset(variable));
    }

    #[inline]
    fn writing<R>(&mut self, write: impl FnOnce(&mut Agent) -> R) -> R {
        let result = write(self.agent());
        if let Some((sleep, _)) = self.page.sleep_of(self.index)
            && let Some(agent) = &self.page.agents[self.index]
            && agent.has_changed(sleep.variables)
        {
            self.page.wake(self.index, self.timing.clock);
        } else if self.agent().has_new_entity() {
            self.page.check_if_asleep(self.index);
        }
        result
    }

    /// Sends an event, like [`Agent::send`]. The agent receives it in its next tick, however late
    /// that is.
    pub fn send(&mut self, name: impl Into<Text>, payload: impl Into<Value>) {
        self.page.wake(self.index, self.timing.clock);
        self.agent().send(name, payload);
    }

    /// Pauses the agent, like [`Agent::pause`].
    pub fn pause(&mut self) {
        self.update(Agent::pause);
    }

    /// Resumes the agent, like [`Agent::resume`].
    pub fn resume(&mut self) {
        self.update(Agent::resume);
    }

    /// Stops the agent, like [`Agent::stop`].
    pub fn stop(&mut self, host: &mut dyn Host) {
        self.halt(Phase::Stopped, host);
    }

    /// Restarts the agent, like [`Agent::restart`].
    pub fn restart(&mut self, host: &mut dyn Host) {
        self.halt(Phase::Active, host);
    }

    pub(super) fn halt(&mut self, then: Phase, host: &mut dyn Host) {
        self.update_with_outbox(|agent, outbox| agent.halt(then, host, Some(outbox)));
    }

    /// Wakes the agent and calls `change` with it, for anything that this view has no method for,
    /// such as attaching a tracer.
    pub fn update<R>(&mut self, change: impl FnOnce(&mut Agent) -> R) -> R {
        self.update_with_outbox(|agent, _| change(agent))
    }

    pub(crate) fn update_with_outbox<R>(
        &mut self,
        change: impl FnOnce(&mut Agent, &mut Outbox) -> R,
    ) -> R {
        self.page.wake(self.index, self.timing.clock);
        self.page.stamp_world(self.index);
        self.page.note_arrival(self.index);
        self.outbox.sender = self.page.id(self.index).to_bits();
        let agent = self.page.agents[self.index].as_mut().expect(IS_THERE);
        let result = change(agent, self.outbox);
        // Move any events that its nodes emitted meanwhile to the manager's outbox.
        if let Some(own) = agent.own_outbox() {
            self.outbox.take_from(own, Some(self.outbox.sender), |_| {});
        }
        self.page.reschedule(self.index, *self.timing);
        result
    }

    /// Makes the agent tick once every `frames` frames, with the time since its last tick as `dt`.
    /// 0 is treated as 1.
    ///
    /// Agents with the same period are spread evenly over the frames.
    pub fn set_period(&mut self, frames: u32) {
        let period = frames.max(1);
        if period == self.view().period() {
            return;
        }
        self.page.wake(self.index, self.timing.clock);
        self.page.pace(self.index, self.timing.clock).set_period(
            period,
            self.spread,
            self.timing.frame,
        );
        self.page.reschedule(self.index, *self.timing);
    }
}

impl std::fmt::Debug for AgentMut<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.view().fmt(f)
    }
}
