//! Exports and imports an agent's state. Snapshots, copies and hot reload go through this file alone.
//!
//! Nothing here trusts its caller: an import that would break an invariant of the block panics.

use std::any::Any;
use std::borrow::Cow;
use std::sync::Arc;

use super::agent_state::{AgentState, Flags, Phase};
pub(crate) use super::block::Block;
use super::block::Boxed;
use super::program::{Instruction, Op};
pub(crate) use super::subtree::Instance;
use super::subtree::Instances;
use super::tracer::HaltCause;
use super::variables::Mask;
use super::variables::{
    BlackboardMut, Home, Links, VariableTable, Word, WriteError, admit, differs, mask_of, overwrite,
};
use super::{Agent, AnyState, Step, halt, run};
use crate::base::clock::Clock;
use crate::base::data::Data;
use crate::node::host::Outbox;
use crate::{Context, Entity, Event, Globals, Host, Rng, Status, Text, Tree, Value};

/// An agent's state apart from its variables, events and nodes.
#[derive(Clone, Copy)]
pub(crate) struct Header {
    pub entity: Entity,
    pub clock: Clock,
    pub ticks: u32,
    pub generator: u64,
    pub status: Option<Status>,
    pub phase: Phase,
    pub runs_once: bool,
    /// The number of sent events that a full inbox dropped.
    pub refused: u64,
}

/// One of an agent's own variables that is set.
pub(crate) struct OwnVariable<'a> {
    /// The key of its scope.
    pub scope: &'a Text,
    pub name: &'a Text,
    pub value: Cow<'a, Value>,
    /// `None` for an unlisted one.
    pub slot: Option<u32>,
}

/// A branch to halt, in the block of a tree or of a dynamic subtree.
pub(crate) struct Halt {
    /// Each dynamic SubTree node on the way to that block.
    pub through: Vec<u32>,
    pub top: u32,
}

/// Exporting.
impl Agent {
    #[inline]
    pub(crate) fn header(&self) -> Header {
        let AgentState { entity, clock, ticks, status, phase, flags, .. } = self.state;
        let runs_once = flags.has(Flags::RUNS_ONCE);
        let refused = self.state.extras.as_ref().map_or(0, |extras| extras.refused);
        Header {
            entity,
            clock,
            ticks,
            generator: self.state.rng.state(),
            status,
            phase,
            runs_once,
            refused,
        }
    }

    /// Returns the events that its next tick sees.
    #[inline]
    pub(crate) fn inbox(&self) -> &[Event] {
        self.state.extras.as_ref().map_or(&[], |extras| &extras.inbox)
    }

    #[inline]
    pub(crate) fn block(&self) -> &Block {
        &self.block
    }

    /// Returns the value in a slot of its tree.
    #[inline]
    pub(crate) fn slot_value(&self, slot: u32) -> Option<Cow<'_, Value>> {
        self.blackboard().read(slot)
    }

    /// Returns the variables of one scope for which its tree has no slot, by name.
    pub(crate) fn unlisted_in(&self, scope: &str) -> impl Iterator<Item = (&Text, &Value)> {
        let variables =
            self.state.extras.iter().flat_map(move |extras| extras.unlisted.in_scope(scope));
        variables.filter_map(|one| Some((&one.name, one.value.as_ref()?)))
    }

    pub(crate) fn has_unlisted(&self) -> bool {
        self.state.extras.as_ref().is_some_and(|extras| !extras.unlisted.list.is_empty())
    }

    /// Returns every variable that is set and is no global, its subtrees' private ones included.
    pub(crate) fn own_variables(&self) -> impl Iterator<Item = OwnVariable<'_>> {
        let table = self.tree().table();
        let listed = table.own_variables().filter(|(_, info)| info.global.is_none()).filter_map(
            |(slot, info)| {
                Some(OwnVariable {
                    scope: &table.scope(info.scope).key,
                    name: &info.name,
                    value: self.slot_value(slot)?,
                    slot: Some(slot),
                })
            },
        );
        let unlisted = self.state.extras.iter().flat_map(|extras| &extras.unlisted.list);
        listed.chain(unlisted.filter_map(|one| {
            Some(OwnVariable {
                scope: &one.scope,
                name: &one.name,
                value: Cow::Borrowed(one.value.as_ref()?),
                slot: None,
            })
        }))
    }

    /// Returns its copies of the globals among these variables.
    pub(crate) fn copied_globals(
        &self,
        variables: Mask,
    ) -> impl Iterator<Item = (&Text, Option<Value>)> {
        let table = self.tree().table();
        let watched = table.global_slots().filter(move |(_, slot)| mask_of(*slot) & variables != 0);
        watched.map(|(_, slot)| (&table[slot].name, self.slot_value(slot).map(Cow::into_owned)))
    }

    /// Returns its copies of the globals among these variables that have changed since the copies
    /// were made.
    pub(crate) fn stale_globals(
        &self,
        variables: Mask,
    ) -> impl Iterator<Item = (&Text, Option<Value>)> {
        let table = self.tree().table();
        let watched = table.global_slots().filter(move |(_, slot)| mask_of(*slot) & variables != 0);
        watched.filter_map(|(index, slot)| {
            let copy = self.slot_value(slot);
            differs(copy.as_deref(), self.globals().values()[index].as_ref())
                .then(|| (&table[slot].name, copy.map(Cow::into_owned)))
        })
    }

    /// Returns an exact copy, including any state that holds a `Transient`.
    #[inline]
    pub(crate) fn exact_copy(&self) -> Agent {
        Agent { block: self.block.clone(), state: self.state.copy() }
    }
}

