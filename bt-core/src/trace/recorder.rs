//! A tracer that records a [`Trace`].

use std::io::{self, Write};

use super::file::{self, Line};
use super::{
    Entry, HaltCause, Moment, NodeId, Trace, TraceEvent, TraceNode, TraceTick, TraceTree, Tracer,
};
use crate::{Agent, NodeRef, Tree};

/// The game can keep writing to a paused agent. At this many entries, overwritten values are
/// dropped. If more than half remain, they are stored as a tick.
const MAX_BETWEEN_TICKS: usize = 1024;

/// A tracer that records an agent's most recent ticks.
///
/// # Examples
/// ```
/// use bt_core::prelude::*;
/// use bt_core::trace::Recorder;
///
/// let mut library = Library::new(bt_nodes::registry());
/// let mut agent = Agent::new(&library.load(Document::new(NodeSpec::new("Idle")))?);
/// agent.set_tracer(Recorder::new(2));
/// for step in 1..=3 {
///     agent.set("step", step)?;
///     agent.tick(0.1, &mut ());
/// }
///
/// let trace = agent.tracer::<Recorder>().unwrap().recorded();
/// assert_eq!(trace.ticks.len(), 2);
/// assert_eq!(trace.moment_after(1).variables["step"], 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Recorder {
    trace: Trace,
    capacity: usize,
    open: TraceTick,
    is_in_tick: bool,
    /// The trees in the trace, each with its number and the value of `closed` when it was last
    /// used.
    trees: Vec<(Tree, u32, u64)>,
    trees_seen: u32,
    closed: u64,
    file: Option<Box<dyn Write + Send + Sync>>,
    error: Option<io::Error>,
}

impl Recorder {
    /// Creates a recorder that keeps the last `ticks` ticks, and always at least one.
    pub fn new(ticks: usize) -> Recorder {
        Recorder {
            trace: Trace::default(),
            capacity: ticks.max(1),
            open: TraceTick::default(),
            is_in_tick: false,
            trees: Vec::new(),
            trees_seen: 0,
            closed: 0,
            file: None,
            error: None,
        }
    }

    /// Makes the recorder also write each tick to `file` as it ends, so that a crash loses no
    /// completed tick.
    pub fn writing_to(mut self, file: impl Write + Send + Sync + 'static) -> Recorder {
        self.file = Some(Box::new(file));
        self
    }

    /// Returns the error that stopped writing to the file, if there was one.
    pub fn write_error(&self) -> Option<&io::Error> {
        self.error.as_ref()
    }

    /// Returns the recorded ticks.
    pub fn recorded(&self) -> &Trace {
        &self.trace
    }

    /// Returns a copy of [`Recorder::recorded`] that also includes what the game did since the last
    /// tick.
    pub fn to_trace(&self) -> Trace {
        let mut trace = self.trace.clone();
        trace.ticks.extend(Some(self.open.clone()).filter(|open| !open.entries.is_empty()));
        trace
    }

    /// Returns the current state, including what the game did since the last tick.
    pub fn now(&self) -> Moment {
        let mut now = self.trace.moment_after(self.trace.ticks.len());
        now.advance(&self.open);
        now
    }

    /// Returns a node's id in the trace, or `None` if the trace does not have the node's tree.
    pub fn id_of(&self, node: NodeRef) -> Option<NodeId> {
        let (_, number, _) = self.trees.iter().find(|(known, ..)| known.is_same(node.tree()))?;
        Some(NodeId(*number, node.index))
    }

    fn id(&mut self, node: NodeRef) -> NodeId {
        NodeId(self.number_of(node.tree()), node.index)
    }

