//! Reads and writes an agent's variables, for nodes and the host alike.

use super::AgentState;
use crate::base::names::normalize;
use crate::node::host::without_dead;
use crate::vm::tracer::TraceEvent;
use crate::vm::variables::{
    Home, ScopeId, Slot, TOP_SCOPE, VarRef, VariableTable, WriteError, admit,
};
use crate::{Host, NodeRef, Value};

static UNSET: Slot = Slot::Unset;

/// An agent's variables as one tree names them.
pub(crate) struct Blackboard<'a, Slots, M> {
    pub table: &'a VariableTable,
    pub slots: Slots,
    /// Inside a bound subtree: where its slots beyond the agent's are, among the unlisted variables.
    pub links: &'a [u32],
    pub mind: M,
}

impl<'a> Blackboard<'a, &'a [Slot], &'a AgentState> {
    #[inline]
    pub fn slot(&self, variable: VarRef) -> &'a Slot {
        self.slots.get(variable.slot as usize).unwrap_or_else(|| self.linked(variable))
    }

    #[cold]
    fn linked(&self, variable: VarRef) -> &'a Slot {
        self.unlisted(self.links.get(variable.slot as usize - self.slots.len()).copied())
    }

    fn unlisted(&self, index: Option<u32>) -> &'a Slot {
        let variable = self
            .mind
            .extras
            .as_ref()
            .zip(index)
            .map(|(extras, index)| &extras.unlisted.list[index as usize]);
        variable.map_or(&UNSET, |variable| &variable.slot)
    }

    pub fn read_named(&self, scope: ScopeId, name: &str) -> Option<Value> {
        let name = normalize(name);
        let home = self.table.locate(scope, &name);
        if let Some(index) = home.global {
            return self.mind.globals(&self.table.globals).values()[index].clone();
        }
        match (self.table.find(home), &self.mind.extras) {
            (Some(variable), _) => self.slot(variable).get(),
            (None, Some(extras)) => self
                .unlisted(extras.unlisted.find(self.table.scope_key(home.scope), home.name))
                .get(),
            (None, None) => None,
        }
    }
}

impl Blackboard<'_, &mut [Slot], &mut AgentState> {
    /// Writes a number over a number or a boolean over a boolean, which needs no check of type.
    /// False if it is any other write.
    #[inline(always)]
    pub fn overwrite(&mut self, variable: VarRef, value: &Value) -> bool {
        use crate::base::value::Repr;
        let changed = match (self.slots.get_mut(variable.slot as usize), &value.0) {
            // Zero times a number is zero only if that is finite. It takes fewer instructions than `is_finite`.
            (Some(Slot::Number(old)), Repr::Number(new)) if !(*new * 0.0).is_nan() => {
                std::mem::replace(old, *new) != *new
            }
            (Some(Slot::Bool(old)), Repr::Bool(new)) => std::mem::replace(old, *new) != *new,
            _ => return false,
        };
        if changed {
            self.mind.dirty |= variable.mask;
        }
        true
    }

    /// Writes or unsets a variable, readonly or not. `node` is who writes, for a tracer.
    pub fn write(
        &mut self,
        variable: VarRef,
        value: Option<Value>,
        node: Option<NodeRef>,
    ) -> Result<(), WriteError> {
        let info = self
            .table
            .info(variable)
            .ok_or_else(|| WriteError::new("?", "belongs to another tree"))?;
        let value = value.map(|value| admit(&info.name, variable.value_type, value)).transpose()?;
        if let Some(index) = info.global {
            self.mind.globals(&self.table.globals).write(index, value.clone());
        }
        match (variable.slot as usize).checked_sub(self.slots.len()) {
            None => self.store(variable.slot, value, node),
            Some(link) => self.store_unlisted(self.links[link], value, node),
        }
        Ok(())
    }

    /// [`Blackboard::write`] by name. A node's write to a readonly variable is refused.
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
            Some(variable) => self.write(variable, value, node),
            None if global.is_some() => {
                self.mind.globals(&self.table.globals).write_named(name, value)
            }
            None => {
                let unlisted = &mut self.mind.extras().unlisted;
                let index = unlisted.find_or_add(self.table.scope_key(home.scope), name);
                let value_type = unlisted.list[index as usize].value_type;
                self.store_unlisted(
                    index,
                    value.map(|value| admit(name, value_type, value)).transpose()?,
                    node,
                );
                Ok(())
            }
        }
    }

    fn store(&mut self, slot: u32, value: Option<Value>, node: Option<NodeRef>) {
        self.mind.holds_entities |= Value::holds_entities(value.as_ref());
        if self.slots[slot as usize].set(value) {
            self.mind.dirty |= self.table.reference(slot, false).mask;
            if self.mind.is_traced() {
                let info = &self.table.list[slot as usize];
                let (name, private) =
                    (&info.name, info.scope != TOP_SCOPE && info.global.is_none());
                self.slots[slot as usize].with(|value| {
                    self.mind.trace(&TraceEvent::Variable { name, private, value, node })
                });
            }
        }
    }

    fn store_unlisted(&mut self, index: u32, value: Option<Value>, node: Option<NodeRef>) {
        self.mind.holds_entities |= Value::holds_entities(value.as_ref());
        let variable = &mut self.mind.extras().unlisted.list[index as usize];
        if variable.slot.set(value.clone()) {
            let (name, private) = (variable.name.clone(), !variable.scope.is_empty());
            // Each bound subtree gives it a bit of its own.
            self.mind.dirty = !0;
            self.mind.trace(&TraceEvent::Variable {
                name: &name,
                private,
                value: value.as_ref(),
                node,
            });
        }
    }

    /// Brings the agent's copies of the globals up to date.
    pub fn copy_globals(&mut self) {
        let table = self.table;
        let version = Some(self.mind.globals(&table.globals).version());
        if std::mem::replace(&mut self.mind.extras().globals_version, version) != version {
            for (index, slot) in &table.global_slots {
                let value = self.mind.globals(&table.globals).values()[*index].clone();
                self.store(*slot, value, None);
            }
        }
    }

    /// Makes null of every entity that the host no longer has.
    pub fn forget_dead(&mut self, host: &dyn Host) {
        let mut holds_any = false;
        let mut swept = |slot: &Slot| {
            slot.with(|value| {
                let value = value.filter(|value| value.has_entity(|_| true))?;
                holds_any = true;
                without_dead(value, host)
            })
        };
        for slot in 0..self.slots.len() {
            if let Some(value) = swept(&self.slots[slot]) {
                // Null fits every type, so this cannot be refused.
                _ = self.write(self.table.reference(slot as u32, false), Some(value), None);
            }
        }
        for index in 0..self.mind.extras.as_ref().map_or(0, |extras| extras.unlisted.list.len()) {
            if let Some(value) = swept(&self.mind.extras().unlisted.list[index].slot) {
                self.store_unlisted(index as u32, Some(value), None);
            }
        }
        self.mind.holds_entities = holds_any;
    }
}
