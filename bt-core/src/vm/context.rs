//! What a node is given for one call: time, chance, the host, and sleep.

use std::any::Any;
use std::panic::resume_unwind;
use std::task::Waker;

use super::run::ReportedPanic;
use super::{AgentState, BlockView};
use crate::base::clock::TIMER_SLACK;
use crate::node::host::Outbox;
use crate::vm::tracer::{HaltCause, TraceEvent};
use crate::vm::tree::Region;
use crate::vm::variables::{Mask, POLLED, Slot};
use crate::{
    AccessError, AgentId, Entity, Event, Host, LogLevel, LogLine, Mut, NodeRef, Ref, Request,
    RequestMut, Rng,
};

/// A node's view of its agent and of the game. A condition gets it read-only.
pub struct Context<'a> {
    pub(super) frame: BlockView<'a>,
    pub(super) links: &'a [u32],
    pub(super) slots: &'a mut [Slot],
    pub(super) mind: &'a mut AgentState,
    pub(super) host: &'a mut (dyn Host + 'a),
    /// A manager's, or else the agent uses its own.
    pub(super) outbox: Option<&'a mut Outbox>,
    dt: f64,
    /// What changed between the start of the last tick and the start of this one.
    changed: Mask,
    pub(super) current: Current,
    pub(super) is_traced: bool,
    /// Whether a running node wants the next tick, whatever happens.
    pub(super) is_busy: bool,
    sleep: Sleep,
    pub(super) interrupted: Option<&'a Interrupted<'a>>,
    /// Why the node whose hooks are running is being halted.
    pub(super) cause: HaltCause<'a>,
}

opaque_debug!(Context<'_>);

/// The node that is being called.
#[derive(Clone, Copy)]
pub(super) struct Current {
    pub node: u32,
    pub is_start: bool,
    pub sleeps: bool,
    /// False while it is only asked, or is ending: it may not tick children then.
    pub has_children: bool,
}

impl Current {
    #[inline]
    pub fn passive(node: u32) -> Current {
        Current { node, is_start: false, sleeps: false, has_children: false }
    }
}

/// A running branch that must be halted before any other node acts.
pub(super) struct Interrupted<'a> {
    pub frame: BlockView<'a>,
    pub links: &'a [u32],
    pub region: Region,
    pub cause: HaltCause<'a>,
}

/// What an agent waits for while none of its running nodes has work.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sleep {
    /// On the agent's clock.
    pub until: f64,
    pub variables: Mask,
}

