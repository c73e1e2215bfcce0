//! A trace as plain data.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

use crate::format::meta::NodeKind;
use crate::{AbortType, Status};

/// A recording of one agent's ticks, with the trees that it ran. A [`Recorder`](super::Recorder)
/// creates one.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Trace {
    /// The trees by number: the agent's tree, its reloaded versions, and its dynamic subtrees.
    pub trees: BTreeMap<u32, TraceTree>,
    /// The state before the first tick.
    pub start: Moment,
    /// The ticks, oldest first.
    pub ticks: VecDeque<TraceTick>,
    /// Whether the trace was read from a file whose last line is truncated.
    #[serde(rename = "isCutOff")]
    pub is_cut_off: bool,
}

/// Identifies a node in a [`Trace`]: the number of its tree, and its position in that tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NodeId(pub u32, pub u32);

/// A tree in a [`Trace`].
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

/// A node in a [`Trace`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TraceNode {
    /// Its type.
    #[serde(rename = "type")]
    pub type_name: String,
    /// Its type's kind.
    pub kind: NodeKind,
    /// Whether it is a [stand-in](crate::Registry::set_stand_in) for a node that is not registered.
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
    /// The number of its ancestors, including those above a dynamic subtree.
    pub depth: u32,
    /// Its location: the file name, the line, and the offset of its first byte.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<(String, usize, usize)>,
    /// The variables that its fields refer to, as pairs of scope and name. The scope is empty
    /// unless the variable is private to a subtree.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variables: Vec<(String, String)>,
    /// For a SubTree: its [scope](crate::NodeRef::scope).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
}

/// The running nodes and the variables' values at one point in a [`Trace`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Moment {
    /// The number of the agent's tree.
    pub tree: u32,
    /// The running nodes.
    pub running: BTreeSet<NodeId>,
    /// The variables that are set. Includes the globals that the tree uses, but not subtrees'
    /// private variables.
    pub variables: BTreeMap<String, serde_json::Value>,
    /// The subtrees' private variables that are set, by [scope](crate::NodeRef::scope).
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub private: BTreeMap<String, BTreeMap<String, serde_json::Value>>,
}

/// One tick, including what the game did to the agent since the previous tick.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TraceTick {
    /// The agent's tick number, counted from 1.
    pub tick: u64,
    /// The agent's time.
    pub time: f64,
    /// The root's status. If it is `None`, the entries are only what the game did after that tick.
    pub status: Option<Status>,
    /// What happened, in order.
    pub entries: Vec<Entry>,
}

/// One recorded event. The fields match those of the corresponding
/// [`TraceEvent`](super::TraceEvent).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "camelCase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Entry {
    #[non_exhaustive]
    Start { node: NodeId },
    #[non_exhaustive]
    Finish { node: NodeId, status: Status },
    /// A running node was stopped early. `cause` is `observer`, `parent`, `host`, `reload` or
    /// `panic`. For the first two, `by` is the responsible node.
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
    /// The agent was reloaded or restored. `to` is its new state.
    #[non_exhaustive]
    Reset { to: Moment },
    #[non_exhaustive]
    Decision { node: NodeId, choice: Option<usize>, reason: String },
    /// A kind of entry that a newer release recorded.
    #[serde(other)]
    Unknown,
}

impl Trace {
    /// Returns the node with this id.
    pub fn node(&self, id: NodeId) -> Option<&TraceNode> {
        self.trees.get(&id.0)?.nodes.get(id.1 as usize)
    }

    /// Returns the state after the first `ticks` recorded ticks.
    pub fn moment_after(&self, ticks: usize) -> Moment {
        let mut moment = self.start.clone();
        self.ticks.iter().take(ticks).for_each(|tick| moment.advance(tick));
        moment
    }
}

impl Moment {
    /// Applies all the entries of the next tick.
    pub fn advance(&mut self, tick: &TraceTick) {
        tick.entries.iter().for_each(|entry| self.apply(entry));
    }

    /// Applies the next entry.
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
    /// Returns a label for messages: the node's type, and its name or id if it has one.
    pub fn label(&self) -> String {
        crate::format::document::label(&self.type_name, self.name.as_deref().or(self.id.as_deref()))
    }
}
