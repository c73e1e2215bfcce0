//! One character's run of a tree. Saving and reloading it are in `persist`.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use super::agent_state::{AgentState, Flags, Phase};
use super::block::Block;
use super::context::Ids;
use super::debug::{self, Reading};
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

/// One character: its clock, generator and variables, and where it is in its tree.
///
/// Dropping an agent halts nothing. Call [`Agent::stop`] first where nodes must hear of it.
pub struct Agent {
    pub(super) block: Block,
    pub(super) state: AgentState,
}

/// Making one, and asking about it.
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

    /// Seeds its generator. The same tree, seed and inputs give the same run.
    #[must_use]
    pub fn with_seed(mut self, seed: u64) -> Agent {
        self.state.rng = Rng::new(seed);
        self
    }

    /// Says which entity it is, and so whose components its nodes reach.
    #[must_use]
    pub fn with_entity(mut self, entity: Entity) -> Agent {
        self.state.entity = entity;
        self
    }

    /// Makes it stop when its root finishes, where it would start again.
    #[must_use]
    pub fn with_run_once(mut self) -> Agent {
        self.state.flags.set(Flags::RUNS_ONCE, true);
        self
    }

    /// Returns its tree.
    #[inline]
    pub fn tree(&self) -> &Tree {
        self.block.tree()
    }

    /// Returns its entity.
    #[inline]
    pub fn entity(&self) -> Entity {
        self.state.entity
    }

    /// Returns its own clock, in seconds.
    #[inline]
    pub fn time(&self) -> f64 {
        self.state.clock.to_seconds()
    }

    /// Returns the root's status in its last tick. `None` before the first, and after a stop or a restart.
    #[inline]
    pub fn status(&self) -> Option<Status> {
        self.state.status
    }

    /// Returns the running nodes, parents before children.
    pub fn active_nodes(&self) -> Vec<NodeRef<'_>> {
        let mut active = Vec::new();
        push_active(&self.block, &mut active);
        active
    }
}

/// Ticking, pausing and stopping.
impl Agent {
    /// Advances its clock by `dt` seconds and ticks its tree. `&mut ()` is a host with nothing in it.
    ///
    /// A paused or stopped agent does nothing, and returns its last status. So does one given a `dt`
    /// that is not from 0 to 1e9, or another world than its own, which are faults.
    /// A node that panics stops the agent, with a fault.
    // Inlined, so that the question of the world costs nothing where the host is known to have none.
    #[inline(always)]
    pub fn tick(&mut self, dt: f64, host: &mut dyn Host) -> Status {
        if self.belongs_to(host) {
            self.tick_at_home(dt, host);
        }
        self.state.status.unwrap_or_else(|| self.status_without_a_tick())
    }

    fn tick_at_home(&mut self, dt: f64, host: &mut dyn Host) {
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

    /// Kept apart, or the phase is read with the status that was just written, which stalls.
    #[cold]
    #[inline(never)]
    fn status_without_a_tick(&self) -> Status {
        if self.is_stopped() { Status::Failure } else { Status::Running }
    }

    /// Ticks until the root finishes, at most `max_ticks` times. Returns running if it has not by then.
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

    /// Makes ticks do nothing, and its clock stand still, until [`Agent::resume`].
    pub fn pause(&mut self) {
        if self.is_active() {
            self.state.phase = Phase::Paused;
            self.set_asleep(false);
        }
    }

    /// Ends a pause.
    pub fn resume(&mut self) {
        if self.is_paused() {
            self.state.phase = Phase::Active;
        }
    }

    /// Returns whether it is paused.
    #[inline]
    pub fn is_paused(&self) -> bool {
        self.state.phase == Phase::Paused
    }

    /// Returns whether it was stopped, has run once, or had a node panic. [`Agent::restart`] ends that.
    #[inline]
    pub fn is_stopped(&self) -> bool {
        self.state.phase == Phase::Stopped
    }

    /// Halts what runs. Ticks then do nothing until [`Agent::restart`].
    pub fn stop(&mut self, host: &mut dyn Host) {
        self.halt(Phase::Stopped, host, None);
    }

    /// Halts what runs, and has the next tick start the root. Variables, cooldowns and limits stay.
    pub fn restart(&mut self, host: &mut dyn Host) {
        self.halt(Phase::Active, host, None);
    }
}

/// Variables.
impl Agent {
    /// Returns a variable's value, unless it is unset or of another type. `get::<Value>` reads any type.
    #[inline]
    pub fn get<T: FromValue>(&self, variable: &(impl VariableName + ?Sized)) -> Option<T> {
        match variable.look_up(self.tree()) {
            Lookup(_, Some(resolved)) if resolved.access == Access::Local => {
                self.blackboard().read(resolved.slot)?.to()
            }
            Lookup(name, _) => self.blackboard().read_named(TOP_SCOPE, name)?.to(),
        }
    }

    /// Writes a variable, readonly or not. A value that its declared type cannot hold is refused.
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

