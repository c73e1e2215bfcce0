//! Reads and writes an agent's variables, for nodes and the host alike.
//!
//! A variable of the agent's own tree is in its block, unless it is a constant. One that only a
//! dynamic subtree or a name reaches is among the [`Unlisted`](super::Unlisted).

use std::borrow::Cow;
use std::sync::Arc;

use super::table::{Place, mask_of};
use super::unlisted::UnlistedVariable;
use super::word::differs;
use super::{Home, Links, ScopeId, VariableTable, Word, WriteError, admit, overwrite};
use crate::base::names::normalize;
use crate::node::host::without_dead;
use crate::vm::agent_state::{AgentState, Flags};
use crate::vm::block::Boxed;
use crate::vm::tracer::TraceEvent;
use crate::{Host, NodeRef, Value};

/// Read access to an agent's variables, by the names that one tree uses.
#[derive(Clone, Copy)]
pub(in crate::vm) struct Blackboard<'a> {
    pub table: &'a VariableTable,
    pub words: &'a [Word],
    pub boxes: &'a [Boxed],
    pub links: Option<&'a Arc<Links>>,
    pub agent: &'a AgentState,
}

/// Write access to an agent's variables.
pub(in crate::vm) struct BlackboardMut<'a> {
    pub table: &'a VariableTable,
    pub words: &'a mut [Word],
    pub boxes: &'a mut [Boxed],
    pub links: Option<&'a Arc<Links>>,
    pub agent: &'a mut AgentState,
}

/// Writes a word, and the box `boxed` if the value needs it.
pub(super) fn put(word: &mut Word, boxes: &mut [Boxed], boxed: u32, value: Option<Value>) {
    let inline = value.as_ref().map_or(Some(Word::UNSET), Word::of);
    match (inline, boxes.get_mut(boxed as usize)) {
        // Keep the box, so that a variable that is often set and cleared allocates only once.
        (Some(_), Some(Some(old))) => **old = Value::NULL,
        (None, Some(Some(old))) => **old = value.unwrap_or_default(),
        (None, Some(empty)) => *empty = value.map(Box::new),
        _ => {}
    }
    *word = inline.unwrap_or(Word::boxed(boxed));
}

impl<'a> Blackboard<'a> {
    /// Returns `None` if the variable is unset.
    #[inline]
    pub fn read(&self, slot: u32) -> Option<Cow<'a, Value>> {
        match self.table.places.get(slot as usize) {
            Some(Place::Stored { word, .. }) => self.decode(self.words[*word as usize]),
            Some(Place::Constant(_)) => self.constant(slot).map(Cow::Borrowed),
            None => self.unlisted(self.links?.index_of(slot)?).map(Cow::Borrowed),
        }
    }

    #[inline]
    fn decode(&self, word: Word) -> Option<Cow<'a, Value>> {
        match word.box_index() {
            Some(index) => self.boxes.get(index)?.as_deref().map(Cow::Borrowed),
            None => word.value().map(Cow::Owned),
        }
    }

    fn constant(&self, slot: u32) -> Option<&'a Value> {
        let written = self.agent.extras.as_ref().and_then(|extras| extras.overrides.get(&slot));
        written.unwrap_or(&self.table[slot].initial).as_ref()
    }

    fn unlisted(&self, index: u32) -> Option<&'a Value> {
        self.agent.extras.as_ref()?.unlisted.list[index as usize].value.as_ref()
    }

    pub fn read_named(&self, scope: ScopeId, name: &str) -> Option<Value> {
        let name = normalize(name);
        let home = self.table.locate(scope, &name);
        if let Some(index) = home.global {
            return self.agent.globals(&self.table.globals).values()[index].clone();
        }
        match self.table.find(home) {
            Some(variable) => self.read(variable.slot).map(Cow::into_owned),
            None => {
                let unlisted = &self.agent.extras.as_ref()?.unlisted;
                self.unlisted(unlisted.find(&self.table.scope(home.scope).key, home.name)?).cloned()
            }
        }
    }

    /// Returns whether the variables refer to at least one entity, and to no despawned one.
    #[inline]
    pub fn has_only_live_entities(&self, host: &dyn Host) -> bool {
        let mut holds_any = false;
        for index in &*self.table.entity_words {
            let word = self.words[*index as usize];
            if let Some(entity) = word.entity() {
                if !host.is_alive(entity) {
                    return false;
                }
                holds_any = true;
            } else if let Some(Some(value)) =
                word.box_index().and_then(|index| self.boxes.get(index))
                && !is_living(value, host, &mut holds_any)
            {
                return false;
            }
        }
        let Some(extras) = &self.agent.extras else { return holds_any };
        if extras.unlisted.list.is_empty() && extras.overrides.is_empty() {
            return holds_any;
        }
        let others =
            extras.unlisted.list.iter().map(|one| &one.value).chain(extras.overrides.values());
        others.flatten().all(|value| is_living(value, host, &mut holds_any)) && holds_any
    }
}

