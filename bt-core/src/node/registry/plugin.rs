use crate::format::meta::PluginMeta;
use crate::{Node, NodeDefinition};

/// A named and versioned set of nodes, usually those of one crate. [`plugin!`](crate::plugin)
/// creates one.
///
/// # Examples
///
/// ```
/// # use bt_core::prelude::*;
/// #[node_executor(action, manual)]
/// fn parry_blow() {}
///
/// let combat = bt_core::Plugin::new("combat", "1.0.0").with::<ParryBlow>();
/// let mut registry = Registry::new();
/// registry.add_plugin(&combat)?;
/// assert!(registry.get("ParryBlow").is_some());
/// assert_eq!(registry.remove_plugin("combat"), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Plugin {
    pub(super) meta: PluginMeta,
    pub(super) nodes: Vec<NodeDefinition>,
    pub(super) is_built_in: bool,
}

impl Plugin {
    /// Creates a plugin with no nodes.
    pub fn new(name: impl Into<String>, version: impl Into<String>) -> Self {
        Plugin { meta: PluginMeta::new(name, version), nodes: Vec::new(), is_built_in: false }
    }

    /// Adds a `#[node_executor]` node.
    pub fn with<T: Node>(self) -> Self {
        self.with_definition(T::definition())
    }

    /// Adds a node type.
    pub fn with_definition(mut self, definition: NodeDefinition) -> Self {
        self.nodes.push(definition);
        self
    }

    /// Marks the nodes as built-ins: `bt:Name` refers to them, and a game's node can shadow their
    /// plain name.
    pub fn built_in(mut self) -> Self {
        self.is_built_in = true;
        self
    }

    /// Returns the plugin's name and version.
    pub fn meta(&self) -> &PluginMeta {
        &self.meta
    }
}

/// Creates a [`Plugin`] of the given nodes, with the name and version of the calling crate.
#[macro_export]
macro_rules! plugin {
    ($($node:ty),* $(,)?) => {
        $crate::Plugin::new(::core::env!("CARGO_PKG_NAME"), ::core::env!("CARGO_PKG_VERSION"))$(.with::<$node>())*
    };
}

/// The entry that `#[node_executor]` submits to `inventory`.
#[derive(Debug)]
pub struct Registration(pub fn() -> NodeDefinition);

inventory::collect!(Registration);
