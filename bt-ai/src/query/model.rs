//! A query as it is held after loading.

use bt_core::Text;

use crate::{Attitudes, Tag};

/// The maximum number of items in one run.
pub(super) const MAX_ITEMS: usize = 10_000;

#[derive(Clone, Debug)]
pub(super) enum Number {
    Literal(f64),
    Variable { name: Text, default: Option<f64>, min: f64, max: f64 },
}

/// The source of the places that a generator or a test works from.
#[derive(Clone, Debug)]
pub(super) enum Context {
    Querier,
    Variable(Text),
    Game(Text),
}

#[derive(Clone, Debug)]
pub(super) struct Generator {
    pub around: Context,
    pub radius: Number,
    pub shape: Shape,
}

#[derive(Clone, Debug)]
pub(super) enum Shape {
    Ring { count: Number },
    Grid { spacing: Number },
    Entities { attitudes: Attitudes },
    Listed(Context),
    Tagged(Tag),
}

#[derive(Clone, Debug)]
pub(super) struct Test {
    /// Its label in a drawing.
    pub label: Text,
    pub measure: Measure,
    pub min: Option<Number>,
    pub max: Option<Number>,
    pub ideal: Option<Number>,
    pub weight: Option<Number>,
}

/// A boolean test has the value 1 for the expected result, and 0 otherwise.
#[derive(Clone, Debug)]
pub(super) enum Measure {
    Distance(Context),
    Dot(Line, Line),
    Reachable(Context, bool),
    PathLength(Context),
    LineOfSight(Context, bool),
    Game(Text),
}

/// An end without a context is the item.
#[derive(Clone, Debug)]
pub(super) enum Line {
    Between(Option<Context>, Option<Context>),
    Facing(Option<Context>),
}

impl Measure {
    /// Cheap tests run first, so that expensive ones skip the items already dropped.
    pub fn cost(&self) -> u8 {
        match self {
            Measure::Distance(_) | Measure::Dot(..) => 0,
            Measure::Reachable(..) => 1,
            Measure::LineOfSight(..) | Measure::Game(_) => 2,
            Measure::PathLength(_) => 3,
        }
    }
}

/// Returns the number of points on each side of a grid's center, or `None` if there would be too
/// many.
pub(super) fn grid_steps(radius: f64, spacing: f64) -> Option<i32> {
    let steps = (radius / spacing + 1e-9).floor();
    ((2.0 * steps + 1.0).powi(2) <= MAX_ITEMS as f64).then_some(steps as i32)
}
