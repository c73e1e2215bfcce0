//! A hash of an agent's state that is the same in every process and on every platform.
//!
//! It covers what a snapshot holds: variables by name, and nodes by their position in the tree.
//! Slots, cursors and which nodes are compiled to jumps do not affect it, and so are free to
//! change.

use crate::base::clock::Clock;
use crate::base::data::StateHasher;
use crate::base::value::Repr;
use crate::vm::transfer::Block;
use crate::vm::variables::Scope;
use crate::{Agent, Globals, Value};

/// Returns the hash that an agent has when its clock reads `clock`.
pub(crate) fn hash_at(agent: &Agent, clock: Clock) -> u64 {
    let (mut hasher, header) = (StateHasher::default(), agent.header());
    let status = header.status.map_or(0, |status| status as u64 + 1);
    let flags = status | (header.phase as u64) << 8 | u64::from(header.runs_once) << 16;
    let (seconds, fraction) = clock.to_words();
    for word in [seconds, fraction, header.generator, header.entity.to_bits(), flags] {
        hasher.word(word);
    }
    agent.inbox().iter().for_each(|event| hasher.add(event));
    if header.refused > 0 {
        hasher.word(header.refused);
    }
    let table = agent.tree().table();
    for (slot, info) in table.own_variables().filter(|(_, info)| info.global.is_none()) {
        if let Some(value) = agent.slot_value(slot) {
            hasher.variable(table.scope(info.scope), &info.name, &value);
        }
    }
    hasher.run(agent, agent.block());
    hasher.finish()
}

impl Globals {
    /// Returns a hash of the values. See [`Agent::state_hash`].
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
    /// Identifies a scope by its SubTree node, since its key can contain a file path.
    #[inline]
    fn variable(&mut self, scope: &Scope, name: &str, value: &Value) {
        self.fact(VARIABLE, scope.node.unwrap_or(NO_NODE), |fact| {
            fact.text(name);
            match &value.0 {
                Repr::Number(number) => fact.add(number),
                Repr::Bool(flag) => fact.add(flag),
                _ => fact.add(value),
            }
        });
    }

    fn run(&mut self, agent: &Agent, block: &Block) {
        let tree = block.tree();
        if agent.has_unlisted() {
            for (_, scope) in tree.table().own_scopes() {
                agent
                    .unlisted_in(&scope.key)
                    .for_each(|(name, value)| self.variable(scope, name, value));
            }
        }
        for node in block.running() {
            if tree.only_routes(node) {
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
        for (node, instance, is_running) in block.subtrees() {
            self.fact(SUBTREE, node, |fact| {
                fact.add(&(&instance.name, is_running));
                fact.run(agent, &instance.block);
            });
        }
    }
}

// The tags below 32 are the tokens'.
const VARIABLE: u64 = 32;
const RUNNING: u64 = 33;
const NOTE: u64 = 34;
const WAITING: u64 = 35;
const SUBTREE: u64 = 36;
const STATE: u64 = 37;

const NO_NODE: u32 = u32::MAX;
