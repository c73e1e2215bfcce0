//! Compensates for the halts that a restore or a clone cannot perform.

use std::collections::HashSet;

use super::{Change, Plan, Previous};
use crate::base::names::quote;
use crate::{Agent, Globals, MissedHalt, Tree};

impl Plan {
    /// Adds a change for each running node that does not continue, and whose type declares a
    /// `MissedHalt`.
    pub fn report_missed_halts(&mut self, previous: Previous, tree: &Tree) {
        if self.changes.is_empty() {
            return;
        }
        let going_on = self.steps.iter().filter(|step| !step.starts_again);
        let going_on: HashSet<_> = going_on.map(|step| step.node).collect();
        let private = (0..).zip(previous.runs).flat_map(|(index, run)| {
            run.variables.iter().filter(move |one| index > 0 || one.subtree.is_some())
        });
        let private: HashSet<_> = private.map(|variable| &variable.name).collect();
        for (index, run) in previous.runs.iter().enumerate() {
            let (outline, running) =
                (previous.outline(index), run.running.difference(&run.waiting));
            for &node in running.filter(|node| !going_on.contains(&(index, **node))) {
                let kind = outline.kind(node);
                let (advice, counter) = match (tree.missed_halt_of(&kind.type_name), &kind.target) {
                    (Some(MissedHalt::Report(advice)), _) => (advice.into(), None),
                    // An outline has the variable's name, but not its scope.
                    (Some(MissedHalt::Decrement), Some(name)) => (
                        format!(
                            "{} may still count it; if so, subtract 1 from that variable",
                            quote(name)
                        ),
                        (!private.contains(name)).then(|| name.to_string()),
                    ),
                    _ => continue,
                };
                self.changes.push(Change::HaltMissed { node: outline.path(node), advice, counter });
            }
        }
    }
}

/// Decrements the counters that are the agent's own variables.
pub(super) fn decrement_own(changes: &mut [Change], agent: &mut Agent) {
    decrement(changes, |name| {
        agent.globals().index_of(name).is_none()
            && less_one(agent.get(name)).is_some_and(|count| agent.set(name, count).is_ok())
    });
}

/// Decrements the counters that are globals saved with the agent. Any other global may never have
/// counted the run, or may be restored later. Returns whether it changed one.
pub(crate) fn decrement_globals(
    changes: &mut [Change],
    globals: &Globals,
    was_saved: impl Fn(&str) -> bool,
) -> bool {
    decrement(changes, |name| {
        was_saved(name)
            && less_one(globals.get(name)).is_some_and(|count| globals.set(name, count).is_ok())
    })
}

fn less_one(count: Option<f64>) -> Option<f64> {
    count.filter(|count| *count >= 1.0).map(|count| count - 1.0)
}

fn decrement(changes: &mut [Change], mut subtract: impl FnMut(&str) -> bool) -> bool {
    let mut has_changed = false;
    for change in changes {
        if let Change::HaltMissed { advice, counter, .. } = change
            && let Some(name) = counter.take_if(|name| subtract(name))
        {
            *advice = format!("its count has been subtracted from {}", quote(&name));
            has_changed = true;
        }
    }
    has_changed
}
