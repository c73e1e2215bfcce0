//! Records an unwatched agent's last tick, so that it can be shown if it hits a breakpoint.
//!
//! A `Recorder` holds a copy of its agent's tree, which is too large to keep for every agent.

use std::collections::BTreeMap;

use bt_core::trace::{Entry, Moment, NodeId, TraceEvent, TraceTick};
use bt_core::{NodeRef, Status, Text, Tree, Value};
use serde_json::json;

use crate::run::{all_variables, private_key};

/// Limits memory use, because the host can keep writing to a paused agent or stop calling `sync`.
const MAX_NOTES: usize = 65_536;

#[derive(Default)]
pub(super) struct Notes {
    list: Vec<Note>,
    /// The values before the first note. A private variable is included only once it has changed.
    before: BTreeMap<Text, Value>,
    tick: (u64, f64),
}

/// Nodes are positions in the agent's own tree. Nodes of dynamic subtrees are left out.
enum Note {
    Start(u32),
    Finish(u32, Status),
    Halt(u32, &'static str, Option<u32>),
    Decision(u32, Option<usize>, String),
    /// A scope, a name, the value and the writer.
    Write(String, String, Option<Value>, Option<u32>),
    /// A kind of entry, its message and its node.
    Message(&'static str, String, Option<u32>),
    Received(Text, Value),
    End((u64, f64), Status),
}

impl Notes {
    pub fn record(&mut self, event: &TraceEvent, tree: &Tree) {
        let note = self.note_of(event, tree);
        if self.list.len() < MAX_NOTES {
            self.list.extend(note);
        }
    }

    fn note_of(&mut self, event: &TraceEvent, tree: &Tree) -> Option<Note> {
        use bt_core::trace::HaltCause::{Observer, Parent};
        let at = |node: NodeRef| node.tree().is_same(tree).then(|| node.position() as u32);
        Some(match *event {
            TraceEvent::Reset { agent, .. } => {
                self.list.clear();
                self.before = all_variables(agent);
                return None;
            }
            TraceEvent::TickStart { tick, time, .. } => {
                self.tick = (tick, time);
                return None;
            }
            TraceEvent::TickEnd { status, .. } => Note::End(self.tick, status),
            TraceEvent::Start { node, .. } => Note::Start(at(node)?),
            TraceEvent::Finish { node, status, .. } => Note::Finish(at(node)?, status),
            TraceEvent::Halt { node, cause, .. } => {
                let by = if let Observer(by) | Parent(by) = cause { at(by) } else { None };
                Note::Halt(at(node)?, cause.name(), by)
            }
            TraceEvent::Decision { node, choice, reason, .. } => {
                Note::Decision(at(node)?, choice, reason.into())
            }
            TraceEvent::Variable { name, scope, value, node, .. } => {
                Note::Write(scope.into(), name.into(), value.cloned(), node.and_then(at))
            }
            TraceEvent::Log(line) => {
                Note::Message("log", line.message().into(), line.node().and_then(at))
            }
            TraceEvent::Fault(fault) => {
                Note::Message("fault", fault.message().into(), fault.node().and_then(at))
            }
            TraceEvent::Received(event) => {
                Note::Received(event.name.clone(), event.payload.clone())
            }
            _ => return None,
        })
    }

    /// Applies the recorded writes to `before`, and clears the notes.
    pub fn forget(&mut self) {
        for note in self.list.drain(..) {
            let Note::Write(scope, name, value, _) = note else { continue };
            match value {
                Some(value) => self.before.insert(key(&scope, &name), value),
                None => self.before.remove(&key(&scope, &name)),
            };
        }
    }

    /// Returns the notes as ticks, and rewinds `moment` to before them.
    ///
    /// Anything that the host did after the last tick is added to a final copy of `now`.
    pub fn replay(&self, moment: &mut Moment, now: &TraceTick) -> Vec<TraceTick> {
        let (mut ticks, mut open) = (Vec::new(), now.clone());
        let tree = moment.tree;
        for note in &self.list {
            open.entries.extend(note.to_entry(tree));
            if let Note::End((tick, time), status) = *note {
                (open.tick, open.time, open.status) = (tick, time, Some(status));
                ticks.push(std::mem::replace(&mut open, now.clone()));
            }
        }
        if ticks.is_empty() || !open.entries.is_empty() {
            ticks.push(open);
        }
        for note in self.list.iter().rev() {
            match note {
                Note::Start(node) => _ = moment.running.remove(&NodeId(tree, *node)),
                Note::Finish(node, _) | Note::Halt(node, ..) => {
                    moment.running.insert(NodeId(tree, *node));
                }
                Note::Write(scope, name, ..) => {
                    let variables = match &**scope {
                        "" => &mut moment.variables,
                        _ => moment.private.entry(scope.clone()).or_default(),
                    };
                    match self.before.get(&key(scope, name)) {
                        Some(value) => variables.insert(name.clone(), value.to_serde()),
                        None => variables.remove(name),
                    };
                }
                _ => {}
            }
        }
        moment.private.retain(|_, variables| !variables.is_empty());
        ticks
    }
}

fn key(scope: &str, name: &str) -> Text {
    if scope.is_empty() { name.into() } else { private_key(scope, name).as_str().into() }
}

impl Note {
    /// Outside bt-core, an `Entry` can only be created by deserializing it.
    fn to_entry(&self, tree: u32) -> Option<Entry> {
        let id = |node: u32| NodeId(tree, node);
        let entry = match self {
            Note::Start(node) => json!({ "is": "start", "node": id(*node) }),
            Note::Finish(node, status) => {
                json!({ "is": "finish", "node": id(*node), "status": status })
            }
            Note::Halt(node, cause, by) => {
                json!({ "is": "halt", "node": id(*node), "cause": cause, "by": by.map(id) })
            }
            Note::Decision(node, choice, reason) => {
                json!({ "is": "decision", "node": id(*node), "choice": choice, "reason": reason })
            }
            Note::Write(scope, name, value, node) => json!({
                "is": if value.is_some() { "set" } else { "unset" },
                "name": name,
                "private": !scope.is_empty(),
                "scope": scope,
                "value": value.as_ref().map(Value::to_serde),
                "node": node.map(id),
            }),
            Note::Message(kind, message, node) => {
                json!({ "is": kind, "message": message, "node": node.map(id) })
            }
            Note::Received(name, payload) => {
                json!({ "is": "received", "event": &**name, "payload": payload.to_serde() })
            }
            Note::End(..) => return None,
        };
        serde_json::from_value(entry).ok()
    }
}
