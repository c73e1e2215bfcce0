//! Breakpoints for any agent of the watched agent's tree.

use std::sync::{Arc, Mutex};

use bt_core::trace::{NodeId, TraceEvent, Tracer};
use bt_core::{NodeRef, Status, Tree};

use crate::lock::lock;
use crate::run::Trigger;

/// More agents than this that hit a breakpoint in one frame are passed over.
const MAX_HITS: usize = 4096;

/// What all the tripwires of one set of breakpoints share.
pub(super) struct Net {
    pub tree: Tree,
    /// The number that the triggers' nodes give that tree.
    pub number: u32,
    pub triggers: Vec<Trigger>,
    /// Which agents have done what, since the last visit.
    pub hits: Mutex<Vec<(u64, Trigger)>>,
}

/// The tracer of an agent that is not watched, and may hit a breakpoint.
pub(super) struct Tripwire {
    pub key: u64,
    pub net: Arc<Net>,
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
        if let Some(trigger) = trigger.filter(|trigger| net.triggers.contains(trigger)) {
            let mut hits = lock(&net.hits);
            if hits.len() < MAX_HITS {
                hits.push((self.key, trigger));
            }
        }
    }
}
