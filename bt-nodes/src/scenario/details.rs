//! A tracer that records which leaves ran in a tick, and each change to a variable.

use bt_core::meta::{Flow, NodeKind};
use bt_core::trace::{TraceEvent, Tracer};
use bt_core::{NodeRef, Status, Tree, Value};

use super::TickReport;
use super::node_names::NodeNames;

#[derive(Default)]
pub(super) struct Details {
    /// A leaf's tree and position, and its result unless it was halted.
    leaves: Vec<(Tree, usize, Option<Status>)>,
    /// A variable's scope and name, and its new value.
    changes: Vec<(String, String, Value)>,
}

pub(super) fn is_leaf(node: NodeRef) -> bool {
    let meta = node.meta();
    matches!(meta.kind, NodeKind::Action | NodeKind::Condition) && meta.flow != Some(Flow::SubTree)
}

impl Tracer for Details {
    fn trace(&mut self, event: &TraceEvent<'_>) {
        let (node, answer) = match *event {
            TraceEvent::Yield { node, .. } => (node, Some(Status::Running)),
            TraceEvent::Finish { node, status, .. } => (node, Some(status)),
            TraceEvent::Halt { node, .. } => (node, None),
            TraceEvent::Variable { name, scope, value, node: Some(_), .. } => {
                return self.changes.push((
                    scope.into(),
                    name.into(),
                    value.cloned().unwrap_or_default(),
                ));
            }
            _ => return,
        };
        if is_leaf(node) {
            self.leaves.push((node.tree().clone(), node.position(), answer));
        }
    }
}

impl Details {
    /// `top` is the agent's tree.
    pub fn add_to(self, report: &mut TickReport, top: &Tree, names: &mut NodeNames) {
        for (tree, position, answer) in self.leaves {
            let answer = answer.map_or("halted".into(), |status| status.to_string());
            report
                .ran
                .extend(tree.node(position).map(|leaf| format!("{}:{answer}", names.unique(leaf))));
        }
        for (scope, name, value) in self.changes {
            let name = if scope.is_empty() {
                name
            } else {
                let subtree = top.nodes().find(|node| node.scope() == Some(&scope));
                format!("{}/{name}", subtree.map_or(scope, |node| names.unique(node)))
            };
            report.changes.push((name, value));
        }
    }
}
