//! Makes the block that a plan describes, with its variables.

use std::collections::HashMap;

use super::matching::Matched;
use super::plan::Step;
use super::{Change, Matching, Past, Plan, States, Variable};
use crate::vm::transfer::{Block, NewVariables, OuterLinks};
use crate::vm::tree::NodeInfo;
use crate::vm::variables::{Home, Scope, ScopeId, VariableTable, admit};
use crate::{Agent, Text, Tree, Value, ValueType};

/// Replaces an agent's block and its variables. It calls no node.
pub(crate) fn migrate(
    agent: &mut Agent,
    past: Past,
    matching: &Matching,
    plan: Plan,
    states: States,
) -> Vec<Change> {
    let top = matching.0[0].as_ref().expect("the first run is matched to the agent's tree");
    let mut builder = Builder {
        past,
        matching,
        steps: vec![Vec::new(); past.runs.len()],
        picks: vec![Vec::new(); past.runs.len()],
        states,
        variables: NewVariables::new(&top.tree),
        changes: plan.changes,
    };
    plan.steps.iter().for_each(|step| builder.steps[step.node.0].push(step));
    for (index, run) in past.runs.iter().enumerate() {
        run.picked.iter().for_each(|picked| builder.picks[picked.run].push(index));
    }
    let mut block = Block::new(&top.tree);
    builder.fill(0, top, &mut block, &OuterLinks::default());

    let Builder { variables, mut changes, states, .. } = builder;
    let (old, lost_globals) = agent.import(block, variables);
    changes.extend(lost_globals.then_some(Change::GlobalsReplaced));
    // Last, so that the agent is whole even if a state's `Drop` panics.
    drop((old, states));
    changes
}

struct Builder<'b> {
    past: Past<'b>,
    matching: &'b Matching,
    /// By run.
    steps: Vec<Vec<&'b Step>>,
    /// By run: the runs that its dynamic subtrees picked.
    picks: Vec<Vec<usize>>,
    states: States,
    variables: NewVariables,
    changes: Vec<Change>,
}

impl Builder<'_> {
    fn fill(&mut self, run: usize, matched: &Matched, block: &mut Block, links: &OuterLinks) {
        let tree = &matched.tree;
        for step in &self.steps[run] {
            let Some(node) = matched.image(step.node.1) else { continue };
            begin_above(block, tree, node);
            if step.starts_again { block.wait_to_start(node) } else { block.begin(node) }
        }
        for ((_, old), state) in self.states.fit.range_mut((run, 0)..(run + 1, 0)) {
            if let Some(fresh) = matched.image(*old).and_then(|node| block.state_mut(node)) {
                fresh.swap(&mut **state);
            }
        }
        for (selector, observer) in &self.past.runs[run].notes {
            if let Some((selector, observer)) =
                matched.image(*selector).zip(matched.image(*observer))
            {
                block.note(selector, observer);
            }
        }
        for picked in std::mem::take(&mut self.picks[run]) {
            self.add_instance(picked, matched, block, links);
        }
        // After the picked trees, which write their initial values.
        let table = tree.table();
        let own_scopes = table.own_scopes();
        let scopes: HashMap<_, ScopeId> =
            own_scopes.map(|(id, Scope { node, .. })| (*node, id)).collect();
        for variable in &self.past.runs[run].variables {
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
        let Some((matched, picked)) = self.matching.0[run].as_deref().zip(picked) else { return };
        let Some(node) = outer.image(picked.node) else { return };
        let (mut instance, links) =
            match self.variables.instance(&picked.name, &matched.tree, &outer.tree, links) {
                Ok(opened) => opened,
                Err(error) => {
                    let (node, reason) = (outer.tree.node_at(node).path(), error.to_string());
                    return self.changes.push(Change::StateLost { node, reason });
                }
            };
        self.fill(run, matched, &mut instance.block, &links);
        block.add_pick(node, instance, !self.steps[run].is_empty());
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
    called.collect::<Vec<_>>().into_iter().rev().for_each(|above| block.begin(above));
}
