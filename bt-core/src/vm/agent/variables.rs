//! The host's way to an agent's variables.

use std::collections::BTreeMap;

use super::Agent;
use crate::vm::tree::sealed::Lookup;
use crate::vm::variables::{Access, Slot, TOP_SCOPE};
use crate::vm::{AgentState, Blackboard};
use crate::{FromValue, Globals, Text, Value, VariableName, WriteError};

impl Agent {
    pub(crate) fn blackboard(&self) -> Blackboard<'_, &[Slot], &AgentState> {
        Blackboard {
            table: &self.tree().0.variables,
            slots: self.block.slots(),
            links: &[],
            mind: &self.mind,
        }
    }

    #[inline]
    pub(crate) fn blackboard_mut(&mut self) -> Blackboard<'_, &mut [Slot], &mut AgentState> {
        let (frame, slots) = self.block.open();
        Blackboard { table: &frame.tree.0.variables, slots, links: &[], mind: &mut self.mind }
    }

    /// A variable's value, unless it is unset or of another type. `get::<Value>` reads any type.
    #[inline]
    pub fn get<T: FromValue>(&self, variable: &(impl VariableName + ?Sized)) -> Option<T> {
        match variable.look_up(self.tree()) {
            Lookup(_, Some(resolved)) if resolved.access == Access::Local => {
                self.blackboard().slot(resolved).with(|value| value?.to())
            }
            Lookup(name, _) => self.blackboard().read_named(TOP_SCOPE, name)?.to(),
        }
    }

    /// Writes a variable, readonly or not. A value that its declared type cannot hold is refused.
    #[inline]
    pub fn set(
        &mut self,
        variable: &(impl VariableName + ?Sized),
        value: impl Into<Value>,
    ) -> Result<(), WriteError> {
        let (Lookup(name, resolved), value) = (variable.look_up(self.tree()), value.into());
        let is_traced = self.mind.is_traced();
        let mut blackboard = self.blackboard_mut();
        match resolved {
            Some(resolved)
                if resolved.access == Access::Local
                    && !is_traced
                    && blackboard.overwrite(resolved, &value) =>
            {
                Ok(())
            }
            Some(resolved) => blackboard.write(resolved, Some(value), None),
            None => blackboard.write_named(TOP_SCOPE, name, Some(value), None),
        }
    }

    /// Unsets a variable.
    pub fn unset(&mut self, variable: &(impl VariableName + ?Sized)) {
        let Lookup(name, _) = variable.look_up(self.tree());
        // Only a value can be refused.
        _ = self.blackboard_mut().write_named(TOP_SCOPE, name, None, None);
    }

    /// Its own variables that are set, by name: neither the globals nor subtrees' private ones.
    pub fn variables(&self) -> BTreeMap<Text, Value> {
        let listed = self.tree().0.variables.list.iter().zip(self.block.slots());
        let listed = listed.filter(|(info, _)| info.scope == TOP_SCOPE && info.global.is_none());
        let unlisted = self
            .mind
            .extras
            .iter()
            .flat_map(|extras| &extras.unlisted.list)
            .filter(|one| one.scope.is_empty());
        let all = listed
            .map(|(info, slot)| (&info.name, slot))
            .chain(unlisted.map(|one| (&one.name, &one.slot)));
        all.filter_map(|(name, slot)| Some((name.clone(), slot.get()?))).collect()
    }

    /// The set of globals that it uses: at first, the one that its tree's library had.
    pub fn globals(&self) -> &Globals {
        self.mind.globals(&self.tree().0.variables.globals)
    }

    /// Has it use another set of globals, made by [`Globals::fresh`] from the library's.
    pub fn set_globals(&mut self, globals: &Globals) -> Result<(), ForeignGlobals> {
        if !globals.can_replace(&self.tree().0.variables.globals) {
            return Err(ForeignGlobals);
        }
        let extras = self.mind.extras();
        (extras.globals, extras.globals_version) = (Some(globals.clone()), None);
        Ok(())
    }
}

/// A set of globals declares other variables than those that the tree was loaded with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ForeignGlobals;

impl std::fmt::Display for ForeignGlobals {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(
            "these globals declare other variables than those that the tree was loaded with",
        )
    }
}

impl std::error::Error for ForeignGlobals {}
