//! Makes the block that a plan describes, with its variables.

use std::collections::BTreeMap;

use super::matching::Matched;
use super::missed_halts::decrement_own;
use super::plan::Step;
use super::{Change, Matching, Past, Plan, States, Variable};
use crate::persist::guard::{discard, guarded};
use crate::vm::transfer::{Block, NewVariables, OuterLinks};
use crate::vm::tree::NodeInfo;
use crate::vm::variables::{Home, Scope, ScopeId, VariableTable, admit};
use crate::{Agent, Text, Tree, Value, ValueType};

/// An agent's new block and variables, which no agent has yet.
pub(crate) struct Built {
    block: Block,
    variables: NewVariables,
    changes: Vec<Change>,
}

impl Built {
    /// It calls no node. The error is the message of a panic in the `Default` of a state that it needed.
    pub fn new(
        past: Past,
        matching: &Matching,
        mut plan: Plan,
        states: States,
    ) -> Result<Built, String> {
        let top = matching.0[0].as_ref().expect("the first run is matched to the agent's tree");
        plan.steps.sort_by_key(|step| step.node.0);
        let mut builder = Builder {
            past,
            matching,
            steps: &plan.steps,
            picks: past.picks_by_run(),
            states,
            variables: NewVariables::new(&top.tree),
            changes: plan.changes,
        };
        let block = guarded(|| {
            let mut block = builder.new_block(0, top);
            builder.fill(0, top, &mut block, &OuterLinks::default());
            block
        })?;
        let Builder { variables, mut changes, mut states, .. } = builder;
        states.discard(&mut changes);
        Ok(Built { block, variables, changes })
    }

    /// Replaces an agent's block and its variables.
    pub fn give_to(self, agent: &mut Agent) -> Vec<Change> {
        let old = std::mem::replace(agent.block_mut(), self.block);
        let mut changes = import(agent, self.variables, self.changes);
        changes.extend(discard(old));
        changes
    }

    /// Makes an agent of it. `prepare` gives that all else.
    pub fn into_agent(self, prepare: impl FnOnce(&mut Agent)) -> (Agent, Vec<Change>) {
        let mut agent = Agent::of_block(self.block);
        prepare(&mut agent);
        let changes = import(&mut agent, self.variables, self.changes);
        (agent, changes)
    }
}

fn import(agent: &mut Agent, variables: NewVariables, mut changes: Vec<Change>) -> Vec<Change> {
    changes.extend(agent.import_variables(variables).then_some(Change::GlobalsReplaced));
    decrement_own(&mut changes, agent);
    changes
}

struct Builder<'b> {
    past: Past<'b>,
    matching: &'b Matching,
    /// In order of run.
    steps: &'b [Step],
    picks: Vec<Vec<usize>>,
    states: States,
    variables: NewVariables,
    changes: Vec<Change>,
}

