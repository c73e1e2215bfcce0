//! Runs one agent, and reports each tick.

use std::collections::BTreeMap;

use bt_core::json::Json;
use bt_core::{
    Agent, Capture, Change, Diagnostic, Entity, Event, Fault, Host, Library, LogLine, NodeRef,
    Snapshot, Status, Text, Tree, Value, WriteError,
};
use serde_json::json;

use super::details::{Details, is_leaf};
use super::node_names::{NodeNames, unknown};
use crate::mock::{Call, Given};

/// Runs one agent, and reports what happens in each tick.
///
/// It owns the agent, the library that loaded its tree, and its host. Faults and log lines go into
/// the reports instead of to the host.
///
/// ```
/// use bt_core::prelude::*;
/// use bt_nodes::scenario::Player;
///
/// let mut library = bt_nodes::library();
/// let tree = library.load_str(r#"{ "root": { "type": "Log", "config": { "message": "hi" } } }"#)?;
/// let report = Player::new(library, Agent::new(&tree)).tick(0.1);
/// assert_eq!((report.status, report.log[0].message()), (Status::Success, "hi"));
/// # Ok::<(), bt_core::Diagnostics>(())
/// ```
#[derive(Debug)]
pub struct Player<H = ()> {
    library: Library,
    pub(super) agent: Agent,
    host: Capture<H>,
    ticks: u64,
    pub(super) names: NodeNames,
    /// Set if its reports have details.
    given: Option<Given>,
    /// The names of leaves and their forced results, oldest first.
    forced: Vec<(String, Option<bool>)>,
}

/// What happened in one tick.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TickReport {
    /// The number of the tick, counted from 1.
    pub tick: u64,
    /// The status of the root.
    pub status: Status,
    /// The agent's variables that are set after the tick, without subtrees' private ones.
    pub blackboard: BTreeMap<Text, Value>,
    /// The calls that mocks received, in order.
    pub calls: Vec<String>,
    /// The lines that Log nodes wrote.
    pub log: Vec<LogLine>,
    /// The events that EmitEvent nodes sent.
    pub events: Vec<Event>,
    /// The faults that nodes reported.
    pub faults: Vec<Fault>,
    /// With `with_details`: each action and condition that was ticked or halted, as `Name:running`.
    #[doc(hidden)]
    pub ran: Vec<String>,
    /// With `with_details`: each change that a node made to a variable. A private variable is named
    /// `SubTree/name`.
    #[doc(hidden)]
    pub changes: Vec<(String, Value)>,
    /// With `with_details`: the field values that each mock received.
    #[doc(hidden)]
    pub given: BTreeMap<Text, Vec<Value>>,
}

impl Player {
    /// Creates a player for `agent`, without a game world.
    pub fn new(library: Library, mut agent: Agent) -> Player {
        // Every tick drains them, and the size of a tree bounds the calls of one tick.
        agent.set_event_limit(usize::MAX);
        let names = NodeNames::default();
        Player {
            library,
            agent,
            host: Capture::new(()),
            ticks: 0,
            names,
            given: None,
            forced: Vec::new(),
        }
    }

    /// Traces each tick, to fill in the details of the reports. `given` is where the mocks report
    /// their values.
    #[doc(hidden)]
    #[must_use]
    pub fn with_details(self, given: Given) -> Player {
        Player { given: Some(given), ..self }
    }

    /// Sets the game's world, or a `&mut` to it, and the agent's entity in that world.
    pub fn in_world<H: Host>(self, host: H, entity: Entity) -> Player<H> {
        let Player { library, agent, host: told, ticks, names, given, forced } = self;
        let mut host = Capture::new(host);
        (host.faults, host.log) = (told.faults, told.log);
        Player { library, agent: agent.with_entity(entity), host, ticks, names, given, forced }
    }
}

impl<H: Host> Player<H> {
    /// Returns the host.
    pub fn host(&self) -> &H {
        &self.host.host
    }

    /// Returns the host mutably.
    pub fn host_mut(&mut self) -> &mut H {
        &mut self.host.host
    }

    /// Returns the library.
    pub fn library(&self) -> &Library {
        &self.library
    }

    /// Returns the library mutably, for loading more trees.
    pub fn library_mut(&mut self) -> &mut Library {
        &mut self.library
    }

    /// Returns the agent.
    pub fn agent(&self) -> &Agent {
        &self.agent
    }

    /// Returns the agent mutably.
    pub fn agent_mut(&mut self) -> &mut Agent {
        &mut self.agent
    }

    /// Returns the number of ticks so far.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// Sets a variable from JSON. An entity is written as a whole number of up to 64 bits.
    ///
    /// # Errors
    ///
    /// Fails if [`Agent::set`] rejects the value.
    pub fn set(&mut self, name: &str, json: &Json) -> Result<(), WriteError> {
        let value_type = self.agent.tree().variable(name).map(|one| one.value_type());
        self.agent.set(name, json.to_value_as(value_type.unwrap_or_default()))
    }

    /// Returns a name by which a scenario can refer to only this node.
    #[doc(hidden)]
    pub fn name_of(&mut self, node: NodeRef) -> String {
        self.names.unique(node)
    }

