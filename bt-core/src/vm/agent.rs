//! The [`Agent`] type. Its methods for saving and reloading are in `persist`.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use super::agent_state::{AgentState, Flags, Phase};
use super::block::Block;
use super::context::Ids;
use super::debug::{self, Reading};
use super::series;
use super::tick::{self, OTHER_WORLD, Rest, Step, tick_each};
use super::tracer::{TraceEvent, Tracer};
use super::tree::sealed::Lookup;
use super::variables::{Access, Blackboard, BlackboardMut, Mask, TOP_SCOPE, overwrite};
use super::wake::Woken;
use crate::base::clock::Clock;
use crate::node::host::Outbox;
use crate::{
    Entity, Event, Fault, FromValue, Globals, Host, NodeRef, Rng, Status, Text, Tree, Value, Var,
    VarError, VariableName, WriteError,
};

/// One running instance of a [`Tree`], usually one character.
///
/// An agent has its own clock, random number generator, blackboard variables and node states. Any
/// number of agents can share a tree.
///
/// Dropping an agent does not halt its running nodes. Call [`Agent::stop`] first if they need to
/// clean up.
///
/// # Examples
///
/// ```
/// # use bt_core::prelude::*;
/// let tree = bt_nodes::library().load_str(r#"{
///     "root": { "type": "Wait", "config": { "duration": 1 } }
/// }"#)?;
///
/// let mut guard = Agent::new(&tree);
/// assert_eq!(guard.tick(0.5, &mut ()), Status::Running); // the wait starts
/// assert_eq!(guard.tick(1.0, &mut ()), Status::Success);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Agent {
    pub(super) block: Block,
    pub(super) state: AgentState,
}

/// Construction and inspection.
impl Agent {
    /// Creates an agent at time 0, with seed 0 and [`Entity::PLACEHOLDER`].
    pub fn new(tree: &Tree) -> Agent {
        let mut agent = Agent { block: Block::new(tree), state: AgentState::default() };
        agent.state.flags = tree.0.initial_flags;
        if agent.state.flags.has(Flags::GLOBALS) {
            agent.blackboard_mut().copy_globals();
        }
        agent
    }

    /// Seeds the agent's random number generator. The same tree, seed and inputs always produce the
    /// same run.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// let tree = bt_nodes::library().load_str(r#"{ "root": { "type": "RandomProbability" } }"#)?;
    /// let run = |seed| {
    ///     let mut agent = Agent::new(&tree).with_seed(seed);
    ///     [0.1; 20].map(|dt| agent.tick(dt, &mut ()))
    /// };
    /// assert_eq!(run(7), run(7));
    /// assert_ne!(run(7), run(8));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with_seed(mut self, seed: u64) -> Agent {
        self.state.rng = Rng::new(seed);
        self
    }

    /// Sets the agent's entity, whose components its nodes access.
    #[must_use]
    pub fn with_entity(mut self, entity: Entity) -> Agent {
        self.state.entity = entity;
        self
    }

    /// Makes the agent stop when its root finishes. By default, the root starts again in the next
    /// tick.
    #[must_use]
    pub fn with_run_once(mut self) -> Agent {
        self.state.flags.set(Flags::RUNS_ONCE, true);
        self
    }

    /// Returns the agent's tree.
    #[inline]
    pub fn tree(&self) -> &Tree {
        self.block.tree()
    }

    /// Returns the agent's entity.
    #[inline]
    pub fn entity(&self) -> Entity {
        self.state.entity
    }

    /// Returns the agent's clock, in seconds.
    #[inline]
    pub fn time(&self) -> f64 {
        self.state.clock.to_seconds()
    }

    /// Returns the root's status from the last tick, or `None` before the first tick and after a
    /// stop or a restart.
    #[inline]
    pub fn status(&self) -> Option<Status> {
        self.state.status
    }

    /// Returns the running nodes, parents before children.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// let tree = bt_nodes::library().load_str(r#"{
    ///     "root": { "type": "Sequence", "children": [{ "type": "Idle" }] }
    /// }"#)?;
    /// let mut agent = Agent::new(&tree);
    /// agent.tick(0.1, &mut ());
    ///
    /// let active: Vec<_> = agent.active_nodes().iter().map(|node| node.to_string()).collect();
    /// assert_eq!(active, ["Sequence", "Idle"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn active_nodes(&self) -> Vec<NodeRef<'_>> {
        let mut active = Vec::new();
        push_active(&self.block, &mut active);
        active
    }
}