/// Importing.
impl Agent {
    /// Imports the header and the inbox. It also clears the world, since snapshots move agents
    /// between worlds.
    pub(crate) fn import_header(&mut self, header: Header, inbox: Vec<Event>) {
        let (Header { entity, clock, ticks, generator, status, phase, runs_once, refused }, state) =
            (header, &mut self.state);
        (state.entity, state.clock, state.ticks, state.rng) =
            (entity, clock, ticks, Rng::new(generator));
        (state.status, state.phase) = (status, phase);
        state.flags.set(Flags::RUNS_ONCE, runs_once);
        state.flags.set(Flags::EVENTS, !inbox.is_empty() || refused > 0);
        if state.extras.is_some() || state.flags.has(Flags::EVENTS) {
            let extras = state.extras();
            (extras.inbox, extras.refused, extras.world) = (inbox, refused, None);
        }
    }

    /// Sets the agent's own globals, or with `None` makes it use its tree's. Returns its previous
    /// own set.
    pub(crate) fn replace_own_globals(&mut self, globals: Option<Globals>) -> Option<Globals> {
        self.set_asleep(false);
        let extras =
            if globals.is_some() { self.state.extras() } else { self.state.extras.as_mut()? };
        extras.globals_version = None;
        std::mem::replace(&mut extras.globals, globals)
    }

    /// Marks every variable as changed, or none. Its observers are evaluated in the next tick
    /// anyway, since its block is new.
    pub(crate) fn import_changes(&mut self, has_changed: bool) {
        self.state.dirty = if has_changed { !0 } else { 0 };
    }

    /// Restores the agent's copy of a global to the value from before a change that it had not
    /// seen.
    pub(crate) fn import_stale_global(&mut self, name: &str, value: Option<Value>) {
        let (table, index) = (self.tree().table(), self.globals().index_of(name));
        let Some((_, slot)) = table.global_slots().find(|(global, _)| Some(*global) == index)
        else {
            return;
        };
        let value_type = table[slot].declared_type.unwrap_or_default();
        if let Ok(value) = value.map(|value| admit(name, value_type, &[], value)).transpose() {
            let tracer = self.take_tracer();
            self.blackboard_mut().store(slot, value, None);
            self.state.replace_tracer(tracer);
            self.state.extras().globals_version = None;
        }
    }

    /// Returns the block, so that it can be replaced or its states swapped out.
    pub(crate) fn block_mut(&mut self) -> &mut Block {
        &mut self.block
    }

    /// Creates an agent that has only this block. [`Agent::import_variables`] must follow.
    pub(crate) fn of_block(block: Block) -> Agent {
        Agent { block, state: AgentState::default() }
    }