impl<'a> Context<'a> {
    #[inline]
    pub(crate) fn new(
        (frame, slots): (BlockView<'a>, &'a mut [Slot]),
        mind: &'a mut AgentState,
        host: &'a mut (dyn Host + 'a),
        outbox: Option<&'a mut Outbox>,
        dt: f64,
        changed: Mask,
    ) -> Self {
        Context {
            frame,
            links: &[],
            slots,
            is_traced: mind.is_traced(),
            mind,
            host,
            outbox,
            dt,
            changed,
            current: Current::passive(0),
            is_busy: false,
            sleep: Sleep { until: f64::INFINITY, variables: 0 },
            interrupted: None,
            cause: HaltCause::Host,
        }
    }

    /// Does `work` in a context that borrows for less long: another frame, or a branch to interrupt.
    pub(super) fn nested<'b, R>(
        &'b mut self,
        frame: BlockView<'b>,
        links: &'b [u32],
        interrupted: Option<&'b Interrupted<'b>>,
        work: impl FnOnce(&mut Context<'b>) -> R,
    ) -> (R, bool) {
        let mut inner = Context {
            frame,
            links,
            interrupted,
            slots: self.slots,
            mind: self.mind,
            host: self.host,
            outbox: self.outbox.as_deref_mut(),
            dt: self.dt,
            changed: self.changed,
            current: self.current,
            is_traced: self.is_traced,
            is_busy: self.is_busy,
            sleep: self.sleep,
            cause: self.cause,
        };
        // Only the inner context knows which node panicked.
        let Some(result) = inner.catching(work) else { resume_unwind(Box::new(ReportedPanic)) };
        (self.is_busy, self.sleep) = (inner.is_busy, inner.sleep);
        (result, interrupted.is_some() && inner.interrupted.is_none())
    }

    /// What the agent may sleep for, after a tick that left it running.
    #[inline]
    pub(crate) fn may_sleep(&self) -> Option<Sleep> {
        (!self.is_busy && self.sleep.variables & (self.mind.dirty | POLLED) == 0)
            .then_some(self.sleep)
    }

    /// Whether any of these has changed since the start of the last tick.
    #[inline]
    pub(super) fn has_changed(&self, variables: Mask) -> bool {
        (self.changed | self.mind.dirty | POLLED) & variables != 0
    }

    /// The current node sleeps until one of these changes.
    #[inline]
    pub(super) fn sleep_watching(&mut self, variables: Mask) {
        self.current.sleeps = true;
        self.sleep.variables |= variables;
    }

    /// The seconds that this tick covers.
    #[inline]
    pub fn dt(&self) -> f64 {
        self.dt
    }

    /// The agent's own clock, in seconds. It has this tick's `dt` in it.
    #[inline]
    pub fn time(&self) -> f64 {
        self.mind.clock.to_seconds()
    }

    /// Whether `duration` has passed, to within a microsecond, since the agent's time was `since`.
    #[inline]
    pub fn is_due(&self, since: f64, duration: f64) -> bool {
        self.time() - since >= duration - TIMER_SLACK
    }

    /// Whether the node starts in this tick.
    #[inline]
    pub fn is_start(&self) -> bool {
        self.current.is_start
    }

    /// The node that is being called: its id, name, parent, root, index and depth.
    #[inline]
    pub fn node(&self) -> NodeRef<'a> {
        self.frame.tree.node_at(self.current.node)
    }

    /// The agent's entity.
    #[inline]
    pub fn entity(&self) -> Entity {
        self.mind.entity
    }

    /// The agent's generator. A condition that draws on it declares `chance`.
    #[inline]
    pub fn rng(&self) -> &Rng {
        &self.mind.rng
    }

    /// The events that the host sent for this tick, in order.
    pub fn events(&self) -> &[Event] {
        self.mind.extras.as_ref().map_or(&[], |extras| &extras.inbox)
    }

    /// The agent's id, if a [`Manager`](crate::Manager) has it.
    pub fn agent_id(&self) -> Option<AgentId> {
        self.outbox.as_ref().map(|outbox| AgentId::from_bits(outbox.sender))
    }

    /// Hands the game an event, which it drains after the tick.
    pub fn emit<T: Any + Send + Sync>(&mut self, event: T) {
        let outbox = match &mut self.outbox {
            Some(outbox) => outbox,
            None => &mut self.mind.extras().outbox,
        };
        if let Some(loss) = outbox.push(event) {
            self.report(loss);
        }
    }

    /// Gives the host a line for its log.
    pub fn log(&mut self, level: LogLevel, message: impl Into<String>) {
        let line = LogLine::new(level, message.into(), self.node(), self.entity())
            .of_agent(self.agent_id());
        self.mind.trace(&TraceEvent::Log(&line));
        self.host.log(line);
    }

    /// Says that, if it answers running, the node has nothing to do until a variable that its
    /// fields name changes, an event arrives, its [`Context::waker`] is woken, or a child has work.
    ///
    /// A [`Manager`](crate::Manager) skips an agent whose running nodes all sleep. The node may still
    /// be ticked sooner, so it checks for itself what it waits for, and sleeps again.
    #[inline]
    pub fn sleep(&mut self) {
        self.sleep_watching(self.frame.ops[self.current.node as usize].reads);
    }

    /// [`Context::sleep`], and at the longest until the agent's time is `time`.
    #[inline]
    pub fn sleep_until(&mut self, time: f64) {
        self.sleep();
        self.sleep.until = self.sleep.until.min(time);
    }

    /// A handle that wakes the agent from any thread. It can drive a `Future`.
    pub fn waker(&mut self) -> Waker {
        self.mind.extras().signal.get_or_insert_default().clone().into()
    }

    /// Whether the host still has an entity.
    pub fn is_alive(&self, entity: Entity) -> bool {
        self.host.is_alive(entity)
    }

    /// A component of the agent's own entity. To make its absence a fault, add `.ok_or("why")?`.
    pub fn component<T: Any + Send + Sync>(&self) -> Option<Ref<'_, T>> {
        self.component_of(self.entity())
    }

    /// A component of any entity.
    pub fn component_of<T: Any + Send + Sync>(&self, entity: Entity) -> Option<Ref<'_, T>> {
        Request::ask(|request| self.host.component(entity, request))
    }

    /// A component of the agent's own entity, to write.
    pub fn component_mut<T: Any + Send + Sync>(&mut self) -> Result<Mut<'_, T>, AccessError> {
        self.component_of_mut(self.entity())
    }

    /// A component of any entity, to write.
    pub fn component_of_mut<T: Any + Send + Sync>(
        &mut self,
        entity: Entity,
    ) -> Result<Mut<'_, T>, AccessError> {
        RequestMut::ask(|request| self.host.component_mut(entity, request))
            .map_err(|error| error.of(entity))
    }

    /// Something of the game's that belongs to no entity.
    pub fn resource<T: Any + Send + Sync>(&self) -> Option<Ref<'_, T>> {
        Request::ask(|request| self.host.resource(request))
    }

    /// Something of the game's that belongs to no entity, to write.
    pub fn resource_mut<T: Any + Send + Sync>(&mut self) -> Result<Mut<'_, T>, AccessError> {
        RequestMut::ask(|request| self.host.resource_mut(request))
    }
}
