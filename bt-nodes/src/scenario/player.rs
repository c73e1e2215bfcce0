//! Runs one agent, and reports each tick.

use std::collections::BTreeMap;

use bt_core::json::Json;
use bt_core::{
    Agent, Capture, Change, Entity, Event, Fault, Host, Library, LogLine, Snapshot, Status, Text,
    Tree, Value, WriteError,
};
use serde_json::json;

use crate::mock::Call;

/// An agent, the library that its tree came from, and its host, whose faults and log lines it keeps.
#[derive(Debug)]
pub struct Player<H = ()> {
    library: Library,
    agent: Agent,
    host: Capture<H>,
    ticks: u64,
}

/// What happened in one tick.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TickReport {
    /// Which of the player's ticks it was, from 1.
    pub tick: u64,
    /// The root's answer.
    pub status: Status,
    /// Every set variable of the agent after the tick, without subtrees' private ones.
    pub blackboard: BTreeMap<Text, Value>,
    /// What the mocks received, in order.
    pub calls: Vec<String>,
    /// What Log nodes wrote.
    pub log: Vec<LogLine>,
    /// What EmitEvent sent.
    pub events: Vec<Event>,
    /// The faults.
    pub faults: Vec<Fault>,
}

impl Player {
    /// A player of this agent, with no world.
    pub fn new(library: Library, mut agent: Agent) -> Player {
        // Every tick drains them, and the size of a tree bounds the calls of one tick.
        agent.set_event_limit(usize::MAX);
        Player { library, agent, host: Capture::new(()), ticks: 0 }
    }

    /// Gives it the game's world, or a `&mut` to it, in which its agent is this entity.
    pub fn in_world<H: Host>(self, host: H, entity: Entity) -> Player<H> {
        let Player { library, agent, host: told, ticks } = self;
        let mut host = Capture::new(host);
        (host.faults, host.log) = (told.faults, told.log);
        Player { library, agent: agent.with_entity(entity), host, ticks }
    }
}

impl<H: Host> Player<H> {
    /// The world.
    pub fn host(&self) -> &H {
        &self.host.host
    }

    /// The world, to change.
    pub fn host_mut(&mut self) -> &mut H {
        &mut self.host.host
    }

    /// The library.
    pub fn library(&self) -> &Library {
        &self.library
    }

    /// The library, to load more.
    pub fn library_mut(&mut self) -> &mut Library {
        &mut self.library
    }

    /// The agent.
    pub fn agent(&self) -> &Agent {
        &self.agent
    }

    /// The agent, to change.
    pub fn agent_mut(&mut self) -> &mut Agent {
        &mut self.agent
    }

    /// How many ticks it has made.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// Writes a variable from JSON, in which an entity is a whole number of up to 64 bits.
    pub fn set(&mut self, name: &str, json: &Json) -> Result<(), WriteError> {
        let value_type = self.agent.tree().variable(name).map(|one| one.value_type());
        self.agent.set(name, json.to_value_as(value_type.unwrap_or_default()))
    }

    /// Swaps the agent's tree. What the halted nodes do opens the next tick's report.
    pub fn reload(&mut self, tree: &Tree) -> Vec<Change> {
        self.agent.reload(tree, &mut self.host)
    }

    /// Restores the agent, and counts ticks on from the snapshot's.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Vec<Change> {
        self.ticks = snapshot.ticks();
        self.agent.restore(snapshot)
    }

    /// Ticks the agent.
    pub fn tick(&mut self, dt: f64) -> TickReport {
        self.ticks += 1;
        TickReport {
            tick: self.ticks,
            status: self.agent.tick(dt, &mut self.host),
            blackboard: self.agent.variables(),
            calls: self.agent.drain::<Call>().map(|call| call.to_string()).collect(),
            log: std::mem::take(&mut self.host.log),
            events: self.agent.drain().collect(),
            faults: std::mem::take(&mut self.host.faults),
        }
    }
}

pub(super) fn event_json(event: &Event) -> serde_json::Value {
    json!({ "event": &*event.name, "payload": event.payload.to_serde() })
}

/// Writes what [`Value::to_serde`] gives, without holding all of it at once.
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

/// A line of `bt run --json`.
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