/// Ticking, pausing and stopping.
impl Agent {
    /// Advances the agent's clock by `dt` seconds, ticks its tree, and returns the root's status.
    /// Pass `&mut ()` if the nodes need no [`Host`].
    ///
    /// A paused or stopped agent does nothing and returns its last status. The same happens, with a
    /// [`Fault`], if `dt` is not in `0.0..=1e9` or the host is a [different world](Host::world_id)
    /// than the agent's. If a node panics, the agent is stopped with a fault.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// let tree = bt_nodes::library().load_str(r#"{ "root": { "type": "Idle" } }"#)?;
    /// let mut agent = Agent::new(&tree);
    /// assert_eq!(agent.tick(0.25, &mut ()), Status::Running);
    /// assert_eq!(agent.time(), 0.25);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    // Inlined, so that the world check is free when the host is known to have no world id.
    #[inline(always)]
    pub fn tick(&mut self, dt: f64, host: &mut dyn Host) -> Status {
        if self.belongs_to(host) {
            self.tick_in_own_world(dt, host);
        }
        self.state.status.unwrap_or_else(|| self.status_without_a_tick())
    }

    /// Ticks agents one after another, each as [`Agent::tick`] would, but with less overhead.
    ///
    /// It is for an engine that must move each agent out of its world, so that the nodes can borrow that
    /// world. `exchange` receives the host, and the agent that has just ticked, if any. It puts the next
    /// agent in its place, or `None` to finish.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// struct World {
    ///     waiting: Vec<Agent>,
    ///     ticked: Vec<Agent>,
    /// }
    ///
    /// impl Host for World {}
    ///
    /// let tree = bt_nodes::library().load_str(r#"{ "root": { "type": "Idle" } }"#)?;
    /// let mut world = World { waiting: vec![Agent::new(&tree), Agent::new(&tree)], ticked: vec![] };
    /// Agent::tick_series(0.5, &mut world, |world, agent| {
    ///     world.ticked.extend(agent.take());
    ///     *agent = world.waiting.pop();
    /// });
    /// assert_eq!(world.ticked.iter().map(Agent::time).collect::<Vec<_>>(), [0.5, 0.5]);
    /// # Ok::<(), bt_core::Diagnostics>(())
    /// ```
    #[inline]
    pub fn tick_series<H: Host>(
        dt: f64,
        host: &mut H,
        exchange: impl FnMut(&mut H, &mut Option<Agent>),
    ) {
        series::tick(dt, host, exchange);
    }

    /// Handles an agent's first tick in a world, and any tick that does nothing or is a fault.
    #[cold]
    pub(crate) fn tick_alone(&mut self, dt: f64, host: &mut dyn Host) {
        self.tick(dt, host);
    }

    fn tick_in_own_world(&mut self, dt: f64, host: &mut dyn Host) {
        if !self.is_active() {
            return self.forget_dead(host);
        }
        match Step::new(dt) {
            Ok(step) => {
                let mut agent = Some((self, 0));
                tick_each::<false>(step, host, None, |_| agent.take());
            }
            Err(message) => self.report(message, host),
        }
    }

    /// Not inlined. Otherwise the phase is loaded together with the status that was just stored,
    /// which stalls the processor.
    #[cold]
    #[inline(never)]
    fn status_without_a_tick(&self) -> Status {
        if self.is_stopped() { Status::Failure } else { Status::Running }
    }

