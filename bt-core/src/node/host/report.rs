//! What the host is told: faults and log lines.

use std::fmt;
use std::io::Write;

use super::{Host, Request, RequestMut};
use crate::base::names::printable;
use crate::{AgentId, Entity, NodeRef, Tree};

/// Who made a report.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    pub node: Option<(Tree, u32)>,
    pub entity: Entity,
    pub agent: Option<AgentId>,
}

macro_rules! origin_accessors {
    () => {
        /// The text.
        pub fn message(&self) -> &str {
            &self.message
        }

        /// The node that it comes from, if it comes from one.
        pub fn node(&self) -> Option<NodeRef<'_>> {
            self.origin.node.as_ref().map(|(tree, index)| tree.node_at(*index))
        }

        /// The agent's entity. [`Entity::PLACEHOLDER`] if it has none, or the report is a manager's own.
        pub fn entity(&self) -> Entity {
            self.origin.entity
        }

        /// The agent's id, if one of a manager's nodes made it.
        pub fn agent_id(&self) -> Option<AgentId> {
            self.origin.agent
        }

        pub(crate) fn of_agent(mut self, agent: Option<AgentId>) -> Self {
            self.origin.agent = agent;
            self
        }
    };
}

/// Something went wrong in a tick. The node failed, and the tree went on.
#[derive(Clone, Debug)]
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

impl std::error::Error for Fault {}

/// How much a log line matters.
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
    /// News.
    #[default]
    Info,
    /// Something looks wrong.
    Warn,
    /// Something is wrong.
    Error,
}

impl fmt::Display for LogLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["info", "warn", "error"][*self as usize])
    }
}

/// A line that a node logged.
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

    /// How much it matters.
    pub fn level(&self) -> LogLevel {
        self.level
    }
}

impl fmt::Display for LogLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.message, usize::MAX))
    }
}

/// The faults and log lines of agents that ticked on another thread, in order.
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

    /// Hands them all to a host, and leaves none.
    pub fn deliver(&mut self, host: &mut dyn Host) {
        for report in self.0.drain(..) {
            match report {
                Report::Fault(fault) => host.fault(fault),
                Report::Log(line) => host.log(line),
            }
        }
    }
}

/// Where a host's reports go unless it takes them: to the `log` crate's logger if there is one, else
/// to standard error. `level` is `None` for a fault.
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

/// A host that keeps faults and log lines for you to look at, and leaves all else to another.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Capture<H = ()> {
    /// The host inside.
    pub host: H,
    /// The faults so far.
    pub faults: Vec<Fault>,
    /// The log lines so far.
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