    /// Returns a variable's value, or `None` while it is unset or null.
    ///
    /// # Errors
    /// If its tree has no such variable, or has it with another type.
    pub fn get_var<T: FromValue>(&self, var: Var<T>) -> Result<Option<T>, VarError> {
        var.check_in_tree(self.tree().table())?;
        var.convert(self.get::<Value>(var.name()).as_ref())
    }

    /// Writes a variable, readonly or not.
    ///
    /// # Errors
    /// As [`Agent::get_var`], and for a value that the variable cannot hold.
    pub fn set_var<T: Into<Value>>(&mut self, var: Var<T>, value: T) -> Result<(), VarError> {
        var.check_in_tree(self.tree().table())?;
        Ok(self.set(var.name(), value)?)
    }

    /// Unsets a variable.
    pub fn unset(&mut self, variable: &(impl VariableName + ?Sized)) {
        let Lookup(name, _) = variable.look_up(self.tree());
        // Only a value can be refused.
        _ = self.blackboard_mut().write_named(TOP_SCOPE, name, None, None);
    }

    /// Returns its own variables that are set, by name: neither the globals nor subtrees' private ones.
    pub fn variables(&self) -> BTreeMap<Text, Value> {
        let shared = self.own_variables().filter(|one| one.scope.is_empty());
        shared.map(|one| (one.name.clone(), one.value.into_owned())).collect()
    }

    /// Returns the set of globals that it uses: at first, the one that its tree's library had.
    #[inline]
    pub fn globals(&self) -> &Globals {
        self.state.globals(&self.tree().0.variables.globals)
    }

    /// Has it use another set of globals, made by [`Globals::fresh`] from the library's.
    pub fn set_globals(&mut self, globals: &Globals) -> Result<(), ForeignGlobals> {
        if !globals.can_replace(&self.tree().0.variables.globals) {
            return Err(ForeignGlobals);
        }
        self.replace_own_globals(Some(globals.clone()));
        Ok(())
    }

    /// Sets references to despawned entities to null: in its variables, its globals and the events
    /// that it has been sent. Each tick begins with this, so only an agent that is left unticked needs it.
    pub fn forget_dead(&mut self, host: &mut dyn Host) {
        if self.belongs_to(host) {
            self.globals().forget_dead(host);
            self.refresh_variables(host);
        }
    }
}

/// Events and tracing.
impl Agent {
    /// Sends a named event, which it sees during its next tick and only then.
    ///
    /// It holds 4,096 for one tick. Any more are refused, and that tick reports it as a fault.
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

    /// Takes the events of one type that its nodes have emitted, oldest first. Those that the
    /// iterator does not get to stay.
    ///
    /// It keeps the last 4,096 of each type, and reports a fault when it begins to drop older ones.
    pub fn drain<T: Any>(&mut self) -> impl Iterator<Item = T> {
        let mut events = self.own_outbox().map(|outbox| outbox.drain());
        std::iter::from_fn(move || Some(events.as_mut()?.next()?.1))
    }

    /// Sets how many undrained events of each type it keeps, which is 4,096 by default.
    pub fn set_event_limit(&mut self, events: usize) {
        self.state.extras().outbox.limit = events.max(1);
    }

    /// Returns whether [`Agent::drain`] has an event of any type.
    #[inline]
    pub fn has_emitted(&self) -> bool {
        self.state.extras.as_ref().is_some_and(|extras| !extras.outbox.is_empty())
    }

    /// Attaches a tracer that receives every event.
    pub fn set_tracer(&mut self, tracer: impl Tracer) {
        self.set_boxed_tracer(Box::new(tracer));
    }

    /// Returns its tracer, if it has one of this type.
    pub fn tracer<T: Tracer>(&self) -> Option<&T> {
        (self.state.extras.as_ref()?.tracer.as_deref()? as &dyn Any).downcast_ref()
    }

    /// Returns its tracer, if it has one of this type.
    pub fn tracer_mut<T: Tracer>(&mut self) -> Option<&mut T> {
        (self.state.extras.as_mut()?.tracer.as_deref_mut()? as &mut dyn Any).downcast_mut()
    }

    /// Returns whether it has a tracer of any type.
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
    /// Asks the nodes of its tree, and of the bound subtrees that run, what they would answer now.
    ///
    /// This changes no result and reports no fault. A node whose answer is an error gives none.
    pub fn readings(&mut self) -> Vec<Reading> {
        debug::readings(self)
    }

