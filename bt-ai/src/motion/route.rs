//! Following a path to a goal that may move.

use bt_core::Vec3;
use serde::{Deserialize, Serialize};

use crate::angles::flat;
use crate::{Body, Navigation};

/// The corners still to pass, the next one last.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Route {
    corners: Vec<Vec3>,
    /// Where the goal was when the path was found.
    goal: Vec3,
    /// Whether the next corner could be reached in a straight line at the last check.
    was_in_view: bool,
}

/// The path is recomputed when the goal moves by more than this fraction of its distance.
const STRAY: f64 = 0.2;

impl Route {
    pub fn clear(&mut self) {
        self.corners.clear();
    }

    /// Returns the next waypoint and whether it is the last, or `None` if no path leads any closer.
    pub fn next(&mut self, nav: &dyn Navigation, body: &Body, goal: Vec3) -> Option<(Vec3, bool)> {
        let here = body.position;
        if nav.is_straight(here, goal) {
            self.clear();
            return Some((goal, true));
        }
        self.pass_corners(nav, body);
        if self.is_stale(nav, here, goal) {
            let mut corners = nav.find_path(here, goal)?;
            corners.reverse();
            *self = Route { corners, goal, was_in_view: false };
            self.pass_corners(nav, body);
        }
        let (next, is_last) = (*self.corners.last()?, self.corners.len() == 1);
        let is_at_dead_end = is_last && flat(next - here).length() < body.radius * 0.01;
        (!is_at_dead_end).then_some((next, is_last))
    }

    fn pass_corners(&mut self, nav: &dyn Navigation, body: &Body) {
        while let [.., after, next] = self.corners[..]
            && (flat(next - body.position).length() <= body.radius * 0.25
                || nav.is_straight(body.position, after))
        {
            self.corners.pop();
            self.was_in_view = false;
        }
    }

    fn is_stale(&mut self, nav: &dyn Navigation, here: Vec3, goal: Vec3) -> bool {
        let Some(next) = self.corners.last() else { return true };
        let is_in_view = nav.is_straight(here, *next);
        let was_pushed_off = self.was_in_view && !is_in_view;
        self.was_in_view = is_in_view;
        was_pushed_off || goal.distance(self.goal) > here.distance(goal) * STRAY
    }
}
