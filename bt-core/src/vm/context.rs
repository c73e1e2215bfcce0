//! The [`Context`] type.

use std::any::Any;
use std::hint::cold_path;
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::task::Waker;

use super::agent_state::{AgentState, Flags};
use super::block::{BlockView, Storage};
use super::program::Region;
use super::tracer::{HaltCause, TraceEvent};
use super::variables::{
    Blackboard, BlackboardMut, Links, Mask, POLLED, READONLY, VarRef, Word, access, overwrite,
};
use super::{Agent, Sleep, Step, halt, run};
use crate::base::clock::TIMER_SLACK;
use crate::node::host::Outbox;
use crate::node::{BindKind, VariableField};
use crate::{
    AccessError, AgentId, Bind, Comparison, Entity, Event, Expression, FromValue, Host, Key,
    LogLevel, LogLine, Mut, NodeRef, NodeResult, Out, Ref, Request, RequestMut, Rng, Status, Value,
};

/// The maximum number of passes beyond the first that all of an agent's loops may take in one tick.
const MAX_EXTRA_PASSES: u32 = 10_000;

/// A node's access to its agent and to the game during one call: the clock, the blackboard, its
/// children, events and components.
///
/// Conditions receive it read-only.
///
/// # Examples
///
/// ```
/// # use bt_core::prelude::*;
/// # use bt_core::testing::NodeTest;
/// #[node_executor(action)]
/// fn grow_hungry(ctx: &mut Context, hunger: Out<f64>) -> NodeResult {
///     let now = ctx.get(hunger)?.unwrap_or(0.0) + ctx.dt();
///     ctx.set(hunger, now)?;
///     Ok(Status::Running)
/// }
///
/// let mut test = NodeTest::new::<GrowHungry>(r#"{ "hunger": "hunger" }"#);
/// test.run_to_end(0.5, 3)?;
/// assert_eq!(test.agent.get("hunger"), Some(1.5));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Context<'a> {
    pub(super) view: BlockView<'a>,
    pub(super) storage: Storage<'a>,
    pub(super) agent: &'a mut AgentState,
    pub(super) host: &'a mut (dyn Host + 'a),
    /// The manager's outbox. Without one, the agent uses its own.
    pub(super) outbox: Option<&'a mut Outbox>,
    /// The agent's id in that manager is the one at `index`.
    pub(super) ids: Ids<'a>,
    pub(super) index: usize,
    /// Set inside a dynamic subtree.
    pub(super) links: Option<&'a Arc<Links>>,
    pub(super) step: Step,
    /// What changed between the start of the last tick and the start of this one.
    pub(super) changed: Mask,
    pub(super) current: Current,
    /// The variables that can be written inline. While tracing there are none.
    writable: Mask,
    /// Whether a running node needs the next tick unconditionally.
    pub(super) is_busy: bool,
    /// Whether a node has faulted since a SubTree in a test cleared this.
    pub(super) has_faulted: bool,
    /// What all the nodes of this tick wait for.
    pub(super) sleep: Sleep,
    /// What the current node waits for, if it is one that forwards.
    pub(super) own_sleep: Sleep,
    pub(super) interrupted: Option<&'a Interrupted<'a>>,
    /// Why the node whose hooks are running is being halted.
    pub(super) cause: HaltCause<'a>,
}

opaque_debug!(Context<'_>);

/// The ids of agents in consecutive slots. If it is empty, the agent's id is the outbox's sender.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ids<'a> {
    pub first_slot: u32,
    pub generations: &'a [u32],
}

/// The node that is being called.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub(super) struct Current {
    pub node: u32,
    pub is_start: bool,
    pub sleeps: bool,
    /// False while the node is only being evaluated, or is ending. It may not tick children then.
    pub has_children: bool,
    /// Whether it had already called `sleep` when it last ticked a child.
    pub slept_first: bool,
}

impl Current {
    pub fn starting(node: u32) -> Current {
        Current { node, is_start: true, sleeps: false, has_children: true, slept_first: false }
    }

    #[inline]
    pub fn passive(node: u32) -> Current {
        Current { node, is_start: false, sleeps: false, has_children: false, slept_first: false }
    }
}