impl<'b> Builder<'b> {
    fn steps_of(&self, run: usize) -> &'b [Step] {
        let start_of = |run| self.steps.partition_point(|step| step.node.0 < run);
        &self.steps[start_of(run)..start_of(run + 1)]
    }

    /// A block with the states that a run's nodes keep.
    fn new_block(&mut self, run: usize, matched: &Matched) -> Block {
        let images = self.states.fit.range((run, 0)..(run + 1, 0)).filter_map(|(old, _)| {
            Some((matched.image(old.1).filter(|node| matched.tree.keeps_state(*node))?, *old))
        });
        let kept: BTreeMap<_, _> = images.collect();
        Block::with_kept(&matched.tree, |node| self.states.fit.remove(kept.get(&node)?))
    }

    fn fill(&mut self, run: usize, matched: &Matched, block: &mut Block, links: &OuterLinks) {
        let tree = &matched.tree;
        for step in self.steps_of(run) {
            let Some(node) = matched.image(step.node.1) else { continue };
            begin_above(block, tree, node);
            if step.starts_again {
                block.wait_to_start(node);
                continue;
            }
            let state = self.states.fit.remove(&step.node);
            // The plan was made with a copy, which had no such trouble.
            if let Some(reason) = self.states.spoiled.remove(&step.node) {
                self.changes.push(Change::StateLost { node: tree.node_at(node).path(), reason });
            }
            block.begin(node, state);
        }
        for (selector, observer) in &self.past.runs[run].notes {
            if let Some((selector, observer)) =
                matched.image(*selector).zip(matched.image(*observer))
            {
                block.note(selector, observer);
            }
        }
        for picked in self.picks.get_mut(run).map(std::mem::take).unwrap_or_default() {
            self.add_instance(picked, matched, block, links);
        }
        // After the picked trees, which write their initial values.
        let (table, mut scopes) = (tree.table(), None);
        let has_same_slots = run == 0 && matched.is_same_tree();
        for variable in &self.past.runs[run].variables {
            if let Some(slot) = variable.slot.filter(|_| has_same_slots) {
                self.variables.set_slot(table, slot, variable.value.clone());
                continue;
            }
            let scopes: &BTreeMap<_, ScopeId> = scopes.get_or_insert_with(|| {
                table.own_scopes().map(|(id, Scope { node, .. })| (*node, id)).collect()
            });
            let subtree = variable.subtree.map_or(Some(None), |old| matched.image(old).map(Some));
            // A SubTree that is gone takes its private variables with it.
            if let Some(scope) = subtree.and_then(|subtree| scopes.get(&subtree))
                && let Err(reason) = self.write(table, *scope, variable)
            {
                self.changes.push(Change::VariableLost { name: variable.name.to_string(), reason });
            }
        }
    }

    fn add_instance(&mut self, run: usize, outer: &Matched, block: &mut Block, links: &OuterLinks) {
        let picked = self.past.runs[run].picked.as_ref();
        let Some((matched, picked)) = self.matching.0[run].as_ref().zip(picked) else { return };
        let Some(node) = outer.image(picked.node) else { return };
        let own = self.new_block(run, matched);
        let (mut instance, links) =
            match self.variables.instance(&picked.name, own, &outer.tree, links) {
                Ok(opened) => opened,
                Err(error) => {
                    let (node, reason) = (outer.tree.node_at(node).path(), error.to_string());
                    return self.changes.push(Change::StateLost { node, reason });
                }
            };
        self.fill(run, matched, &mut instance.block, &links);
        block.add_pick(node, instance, !self.steps_of(run).is_empty());
    }

    fn write(
        &mut self,
        table: &VariableTable,
        scope: ScopeId,
        variable: &Variable,
    ) -> Result<(), String> {
        let Variable { name, value, argument, .. } = variable;
        let mut home = table.locate(scope, name);
        // Only a picked tree's table knows its parameters.
        let mut trees = self.matching.0.iter().flatten().map(|matched| matched.tree.table());
        if (home.global.is_some() || home.scope != scope)
            && trees.any(|one| one.is_private_parameter(scope, name))
        {
            home = Home { scope, name, global: None, readonly: false };
        }
        if home.global.is_some() || home.scope != scope {
            let place = if home.global.is_some() { "a global" } else { "an outer tree's" };
            return value.as_ref().map_or(Ok(()), |_| Err(format!("it is {place} now")));
        }
        if argument.as_ref().zip(table.argument(scope, name)).is_some_and(|(old, new)| old != new) {
            return Ok(());
        }
        let listed = table.find(home).filter(|found| table.is_listed(found.slot));
        // A picked tree's declaration leaves a value that is there alone, as it does in a tick.
        let options = listed.map_or(&[][..], |found| &table[found.slot].options);
        let value =
            fitted(name, listed.map_or(ValueType::Any, |found| found.value_type), options, value)?;
        self.variables.set(table, home, value);
        Ok(())
    }
}

fn fitted(
    name: &Text,
    value_type: ValueType,
    options: &[Text],
    value: &Option<Value>,
) -> Result<Option<Value>, String> {
    let admitted = value.clone().map(|value| admit(name, value_type, options, value));
    admitted.transpose().map_err(|error| error.to_string())
}

/// Has the called nodes above `node` run. Those that do not yet only lead to it, and have no state.
fn begin_above(block: &mut Block, tree: &Tree, node: u32) {
    let above =
        NodeInfo::ancestors_of(tree.node_infos(), node).take_while(|above| tree.only_leads(*above));
    let called = above.filter(|above| tree.is_called(*above));
    called.collect::<Vec<_>>().into_iter().rev().for_each(|above| block.begin(above, None));
}
