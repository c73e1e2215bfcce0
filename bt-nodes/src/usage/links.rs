//! Finds the names, across units, that refer to the same variable.

use std::collections::BTreeSet;

use super::Usage;
use super::unit::{Call, Role};

/// Returns `starts` and everything reachable from them through `next`.
pub(super) fn closure<T: Copy + Ord>(
    starts: impl IntoIterator<Item = T>,
    mut next: impl FnMut(T) -> Vec<T>,
) -> BTreeSet<T> {
    let mut seen = BTreeSet::from_iter(starts);
    let mut to_visit = Vec::from_iter(seen.iter().copied());
    while let Some(one) = to_visit.pop() {
        to_visit.extend(next(one).into_iter().filter(|found| seen.insert(*found)));
    }
    seen
}

impl Usage {
    /// Returns whether a name means the same variable on both sides of a call.
    pub(super) fn shares(&self, call: &Call, callee: usize, name: &str) -> bool {
        !call.is_isolated
            && !call.keys.contains_key(name)
            && !self.units[callee].parameters.contains(name)
    }

    fn sharing_callers(&self, unit: usize, name: &str) -> impl Iterator<Item = usize> {
        self.calls_to(unit)
            .filter(move |(_, call)| self.shares(call, unit, name))
            .map(|(caller, _)| caller)
    }

    pub(super) fn picker(&self) -> usize {
        self.units.len() - 1
    }

    pub(super) fn globals_with(&self, name: &str) -> impl Iterator<Item = usize> {
        (0..self.units.len())
            .filter(|unit| self.units[*unit].role == Role::Globals && self.units[*unit].has(name))
    }

    /// Returns whether the name in this unit would mean a global, if there were one.
    pub(super) fn falls_to_globals(&self, unit: usize, name: &str) -> bool {
        let own = &self.units[unit];
        let mut calls = self
            .calls_to(unit)
            .filter(|(caller, _)| self.units[*caller].role == Role::Tree)
            .peekable();
        match own.role {
            Role::Globals => true,
            Role::Tree => {
                let is_top = calls.peek().is_none();
                !own.declares(name)
                    && (is_top
                        || calls.any(|(_, call)| call.is_isolated && !call.keys.contains_key(name)))
            }
            Role::Scenario => own
                .calls
                .iter()
                .flat_map(|call| &call.targets)
                .all(|tree| !self.units[*tree].declares(name)),
            Role::Query | Role::Picker => false,
        }
    }

    /// Returns each unit that sees the variable that `starts` call `name`, with the name that it has there.
    pub(super) fn aliases<'u>(
        &'u self,
        starts: Vec<usize>,
        name: &'u str,
    ) -> BTreeSet<(usize, &'u str)> {
        let mut homes = closure(starts.into_iter().map(|unit| (unit, name)), |(unit, name)| {
            let calls = self.calls_to(unit).filter(|(caller, _)| *caller != self.picker());
            let outside = |(caller, call): (usize, &'u Call)| match call.keys.get(name) {
                Some(key) => Some((caller, key.outer.as_deref()?)),
                None => self.shares(call, unit, name).then_some((caller, name)),
            };
            calls.filter_map(outside).collect()
        });
        let global = homes.iter().filter(|(unit, name)| self.falls_to_globals(*unit, name));
        for name in global.map(|(_, name)| *name).collect::<BTreeSet<_>>() {
            if self.globals_with(name).next().is_some() {
                let units = (0..self.units.len()).filter(|unit| self.falls_to_globals(*unit, name));
                homes.extend(units.map(|unit| (unit, name)));
            }
        }
        closure(homes, |(unit, name)| {
            let mut inside = Vec::new();
            for call in &self.units[unit].calls {
                for &callee in &call.targets {
                    let mapped =
                        call.keys.iter().filter(|(_, key)| key.outer.as_deref() == Some(name));
                    inside.extend(mapped.map(|(inner, _)| (callee, inner.as_str())));
                    inside.extend(self.shares(call, callee, name).then_some((callee, name)));
                }
            }
            inside
        })
    }

    /// Returns whether a tree with a dynamic subtree shares this name with the tree that it chooses.
    pub(super) fn is_handed_to_picks(&self, name: &str) -> bool {
        let above = closure([self.picker()], |unit| self.sharing_callers(unit, name).collect());
        above.iter().any(|unit| self.units[*unit].has(name))
            || self.calls_to(self.picker()).any(|(_, call)| call.keys.contains_key(name))
    }

    /// Returns the units that mention a name, or share it with one that they include.
    pub(super) fn holders(&self, name: &str, through_picks: bool) -> BTreeSet<usize> {
        closure((0..self.units.len()).filter(|unit| self.units[*unit].has(name)), |unit| {
            self.sharing_callers(unit, name)
                .filter(|caller| through_picks || *caller != self.picker())
                .collect()
        })
    }

    /// Returns the `holders` that must spell a name as `starts` do.
    pub(super) fn same_spelling(
        &self,
        starts: impl IntoIterator<Item = usize>,
        name: &str,
        holders: &BTreeSet<usize>,
    ) -> BTreeSet<usize> {
        closure(starts.into_iter().filter(|unit| holders.contains(unit)), |unit| {
            let mut linked: Vec<_> = self.sharing_callers(unit, name).collect();
            for call in &self.units[unit].calls {
                linked
                    .extend(call.targets.iter().filter(|callee| self.shares(call, **callee, name)));
            }
            // One key serves all the trees that its SubTree may stand for.
            let keyed = self.calls_to(unit).filter(|(_, call)| call.keys.contains_key(name));
            linked.extend(keyed.flat_map(|(_, call)| &call.targets));
            linked.retain(|unit| holders.contains(unit));
            linked
        })
    }
}
