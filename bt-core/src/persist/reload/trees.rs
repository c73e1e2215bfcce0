use std::collections::BTreeMap;

use crate::{Agent, Change, Diagnostics, Host, Text, Tree};

/// The trees that a hot reload replaces, as returned by
/// [`Library::reload`](crate::Library::reload).
///
/// Apply it to agents with [`Reload::apply`] or [`Manager::reload`](crate::Manager::reload).
///
/// # Examples
///
/// ```
/// # use bt_core::prelude::*;
/// let mut library = bt_nodes::library();
/// let old = library.load(Document::new(NodeSpec::new("Fail")))?;
/// let new = library.load(Document::new(NodeSpec::new("Succeed")))?;
///
/// let mut agent = Agent::new(&old);
/// bt_core::Reload::swap(&old, &new).apply(&mut agent, &mut ());
/// assert_eq!(agent.tick(0.1, &mut ()), Status::Success);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use = "no agent runs the new trees until this is applied to it"]
pub struct Reload {
    /// Keyed by the old tree's document, so that each agent finds its own quickly.
    swaps: BTreeMap<Text, Vec<(Tree, Tree)>>,
    pub(crate) problems: Diagnostics,
    /// Whether a tree that a dynamic subtree could run has changed.
    pub(crate) has_new_subtrees: bool,
}

impl Reload {
    /// Creates a reload that switches the agents of `old` to `new`.
    pub fn swap(old: &Tree, new: &Tree) -> Reload {
        let mut reload = Reload::default();
        reload.add_swap(old.clone(), new);
        reload
    }

    pub(crate) fn add_swap(&mut self, old: Tree, new: &Tree) {
        self.swaps.entry(old.key().clone()).or_default().push((old, new.clone()));
    }

    /// Returns whether there is nothing to apply and nothing to report.
    pub fn is_empty(&self) -> bool {
        self.swaps.is_empty() && self.problems.is_empty() && !self.has_new_subtrees
    }

    /// Returns the errors of the trees that no longer load, and the warnings of the new trees.
    pub fn problems(&self) -> &Diagnostics {
        &self.problems
    }

    /// Returns the new version of a tree, if there is one. Create new agents from that.
    pub fn newer(&self, tree: &Tree) -> Option<&Tree> {
        self.swaps.get(tree.key())?.iter().find(|(old, _)| old.is_same(tree)).map(|(_, new)| new)
    }

    /// [Reloads](Agent::reload) an agent, if its tree or one of its dynamic subtrees has changed.
    pub fn apply(&self, agent: &mut Agent, host: &mut dyn Host) -> Vec<Change> {
        let tree = self.newer(agent.tree()).unwrap_or(agent.tree()).clone();
        agent.reload(&tree, host)
    }
}
