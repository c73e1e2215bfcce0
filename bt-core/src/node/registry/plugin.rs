use crate::format::meta::PluginMeta;
use crate::{Node, NodeDefinition};

/// A crate's nodes as one set, with its name and version. [`plugin!`](crate::plugin) makes one.
#[derive(Clone, Debug)]
pub struct Plugin {
    pub(super) meta: PluginMeta,
    pub(super) nodes: Vec<NodeDefinition>,
    pub(super) is_built_in: bool,
}

impl Plugin {
    /// A plugin with no nodes yet.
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

    /// Makes its nodes built-ins: `bt:Name` finds them, and a game's node can take their plain name.
    pub fn built_in(mut self) -> Self {
        self.is_built_in = true;
        self
    }

    /// Its name and version.
    pub fn meta(&self) -> &PluginMeta {
        &self.meta
    }
}

/// A [`Plugin`] of these nodes, with the name and version of the crate that it is written in.
#[macro_export]
macro_rules! plugin {
    ($($node:ty),* $(,)?) => {
        $crate::Plugin::new(::core::env!("CARGO_PKG_NAME"), ::core::env!("CARGO_PKG_VERSION"))$(.with::<$node>())*
    };
}

/// What `#[node_executor]` hands to inventory.
#[derive(Debug)]
pub struct Registration(pub fn() -> NodeDefinition);

inventory::collect!(Registration);
