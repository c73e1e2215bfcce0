//! Writes a [`Document`] as a native tree file.

use super::{AbortType, Declaration, Document, FORMAT_VERSION, NodeSpec};
use crate::base::json::{Json, JsonKind, Member};

impl Document {
    /// The tree as a native file. Print it with `{:#}`.
    ///
    /// An imported tree goes through [`TreeFile::to_native`](super::TreeFile::to_native) first, which
    /// reads the values that its editor saved as text.
    pub fn to_json(&self) -> Json {
        object([
            text("$schema", &self.schema),
            Some(Member::new("version", JsonKind::Number(FORMAT_VERSION.into()))),
            text("name", &self.name),
            text("description", &self.description),
            (!self.blackboard.is_empty())
                .then(|| Member::new("blackboard", Declaration::write_all(&self.blackboard))),
            Some(Member::new(
                "root",
                self.root.as_ref().map(NodeSpec::to_json).unwrap_or_default(),
            )),
            self.editor.clone().map(|editor| Member::new("editor", editor)),
        ])
    }
}

impl NodeSpec {
    /// The node and its children, as a native file has them.
    pub fn to_json(&self) -> Json {
        let fields = |key, members: &[Member]| {
            (!members.is_empty()).then(|| Member::new(key, JsonKind::Object(members.to_vec())))
        };
        let children: Vec<_> = self.children.iter().map(NodeSpec::to_json).collect();
        object([
            Some(Member::new("type", self.type_name.as_str())),
            text("id", &self.id),
            text("name", &self.name),
            text("description", &self.description),
            self.disabled.then(|| Member::new("disabled", true)),
            (self.abort_type != AbortType::None)
                .then(|| Member::new("abortType", self.abort_type.name())),
            fields("config", &self.config),
            fields("bindings", &self.bindings),
            self.editor.clone().map(|editor| Member::new("editor", *editor)),
            (!children.is_empty()).then(|| Member::new("children", children)),
        ])
    }
}

fn text(key: &str, value: &Option<String>) -> Option<Member> {
    value.as_deref().map(|value| Member::new(key, value))
}

fn object<const N: usize>(members: [Option<Member>; N]) -> Json {
    JsonKind::Object(members.into_iter().flatten().collect()).into()
}