    /// Imports the variables for a new block, without calling any node. Returns whether the agent's
    /// own set of globals did not fit the new tree.
    pub(crate) fn import_variables(&mut self, variables: NewVariables) -> bool {
        let NewVariables { mut words, mut boxes, state: new } = variables;
        let (to_words, to_boxes) = self.block.open().1.into_parts_mut();
        to_words.swap_with_slice(&mut words);
        to_boxes.swap_with_slice(&mut boxes);

        let (program, state) = (&*self.block.tree().0, &mut self.state);
        state.flags.set(Flags::ASLEEP | Flags::ENTITIES | Flags::GLOBALS | Flags::OVERRIDES, false);
        state.flags.set(program.initial_flags.0 | new.flags.0, true);
        state.dirty = !0;
        let mut lost_globals = false;
        if new.extras.is_some() || state.extras.is_some() {
            let (new, extras) = (new.extras.unwrap_or_default(), state.extras());
            (extras.unlisted, extras.overrides, extras.globals_version) =
                (new.unlisted, new.overrides, None);
            lost_globals = extras
                .globals
                .take_if(|own| !own.can_replace(&program.variables.globals))
                .is_some();
        }
        if state.flags.has(Flags::GLOBALS) {
            // Filling in the copies changes no variable, so a tracer is not told.
            let tracer = self.take_tracer();
            self.blackboard_mut().copy_globals();
            self.state.replace_tracer(tracer);
        }
        self.trace_reset();
        lost_globals
    }

    /// Halts these branches, and leaves the nodes above them running: only an import may follow.
    /// Returns false if a hook panicked, which stops the agent.
    pub(crate) fn halt_branches(
        &mut self,
        halts: &[Halt],
        host: &mut dyn Host,
        outbox: Option<&mut Outbox>,
    ) -> bool {
        self.refresh_variables(host);
        let mut ctx = Context::new(self, host, outbox.map(|outbox| &mut *outbox), Step::default());
        let halt_each = |ctx: &mut Context| {
            halts.iter().for_each(|halt| halt_branch(ctx, &halt.through, halt.top))
        };
        let is_clean = run::catching(&mut ctx, halt_each).is_some();
        if !is_clean {
            halt::all(&mut ctx, HaltCause::Panic);
            (self.state.phase, self.state.status) = (Phase::Stopped, None);
        }
        self.state.settle();
        is_clean
    }
}

fn halt_branch(ctx: &mut Context, through: &[u32], top: u32) {
    let view = ctx.view;
    let Some((subtree, further)) = through.split_first() else {
        let branch = &view.ops[top as usize..view.program().nodes[top as usize].end as usize];
        if let Some(op) = branch.iter().find(|op| view.is_running(op)) {
            halt::node(ctx, op, HaltCause::Reload);
        }
        return;
    };
    let op = &view.ops[*subtree as usize];
    assert!(matches!(op.instruction, Instruction::DynamicSubTree(_)) && view.is_running(op));
    let instances = view.enter::<Instances>(op).0.state;
    if let Some(index) = instances.running {
        let Instance { block, links, .. } = &mut instances.list[index];
        ctx.nested(block.open().0, Some(links), None, |ctx| halt_branch(ctx, further, top));
    }
}

/// The variables of an agent whose block is being built.
pub(crate) struct NewVariables {
    words: Box<[Word]>,
    boxes: Box<[Boxed]>,
    /// Holds the unlisted variables and the overrides.
    state: AgentState,
}

/// A dynamic subtree's links to its variables, which the subtrees nested in it extend.
#[derive(Clone, Default)]
pub(crate) struct OuterLinks(Option<Arc<Links>>);

impl NewVariables {
    pub fn new(tree: &Tree) -> NewVariables {
        let (words, boxes) = tree.0.initial.clone();
        NewVariables { words, boxes, state: AgentState::default() }
    }

    fn blackboard<'a>(
        &'a mut self,
        table: &'a VariableTable,
        links: Option<&'a Arc<Links>>,
    ) -> BlackboardMut<'a> {
        BlackboardMut {
            table,
            words: &mut self.words,
            boxes: &mut self.boxes,
            links,
            agent: &mut self.state,
        }
    }

    /// Writes a variable that is not a global. The value must already be checked against its type.
    pub fn set(&mut self, table: &VariableTable, home: Home, value: Option<Value>) {
        match table.find(home).map(|found| found.slot).filter(|slot| table.is_listed(*slot)) {
            Some(slot) => self.set_slot(table, slot, value),
            None => {
                let index = self
                    .state
                    .extras()
                    .unlisted
                    .find_or_add(&table.scope(home.scope).key, home.name);
                self.blackboard(table, None).store_unlisted(index, value, None);
                self.state.extras().unlisted.release_if_unused(index);
            }
        }
    }

    /// Like [`NewVariables::set`], for a slot of the top table.
    pub fn set_slot(&mut self, table: &VariableTable, slot: u32, value: Option<Value>) {
        let storage = (&mut *self.words, &mut *self.boxes);
        if let Some(value) = &value
            && overwrite(storage, table.reference(slot, false).word, value).is_some()
        {
            return;
        }
        let is_identical = |(a, b): (&Value, &Value)| match (Word::of(a), Word::of(b)) {
            (None, None) => Data::of(a).is_ok_and(|a| Data::of(b).is_ok_and(|b| a == b)),
            (a, b) => a == b,
        };
        let initial = &table[slot].initial;
        let both_unset = value.is_none() && initial.is_none();
        if !table.is_constant(slot)
            || !value.as_ref().zip(initial.as_ref()).map_or(both_unset, is_identical)
        {
            self.blackboard(table, None).store(slot, value, None);
        }
    }

    /// Starts a dynamic subtree of the tree `outer`, in which nothing runs yet.
    pub fn instance(
        &mut self,
        name: &Text,
        block: Block,
        outer: &Tree,
        links: &OuterLinks,
    ) -> Result<(Instance, OuterLinks), WriteError> {
        let instance =
            Instance::new(name, block, self.blackboard(outer.table(), links.0.as_ref()), None)?;
        let links = OuterLinks(Some(instance.links.clone()));
        Ok((instance, links))
    }
}