/// A running branch that must be halted before any other node acts.
pub(super) struct Interrupted<'a> {
    pub view: BlockView<'a>,
    pub links: Option<&'a Arc<Links>>,
    pub region: Region,
    pub cause: HaltCause<'a>,
}

// For the VM.
impl<'a> Context<'a> {
    #[inline(always)]
    pub(super) fn new(
        agent: &'a mut Agent,
        host: &'a mut (dyn Host + 'a),
        outbox: Option<&'a mut Outbox>,
        step: Step,
    ) -> Self {
        let (view, storage) = agent.block.open();
        Context {
            view,
            storage,
            writable: if agent.state.is_traced() { 0 } else { !READONLY },
            agent: &mut agent.state,
            host,
            ids: Ids::default(),
            index: 0,
            outbox,
            links: None,
            step,
            changed: 0,
            current: Current::passive(0),
            is_busy: false,
            has_faulted: false,
            sleep: Sleep::FOREVER,
            own_sleep: Sleep::FOREVER,
            interrupted: None,
            cause: HaltCause::Host,
        }
    }

    /// Switches to another agent between two ticks. That takes fewer writes than creating a
    /// context.
    #[inline(always)]
    pub(super) fn switch_to(&mut self, agent: &'a mut Agent) {
        (self.view, self.storage) = agent.block.open();
        self.agent = &mut agent.state;
    }

    #[inline(always)]
    pub(super) fn set_traced(&mut self, is_traced: bool) {
        self.writable = if is_traced { 0 } else { !READONLY };
    }

    #[inline(always)]
    pub(super) fn is_traced(&self) -> bool {
        self.writable == 0
    }

    /// Calls `work` with a shorter-lived context, for another block or with a branch to interrupt.
    /// Also returns whether that branch was halted.
    pub(super) fn nested<'b, R>(
        &'b mut self,
        view: BlockView<'b>,
        links: Option<&'b Arc<Links>>,
        interrupted: Option<&'b Interrupted<'b>>,
        work: impl FnOnce(&mut Context<'b>) -> R,
    ) -> (R, bool) {
        let mut inner = Context {
            view,
            links,
            interrupted,
            storage: self.storage.reborrow(),
            agent: self.agent,
            host: self.host,
            outbox: self.outbox.as_deref_mut(),
            ids: self.ids,
            index: self.index,
            step: self.step,
            changed: self.changed,
            current: self.current,
            writable: self.writable,
            is_busy: self.is_busy,
            has_faulted: false,
            sleep: self.sleep,
            own_sleep: self.own_sleep,
            cause: self.cause,
        };
        // Only the inner context knows which node panicked.
        let Some(result) = run::catching(&mut inner, work) else { run::resume_reported_panic() };
        (self.is_busy, self.sleep) = (inner.is_busy, inner.sleep);
        (result, interrupted.is_some() && inner.interrupted.is_none())
    }

    /// Returns what has changed since the start of the last tick.
    #[inline]
    pub(super) fn changes(&self) -> Mask {
        self.changed | self.agent.dirty
    }

    #[inline]
    pub(super) fn has_changed(&self, variables: Mask) -> bool {
        (self.changes() | POLLED) & variables != 0
    }

    /// Makes the current node sleep until one of these variables changes.
    #[inline]
    pub(super) fn sleep_watching(&mut self, variables: Mask) {
        self.current.sleeps = true;
        self.sleep.variables |= variables;
        self.own_sleep.variables |= variables;
    }

    #[inline]
    pub(super) fn children(&self) -> &'a [Region] {
        self.view.program().children_of(&self.view.ops[self.current.node as usize])
    }

    /// Returns a child that may be ticked now. Asking for any other is a fault.
    #[inline]
    pub(super) fn child(&mut self, index: usize) -> Option<&'a Region> {
        let child = self.children().get(index).filter(|_| self.current.has_children);
        if child.is_none() {
            self.report_no_child(index);
        }
        child
    }

    #[cold]
    fn report_no_child(&mut self, index: usize) {
        run::report(self, format!("the node has no child {index} to tick now"));
    }

    #[inline]
    pub(super) fn blackboard(&self) -> Blackboard<'_> {
        let (words, boxes) = self.storage.parts();
        Blackboard {
            table: &self.view.program().variables,
            words,
            boxes,
            links: self.links,
            agent: self.agent,
        }
    }

    #[inline]
    pub(super) fn blackboard_mut(&mut self) -> BlackboardMut<'_> {
        let (words, boxes) = self.storage.parts_mut();
        BlackboardMut {
            table: &self.view.program().variables,
            words,
            boxes,
            links: self.links,
            agent: self.agent,
        }
    }

    /// Returns a variable's word, wherever it is kept.
    #[inline(always)]
    pub(super) fn word(&self, variable: &VarRef) -> Word {
        self.word_at(variable.word)
    }

    #[inline(always)]
    pub(super) fn word_at(&self, word: u32) -> Word {
        match self.storage.parts().0.get(word as usize) {
            Some(word) => *word,
            None => access::word_elsewhere(self, word),
        }
    }
}