/// Returns whether a value has no despawned entity. Sets `holds_any` if it has any entity.
#[inline(never)]
fn is_living(value: &Value, host: &dyn Host, holds_any: &mut bool) -> bool {
    let has_any = value.summary().has_entity();
    *holds_any |= has_any;
    !(has_any && value.has_entity(|entity| !host.is_alive(entity)))
}

impl BlackboardMut<'_> {
    #[inline]
    pub fn as_ref(&self) -> Blackboard<'_> {
        let BlackboardMut { table, words, boxes, links, agent } = self;
        Blackboard { table, words, boxes, links: *links, agent }
    }

    /// Writes or unsets a variable, even a readonly one. `node` is the writer, for a tracer.
    pub fn write(
        &mut self,
        slot: u32,
        value: Option<Value>,
        node: Option<NodeRef>,
    ) -> Result<(), WriteError> {
        let info =
            self.table.info(slot).ok_or_else(|| WriteError::new("?", "belongs to another tree"))?;
        let value = value
            .map(|value| {
                admit(
                    &info.name,
                    info.declared_type.unwrap_or_default(),
                    info.options_for(&value),
                    value,
                )
            })
            .transpose()?;
        if let Some(index) = info.global {
            self.agent.globals(&self.table.globals).write(index, value.clone());
        }
        match self.links.and_then(|links| links.index_of(slot)) {
            Some(index) => self.store_unlisted(index, value, node),
            None => self.store(slot, value, node),
        }
        Ok(())
    }

    /// Resets one of a SubTree's `args` to its literal.
    pub fn write_arg(&mut self, slot: u32, value: &Value, node: NodeRef) -> Result<(), WriteError> {
        match self.table.places.get(slot as usize) {
            Some(Place::Constant(_)) if self.agent.flags.has(Flags::OVERRIDES) => {
                self.store(slot, Some(value.clone()), Some(node));
                let overrides = &mut self.agent.extras().overrides;
                let are_any_left = overrides.remove(&slot).is_some() && !overrides.is_empty();
                self.agent.flags.set(Flags::OVERRIDES, are_any_left);
            }
            Some(Place::Constant(_)) => {}
            Some(Place::Stored { word, .. })
                if !self.agent.is_traced()
                    && let Some(changed) = overwrite((self.words, self.boxes), *word, value) =>
            {
                self.agent.dirty |= if changed { mask_of(slot) } else { 0 };
            }
            _ => self.write(slot, Some(value.clone()), Some(node))?,
        }
        Ok(())
    }

    /// Like [`BlackboardMut::write`], but by name. A node's write to a readonly variable is
    /// rejected.
    pub fn write_named(
        &mut self,
        scope: ScopeId,
        name: &str,
        value: Option<Value>,
        node: Option<NodeRef>,
    ) -> Result<(), WriteError> {
        let name = normalize(name);
        let home @ Home { name, global, .. } = self.table.locate(scope, &name);
        if node.is_some() && home.readonly {
            return Err(WriteError::new(name, "is readonly"));
        }
        match self.table.find(home) {
            Some(variable) => self.write(variable.slot, value, node),
            None if global.is_some() => {
                self.agent.globals(&self.table.globals).write_named(name, value)
            }
            None => {
                let unlisted = &mut self.agent.extras().unlisted;
                let index = unlisted.find_or_add(&self.table.scope(home.scope).key, name);
                let UnlistedVariable { value_type, options, .. } = &unlisted.list[index as usize];
                let value = value.map(|value| admit(name, *value_type, options, value)).transpose();
                let written = value.map(|value| self.store_unlisted(index, value, node));
                self.agent.extras().unlisted.release_if_unused(index);
                written
            }
        }
    }

    fn note_entities(&mut self, value: Option<&Value>) {
        if Value::holds_entities(value) {
            self.agent.flags.set(Flags::ENTITIES | Flags::NEW_ENTITY, true);
        }
    }

    /// Writes a variable of the top table, with no check.
    pub fn store(&mut self, slot: u32, value: Option<Value>, node: Option<NodeRef>) {
        self.note_entities(value.as_ref());
        let changed = differs(self.as_ref().read(slot).as_deref(), value.as_ref());
        let traced = (changed && self.agent.is_traced()).then(|| value.clone());
        match self.table.places[slot as usize] {
            Place::Stored { word, boxed } => {
                put(&mut self.words[word as usize], self.boxes, boxed, value)
            }
            Place::Constant(_) => {
                self.agent.extras().overrides.insert(slot, value);
                self.agent.flags.set(Flags::OVERRIDES, true);
            }
        }
        self.agent.dirty |= if changed { mask_of(slot) } else { 0 };
        if let Some(value) = traced {
            let info = &self.table[slot];
            let (name, scope) = (&info.name, self.table.private_scope(info));
            let private = !scope.is_empty();
            self.agent.trace(&TraceEvent::Variable {
                name,
                private,
                scope,
                value: value.as_ref(),
                node,
            });
        }
    }

    pub fn store_unlisted(&mut self, index: u32, value: Option<Value>, node: Option<NodeRef>) {
        self.note_entities(value.as_ref());
        let variable = &mut self.agent.extras().unlisted.list[index as usize];
        let old = std::mem::replace(&mut variable.value, value.clone());
        if differs(old.as_ref(), value.as_ref()) {
            let (name, scope) = (variable.name.clone(), variable.scope.clone());
            // Its mask bit differs between dynamic subtrees, so set all bits.
            self.agent.dirty = !0;
            self.agent.trace(&TraceEvent::Variable {
                name: &name,
                private: !scope.is_empty(),
                scope: &scope,
                value: value.as_ref(),
                node,
            });
        }
    }

    /// Makes room for the variables of a dynamic subtree, and gives them their initial values.
    pub fn open_subtree(
        self,
        table: &VariableTable,
        node: Option<NodeRef>,
    ) -> Result<Arc<Links>, WriteError> {
        let BlackboardMut { table: outer, words, boxes, links, agent } = self;
        let mut indexes = Vec::new();
        for (slot, info) in table.own_variables().filter(|(slot, _)| !table.is_listed(*slot)) {
            let unlisted = &mut agent.extras().unlisted;
            let index = unlisted.find_or_add(&table.scope(info.scope).key, &info.name);
            let variable = &mut unlisted.list[index as usize];
            variable.is_linked = true;
            if let Some(declared) = info.declared_type {
                (variable.value_type, variable.options) = (declared, info.options.clone());
            }
            indexes.extend((slot >= outer.len()).then_some(index));
        }
        let links = Arc::new(Links::new(links.cloned(), outer.len(), indexes));
        let mut inner = BlackboardMut { table, words, boxes, links: Some(&links), agent };
        for (slot, info) in table.own_variables() {
            // If the outer tree initialized it, the game or a node may have unset it on purpose.
            let is_new = info.initial.is_some()
                && outer.info(slot).is_none_or(|outer| outer.initial.is_none());
            if is_new && inner.as_ref().read(slot).is_none() {
                inner.write(slot, info.initial.clone(), node)?;
            }
        }
        Ok(links)
    }

    /// Brings the agent's copies of the globals up to date.
    #[inline(never)]
    pub fn copy_globals(&mut self) {
        let table = self.table;
        self.agent.extras().globals_version = Some(self.agent.globals(&table.globals).version());
        for (index, slot) in table.global_slots() {
            let value = self.agent.globals(&table.globals).values()[index].clone();
            self.store(slot, value, None);
        }
    }

    /// Sets references to despawned entities to null.
    #[inline(never)]
    pub fn forget_dead(&mut self, host: &dyn Host) {
        let mut holds_any = false;
        let mut swept = |value: Option<&Value>| {
            let value = value.filter(|value| value.summary().has_entity())?;
            holds_any = true;
            without_dead(value, host)
        };
        for slot in 0..self.table.len() {
            if let Some(value) = swept(self.as_ref().read(slot).as_deref()) {
                // Null fits every type, so this cannot fail.
                _ = self.write(slot, Some(value), None);
            }
        }
        for index in
            0..self.agent.extras.as_ref().map_or(0, |extras| extras.unlisted.list.len() as u32)
        {
            if let Some(value) = swept(self.as_ref().unlisted(index)) {
                self.store_unlisted(index, Some(value), None);
            }
        }
        self.agent.flags.set(Flags::ENTITIES, holds_any);
    }
}
