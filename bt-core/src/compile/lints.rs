//! Warnings about a tree as a whole.

use super::Compiler;
use crate::base::diagnostic::Span;
use crate::format::meta::Flow;
use crate::node::Promises;
use crate::{AbortType, Diagnostic, Status};

impl Compiler<'_> {
    pub(super) fn lint(&mut self) {
        self.find_typos();
        self.find_event_guards();
        for node in (0..self.node_count()).rev() {
            let Promises { never_succeeds, never_fails, .. } = self.find_unreachable_children(node);
            let promises = &mut self.built[node as usize].promises;
            *promises = Promises { never_succeeds, never_fails, ..*promises };
        }
    }

    /// An event lasts one tick, so a guard that needs one becomes false in the next tick.
    fn find_event_guards(&mut self) {
        let mut needs_event = vec![false; self.expanded.nodes.len()];
        for node in (0..self.node_count()).rev() {
            let info = &self.expanded.nodes[node as usize];
            let children = || self.expanded.children(node).map(|child| needs_event[child as usize]);
            let needs = match info.meta.flow {
                Some(Flow::Invert) => false,
                Some(Flow::Selector) => info.end > node + 1 && children().all(|needs| needs),
                _ => !info.events().is_empty() || children().any(|needs| needs),
            };
            needs_event[node as usize] = needs;
            if !needs || self.built[node as usize].guards.is_none() {
                continue;
            }
            let aborts_self =
                |part: &u32| self.expanded.nodes[*part as usize].abort_type.aborts_self();
            let marked = (node..info.end).find(aborts_self).unwrap_or(node);
            let help = match self.expanded.nodes[marked as usize].abort_type {
                AbortType::Both => "did you mean `lower-priority`?",
                _ => "remove the `abortType`, or use `lower-priority` to abort later branches",
            };
            let message =
                "an event lasts one tick, so this test aborts its own branch in the next tick";
            let span = self.expanded.drafts[marked as usize].spec.spans.abort_type;
            self.report(
                marked,
                span,
                Diagnostic::warning("event-aborts-self", message).with_help(help),
            );
        }
    }

    /// Also returns which statuses the node can never return. That is already known for its
    /// children.
    fn find_unreachable_children(&mut self, node: u32) -> Promises {
        let (own, flow) =
            (self.built[node as usize].promises, self.expanded.nodes[node as usize].meta.flow);
        let children: Vec<_> = self
            .expanded
            .children(node)
            .map(|child| (child, self.built[child as usize].promises))
            .collect();
        let never = |promises: &Promises, status| {
            if status == Status::Success { promises.never_succeeds } else { promises.never_fails }
        };
        let goes_on_after = match (flow, children.first()) {
            (_, None) => return own,
            (Some(Flow::Sequence), _) => Status::Success,
            (Some(Flow::Selector), _) => Status::Failure,
            (Some(Flow::Pass | Flow::SubTree), Some((_, child))) => return *child,
            (Some(Flow::Invert), Some((_, child))) => {
                return Promises {
                    never_succeeds: child.never_fails,
                    never_fails: child.never_succeeds,
                    ..own
                };
            }
            (Some(flow @ (Flow::Succeed | Flow::Fail)), _) => {
                return Promises {
                    never_succeeds: flow == Flow::Fail,
                    never_fails: flow == Flow::Succeed,
                    ..own
                };
            }
            _ => match own.goes_on_after {
                Some(status) => status,
                None => return own,
            },
        };
        let blocker = children.iter().position(|(_, child)| never(child, goes_on_after));
        if let Some([(blocker, _), (next, _), ..]) = blocker.map(|blocker| &children[blocker..]) {
            let label = self.expanded.drafts[*blocker as usize].spec.label();
            let verb = if goes_on_after == Status::Success { "succeeds" } else { "fails" };
            let warning = Diagnostic::warning(
                "unreachable",
                format!("this node is never reached: {label} before it never {verb}"),
            );
            self.report(
                *next,
                Span::NONE,
                warning.with_help("move it before that node, or remove it"),
            );
        }
        let reached = &children[..blocker.map_or(children.len(), |blocker| blocker + 1)];
        let stops_on =
            if goes_on_after == Status::Success { Status::Failure } else { Status::Success };
        let (never_ends, never_stops) =
            (blocker.is_some(), reached.iter().all(|(_, child)| never(child, stops_on)));
        match goes_on_after {
            Status::Success => {
                Promises { never_succeeds: never_ends, never_fails: never_stops, ..own }
            }
            _ => Promises { never_succeeds: never_stops, never_fails: never_ends, ..own },
        }
    }
}