    /// Returns the nodes of `tree` that have this name and are a `what`, or an error if there is none.
    fn find<'t>(
        &mut self,
        tree: &'t Tree,
        name: &str,
        what: &str,
        fits: fn(NodeRef) -> bool,
    ) -> Result<Vec<NodeRef<'t>>, Diagnostic> {
        let named = self.names.find(tree, name).iter().filter_map(|position| tree.node(*position));
        let found: Vec<_> = named.filter(|node| fits(*node)).collect();
        if found.is_empty() {
            let message = unknown(what, name, tree.nodes().filter(|node| fits(*node)));
            return Err(Diagnostic::error("unknown-node", message));
        }
        Ok(found)
    }

    /// Sets a private variable of the SubTree nodes called `subtree`. Fails if there are none, or
    /// the value is rejected.
    #[doc(hidden)]
    pub fn set_private(
        &mut self,
        subtree: &str,
        name: &str,
        json: &Json,
    ) -> Result<(), Diagnostic> {
        let tree = self.agent.tree().clone();
        let subtrees = self.find(&tree, subtree, "SubTree", |node| node.scope().is_some())?;
        let mut scopes = subtrees.into_iter().filter_map(NodeRef::scope);
        let set = scopes.try_for_each(|scope| self.agent.set_private(scope, name, json.to_value()));
        set.map_err(|error| Diagnostic::error("wrong-type", error.to_string()))
    }

    /// Forces the actions and conditions called `leaf` to succeed (`true`) or fail, or with `None`
    /// stops forcing them. Fails if there are none.
    #[doc(hidden)]
    pub fn force(&mut self, leaf: &str, result: Option<bool>) -> Result<(), Diagnostic> {
        self.find(&self.agent.tree().clone(), leaf, "action or condition", is_leaf)?;
        self.forced.retain(|(name, _)| name != leaf);
        self.forced.push((leaf.into(), result));
        self.apply_forced();
        Ok(())
    }

    fn apply_forced(&mut self) {
        let (tree, mut results) = (self.agent.tree().clone(), BTreeMap::new());
        for (name, result) in &self.forced {
            results
                .extend(self.names.find(&tree, name).iter().map(|position| (*position, *result)));
        }
        self.agent.force_results(
            results.into_iter().filter_map(|(position, result)| tree.node(position).zip(result)),
        );
    }

    /// Hot-reloads the agent with `tree`. Calls to the nodes that this halts come first in the next
    /// tick's report.
    pub fn reload(&mut self, tree: &Tree) -> Vec<Change> {
        let changes = self.agent.reload(tree, &mut self.host);
        self.names = NodeNames::default();
        if !self.forced.is_empty() {
            self.apply_forced();
        }
        changes
    }

    /// Restores the agent from a snapshot. Tick numbers continue from the snapshot's.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Vec<Change> {
        self.ticks = snapshot.ticks();
        self.agent.restore(snapshot)
    }

    /// Ticks the agent, and returns what happened.
    pub fn tick(&mut self, dt: f64) -> TickReport {
        self.ticks += 1;
        let (status, details) = match self.given {
            Some(_) => self.agent.tick_traced(dt, &mut self.host, Details::default()),
            None => (self.agent.tick(dt, &mut self.host), Details::default()),
        };
        let mut report = TickReport {
            tick: self.ticks,
            status,
            blackboard: self.agent.variables(),
            calls: self.agent.drain::<Call>().map(|call| call.to_string()).collect(),
            log: std::mem::take(&mut self.host.log),
            events: self.agent.drain().collect(),
            faults: std::mem::take(&mut self.host.faults),
            ran: Vec::new(),
            changes: Vec::new(),
            given: self.given.as_ref().map(Given::take).unwrap_or_default(),
        };
        details.add_to(&mut report, self.agent.tree(), &mut self.names);
        report
    }
}

pub(super) fn event_json(event: &Event) -> serde_json::Value {
    json!({ "event": &*event.name, "payload": event.payload.to_serde() })
}

/// Writes what [`Value::to_serde`] returns, without holding all of it at once.
struct AsJson<'a>(&'a Value);

impl serde::Serialize for AsJson<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match (self.0.as_list(), self.0.members()) {
            (Some(items), _) => serializer.collect_seq(items.iter().map(AsJson)),
            (_, Some(members)) => {
                serializer.collect_map(members.iter().map(|(name, value)| (name, AsJson(value))))
            }
            _ => self.0.to_serde().serialize(serializer),
        }
    }
}

/// Serializes as one line of `bt run --json`.
impl serde::Serialize for TickReport {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeStruct;
        let blackboard: BTreeMap<_, _> =
            self.blackboard.iter().map(|(name, value)| (name, AsJson(value))).collect();
        let fault = |fault: &Fault| json!({ "node": fault.node().map(|node| node.path()), "message": fault.message() });
        let mut fields = serializer.serialize_struct("TickReport", 7)?;
        fields.serialize_field("tick", &self.tick)?;
        fields.serialize_field("status", &self.status)?;
        fields.serialize_field("blackboard", &blackboard)?;
        fields.serialize_field("calls", &self.calls)?;
        fields
            .serialize_field("log", &self.log.iter().map(LogLine::message).collect::<Vec<_>>())?;
        fields
            .serialize_field("events", &self.events.iter().map(event_json).collect::<Vec<_>>())?;
        fields.serialize_field("faults", &self.faults.iter().map(fault).collect::<Vec<_>>())?;
        fields.end()
    }
}