    /// Makes actions and conditions succeed (`true`) or fail without being called, until the next
    /// call of this. One that is running is halted when it is next ticked. Other nodes are ignored.
    ///
    /// Snapshots and copies leave this out, and it does not apply to the tree after a reload.
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// # #[node_executor(action)]
    /// # fn dig(_: &mut Context) -> Status { Status::Running }
    /// # let mut registry = Registry::new();
    /// # registry.discover();
    /// let tree = Library::new(registry).load_str(r#"{ "root": { "type": "Dig" } }"#)?;
    /// let mut agent = Agent::new(&tree);
    /// agent.force_results(tree.root().map(|dig| (dig, false)));
    /// assert_eq!(agent.tick(0.1, &mut ()), Status::Failure);
    /// # Ok::<(), bt_core::Diagnostics>(())
    /// ```
    pub fn force_results<'n>(&mut self, results: impl IntoIterator<Item = (NodeRef<'n>, bool)>) {
        debug::force_results(self, results)
    }

    /// Writes a variable that is private to one use of a subtree. `scope` names that use, as
    /// [`NodeRef::scope`] and traces do.
    pub fn set_private(
        &mut self,
        scope: &str,
        name: &str,
        value: impl Into<Value>,
    ) -> Result<(), WriteError> {
        debug::set_private(self, scope, name, value)
    }

    /// [`Agent::tick`] with a further tracer, which receives this tick's events and is returned.
    pub fn tick_traced<T: Tracer>(
        &mut self,
        dt: f64,
        host: &mut dyn Host,
        tracer: T,
    ) -> (Status, T) {
        debug::tick_traced(self, dt, host, tracer)
    }
}

// What the VM itself does with it.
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

    /// Shows its tracer how it stands, after a change that no run of events tells of.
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

// What a scheduler does with it. None of this touches the block's cursors or states but through a tick or a halt.
impl Agent {
    /// One tick of an active agent, as the one that `outbox` names. Returns how it rests, unless it
    /// wants the next tick.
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

    /// Whether the host's entities are its own. If they are not, the host is told.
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

    /// Gives it a world, unless it has one.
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

    /// Moves its clock on without a tick.
    #[inline]
    pub(crate) fn skip_time(&mut self, time: Clock) {
        self.state.clock = self.state.clock.plus(time);
    }

    /// Whether any of these variables has changed since its last tick began.
    #[inline]
    pub(crate) fn has_changed(&self, variables: Mask) -> bool {
        self.state.dirty & variables != 0
    }

    #[inline]
    pub(crate) fn holds_entities(&self) -> bool {
        self.state.flags.has(Flags::ENTITIES)
    }

    /// Whether a despawn could change it: its variables or its events may hold an entity.
    pub(crate) fn may_name_entities(&self) -> bool {
        self.state.flags.has(Flags::ENTITIES | Flags::EVENTS)
    }

    /// Whether it has been given an entity since the host was last asked about them.
    #[inline]
    pub(crate) fn has_new_entity(&self) -> bool {
        self.state.flags.has(Flags::NEW_ENTITY)
    }

    /// Copies the globals, and sets references to despawned entities to null.
    pub(crate) fn refresh_variables(&mut self, host: &dyn Host) {
        tick::refresh_variables(self, host);
    }

    /// Leaves a mark that anything but a write to a variable takes off: an event, a halt, a restore.
    #[inline]
    pub(crate) fn set_asleep(&mut self, is_asleep: bool) {
        self.state.flags.set(Flags::ASLEEP, is_asleep);
    }

    #[inline]
    pub(crate) fn is_marked_asleep(&self) -> bool {
        self.state.flags.has(Flags::ASLEEP)
    }

    /// Whether it has the mark, and no waker or entity can end its sleep unseen.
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

    /// Whether a waker has been woken, or could be. No copy of the agent would hear of that.
    pub(crate) fn awaits_waker(&self) -> bool {
        let signal = self.state.extras.as_ref().and_then(|extras| extras.signal.as_ref());
        signal.is_some_and(|signal| Arc::strong_count(signal) > 1 || signal.is_raised())
    }

    /// Whether a waker has been woken since its last tick began.
    pub(crate) fn is_woken(&self) -> bool {
        self.state
            .extras
            .as_ref()
            .and_then(|extras| extras.signal.as_ref())
            .is_some_and(|signal| signal.is_raised())
    }

    /// Has its wakers queue `slot`. Returns false if one has been woken already.
    pub(crate) fn listen(&self, woken: &Arc<Woken>, slot: u32) -> bool {
        self.state
            .extras
            .as_ref()
            .and_then(|extras| extras.signal.as_ref())
            .is_none_or(|signal| signal.listen(woken, slot))
    }

    /// The events that its nodes emitted outside a manager.
    pub(crate) fn own_outbox(&mut self) -> Option<&mut Outbox> {
        self.state.extras.as_mut().map(|extras| &mut extras.outbox)
    }

    #[cold]
    pub(crate) fn report(&mut self, message: String, host: &mut dyn Host) {
        self.state.report(Fault::new(message, None, self.state.entity), host);
    }

    /// Asks the processor for its block, which a tick will soon read.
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

/// A set of globals declares other variables than those that the tree was loaded with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ForeignGlobals;

impl std::fmt::Display for ForeignGlobals {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(
            "these globals declare other variables than those that the tree was loaded with",
        )
    }
}

impl std::error::Error for ForeignGlobals {}
