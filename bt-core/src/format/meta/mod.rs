//! What a node type says of itself. The loader, the schema and the editors all work from this.

mod field;
mod from_serde;

pub use field::{FieldMeta, FieldType, OptionMeta, VariantMeta};
use serde::{Deserialize, Serialize};

use crate::AbortType;

/// The five kinds of node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum NodeKind {
    /// Chooses among any number of children.
    Composite,
    /// Changes how its one child runs.
    Decorator,
    /// Does work at intervals while its one child runs.
    Service,
    /// Does something. It has no child.
    Action,
    /// Answers yes or no, and changes nothing. It has no child.
    Condition,
}

impl NodeKind {
    /// The name in manifests and messages.
    pub fn name(self) -> &'static str {
        ["composite", "decorator", "service", "action", "condition"][self as usize]
    }
}

/// The rule of a node that has no code of its own. The compiler turns most of these into jumps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Flow {
    /// A composite: children in order until one fails or runs.
    Sequence,
    /// A composite: children in order until one succeeds or runs.
    Selector,
    /// A decorator: its child's answer. It may lack a child, and then fails.
    Pass,
    /// A decorator: swaps success and failure.
    Invert,
    /// A decorator: success when its child finishes.
    Succeed,
    /// A decorator: failure when its child finishes.
    Fail,
    /// An action: the root of another tree. Its fields are `treeAssetId`, `shareBlackboard`, `remap` and `args`.
    SubTree,
    /// The closure or node that its first field names. As a decorator, it names a service.
    Named,
}

/// A node type's name, fields and declarations.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct NodeMeta {
    /// The stable name that files use as `type`.
    pub name: String,
    /// Which kind of node it is.
    pub kind: NodeKind,
    /// The name in an editor's palette.
    #[serde(default)]
    pub display_name: String,
    /// The group in an editor's palette.
    #[serde(default)]
    pub category: String,
    /// What it does, for designers.
    #[serde(default)]
    pub description: String,
    /// Former names that files may still use.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// If set, using it is a load warning with this advice.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deprecated: Option<String>,
    /// Its config. A service's includes `tickInterval` and `randomDeviation`.
    #[serde(default)]
    pub fields: Vec<FieldMeta>,
    /// It takes any config beyond its fields, and ignores it. Mocks do.
    #[serde(default, skip_serializing_if = "is_default")]
    pub any_config: bool,
    /// Its rule, if it has no code of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flow: Option<Flow>,
    /// It draws on the agent's generator, so it cannot observe.
    #[serde(default, skip_serializing_if = "is_default")]
    pub chance: bool,
    /// A decorator or composite that only decides: starting it interrupts nothing.
    #[serde(default, skip_serializing_if = "is_default")]
    pub decides: bool,
    /// Its answer depends only on its fields' variables and on sent events, so that as an observer
    /// it can be skipped while those are unchanged.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pure: bool,
    /// Its state lasts as long as the agent, not one run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub keeps_state: bool,
    /// The abort types that have an effect on this decorator. A condition takes them all.
    #[serde(default, skip_serializing_if = "is_default")]
    pub observes: AbortType,
    /// The crate that it comes from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plugin: Option<PluginMeta>,
    /// It [stands in](crate::Registry::set_stand_in) for a node that is not registered.
    #[serde(skip)]
    pub(crate) is_stand_in: bool,
}

/// The name and version of a set of nodes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PluginMeta {
    /// Usually the crate's name.
    pub name: String,
    /// Usually the crate's version.
    pub version: String,
}

impl PluginMeta {
    /// A name and a version.
    pub fn new(name: impl Into<String>, version: impl Into<String>) -> Self {
        PluginMeta { name: name.into(), version: version.into() }
    }
}

impl NodeMeta {
    /// A node that declares nothing. It has no fields but those that every service has.
    pub fn new(name: impl Into<String>, kind: NodeKind) -> Self {
        let name = name.into();
        NodeMeta {
            display_name: name.clone(),
            name,
            kind,
            category: String::new(),
            description: String::new(),
            aliases: Vec::new(),
            deprecated: None,
            fields: if kind == NodeKind::Service {
                FieldMeta::of_every_service()
            } else {
                Vec::new()
            },
            any_config: false,
            flow: None,
            chance: false,
            decides: false,
            pure: false,
            keeps_state: false,
            is_stand_in: false,
            observes: AbortType::None,
            plugin: None,
        }
    }

    /// Adds a field.
    pub fn with_field(mut self, field: FieldMeta) -> Self {
        self.fields.push(field);
        self
    }

    /// The field of this name.
    pub fn field(&self, name: &str) -> Option<&FieldMeta> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// How many children it may have: the least, and the most if there is one.
    pub fn child_count(&self) -> (usize, Option<usize>) {
        match self.kind {
            NodeKind::Action | NodeKind::Condition => (0, Some(0)),
            NodeKind::Decorator if self.flow == Some(Flow::Pass) => (0, Some(1)),
            NodeKind::Decorator | NodeKind::Service => (1, Some(1)),
            NodeKind::Composite => (0, None),
        }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