    /// Ticks until the root finishes, at most `max_ticks` times. Returns [`Status::Running`] if it
    /// has not finished by then.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// let tree = bt_nodes::library().load_str(r#"{
    ///     "root": { "type": "Wait", "config": { "duration": 2 } }
    /// }"#)?;
    /// let mut agent = Agent::new(&tree);
    /// assert_eq!(agent.run_to_end(0.5, 100, &mut ()), Status::Success);
    /// assert_eq!(agent.time(), 2.5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn run_to_end(&mut self, dt: f64, max_ticks: usize, host: &mut dyn Host) -> Status {
        for _ in 0..max_ticks {
            let ticks = self.state.ticks;
            let status = self.tick(dt, host);
            if status != Status::Running || self.state.ticks == ticks {
                return status;
            }
        }
        Status::Running
    }

    /// Pauses the agent. Ticks do nothing and its clock does not advance until [`Agent::resume`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// # let tree = bt_nodes::library().load_str(r#"{ "root": { "type": "Idle" } }"#)?;
    /// let mut agent = Agent::new(&tree);
    /// agent.pause();
    /// agent.tick(1.0, &mut ());
    /// agent.resume();
    /// agent.tick(0.5, &mut ());
    /// assert_eq!(agent.time(), 0.5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn pause(&mut self) {
        if self.is_active() {
            self.state.phase = Phase::Paused;
            self.set_asleep(false);
        }
    }

    /// Resumes a paused agent.
    pub fn resume(&mut self) {
        if self.is_paused() {
            self.state.phase = Phase::Active;
        }
    }

    /// Returns whether the agent is paused.
    #[inline]
    pub fn is_paused(&self) -> bool {
        self.state.phase == Phase::Paused
    }

    /// Returns whether the agent is stopped: by [`Agent::stop`], by finishing with
    /// [`Agent::with_run_once`], or by a node's panic. [`Agent::restart`] reactivates it.
    #[inline]
    pub fn is_stopped(&self) -> bool {
        self.state.phase == Phase::Stopped
    }

    /// Halts all running nodes. Ticks then do nothing until [`Agent::restart`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// let tree = bt_nodes::library().load_str(r#"{ "root": { "type": "Idle" } }"#)?;
    /// let mut agent = Agent::new(&tree);
    /// agent.tick(0.1, &mut ());
    ///
    /// agent.stop(&mut ());
    /// assert!(agent.is_stopped() && agent.active_nodes().is_empty());
    ///
    /// agent.restart(&mut ());
    /// assert_eq!(agent.tick(0.1, &mut ()), Status::Running);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn stop(&mut self, host: &mut dyn Host) {
        self.halt(Phase::Stopped, host, None);
    }

    /// Halts all running nodes, so that the next tick starts at the root. Variables, cooldowns and
    /// run limits are kept.
    pub fn restart(&mut self, host: &mut dyn Host) {
        self.halt(Phase::Active, host, None);
    }
}