// For parameters and async actions.
impl Context<'_> {
    #[inline(always)]
    pub(crate) fn host(&self) -> &dyn Host {
        self.host
    }

    #[inline(always)]
    pub(crate) fn host_mut(&mut self) -> &mut dyn Host {
        self.host
    }

    /// Sets references to despawned entities to null, after writes that could not ask the host.
    #[inline(never)]
    pub(crate) fn forget_dead(&mut self) {
        if !self.blackboard().has_only_live_entities(self.host) {
            let (host, rest) = super::split(self);
            rest.with(&mut (), |ctx| ctx.blackboard_mut().forget_dead(host));
        }
    }

    /// Requests the next tick, even if the node has called [`Context::sleep`].
    pub(crate) fn stay_awake(&mut self) {
        self.is_busy = true;
    }

    /// Reports an error of the current node that it cannot return.
    pub(crate) fn report_error(&mut self, error: crate::NodeError) {
        run::fail(self, error);
    }
}

/// Time, randomness and the current node.
impl<'a> Context<'a> {
    /// Returns the time that this tick covers, in seconds.
    ///
    /// Time during which the agent [slept](Context::sleep) is not part of any tick's `dt`, so a
    /// node that sleeps should measure time with [`Context::time`].
    #[inline]
    pub fn dt(&self) -> f64 {
        self.step.dt
    }

    /// Returns the agent's clock, in seconds. It includes this tick's `dt`.
    #[inline]
    pub fn time(&self) -> f64 {
        self.agent.clock.to_seconds()
    }

    /// Returns whether `duration` seconds have passed since the agent time `since`, to within a
    /// microsecond.
    #[inline]
    pub fn is_due(&self, since: f64, duration: f64) -> bool {
        self.time() - since >= duration - TIMER_SLACK
    }

    /// Returns whether this is the first tick of the node's current run.
    #[inline]
    pub fn is_start(&self) -> bool {
        self.current.is_start
    }

    /// Returns the node that is being called.
    #[inline]
    pub fn node(&self) -> NodeRef<'a> {
        self.view.tree.node_at(self.current.node)
    }

    /// Returns the agent's random number generator. A condition that uses it must declare `chance`.
    #[inline]
    pub fn rng(&self) -> &Rng {
        &self.agent.rng
    }

    /// Declares that, if the node returns running, it has nothing to do until a variable that its
    /// fields name changes, an event arrives, its [`Context::waker`] is woken, or a child has work.
    ///
    /// A [`Manager`](crate::Manager) or a [`Scheduler`](crate::Scheduler) skips an agent whose
    /// running nodes all sleep. The node may still be ticked early, so it must check what it waits
    /// for, and call this again.
    #[inline]
    pub fn sleep(&mut self) {
        self.sleep_watching(self.view.ops[self.current.node as usize].reads);
    }

    /// Like [`Context::sleep`], but the sleep ends no later than the agent time `time`.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// #[node_executor(action)]
    /// fn nap_until(ctx: &mut Context, time: f64) -> Status {
    ///     ctx.sleep_until(time);
    ///     if ctx.time() < time { Status::Running } else { Status::Success }
    /// }
    ///
    /// let tree = bt_nodes::library().load_str(r#"{
    ///     "root": { "type": "NapUntil", "config": { "time": 5 } }
    /// }"#)?;
    /// let mut crowd = Manager::new();
    /// let cat = crowd.add(Agent::new(&tree));
    /// crowd.tick(1.0, &mut ());
    /// assert!(crowd.get(cat).unwrap().is_asleep());
    /// crowd.tick(4.0, &mut ());
    /// assert_eq!(crowd.get(cat).unwrap().status(), Some(Status::Success));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn sleep_until(&mut self, time: f64) {
        self.sleep();
        let sleep = Sleep { until: time, variables: 0 };
        self.sleep.add(sleep);
        self.own_sleep.add(sleep);
    }

    /// Returns a waker that wakes the agent from any thread. It can be used to poll a `Future`.
    pub fn waker(&mut self) -> Waker {
        self.agent.flags.set(Flags::WAKER, true);
        self.agent.extras().signal.get_or_insert_default().clone().into()
    }
}

