//! Explains why a node in a trace was halted, for `bt trace` and the editor.

use std::collections::BTreeSet;

use bt_core::meta::NodeKind;
use bt_core::names::quote;
use bt_core::trace::{Entry, Moment, NodeId, Trace, TraceNode};
use bt_core::{Status, rename_in_expression};

/// How many entries around a halt are searched for its cause. A wide Parallel can halt many nodes
/// in one tick.
const MAX_DISTANCE: usize = 256;

/// Why a node was halted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    /// The cause in words, with the values that decided it. The wording may change in any release.
    pub text: String,
    /// If the node that caused it is a test: that test's new result.
    pub holds: Option<bool>,
}

/// Explains the halt `entries[at]` of a tick. Returns `None` for any other entry.
///
/// `trace` supplies the trees, `now` is the state just before that entry, and `label` names a node.
pub fn explain(
    trace: &Trace,
    entries: &[Entry],
    at: usize,
    now: &Moment,
    label: impl Fn(NodeId) -> String,
) -> Option<Explanation> {
    let Entry::Halt { node, cause, by, .. } = entries.get(at)? else { return None };
    let Some(by) = *by else {
        let text = match &**cause {
            "host" => "the game stopped the agent",
            "reload" => "a reload removed or changed it",
            "panic" => "a node panicked",
            other => other,
        };
        return Some(Explanation { text: text.into(), holds: None });
    };
    let (before, after) = (
        &entries[at.saturating_sub(MAX_DISTANCE)..at],
        &entries[at..entries.len().min(at + MAX_DISTANCE)],
    );
    // A node in a dynamic subtree is followed by the halt of its SubTree, which is in the cause's tree.
    let beside_cause = after.iter().find_map(|entry| match entry {
        Entry::Halt { node, by: Some(same), .. } if *same == by && node.0 == by.0 => Some(*node),
        _ => None,
    });
    let halt = Halt { trace, node: beside_cause.unwrap_or(*node), by, before, after };
    let Cause { subject, what, deciders, only, holds } =
        if cause == "observer" { halt.by_observer() } else { halt.by_parent() };
    let under = if subject == by { String::new() } else { format!(" under {}", label(by)) };
    let text = format!("{} {what}{under}{}", label(subject), halt.values(&deciders, only, now));
    Some(Explanation { text, holds })
}

struct Halt<'t> {
    trace: &'t Trace,
    node: NodeId,
    by: NodeId,
    before: &'t [Entry],
    after: &'t [Entry],
}

struct Cause {
    subject: NodeId,
    what: String,
    /// The nodes whose variables decided it.
    deciders: Vec<NodeId>,
    /// If set, only these variables are shown.
    only: Option<Vec<String>>,
    holds: Option<bool>,
}

