//! Tests, observers, and what acts.

use bt_core::Status;

use super::leaves::CONDITIONS;
use super::{Answer, Id, Reference};

impl Reference<'_> {
    pub(super) fn acts(&self, node: Id) -> bool {
        match self.kind(node) {
            "Service" | "Pulse" | "ForEach" | "Wrap" | "Race" => true,
            kind if kind == "SubTree" || super::composites::is_composite(kind) => false,
            kind => self.nodes[node].children.is_empty() && !CONDITIONS.contains(&kind),
        }
    }

    pub(super) fn is_bound_subtree(&self, node: Id) -> bool {
        self.kind(node) == "SubTree" && self.nodes[node].spec.get("bindings").is_some()
    }

    pub(super) fn is_test(&self, node: Id) -> bool {
        match self.kind(node) {
            "Inverter" | "Sequence" | "Selector" | "Root" | "SubTree" => {
                !self.is_bound_subtree(node)
                    && self.nodes[node].children.iter().all(|child| self.is_test(*child))
            }
            kind => CONDITIONS.contains(&kind),
        }
    }

    /// Whether it has this abort type. A test has those of all the nodes in it.
    pub(super) fn aborts(&self, node: Id, what: &str) -> bool {
        let own = &self.nodes[node].spec["abortType"];
        let mut children = self.nodes[node].children.iter();
        own == what
            || own == "both"
            || (self.is_test(node) && children.any(|child| self.aborts(*child, what)))
    }

    /// The `lower-priority` observers in a branch, outer ones first.
    pub(super) fn observers(&self, node: Id) -> Vec<Id> {
        let mut found = Vec::from_iter(self.aborts(node, "lower-priority").then_some(node));
        if !self.is_test(node) && !self.is_bound_subtree(node) {
            found.extend(self.nodes[node].children.iter().flat_map(|child| self.observers(*child)));
        }
        found
    }

    /// Whether it is a test, and this tick sees the event of a ReceivedEvent inside it.
    pub(super) fn sees_its_event(&self, node: Id) -> bool {
        match self.kind(node) {
            "ReceivedEvent" => self.payload(self.event_of(node)).is_some(),
            _ => {
                self.is_test(node)
                    && self.nodes[node].children.iter().any(|child| self.sees_its_event(*child))
            }
        }
    }

    pub(super) fn holds(&mut self, observer: Id) -> bool {
        self.ask(observer).unwrap_or(false)
    }

    fn ask(&mut self, node: Id) -> Answer<bool> {
        let (kind, children) = (self.kind(node).to_owned(), self.nodes[node].children.clone());
        let answer = match &*kind {
            "Conditional" => self.compare(node, "blackboardKey", "expectedValue"),
            "Cooldown" => self.has_cooled(node),
            "TakeToken" => self.has_free_token(node),
            "Inverter" => self.ask(children[0]).map(|holds| !holds),
            "Sequence" => children.iter().try_fold(true, |all, one| Ok(all && self.ask(*one)?)),
            "SubTree" => self
                .pass_arguments(node)
                .and_then(|()| children.first().map_or(Ok(false), |root| self.ask(*root))),
            "Selector" | "Root" => {
                children.iter().try_fold(false, |any, one| Ok(any || self.ask(*one)?))
            }
            kind => self.condition(node, kind),
        };
        answer.or_else(|stop| self.stopped(node, stop).map(|status| status == Status::Success))
    }

    /// Ticks `child`, and halts `running` just before any node acts.
    pub(super) fn try_instead(&mut self, child: Id, running: Id) -> Status {
        self.interrupted.push(running);
        let status = self.tick(child);
        self.interrupted.retain(|node| *node != running);
        status
    }
}
