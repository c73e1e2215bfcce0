//! A tree as plain data: read from any format or built in code, and not checked yet.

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

/// One tree, as its file describes it.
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
    /// What it is for.
    pub description: Option<String>,
    /// Its variables.
    pub blackboard: Vec<Declaration>,
    /// The top node. A tree without one fails.
    pub root: Option<NodeSpec>,
    /// The file's `$schema`.
    pub schema: Option<String>,
    /// What tools keep and the engine ignores.
    pub editor: Option<Json>,
    /// The file that it came from, into which its spans point.
    pub source: Option<Arc<Source>>,
    /// The format that it came in. In an imported tree, an unknown field is only a warning.
    pub format: Format,
}

impl Document {
    /// A tree with this top node.
    pub fn new(root: NodeSpec) -> Self {
        Document { root: Some(root), ..Document::default() }
    }

    /// Names it.
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Declares a variable that takes the type of its initial value.
    pub fn variable(self, name: impl Into<String>, initial: impl Into<Value>) -> Self {
        let initial = initial.into();
        self.declare(Declaration::new(name, initial.value_type()).with_default(initial))
    }

    /// Declares a variable.
    pub fn declare(mut self, declaration: Declaration) -> Self {
        self.blackboard.push(declaration);
        self
    }

    /// Whether `name` is its name or one of its aliases.
    pub fn is_called(&self, name: &str) -> bool {
        let name = crate::base::names::normalize(name);
        self.name.iter().chain(&self.aliases).any(|own| crate::base::names::normalize(own) == name)
    }

    /// The type with which it declares a variable, if it does.
    pub fn declared_type(&self, name: &str) -> Option<ValueType> {
        let name = crate::base::names::normalize(name);
        self.blackboard
            .iter()
            .find(|declared| declared.name == name)
            .map(|declared| declared.value_type)
    }
}
