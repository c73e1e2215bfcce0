//! Hashes the parts of a tree that affect its behavior. Snapshots store the hash, so it must never
//! change.

use std::sync::{Arc, LazyLock};

use super::Compiler;
use crate::base::data::StateHasher;
use crate::base::diagnostic::Source;
use crate::base::json::Member;
use crate::vm::variables::VariableTable;

impl Compiler<'_> {
    /// Names, ids, descriptions and layout are not hashed. This runs before the nodes are built, to
    /// avoid holding another copy of a large literal.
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
            // Order matters, since a manager's snapshot stores a sleeping agent's watched variables
            // by position.
            for (_, info) in table.variables() {
                hasher.add(&(&info.name, info.global.is_some(), info.declared_type, &info.initial));
                // Hashed only if present, so that other trees keep the fingerprints stored in
                // existing saves.
                if !info.options.is_empty() || table.is_private_parameter(info.scope, &info.name) {
                    hasher.add(&(&*info.options, info.scope));
                }
            }
            hasher.finish()
        }))
    }
}

/// The hash does not depend on the members' order.
pub(super) fn hash_members(members: &[Member], source: &Source) -> u64 {
    let hash_of = |member: &Member| {
        let mut hasher = StateHasher::default();
        hasher.add(&member.key);
        hasher.add(&member.value.to_value_in(source));
        hasher.finish()
    };
    members.iter().map(hash_of).fold(0, u64::wrapping_add)
}
