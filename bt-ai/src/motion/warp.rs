use std::ops::Range;

use bt_core::Vec3;

use crate::angles::{at_most, flat};

/// Motion warping: adjusts an animation's root motion during a time window, so that it ends at a
/// target.
///
/// # Examples
/// ```
/// use bt_ai::Warp;
/// use bt_core::Vec3;
///
/// let lunge = |time: f64| Vec3::new(time, 0.0, 0.0);
/// let target = Vec3::new(3.0, 0.0, 0.0);
/// let offset = Warp::new(0.0..1.0).with_reach(1.0).bend(0.0..1.0, lunge, Vec3::ZERO, target);
/// assert_eq!(offset, Vec3::new(2.0, 0.0, 0.0));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Warp {
    window: Range<f64>,
    reach: f64,
    most_speed: f64,
}

impl Warp {
    /// Creates a warp for a time window of an animation, in seconds.
    pub fn new(window: Range<f64>) -> Warp {
        Warp { window, reach: 0.0, most_speed: f64::INFINITY }
    }

    /// Makes the motion end this far short of the target, such as a sword's reach.
    pub fn with_reach(self, distance: f64) -> Warp {
        Warp { reach: distance, ..self }
    }

    /// Limits the correction to this distance per second, so that a fleeing target can escape.
    pub fn with_speed_limit(self, speed: f64) -> Warp {
        Warp { most_speed: speed, ..self }
    }

    /// Returns the offset to move by in the frame that spans the animation times `frame`.
    ///
    /// `root_motion` returns the animation's offset from its start at any time, in world axes.
    /// Outside the window, that motion is returned unchanged. The target may move between frames.
    pub fn bend(
        &self,
        frame: Range<f64>,
        root_motion: impl Fn(f64) -> Vec3,
        position: Vec3,
        target: Vec3,
    ) -> Vec3 {
        let unbent = |until| root_motion(until) - root_motion(frame.start);
        let (from, to) = (frame.start.max(self.window.start), frame.end.min(self.window.end));
        if from >= to {
            return unbent(frame.end);
        }
        let end = target - flat(target - position).normalize_or_zero() * self.reach;
        let miss = end - (position + unbent(self.window.end));
        let share = (to - from) / (self.window.end - from);
        unbent(frame.end) + at_most(miss * share, self.most_speed * (to - from))
    }
}
