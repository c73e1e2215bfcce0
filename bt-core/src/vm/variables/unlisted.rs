use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{Text, Value, ValueType};

/// The variables for which an agent's tree has no slot: those used only by name, or only inside a
/// dynamic subtree.
#[derive(Clone, Debug, Default)]
pub(crate) struct Unlisted {
    pub list: Vec<UnlistedVariable>,
    by_scope: BTreeMap<Text, BTreeMap<Text, u32>>,
    /// Indexes of unused entries in the list.
    vacant: Vec<u32>,
}

#[derive(Clone, Debug)]
pub(crate) struct UnlistedVariable {
    /// The key of its scope.
    pub scope: Text,
    pub name: Text,
    pub value_type: ValueType,
    pub options: Arc<[Text]>,
    pub value: Option<Value>,
    /// Whether a dynamic subtree refers to it by index, so that the entry must be kept.
    pub is_linked: bool,
}

impl Unlisted {
    pub fn find(&self, scope: &str, name: &str) -> Option<u32> {
        self.by_scope.get(scope)?.get(name).copied()
    }

    pub fn in_scope(&self, scope: &str) -> impl Iterator<Item = &UnlistedVariable> {
        let indexes = self.by_scope.get(scope).into_iter().flat_map(BTreeMap::values);
        indexes.map(|index| &self.list[*index as usize])
    }

    pub fn find_or_add(&mut self, scope: &Text, name: &str) -> u32 {
        self.find(scope, name).unwrap_or_else(|| {
            let (name, index) = (Text::from(name), self.vacant.pop());
            let variable = UnlistedVariable {
                scope: scope.clone(),
                name: name.clone(),
                value_type: ValueType::Any,
                options: Arc::default(),
                value: None,
                is_linked: false,
            };
            match index {
                Some(index) => self.list[index as usize] = variable,
                None => self.list.push(variable),
            }
            let index = index.unwrap_or(self.list.len() as u32 - 1);
            self.by_scope.entry(scope.clone()).or_default().insert(name, index);
            index
        })
    }

    /// Frees the entry of an unset variable, so that temporary names do not accumulate.
    pub fn release_if_unused(&mut self, index: u32) {
        let UnlistedVariable { scope, name, value, is_linked, .. } = &self.list[index as usize];
        if value.is_none()
            && !is_linked
            && self.by_scope.get_mut(scope).and_then(|names| names.remove(name)).is_some()
        {
            self.vacant.push(index);
        }
    }
}

/// Maps the slots that a dynamic subtree adds to indexes of unlisted variables.
#[derive(Debug)]
pub(crate) struct Links {
    /// The links of the enclosing dynamic subtree.
    outer: Option<Arc<Links>>,
    first_slot: u32,
    indexes: Box<[u32]>,
}

impl Links {
    pub fn new(outer: Option<Arc<Links>>, first_slot: u32, indexes: Vec<u32>) -> Links {
        Links { outer, first_slot, indexes: indexes.into() }
    }

    /// Returns `None` for a slot of the top table.
    #[inline]
    pub fn index_of(&self, slot: u32) -> Option<u32> {
        let mut layers = std::iter::successors(Some(self), |links| links.outer.as_deref());
        let owner = layers.find(|links| links.first_slot <= slot)?;
        owner.indexes.get((slot - owner.first_slot) as usize).copied()
    }
}
