use crate::AbortType;
use crate::base::diagnostic::Span;
use crate::base::json::{Json, JsonKind, Member};

/// One node of a [`Document`](super::Document), with its children.
///
/// # Examples
/// ```
/// use bt_core::prelude::*;
/// use bt_core::AbortType;
///
/// let is_calm = NodeSpec::new("Check").set("expr", "fear < 5").aborts(AbortType::SelfBranch);
/// let rest = NodeSpec::new("Wait").bind_expression("duration", "fear * 2");
/// let root = NodeSpec::new("Sequence").children([is_calm, rest]);
///
/// let mut library = Library::new(bt_nodes::registry());
/// let mut agent = Agent::new(&library.load(Document::new(root).variable("fear", 3))?);
/// assert_eq!(agent.tick(0.1, &mut ()), Status::Running);
/// agent.set("fear", 9)?;
/// assert_eq!(agent.tick(0.1, &mut ()), Status::Failure);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct NodeSpec {
    /// The name of the node type. `bt:Name` matches only a built-in node, and `game:Name` only a
    /// game's node.
    pub type_name: String,
    /// An id that is unique in the file. Hot reload uses it to preserve the node's state.
    pub id: Option<String>,
    /// A display name.
    pub name: Option<String>,
    /// A description for designers.
    pub description: Option<String>,
    /// The literal values, by field.
    pub config: Vec<Member>,
    /// The bindings, by field: a variable's name, a list of names, or `{"expr": "…"}`.
    pub bindings: Vec<Member>,
    /// Which branches it aborts.
    pub abort_type: AbortType,
    /// The children, in order.
    pub children: Vec<NodeSpec>,
    /// Whether it is left out of the tree.
    pub disabled: bool,
    /// Data for editors and other tools. It does not affect behavior.
    pub editor: Option<Box<Json>>,
    /// The locations of its parts.
    pub spans: NodeSpans,
}

/// The locations of a node's parts in its file.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct NodeSpans {
    /// The whole node.
    pub node: Span,
    /// Its type. Diagnostics about the whole node point here.
    pub type_name: Span,
    /// Its id.
    pub id: Span,
    /// Its abort type.
    pub abort_type: Span,
}

impl NodeSpec {
    /// Creates a node of the given type.
    pub fn new(type_name: impl Into<String>) -> Self {
        NodeSpec { type_name: type_name.into(), ..NodeSpec::default() }
    }

    /// Sets the id.
    pub fn with_id(mut self, id: impl Into<String>) -> Self {
        self.id = Some(id.into());
        self
    }

    /// Sets the display name.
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

    /// Sets the abort type.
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

    /// Returns `true` unless the node is disabled, or has children and none of them is enabled.
    pub fn is_enabled(&self) -> bool {
        !self.disabled
            && (self.children.is_empty() || self.children.iter().any(NodeSpec::is_enabled))
    }

    /// Returns a label for messages: the node's type, and its name or id if it has one.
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
