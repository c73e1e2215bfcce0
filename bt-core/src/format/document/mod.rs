//! Trees as plain, unchecked data, read from a file or built in code.

pub(crate) mod behavior3;
mod blackboard;
mod detect;
pub(crate) mod esengine;
mod file;
pub(crate) mod imported;
pub(crate) mod linked;
mod native;
mod node;
mod write;

use std::sync::Arc;

pub use blackboard::{Declaration, Parameter};
pub(crate) use blackboard::{check_option, is_option};
pub use file::{Format, TreeFile};
pub(crate) use imported::ImportedFields;
pub use node::{NodeSpans, NodeSpec};
pub(crate) use node::{label, path};

use crate::AbortType;
use crate::base::diagnostic::Source;
use crate::base::json::Json;
use crate::{Value, ValueType};

/// The version of native tree files that this release writes, and the newest that it reads.
pub const FORMAT_VERSION: u64 = 1;

/// A tree as plain data, before it is checked. Compile it with
/// [`Library::load`](crate::Library::load).
///
/// # Examples
///
/// ```
/// use bt_core::{Document, NodeSpec};
///
/// let wait = NodeSpec::new("Wait").bind("duration", "patience");
/// let document = Document::new(NodeSpec::new("Sequence").child(wait)).variable("patience", 2.5);
/// assert_eq!(document.to_json().to_serde()["blackboard"]["patience"], 2.5);
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Document {
    /// The name by which a SubTree can refer to it.
    pub name: Option<String>,
    /// Other names by which a SubTree can refer to it, such as an editor's ids.
    pub aliases: Vec<String>,
    /// A description for designers.
    pub description: Option<String>,
    /// Its variables.
    pub blackboard: Vec<Declaration>,
    /// The root node. A tree without one always fails.
    pub root: Option<NodeSpec>,
    /// The file's `$schema`.
    pub schema: Option<String>,
    /// Data for editors and other tools. It does not affect behavior.
    pub editor: Option<Json>,
    /// The file that it was read from. Its spans refer to this text.
    pub source: Option<Arc<Source>>,
    /// The format that it was read from. In an imported tree, an unknown field is only a warning.
    pub format: Format,
}

impl Document {
    /// Creates a tree with this root node.
    pub fn new(root: NodeSpec) -> Self {
        Document { root: Some(root), ..Document::default() }
    }

    /// Sets the name.
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Declares a variable with an initial value, and infers its type from that value.
    pub fn variable(self, name: impl Into<String>, initial: impl Into<Value>) -> Self {
        let initial = initial.into();
        self.declare(Declaration::new(name, initial.value_type()).with_default(initial))
    }

    /// Declares a variable.
    pub fn declare(mut self, declaration: Declaration) -> Self {
        self.blackboard.push(declaration);
        self
    }

    /// Returns `true` if `name` is the tree's name or one of its aliases.
    pub fn is_called(&self, name: &str) -> bool {
        let name = crate::base::names::normalize(name);
        self.name.iter().chain(&self.aliases).any(|own| crate::base::names::normalize(own) == name)
    }

    /// Returns the declared type of a variable, or `None` if the tree does not declare it.
    ///
    /// # Examples
    /// ```
    /// use bt_core::{Document, ValueType};
    ///
    /// let document = Document::default().variable("hp", 100);
    /// assert_eq!(document.declared_type("hp"), Some(ValueType::Number));
    /// assert_eq!(document.declared_type("mana"), None);
    /// ```
    pub fn declared_type(&self, name: &str) -> Option<ValueType> {
        let name = crate::base::names::normalize(name);
        self.blackboard
            .iter()
            .find(|declared| declared.name == name)
            .map(|declared| declared.value_type)
    }
}
