//! Writes a [`Document`] as a native tree file.

use super::{AbortType, Declaration, Document, FORMAT_VERSION, NodeSpec};
use crate::base::json::{Json, JsonKind, Member};

impl Document {
    /// Converts the tree to the JSON of a native file. Print it with `{:#}`.
    ///
    /// For an imported tree, first call [`TreeFile::to_native`](super::TreeFile::to_native), which
    /// parses the values that its editor saved as text.
    ///
    /// # Examples
    /// ```
    /// use bt_core::{Document, NodeSpec};
    ///
    /// let json = Document::new(NodeSpec::new("Idle")).to_json();
    /// assert_eq!(json.to_string(), r#"{ "version": 1, "root": { "type": "Idle" } }"#);
    /// ```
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
    /// Converts the node and its children to JSON in the native format.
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
