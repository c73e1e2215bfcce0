//! Breakpoints and their conditions.

use bt_core::json::Json;
use bt_core::names::{normalize, quote};
use bt_core::trace::{Entry, Moment, NodeId, Recorder, TraceTick};
use bt_core::{Agent, Document, NodeSpec, Status, Tree};
use bt_nodes::halts;
use serde::{Deserialize, Serialize};

use super::{Program, all_variables};
use crate::draft::first_error;
use crate::refusal::{Answer, Refusal};

/// Something that happens in a tick. The page numbers nodes as its [`Program`] does.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Trigger<Node = NodeId> {
    Start(Node),
    Success(Node),
    Failure(Node),
    Abort(Node),
    Transition(Node),
    Change(String),
}

/// A breakpoint as the page sends it.
#[derive(Clone, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub(crate) struct BreakpointSpec {
    on: Trigger<usize>,
    #[serde(default)]
    condition: String,
    #[serde(default)]
    is_for_any_agent: bool,
}

#[derive(Clone)]
pub(crate) struct Breakpoint {
    pub trigger: Trigger,
    /// A tree with a single Check node, because only the compiler can parse expressions.
    condition: Option<Tree>,
    /// The private variables that the condition reads, by scope and name. Inner scopes come last.
    private: Vec<(String, String)>,
    pub is_for_any_agent: bool,
}

impl Trigger {
    /// If `entries[at]` is a halt because an observer became false, returns that observer's
    /// failure. Observer checks are not traced, so no other entry records it.
    fn of_observer(entries: &[Entry], at: usize, agent: &Agent) -> Option<Trigger> {
        let Entry::Halt { by: Some(by), .. } = entries[at] else { return None };
        let trace = agent.tracer().map(Recorder::recorded)?;
        let why = halts::explain(trace, entries, at, &Moment::default(), |_| String::new())?;
        (why.holds == Some(false)).then_some(Trigger::Failure(by))
    }

    pub fn of(entry: &Entry) -> Option<Trigger> {
        Some(match entry {
            Entry::Start { node, .. } => Trigger::Start(*node),
            Entry::Finish { node, status: Status::Success, .. } => Trigger::Success(*node),
            Entry::Finish { node, .. } => Trigger::Failure(*node),
            Entry::Halt { node, .. } => Trigger::Abort(*node),
            Entry::Decision { node, choice: Some(_), .. } => Trigger::Transition(*node),
            Entry::Set { name, private: false, .. } | Entry::Unset { name, private: false, .. } => {
                Trigger::Change(name.clone())
            }
            _ => return None,
        })
    }

    /// Returns the trigger with its node's tree renumbered, for use in another trace.
    pub fn in_tree(self, number: u32) -> Trigger {
        self.map(|node| Some(NodeId(number, node.1))).unwrap_or(self)
    }

    /// Returns the trigger with the page's number for its node.
    pub fn numbered(&self, program: &Program) -> Option<Trigger<usize>> {
        self.map(|node| program.number_of(*node))
    }
}

impl<Node> Trigger<Node> {
    fn node(&self) -> Option<&Node> {
        use Trigger::{Abort, Change, Failure, Start, Success, Transition};
        match self {
            Start(node) | Success(node) | Failure(node) | Abort(node) | Transition(node) => {
                Some(node)
            }
            Change(_) => None,
        }
    }

    fn map<Other>(&self, convert: impl Fn(&Node) -> Option<Other>) -> Option<Trigger<Other>> {
        Some(match self {
            Trigger::Start(node) => Trigger::Start(convert(node)?),
            Trigger::Success(node) => Trigger::Success(convert(node)?),
            Trigger::Failure(node) => Trigger::Failure(convert(node)?),
            Trigger::Abort(node) => Trigger::Abort(convert(node)?),
            Trigger::Transition(node) => Trigger::Transition(convert(node)?),
            Trigger::Change(name) => Trigger::Change(normalize(name).into()),
        })
    }
}

impl Breakpoint {
    /// Compiles breakpoints, and skips those on unknown nodes. An invalid condition counts as true,
    /// so that no hit is missed.
    pub fn compile_all(wanted: &[BreakpointSpec], program: &Program) -> Vec<Breakpoint> {
        let compile = |one: &BreakpointSpec| {
            let names = names_in(&one.condition);
            let private = one.on.node().map(|node| program.private_at(*node)).unwrap_or_default();
            Some(Breakpoint {
                private: private.into_iter().filter(|(_, name)| names.contains(name)).collect(),
                trigger: one.on.map(|node| program.id_of(*node))?,
                condition: compile_condition(&one.condition).ok().flatten(),
                is_for_any_agent: one.is_for_any_agent,
            })
        };
        wanted.iter().filter_map(compile).collect()
    }

    /// Returns whether the condition is true for the agent's current variables.
    pub fn holds_for(&self, agent: &Agent) -> bool {
        self.condition.as_ref().is_none_or(|check| {
            let mut judge = Agent::new(check);
            for (name, value) in all_variables(agent) {
                _ = judge.set(&*name, value);
            }
            let recorder = agent.tracer::<Recorder>().filter(|_| !self.private.is_empty());
            let now = recorder.map(Recorder::now).unwrap_or_default();
            for (scope, name) in &self.private {
                match now.private.get(scope).and_then(|own| own.get(name)) {
                    Some(value) => _ = judge.set(name, Json::from(value.clone()).to_value()),
                    None => judge.unset(name),
                }
            }
            judge.tick(0.0, &mut ()) == Status::Success
        })
    }

    /// Like [`Breakpoint::holds_for`], but attaches a recorder for a moment if it needs one to read
    /// private variables.
    pub fn holds_for_unwatched(&self, agent: &mut Agent) -> bool {
        if self.private.is_empty() || agent.has_tracer() {
            return self.holds_for(agent);
        }
        agent.set_tracer(Recorder::new(1));
        let holds = self.holds_for(agent);
        agent.take_tracer();
        holds
    }

    /// Returns the first event in these ticks that hits a breakpoint.
    pub fn first_hit<'e>(
        all: &[Breakpoint],
        ticks: impl IntoIterator<Item = &'e TraceTick>,
        agent: &Agent,
    ) -> Option<Trigger> {
        let stops = |trigger: &Trigger| {
            all.iter().any(|one| one.trigger == *trigger && one.holds_for(agent))
        };
        let triggers = |TraceTick { entries, .. }: &'e TraceTick| {
            (0..entries.len()).flat_map(move |at| {
                [Trigger::of(&entries[at]), Trigger::of_observer(entries, at, agent)]
            })
        };
        ticks.into_iter().filter(|_| !all.is_empty()).flat_map(triggers).flatten().find(stops)
    }
}

/// Returns the variables that a condition names.
pub(crate) fn names_in(condition: &str) -> Vec<String> {
    let mut names = Vec::new();
    bt_core::rename_in_expression(condition, |name| {
        names.push(normalize(name).into());
        None
    });
    names
}

/// Compiles a breakpoint's condition. Returns `None` if it is empty.
pub(crate) fn compile_condition(text: &str) -> Answer<Option<Tree>> {
    if text.trim().is_empty() {
        return Ok(None);
    }
    let mut library = bt_nodes::library();
    let check = library.load(Document::new(NodeSpec::new("bt:Check").set("expr", text)));
    check.map(Some).map_err(|problems| {
        Refusal::new(format!(
            "{} is not a valid condition: {}.",
            quote(text),
            first_error(&problems)
        ))
    })
}
