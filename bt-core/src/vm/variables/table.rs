//! A tree's variables, and the scopes through which its subtrees see them.

use std::collections::{HashMap, HashSet};

use super::{Access, Globals, VarRef};
use crate::{Text, Value, ValueType};

pub(crate) type ScopeId = u32;
pub(crate) const TOP_SCOPE: ScopeId = 0;

#[derive(Clone, Debug)]
pub(crate) struct VariableTable {
    pub scopes: Vec<Scope>,
    /// By slot.
    pub list: Vec<VariableInfo>,
    /// The set that agents use unless they are given another.
    pub globals: Globals,
    /// The slot that copies each global in use, by its index among the globals.
    pub global_slots: std::collections::BTreeMap<usize, u32>,
    /// Whether a node may write a global. Agents that do cannot tick side by side.
    pub writes_globals: bool,
}

/// The names of the top tree, or of one use of a subtree.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scope {
    pub parent: Option<ScopeId>,
    /// The SubTree node that opens it, in that node's tree.
    pub node: Option<u32>,
    /// Tells this scope from all others in an agent, across bound subtrees too. Empty at the top.
    pub key: Text,
    pub shares: bool,
    pub remap: HashMap<Text, Text>,
    pub args: HashSet<Text>,
    /// The names that this scope's file declares, and whether as readonly.
    pub declared: HashMap<Text, bool>,
    slots: HashMap<Text, u32>,
}

#[derive(Clone, Debug)]
pub(crate) struct VariableInfo {
    pub name: Text,
    pub scope: ScopeId,
    /// Its index among the globals, if it is one.
    pub global: Option<usize>,
    pub declared_type: Option<ValueType>,
    pub initial: Option<Value>,
}

/// Where a name leads.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Home<'n> {
    pub scope: ScopeId,
    pub name: &'n str,
    pub global: Option<usize>,
    pub readonly: bool,
}

impl Scope {
    pub fn inside(parent: ScopeId, node: u32, key: Text) -> Scope {
        Scope { parent: Some(parent), node: Some(node), key, shares: true, ..Scope::default() }
    }
}

impl VariableTable {
    pub fn new(globals: Globals) -> Self {
        VariableTable {
            scopes: vec![Scope::default()],
            list: Vec::new(),
            globals,
            global_slots: Default::default(),
            writes_globals: false,
        }
    }

    /// Follows a normalised name outwards, through remaps and shared blackboards.
    pub fn locate<'n>(&'n self, mut scope: ScopeId, mut name: &'n str) -> Home<'n> {
        let mut readonly = false;
        loop {
            let here = &self.scopes[scope as usize];
            let declared = here.declared.get(name);
            readonly |= declared == Some(&true);
            if here.args.contains(name) {
                return Home { scope, name, global: None, readonly };
            }
            match (here.parent, here.remap.get(name)) {
                (Some(parent), Some(outer)) => (scope, name) = (parent, outer),
                (Some(parent), None) if here.shares => scope = parent,
                _ => {
                    let global = self.globals.index_of(name).filter(|_| declared.is_none());
                    readonly |=
                        global.is_some_and(|index| self.globals.declarations()[index].readonly);
                    return Home { scope, name, global, readonly };
                }
            }
        }
    }

    /// The variable at `home`, if a node or a declaration gave it a slot.
    pub fn find(&self, home: Home) -> Option<VarRef> {
        let slot = match home.global {
            Some(index) => self.global_slots.get(&index),
            None => self.scopes[home.scope as usize].slots.get(home.name),
        };
        slot.map(|slot| self.reference(*slot, home.readonly))
    }

    /// The variable that a name means in a scope, with a new slot if it has none.
    pub fn resolve(&mut self, scope: ScopeId, name: &str) -> VarRef {
        let home = self.locate(scope, name);
        if let Some(found) = self.find(home) {
            return found;
        }
        let Home { scope, global, readonly, .. } = home;
        let (name, slot) = (Text::from(home.name), self.list.len() as u32);
        match global {
            Some(index) => self.global_slots.insert(index, slot),
            None => self.scopes[scope as usize].slots.insert(name.clone(), slot),
        };
        let declared_type = global.map(|index| self.globals.declarations()[index].value_type);
        self.list.push(VariableInfo { name, scope, global, declared_type, initial: None });
        self.reference(slot, readonly)
    }

    /// Gives every global a slot, for a tree that picks subtrees as it runs.
    pub fn resolve_all_globals(&mut self) {
        self.writes_globals |= !self.globals.declarations().is_empty();
        for (index, declaration) in self.globals.declarations().iter().enumerate() {
            self.global_slots.entry(index).or_insert_with(|| {
                self.list.push(VariableInfo {
                    name: declaration.name.as_str().into(),
                    scope: TOP_SCOPE,
                    global: Some(index),
                    declared_type: Some(declaration.value_type),
                    initial: None,
                });
                self.list.len() as u32 - 1
            });
        }
    }

    /// Whether an agent's ticks must look at the globals, to copy them or to sweep them.
    pub fn needs_globals(&self) -> bool {
        !self.global_slots.is_empty() || self.globals.can_hold_entities()
    }

    pub fn reference(&self, slot: u32, readonly: bool) -> VarRef {
        let info = &self.list[slot as usize];
        let access = match (readonly, info.global) {
            (true, _) => Access::Readonly,
            (false, Some(_)) => Access::Global,
            (false, None) => Access::Local,
        };
        VarRef {
            slot,

            mask: 1 << (slot % 63),
            value_type: info.declared_type.unwrap_or_default(),
            access,
        }
    }

    pub fn info(&self, variable: VarRef) -> Option<&VariableInfo> {
        self.list.get(variable.slot as usize)
    }

    pub fn name(&self, variable: VarRef) -> &str {
        self.info(variable).map_or("?", |info| &info.name)
    }

    /// The literal that a SubTree's `args` give a name.
    pub fn argument(&self, scope: ScopeId, name: &str) -> Option<&Value> {
        let scope = &self.scopes[scope as usize];
        let slot = scope.slots.get(name).filter(|_| scope.args.contains(name))?;
        self.list[*slot as usize].initial.as_ref()
    }

    pub fn scope_key(&self, scope: ScopeId) -> &Text {
        &self.scopes[scope as usize].key
    }
}
