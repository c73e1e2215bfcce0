//! The node types that trees can use.

mod closures;
mod lookup;
mod node_set;
mod plugin;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use node_set::NodeSet;
pub use plugin::{Plugin, Registration};

use crate::format::meta::{NodeKind, NodeMeta, PluginMeta};
use crate::{MissedHalt, Node, NodeDefinition};

type StandIn = dyn Fn(&str, NodeKind) -> NodeDefinition + Send + Sync;

/// The node types that a [`Library`](crate::Library) can load, and the closures that trees can call
/// by name.
///
/// Registering two of the game's nodes under one name is an error. A game's node with the name of a
/// built-in shadows it, so adding a built-in never breaks a game. `bt:Name` still refers to the
/// built-in.
///
/// # Examples
///
/// ```
/// # use bt_core::prelude::*;
/// #[node_executor(action, manual)]
/// fn salute() {}
///
/// let mut registry = Registry::new();
/// registry.add::<Salute>()?;
///
/// let tree = Library::new(registry).load_str(r#"{ "root": { "type": "Salute" } }"#)?;
/// assert_eq!(Agent::new(&tree).tick(0.1, &mut ()), Status::Success);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct Registry {
    game: NodeSet,
    built_in: NodeSet,
    /// An action and a condition may share a name.
    closures: BTreeMap<(NodeKind, String), NodeDefinition>,
    stand_in: Option<Arc<StandIn>>,
    unknown_node_help: Option<Arc<str>>,
    conflicts: Vec<RegistryError>,
}

/// The error returned when two node types have the same name or alias.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct RegistryError(String);

impl Registry {
    /// Creates an empty registry, without the built-in nodes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds every `#[node_executor]` node that is linked into the program, except `manual` ones.
    ///
    /// If two of them have the same name, every load fails with an error that names both:
    ///
    /// ```standalone_crate
    /// # use bt_core::prelude::*;
    /// #[node_executor(action)]
    /// fn jump() {}
    /// #[node_executor(action, name = "Jump")]
    /// fn leap() {}
    ///
    /// let mut library = Library::new(Registry::new());
    /// library.registry_mut().discover();
    /// let problems = library.load_str(r#"{ "root": { "type": "Jump" } }"#).unwrap_err();
    /// assert!(problems.to_string().contains("two nodes are named `Jump`: one at "));
    /// ```
    pub fn discover(&mut self) -> &mut Self {
        let mut found: Vec<_> =
            inventory::iter::<Registration>().map(|found| (found.0)()).collect();
        found.sort_by_key(|found| (found.meta.name.clone(), found.location));
        for definition in found {
            if let Err(conflict) = self.insert(definition) {
                self.conflicts.push(conflict);
            }
        }
        self
    }

    /// Adds a `#[node_executor]` node.
    ///
    /// # Errors
    ///
    /// Returns an error if another of the game's node types has the same name or alias.
    pub fn add<T: Node>(&mut self) -> Result<(), RegistryError> {
        self.insert(T::definition())
    }

    /// Adds a node type from its definition. [`NodeDefinition`] has an example.
    ///
    /// # Errors
    ///
    /// Returns an error if another of the game's node types has the same name or alias.
    pub fn insert(&mut self, definition: NodeDefinition) -> Result<(), RegistryError> {
        self.game.insert(definition)
    }

    /// Adds a node type, and replaces every node and closure of the same name. Mocks use this.
    pub fn replace(&mut self, definition: NodeDefinition) {
        let name = definition.meta.name.clone();
        self.closures.retain(|(_, other), _| *other != name);
        if self.built_in.nodes().contains_key(&name) {
            self.built_in.replace(definition.clone());
        }
        self.game.replace(definition);
    }

    /// Adds all of a plugin's nodes. [`Plugin`] has an example.
    ///
    /// # Errors
    ///
    /// Returns an error, and adds no node, if one of them has the name or alias of another node
    /// type.
    pub fn add_plugin(&mut self, plugin: &Plugin) -> Result<(), RegistryError> {
        let set = if plugin.is_built_in { &mut self.built_in } else { &mut self.game };
        let mut staged = set.clone();
        for definition in &plugin.nodes {
            staged.insert(definition.clone().in_plugin(&plugin.meta))?;
        }
        *set = staged;
        Ok(())
    }

    /// Removes the nodes of the plugin or crate called `name`, and returns how many there were.
    /// Trees that are already loaded keep using them.
    pub fn remove_plugin(&mut self, name: &str) -> usize {
        let is_its = |node: &NodeDefinition| {
            node.meta.plugin.as_ref().is_some_and(|plugin| plugin.name == name)
        };
        self.game.remove_if(is_its) + self.built_in.remove_if(is_its)
    }

    /// Returns the plugins and crates that the nodes come from, sorted by name.
    pub fn plugins(&self) -> Vec<&PluginMeta> {
        let plugins: std::collections::BTreeSet<_> =
            self.nodes().filter_map(|meta| meta.plugin.as_ref()).collect();
        plugins.into_iter().collect()
    }

    /// Sets a function that creates a stand-in for any node type that is not registered.
    ///
    /// `make` receives the name, and the kind that the node's position in the tree suggests.
    pub fn set_stand_in(
        &mut self,
        make: impl Fn(&str, NodeKind) -> NodeDefinition + Send + Sync + 'static,
    ) {
        self.stand_in = Some(Arc::new(make));
    }

    /// Sets the help text of the error for an unknown node type, which is shown if no similar name
    /// exists.
    ///
    /// The default is written for programmers. A tool for designers can give other advice.
    pub fn set_unknown_node_help(&mut self, help: &str) {
        self.unknown_node_help = Some(help.into());
    }

    /// Returns the node type that `name` refers to in a file.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// let registry = bt_nodes::registry();
    /// assert_eq!(registry.get("bt:Wait").unwrap().name, "Wait");
    /// assert!(registry.get("Teleport").is_none());
    /// ```
    pub fn get(&self, name: &str) -> Option<&NodeMeta> {
        self.find(name).map(NodeDefinition::meta)
    }

    /// Returns all node types, sorted by name.
    pub fn nodes(&self) -> impl Iterator<Item = &NodeMeta> + Clone {
        let all: BTreeMap<_, _> = self.built_in.nodes().iter().chain(self.game.nodes()).collect();
        all.into_values().map(NodeDefinition::meta).collect::<Vec<_>>().into_iter()
    }

    /// Returns the node types that declare a [`MissedHalt`].
    pub(crate) fn missed_halts(&self) -> Vec<(Arc<NodeMeta>, MissedHalt)> {
        let names = self.game.with_missed_halt.union(&self.built_in.with_missed_halt);
        let nodes = names.filter_map(|name| self.find(name));
        nodes.filter_map(|node| Some((node.meta.clone(), node.missed_halt?))).collect()
    }

    pub(crate) fn conflicts(&self) -> &[RegistryError] {
        &self.conflicts
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.nodes().map(|meta| &meta.name)).finish()
    }
}