/// Blackboard variables.
impl Context<'_> {
    /// Reads the variable that `field` names. [`Key`] has an example.
    ///
    /// Returns `None` if it is unset or null. For a `Key<Value>`, null is returned as a value.
    ///
    /// # Errors
    ///
    /// Returns an error if the value has another type, or the field belongs to another tree.
    #[inline(always)]
    pub fn get<F: VariableField<Item: FromValue>>(&self, field: F) -> NodeResult<Option<F::Item>> {
        let variable = field.resolved().0;
        match self.storage.parts().0.get(variable.word as usize).and_then(|word| word.to()) {
            Some(read) => Ok(Some(read)),
            None => {
                cold_path();
                access::get(self, variable.word)
            }
        }
    }

    /// Writes the variable that `field` names. A despawned entity is stored as null. [`Out`] has an
    /// example.
    ///
    /// # Errors
    ///
    /// Returns an error if the variable is readonly or cannot hold the value, such as a number that
    /// is not finite.
    #[inline(always)]
    pub fn set<T: Into<Value>>(&mut self, field: Out<T>, value: T) -> NodeResult<()> {
        // A value that can be written in place has nothing to drop, and a drop would cost a call.
        let (VarRef { word, write_mask, .. }, value) = (field.0, ManuallyDrop::new(value.into()));
        if write_mask & self.writable != 0
            && let Some(changed) = overwrite(self.storage.parts_mut(), word, &value)
        {
            if changed {
                self.agent.dirty |= write_mask;
            }
            return Ok(());
        }
        cold_path();
        access::write(self, word, write_mask, Some(ManuallyDrop::into_inner(value)))
    }

    /// Unsets the variable that `field` names.
    ///
    /// # Errors
    ///
    /// Returns an error if the variable is readonly.
    pub fn unset<T>(&mut self, field: Out<T>) -> NodeResult<()> {
        access::write(self, field.0.word, field.0.write_mask, None)
    }

    /// Compares a variable with a field's value. An unset variable counts as null.
    ///
    /// # Errors
    ///
    /// Returns an error if reading `to` fails, as [`Context::value`] does.
    #[inline]
    pub fn compare(
        &self,
        variable: Key,
        operator: Comparison,
        to: &Bind<Value>,
    ) -> NodeResult<bool> {
        let (left, right) = (self.word(&variable.0), to.literal().and_then(Word::of));
        match right.and_then(|right| left.compare(operator, right)) {
            Some(holds) => Ok(holds),
            None => access::compare(self, variable.0.slot, operator, to),
        }
    }

    /// Returns the name of the variable that a field names.
    pub fn name_of(&self, field: impl VariableField) -> &str {
        self.view.program().variables.name(field.resolved().0.slot)
    }

    /// Reads a variable by name, which is convenient for prototypes.
    ///
    /// A [`Key`] field is faster and is checked at load time. Only a field wakes a sleeping node,
    /// or counts as an input of a `pure` one.
    pub fn variable(&self, name: &str) -> Option<Value> {
        self.blackboard().read_named(self.node().info().scope, name)
    }

    /// Writes a variable by name. See [`Context::variable`].
    ///
    /// # Errors
    ///
    /// Returns an error if the variable is readonly or cannot hold the value, or is a global and
    /// other agents are ticking in parallel.
    pub fn set_variable(&mut self, name: &str, value: impl Into<Value>) -> NodeResult<()> {
        access::write_named(self, name, value.into())
    }

    /// Returns a field's current value: its literal, or the value that it is bound to, clamped to
    /// the field's range. [`Bind`] has an example.
    ///
    /// If the bound value is unset or null, the field falls back to its literal or its default.
    ///
    /// # Errors
    ///
    /// Returns an error if the bound value has the wrong type or its expression fails. Also returns
    /// one if there is no value and no fallback; that error fails the node without a fault.
    #[inline]
    pub fn value<T: FromValue + Clone>(&self, field: &Bind<T>) -> NodeResult<T> {
        match &field.0 {
            BindKind::Literal(literal) => Ok(literal.clone()),
            BindKind::Bound(bound) => access::bound_value(self, bound, true),
        }
    }

    /// Like [`Context::value`], but does not clamp numbers to the field's range.
    ///
    /// # Errors
    ///
    /// The same as for [`Context::value`].
    #[inline]
    pub fn value_unclamped<T: FromValue + Clone>(&self, field: &Bind<T>) -> NodeResult<T> {
        match &field.0 {
            BindKind::Literal(literal) => Ok(literal.clone()),
            BindKind::Bound(bound) => access::bound_value(self, bound, false),
        }
    }

    /// Evaluates an expression. [`Expression`] has an example.
    ///
    /// Returns `None` if the result is null. For an `Expression<Value>`, null is returned as a
    /// value.
    ///
    /// # Errors
    ///
    /// Returns an error if an operand or the result has the wrong type, or a value grows too large.
    pub fn evaluate<T: FromValue>(&self, expression: &Expression<T>) -> NodeResult<Option<T>> {
        access::evaluate(self, &expression.0)
    }
}

