use crate::AbortType;
use crate::base::diagnostic::Span;
use crate::base::json::{Json, JsonKind, Member};

/// One node of a [`Document`](super::Document), with its children.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct NodeSpec {
    /// The registered type. `bt:Name` means only a built-in, and `game:Name` only a game's node.
    pub type_name: String,
    /// Unique in its file. It keeps the node's state across a reload.
    pub id: Option<String>,
    /// A label for people.
    pub name: Option<String>,
    /// What it is for.
    pub description: Option<String>,
    /// Literals, by field.
    pub config: Vec<Member>,
    /// By field: a variable's name, a list of names, or `{"expr": "…"}`.
    pub bindings: Vec<Member>,
    /// What it interrupts.
    pub abort_type: AbortType,
    /// The children, in order.
    pub children: Vec<NodeSpec>,
    /// Whether it is left out of the tree.
    pub disabled: bool,
    /// What tools keep and the engine ignores.
    pub editor: Option<Box<Json>>,
    /// Where its parts stood.
    pub spans: NodeSpans,
}

/// Where the parts of a node stood in its file.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct NodeSpans {
    /// The whole node.
    pub node: Span,
    /// Its type. Problems of the node as a whole point here.
    pub type_name: Span,
    /// Its id.
    pub id: Span,
    /// Its abort type.
    pub abort_type: Span,
}

impl NodeSpec {
    /// A node of a registered type.
    pub fn new(type_name: impl Into<String>) -> Self {
        NodeSpec { type_name: type_name.into(), ..NodeSpec::default() }
    }

    /// Gives it an id.
    pub fn with_id(mut self, id: impl Into<String>) -> Self {
        self.id = Some(id.into());
        self
    }

    /// Gives it a label.
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Sets a field to a literal.
    pub fn set(mut self, field: impl Into<String>, literal: impl Into<Json>) -> Self {
        self.config.push(Member::new(field, literal));
        self
    }

    /// Binds a field to a variable, or to a list of them.
    pub fn bind(mut self, field: impl Into<String>, variable: impl Into<Json>) -> Self {
        self.bindings.push(Member::new(field, variable));
        self
    }

    /// Binds a field to an expression.
    pub fn bind_expression(self, field: impl Into<String>, expression: &str) -> Self {
        self.bind(field, JsonKind::Object(vec![Member::new("expr", expression)]))
    }

    /// Makes it an observer.
    pub fn aborts(mut self, abort_type: AbortType) -> Self {
        self.abort_type = abort_type;
        self
    }

    /// Adds a child.
    pub fn child(mut self, child: NodeSpec) -> Self {
        self.children.push(child);
        self
    }

    /// Adds children.
    pub fn children(mut self, children: impl IntoIterator<Item = NodeSpec>) -> Self {
        self.children.extend(children);
        self
    }

    /// Whether it takes part in the tree: it is not disabled, and not all of its children are left out.
    pub fn is_enabled(&self) -> bool {
        !self.disabled
            && (self.children.is_empty() || self.children.iter().any(NodeSpec::is_enabled))
    }

    /// How messages call it: its type, and its name or id if it has one.
    pub fn label(&self) -> String {
        label(&self.type_name, self.name.as_deref().or(self.id.as_deref()))
    }
}

pub(crate) fn label(type_name: &str, name: Option<&str>) -> String {
    use crate::base::names::printable;
    let type_name = printable(type_name.strip_prefix("bt:").unwrap_or(type_name), 60);
    match name.filter(|name| *name != type_name) {
        Some(name) => format!("{type_name} \"{}\"", printable(name, 60)),
        None => type_name,
    }
}

/// Joins labels from the root down, leaving out the middle of a long path.
pub(crate) fn path(labels: impl Iterator<Item = String>) -> String {
    let mut labels: Vec<_> = labels.collect();
    if labels.len() > 7 {
        labels.splice(2..labels.len() - 4, ["…".into()]);
    }
    labels.join(" > ")
}