/// Blackboard variables.
impl Agent {
    /// Returns a blackboard variable's value, or `None` if it is unset or has another type.
    /// `get::<Value>` reads any type.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// let tree = bt_nodes::library().load_str(r#"{
    ///     "blackboard": { "hp": 100 },
    ///     "root": { "type": "Idle" }
    /// }"#)?;
    /// let agent = Agent::new(&tree);
    /// assert_eq!(agent.get::<f64>("hp"), Some(100.0));
    /// assert_eq!(agent.get::<bool>("hp"), None);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn get<T: FromValue>(&self, variable: &(impl VariableName + ?Sized)) -> Option<T> {
        match variable.look_up(self.tree()) {
            Lookup(_, Some(resolved)) if resolved.access == Access::Local => {
                self.blackboard().read(resolved.slot)?.to()
            }
            Lookup(name, _) => self.blackboard().read_named(TOP_SCOPE, name)?.to(),
        }
    }

    /// Writes a blackboard variable, even a readonly one.
    ///
    /// An unknown name creates a variable. Use [`Agent::set_var`] to catch misspelled names.
    ///
    /// # Errors
    ///
    /// Returns an error if the variable cannot hold the value: it has the wrong type, is not among
    /// the variable's options, is not finite, or is too large.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// let tree = bt_nodes::library().load_str(r#"{
    ///     "blackboard": { "hp": 100 },
    ///     "root": { "type": "Idle" }
    /// }"#)?;
    /// let mut agent = Agent::new(&tree);
    /// agent.set("hp", 40)?;
    /// assert_eq!(agent.get("hp"), Some(40));
    /// assert!(agent.set("hp", "full").is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn set(
        &mut self,
        variable: &(impl VariableName + ?Sized),
        value: impl Into<Value>,
    ) -> Result<(), WriteError> {
        let (Lookup(name, resolved), value) = (variable.look_up(self.tree()), value.into());
        let mut blackboard = self.blackboard_mut();
        let Some(resolved) = resolved else {
            return blackboard.write_named(TOP_SCOPE, name, Some(value), None);
        };
        if resolved.write_mask == resolved.mask
            && !blackboard.agent.is_traced()
            && let Some(changed) =
                overwrite((blackboard.words, blackboard.boxes), resolved.word, &value)
        {
            blackboard.agent.dirty |= if changed { resolved.mask } else { 0 };
            return Ok(());
        }
        blackboard.write(resolved.slot, Some(value), None)
    }

    /// Returns the value of a typed variable, or `None` if it is unset or null. [`Var`] has an
    /// example.
    ///
    /// # Errors
    ///
    /// Returns an error if the tree has no such variable, or its type differs.
    pub fn get_var<T: FromValue>(&self, var: Var<T>) -> Result<Option<T>, VarError> {
        var.check_in_tree(self.tree().table())?;
        var.convert(self.get::<Value>(var.name()).as_ref())
    }

    /// Writes a typed variable, even a readonly one. [`Var`] has an example.
    ///
    /// # Errors
    ///
    /// Returns an error if the tree has no such variable, its type differs, or it cannot hold the
    /// value.
    pub fn set_var<T: Into<Value>>(&mut self, var: Var<T>, value: T) -> Result<(), VarError> {
        var.check_in_tree(self.tree().table())?;
        Ok(self.set(var.name(), value)?)
    }

    /// Unsets a variable.
    pub fn unset(&mut self, variable: &(impl VariableName + ?Sized)) {
        let Lookup(name, _) = variable.look_up(self.tree());
        // Unsetting cannot fail.
        _ = self.blackboard_mut().write_named(TOP_SCOPE, name, None, None);
    }

    /// Returns the agent's variables that are set, by name. Globals and subtrees' private variables
    /// are not included.
    pub fn variables(&self) -> BTreeMap<Text, Value> {
        let shared = self.own_variables().filter(|one| one.scope.is_empty());
        shared.map(|one| (one.name.clone(), one.value.into_owned())).collect()
    }

    /// Returns the set of globals that the agent uses. Initially this is the set of the library
    /// that loaded its tree.
    #[inline]
    pub fn globals(&self) -> &Globals {
        self.state.globals(&self.tree().0.variables.globals)
    }

    /// Makes the agent use another set of globals, created by [`Globals::fresh`] from the library's
    /// set. That method has an example.
    ///
    /// # Errors
    ///
    /// Returns an error if the set declares different variables than the one that the tree was
    /// loaded with.
    pub fn set_globals(&mut self, globals: &Globals) -> Result<(), ForeignGlobals> {
        if !globals.can_replace(&self.tree().0.variables.globals) {
            return Err(ForeignGlobals);
        }
        self.replace_own_globals(Some(globals.clone()));
        Ok(())
    }

    /// Sets references to despawned entities to null, in the agent's variables, globals and pending
    /// events.
    ///
    /// Every tick begins with this, so it is needed only for an agent that is not being ticked.
    pub fn forget_dead(&mut self, host: &mut dyn Host) {
        if self.belongs_to(host) {
            self.globals().forget_dead(host);
            self.refresh_variables(host);
        }
    }
}