impl Block {
    fn op(&self, node: u32) -> &Op {
        &self.tree().0.ops[node as usize]
    }

    pub(super) fn instances(&self, node: u32) -> Option<&Instances> {
        (self.state(node)? as &dyn Any).downcast_ref()
    }

    fn instances_mut(&mut self, node: u32) -> Option<&mut Instances> {
        (self.state_mut(node)? as &mut dyn Any).downcast_mut()
    }

    /// Returns the states of the nodes that run or keep theirs, without those of the VM's own
    /// nodes.
    pub fn own_states(&self) -> impl Iterator<Item = (u32, &dyn AnyState)> {
        let running = self.running().filter(|node| !self.op(*node).keeps_state);
        let own = running
            .chain(self.tree().0.kept.iter().copied())
            .filter(|node| self.op(*node).has_code());
        own.filter_map(|node| Some((node, self.state(node)?)))
    }

    /// Returns each tree that the block's dynamic subtrees have run, with its node and whether it
    /// is running now.
    pub fn subtrees(&self) -> impl Iterator<Item = (u32, &Instance, bool)> {
        let dynamic =
            self.tree().0.kept.iter().filter_map(|node| Some((*node, self.instances(*node)?)));
        dynamic.flat_map(|(node, all)| {
            let list = all.list.iter().enumerate();
            list.map(move |(index, instance)| (node, instance, all.running == Some(index)))
        })
    }

    /// Returns the block that runs at a node, if that is a dynamic subtree.
    pub fn running_subtree(&self, node: u32) -> Option<&Block> {
        let all = self.instances(node)?;
        Some(&all.list.get(all.running?)?.block)
    }

    /// Visits the blocks of its dynamic subtrees, in the order of [`Block::subtrees`].
    pub fn for_each_subtree(&mut self, mut visit: impl FnMut(&mut Block)) {
        for index in 0..self.tree().0.kept.len() {
            let node = self.tree().0.kept[index];
            let all = self.instances_mut(node).into_iter().flat_map(|all| &mut all.list);
            all.for_each(|instance| visit(&mut instance.block));
        }
    }

    /// Does nothing unless the node is a dynamic subtree.
    pub fn add_subtree(&mut self, node: u32, instance: Instance, is_running: bool) {
        if let Some(instances) = self.instances_mut(node) {
            instances.running = instances.running.or(is_running.then_some(instances.list.len()));
            instances.list.push(instance);
        }
    }

    /// Returns the observers that were last true, among those that a running Selector still
    /// watches.
    pub fn notes(&self, selector: u32) -> impl Iterator<Item = u32> {
        let op = self.op(selector);
        let observers = match &op.instruction {
            Instruction::WatchingSelector(watching) => {
                // Any later observer is recorded again before it is used.
                let running =
                    self.tree().0.children_of(op).iter().position(|branch| self.is_busy(branch));
                Some(watching.observers_before(running.unwrap_or(0)))
            }
            _ => None,
        };
        let held = observers
            .into_iter()
            .flatten()
            .filter(|(_, word, bit)| self.note_word(*word) & bit != 0);
        held.map(|(observer, ..)| observer)
    }

    /// Records that an observer was true, if the Selector watches it.
    pub fn note(&mut self, selector: u32, observer: u32) {
        let (view, _) = self.open();
        if let Instruction::WatchingSelector(watching) = &view.ops[selector as usize].instruction
            && let Some((word, bit)) = watching.note_of(observer)
        {
            view.notes()[word].update(|notes| notes | bit);
        }
    }
}
