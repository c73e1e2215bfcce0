//! Sums up what a tree's files say about how it runs. Snapshots store it, so it must never change.

use std::sync::{Arc, LazyLock};

use super::Compiler;
use crate::base::data::StateHasher;
use crate::base::diagnostic::Source;
use crate::base::json::Member;
use crate::vm::variables::VariableTable;

impl Compiler<'_> {
    /// Names, ids, descriptions and layout do not count. It runs before the nodes are built, so that
    /// a large literal is not in memory once more.
    pub(super) fn hash_nodes(&mut self) {
        let hasher = &mut self.node_hash;
        for ((node, info), draft) in (0..).zip(&self.expanded.nodes).zip(&self.expanded.drafts) {
            hasher.add(&(&info.meta.name, info.end, info.abort_type.name()));
            let config = self.subtrees.get(&node).map(|call| call.config_hash);
            let hash = |members| hash_members(members, draft.document.source());
            hasher.word(config.unwrap_or_else(|| hash(&draft.spec.config)));
            hasher.word(hash(&draft.spec.bindings));
        }
    }

    pub(super) fn fingerprint(
        &mut self,
        table: Arc<VariableTable>,
    ) -> LazyLock<u64, Box<dyn FnOnce() -> u64 + Send>> {
        let mut hasher = std::mem::take(&mut self.node_hash);
        LazyLock::new(Box::new(move || {
            // Their order counts, since a manager's snapshot says by position what a sleeper watches.
            for (_, info) in table.variables() {
                hasher.add(&(&info.name, info.global.is_some(), info.declared_type, &info.initial));
                // Only where there are any, so that other trees keep the fingerprints that saves hold.
                if !info.options.is_empty() || table.is_private_parameter(info.scope, &info.name) {
                    hasher.add(&(&*info.options, info.scope));
                }
            }
            hasher.finish()
        }))
    }
}

/// In any order.
pub(super) fn hash_members(members: &[Member], source: &Source) -> u64 {
    let hash_of = |member: &Member| {
        let mut hasher = StateHasher::default();
        hasher.add(&member.key);
        hasher.add(&member.value.to_value_in(source));
        hasher.finish()
    };
    members.iter().map(hash_of).fold(0, u64::wrapping_add)
}
