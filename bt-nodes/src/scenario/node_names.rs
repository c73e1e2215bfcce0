//! How a scenario refers to nodes: by name, id, closure or type, and with `#2` for the second of several.

use std::collections::HashMap;

use bt_core::meta::Flow;
use bt_core::names::{normalize, quote, suggest};
use bt_core::{NodeRef, Tree};

/// An index of each tree that it has been asked about.
#[derive(Debug, Default)]
pub(super) struct NodeNames(Vec<(Tree, HashMap<String, Vec<usize>>)>);

/// Returns all the names of a node, best first.
fn names_of(node: NodeRef<'_>) -> impl Iterator<Item = &str> {
    // A subtree's name would change with a rename of its tree.
    let closure = node.target().filter(|_| node.meta().flow != Some(Flow::SubTree));
    let names = [node.name(), node.id(), closure, Some(&*node.meta().name), node.target()];
    names.into_iter().flatten().filter(|name| !name.is_empty())
}

/// Returns whether a tree has a dynamic subtree, which may bring in any other node.
pub(super) fn has_dynamic_subtree(tree: &Tree) -> bool {
    tree.nodes().any(|node| node.meta().flow == Some(Flow::SubTree) && node.target().is_none())
}

/// Returns a name without its `#2`, and that number.
pub(crate) fn split_number(name: &str) -> Option<(&str, usize)> {
    let (name, number) = name.rsplit_once('#')?;
    Some((name, number.parse().ok()?))
}

impl NodeNames {
    fn index(&mut self, tree: &Tree) -> &HashMap<String, Vec<usize>> {
        let known = self.0.iter().position(|(known, _)| known.is_same(tree));
        let at = known.unwrap_or_else(|| {
            let mut index = HashMap::<_, Vec<_>>::new();
            for node in tree.nodes() {
                for name in names_of(node) {
                    let positions = index.entry(normalize(name).into_owned()).or_default();
                    if positions.last() != Some(&node.position()) {
                        positions.push(node.position());
                    }
                }
            }
            self.0.push((tree.clone(), index));
            self.0.len() - 1
        });
        &self.0[at].1
    }

    /// Returns the positions of the nodes that a name means, in order.
    pub fn find(&mut self, tree: &Tree, name: &str) -> &[usize] {
        let (index, name) = (self.index(tree), normalize(name));
        let numbered = || {
            let (name, number) = split_number(&name)?;
            index.get(name)?.get(number.checked_sub(1)?..number)
        };
        index.get(&*name).map(Vec::as_slice).or_else(numbered).unwrap_or_default()
    }

    pub fn means(&mut self, name: &str, node: NodeRef) -> bool {
        self.find(node.tree(), name).binary_search(&node.position()).is_ok()
    }

    /// Returns a name that means this node alone in its tree.
    pub fn unique(&mut self, node: NodeRef) -> String {
        let name = normalize(names_of(node).next().unwrap_or_default());
        match self.find(node.tree(), &name) {
            [_] => name.into(),
            all => format!("{name}#{}", all.partition_point(|other| *other <= node.position())),
        }
    }
}

/// Returns the message that a tree has no `what` of this name among `nodes`.
pub(super) fn unknown<'t>(
    what: &str,
    name: &str,
    nodes: impl Iterator<Item = NodeRef<'t>>,
) -> String {
    let hint =
        suggest(name, Vec::from_iter(nodes.flat_map(names_of))).map(|hint| format!("; {hint}"));
    format!("the tree has no {what} called {}{}", quote(name), hint.unwrap_or_default())
}
