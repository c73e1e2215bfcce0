//! Makes the block that a plan describes, with its variables.

use std::collections::HashMap;

use super::matching::Matched;
use super::plan::Step;
use super::{Change, Matching, Past, Plan, States, Variable};
use crate::vm::tree::{NodeInfo, Role};
use crate::vm::variables::{Scope, ScopeId, Slot, Unlisted, VariableTable, admit};
use crate::vm::{AgentState, Blackboard, Block, Instance};
use crate::{Agent, Text, Tree, Value, ValueType};

impl Agent {
    /// Replaces its block and its variables. It calls no node.
    pub(crate) fn migrate(
        &mut self,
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
            slots: top.tree.0.initial.to_vec(),
            mind: AgentState::default(),
            changes: plan.changes,
        };
        plan.steps.iter().for_each(|step| builder.steps[step.node.0].push(step));
        for (index, run) in past.runs.iter().enumerate() {
            run.picked.iter().for_each(|picked| builder.picks[picked.run].push(index));
        }
        let mut block = Block::new(&top.tree);
        builder.fill(0, top, &mut block, 0);

        let Builder { mut slots, mind, mut changes, states, .. } = builder;
        block.open().1.swap_with_slice(&mut slots);
        let old = std::mem::replace(&mut self.block, block);
        self.adopt_variables(mind.extras.map(|extras| extras.unlisted), &mut changes);
        self.trace_reset();
        // Last, so that the agent is whole even if a state's `Drop` panics.
        drop((old, states));
        changes
    }

    fn adopt_variables(&mut self, unlisted: Option<Unlisted>, changes: &mut Vec<Change>) {
        let table = &self.block.tree().0.variables;
        let has_globals = table.needs_globals();
        let unlisted_slots = unlisted.iter().flat_map(|all| &all.list).map(|one| &one.slot);
        self.mind.holds_entities = self
            .block
            .slots()
            .iter()
            .chain(unlisted_slots)
            .any(|slot| slot.with(Value::holds_entities));
        self.mind.dirty = !0;
        if unlisted.is_some() || has_globals || self.mind.extras.is_some() {
            let extras = self.mind.extras();
            (extras.unlisted, extras.globals_version) = (unlisted.unwrap_or_default(), None);
            if extras.globals.take_if(|own| !own.can_replace(&table.globals)).is_some() {
                changes.push(Change::GlobalsReplaced);
            }
            // Filling in the copies changes no variable, so a tracer is not told.
            let tracer = extras.tracer.take();
            self.blackboard_mut().copy_globals();
            self.mind.extras().tracer = tracer;
        }
    }
}

struct Builder<'b> {
    past: Past<'b>,
    matching: &'b Matching,
    /// By run.
    steps: Vec<Vec<&'b Step>>,
    /// By run: the runs that its bound SubTrees picked.
    picks: Vec<Vec<usize>>,
    states: States,
    slots: Vec<Slot>,
    /// Holds the unlisted variables.
    mind: AgentState,
    changes: Vec<Change>,
}

impl Builder<'_> {
    /// `outer_scopes` is how many scopes of the tree's table belong to the trees around it.
    fn fill(&mut self, run: usize, matched: &Matched, block: &mut Block, outer_scopes: usize) {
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
            self.add_instance(picked, matched, block);
        }
        // After the picked trees, which write their initial values.
        let table = &tree.0.variables;
        let own_scopes = (0..).zip(&table.scopes).skip(outer_scopes);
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

    fn add_instance(&mut self, run: usize, outer: &Matched, block: &mut Block) {
        let picked = self.past.runs[run].picked.as_ref();
        let Some((matched, picked)) = self.matching.0[run].as_deref().zip(picked) else { return };
        let Some(node) = outer.image(picked.node) else { return };
        let (table, slots, mind) = (&outer.tree.0.variables, &mut self.slots[..], &mut self.mind);
        let blackboard = Blackboard { table, slots, links: &[], mind };
        let mut instance = match Instance::new(&picked.name, &matched.tree, blackboard, None) {
            Ok(instance) => instance,
            Err(error) => {
                let (node, reason) = (outer.tree.node_at(node).path(), error.to_string());
                return self.changes.push(Change::StateLost { node, reason });
            }
        };
        self.fill(run, matched, &mut instance.block, table.scopes.len());
        let is_running = !self.steps[run].is_empty();
        if let Some(instances) = block.instances_mut(node) {
            instances.running = instances.running.or(is_running.then_some(instances.list.len()));
            instances.list.push(instance);
        }
    }

    fn write(
        &mut self,
        table: &VariableTable,
        scope: ScopeId,
        variable: &Variable,
    ) -> Result<(), String> {
        let Variable { name, value, argument, .. } = variable;
        let home = table.locate(scope, name);
        if home.global.is_some() || home.scope != scope {
            let place = if home.global.is_some() { "a global" } else { "an outer tree's" };
            return value.as_ref().map_or(Ok(()), |_| Err(format!("it is {place} now")));
        }
        if argument.as_ref().zip(table.argument(scope, name)).is_some_and(|(old, new)| old != new) {
            return Ok(());
        }
        let listed = table.find(home).filter(|found| (found.slot as usize) < self.slots.len());
        // A picked tree's declaration leaves a value that is there alone, as it does in a tick.
        let value = fitted(name, listed.map_or(ValueType::Any, |found| found.value_type), value)?;
        match listed {
            Some(found) => self.slots[found.slot as usize] = Slot::new(value),
            None => {
                let unlisted = &mut self.mind.extras().unlisted;
                let index = unlisted.find_or_add(table.scope_key(scope), name);
                unlisted.list[index as usize].slot = Slot::new(value);
            }
        }
        Ok(())
    }
}

fn fitted(
    name: &Text,
    value_type: ValueType,
    value: &Option<Value>,
) -> Result<Option<Value>, String> {
    let admitted = value.clone().map(|value| admit(name, value_type, value));
    admitted.transpose().map_err(|error| error.to_string())
}

/// Has the called nodes above `node` run. Those that do not yet only lead to it, and have no state.
fn begin_above(block: &mut Block, tree: &Tree, node: u32) {
    let above =
        NodeInfo::ancestors_of(&tree.0.nodes, node).take_while(|above| tree.0.only_leads(*above));
    let called =
        above.filter(|above| !matches!(tree.0.nodes[*above as usize].role, Role::Routes(_)));
    called.collect::<Vec<_>>().into_iter().rev().for_each(|above| block.begin(above));
}