/// Children, for a decorator or a composite.
impl<'a> Context<'a> {
    /// Returns how many enabled children the node has.
    #[inline]
    pub fn child_count(&self) -> usize {
        self.view.ops[self.current.node as usize].children.len()
    }

    /// Ticks a child, and starts it if it is not running. When the node finishes, any child that is
    /// still running is halted.
    ///
    /// An index that is out of range is a fault, and returns failure.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// /// Ticks its children in order, and succeeds whatever they return.
    /// #[node_executor(composite)]
    /// fn try_each_child(ctx: &mut Context) -> Status {
    ///     for child in ctx.running_child().unwrap_or(0)..ctx.child_count() {
    ///         if ctx.tick_child(child) == Status::Running {
    ///             return Status::Running;
    ///         }
    ///     }
    ///     Status::Success
    /// }
    ///
    /// let root = NodeSpec::new("TryEachChild").children(["Fail", "Wait"].map(NodeSpec::new));
    /// let mut agent = Agent::new(&bt_nodes::library().load(Document::new(root))?);
    /// assert_eq!(agent.tick(1.0, &mut ()), Status::Running);
    /// assert_eq!(agent.tick(1.0, &mut ()), Status::Success);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn tick_child(&mut self, index: usize) -> Status {
        self.child(index).map_or(Status::Failure, |child| run::child(self, child))
    }

    /// Ticks the child `index` while the child `running` is still running.
    ///
    /// `running` is halted just before any node *acts*, that is, starts something that can affect
    /// the game. If no node acts, it keeps running, and the caller can halt or resume it.
    pub fn try_child(&mut self, index: usize, running: usize) -> Status {
        if index == running || !self.is_child_running(running) {
            return self.tick_child(index);
        }
        run::try_child(self, index, running)
    }

    /// Halts a child, if it is running.
    pub fn halt_child(&mut self, index: usize) {
        if let Some(child) = self.children().get(index) {
            run::calling(self, |ctx| halt::region(ctx, child, HaltCause::Parent(ctx.node())));
        }
    }

    /// Ticks a child exactly once from [`NodeExecutor::on_halt`](crate::NodeExecutor::on_halt), and
    /// halts it if it returns running.
    ///
    /// In a halt between two ticks, `dt` is 0 and no events are visible.
    pub fn tick_cleanup(&mut self, index: usize) {
        let op = &self.view.ops[self.current.node as usize];
        let is_ending = !self.current.has_children && op.has_code() && self.view.is_running(op);
        match self.children().get(index).filter(|_| is_ending) {
            Some(child) => halt::clean_up(self, child),
            None => self.report_no_child(index),
        }
    }

    /// Like [`Context::sleep`], but the node also wakes when a variable that the child's fields
    /// name changes.
    ///
    /// If the child is a [test](crate::ListedChild::is_test), the node wakes whenever the child's
    /// result may have changed. That is every tick, unless its conditions are `pure`.
    pub fn watch_child(&mut self, index: usize) {
        self.sleep();
        if let Some(child) = self.children().get(index) {
            self.sleep_watching(run::reads_of(self, child));
        }
    }

    /// Requests another pass of a loop within this tick. Returns `false` once the agent's loops
    /// have taken 10,000 extra passes in this tick, so that every tick ends.
    pub fn take_extra_pass(&mut self) -> bool {
        self.agent.flags.set(Flags::UNSETTLED, true);
        let passes = &mut self.agent.extras().extra_passes;
        let is_allowed = *passes < MAX_EXTRA_PASSES;
        *passes += u32::from(is_allowed);
        is_allowed
    }

    /// Returns whether a child is running.
    #[inline]
    pub fn is_child_running(&self, index: usize) -> bool {
        self.children().get(index).is_some_and(|child| self.view.running_in(child).is_some())
    }

    /// Returns the index of the first running child. With this, a composite needs no state to
    /// resume.
    pub fn running_child(&self) -> Option<usize> {
        self.children().iter().position(|child| self.view.running_in(child).is_some())
    }

    /// Returns a child's score: 1 if it defines none, and 0 if computing it fails.
    ///
    /// A fixed SubTree or a Root has the score of the node below it.
    ///
    /// If the node [sleeps](Context::sleep) in this tick, it is woken when the score may have
    /// changed. That is every tick, unless the child is `pure` or is a node without code, such as a
    /// Sequence.
    pub fn child_score(&mut self, index: usize) -> f64 {
        self.child(index).map_or(0.0, |child| run::score(self, child))
    }
}

