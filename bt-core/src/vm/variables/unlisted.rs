use std::collections::BTreeMap;

use super::Slot;
use crate::{Text, ValueType};

/// The variables for which an agent's tree has no slot: those used only by name, or only inside a
/// bound subtree.
#[derive(Clone, Debug, Default)]
pub(crate) struct Unlisted {
    pub list: Vec<UnlistedVariable>,
    by_scope: BTreeMap<Text, BTreeMap<Text, u32>>,
}

#[derive(Clone, Debug)]
pub(crate) struct UnlistedVariable {
    /// The key of its scope.
    pub scope: Text,
    pub name: Text,
    pub value_type: ValueType,
    pub slot: Slot,
}

impl Unlisted {
    pub fn find(&self, scope: &str, name: &str) -> Option<u32> {
        self.by_scope.get(scope)?.get(name).copied()
    }

    /// By scope and name, whatever the order in which they were added.
    pub fn in_order(&self) -> impl Iterator<Item = &UnlistedVariable> {
        self.by_scope.values().flat_map(BTreeMap::values).map(|index| &self.list[*index as usize])
    }

    pub fn in_scope(&self, scope: &str) -> impl Iterator<Item = &UnlistedVariable> {
        let indexes = self.by_scope.get(scope).into_iter().flat_map(BTreeMap::values);
        indexes.map(|index| &self.list[*index as usize])
    }

    pub fn find_or_add(&mut self, scope: &Text, name: &str) -> u32 {
        self.find(scope, name).unwrap_or_else(|| {
            let (name, index) = (Text::from(name), self.list.len() as u32);
            self.by_scope.entry(scope.clone()).or_default().insert(name.clone(), index);
            self.list.push(UnlistedVariable {
                scope: scope.clone(),
                name,
                value_type: ValueType::Any,
                slot: Slot::Unset,
            });
            index
        })
    }
}
