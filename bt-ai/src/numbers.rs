//! Rules for numbers that several systems share.

/// As in trees, a timer fires this many seconds early, so that ten ticks of 0.1 count as one
/// second.
pub(crate) const TIMER_SLACK: f64 = 1e-6;

/// Maps a uniform random value in `[0, 1)` to an index in `0..count`.
pub(crate) fn pick(count: usize, draw: f64) -> usize {
    ((draw * count as f64) as usize).min(count.saturating_sub(1))
}

/// Returns the nearest finite number, since JSON cannot store any other. NaN becomes 0.
pub(crate) fn savable(number: f64) -> f64 {
    if number.is_nan() { 0.0 } else { number.clamp(f64::MIN, f64::MAX) }
}