impl Halt<'_> {
    fn type_of(&self, node: NodeId) -> &str {
        self.trace.node(node).map_or("", |node| &node.type_name)
    }

    fn parent(&self, node: NodeId) -> Option<NodeId> {
        Some(NodeId(node.0, self.trace.node(node)?.parent?))
    }

    /// Returns the node and its ancestors, nearest first.
    fn ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |node| self.parent(*node))
    }

    /// Returns the node and, if it is a test, all its parts.
    fn with_parts(&self, top: NodeId) -> Vec<NodeId> {
        let below = (top.1..).skip(1).map(|position| NodeId(top.0, position));
        let below = below.map_while(|id| Some((id, self.trace.node(id)?)));
        let is_below =
            |(_, node): &(_, &TraceNode)| node.parent.is_some_and(|parent| parent >= top.1);
        let part = |(id, node): (_, &TraceNode)| {
            (node.kind != NodeKind::Action || node.scope.is_some()).then_some(id)
        };
        let parts: Option<Vec<_>> =
            below.take_while(is_below).take(MAX_DISTANCE).map(part).collect();
        parts.into_iter().flatten().chain([top]).collect()
    }

    fn own(&self, what: &str, holds: Option<bool>) -> Cause {
        Cause { subject: self.by, what: what.into(), deciders: vec![self.by], only: None, holds }
    }

    fn has_faulted(&self, nodes: &[NodeId]) -> bool {
        let is_fault = |entry: &Entry| matches!(entry, Entry::Fault { node: Some(node), .. } if nodes.contains(node));
        self.before.iter().any(is_fault)
    }

    /// An observer in an earlier branch of a Selector interrupts; any other guards its own branch.
    fn by_observer(&self) -> Cause {
        let deciders = self.with_parts(self.by);
        let common = self
            .ancestors(self.by)
            .find(|above| self.ancestors(self.node).any(|own| own == *above));
        let cause = match common {
            None => self.own("changed its result", None),
            Some(common) if common != self.by && self.type_of(common) == "Selector" => {
                self.own("now holds, and its branch comes first", Some(true))
            }
            Some(_) if self.has_faulted(&deciders) => self.own("had a fault", Some(false)),
            Some(_) => self.own("no longer holds", Some(false)),
        };
        Cause { deciders, ..cause }
    }

    fn by_parent(&self) -> Cause {
        match self.type_of(self.by) {
            _ if self.has_faulted(&[self.by]) => return self.own("had a fault", None),
            "Conditional" => return self.own("no longer holds", Some(false)),
            "Timeout" => return self.own("ran out of time", None),
            "RestartOnChange" => return self.own("saw its variable change", None),
            _ => {}
        }
        let left = self.ancestors(self.node).find(|above| self.parent(*above) == Some(self.by));
        let decision = self.before.iter().rev().find_map(|entry| match entry {
            Entry::Decision { node, choice, reason, .. } if *node == self.by => {
                Some((choice, reason))
            }
            _ => None,
        });
        let cause = match (decision, self.sibling_event(left)) {
            (Some((Some(_), transition)), _) => {
                let mut named = Vec::new();
                let condition = transition.split_once(" when ").unwrap_or_default().1;
                rename_in_expression(condition, |name| {
                    named.push(name.into());
                    None
                });
                Cause { only: Some(named), ..self.own(&format!("went {transition}"), None) }
            }
            (Some((None, reason)), _) => self.own(&format!("reported: {reason}"), None),
            (None, Some((subject, what))) => {
                Cause { subject, deciders: self.with_parts(subject), ..self.own(what, None) }
            }
            (None, None) => self.own("halted its child", None),
        };
        // The variables of a State's transitions, or of a Score's expression, also explain the halt.
        let left = left.filter(|left| matches!(self.type_of(*left), "State" | "Score"));
        Cause {
            deciders: cause.deciders.into_iter().chain(left).chain([self.by]).collect(),
            ..cause
        }
    }

    /// Returns what another child of the parent did in this tick, which the parent reacted to.
    fn sibling_event(&self, left: Option<NodeId>) -> Option<(NodeId, &'static str)> {
        let what = |entry: &Entry| {
            let (child, what) = match *entry {
                Entry::Start { node, .. } => (node, "took over"),
                Entry::Finish { node, status: Status::Success, .. } => (node, "succeeded"),
                Entry::Finish { node, .. } => (node, "failed"),
                _ => return None,
            };
            (self.parent(child) == Some(self.by) && Some(child) != left).then_some((child, what))
        };
        self.before.iter().rev().find_map(what).or_else(|| self.after.iter().find_map(what))
    }

    /// Returns text such as " (`health` is 10)".
    fn values(&self, deciders: &[NodeId], only: Option<Vec<String>>, now: &Moment) -> String {
        let is_forced = |entry: &Entry| matches!(entry, Entry::Decision { node, reason, .. } if deciders.contains(node) && reason.starts_with("forced to "));
        if self.before.iter().any(is_forced) {
            return " (the result is forced)".into();
        }
        let nodes = deciders.iter().filter_map(|node| self.trace.node(*node));
        let variables: BTreeSet<_> = nodes.flat_map(|node| &node.variables).collect();
        let counts = |name| only.as_ref().is_none_or(|only| only.contains(name));
        let shown = variables.into_iter().filter(|(_, name)| counts(name)).map(|(scope, name)| {
            let all = if scope.is_empty() { Some(&now.variables) } else { now.private.get(scope) };
            let value = all.and_then(|all| all.get(name));
            format!("{} is {}", quote(name), value.map_or("unset".into(), ToString::to_string))
        });
        let shown = shown.collect::<Vec<_>>().join(", ");
        if shown.is_empty() { shown } else { format!(" ({shown})") }
    }
}
