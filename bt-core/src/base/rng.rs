use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// An agent's seeded random number generator. A seed produces the same sequence on every platform
/// and in every release.
///
/// # Examples
/// ```
/// let (rng, twin) = (bt_core::Rng::new(7), bt_core::Rng::new(7));
/// let roll = rng.index(6);
/// assert!(roll < 6);
/// assert_eq!(twin.index(6), roll);
/// ```
// SplitMix64, written out because saves and replays depend on its exact sequence. It is atomic so
// that a condition can draw through a shared reference while the agent stays `Sync`.
#[derive(Debug, Default)]
pub struct Rng(AtomicU64);

impl Rng {
    /// Creates a generator from a seed.
    pub fn new(seed: u64) -> Self {
        Rng(AtomicU64::new(seed))
    }

    /// Returns the current state. A generator created with it as the seed continues the same
    /// sequence.
    pub fn state(&self) -> u64 {
        self.0.load(Relaxed)
    }

    /// Returns a uniform random `u64`.
    pub fn bits(&self) -> u64 {
        let state = self.state().wrapping_add(0x9e37_79b9_7f4a_7c15);
        self.0.store(state, Relaxed);
        let mixed = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// Returns a uniform random value in `[0, 1)`.
    pub fn unit(&self) -> f64 {
        (self.bits() >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// Returns a uniform random value between `from` and `to`.
    pub fn between(&self, from: f64, to: f64) -> f64 {
        let share = self.unit();
        // This form cannot overflow, and the clamp absorbs its rounding. Adding 0 removes the -0
        // that `min` and `max` return on some platforms.
        (from * (1.0 - share) + to * share).max(from.min(to)).min(from.max(to)) + 0.0
    }

    /// Returns a uniform random index in `0..count`, or 0 if `count` is 0.
    pub fn index(&self, count: usize) -> usize {
        ((u128::from(self.bits()) * count as u128) >> 64) as usize
    }

    /// Returns a uniform random value between `-reach` and `reach`. If `reach` is not positive,
    /// returns 0 and does not advance the generator.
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
