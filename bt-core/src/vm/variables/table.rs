//! A tree's variables, and the scopes through which its subtrees see them.
//!
//! A dynamic subtree's table holds only what it adds to that of the tree around it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::{
    Access, Argument, ELSEWHERE, Globals, Mask, NO_WORD, OfFields, READONLY, VarRef, Word,
};
use crate::vm::block::Boxed;
use crate::{Text, Value, ValueType};

pub(crate) type ScopeId = u32;
pub(crate) const TOP_SCOPE: ScopeId = 0;

#[derive(Debug, Default)]
pub(crate) struct VariableTable {
    outer: Option<Arc<VariableTable>>,
    /// Its own scopes and slots are numbered from these on.
    first_scope: ScopeId,
    first_slot: u32,
    scopes: Vec<(Scope, Names)>,
    list: Vec<VariableInfo>,
    /// The names that it adds to outer scopes.
    added: HashMap<ScopeId, Names>,
    /// The outer variables that it declares again.
    redeclared: BTreeMap<u32, VariableInfo>,
    /// The slot that copies each global in use, by its index among the globals.
    global_slots: Arc<BTreeMap<usize, u32>>,
    /// The slot of each word in an agent's block.
    word_slots: Arc<Vec<u32>>,
    /// Where the variables of the top table are, by slot. [`VariableTable::finish`] fills these in.
    pub(super) places: Arc<[Place]>,
    /// The words whose variable's type can hold an entity.
    pub(super) entity_words: Arc<[u32]>,
    /// The bits of the copies of globals.
    pub global_mask: Mask,
    /// The set that agents use unless they are given another.
    pub globals: Globals,
    /// Whether a node may write a global. Such agents cannot tick in parallel.
    pub writes_globals: bool,
    /// For a dynamic subtree: the slots that it writes at each start, in place of its node's plain `args`.
    pub dynamic_arguments: Vec<(u32, Argument)>,
}

/// The top tree, or one use of a subtree.
#[derive(Debug, Default)]
pub(crate) struct Scope {
    pub parent: Option<ScopeId>,
    /// The SubTree node that opens it, in that node's tree.
    pub node: Option<u32>,
    /// Identifies this scope within an agent, across dynamic subtrees too. Empty for the top scope.
    pub key: Text,
    pub shares: bool,
    pub remap: HashMap<Text, Text>,
    pub args: HashSet<Text>,
}

