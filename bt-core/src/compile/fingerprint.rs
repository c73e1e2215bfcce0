//! Sums up what a tree's files say about how it runs. Snapshots store it, so it must never change.

use std::sync::{Arc, LazyLock};

use super::Compiler;
use crate::base::data::StateHasher;
use crate::base::json::Member;
use crate::vm::variables::VariableTable;

impl Compiler<'_> {
    /// Names, ids, descriptions and layout do not count.
    pub(super) fn fingerprint(
        &self,
        table: Arc<VariableTable>,
    ) -> LazyLock<u64, Box<dyn FnOnce() -> u64 + Send>> {
        let mut hasher = StateHasher::default();
        for (info, draft) in self.expanded.nodes.iter().zip(&self.expanded.drafts) {
            hasher.add(&(&info.meta.name, info.end, info.abort_type.name()));
            add_members(&draft.spec.config, &mut hasher);
            add_members(&draft.spec.bindings, &mut hasher);
        }
        LazyLock::new(Box::new(move || {
            // Their order counts, since a manager's snapshot says by position what a sleeper watches.
            for (_, info) in table.variables() {
                hasher.add(&(&info.name, info.global.is_some(), info.declared_type, &info.initial));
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