    fn number_of(&mut self, tree: &Tree) -> u32 {
        if let Some((_, number, last_mention)) =
            self.trees.iter_mut().find(|(known, ..)| known.is_same(tree))
        {
            *last_mention = self.closed;
            return *number;
        }
        let (number, outline) = (self.trees_seen, outline(tree));
        self.trees_seen += 1;
        self.trees.push((tree.clone(), number, self.closed));
        self.write(&Line::Tree { number, tree: std::borrow::Cow::Borrowed(&outline) });
        self.trace.trees.insert(number, outline);
        number
    }

    fn reset(&mut self, agent: &Agent) -> Option<Entry> {
        let is_first = self.trees_seen == 0;
        if is_first {
            self.write(&file::HEADER);
            (self.open.tick, self.open.time) = (agent.header().ticks.into(), agent.time());
        }
        let mut to = Moment {
            tree: self.number_of(agent.tree()),
            running: agent.active_nodes().into_iter().map(|node| self.id(node)).collect(),
            ..Moment::default()
        };
        let table = agent.tree().table();
        let globals = table
            .global_slots()
            .filter_map(|(_, slot)| Some(("", table.name(slot), agent.slot_value(slot)?)));
        let own = agent.own_variables().map(|one| (&**one.scope, &**one.name, one.value));
        for (scope, name, value) in globals.chain(own) {
            let variables = match scope {
                "" => &mut to.variables,
                _ => to.private.entry(scope.into()).or_default(),
            };
            variables.insert(name.into(), readable(value.to_serde()));
        }
        if !is_first {
            return Some(Entry::Reset { to });
        }
        self.write(&Line::Start(std::borrow::Cow::Borrowed(&to)));
        self.trace.start = to;
        None
    }

    fn close_tick(&mut self) {
        let next = TraceTick { tick: self.open.tick, time: self.open.time, ..TraceTick::default() };
        let tick = std::mem::replace(&mut self.open, next);
        self.write(&Line::Tick(std::borrow::Cow::Borrowed(&tick)));
        self.trace.ticks.push_back(tick);
        self.closed += 1;
        if self.trace.ticks.len() > self.capacity
            && let Some(oldest) = self.trace.ticks.pop_front()
        {
            self.trace.start.advance(&oldest);
            self.forget_unused_trees();
        }
    }

    fn forget_unused_trees(&mut self) {
        let (start, oldest) = (&self.trace.start, self.closed - self.trace.ticks.len() as u64);
        let is_used =
            |number: u32| start.tree == number || start.running.iter().any(|node| node.0 == number);
        for (_, number, _) in self
            .trees
            .extract_if(.., |(_, number, last_mention)| *last_mention < oldest && !is_used(*number))
        {
            self.trace.trees.remove(&number);
        }
    }

    fn write(&mut self, line: &Line) {
        if let Some(error) =
            self.file.as_mut().and_then(|file| line.write(file).and_then(|()| file.flush()).err())
        {
            (self.file, self.error) = (None, Some(error));
        }
    }

    fn entry(&mut self, event: &TraceEvent) -> Option<Entry> {
        Some(match *event {
            TraceEvent::Reset { agent } => return self.reset(agent),
            TraceEvent::Start { node } => Entry::Start { node: self.id(node) },
            TraceEvent::Finish { node, status } => Entry::Finish { node: self.id(node), status },
            TraceEvent::Halt { node, cause } => {
                let by = if let HaltCause::Observer(by) | HaltCause::Parent(by) = cause {
                    Some(self.id(by))
                } else {
                    None
                };
                Entry::Halt { node: self.id(node), cause: cause.name().into(), by }
            }
            TraceEvent::Decision { node, choice, reason } => {
                Entry::Decision { node: self.id(node), choice, reason: reason.into() }
            }
            TraceEvent::Variable { name, private, scope, value, node } => {
                let (name, scope, node) =
                    (name.into(), scope.into(), node.map(|node| self.id(node)));
                match value {
                    Some(value) => {
                        Entry::Set { name, private, scope, value: readable(value.to_serde()), node }
                    }
                    None => Entry::Unset { name, private, scope, node },
                }
            }
            TraceEvent::Received(event) => Entry::Received {
                event: event.name.to_string(),
                payload: readable(event.payload.to_serde()),
            },
            TraceEvent::Log(line) => Entry::Log {
                message: line.message().into(),
                node: line.node().map(|node| self.id(node)),
            },
            TraceEvent::Fault(fault) => Entry::Fault {
                message: fault.message().into(),
                node: fault.node().map(|node| self.id(node)),
            },
            TraceEvent::TickStart { .. }
            | TraceEvent::TickEnd { .. }
            | TraceEvent::Resume { .. }
            | TraceEvent::Yield { .. } => return None,
        })
    }
}

