//! Decides which of the private variables that scenarios name belong to a rename.

use std::collections::{BTreeSet, HashMap};

use bt_core::names::quote;
use bt_core::{Diagnostic, Diagnostics};

use super::Usage;
use super::links::closure;
use super::unit::{Call, Form, Private, Role, splits};
use crate::scenario::split_number;

impl Usage {
    /// Returns each scenario's mentions of a private variable `old` of the `renamed` units. It
    /// warns of those that may also mean another of the `holders`.
    pub(super) fn private_mentions(
        &self,
        old: &str,
        renamed: &BTreeSet<usize>,
        holders: &BTreeSet<usize>,
        problems: &mut Diagnostics,
    ) -> Vec<(usize, &Private)> {
        let mut found = Vec::new();
        for (scenario, unit) in self.units.iter().enumerate() {
            // A recorded run names the same SubTree in many steps.
            let mut owners = HashMap::new();
            for mention in unit.private.iter().filter(|one| one.name == old) {
                let owners = owners.entry((&mention.subtree, mention.form == Form::Path));
                let owners = owners.or_insert_with(|| &self.owners(scenario, mention) & holders);
                if owners.is_disjoint(renamed) {
                    continue;
                }
                if owners.is_subset(renamed) {
                    found.push((scenario, mention));
                    continue;
                }
                let message = format!(
                    "this is not changed: {} may be a subtree that keeps its {}",
                    quote(&mention.subtree),
                    quote(old)
                );
                let warning = Diagnostic::warning("not-renamed", message)
                    .with_help("if it means the renamed variable, change it by hand");
                problems.push(warning.at(&self.files[unit.file].source, mention.span));
            }
        }
        found
    }

    /// Returns the trees whose private variable a scenario may mean.
    fn owners(&self, scenario: usize, mention: &Private) -> BTreeSet<usize> {
        let Private { subtree, name, .. } = mention;
        if mention.form == Form::Path && self.ends_in_longer_name(subtree, name) {
            return BTreeSet::new();
        }
        let calls_in = |unit: usize| self.units[unit].calls.iter();
        let reached = closure([scenario], |unit| {
            calls_in(unit).flat_map(|call| call.targets.clone()).collect()
        });
        // Which node a `#2` means depends on the loaded tree, so it may be any of that name.
        let unnumbered = split_number(subtree).map(|(label, _)| label);
        let is_meant = |call: &&Call| {
            call.labels.iter().any(|label| label == subtree || Some(&**label) == unnumbered)
        };
        let meant: Vec<_> =
            reached.iter().flat_map(|unit| calls_in(*unit)).filter(is_meant).collect();
        let mut owners = BTreeSet::<usize>::new();
        for call in &meant {
            owners.extend(call.targets.iter().filter(|tree| !self.shares(call, **tree, name)));
        }
        // A SubTree inside a dynamic subtree is not called by its name.
        let is_picked = meant.is_empty() || meant.iter().any(|call| call.callee == Role::Picker);
        if is_picked && reached.contains(&self.picker()) {
            owners.extend(&reached);
        }
        owners.retain(|unit| self.units[*unit].role == Role::Tree);
        owners
    }

    /// Returns whether the slash in `subtree/name` is part of some variable's name.
    fn ends_in_longer_name(&self, subtree: &str, name: &str) -> bool {
        let starts = splits(subtree).map(|(_, rest)| rest).chain([subtree]);
        starts.map(|start| format!("{start}/{name}")).any(|longer| {
            self.units.iter().any(|unit| unit.role != Role::Scenario && unit.has(&longer))
        })
    }
}