/// Events, logging and the host.
impl<'a> Context<'a> {
    /// Returns the agent's entity.
    #[inline]
    pub fn entity(&self) -> Entity {
        self.agent.entity
    }

    /// Returns the agent's id, if it belongs to a [`Manager`](crate::Manager).
    pub fn agent_id(&self) -> Option<AgentId> {
        let in_page = |generation: &u32| AgentId {
            slot: self.ids.first_slot + self.index as u32,
            generation: *generation,
        };
        let outbox = self.outbox.as_ref()?;
        Some(
            self.ids.generations.get(self.index).map_or(AgentId::from_bits(outbox.sender), in_page),
        )
    }

    /// Returns this tick's events in order: first those that the tree raised, then those that the
    /// game sent.
    #[inline]
    pub fn events(&self) -> &[Event] {
        self.agent.extras.as_ref().map_or(&[], |extras| &extras.inbox)
    }

    /// Sends an event to the agent itself. Its next tick receives the event before those that the
    /// game sent.
    ///
    /// # Errors
    ///
    /// Returns an error if 4,096 events have already been raised in this tick.
    pub fn raise_event(&mut self, event: Event) -> NodeResult<()> {
        self.agent.flags.set(Flags::UNSETTLED, true);
        let (raised, limit) = (&mut self.agent.extras().raised, Outbox::DEFAULT_LIMIT);
        if raised.len() >= limit {
            return Err(
                format!("the event was not raised: an agent holds {limit} for one tick").into()
            );
        }
        raised.push(event);
        Ok(())
    }

    /// Tells the tracer, if there is one, the reason for what the node does next.
    pub fn trace_reason(&mut self, reason: impl std::fmt::Display) {
        if self.is_traced() {
            let (node, reason) = (self.node(), &reason.to_string());
            self.agent.trace(&TraceEvent::Decision { node, choice: None, reason });
        }
    }

    /// Tells the tracer, if there is one, that the node makes a
    /// [choice](crate::Loader::add_choice).
    pub fn trace_choice(&mut self, choice: usize) {
        let node = self.node();
        if self.is_traced()
            && let Some((reason, _)) = node.info().choices().get(choice)
        {
            self.agent.trace(&TraceEvent::Decision { node, choice: Some(choice), reason });
        }
    }

