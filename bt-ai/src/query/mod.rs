//! Environment queries, which choose a position or a target.
//!
//! A query is a JSON file. Its generator creates items, its tests filter and score them, and one of
//! the best items is picked. Run a query with the RunQuery node, or from code with a
//! [`QueryWorld`].
//!
//! # Examples
//! ```
//! use bt_ai::query::{QueryLoader, QueryWorld};
//! use bt_ai::{Body, Scene, Team};
//! use bt_core::{Entity, Vec3};
//!
//! struct World(Scene);
//!
//! impl QueryWorld for World {
//!     fn scene(&self) -> &Scene { &self.0 }
//!     fn querier(&self) -> Entity { Entity::from_bits(1) }
//! }
//!
//! // The point on a circle that is most directly ahead.
//! let query = QueryLoader::new().load_str("ahead.query.json", r#"{
//!     "generator": { "type": "Ring", "radius": 3 },
//!     "tests": [{ "type": "Dot", "weight": 1 }]
//! }"#)?;
//!
//! let mut world = World(Scene::new());
//! world.0.update(0.1, [(Entity::from_bits(1), Body::new(Vec3::ZERO, Team(1)))]);
//! let run = query.run(&world)?;
//! assert_eq!(run.pick(0.0).unwrap().position(), Vec3::new(3.0, 0.0, 0.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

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

/// A loaded query, which any number of agents can share. See [the module](self) for an example.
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
    /// Returns the query's `name`, or else its file name up to the first dot.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns the names of the variables that the query reads, sorted.
    pub fn variables(&self) -> impl Iterator<Item = &str> + Clone {
        self.variables.iter().map(|name| &**name)
    }

    /// Generates, filters and scores the items.
    ///
    /// # Errors
    /// Returns an error if the querier or a variable is absent, a variable has the wrong type, or
    /// there would be too many items. It is not an error if no item passes.
    pub fn run(&self, world: &dyn QueryWorld) -> Result<QueryRun, QueryError> {
        run::run(self, world)
    }

    /// Checks the query's tag, if it has one, and replaces it with the declared spelling.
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

/// A query's access to the game. All points are in the [game's axes](Scene::set_up_axis).
pub trait QueryWorld {
    /// Returns the scene.
    fn scene(&self) -> &Scene;

    /// Returns the entity that runs the query.
    fn querier(&self) -> Entity;

    /// Returns the value of a variable that the query reads.
    fn variable(&self, _name: &str) -> Option<Value> {
        None
    }

    /// Returns `true` if there is a line of sight between two points at foot level.
    fn is_clear(&self, _from: Vec3, _to: Vec3) -> bool {
        true
    }

    /// Returns the places of a context that the game defines.
    fn context(&self, _name: &str) -> Vec<Place> {
        Vec::new()
    }

    /// Returns an item's value for a Custom test, or `None` to drop the item.
    fn measure(&self, _test: &str, _item: &Item) -> Option<f64> {
        None
    }
}

/// A point or an entity that a query evaluated.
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
    /// Returns the position, in the [game's axes](Scene::set_up_axis).
    pub fn position(&self) -> Vec3 {
        self.up.to_game(self.position)
    }

    /// Returns the entity, if the item is one.
    pub fn entity(&self) -> Option<Entity> {
        self.entity
    }

    /// Returns the score, from 0 to 1, or `None` if a test dropped the item.
    pub fn score(&self) -> Option<f64> {
        self.score
    }

    /// Returns a display label for the test that dropped the item.
    pub fn dropped_by(&self) -> Option<&str> {
        self.dropped_by.as_deref()
    }
}

/// The result of running a query.
#[derive(Clone, Debug)]
pub struct QueryRun {
    name: Text,
    items: Vec<Item>,
    top_share: f64,
    querier: Vec3,
    centers: Vec<Vec3>,
}

impl QueryRun {
    /// Returns the query's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns all the items, best first and dropped items last. Items with equal scores are in the
    /// order in which they were generated.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// Returns the items that passed every filter, best first.
    pub fn kept(&self) -> &[Item] {
        &self.items[..self.items.partition_point(|item| item.score.is_some())]
    }

    /// Picks one of the best items, or returns `None` if no item passed. `draw` is a uniform random
    /// value in `[0, 1)` that selects among the query's `topShare`.
    pub fn pick(&self, draw: f64) -> Option<&Item> {
        let top = self.top();
        top.get(pick(top.len(), draw))
    }

    fn top(&self) -> &[Item] {
        let kept = self.kept();
        let count = (kept.len() as f64 * self.top_share - 1e-9).ceil() as usize;
        &kept[..count.max(1).min(kept.len())]
    }

    /// Returns a top-down SVG image of the items and their scores.
    pub fn to_svg(&self) -> String {
        let mut text = String::new();
        // Writing to a string cannot fail.
        _ = svg::draw(self, &mut text);
        text
    }
}

/// The error returned by [`Query::run`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum QueryError {
    /// A variable is unset, or its entity or the querier is dead or despawned. This is normal
    /// during a game, while the other errors indicate a mistake.
    #[error("{} is unset, dead or gone", quote(.name))]
    #[non_exhaustive]
    Absent {
        /// The variable, or `querier`.
        name: Text,
    },
    /// A variable that is used as a number holds something else.
    #[error("{} must hold a number", quote(.name))]
    #[non_exhaustive]
    NotANumber {
        /// The variable.
        name: Text,
    },
    /// A variable that is used as a context is not an entity, a vector or a list of those.
    #[error("{} must hold an entity, a vector or a list of those", quote(.name))]
    #[non_exhaustive]
    NotAPlace {
        /// The variable.
        name: Text,
    },
    /// The generator would create more than 10,000 points.
    #[error("it would make more than the limit of {} points", model::MAX_ITEMS)]
    #[non_exhaustive]
    TooManyItems,
}
