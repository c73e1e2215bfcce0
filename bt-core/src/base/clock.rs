//! An agent's time.

/// Seconds in 64.64 fixed point. A float would round each step and drift over a long game.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    serde::Serialize,
    serde::Deserialize,
)]
pub(crate) struct Clock {
    // Two words, since a `u128` would align the whole agent to 16 bytes.
    seconds: u64,
    fraction: u64,
}

const ONE_SECOND: f64 = (1_u128 << 64) as f64;

/// A timer fires this many seconds early, so that ten steps of 0.1 s count as one second.
pub(crate) const TIMER_SLACK: f64 = 1e-6;

/// The maximum step in seconds, about 31 years. Up to there a float has the microsecond precision
/// that timers need.
pub(crate) const MAX_STEP: f64 = 1e9;

/// The seconds in a unit of [`Clock::to_coarse`].
pub(crate) const COARSE_UNIT: f64 = 1.0 / (1 << 24) as f64;

impl Clock {
    /// Returns `None` unless `seconds` is from 0 to [`MAX_STEP`].
    #[inline]
    pub fn from_seconds(seconds: f64) -> Option<Clock> {
        // Fast path for a typical frame: this conversion is one instruction, and exact from 2^-11
        // up.
        if (0.0005..1.0).contains(&seconds) {
            return Some(Clock {
                seconds: 0,
                fraction: ((seconds * (ONE_SECOND / 2.0)) as i64 as u64) << 1,
            });
        }
        let whole = seconds as u64;
        let fraction = ((seconds - whole as f64) * ONE_SECOND) as u64;
        (0.0..=MAX_STEP).contains(&seconds).then_some(Clock { seconds: whole, fraction })
    }

    #[inline]
    pub fn to_seconds(self) -> f64 {
        // Converting a signed integer is one instruction, and an unsigned one is seven.
        let seconds = i64::try_from(self.seconds).unwrap_or_else(|_| {
            std::hint::cold_path();
            i64::MAX
        });
        seconds as f64 + self.fraction as f64 / ONE_SECOND
    }

    #[inline]
    pub fn plus(self, other: Clock) -> Clock {
        let (fraction, carry) = self.fraction.overflowing_add(other.fraction);
        let (seconds, overflows) = self.seconds.carrying_add(other.seconds, carry);
        if overflows { Clock::last() } else { Clock { seconds, fraction } }
    }

    /// Not inlined, so that the overflow check compiles to a branch instead of conditional moves.
    #[cold]
    #[inline(never)]
    fn last() -> Clock {
        std::hint::black_box(Clock::from_bits(u128::MAX))
    }

    /// Returns the time in units of [`COARSE_UNIT`], rounded down. Faster than
    /// [`Clock::to_seconds`].
    #[inline]
    pub fn to_coarse(self) -> i64 {
        if self.seconds >> 39 == 0 {
            (self.seconds << 24 | self.fraction >> 40) as i64
        } else {
            i64::MAX
        }
    }

    /// Returns the seconds and the fraction.
    pub fn to_words(self) -> (u64, u64) {
        (self.seconds, self.fraction)
    }

    #[inline]
    pub fn minus(self, earlier: Clock) -> Clock {
        Clock::from_bits(self.to_bits().saturating_sub(earlier.to_bits()))
    }

    #[inline]
    fn to_bits(self) -> u128 {
        u128::from(self.seconds) << 64 | u128::from(self.fraction)
    }

    #[inline]
    fn from_bits(bits: u128) -> Clock {
        Clock { seconds: (bits >> 64) as u64, fraction: bits as u64 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_add_up_exactly_after_a_month() {
        let month = 30.0 * 24.0 * 3600.0;
        let frame = Clock::from_seconds(1.0 / 60.0).unwrap();
        let end =
            (0..216_000).fold(Clock::from_seconds(month).unwrap(), |clock, _| clock.plus(frame));
        assert!((end.to_seconds() - month - 3600.0).abs() < 1e-9);
    }

    #[test]
    fn a_step_keeps_every_bit_of_its_seconds() {
        for seconds in
            [0.0003, 0.0005, 0.0005_f64.next_up(), 1.0 / 60.0, 0.1, 1.0_f64.next_down(), 1.0, 2.5]
        {
            assert_eq!(Clock::from_seconds(seconds).unwrap().to_seconds(), seconds);
        }
    }

    #[test]
    fn only_finite_forward_steps_are_time() {
        for bad in [-0.001, f64::NAN, f64::INFINITY, MAX_STEP.next_up()] {
            assert_eq!(Clock::from_seconds(bad), None);
        }
    }
}
