use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// An agent's seeded generator. The same seed gives the same draws on every platform and in every release.
// SplitMix64, written out because saves and replays depend on its exact sequence. It is atomic so
// that a condition can draw through a shared reference while the agent stays `Sync`.
#[derive(Debug, Default)]
pub struct Rng(AtomicU64);

impl Rng {
    /// A generator with this seed.
    pub fn new(seed: u64) -> Self {
        Rng(AtomicU64::new(seed))
    }

    /// The seed of a generator that would go on as this one will.
    pub fn state(&self) -> u64 {
        self.0.load(Relaxed)
    }

    /// 64 even bits.
    pub fn bits(&self) -> u64 {
        let state = self.state().wrapping_add(0x9e37_79b9_7f4a_7c15);
        self.0.store(state, Relaxed);
        let mixed = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// An even draw from 0 up to, and never, 1.
    pub fn unit(&self) -> f64 {
        (self.bits() >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// An even draw between `from` and `to`.
    pub fn between(&self, from: f64, to: f64) -> f64 {
        let share = self.unit();
        // This form cannot overflow, and the bounds absorb its rounding. Adding 0 turns into 0 the
        // -0 that `min` and `max` give on some platforms.
        (from * (1.0 - share) + to * share).max(from.min(to)).min(from.max(to)) + 0.0
    }

    /// An even draw from `0..count`, or 0 if that is empty.
    pub fn index(&self, count: usize) -> usize {
        ((u128::from(self.bits()) * count as u128) >> 64) as usize
    }

    /// An even draw from `reach` either side of 0. With no reach it draws nothing.
    pub fn deviation(&self, reach: f64) -> f64 {
        if reach > 0.0 { self.between(-reach, reach) } else { 0.0 }
    }
}

impl Clone for Rng {
    fn clone(&self) -> Self {
        Rng::new(self.state())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sequence_is_splitmix64() {
        let rng = Rng::new(0);
        assert_eq!([rng.bits(), rng.bits()], [0xe220_a839_7b1d_cdaf, 0x6e78_9e6a_a1b9_65f4]);
    }
}
