//! One tick as the page shows it, with its events described for designers.

use bt_core::Status;
use bt_core::names::{printable, quote};
use bt_core::trace::{Entry, NodeId, TraceTick};
use bt_nodes::halts;
use serde::Serialize;

use super::sample::Gauge;
use super::{Playback, Sample, Variables, private_key};

const MAX_TEXT_LENGTH: usize = 400;

#[derive(Clone, Serialize)]
pub(crate) struct Frame {
    tick: u64,
    time: f64,
    status: Option<Status>,
    running: Vec<usize>,
    events: Vec<Event>,
    /// Includes the globals. A trace's frame omits it if nothing changed since the previous frame.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variables: Option<Variables>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    gauges: Vec<Gauge>,
}

#[derive(Clone, Default, Serialize)]
struct Event {
    kind: &'static str,
    node: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    /// For a halt: the node that caused it, and that node's new result if it is a test.
    #[serde(skip_serializing_if = "Option::is_none")]
    by: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    holds: Option<bool>,
    /// For a change of a variable: its key, and its value unless it is unset.
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<serde_json::Value>,
}

impl Playback {
    /// Advances to the end of the tick, and returns its frame. `sample` was taken after the tick.
    pub fn advance(&mut self, tick: &TraceTick, sample: &Sample) -> Frame {
        let mut events = Vec::new();
        for (at, entry) in tick.entries.iter().enumerate() {
            events.extend(Event::new(&tick.entries, at, self));
            self.moment.apply(entry);
        }
        Frame {
            tick: tick.tick,
            time: tick.time,
            status: tick.status,
            running: self
                .moment
                .running
                .iter()
                .filter_map(|id| self.program.number_of(*id))
                .collect(),
            events,
            variables: Some(sample.variables(&self.moment)),
            gauges: sample.gauges(&self.program),
        }
    }
}

impl Frame {
    /// Adds an event that EmitEvent sent. Traces do not record those.
    pub fn note_emitted(&mut self, event: &bt_core::Event) {
        let text = printable(
            &format!("Emitted {} {}", quote(&event.name), event.payload),
            MAX_TEXT_LENGTH,
        );
        self.events.push(Event { kind: "emit", text: Some(text), ..Event::default() });
    }
}

impl Event {
    /// Describes an entry. `playback` must be positioned just before it.
    fn new(entries: &[Entry], at: usize, playback: &Playback) -> Option<Event> {
        let program = &playback.program;
        let number = |id: Option<NodeId>| program.number_of(id?);
        let event = |kind, node, text: Option<String>| Event {
            kind,
            node: number(node),
            text: text.map(|text| printable(&text, MAX_TEXT_LENGTH)),
            ..Event::default()
        };
        let change = |name: &String,
                      is_private: bool,
                      scope: &str,
                      value: Option<&serde_json::Value>,
                      node| {
            let shown = value.map_or("unset".into(), ToString::to_string);
            let key = if is_private { private_key(scope, name) } else { name.clone() };
            Event {
                // A trace from the first release has no scope.
                name: Some(key).filter(|_| !is_private || !scope.is_empty()),
                value: value.cloned(),
                ..event("change", node, Some(format!("{} is now {shown}", quote(name))))
            }
        };
        Some(match &entries[at] {
            Entry::Start { node, .. } => event("start", Some(*node), None),
            Entry::Finish { node, status: Status::Success, .. } => {
                event("success", Some(*node), None)
            }
            Entry::Finish { node, .. } => event("failure", Some(*node), None),
            Entry::Halt { node, by, .. } => {
                let label = |id| {
                    number(Some(id)).map_or("?".into(), |node| quote(&program.nodes[node].label))
                };
                let why = halts::explain(&playback.trace, entries, at, &playback.moment, label)?;
                Event {
                    by: number(*by),
                    holds: why.holds,
                    ..event("halt", Some(*node), Some(why.text))
                }
            }
            Entry::Set { name, private, scope, value, node, .. } => {
                change(name, *private, scope, Some(value), *node)
            }
            Entry::Unset { name, private, scope, node, .. } => {
                change(name, *private, scope, None, *node)
            }
            Entry::Received { event: name, payload, .. } => {
                event("emit", None, Some(format!("Received {} {payload}", quote(name))))
            }
            Entry::Decision { node, reason, .. } => {
                let label = quote(&program.nodes[number(Some(*node))?].label);
                event("log", Some(*node), Some(format!("{label}: {reason}")))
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
