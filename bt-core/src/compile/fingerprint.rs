//! Sums up what a tree's files say about how it runs. Snapshots store it, so it must never change.

use std::sync::{Arc, LazyLock};

use super::Compiler;
use crate::base::data::StateHasher;
use crate::base::json::Member;
use crate::vm::variables::VariableTable;

impl Compiler<'_> {
    /// Names, ids, descriptions and layout do not count. It runs before the nodes are built, so that
    /// a large literal is not in memory once more.
    pub(super) fn hash_nodes(&mut self) {
        let hasher = &mut self.node_hash;
        for (info, draft) in self.expanded.nodes.iter().zip(&self.expanded.drafts) {
            hasher.add(&(&info.meta.name, info.end, info.abort_type.name()));
            add_members(&draft.spec.config, hasher);
            add_members(&draft.spec.bindings, hasher);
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
fn add_members(members: &[Member], hasher: &mut StateHasher) {
    let hash_of = |member: &Member| {
        let mut hasher = StateHasher::default();
        hasher.add(&member.key);
        hasher.add(&member.value.to_value());
        hasher.finish()
    };
    hasher.word(members.iter().map(hash_of).fold(0, u64::wrapping_add));
}