/// Events and tracing.
impl Agent {
    /// Sends the agent a named event, which is visible only during its next tick.
    ///
    /// An agent holds up to 4,096 events for one tick. Further events are dropped, and that tick
    /// reports a fault.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// let tree = bt_nodes::library().load_str(r#"{
    ///     "root": { "type": "WaitForEvent", "config": { "event": "noise", "key": "volume" } }
    /// }"#)?;
    /// let mut agent = Agent::new(&tree);
    /// assert_eq!(agent.tick(0.1, &mut ()), Status::Running);
    ///
    /// agent.send("noise", 80);
    /// assert_eq!(agent.tick(0.1, &mut ()), Status::Success);
    /// assert_eq!(agent.get("volume"), Some(80));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn send(&mut self, name: impl Into<Text>, payload: impl Into<Value>) {
        self.state.flags.set(Flags::EVENTS, true);
        self.set_asleep(false);
        let extras = self.state.extras();
        if extras.inbox.len() < Outbox::DEFAULT_LIMIT {
            extras.inbox.push(Event::new(name, payload));
        } else {
            extras.refused += 1;
        }
    }

    /// Removes and returns the events of type `T` that nodes have [emitted](crate::Context::emit),
    /// oldest first. Events that the iterator does not reach stay queued.
    ///
    /// By default the agent keeps the last 4,096 events of each type. It reports a fault when it
    /// begins to drop older ones.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// let tree = bt_nodes::library().load_str(r#"{
    ///     "root": { "type": "EmitEvent", "config": { "event": "shout" } }
    /// }"#)?;
    /// let mut agent = Agent::new(&tree);
    /// agent.tick(0.1, &mut ());
    ///
    /// let events: Vec<bt_core::Event> = agent.drain().collect();
    /// assert_eq!(&*events[0].name, "shout");
    /// assert!(!agent.has_emitted());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn drain<T: Any>(&mut self) -> impl Iterator<Item = T> {
        let mut events = self.own_outbox().map(|outbox| outbox.drain());
        std::iter::from_fn(move || Some(events.as_mut()?.next()?.1))
    }

    /// Sets how many undrained events of each type are kept. The default is 4,096.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// let tree = bt_nodes::library().load_str(r#"{
    ///     "root": { "type": "EmitEvent", "config": { "event": "step" } }
    /// }"#)?;
    /// let mut agent = Agent::new(&tree);
    /// agent.set_event_limit(2);
    ///
    /// // A clone has the same limit.
    /// let (mut clone, mut host) = (agent.clone(), bt_core::Capture::new(()));
    /// (0..5).for_each(|_| _ = clone.tick(0.1, &mut host));
    /// assert_eq!(clone.drain::<bt_core::Event>().count(), 2);
    /// assert_eq!(host.faults.len(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_event_limit(&mut self, events: usize) {
        self.state.extras().outbox.limit = events.max(1);
    }

    /// Returns whether any emitted event, of any type, is waiting to be [drained](Agent::drain).
    #[inline]
    pub fn has_emitted(&self) -> bool {
        self.state.extras.as_ref().is_some_and(|extras| !extras.outbox.is_empty())
    }

    /// Attaches a tracer that receives every trace event. It replaces any earlier tracer.
    /// [`Tracer`] has an example.
    pub fn set_tracer(&mut self, tracer: impl Tracer) {
        self.set_boxed_tracer(Box::new(tracer));
    }

    /// Returns the tracer, if there is one of type `T`.
    pub fn tracer<T: Tracer>(&self) -> Option<&T> {
        (self.state.extras.as_ref()?.tracer.as_deref()? as &dyn Any).downcast_ref()
    }

    /// Returns the tracer mutably, if there is one of type `T`.
    pub fn tracer_mut<T: Tracer>(&mut self) -> Option<&mut T> {
        (self.state.extras.as_mut()?.tracer.as_deref_mut()? as &mut dyn Any).downcast_mut()
    }

    /// Returns whether a tracer of any type is attached.
    pub fn has_tracer(&self) -> bool {
        self.state.is_traced()
            && self.state.extras.as_ref().is_some_and(|extras| extras.tracer.is_some())
    }

    /// Turns tracing off, and returns the tracer.
    pub fn take_tracer(&mut self) -> Option<Box<dyn Tracer>> {
        self.state.replace_tracer(None)
    }
}

/// Debugging.
impl Agent {
    /// Evaluates the nodes of the tree and of its running dynamic subtrees, for a debugger to show
    /// their current values.
    ///
    /// This changes no result and reports no fault. A value whose evaluation fails is left out.
    pub fn readings(&mut self) -> Vec<Reading> {
        debug::readings(self)
    }

    /// Forces actions and conditions to succeed (`true`) or fail (`false`) without being called,
    /// until the next call of this method.
    ///
    /// A forced node that is running is halted when it is next ticked. Other kinds of node are
    /// ignored.
    ///
    /// Snapshots and clones do not include forced results, and they do not apply to the new tree
    /// after a reload.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// let tree = bt_nodes::library().load_str(r#"{ "root": { "type": "Idle" } }"#)?;
    /// let mut agent = Agent::new(&tree);
    /// agent.force_results(tree.root().map(|idle| (idle, false)));
    /// assert_eq!(agent.tick(0.1, &mut ()), Status::Failure);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn force_results<'n>(&mut self, results: impl IntoIterator<Item = (NodeRef<'n>, bool)>) {
        debug::force_results(self, results)
    }

    /// Writes a variable that is private to one use of a subtree. `scope` identifies that use, as
    /// in [`NodeRef::scope`] and in traces.
    ///
    /// # Errors
    ///
    /// Returns an error if the scope has no such private variable, or the variable cannot hold the
    /// value.
    pub fn set_private(
        &mut self,
        scope: &str,
        name: &str,
        value: impl Into<Value>,
    ) -> Result<(), WriteError> {
        debug::set_private(self, scope, name, value)
    }

    /// Like [`Agent::tick`], but with an additional tracer that receives this tick's trace events
    /// and is then returned.
    pub fn tick_traced<T: Tracer>(
        &mut self,
        dt: f64,
        host: &mut dyn Host,
        tracer: T,
    ) -> (Status, T) {
        debug::tick_traced(self, dt, host, tracer)
    }
}

