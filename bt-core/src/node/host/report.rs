//! Faults and log lines, which the host receives.

use std::fmt;
use std::io::Write;

use super::{Host, Request, RequestMut};
use crate::base::names::printable;
use crate::{AgentId, Entity, NodeRef, Tree};

/// The source of a fault or log line.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    pub node: Option<(Tree, u32)>,
    pub entity: Entity,
    pub agent: Option<AgentId>,
}

macro_rules! origin_accessors {
    () => {
        /// Returns the message.
        pub fn message(&self) -> &str {
            &self.message
        }

        /// Returns the node that it came from, if any.
        pub fn node(&self) -> Option<NodeRef<'_>> {
            self.origin.node.as_ref().map(|(tree, index)| tree.node_at(*index))
        }

        /// Returns the agent's entity, or [`Entity::PLACEHOLDER`] if the agent has none or a
        /// manager itself made the report.
        pub fn entity(&self) -> Entity {
            self.origin.entity
        }

        /// Returns the agent's id, if it came from a node of a manager's agent.
        pub fn agent_id(&self) -> Option<AgentId> {
            self.origin.agent
        }

        pub(crate) fn of_agent(mut self, agent: Option<AgentId>) -> Self {
            self.origin.agent = agent;
            self
        }
    };
}

/// An error that occurred while a tree ran. The node failed, and the tree continued.
///
/// [`Host::fault`] receives these. An ordinary failure is not a fault.
#[derive(Clone, Debug, thiserror::Error)]
pub struct Fault {
    message: String,
    origin: Origin,
}

impl Fault {
    pub(crate) fn new(message: String, node: Option<NodeRef>, entity: Entity) -> Self {
        Fault { message, origin: Origin { node: node.map(NodeRef::to_owned), entity, agent: None } }
    }

    origin_accessors!();
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.message, usize::MAX))?;
        let Some(node) = self.node() else { return Ok(()) };
        write!(f, " (in {}", node.path())?;
        if let Some(place) = node.place() {
            write!(f, " at {place}")?;
        }
        f.write_str(")")
    }
}

/// The severity of a log line.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum LogLevel {
    /// Information.
    #[default]
    Info,
    /// A warning.
    Warn,
    /// An error.
    Error,
}

impl fmt::Display for LogLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["info", "warn", "error"][*self as usize])
    }
}

/// A message that a node logged. [`Host::log`] receives these.
#[derive(Clone, Debug)]
pub struct LogLine {
    message: String,
    level: LogLevel,
    origin: Origin,
}

impl LogLine {
    pub(crate) fn new(level: LogLevel, message: String, node: NodeRef, entity: Entity) -> Self {
        LogLine {
            message,
            level,
            origin: Origin { node: Some(node.to_owned()), entity, agent: None },
        }
    }

    origin_accessors!();

    /// Returns the severity.
    pub fn level(&self) -> LogLevel {
        self.level
    }
}

impl fmt::Display for LogLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.message, usize::MAX))
    }
}

/// Buffered faults and log lines from agents that ticked on another thread, in order.
#[derive(Debug, Default)]
pub struct Reports(Vec<Report>);

#[derive(Debug)]
enum Report {
    Fault(Fault),
    Log(LogLine),
}

impl Reports {
    pub(crate) fn push_fault(&mut self, fault: Fault) {
        self.0.push(Report::Fault(fault));
    }

    pub(crate) fn push_log(&mut self, line: LogLine) {
        self.0.push(Report::Log(line));
    }

    /// Passes all buffered faults and log lines to `host`, and empties the buffer.
    pub fn deliver(&mut self, host: &mut dyn Host) {
        for report in self.0.drain(..) {
            match report {
                Report::Fault(fault) => host.fault(fault),
                Report::Log(line) => host.log(line),
            }
        }
    }
}

/// Writes a report to the `log` crate's logger if one is set, and otherwise to standard error.
/// `level` is `None` for a fault.
pub(super) fn print(level: Option<LogLevel>, line: &dyn fmt::Display) {
    #[cfg(feature = "log")]
    if log::max_level() != log::LevelFilter::Off {
        let level = level.map_or(log::Level::Error, |level| {
            [log::Level::Info, log::Level::Warn, log::Level::Error][level as usize]
        });
        return log::log!(target: "bt", level, "{line}");
    }
    let label = level.map_or("fault".into(), |level| level.to_string());
    // `eprintln!` would panic on a closed pipe.
    _ = writeln!(std::io::stderr(), "{label}: {line}");
}

/// A host that collects faults and log lines, and forwards everything else to another host.
///
/// # Examples
///
/// ```
/// # use bt_core::prelude::*;
/// use bt_core::Capture;
///
/// let tree = bt_nodes::library().load_str(r#"{
///     "root": { "type": "Log", "config": { "message": "Halt!" } }
/// }"#)?;
/// let mut host = Capture::new(());
/// Agent::new(&tree).tick(0.1, &mut host);
/// assert_eq!(host.log[0].message(), "Halt!");
/// assert!(host.faults.is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Capture<H = ()> {
    /// The wrapped host.
    pub host: H,
    /// The faults received so far.
    pub faults: Vec<Fault>,
    /// The log lines received so far.
    pub log: Vec<LogLine>,
}

impl<H> Capture<H> {
    /// Wraps a host. `Capture::new(())` has no world.
    pub fn new(host: H) -> Self {
        Capture { host, faults: Vec::new(), log: Vec::new() }
    }
}

impl<H: Host> Host for Capture<H> {
    fn component<'w>(&'w self, entity: Entity, request: &mut Request<'w>) {
        self.host.component(entity, request);
    }

    fn component_mut<'w>(&'w mut self, entity: Entity, request: &mut RequestMut<'w>) {
        self.host.component_mut(entity, request);
    }

    fn resource<'w>(&'w self, request: &mut Request<'w>) {
        self.host.resource(request);
    }

    fn resource_mut<'w>(&'w mut self, request: &mut RequestMut<'w>) {
        self.host.resource_mut(request);
    }

    fn is_alive(&self, entity: Entity) -> bool {
        self.host.is_alive(entity)
    }

    fn world_id(&self) -> Option<u64> {
        self.host.world_id()
    }

    fn despawn_count(&self) -> Option<u64> {
        self.host.despawn_count()
    }

    fn fault(&mut self, fault: Fault) {
        self.faults.push(fault);
    }

    fn log(&mut self, line: LogLine) {
        self.log.push(line);
    }
}