impl Tracer for Recorder {
    fn trace(&mut self, event: &TraceEvent<'_>) {
        let entry = self.entry(event);
        self.open.entries.extend(entry);
        match *event {
            TraceEvent::TickStart { tick, time } => {
                (self.open.tick, self.open.time, self.is_in_tick) = (tick, time, true)
            }
            TraceEvent::TickEnd { status } => {
                (self.open.status, self.is_in_tick) = (Some(status), false);
                self.close_tick();
            }
            _ if !self.is_in_tick && self.open.entries.len() >= MAX_BETWEEN_TICKS => {
                drop_overwritten(&mut self.open.entries);
                if self.open.entries.len() > MAX_BETWEEN_TICKS / 2 {
                    self.close_tick();
                }
            }
            _ => {}
        }
    }
}

/// Keeps only the game's last write to each variable. Setting and then unsetting leaves one entry.
fn drop_overwritten(entries: &mut Vec<Entry>) {
    let mut written = std::collections::HashSet::new();
    entries.reverse();
    entries.retain(|entry| match entry {
        Entry::Set { name, private: false, node: None, .. }
        | Entry::Unset { name, private: false, node: None, .. } => written.insert(name.clone()),
        _ => true,
    });
    entries.reverse();
}

/// Writes what the game did after the last tick to the file, such as the halts from stopping the
/// agent.
impl Drop for Recorder {
    fn drop(&mut self) {
        if self.file.is_some() && !self.open.entries.is_empty() {
            self.close_tick();
        }
    }
}

impl std::fmt::Debug for Recorder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Recorder").field("ticks", &self.trace.ticks.len()).finish_non_exhaustive()
    }
}

fn outline(tree: &Tree) -> TraceTree {
    let mut files = std::collections::BTreeMap::new();
    let nodes = tree.nodes().map(|node| TraceNode {
        type_name: node.meta().name.clone(),
        kind: node.meta().kind,
        is_stand_in: node.meta().is_stand_in,
        id: node.id().map(String::from),
        name: node.name().map(String::from),
        abort_type: node.abort_type(),
        parent: node.info().parent,
        depth: node.info().depth,
        variables: tree
            .variables_of(node.index)
            .map(|(scope, name)| (scope.into(), name.into()))
            .collect(),
        scope: node.scope().map(String::from),
        place: node.place().map(|place| {
            let source = place.source();
            files.entry(source.name().to_owned()).or_insert_with(|| source.text().to_owned());
            (source.name().into(), place.line(), place.span().start())
        }),
    });
    TraceTree { name: tree.name().into(), nodes: nodes.collect(), files }
}

/// Truncates values that are nested too deeply for the trace file to be parsed again.
fn readable(mut json: serde_json::Value) -> serde_json::Value {
    use serde_json::Value::{Array, Object};
    fn cut(json: &mut serde_json::Value, levels: usize) {
        match json {
            Array(_) | Object(_) if levels == 0 => *json = "<too deep>".into(),
            Array(items) => items.iter_mut().for_each(|item| cut(item, levels - 1)),
            Object(members) => members.values_mut().for_each(|member| cut(member, levels - 1)),
            _ => {}
        }
    }
    cut(&mut json, 100);
    json
}
