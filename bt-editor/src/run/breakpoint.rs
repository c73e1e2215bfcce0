//! What stops a run.

use bt_core::names::{normalize, quote};
use bt_core::trace::{Entry, NodeId};
use bt_core::{Agent, Document, NodeSpec, Status, Tree};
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
pub(crate) struct Wanted {
    on: Trigger<usize>,
    #[serde(default)]
    condition: String,
    #[serde(default)]
    is_for_any_agent: bool,
}

#[derive(Clone)]
pub(crate) struct Breakpoint {
    pub trigger: Trigger,
    /// A tree of one Check, since only the compiler reads expressions.
    condition: Option<Tree>,
    pub is_for_any_agent: bool,
}

impl Trigger {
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

    /// Returns it for a trace that has another number for its node's tree.
    pub fn in_tree(self, number: u32) -> Trigger {
        self.map(|node| Some(NodeId(number, node.1))).unwrap_or(self)
    }

    /// Returns it as the page knows it.
    pub fn numbered(&self, program: &Program) -> Option<Trigger<usize>> {
        self.map(|node| program.number_of(*node))
    }
}

impl<Node> Trigger<Node> {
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
    /// Leaves out those of unknown nodes. A condition with an error holds, so that nothing is missed.
    pub fn compile_all(wanted: &[Wanted], program: &Program) -> Vec<Breakpoint> {
        let compile = |one: &Wanted| {
            Some(Breakpoint {
                trigger: one.on.map(|node| program.id_of(*node))?,
                condition: compile_condition(&one.condition).ok().flatten(),
                is_for_any_agent: one.is_for_any_agent,
            })
        };
        wanted.iter().filter_map(compile).collect()
    }

    /// Whether its condition holds for an agent as it stands now.
    pub fn holds_for(&self, agent: &Agent) -> bool {
        self.condition.as_ref().is_none_or(|check| {
            let mut judge = Agent::new(check);
            for (name, value) in all_variables(agent) {
                _ = judge.set(&*name, value);
            }
            judge.tick(0.0, &mut ()) == Status::Success
        })
    }

    /// Returns the first of these entries that stops the agent.
    pub fn first_hit<'e>(
        all: &[Breakpoint],
        entries: impl IntoIterator<Item = &'e Entry>,
        agent: &Agent,
    ) -> Option<Trigger> {
        let stops = |trigger: &Trigger| {
            all.iter().any(|one| one.trigger == *trigger && one.holds_for(agent))
        };
        entries.into_iter().filter(|_| !all.is_empty()).filter_map(Trigger::of).find(stops)
    }
}

/// Returns `None` for an empty condition.
pub(crate) fn compile_condition(text: &str) -> Answer<Option<Tree>> {
    if text.trim().is_empty() {
        return Ok(None);
    }
    let mut library = bt_nodes::library();
    let check = library.load(Document::new(NodeSpec::new("bt:Check").set("expr", text)));
    check.map(Some).map_err(|problems| {
        Refusal::new(format!("{} is no condition: {}.", quote(text), first_error(&problems)))
    })
}
