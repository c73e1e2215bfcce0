//! The node types that trees can use.

mod closures;
mod lookup;
mod plugin;
mod shelf;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

pub use plugin::{Plugin, Registration};
use shelf::Shelf;

use crate::format::meta::{NodeKind, NodeMeta, PluginMeta};
use crate::{MissedHalt, Node, NodeDefinition};

type StandIn = dyn Fn(&str, NodeKind) -> NodeDefinition + Send + Sync;

/// The node types that a [`Library`](crate::Library) knows, and the closures that trees can call by name.
///
/// Two of a game's nodes with one name are an error. A game's node with the name of a built-in
/// takes its place, so that a new built-in breaks no game; `bt:Name` still means the built-in.
#[derive(Clone, Default)]
pub struct Registry {
    game: Shelf,
    built_in: Shelf,
    /// An action and a condition may share a name.
    closures: BTreeMap<(NodeKind, String), NodeDefinition>,
    stand_in: Option<Arc<StandIn>>,
    unknown_node_help: Option<Arc<str>>,
    conflicts: Vec<RegistryError>,
}

/// Two nodes claim one name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RegistryError(String);

impl fmt::Display for RegistryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for RegistryError {}

impl Registry {
    /// A registry with no nodes, not even the built-ins.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds every `#[node_executor]` node that is linked into the program, but for `manual` ones.
    ///
    /// If two of them have one name, every load fails with an error that names both:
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

    /// Adds one `#[node_executor]` node.
    pub fn add<T: Node>(&mut self) -> Result<(), RegistryError> {
        self.insert(T::definition())
    }

    /// Adds a node type.
    pub fn insert(&mut self, definition: NodeDefinition) -> Result<(), RegistryError> {
        self.game.insert(definition)
    }

    /// Adds a node type in place of every node and closure of its name. Mocks do.
    pub fn replace(&mut self, definition: NodeDefinition) {
        let name = definition.meta.name.clone();
        self.closures.retain(|(_, other), _| *other != name);
        if self.built_in.nodes().contains_key(&name) {
            self.built_in.replace(definition.clone());
        }
        self.game.replace(definition);
    }

    /// Adds all of a plugin's nodes, or on an error none.
    pub fn add_plugin(&mut self, plugin: &Plugin) -> Result<(), RegistryError> {
        let shelf = if plugin.is_built_in { &mut self.built_in } else { &mut self.game };
        let mut staged = shelf.clone();
        for definition in &plugin.nodes {
            staged.insert(definition.clone().in_plugin(&plugin.meta))?;
        }
        *shelf = staged;
        Ok(())
    }

    /// Removes the nodes of the plugin or crate of this name, and says how many there were.
    /// Trees that are loaded already go on using them.
    pub fn remove_plugin(&mut self, name: &str) -> usize {
        let is_its = |node: &NodeDefinition| {
            node.meta.plugin.as_ref().is_some_and(|plugin| plugin.name == name)
        };
        self.game.remove_if(is_its) + self.built_in.remove_if(is_its)
    }

    /// The plugins and crates that its nodes come from, in order of name.
    pub fn plugins(&self) -> Vec<&PluginMeta> {
        let plugins: std::collections::BTreeSet<_> =
            self.nodes().filter_map(|meta| meta.plugin.as_ref()).collect();
        plugins.into_iter().collect()
    }

    /// Has `make` stand in for any node that is not registered. It is given the name, and the kind
    /// that the node's place in the tree suggests.
    pub fn set_stand_in(
        &mut self,
        make: impl Fn(&str, NodeKind) -> NodeDefinition + Send + Sync + 'static,
    ) {
        self.stand_in = Some(Arc::new(make));
    }

    /// Sets the help for a node type that is not registered and looks like no slip. The default is
    /// for a game's programmer; a tool for designers has other advice.
    pub fn set_unknown_node_help(&mut self, help: &str) {
        self.unknown_node_help = Some(help.into());
    }

    /// The node type that a file means by `name`.
    pub fn get(&self, name: &str) -> Option<&NodeMeta> {
        self.find(name).map(NodeDefinition::meta)
    }

    /// Every node type, in order of name.
    pub fn nodes(&self) -> impl Iterator<Item = &NodeMeta> + Clone {
        let all: BTreeMap<_, _> = self.built_in.nodes().iter().chain(self.game.nodes()).collect();
        all.into_values().map(NodeDefinition::meta).collect::<Vec<_>>().into_iter()
    }

    /// Returns the node types that declare a lost end.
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
