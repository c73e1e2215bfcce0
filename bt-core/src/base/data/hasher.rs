//! A hash of serde data that is the same on every platform. Stored fingerprints depend on it.

use serde::Serialize;

use super::{Sink, Token, walk};
use crate::Rng;

#[derive(Default)]
pub(crate) struct StateHasher {
    state: u64,
    /// The saved state for each map entry that is being hashed.
    outer: Vec<u64>,
}

impl StateHasher {
    #[inline]
    pub fn word(&mut self, word: u64) {
        // Each step is invertible, so two inputs that differ in one word never collide.
        let mixed = (self.state ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
        self.state = mixed.wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(29);
    }

    #[inline]
    pub fn add(&mut self, value: &impl Serialize) {
        // A value that cannot be serialized is left out of the hash.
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

    /// Hashes one fact about a node. Facts are summed, so their order does not matter.
    #[inline]
    pub fn fact(&mut self, tag: u64, node: u32, describe: impl FnOnce(&mut StateHasher)) {
        let before = std::mem::take(&mut self.state);
        self.word(tag | u64::from(node) << 8);
        describe(self);
        self.state = before.wrapping_add(self.finish());
    }

    fn wide(&mut self, number: u128) {
        self.tagged(12, number as u64);
        self.word((number >> 64) as u64);
    }

    /// All NaNs hash alike, since processors produce different NaN bits.
    #[inline]
    fn float(&mut self, number: f64) {
        self.tagged(13, if number.is_nan() { u64::MAX } else { number.to_bits() });
    }

    #[inline]
    pub fn text(&mut self, text: &str) {
        self.word(14 | (text.len() as u64) << 8);
        let (words, rest) = text.as_bytes().as_chunks();
        words.iter().for_each(|word| self.word(u64::from_le_bytes(*word)));
        self.word(rest.iter().fold(0, |word, byte| word << 8 | u64::from(*byte)));
    }
}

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

    /// Entries are summed, so their order does not matter.
    fn close_entry(&mut self) {
        self.state = self.outer.pop().unwrap_or_default().wrapping_add(self.finish());
    }
}
