use std::collections::BTreeMap;

use crate::{Agent, Change, Diagnostics, Host, Text, Tree};

/// New trees for old ones: what [`Library::reload`](crate::Library::reload) found.
#[derive(Clone, Debug, Default)]
#[must_use = "no agent runs the new trees until this is applied to it"]
pub struct Reload {
    /// By the key of the old tree's document, so that each of many agents finds its own at once.
    swaps: BTreeMap<Text, Vec<(Tree, Tree)>>,
    pub(crate) problems: Diagnostics,
    /// Whether a tree that a dynamic subtree could pick has changed.
    pub(crate) has_new_picks: bool,
}

impl Reload {
    /// One that has the agents of `old` run `new`.
    pub fn swap(old: &Tree, new: &Tree) -> Reload {
        let mut reload = Reload::default();
        reload.add_swap(old.clone(), new);
        reload
    }

    pub(crate) fn add_swap(&mut self, old: Tree, new: &Tree) {
        self.swaps.entry(old.key().clone()).or_default().push((old, new.clone()));
    }

    /// Whether there is nothing to apply and nothing to report.
    pub fn is_empty(&self) -> bool {
        self.swaps.is_empty() && self.problems.is_empty() && !self.has_new_picks
    }

    /// The errors of the trees that no longer load, and the warnings of the new ones.
    pub fn problems(&self) -> &Diagnostics {
        &self.problems
    }

    /// The new version of a tree, if it has one. New agents should be made with that.
    pub fn newer(&self, tree: &Tree) -> Option<&Tree> {
        self.swaps.get(tree.key())?.iter().find(|(old, _)| old.is_same(tree)).map(|(_, new)| new)
    }

    /// [Reloads](Agent::reload) an agent, if its tree or one that it has picked has changed.
    pub fn apply(&self, agent: &mut Agent, host: &mut dyn Host) -> Vec<Change> {
        let tree = self.newer(agent.tree()).unwrap_or(agent.tree()).clone();
        agent.reload(&tree, host)
    }
}