#[derive(Debug, Default)]
struct Names {
    /// The names that the scope's file declares.
    declared: HashMap<Text, Declared>,
    slots: HashMap<Text, u32>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Declared {
    pub readonly: bool,
    /// Whether it is a parameter that no `remap` connects to the outer tree.
    pub is_private: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct VariableInfo {
    pub name: Text,
    pub scope: ScopeId,
    /// Its index among the globals, if it is one.
    pub global: Option<usize>,
    pub declared_type: Option<ValueType>,
    pub initial: Option<Value>,
    /// The only strings that it may hold. Empty if there is no restriction.
    pub options: Arc<[Text]>,
    pub of_fields: OfFields,
    word: u32,
}

impl VariableInfo {
    /// Returns the options that a value must be among, or none.
    #[inline]
    pub fn options_for(&self, value: &Value) -> &[Text] {
        if self.options.is_empty() { self.of_fields.refusing(value) } else { &self.options }
    }
}

/// Where an agent keeps a variable of the top table.
#[derive(Clone, Copy, Debug)]
pub(super) enum Place {
    /// In its block. A number or a boolean has no box.
    Stored { word: u32, boxed: u32 },
    /// Not stored: it is an arg that no field writes, and this is the word of its literal.
    Constant(Word),
}

/// The scope and name that a name resolves to.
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

/// Building it.
impl VariableTable {
    pub fn new(globals: Globals) -> Self {
        VariableTable { scopes: vec![Default::default()], globals, ..Self::default() }
    }

    /// Creates the table for a dynamic subtree of the tree that has `outer`.
    pub fn inside(outer: &Arc<VariableTable>) -> Self {
        VariableTable {
            outer: Some(outer.clone()),
            first_scope: outer.first_scope + outer.scopes.len() as u32,
            first_slot: outer.len(),
            global_slots: outer.global_slots.clone(),
            word_slots: outer.word_slots.clone(),
            places: outer.places.clone(),
            entity_words: outer.entity_words.clone(),
            global_mask: outer.global_mask,
            globals: outer.globals.clone(),
            writes_globals: outer.writes_globals,
            ..Self::default()
        }
    }

    pub fn add_scope(&mut self, scope: Scope) -> ScopeId {
        self.scopes.push((scope, Names::default()));
        self.first_scope + self.scopes.len() as u32 - 1
    }

    fn names_mut(&mut self, scope: ScopeId) -> &mut Names {
        match scope.checked_sub(self.first_scope) {
            Some(own) => &mut self.scopes[own as usize].1,
            None => self.added.entry(scope).or_default(),
        }
    }

    /// Records that a scope's file declares a name.
    pub fn declare(&mut self, scope: ScopeId, name: &str, declared: Declared) {
        self.names_mut(scope).declared.insert(name.into(), declared);
    }

    /// `slot` is one of this table's.
    pub fn info_mut(&mut self, slot: u32) -> &mut VariableInfo {
        match (slot.checked_sub(self.first_slot), &self.outer) {
            (None, Some(outer)) => {
                self.redeclared.entry(slot).or_insert_with(|| outer[slot].clone())
            }
            (own, _) => &mut self.list[own.unwrap_or(slot) as usize],
        }
    }

    /// Returns `None` for a slot of an outer table.
    pub fn own_info_mut(&mut self, slot: u32) -> Option<&mut VariableInfo> {
        self.list.get_mut(slot.checked_sub(self.first_slot)? as usize)
    }

    /// Resolves a name in a scope, and adds a slot for the variable if it has none.
    pub fn resolve(&mut self, scope: ScopeId, name: &str) -> VarRef {
        let home = self.locate(scope, name);
        if let Some(found) = self.find(home) {
            return found;
        }
        let (Home { scope, global, readonly, .. }, name) = (home, Text::from(home.name));
        let slot = self.add_variable(scope, name, global);
        self.reference(slot, readonly)
    }

    fn add_variable(&mut self, scope: ScopeId, name: Text, global: Option<usize>) -> u32 {
        let (slot, is_arg) = (self.len(), self.scope(scope).args.contains(&name));
        match global {
            Some(index) => Arc::make_mut(&mut self.global_slots).insert(index, slot),
            None => self.names_mut(scope).slots.insert(name.clone(), slot),
        };
        let declared = global.map(|index| &self.globals.declarations()[index]);
        let declared_type = declared.map(|declared| declared.value_type);
        let options = declared.filter(|declared| !declared.options.is_empty());
        let options =
            options.map(|declared| declared.options.as_slice().into()).unwrap_or_default();
        self.list.push(VariableInfo {
            name,
            scope,
            global,
            declared_type,
            initial: None,
            options,
            of_fields: OfFields::default(),
            word: NO_WORD,
        });
        if !is_arg {
            self.store_in_agents(slot);
        }
        slot
    }

    /// Assigns a variable a word in each agent's block. An arg needs one only if it can change.
    pub fn store_in_agents(&mut self, slot: u32) {
        if self.is_top() && self.list[slot as usize].word == NO_WORD {
            self.list[slot as usize].word = self.word_slots.len() as u32;
            Arc::make_mut(&mut self.word_slots).push(slot);
        }
    }

    /// Assigns every global a slot, for a tree with dynamic subtrees.
    pub fn resolve_all_globals(&mut self) {
        let globals = self.globals.clone();
        self.writes_globals |= !globals.declarations().is_empty();
        if self.global_slots.len() < globals.declarations().len() {
            for (index, declaration) in globals.declarations().iter().enumerate() {
                if !self.global_slots.contains_key(&index) {
                    self.add_variable(TOP_SCOPE, declaration.name.as_str().into(), Some(index));
                }
            }
        }
    }

    /// Decides where each variable is stored, once all variables and their types are known.
    pub fn finish(mut self) -> Arc<VariableTable> {
        use ValueType::{Boolean, Number};
        if !self.is_top() {
            return Arc::new(self);
        }
        let mut boxes = 0..;
        let place = |info: &VariableInfo| match (info.word, info.declared_type) {
            (NO_WORD, _) => Place::Constant(Word::standing_for(info.initial.as_ref())),
            (word, Some(Number | Boolean)) => Place::Stored { word, boxed: NO_WORD },
            (word, _) => Place::Stored { word, boxed: boxes.next().unwrap_or(NO_WORD) },
        };
        self.places = self.list.iter().map(place).collect();
        let has_room = |info: &&VariableInfo| {
            info.word != NO_WORD && info.declared_type.unwrap_or_default().can_hold_entities()
        };
        self.entity_words = self.list.iter().filter(has_room).map(|info| info.word).collect();
        self.global_mask = self.global_slots.values().fold(0, |mask, slot| mask | mask_of(*slot));
        Arc::new(self)
    }
}

/// Looking things up.
impl VariableTable {
    /// Returns whether this is the table of an agent's own tree.
    pub fn is_top(&self) -> bool {
        self.outer.is_none()
    }

    /// Returns the number of slots, including those of the outer tables.
    pub fn len(&self) -> u32 {
        self.first_slot + self.list.len() as u32
    }

    /// Returns this table and the outer ones, innermost first.
    fn layers(&self) -> impl Iterator<Item = &VariableTable> {
        std::iter::successors(Some(self), |table| table.outer.as_deref())
    }

    pub fn scope(&self, scope: ScopeId) -> &Scope {
        let owner = self.layers().find(|table| table.first_scope <= scope).unwrap_or(self);
        &owner.scopes[(scope - owner.first_scope) as usize].0
    }

    /// Returns the key of the scope that a variable is private to, which is empty if there is none.
    pub fn private_scope(&self, info: &VariableInfo) -> &str {
        if info.global.is_some() { "" } else { &self.scope(info.scope).key }
    }

    /// Returns the scopes that no outer table has.
    pub fn own_scopes(&self) -> impl Iterator<Item = (ScopeId, &Scope)> {
        (self.first_scope..).zip(self.scopes.iter().map(|(scope, _)| scope))
    }

    /// Returns the variables that it adds or declares again, by slot.
    pub fn own_variables(&self) -> impl Iterator<Item = (u32, &VariableInfo)> {
        let redeclared = self.redeclared.iter().map(|(slot, info)| (*slot, info));
        redeclared.chain((self.first_slot..).zip(&self.list))
    }

    /// Returns every variable, by slot.
    pub fn variables(&self) -> impl Iterator<Item = (u32, &VariableInfo)> {
        (0..self.len()).map(|slot| (slot, &self[slot]))
    }

    /// Returns `None` for a slot of another tree.
    #[inline]
    pub fn info(&self, slot: u32) -> Option<&VariableInfo> {
        self.layers().find_map(|table| match slot.checked_sub(table.first_slot) {
            Some(own) => table.list.get(own as usize),
            None => table.redeclared.get(&slot),
        })
    }

    /// Searches each table's names for a scope, innermost table first.
    fn in_names<T: Copy>(&self, scope: ScopeId, find: impl Fn(&Names) -> Option<&T>) -> Option<T> {
        self.layers().find_map(|table| {
            let names = match scope.checked_sub(table.first_scope) {
                Some(own) => &table.scopes.get(own as usize)?.1,
                None => table.added.get(&scope)?,
            };
            find(names).copied()
        })
    }

    /// Follows a normalised name outwards, through remaps and shared blackboards.
    pub fn locate<'n>(&'n self, mut scope: ScopeId, mut name: &'n str) -> Home<'n> {
        let mut readonly = false;
        loop {
            let here = self.scope(scope);
            let declared = self.in_names(scope, |names| names.declared.get(name));
            readonly |= declared.is_some_and(|declared| declared.readonly);
            if here.args.contains(name) || declared.is_some_and(|declared| declared.is_private) {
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

    /// Returns each scope that [`VariableTable::locate`] passes through, with the name that it has there.
    pub fn way_out<'n>(
        &'n self,
        scope: ScopeId,
        name: &'n str,
    ) -> impl Iterator<Item = (ScopeId, &'n str)> {
        let home = self.locate(scope, name).scope;
        std::iter::successors(Some((scope, name)), move |&(scope, name)| {
            let here = self.scope(scope);
            Some((
                here.parent.filter(|_| scope != home)?,
                here.remap.get(name).map_or(name, |outer| outer),
            ))
        })
    }

    /// Returns whether a scope's own file declares a name.
    pub fn declares(&self, scope: ScopeId, name: &str) -> bool {
        self.in_names(scope, |names| names.declared.get(name)).is_some()
    }

    /// Returns whether a name is a parameter of a scope, and stays inside it.
    pub fn is_private_parameter(&self, scope: ScopeId, name: &str) -> bool {
        self.in_names(scope, |names| names.declared.get(name))
            .is_some_and(|declared| declared.is_private)
    }

    /// Returns the variable at `home`, if a node or a declaration gave it a slot.
    pub fn find(&self, home: Home) -> Option<VarRef> {
        let slot = match home.global {
            Some(index) => self.global_slots.get(&index).copied(),
            None => self.in_names(home.scope, |names| names.slots.get(home.name)),
        };
        slot.map(|slot| self.reference(slot, home.readonly))
    }

    pub fn reference(&self, slot: u32, readonly: bool) -> VarRef {
        let VariableInfo { global, declared_type, word, .. } = self[slot];
        let access = match (readonly, global) {
            (true, _) => Access::Readonly,
            (false, Some(_)) => Access::Global,
            (false, None) => Access::Local,
        };
        let write_mask = match access {
            Access::Local if self[slot].options.is_empty() => mask_of(slot),
            Access::Local | Access::Global => 0,
            Access::Readonly => READONLY,
        };
        let word = if word == NO_WORD { ELSEWHERE | slot } else { word };
        VarRef {
            slot,
            word,
            write_mask,
            mask: mask_of(slot),
            value_type: declared_type.unwrap_or_default(),
            access,
        }
    }

    /// Returns the slot of a [`VarRef::word`]. For a word of another tree, the slot may be invalid.
    #[inline]
    pub(in crate::vm) fn slot_of(&self, word: u32) -> u32 {
        self.word_slots.get(word as usize).copied().unwrap_or(word ^ ELSEWHERE)
    }

    pub fn name(&self, slot: u32) -> &str {
        self.info(slot).map_or("?", |info| &info.name)
    }

    /// Returns the literal that a SubTree's `args` give a name.
    pub fn argument(&self, scope: ScopeId, name: &str) -> Option<&Value> {
        let slot = self.in_names(scope, |names| names.slots.get(name));
        self[slot.filter(|_| self.scope(scope).args.contains(name))?].initial.as_ref()
    }

    /// Returns whether a variable is an arg that agents do not store.
    pub fn is_constant(&self, slot: u32) -> bool {
        matches!(self.places.get(slot as usize), Some(Place::Constant(_)))
    }

    /// Returns whether a variable is one of the top table's.
    pub fn is_listed(&self, slot: u32) -> bool {
        (slot as usize) < self.places.len()
    }

    /// Returns each global in use, by its index among the globals, with the slot that copies it.
    pub fn global_slots(&self) -> impl Iterator<Item = (usize, u32)> {
        self.global_slots.iter().map(|(index, slot)| (*index, *slot))
    }

    /// Returns whether an agent's ticks must copy globals, or clear despawned entities from them.
    pub fn needs_globals(&self) -> bool {
        !self.global_slots.is_empty() || self.globals.can_hold_entities()
    }

    /// Returns the words and boxes of a new agent.
    pub(in crate::vm) fn initial_storage(&self) -> (Box<[Word]>, Box<[Boxed]>) {
        let (mut words, mut boxes) =
            (vec![Word::UNSET; if self.is_top() { self.word_slots.len() } else { 0 }], Vec::new());
        for (info, place) in self.list.iter().zip(&*self.places).filter(|_| self.is_top()) {
            let Place::Stored { word, boxed } = *place else { continue };
            boxes.extend((boxed != NO_WORD).then_some(None));
            super::blackboard::put(
                &mut words[word as usize],
                &mut boxes,
                boxed,
                info.initial.clone(),
            );
        }
        (words.into(), boxes.into())
    }
}

impl std::ops::Index<u32> for VariableTable {
    type Output = VariableInfo;

    #[inline]
    fn index(&self, slot: u32) -> &VariableInfo {
        self.info(slot).expect("the slot is one of this table's")
    }
}

/// A manager's snapshot stores masks, so a slot's bit must never change.
#[inline]
pub(crate) fn mask_of(slot: u32) -> Mask {
    1 << (slot % 63)
}
