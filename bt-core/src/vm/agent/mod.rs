//! One character's run of a tree.

mod entities;
mod tick;
mod variables;

use std::any::Any;
use std::fmt;

pub(crate) use entities::OTHER_WORLD;
pub use entities::Referrer;
pub(crate) use tick::{Rest, bad_dt};
pub use variables::ForeignGlobals;

use crate::node::host::Outbox;
use crate::vm::tracer::{TraceEvent, Tracer};
use crate::vm::{AgentState, Block, Instances, Phase};
use crate::{Entity, Event, NodeRef, Rng, Status, Text, Tree, Value};

/// One character: its clock, generator and variables, and where it is in its tree.
///
/// Dropping an agent halts nothing. Call [`Agent::stop`] first where nodes must hear of it.
pub struct Agent {
    pub(crate) block: Block,
    pub(crate) mind: AgentState,
}

impl Agent {
    /// An agent at time 0, with seed 0 and [`Entity::PLACEHOLDER`].
    pub fn new(tree: &Tree) -> Agent {
        let holds_entities = tree.0.initial.iter().any(|slot| slot.with(Value::holds_entities));
        let mut agent = Agent {
            block: Block::new(tree),
            mind: AgentState { holds_entities, ..AgentState::default() },
        };
        if tree.0.variables.needs_globals() {
            agent.blackboard_mut().copy_globals();
        }
        agent
    }

    /// Seeds its generator. The same tree, seed and inputs give the same run.
    #[must_use]
    pub fn with_seed(mut self, seed: u64) -> Agent {
        self.mind.rng = Rng::new(seed);
        self
    }

    /// Says which entity it is, and so whose components its nodes reach.
    #[must_use]
    pub fn with_entity(mut self, entity: Entity) -> Agent {
        self.mind.entity = entity;
        self
    }

    /// Makes it stop when its root finishes, where it would start again.
    #[must_use]
    pub fn with_run_once(mut self) -> Agent {
        self.mind.runs_once = true;
        self
    }

    /// Its tree.
    pub fn tree(&self) -> &Tree {
        self.block.tree()
    }

    /// Its entity.
    pub fn entity(&self) -> Entity {
        self.mind.entity
    }

    /// Its own clock, in seconds.
    pub fn time(&self) -> f64 {
        self.mind.clock.to_seconds()
    }

    /// The root's answer in its last tick. `None` before the first, and after a stop or a restart.
    pub fn status(&self) -> Option<Status> {
        self.mind.status
    }

    /// Makes ticks do nothing, and its clock stand still, until [`Agent::resume`].
    pub fn pause(&mut self) {
        if self.mind.phase == Phase::Active {
            self.mind.phase = Phase::Paused;
        }
    }

    /// Ends a pause.
    pub fn resume(&mut self) {
        if self.is_paused() {
            self.mind.phase = Phase::Active;
        }
    }

    /// Whether it is paused.
    pub fn is_paused(&self) -> bool {
        self.mind.phase == Phase::Paused
    }

    /// Whether it was stopped, has run once, or had a node panic. [`Agent::restart`] ends that.
    pub fn is_stopped(&self) -> bool {
        self.mind.phase == Phase::Stopped
    }

    /// Sends a named event, which it sees during its next tick and only then.
    ///
    /// It holds 4,096 for one tick. Any more are refused, and that tick reports it as a fault.
    pub fn send(&mut self, name: impl Into<Text>, payload: impl Into<Value>) {
        let extras = self.mind.extras();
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
        let mut events = self.mind.extras.as_mut().map(|extras| extras.outbox.drain());
        std::iter::from_fn(move || Some(events.as_mut()?.next()?.1))
    }

    /// Whether [`Agent::drain`] has an event of any type to give.
    #[inline]
    pub fn has_emitted(&self) -> bool {
        self.mind.extras.as_ref().is_some_and(|extras| !extras.outbox.is_empty())
    }

    /// The running nodes, parents before children.
    pub fn active_nodes(&self) -> Vec<NodeRef<'_>> {
        let mut active = Vec::new();
        push_active(&self.block, &mut active);
        active
    }

    /// Has a tracer hear all that it does from now on.
    pub fn set_tracer(&mut self, tracer: impl Tracer) {
        self.mind.extras().tracer = Some(Box::new(tracer));
        self.trace_reset();
    }

    /// Shows its tracer how it stands, after a change that no run of events tells of.
    pub(crate) fn trace_reset(&mut self) {
        if let Some(mut tracer) = self.take_tracer() {
            tracer.trace(&TraceEvent::Reset { agent: self });
            self.mind.extras().tracer = Some(tracer);
        }
    }

    /// Its tracer, if it has one of this type.
    pub fn tracer<T: Tracer>(&self) -> Option<&T> {
        (self.mind.extras.as_ref()?.tracer.as_deref()? as &dyn Any).downcast_ref()
    }

    /// Its tracer, if it has one of this type.
    pub fn tracer_mut<T: Tracer>(&mut self) -> Option<&mut T> {
        (self.mind.extras.as_mut()?.tracer.as_deref_mut()? as &mut dyn Any).downcast_mut()
    }

    /// Whether it has a tracer of any type.
    pub fn has_tracer(&self) -> bool {
        self.mind.is_traced()
    }

    /// Turns tracing off, and gives the tracer back.
    pub fn take_tracer(&mut self) -> Option<Box<dyn Tracer>> {
        let tracer = self.mind.extras.as_mut()?.tracer.take();
        // Without rare parts it is back on the quickest path.
        self.mind.extras.take_if(|extras| extras.is_unused());
        tracer
    }
}

fn push_active<'b>(block: &'b Block, active: &mut Vec<NodeRef<'b>>) {
    let upwards =
        |node| std::iter::successors(Some(block.tree().node_at(node)), |node| node.parent());
    let running: std::collections::BTreeSet<u32> =
        block.running().flat_map(upwards).map(|node| node.index).collect();
    for node in running {
        active.push(block.tree().node_at(node));
        if let Some(instances) =
            block.state(node).and_then(|state| (state as &dyn Any).downcast_ref::<Instances>())
        {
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
