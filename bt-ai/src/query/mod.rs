//! Environment queries: where to stand, or whom to pick.
//!
//! A query is a JSON file. Its generator makes items, its tests drop or score them, and one of the
//! best is picked. The RunQuery node runs one; so can any code with a [`QueryWorld`].

mod fields;
mod format;
mod model;
mod read;
mod run;
mod schema;
mod svg;

use std::sync::Arc;

use bt_core::names::quote;
use bt_core::{Diagnostic, Entity, Text, Value, Vec3};

pub use read::QueryLoader;
pub(crate) use run::place_of;
pub use schema::json_schema;

use crate::numbers::pick;
use crate::{Place, Scene, TagRegistry, Up};

/// A loaded query, to share among all who ask it.
#[derive(Clone, Debug)]
pub struct Query {
    name: Text,
    generator: model::Generator,
    /// The cheapest first.
    tests: Vec<model::Test>,
    top_share: model::Number,
    variables: Vec<Text>,
}

impl Query {
    /// Its `name`, or else its file's name up to the first dot.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The variables that it reads, sorted.
    pub fn variables(&self) -> impl Iterator<Item = &str> + Clone {
        self.variables.iter().map(|name| &**name)
    }

    /// Makes, filters and scores the items.
    ///
    /// # Errors
    /// If the querier or a variable is absent, a variable is of the wrong type, or there would be
    /// too many items. That no item passes is no error.
    pub fn run(&self, world: &dyn QueryWorld) -> Result<QueryRun, QueryError> {
        run::run(self, world)
    }

    /// Checks the tag that it names, if any, and spells that as the game does.
    pub(crate) fn resolve_tag(
        query: &mut Arc<Query>,
        tags: &TagRegistry,
    ) -> Result<(), Diagnostic> {
        if let model::Shape::Tagged(tag) = &query.generator.shape {
            let declared = tags.get(tag.name()).map_err(|error| {
                let message = format!(
                    "in the query {}: {}",
                    bt_core::names::quote(query.name()),
                    error.message()
                );
                Diagnostic::error(error.code(), message)
                    .with_optional_help(error.help().map(Into::into))
            })?;
            Arc::make_mut(query).generator.shape = model::Shape::Tagged(declared);
        }
        Ok(())
    }
}

/// What a run can ask of the game. All points are in the [game's axes](Scene::set_up_axis).
pub trait QueryWorld {
    /// Who stands where.
    fn scene(&self) -> &Scene;

    /// Who asks.
    fn querier(&self) -> Entity;

    /// The value of a variable that the query names.
    fn variable(&self, _name: &str) -> Option<Value> {
        None
    }

    /// The line-of-sight test, from feet to feet.
    fn is_clear(&self, _from: Vec3, _to: Vec3) -> bool {
        true
    }

    /// The places of one of the game's own contexts.
    fn context(&self, _name: &str) -> Vec<Place> {
        Vec::new()
    }

    /// What one of the game's own tests measures for an item. `None` drops the item.
    fn measure(&self, _test: &str, _item: &Item) -> Option<f64> {
        None
    }
}

/// A point or an entity that a query weighed.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    /// In the kit's axes.
    position: Vec3,
    up: Up,
    entity: Option<Entity>,
    score: Option<f64>,
    dropped_by: Option<Text>,
}

impl Item {
    /// Where it is, in the [game's axes](Scene::set_up_axis).
    pub fn position(&self) -> Vec3 {
        self.up.to_game(self.position)
    }

    /// Who it is, if the generator makes entities.
    pub fn entity(&self) -> Option<Entity> {
        self.entity
    }

    /// From 0 to 1, or `None` if a test dropped it.
    pub fn score(&self) -> Option<f64> {
        self.score
    }

    /// Names the test that dropped it, for people.
    pub fn dropped_by(&self) -> Option<&str> {
        self.dropped_by.as_deref()
    }
}

/// The outcome of one run.
#[derive(Clone, Debug)]
pub struct QueryRun {
    name: Text,
    items: Vec<Item>,
    top_share: f64,
    querier: Vec3,
    centers: Vec<Vec3>,
}

impl QueryRun {
    /// The query's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// All items: the best first, equals in the order made, and the dropped last.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// The items that passed every filter, the best first.
    pub fn kept(&self) -> &[Item] {
        &self.items[..self.items.partition_point(|item| item.score.is_some())]
    }

    /// The query's answer. `draw`, an even draw from 0 up to 1, picks among its top share.
    pub fn pick(&self, draw: f64) -> Option<&Item> {
        let top = self.top();
        top.get(pick(top.len(), draw))
    }

    fn top(&self) -> &[Item] {
        let kept = self.kept();
        let count = (kept.len() as f64 * self.top_share - 1e-9).ceil() as usize;
        &kept[..count.max(1).min(kept.len())]
    }

    /// A picture from above, with each item's score.
    pub fn to_svg(&self) -> String {
        let mut text = String::new();
        // Writing to a string cannot fail.
        _ = svg::draw(self, &mut text);
        text
    }
}

/// Why a query could not run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum QueryError {
    /// This variable is unset, or its entity is dead or gone; or the querier is. That is everyday
    /// life in a game, where the other errors are mistakes.
    #[error("{} is unset, dead or gone", quote(.name))]
    #[non_exhaustive]
    Absent {
        /// The variable, or `querier`.
        name: Text,
    },
    /// This variable stands for a number and holds none.
    #[error("{} must hold a number", quote(.name))]
    #[non_exhaustive]
    NotANumber {
        /// The variable.
        name: Text,
    },
    /// This variable is a context and holds no entity, vector or list of those.
    #[error("{} must hold an entity, a vector or a list of those", quote(.name))]
    #[non_exhaustive]
    NotAPlace {
        /// The variable.
        name: Text,
    },
    /// The generator would make more than 10,000 points.
    #[error("it would make more than the limit of {} points", model::MAX_ITEMS)]
    #[non_exhaustive]
    TooManyItems,
}
