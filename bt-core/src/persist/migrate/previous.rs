//! What ran in an agent and what its variables held, apart from the nodes' states.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Outline, Outlines};
use crate::vm::transfer::{Block, OwnVariable};
use crate::vm::variables::VariableTable;
use crate::{Agent, Text, Value};

#[derive(Clone, Copy)]
pub(crate) struct Previous<'p> {
    pub outlines: &'p [Outline],
    /// The run of the agent's tree, then one for each dynamic subtree, after the run that includes
    /// it.
    pub runs: &'p [Run],
}

/// One block's part of an agent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Run {
    /// Its tree, among the outlines.
    pub tree: usize,
    #[serde(rename = "picked")]
    pub dynamic: Option<DynamicOrigin>,
    /// The running nodes, without those that only route to a child.
    pub running: BTreeSet<u32>,
    /// The nodes that wait to start again.
    pub waiting: BTreeSet<u32>,
    /// Pairs of a Selector and an observer of it that was last true.
    pub notes: Vec<(u32, u32)>,
    pub variables: Vec<Variable>,
}

/// The dynamic SubTree node that started a run, and the name that it resolved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename = "Picked", rename_all = "camelCase")]
pub(crate) struct DynamicOrigin {
    pub run: usize,
    pub node: u32,
    pub name: Text,
    pub is_running: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Variable {
    pub name: Text,
    /// The SubTree node that it is private to.
    pub subtree: Option<u32>,
    /// `None` for one that had an initial value and has been unset.
    #[serde(with = "crate::base::data::exact_value")]
    pub value: Option<Value>,
    /// For one of a SubTree's `args`, its literal. A reload applies a new one at once.
    #[serde(skip)]
    pub argument: Option<Value>,
    /// Its slot in the agent's tree, if it has one. A restore to the same tree then needs no
    /// lookup.
    #[serde(skip)]
    pub slot: Option<u32>,
}

/// Compares only the stored fields.
impl PartialEq for Variable {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, self.subtree, &self.value) == (&other.name, other.subtree, &other.value)
    }
}

impl<'p> Previous<'p> {
    pub fn outline(&self, run: usize) -> &'p Outline {
        &self.outlines[self.runs[run].tree]
    }

    /// Returns the runs of each run's dynamic subtrees. Empty if there are none.
    pub fn subtrees_by_run(&self) -> Vec<Vec<usize>> {
        let mut subtrees = vec![Vec::new(); self.runs.len() - 1];
        for (index, run) in self.runs.iter().enumerate() {
            run.dynamic.iter().for_each(|dynamic| subtrees[dynamic.run].push(index));
        }
        subtrees
    }

    /// Returns whether every index is valid. Nothing else in this module checks that.
    pub fn is_sound(&self) -> bool {
        let has_node = |run: usize, node: u32| (node as usize) < self.outline(run).nodes.len();
        let is_sound = |(index, run): (usize, &Run)| {
            let notes = run.notes.iter().flat_map(|(selector, observer)| [selector, observer]);
            let subtrees = run.variables.iter().flat_map(|variable| &variable.subtree);
            let mut nodes = run.running.iter().chain(&run.waiting).chain(notes).chain(subtrees);
            run.tree < self.outlines.len()
                && nodes.all(|node| has_node(index, *node))
                && run.dynamic.as_ref().map_or(index == 0, |dynamic| {
                    dynamic.run < index && has_node(dynamic.run, dynamic.node)
                })
        };
        !self.runs.is_empty() && self.runs.iter().enumerate().all(is_sound)
    }
}

/// Returns an agent's blocks in the order of its runs, each with its origin.
pub(crate) fn blocks_of(agent: &Agent) -> Vec<(&Block, Option<DynamicOrigin>)> {
    let mut blocks = vec![(agent.block(), None)];
    let mut run = 0;
    while let Some(&(block, _)) = blocks.get(run) {
        blocks.extend(block.subtrees().map(|(node, instance, is_running)| {
            (
                &instance.block,
                Some(DynamicOrigin { run, node, name: instance.name.clone(), is_running }),
            )
        }));
        run += 1;
    }
    blocks
}

impl Run {
    pub fn all_of(agent: &Agent, outlines: &mut Outlines) -> Vec<Run> {
        let blocks = blocks_of(agent);
        let table_of = |run: usize| blocks[run].0.tree().table();
        let variables = variables_of(agent, (0..blocks.len()).map(table_of));
        let run = |(block, dynamic): &(&Block, Option<DynamicOrigin>)| {
            let (tree, table) = (block.tree(), block.tree().table());
            let notes = |node| block.notes(node).map(move |observer| (node, observer));
            let mut own = Vec::with_capacity(if blocks.len() == 1 { variables.len() } else { 0 });
            for (id, scope) in table.own_scopes() {
                let first = variables.partition_point(|one| one.scope < &*scope.key);
                let count = variables[first..].partition_point(|one| one.scope == &*scope.key);
                own.extend(variables[first..][..count].iter().map(|one| Variable {
                    name: one.name.clone(),
                    subtree: scope.node,
                    value: one.value.clone(),
                    argument: scope.node.and_then(|_| table.argument(id, one.name)).cloned(),
                    slot: one.slot,
                }));
            }
            Run {
                tree: outlines.index_of(tree),
                dynamic: dynamic.clone(),
                running: block.running().filter(|node| !tree.only_routes(*node)).collect(),
                waiting: block.waiting().collect(),
                notes: block.running().flat_map(notes).collect(),
                variables: own,
            }
        };
        blocks.iter().map(run).collect()
    }
}

struct Found<'a> {
    scope: &'a str,
    name: &'a Text,
    value: Option<Value>,
    slot: Option<u32>,
}

/// Returns the variables that are set or have an initial value, sorted by scope key and name.
fn variables_of<'a>(
    agent: &'a Agent,
    tables: impl Iterator<Item = &'a VariableTable>,
) -> Vec<Found<'a>> {
    let mut all = Vec::with_capacity(agent.tree().table().len() as usize);
    agent.own_variables().for_each(|OwnVariable { scope, name, value, slot }| {
        all.push(Found { scope, name, value: Some(value.into_owned()), slot });
    });
    for table in tables {
        for (slot, info) in table.own_variables().filter(|(_, info)| info.initial.is_some()) {
            let slot = Some(slot).filter(|slot| table.is_listed(*slot) && info.global.is_none());
            if slot.is_none_or(|slot| agent.slot_value(slot).is_none()) {
                let scope = &table.scope(info.scope).key;
                all.push(Found { scope, name: &info.name, value: None, slot });
            }
        }
    }
    // The sort is stable, so of two entries with one name, the one that is set is kept.
    all.sort_by_key(|one| (one.scope, one.name));
    all.dedup_by_key(|one| (one.scope, one.name));
    all
}
