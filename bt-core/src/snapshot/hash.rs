//! A hash of an agent's state that is the same in every process and on every platform.

use serde::Serialize;

use crate::data::{Sink, Token, walk};
use crate::engine::Block;
use crate::variables::Slot;
use crate::{Agent, Globals, Rng};

impl Agent {
    /// A hash of all that decides what it does next, to tell when two machines have drifted apart.
    ///
    /// It is equal across processes and platforms, for agents of one tree. It leaves out the
    /// globals, which have their own, and what is inside a game's object or a `Transient`. Hash maps
    /// in a node's state may be in any order, but a `HashSet` changes it from run to run.
    pub fn state_hash(&self) -> u64 {
        self.state_hash_at(self.mind.clock)
    }

    pub(crate) fn state_hash_at(&self, clock: crate::clock::Clock) -> u64 {
        let (mut hasher, mind) = (StateHasher::default(), &self.mind);
        let status = mind.status.map_or(0, |status| status as u64 + 1);
        let flags = status | (mind.phase as u64) << 8 | u64::from(mind.runs_once) << 16;
        let (seconds, fraction) = clock.to_words();
        for word in [seconds, fraction, mind.rng.state(), mind.entity.to_bits(), flags] {
            hasher.word(word);
        }
        for (info, slot) in self.tree().0.variables.list.iter().zip(self.block.slots()) {
            if info.global.is_none() {
                hasher.slot(slot);
            }
        }
        if let Some(rare) = &mind.rare {
            for variable in rare.unlisted.in_order().filter(|one| !matches!(one.slot, Slot::Unset))
            {
                hasher.add(&(&variable.scope, &variable.name));
                hasher.slot(&variable.slot);
            }
            rare.inbox.iter().for_each(|event| hasher.add(event));
            if rare.refused > 0 {
                hasher.word(rare.refused);
            }
        }
        hasher.block(&self.block);
        hasher.finish()
    }
}

impl Globals {
    /// A hash of their values. See [`Agent::state_hash`].
    pub fn state_hash(&self) -> u64 {
        let mut hasher = StateHasher::default();
        hasher.add(&*self.values());
        hasher.finish()
    }
}

#[derive(Default)]
pub(crate) struct StateHasher {
    state: u64,
    /// The state outside each map entry that is open.
    outer: Vec<u64>,
}

impl StateHasher {
    #[inline]
    pub fn word(&mut self, word: u64) {
        // Each step can be undone, so two inputs that differ in one word never collide.
        let mixed = (self.state ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
        self.state = mixed.wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(29);
    }

    #[inline]
    pub fn add(&mut self, value: &impl Serialize) {
        // What cannot be written cannot be compared either.
        _ = walk(value, self);
    }

    pub fn finish(&self) -> u64 {
        Rng::new(self.state).bits()
    }

    #[inline]
    fn tagged(&mut self, tag: u64, word: u64) {
        self.word(tag);
        self.word(word);
    }

    #[inline]
    fn slot(&mut self, slot: &Slot) {
        match slot {
            Slot::Unset => self.word(UNSET),
            Slot::Number(number) => self.add(number),
            Slot::Bool(flag) => self.add(flag),
            _ => slot.with(|value| value.into_iter().for_each(|value| self.add(value))),
        }
    }

    fn block(&mut self, block: &Block) {
        for node in block.running() {
            self.tagged(RUNNING, node.into());
            block.notes(node).for_each(|observer| self.tagged(NOTE, observer.into()));
        }
        block.waiting().for_each(|node| self.tagged(WAITING, node.into()));
        block.own_states().for_each(|(_, state)| state.hash(self));
        for (node, instance, _) in block.picks() {
            self.tagged(PICKED, node.into());
            self.add(&instance.name);
            self.block(&instance.block);
        }
        self.word(BLOCK_END);
    }
}

// The tags below 32 are the tokens'.
const UNSET: u64 = 32;
const RUNNING: u64 = 33;
const NOTE: u64 = 34;
const WAITING: u64 = 35;
const PICKED: u64 = 36;
const BLOCK_END: u64 = 37;

impl Sink for StateHasher {
    const SKIPS_FAILURES: bool = true;

    #[inline(always)]
    fn put(&mut self, token: Token<&str>) {
        match token {
            Token::Null => self.word(0),
            Token::Some => self.word(1),
            Token::Bool(flag) => self.word(2 + u64::from(flag)),
            Token::Transient(is_held) => self.word(4 + u64::from(is_held)),
            Token::List => self.word(6),
            Token::Map => self.word(7),
            Token::End => self.word(8),
            Token::Int(number) => self.tagged(9, number as u64),
            Token::Uint(number) => self.tagged(10, number),
            Token::Entity(bits) => self.tagged(11, bits),
            Token::Int128(number) => self.wide(number as u128),
            Token::Uint128(number) => self.wide(number),
            Token::Float(number) => self.float(number.0),
            Token::Float32(number) => self.float(number.0.into()),
            Token::Text(text) => self.text(text),
        }
    }

    fn open_entry(&mut self) {
        self.outer.push(std::mem::take(&mut self.state));
    }

    /// Entries are summed, so that their order does not count.
    fn close_entry(&mut self) {
        self.state = self.outer.pop().unwrap_or_default().wrapping_add(self.finish());
    }
}

impl StateHasher {
    fn wide(&mut self, number: u128) {
        self.tagged(12, number as u64);
        self.word((number >> 64) as u64);
    }

    /// Processors differ in the bits of the NaN that they make.
    #[inline]
    fn float(&mut self, number: f64) {
        self.tagged(13, if number.is_nan() { u64::MAX } else { number.to_bits() });
    }

    #[inline]
    fn text(&mut self, text: &str) {
        self.word(14 | (text.len() as u64) << 8);
        let (words, rest) = text.as_bytes().as_chunks();
        words.iter().for_each(|word| self.word(u64::from_le_bytes(*word)));
        self.word(rest.iter().fold(0, |word, byte| word << 8 | u64::from(*byte)));
    }
}
