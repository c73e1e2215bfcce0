//! A set of node types in which no two share a name or an alias.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::RegistryError;
use crate::NodeDefinition;

#[derive(Clone, Default)]
pub(super) struct NodeSet {
    nodes: BTreeMap<String, NodeDefinition>,
    /// The names of the nodes that have had each alias. Entries may be stale, so check each one.
    by_alias: HashMap<String, Vec<String>>,
    /// The names of the nodes that have declared a `MissedHalt`. Entries may be stale.
    pub with_missed_halt: BTreeSet<String>,
}

impl NodeSet {
    pub fn nodes(&self) -> &BTreeMap<String, NodeDefinition> {
        &self.nodes
    }

    /// Adds a node, unless a different Rust type has the same name or alias.
    pub fn insert(&mut self, new: NodeDefinition) -> Result<(), RegistryError> {
        for name in spellings(&new) {
            let aliased = self.by_alias.get(name).into_iter().flatten().map(String::as_str);
            let rival =
                aliased.chain([name]).filter_map(|owner| self.nodes.get(owner)).find(|old| {
                    (old.rust_type.is_none() || old.rust_type != new.rust_type)
                        && spellings(old).any(|spelling| spelling == name)
                });
            if let Some(old) = rival {
                let (first, second) = (old.location, new.location);
                return Err(RegistryError(format!(
                    "two nodes are named `{name}`: one at {first}, and one at {second}"
                )));
            }
        }
        self.replace(new);
        Ok(())
    }

    pub fn replace(&mut self, new: NodeDefinition) {
        for alias in &new.meta.aliases {
            let owners = self.by_alias.entry(alias.clone()).or_default();
            if !owners.contains(&new.meta.name) {
                owners.push(new.meta.name.clone());
            }
        }
        self.with_missed_halt.extend(new.missed_halt.map(|_| new.meta.name.clone()));
        self.nodes.insert(new.meta.name.clone(), new);
    }

    /// Returns how many nodes it removed.
    pub fn remove_if(&mut self, is_unwanted: impl Fn(&NodeDefinition) -> bool) -> usize {
        self.nodes.extract_if(.., |_, node| is_unwanted(node)).count()
    }
}

pub(super) fn spellings(definition: &NodeDefinition) -> impl Iterator<Item = &str> + Clone {
    std::iter::once(&definition.meta.name).chain(&definition.meta.aliases).map(String::as_str)
}
