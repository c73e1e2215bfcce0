//! A trace as plain data.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

use crate::format::meta::NodeKind;
use crate::{AbortType, Status};

/// Some ticks of one agent, with the trees that it ran. A [`Recorder`](super::Recorder) makes one.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Trace {
    /// By number: the agent's tree, and any that it was reloaded to or that a bound SubTree picked.
    pub trees: BTreeMap<u32, TraceTree>,
    /// How things stood before the first tick.
    pub start: Moment,
    /// The ticks, oldest first.
    pub ticks: VecDeque<TraceTick>,
    /// Whether the file that it was read from ends in the middle of a line.
    #[serde(rename = "isCutOff")]
    pub is_cut_off: bool,
}

/// A node of a [`Trace`]: the number of its tree, and its position in that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NodeId(pub u32, pub u32);

/// A tree as a trace carries it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TraceTree {
    /// Its name.
    pub name: String,
    /// Its nodes, parents before children, with fixed subtrees expanded.
    pub nodes: Vec<TraceNode>,
    /// The text of each file that it came from, by name.
    #[serde(default)]
    pub files: BTreeMap<String, String>,
}

/// A node as a trace carries it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TraceNode {
    /// Its type.
    #[serde(rename = "type")]
    pub type_name: String,
    /// Its type's kind.
    pub kind: NodeKind,
    /// Whether it [stands in](crate::Registry::set_stand_in) for a node that is not registered.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_stand_in: bool,
    /// Its `id`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// Its `name`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Its `abortType`.
    #[serde(default)]
    pub abort_type: AbortType,
    /// Its parent's position.
    pub parent: Option<u32>,
    /// How many nodes are above it, those above a bound SubTree included.
    pub depth: u32,
    /// Where it stands: its file's name, its line, and the offset of its first byte.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<(String, usize, usize)>,
    /// The variables that its fields name: the scope that each is private to, or else nothing, and its name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variables: Vec<(String, String)>,
    /// For a SubTree: its [scope](crate::NodeRef::scope).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
}

/// What runs and what the variables hold, between two ticks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Moment {
    /// The number of the agent's tree.
    pub tree: u32,
    /// The running nodes.
    pub running: BTreeSet<NodeId>,
    /// The set variables, with the globals that the tree names and without subtrees' private ones.
    pub variables: BTreeMap<String, serde_json::Value>,
    /// The private ones that are set, by [scope](crate::NodeRef::scope).
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub private: BTreeMap<String, BTreeMap<String, serde_json::Value>>,
}

/// One tick, with what the host did since the one before.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TraceTick {
    /// Which of the agent's ticks it is, from 1.
    pub tick: u64,
    /// The agent's time.
    pub time: f64,
    /// The root's answer. Without one, these are only the host's doings after that tick.
    pub status: Option<Status>,
    /// What happened, in order.
    pub entries: Vec<Entry>,
}

/// One thing that happened. The fields are those of the [`TraceEvent`](super::TraceEvent) of the same name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "camelCase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Entry {
    #[non_exhaustive]
    Start { node: NodeId },
    #[non_exhaustive]
    Finish { node: NodeId, status: Status },
    /// `cause` is `observer`, `parent`, `host`, `reload` or `panic`; `by` is the node, for the first two.
    #[non_exhaustive]
    Halt { node: NodeId, cause: String, by: Option<NodeId> },
    #[non_exhaustive]
    Set {
        name: String,
        private: bool,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        scope: String,
        value: serde_json::Value,
        node: Option<NodeId>,
    },
    #[non_exhaustive]
    Unset {
        name: String,
        private: bool,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        scope: String,
        node: Option<NodeId>,
    },
    #[non_exhaustive]
    Received { event: String, payload: serde_json::Value },
    #[non_exhaustive]
    Log { message: String, node: Option<NodeId> },
    #[non_exhaustive]
    Fault { message: String, node: Option<NodeId> },
    /// The agent was reloaded or restored, and now stands so.
    #[non_exhaustive]
    Reset { to: Moment },
    #[non_exhaustive]
    Decision { node: NodeId, choice: Option<usize>, reason: String },
    /// Something that a later release records.
    #[serde(other)]
    Unknown,
}

impl Trace {
    /// The node with this id.
    pub fn node(&self, id: NodeId) -> Option<&TraceNode> {
        self.trees.get(&id.0)?.nodes.get(id.1 as usize)
    }

    /// How things stood after the first `ticks` of its ticks.
    pub fn moment_after(&self, ticks: usize) -> Moment {
        let mut moment = self.start.clone();
        self.ticks.iter().take(ticks).for_each(|tick| moment.advance(tick));
        moment
    }
}

impl Moment {
    /// Moves on to the end of the tick that follows it.
    pub fn advance(&mut self, tick: &TraceTick) {
        tick.entries.iter().for_each(|entry| self.apply(entry));
    }

    /// Moves on to just after the entry that follows it.
    pub fn apply(&mut self, entry: &Entry) {
        match entry {
            Entry::Start { node } => _ = self.running.insert(*node),
            Entry::Finish { node, .. } | Entry::Halt { node, .. } => _ = self.running.remove(node),
            Entry::Set { name, value, private: false, .. } => {
                self.variables.insert(name.clone(), value.clone());
            }
            Entry::Unset { name, private: false, .. } => _ = self.variables.remove(name),
            // The first release recorded no scope.
            Entry::Set { name, value, scope, .. } if !scope.is_empty() => {
                self.private.entry(scope.clone()).or_default().insert(name.clone(), value.clone());
            }
            Entry::Unset { name, scope, .. } => {
                self.private.get_mut(scope).map(|variables| variables.remove(name));
                self.private.retain(|_, variables| !variables.is_empty());
            }
            Entry::Reset { to } => *self = to.clone(),
            _ => {}
        }
    }
}

impl TraceNode {
    /// Its type, and its name or id if it has one.
    pub fn label(&self) -> String {
        crate::format::document::label(&self.type_name, self.name.as_deref().or(self.id.as_deref()))
    }
}
