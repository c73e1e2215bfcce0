//! A hash of an agent's state that is the same in every process and on every platform.
//!
//! It is made of what a snapshot holds: variables by name, and nodes by their place in the tree.
//! Slots, cursors and which nodes are compiled to jumps do not count, and so are free to change.

use crate::base::data::StateHasher;
use crate::vm::Block;
use crate::vm::variables::{Scope, Slot, Unlisted};
use crate::{Agent, Globals};

impl Agent {
    /// A hash of all that decides what it does next, to tell when two machines have drifted apart.
    ///
    /// It is equal across processes and platforms, for agents of one tree. It leaves out the
    /// globals, which have their own, and what is inside a game's object or a `Transient`. Hash maps
    /// in a node's state may be in any order, but a `HashSet` changes it from run to run.
    pub fn state_hash(&self) -> u64 {
        self.state_hash_at(self.mind.clock)
    }

    pub(crate) fn state_hash_at(&self, clock: crate::base::clock::Clock) -> u64 {
        let (mut hasher, mind) = (StateHasher::default(), &self.mind);
        let status = mind.status.map_or(0, |status| status as u64 + 1);
        let flags = status | (mind.phase as u64) << 8 | u64::from(mind.runs_once) << 16;
        let (seconds, fraction) = clock.to_words();
        for word in [seconds, fraction, mind.rng.state(), mind.entity.to_bits(), flags] {
            hasher.word(word);
        }
        if let Some(extras) = &mind.extras {
            extras.inbox.iter().for_each(|event| hasher.add(event));
            if extras.refused > 0 {
                hasher.word(extras.refused);
            }
        }
        let table = &self.tree().0.variables;
        for (info, slot) in table.list.iter().zip(self.block.slots()) {
            if info.global.is_none() {
                hasher.variable(&table.scopes[info.scope as usize], &info.name, slot);
            }
        }
        hasher.run(&self.block, 0, mind.extras.as_ref().map(|extras| &extras.unlisted));
        hasher.finish()
    }
}

impl Globals {
    /// A hash of their values. See [`Agent::state_hash`].
    pub fn state_hash(&self) -> u64 {
        let mut hasher = StateHasher::default();
        for (declaration, value) in self.declarations().iter().zip(&*self.values()) {
            if let Some(value) = value {
                hasher.fact(VARIABLE, NO_NODE, |fact| fact.add(&(&declaration.name, value)));
            }
        }
        hasher.finish()
    }
}

impl StateHasher {
    /// A scope is told by its SubTree node, since its key can hold the path of a file.
    #[inline]
    fn variable(&mut self, scope: &Scope, name: &str, slot: &Slot) {
        if matches!(slot, Slot::Unset) {
            return;
        }
        self.fact(VARIABLE, scope.node.unwrap_or(NO_NODE), |fact| {
            fact.text(name);
            match slot {
                Slot::Number(number) => fact.add(number),
                Slot::Bool(flag) => fact.add(flag),
                _ => slot.with(|value| value.into_iter().for_each(|value| fact.add(value))),
            }
        });
    }

    /// A picked tree's scopes begin with the `outer_scopes` of the tree that picked it.
    fn run(&mut self, block: &Block, outer_scopes: usize, unlisted: Option<&Unlisted>) {
        let program = &*block.tree().0;
        let scopes = &program.variables.scopes;
        if let Some(unlisted) = unlisted.filter(|unlisted| !unlisted.list.is_empty()) {
            for scope in &scopes[outer_scopes..] {
                let own = unlisted.in_scope(&scope.key);
                own.for_each(|variable| self.variable(scope, &variable.name, &variable.slot));
            }
        }
        for node in block.running() {
            if program.only_leads(node) {
                for observer in block.notes(node) {
                    self.fact(NOTE, node, |fact| fact.word(observer.into()));
                }
            } else {
                self.fact(RUNNING, node, |_| {});
            }
        }
        block.waiting().for_each(|node| self.fact(WAITING, node, |_| {}));
        for (node, state) in block.own_states() {
            self.fact(STATE, node, |fact| state.hash(fact));
        }
        for (node, instance, is_running) in block.picks() {
            self.fact(PICKED, node, |fact| {
                fact.add(&(&instance.name, is_running));
                fact.run(&instance.block, scopes.len(), unlisted);
            });
        }
    }
}

// The tags below 32 are the tokens'.
const VARIABLE: u64 = 32;
const RUNNING: u64 = 33;
const NOTE: u64 = 34;
const WAITING: u64 = 35;
const PICKED: u64 = 36;
const STATE: u64 = 37;

const NO_NODE: u32 = u32::MAX;