// For the VM.
impl Agent {
    #[inline]
    pub(super) fn blackboard(&self) -> Blackboard<'_> {
        let (words, boxes) = self.block.variables();
        Blackboard {
            table: &self.tree().0.variables,
            words,
            boxes,
            links: None,
            agent: &self.state,
        }
    }

    #[inline]
    pub(super) fn blackboard_mut(&mut self) -> BlackboardMut<'_> {
        let (view, storage) = self.block.open();
        let (words, boxes) = storage.into_parts_mut();
        BlackboardMut {
            table: &view.program().variables,
            words,
            boxes,
            links: None,
            agent: &mut self.state,
        }
    }

    /// Sends the tracer a `Reset`, after a change that no other trace event describes.
    pub(super) fn trace_reset(&mut self) {
        if let Some(mut tracer) = self.take_tracer() {
            tracer.trace(&TraceEvent::Reset { agent: self });
            self.state.replace_tracer(Some(tracer));
        }
    }

    #[cold]
    fn enter_world(&mut self, world: u64, host: &mut dyn Host) -> bool {
        let is_home = *self.state.extras().world.get_or_insert(world) == world;
        if !is_home {
            self.report(OTHER_WORLD.into(), host);
        }
        is_home
    }
}

// For schedulers. These change the block's cursors and states only through a tick or a halt.
impl Agent {
    /// Ticks an active agent, whose id is the sender of `outbox`. Returns why it needs no next
    /// tick, or `None` if it needs one.
    #[inline(never)]
    pub(crate) fn advance(
        &mut self,
        step: Step,
        host: &mut dyn Host,
        outbox: Option<&mut Outbox>,
    ) -> Option<Rest> {
        let (mut agent, manager) = (Some((self, 0)), outbox.map(|outbox| (outbox, Ids::default())));
        tick_each::<true>(step, host, manager, |_| agent.take())
    }

    pub(crate) fn halt(&mut self, then: Phase, host: &mut dyn Host, outbox: Option<&mut Outbox>) {
        if self.belongs_to(host) {
            tick::halt_agent(self, then, host, outbox);
        }
    }

    pub(crate) fn set_boxed_tracer(&mut self, tracer: Box<dyn Tracer>) {
        self.state.replace_tracer(Some(tracer));
        self.set_asleep(false);
        self.trace_reset();
    }

    /// Returns whether the host is the agent's world. Reports a fault if it is not.
    #[inline(always)]
    pub(crate) fn belongs_to(&mut self, host: &mut dyn Host) -> bool {
        host.world_id().is_none_or(|world| self.belongs_to_world(world, host))
    }

    /// [`Agent::belongs_to`] for a host whose [`Host::world_id`] is known.
    #[inline(always)]
    pub(crate) fn belongs_to_world(&mut self, world: u64, host: &mut dyn Host) -> bool {
        self.world() == Some(world) || self.enter_world(world, host)
    }

    #[inline]
    pub(crate) fn world(&self) -> Option<u64> {
        self.state.extras.as_ref()?.world
    }

    /// Sets the agent's world, unless it has one.
    pub(crate) fn adopt_world(&mut self, world: u64) {
        self.state.extras().world.get_or_insert(world);
    }

    #[cfg(feature = "hecs-0-11")]
    #[inline]
    pub(crate) fn set_entity(&mut self, entity: Entity) {
        self.state.entity = entity;
    }

    #[inline]
    pub(crate) fn is_active(&self) -> bool {
        self.state.phase == Phase::Active
    }

    #[inline]
    pub(crate) fn clock(&self) -> Clock {
        self.state.clock
    }

    /// Advances the clock without a tick.
    #[inline]
    pub(crate) fn skip_time(&mut self, time: Clock) {
        self.state.clock = self.state.clock.plus(time);
    }

    /// Returns whether any of these variables has changed since the last tick began.
    #[inline]
    pub(crate) fn has_changed(&self, variables: Mask) -> bool {
        self.state.dirty & variables != 0
    }

    #[inline]
    pub(crate) fn holds_entities(&self) -> bool {
        self.state.flags.has(Flags::ENTITIES)
    }

