//! Breakpoints for any agent of the watched agent's tree.

use std::sync::{Arc, Mutex};

use bt_core::trace::{HaltCause, NodeId, TraceEvent, Tracer};
use bt_core::{NodeRef, Status, Tree};

use super::notes::Notes;
use crate::lock::lock;
use crate::run::Trigger;

/// The most breakpoint hits that are kept for one frame.
const MAX_HITS: usize = 4096;

/// The breakpoints that all the tripwires share.
pub(super) struct Net {
    pub tree: Tree,
    /// The number of that tree in the triggers' node ids.
    pub number: u32,
    pub triggers: Vec<Trigger>,
    /// The agents that hit a breakpoint since the last `sync`, each with its trigger.
    pub hits: Mutex<Vec<(u64, Trigger)>>,
}

/// A tracer that detects when an unwatched agent hits a breakpoint.
pub(super) struct Tripwire {
    key: u64,
    pub net: Arc<Net>,
    pub notes: Notes,
    has_tripped: bool,
}

impl Tripwire {
    pub fn new(key: u64, net: Arc<Net>) -> Tripwire {
        Tripwire { key, net, notes: Notes::default(), has_tripped: false }
    }
}

/// Returns whether an observer halts a node by becoming false, rather than by becoming true.
fn guards<'t>(observer: NodeRef<'t>, halted: NodeRef<'t>) -> bool {
    let lineage = |node| std::iter::successors(Some(node), |node: &NodeRef<'t>| node.parent());
    let is_above = |above: &NodeRef| lineage(halted).any(|own| own.position() == above.position());
    halted.tree().is_same(observer.tree())
        && lineage(observer).find(is_above).is_some_and(|common| {
            common.position() == observer.position() || common.meta().name != "Selector"
        })
}

impl Tracer for Tripwire {
    fn trace(&mut self, event: &TraceEvent<'_>) {
        let net = &self.net;
        let id = |node: NodeRef| {
            node.tree().is_same(&net.tree).then(|| NodeId(net.number, node.position() as u32))
        };
        let trigger = match *event {
            TraceEvent::Start { node, .. } => id(node).map(Trigger::Start),
            TraceEvent::Finish { node, status: Status::Success, .. } => {
                id(node).map(Trigger::Success)
            }
            TraceEvent::Finish { node, .. } => id(node).map(Trigger::Failure),
            TraceEvent::Halt { node, .. } => id(node).map(Trigger::Abort),
            TraceEvent::Decision { node, choice: Some(_), .. } => id(node).map(Trigger::Transition),
            TraceEvent::Variable { name, private: false, .. } => Some(Trigger::Change(name.into())),
            _ => None,
        };
        let failure = match *event {
            TraceEvent::Halt { node, cause: HaltCause::Observer(by), .. } if guards(by, node) => {
                id(by).map(Trigger::Failure)
            }
            _ => None,
        };
        for trigger in trigger.into_iter().chain(failure).filter(|one| net.triggers.contains(one)) {
            let mut hits = lock(&net.hits);
            if hits.len() < MAX_HITS {
                hits.push((self.key, trigger));
                self.has_tripped = true;
            }
        }
        self.notes.record(event, &net.tree);
        if matches!(event, TraceEvent::TickEnd { .. }) && !self.has_tripped {
            self.notes.forget();
        }
    }
}
