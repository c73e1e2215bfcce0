//! Sums up what a tree's files say about how it runs. Snapshots store it, so it must never change.

use super::Compiler;
use crate::json::{Json, JsonKind, Member};
use crate::snapshot::StateHasher;

impl Compiler<'_> {
    /// Names, ids, descriptions and layout do not count.
    pub(super) fn fingerprint(&self) -> u64 {
        let mut hasher = StateHasher::default();
        for (info, draft) in self.outline.nodes.iter().zip(&self.outline.drafts) {
            hasher.add(&(&info.meta.name, info.end, info.abort_type.name()));
            add_members(&draft.spec.config, &mut hasher);
            add_members(&draft.spec.bindings, &mut hasher);
        }
        for info in &self.table.list {
            hasher.add(&(&info.name, info.global.is_some(), info.declared_type, &info.initial));
        }
        hasher.finish()
    }
}

fn add_members(members: &[Member], hasher: &mut StateHasher) {
    let hash_of = |member: &Member| {
        let mut hasher = StateHasher::default();
        hasher.add(&member.key);
        add_json(&member.value, &mut hasher);
        hasher.finish()
    };
    hasher.word(members.iter().map(hash_of).fold(0, u64::wrapping_add));
}

fn add_json(json: &Json, hasher: &mut StateHasher) {
    match &json.kind {
        JsonKind::Text(text) => hasher.add(text),
        JsonKind::Object(members) => add_members(members, hasher),
        JsonKind::List(items) => {
            hasher.word(items.len() as u64);
            items.iter().for_each(|item| add_json(item, hasher));
        }
        _ => hasher.add(&json.to_value()),
    }
}
