//! One tick, with its events in a designer's words.

use std::collections::{BTreeMap, BTreeSet};

use bt_core::Status;
use bt_core::names::{printable, quote};
use bt_core::trace::{Entry, Moment, NodeId, TraceTick};
use serde::Serialize;

use super::{Program, halts};

const LONGEST_TEXT: usize = 400;

pub(crate) type Variables = BTreeMap<String, serde_json::Value>;

#[derive(Clone, Serialize)]
pub(crate) struct Frame {
    tick: u64,
    time: f64,
    status: Option<Status>,
    running: Vec<usize>,
    events: Vec<Event>,
    /// With the globals. Left out of a trace's frame if they are the last frame's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variables: Option<Variables>,
}

#[derive(Clone, Default, Serialize)]
struct Event {
    kind: &'static str,
    node: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    /// For a halt: the node that caused it, and that node's new answer if it is a test.
    #[serde(skip_serializing_if = "Option::is_none")]
    by: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    holds: Option<bool>,
    /// For a change of a variable that is not private: its name, and its value unless it is unset.
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<serde_json::Value>,
}

impl Frame {
    /// Moves `moment` to the end of the tick. `globals` are as they were found after it.
    pub fn advance(
        moment: &mut Moment,
        tick: &TraceTick,
        globals: &Variables,
        program: &Program,
    ) -> Frame {
        let mut known = moment.variables.clone();
        known.extend(globals.clone());
        let mut events = Vec::new();
        for at in 0..tick.entries.len() {
            let Some(event) = Event::new(&tick.entries, at, &known, program) else { continue };
            match (&event.name, &event.value) {
                (Some(name), Some(value)) => _ = known.insert(name.clone(), value.clone()),
                (Some(name), None) => _ = known.remove(name),
                _ => {}
            }
            events.push(event);
        }
        moment.advance(tick);
        let mut variables = moment.variables.clone();
        variables.extend(globals.clone());
        Frame {
            tick: tick.tick,
            time: tick.time,
            status: tick.status,
            running: moment.running.iter().filter_map(|id| program.number_of(*id)).collect(),
            events,
            variables: Some(variables),
        }
    }

    /// Adds what EmitEvent sent, which a trace does not hold.
    pub fn note_emitted(&mut self, event: &bt_core::Event) {
        let text =
            printable(&format!("Emitted {} {}", quote(&event.name), event.payload), LONGEST_TEXT);
        self.events.push(Event { kind: "emit", text: Some(text), ..Event::default() });
    }
}

impl Event {
    /// `known` are the variables just before the entry.
    fn new(entries: &[Entry], at: usize, known: &Variables, program: &Program) -> Option<Event> {
        let number = |id: Option<NodeId>| program.number_of(id?);
        let event = |kind, node, text: Option<String>| Event {
            kind,
            node: number(node),
            text: text.map(|text| printable(&text, LONGEST_TEXT)),
            ..Event::default()
        };
        let change = |name: &String, is_private: bool, value: Option<&serde_json::Value>, node| {
            let shown = value.map_or("unset".into(), ToString::to_string);
            Event {
                name: (!is_private).then(|| name.clone()),
                value: value.filter(|_| !is_private).cloned(),
                ..event("change", node, Some(format!("{} is now {shown}", quote(name))))
            }
        };
        Some(match &entries[at] {
            Entry::Start { node, .. } => event("start", Some(*node), None),
            Entry::Finish { node, status: Status::Success, .. } => {
                event("success", Some(*node), None)
            }
            Entry::Finish { node, .. } => event("failure", Some(*node), None),
            Entry::Halt { node, cause, by, .. } => {
                // A wide Parallel halts many nodes in one tick, and the cause is near each.
                const NEARBY: usize = 256;
                let around = [
                    &entries[at.saturating_sub(NEARBY)..at],
                    &entries[at..entries.len().min(at + NEARBY)],
                ];
                let why = halts::explain(number(Some(*node))?, cause, number(*by), around, program);
                let text = Some(why.text + &values_read_by(&why.deciders, known, program));
                Event { by: number(*by), holds: why.holds, ..event("halt", Some(*node), text) }
            }
            Entry::Set { name, private, value, node, .. } => {
                change(name, *private, Some(value), *node)
            }
            Entry::Unset { name, private, node, .. } => change(name, *private, None, *node),
            Entry::Received { event: name, payload, .. } => {
                event("emit", None, Some(format!("Received {} {payload}", quote(name))))
            }
            Entry::Decision { node, reason, .. } => event("log", Some(*node), Some(reason.clone())),
            Entry::Log { message, node, .. } => event("log", *node, Some(message.clone())),
            Entry::Fault { message, node, .. } => event("fault", *node, Some(message.clone())),
            Entry::Reset { .. } => {
                event("log", None, Some("The agent was reloaded or restored".into()))
            }
            _ => return None,
        })
    }
}

/// Returns text such as " (`health` is 10)". A trace does not hold every value, and those are left out.
fn values_read_by(nodes: &[usize], known: &Variables, program: &Program) -> String {
    let told = |name: &String| Some(format!("{} is {}", quote(name), known.get(name)?));
    let names: BTreeSet<_> =
        nodes.iter().flat_map(|node| &program.nodes[*node].variables).collect();
    let values: Vec<_> = names.into_iter().filter_map(told).collect();
    if values.is_empty() { String::new() } else { format!(" ({})", values.join(", ")) }
}
