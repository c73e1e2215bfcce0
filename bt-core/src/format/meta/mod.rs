//! The metadata of node types, which the loader, the schema and the editors all use.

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
    /// Controls any number of children.
    Composite,
    /// Changes how its one child runs.
    Decorator,
    /// Does work at intervals while its one child runs.
    Service,
    /// Does something. It has no children.
    Action,
    /// Succeeds or fails immediately, with no side effects. It has no children.
    Condition,
}

impl NodeKind {
    /// Returns the name in manifests and messages.
    pub fn name(self) -> &'static str {
        ["composite", "decorator", "service", "action", "condition"][self as usize]
    }
}

/// The control flow of a node that has no code of its own. The compiler turns most of these into
/// jumps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Flow {
    /// A composite that ticks its children in order until one fails or returns running.
    Sequence,
    /// A composite that ticks its children in order until one succeeds or returns running.
    Selector,
    /// A decorator that returns its child's status. Without a child, it fails.
    Pass,
    /// A decorator that swaps success and failure.
    Invert,
    /// A decorator that succeeds when its child finishes.
    Succeed,
    /// A decorator that fails when its child finishes.
    Fail,
    /// An action that runs another tree. Its fields are `treeAssetId`, `shareBlackboard`, `remap`
    /// and `args`.
    SubTree,
    /// Runs the closure or node that its first field names. For a decorator, that must be a
    /// service.
    Named,
}

/// The metadata of a node type: its name, kind, fields and properties.
///
/// `#[node_executor]` generates this. Build one by hand for a node that is defined at run time.
///
/// # Examples
/// ```
/// use bt_core::meta::{FieldMeta, FieldType, NodeKind, NodeMeta};
///
/// let attack = NodeMeta::new("Attack", NodeKind::Action)
///     .with_field(FieldMeta::new("damage", FieldType::Number).with_default(10));
/// assert_eq!(attack.field("damage").unwrap().field_type, FieldType::Number);
/// assert_eq!(attack.child_count(), (0, Some(0)));
/// ```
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
    /// A description for designers.
    #[serde(default)]
    pub description: String,
    /// Former names that files may still use.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// If set, using the node causes a load warning with this text as its help.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deprecated: Option<String>,
    /// Its config fields. For a service, these include `tickInterval` and `randomDeviation`.
    #[serde(default)]
    pub fields: Vec<FieldMeta>,
    /// Whether it accepts and ignores unknown config fields, as mocks do.
    #[serde(default, skip_serializing_if = "is_default")]
    pub any_config: bool,
    /// Its control flow, if it has no code of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flow: Option<Flow>,
    /// Whether it uses the agent's random number generator. If so, it cannot be an observer.
    #[serde(default, skip_serializing_if = "is_default")]
    pub chance: bool,
    /// Whether this decorator or composite only makes decisions, so that starting it does not abort
    /// a running branch.
    #[serde(default, skip_serializing_if = "is_default")]
    pub decides: bool,
    /// Whether its result depends only on its fields' variables and on events. If so, an observer
    /// is not checked again while those are unchanged.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pure: bool,
    /// Whether its state lasts for the agent's lifetime, instead of being reset each time it
    /// starts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub keeps_state: bool,
    /// The abort types that this decorator supports. A condition supports all of them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub observes: AbortType,
    /// The crate that it comes from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plugin: Option<PluginMeta>,
    /// Whether it is a [stand-in](crate::Registry::set_stand_in) for a node that is not registered.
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
    /// Creates the metadata of a plugin.
    pub fn new(name: impl Into<String>, version: impl Into<String>) -> Self {
        PluginMeta { name: name.into(), version: version.into() }
    }
}

impl NodeMeta {
    /// Creates metadata with default properties and no fields, except for the two fields that every
    /// service has.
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

    /// Returns the field with exactly this name.
    pub fn field(&self, name: &str) -> Option<&FieldMeta> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// Returns the minimum and the maximum number of children. `None` means that there is no
    /// maximum.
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