    /// Returns whether its variables or events may refer to an entity.
    pub(crate) fn may_name_entities(&self) -> bool {
        self.state.flags.has(Flags::ENTITIES | Flags::EVENTS)
    }

    /// Returns whether a variable has been set to an entity since the host was last asked about
    /// them.
    #[inline]
    pub(crate) fn has_new_entity(&self) -> bool {
        self.state.flags.has(Flags::NEW_ENTITY)
    }

    /// Copies the globals, and sets references to despawned entities to null.
    pub(crate) fn refresh_variables(&mut self, host: &dyn Host) {
        tick::refresh_variables(self, host);
    }

    /// Sets the asleep flag. Anything but a variable write clears it: an event, a halt or a
    /// restore.
    #[inline]
    pub(crate) fn set_asleep(&mut self, is_asleep: bool) {
        self.state.flags.set(Flags::ASLEEP, is_asleep);
    }

    #[inline]
    pub(crate) fn is_marked_asleep(&self) -> bool {
        self.state.flags.has(Flags::ASLEEP)
    }

    /// Returns whether the asleep flag is set, and no waker or despawn could have ended the sleep.
    #[inline(always)]
    pub(crate) fn sleeps_undisturbed(&self, all_entities_live: bool) -> bool {
        let doubts =
            Flags::WAKER | Flags::NEW_ENTITY | if all_entities_live { 0 } else { Flags::ENTITIES };
        self.state.flags.0 & (Flags::ASLEEP | doubts) == Flags::ASLEEP
    }

    #[inline]
    pub(crate) fn uses_globals(&self) -> bool {
        self.state.flags.has(Flags::GLOBALS)
    }

    #[inline]
    pub(crate) fn has_waker(&self) -> bool {
        self.state.flags.has(Flags::WAKER)
    }

    /// Returns whether a waker has been woken or still could be. A clone of the agent would miss
    /// that wake.
    pub(crate) fn awaits_waker(&self) -> bool {
        let signal = self.state.extras.as_ref().and_then(|extras| extras.signal.as_ref());
        signal.is_some_and(|signal| Arc::strong_count(signal) > 1 || signal.is_raised())
    }

    /// Returns whether a waker has been woken since its last tick began.
    pub(crate) fn is_woken(&self) -> bool {
        self.state
            .extras
            .as_ref()
            .and_then(|extras| extras.signal.as_ref())
            .is_some_and(|signal| signal.is_raised())
    }

    /// Makes the agent's wakers queue `slot`. Returns `false` if one has already been woken.
    pub(crate) fn listen(&self, woken: &Arc<Woken>, slot: u32) -> bool {
        self.state
            .extras
            .as_ref()
            .and_then(|extras| extras.signal.as_ref())
            .is_none_or(|signal| signal.listen(woken, slot))
    }

    /// Returns the events that its nodes emitted outside a manager.
    pub(crate) fn own_outbox(&mut self) -> Option<&mut Outbox> {
        self.state.extras.as_mut().map(|extras| &mut extras.outbox)
    }

    #[cold]
    pub(crate) fn report(&mut self, message: String, host: &mut dyn Host) {
        self.state.report(Fault::new(message, None, self.state.entity), host);
    }

    /// Prefetches the block, which a tick will soon read.
    #[inline(always)]
    pub(crate) fn prefetch(&self) {
        self.block.prefetch();
    }
}

fn push_active<'b>(block: &'b Block, active: &mut Vec<NodeRef<'b>>) {
    let upwards =
        |node| std::iter::successors(Some(block.tree().node_at(node)), |node| node.parent());
    let running: BTreeSet<u32> = block.running().flat_map(upwards).map(|node| node.index).collect();
    for node in running {
        active.push(block.tree().node_at(node));
        if let Some(instances) = block.instances(node) {
            instances.list.iter().for_each(|instance| push_active(&instance.block, active));
        }
    }
}

impl fmt::Debug for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Agent")
            .field("tree", &self.tree().name())
            .field("time", &self.time())
            .field("active", &self.active_nodes())
            .field("variables", &self.variables())
            .finish()
    }
}

/// The error returned by [`Agent::set_globals`] for a set that declares different variables than
/// the one that the tree was loaded with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("these globals declare different variables than the ones that the tree was loaded with")]
#[non_exhaustive]
pub struct ForeignGlobals;
