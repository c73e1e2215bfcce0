//! Builds the block that a plan describes, with its variables.

use std::collections::BTreeMap;

use super::matching::Matched;
use super::missed_halts::decrement_own;
use super::plan::PlanStep;
use super::{Change, Matching, Plan, Previous, States, Variable};
use crate::persist::guard::{discard, guarded};
use crate::vm::transfer::{Block, NewVariables, OuterLinks};
use crate::vm::tree::NodeInfo;
use crate::vm::variables::{Home, Scope, ScopeId, VariableTable, admit};
use crate::{Agent, Text, Tree, Value, ValueType};

/// A new block and its variables, not yet given to an agent.
pub(crate) struct Built {
    block: Block,
    variables: NewVariables,
    changes: Vec<Change>,
}

impl Built {
    /// Builds the block without calling any node. The error is the message of a panic in a state's
    /// `Default`.
    pub fn new(
        previous: Previous,
        matching: &Matching,
        mut plan: Plan,
        states: States,
    ) -> Result<Built, String> {
        let top = matching.0[0].as_ref().expect("the first run is matched to the agent's tree");
        plan.steps.sort_by_key(|step| step.node.0);
        let mut builder = Builder {
            previous,
            matching,
            steps: &plan.steps,
            subtrees: previous.subtrees_by_run(),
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

    /// Creates an agent. `prepare` sets everything but its block and variables.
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
    previous: Previous<'b>,
    matching: &'b Matching,
    /// In order of run.
    steps: &'b [PlanStep],
    subtrees: Vec<Vec<usize>>,
    states: States,
    variables: NewVariables,
    changes: Vec<Change>,
}

impl<'b> Builder<'b> {
    fn steps_of(&self, run: usize) -> &'b [PlanStep] {
        let start_of = |run| self.steps.partition_point(|step| step.node.0 < run);
        &self.steps[start_of(run)..start_of(run + 1)]
    }

    /// Creates a block with the states that a run's nodes keep.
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
            // The plan was made with a copy of the state, which did not have this problem.
            if let Some(reason) = self.states.invalid.remove(&step.node) {
                self.changes.push(Change::StateLost { node: tree.node_at(node).path(), reason });
            }
            block.begin(node, state);
        }
        for (selector, observer) in &self.previous.runs[run].notes {
            if let Some((selector, observer)) =
                matched.image(*selector).zip(matched.image(*observer))
            {
                block.note(selector, observer);
            }
        }
        for dynamic in self.subtrees.get_mut(run).map(std::mem::take).unwrap_or_default() {
            self.add_instance(dynamic, matched, block, links);
        }
        // This must follow the dynamic subtrees, which write their initial values.
        let (table, mut scopes) = (tree.table(), None);
        let has_same_slots = run == 0 && matched.is_same_tree();
        for variable in &self.previous.runs[run].variables {
            if let Some(slot) = variable.slot.filter(|_| has_same_slots) {
                self.variables.set_slot(table, slot, variable.value.clone());
                continue;
            }
            let scopes: &BTreeMap<_, ScopeId> = scopes.get_or_insert_with(|| {
                table.own_scopes().map(|(id, Scope { node, .. })| (*node, id)).collect()
            });
            let subtree = variable.subtree.map_or(Some(None), |old| matched.image(old).map(Some));
            // The private variables of a removed SubTree are dropped with it.
            if let Some(scope) = subtree.and_then(|subtree| scopes.get(&subtree))
                && let Err(reason) = self.write(table, *scope, variable)
            {
                self.changes.push(Change::VariableLost { name: variable.name.to_string(), reason });
            }
        }
    }

    fn add_instance(&mut self, run: usize, outer: &Matched, block: &mut Block, links: &OuterLinks) {
        let dynamic = self.previous.runs[run].dynamic.as_ref();
        let Some((matched, dynamic)) = self.matching.0[run].as_ref().zip(dynamic) else { return };
        let Some(node) = outer.image(dynamic.node) else { return };
        let own = self.new_block(run, matched);
        let (mut instance, links) =
            match self.variables.instance(&dynamic.name, own, &outer.tree, links) {
                Ok(opened) => opened,
                Err(error) => {
                    let (node, reason) = (outer.tree.node_at(node).path(), error.to_string());
                    return self.changes.push(Change::StateLost { node, reason });
                }
            };
        self.fill(run, matched, &mut instance.block, &links);
        block.add_subtree(node, instance, !self.steps_of(run).is_empty());
    }

    fn write(
        &mut self,
        table: &VariableTable,
        scope: ScopeId,
        variable: &Variable,
    ) -> Result<(), String> {
        let Variable { name, value, argument, .. } = variable;
        let mut home = table.locate(scope, name);
        // Only a dynamic subtree's own table knows its parameters.
        let mut trees = self.matching.0.iter().flatten().map(|matched| matched.tree.table());
        if (home.global.is_some() || home.scope != scope)
            && trees.any(|one| one.is_private_parameter(scope, name))
        {
            home = Home { scope, name, global: None, readonly: false };
        }
        if home.global.is_some() || home.scope != scope {
            let place =
                if home.global.is_some() { "a global" } else { "a variable of an outer tree" };
            return value.as_ref().map_or(Ok(()), |_| Err(format!("it is {place} now")));
        }
        if argument.as_ref().zip(table.argument(scope, name)).is_some_and(|(old, new)| old != new) {
            return Ok(());
        }
        let listed = table.find(home).filter(|found| table.is_listed(found.slot));
        // A dynamic subtree's declaration leaves an existing value alone, as it does in a tick.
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

/// Marks the called ancestors of `node` as running. Those that are not running yet only route to
/// it, and have no state.
fn begin_above(block: &mut Block, tree: &Tree, node: u32) {
    let above = NodeInfo::ancestors_of(tree.node_infos(), node)
        .take_while(|above| tree.only_routes(*above));
    let called = above.filter(|above| tree.is_called(*above));
    called.collect::<Vec<_>>().into_iter().rev().for_each(|above| block.begin(above, None));
}