    /// Emits an event of any type, for the game to [drain](Agent::drain) after the tick.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// # use bt_core::testing::NodeTest;
    /// struct Damage(u32);
    ///
    /// #[node_executor(action)]
    /// fn swing_sword(ctx: &mut Context) {
    ///     ctx.emit(Damage(7));
    /// }
    ///
    /// let mut test = NodeTest::new::<SwingSword>("{}");
    /// test.tick(0.1)?;
    /// assert_eq!(test.agent.drain::<Damage>().next().unwrap().0, 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn emit<T: Any + Send + Sync>(&mut self, event: T) {
        let sender = self.agent_id().map_or(0, AgentId::to_bits);
        let outbox = match &mut self.outbox {
            Some(outbox) => outbox,
            None => &mut self.agent.extras().outbox,
        };
        outbox.sender = sender;
        if let Some(loss) = outbox.push(event) {
            run::report(self, loss);
        }
    }

    /// Sends a message to [`Host::log`].
    pub fn log(&mut self, level: LogLevel, message: impl Into<String>) {
        let line = LogLine::new(level, message.into(), self.node(), self.entity())
            .of_agent(self.agent_id());
        self.agent.trace(&TraceEvent::Log(&line));
        self.host.log(line);
    }

    /// Returns whether an entity still exists in the host.
    pub fn is_alive(&self, entity: Entity) -> bool {
        self.host.is_alive(entity)
    }

    /// Borrows a component of the agent's entity. To make a missing component a fault, add
    /// `.ok_or("reason")?`.
    ///
    /// A node function can take a `#[component]` parameter instead.
    #[inline(always)]
    pub fn component<T: Any + Send + Sync>(&self) -> Option<Ref<'_, T>> {
        self.component_of(self.entity())
    }

    /// Borrows a component of any entity.
    #[inline(always)]
    pub fn component_of<T: Any + Send + Sync>(&self, entity: Entity) -> Option<Ref<'_, T>> {
        Request::ask(|request| self.host.component(entity, request))
    }

    /// Mutably borrows a component of the agent's entity.
    ///
    /// # Errors
    ///
    /// Returns an error if the host has no such component, or rejects the write, as in a parallel
    /// tick.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// # use bt_core::testing::NodeTest;
    /// struct Arrows(u32);
    ///
    /// #[node_executor(action)]
    /// fn refill_quiver(ctx: &mut Context) -> NodeResult {
    ///     ctx.component_mut::<Arrows>()?.0 = 20;
    ///     Ok(Status::Success)
    /// }
    ///
    /// let mut test = NodeTest::new::<RefillQuiver>("{}").with_component(Arrows(0));
    /// test.tick(0.1)?;
    /// assert_eq!(test.component::<Arrows>().0, 20);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline(always)]
    pub fn component_mut<T: Any + Send + Sync>(&mut self) -> Result<Mut<'_, T>, AccessError> {
        self.component_of_mut(self.entity())
    }

    /// Mutably borrows a component of any entity.
    ///
    /// # Errors
    ///
    /// Returns an error if the host has no such component, or rejects the write.
    #[inline(always)]
    pub fn component_of_mut<T: Any + Send + Sync>(
        &mut self,
        entity: Entity,
    ) -> Result<Mut<'_, T>, AccessError> {
        RequestMut::ask(|request| self.host.component_mut(entity, request))
            .map_err(|error| error.of(entity))
    }

    /// Borrows a resource: game data that belongs to no entity.
    #[inline]
    pub fn resource<T: Any + Send + Sync>(&self) -> Option<Ref<'_, T>> {
        Request::ask(|request| self.host.resource(request))
    }

    /// Mutably borrows a resource.
    ///
    /// # Errors
    ///
    /// Returns an error if the host has no such resource, or rejects the write.
    #[inline]
    pub fn resource_mut<T: Any + Send + Sync>(&mut self) -> Result<Mut<'_, T>, AccessError> {
        RequestMut::ask(|request| self.host.resource_mut(request))
    }
}
