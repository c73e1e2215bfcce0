//! One tick, with its events in a designer's words.

use std::collections::BTreeMap;

use bt_core::Status;
use bt_core::meta::Flow;
use bt_core::names::{printable, quote};
use bt_core::trace::{Entry, Moment, NodeId, TraceTick};
use serde::Serialize;

use super::Program;

const LONGEST_TEXT: usize = 400;

#[derive(Clone, Serialize)]
pub(crate) struct Frame {
    tick: u64,
    time: f64,
    status: Option<Status>,
    running: Vec<usize>,
    events: Vec<Event>,
    variables: BTreeMap<String, serde_json::Value>,
}

#[derive(Clone, Serialize)]
struct Event {
    kind: &'static str,
    node: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    /// For a halt: the node that caused it.
    #[serde(skip_serializing_if = "Option::is_none")]
    by: Option<usize>,
}

impl Frame {
    pub fn new(tick: &TraceTick, after: &Moment, program: &Program) -> Frame {
        Frame {
            tick: tick.tick,
            time: tick.time,
            status: tick.status,
            running: after.running.iter().filter_map(|id| program.number_of(*id)).collect(),
            events: tick.entries.iter().filter_map(|entry| Event::new(entry, program)).collect(),
            variables: after.variables.clone(),
        }
    }

    /// The first of these nodes that started in it.
    pub fn started(&self, nodes: &[usize]) -> Option<usize> {
        self.events
            .iter()
            .filter(|event| event.kind == "start")
            .filter_map(|event| event.node)
            .find(|node| nodes.contains(node))
    }

    /// Adds what EmitEvent sent, which a trace does not hold.
    pub fn note_emitted(&mut self, event: &bt_core::Event) {
        let text =
            printable(&format!("Emitted {} {}", quote(&event.name), event.payload), LONGEST_TEXT);
        self.events.push(Event { kind: "emit", node: None, text: Some(text), by: None });
    }
}

impl Event {
    fn new(entry: &Entry, program: &Program) -> Option<Event> {
        let number = |id: Option<NodeId>| program.number_of(id?);
        let event = |kind, node, text: Option<String>| Event {
            kind,
            node: number(node),
            text: text.map(|text| printable(&text, LONGEST_TEXT)),
            by: None,
        };
        Some(match entry {
            Entry::Start { node, .. } => event("start", Some(*node), None),
            Entry::Finish { node, status: Status::Success, .. } => {
                event("success", Some(*node), None)
            }
            Entry::Finish { node, .. } => event("failure", Some(*node), None),
            Entry::Halt { node, cause, by, .. } => {
                let why = why_halted(number(Some(*node))?, cause, number(*by), program);
                Event { by: number(*by), ..event("halt", Some(*node), Some(why)) }
            }
            Entry::Set { name, value, node, .. } => {
                event("change", *node, Some(format!("{} is now {value}", quote(name))))
            }
            Entry::Unset { name, node, .. } => {
                event("change", *node, Some(format!("{} is now unset", quote(name))))
            }
            Entry::Received { event: name, payload, .. } => {
                event("emit", None, Some(format!("Received {} {payload}", quote(name))))
            }
            Entry::Log { message, node, .. } => event("log", *node, Some(message.clone())),
            Entry::Fault { message, node, .. } => event("fault", *node, Some(message.clone())),
            Entry::Reset { .. } => {
                event("log", None, Some("The agent was reloaded or restored".into()))
            }
            _ => return None,
        })
    }
}

fn why_halted(node: usize, cause: &str, by: Option<usize>, program: &Program) -> String {
    let Some(by) = by else {
        return match cause {
            "host" => "the game stopped the agent",
            "reload" => "a reload took it away",
            "panic" => "a node panicked",
            other => other,
        }
        .into();
    };
    // An observer in an earlier branch of a Selector interrupts; any other guards its own branch.
    let common = program.lineage(by).find(|above| program.lineage(node).any(|own| own == *above));
    let is_rival =
        |common: usize| common != by && program.nodes[common].flow == Some(Flow::Selector);
    let deed = match (cause, common, program.nodes[by].type_name.as_str()) {
        ("observer", None, _) => "changed its answer",
        ("observer", Some(common), _) if is_rival(common) => {
            "now holds, and its branch comes first"
        }
        ("observer", ..) => "no longer holds",
        (_, _, "Timeout") => "ran out of time",
        (_, _, "RestartOnChange") => "saw its variable change",
        (_, _, "Parallel" | "ParallelSelector") => "met its policy",
        _ => "finished, or chose another child",
    };
    format!("{} {deed}", quote(&program.nodes[by].label))
}
