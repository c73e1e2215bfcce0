//! Passes the checked nodes to the VM.

use std::collections::BTreeSet;

use super::{Built, Compiler};
use crate::format::meta::{Flow, NodeKind};
use crate::vm::tree::NodeInfo;
use crate::vm::{About, CheckedNode, Code, StateTooLarge, link};
use crate::{Diagnostic, Diagnostics, Tree};

impl Compiler<'_> {
    pub(super) fn finish(mut self) -> Result<Tree, Diagnostics> {
        let table =
            self.final_table.get_or_init(|| std::mem::take(&mut self.table).finish()).clone();
        let fingerprint = self.fingerprint(table.clone());
        let nodes = self.expanded.nodes;
        let is_dynamic = |node| self.subtrees.get(&node).is_some_and(|call| call.is_bound);
        let checked = (0..)
            .zip(self.built)
            .map(|(node, built)| checked(&nodes[node as usize], built, is_dynamic(node)));
        let checked = checked.collect();
        let uses: BTreeSet<_> =
            self.uses.iter().map(|(node, one)| (*node, one.variable.slot)).collect();
        let about = About {
            uses: uses.into_iter().collect(),
            name: self.top.name().into(),
            key: self.top.key(),
            fingerprint,
            warnings: self.problems,
            path_above: self.site.path.clone(),
            missed_halts: self.environment.registry.missed_halts(),
        };
        link(nodes, checked, table, about).map_err(|StateTooLarge| {
            let message = "the nodes' state would take over 1 GiB for each agent";
            Diagnostic::error("too-many-nodes", message).in_file(self.top.source().name()).into()
        })
    }
}

fn checked(info: &NodeInfo, built: Built, is_dynamic_subtree: bool) -> CheckedNode {
    let Built { code, behavior, reads, guards, watches, .. } = built;
    let meta = behavior.as_ref().unwrap_or(&info.meta);
    let acts = match meta.kind {
        _ if meta.flow.is_some_and(|flow| flow != Flow::Named) => false,
        NodeKind::Condition => false,
        NodeKind::Action | NodeKind::Service => true,
        NodeKind::Decorator | NodeKind::Composite => !meta.decides,
    };
    let keeps_state = is_dynamic_subtree || (meta.keeps_state && meta.flow.is_none());
    // A node without code has already caused an error, so this fallback is never used.
    let code = code.unwrap_or_else(|| Code::routing(Flow::Fail));
    CheckedNode { code, acts, keeps_state, reads, guards, watches }
}
