//! Reads query files.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use bt_core::diagnostic::Source;
use bt_core::json::{Json, Members, Reader};
use bt_core::{Diagnostic, Diagnostics, Limits, Text};

use super::Query;
use super::fields::{FieldReader, Fields};
use super::format::{GENERATORS, TESTS, TOP_SHARE, VERSION};
use super::model::{Generator, MAX_ITEMS, Measure, Number, Shape, Test, grid_steps};
use crate::TagRegistry;

const KEYS: &[&str] =
    &["$schema", "version", "name", "description", "generator", "tests", TOP_SHARE.name];

/// Loads queries, and checks them against the names of the game's contexts and tests.
#[derive(Clone, Debug, Default)]
pub struct QueryLoader {
    pub(super) contexts: BTreeSet<Text>,
    pub(super) tests: BTreeSet<Text>,
}

impl QueryLoader {
    /// Creates a loader with no game-defined contexts or tests.
    pub fn new() -> QueryLoader {
        QueryLoader::default()
    }

    /// Declares a context that [`QueryWorld::context`](super::QueryWorld::context) provides, so
    /// that queries can use it.
    pub fn declare_context(&mut self, name: &str) {
        self.contexts.insert(name.into());
    }

    /// Declares a Custom test that [`QueryWorld::measure`](super::QueryWorld::measure) provides, so
    /// that queries can use it.
    pub fn declare_test(&mut self, name: &str) {
        self.tests.insert(name.into());
    }

    /// Loads a query from a file.
    ///
    /// # Errors
    /// Returns every problem found if the file cannot be read or has an error.
    pub fn load_file(&self, path: impl AsRef<Path>) -> Result<Query, Diagnostics> {
        self.load(&Source::read(path.as_ref(), &Limits::default())?)
    }

    /// Loads a query from JSON text. `file_name` is used in diagnostics, and provides the query's
    /// default name.
    ///
    /// # Errors
    /// Returns every problem found if the text has an error.
    pub fn load_str(&self, file_name: &str, text: &str) -> Result<Query, Diagnostics> {
        self.load(&Source::new(file_name, text))
    }

    fn load(&self, source: &Arc<Source>) -> Result<Query, Diagnostics> {
        let (limits, mut problems) = (Limits::default(), Diagnostics::new());
        let query = Json::parse(source, &limits, &mut problems).and_then(|json| {
            let reader = Reader::new(source, &limits, &mut problems);
            FieldReader { reader, loader: self, variables: BTreeSet::new() }.query(&json)
        });
        problems.sort();
        query.filter(|_| !problems.has_errors()).ok_or(problems)
    }
}

impl FieldReader<'_> {
    fn query(mut self, json: &Json) -> Option<Query> {
        self.reader.check_version(json, VERSION)?;
        let members = self.reader.members(json, "a query", KEYS)?;
        let name = self.name(&members);
        members.get("description").map(|json| self.reader.text(json, "`description`"));
        let generator = match members.get("generator") {
            Some(generator) => self.generator(generator),
            None => self.missing(json, "a query", "generator"),
        };
        let listed = members.get("tests").and_then(|tests| self.reader.list(tests, "`tests`"));
        let listed = listed.unwrap_or_default().iter().enumerate();
        let mut tests: Vec<_> = listed.filter_map(|(index, json)| self.test(index, json)).collect();
        tests.sort_by_key(|test| test.measure.cost());
        let fields = Fields { owner: "a query", json, members, known: &[TOP_SHARE] };
        let top_share = self.number(&fields, TOP_SHARE.name)?;
        let variables = self.variables.into_iter().collect();
        Some(Query { name, generator: generator?, tests, top_share, variables })
    }

    fn name(&mut self, members: &Members) -> Text {
        let file = self.reader.source().name().rsplit(['/', '\\']).next().unwrap_or_default();
        let stated = members.get("name").and_then(|json| self.reader.text(json, "`name`"));
        stated.or(file.split('.').next()).unwrap_or_default().into()
    }

    fn generator(&mut self, json: &Json) -> Option<Generator> {
        let fields = self.part(json, "a generator", GENERATORS)?;
        let (around, radius) = (self.context(&fields, "around"), self.number(&fields, "radius"));
        let shape = match fields.owner {
            "Ring" => Shape::Ring { count: self.number(&fields, "count")? },
            "Grid" => Shape::Grid { spacing: self.number(&fields, "spacing")? },
            "Points" => self.points(&fields)?,
            _ => Shape::Entities { attitudes: self.attitudes(&fields)? },
        };
        if let (Some(Number::Literal(radius)), Shape::Grid { spacing: Number::Literal(spacing) }) =
            (&radius, &shape)
            && grid_steps(*radius, *spacing).is_none()
        {
            let message = format!("the grid has more than the limit of {MAX_ITEMS} points");
            return self.fail(
                json,
                "too-many-items",
                message,
                "raise `spacing`, or lower `radius`",
            );
        }
        Some(Generator { around: around?, radius: radius?, shape })
    }

    fn points(&mut self, fields: &Fields) -> Option<Shape> {
        match (fields.members.get("points"), fields.members.get("tag")) {
            (Some(_), None) => self.context(fields, "points").map(Shape::Listed),
            (None, Some(json)) => {
                let tag = TagRegistry::new().declare(self.reader.text(json, "`tag`")?);
                tag.map_err(|error| self.reader.report(json.span, error)).ok().map(Shape::Tagged)
            }
            (None, None) if fields.has_stray_key() => None,
            _ => {
                let (message, help) =
                    ("Points needs either `points` or `tag`", r#"as in "tag": "Cover""#);
                self.fail(fields.json, "missing-field", message, help)
            }
        }
    }

    fn test(&mut self, index: usize, json: &Json) -> Option<Test> {
        let fields = self.part(json, "a test", TESTS)?;
        let measure = self.measure(&fields);
        let [mut min, max, ideal, weight] =
            ["min", "max", "ideal", "weight"].map(|name| self.number(&fields, name));
        let states = |name| fields.members.get(name).is_some();
        let is_yes_or_no = fields.known.iter().any(|field| field.name == "expect");
        if states("ideal") && !states("weight") {
            let message = "`ideal` has no effect without a `weight`";
            self.fail(json, "no-effect", message, r#"add "weight": 1"#)?
        } else if is_yes_or_no && !states("weight") {
            min = Some(Number::Literal(1.0));
        } else if !["min", "max", "weight"].into_iter().any(states) && !fields.has_stray_key() {
            let message = format!("this {} test neither filters nor scores", fields.owner);
            self.fail(json, "no-effect", message, "add a `min`, a `max` or a `weight`")?
        }
        if let (Some(Number::Literal(min)), Some(Number::Literal(max))) = (&min, &max)
            && min > max
        {
            let message = format!("`min` ({min}) is above `max` ({max}), so no item can pass");
            self.fail(json, "out-of-range", message, "swap them")?
        }
        let label = format!("test {} ({})", index + 1, fields.owner).into();
        Some(Test { label, measure: measure?, min, max, ideal, weight })
    }

    fn measure(&mut self, fields: &Fields) -> Option<Measure> {
        let (from, expect) = (self.context(fields, "from"), self.boolean(fields, "expect"));
        Some(match fields.owner {
            "Distance" => Measure::Distance(from?),
            "Reachable" => Measure::Reachable(from?, expect?),
            "PathLength" => Measure::PathLength(from?),
            "LineOfSight" => Measure::LineOfSight(from?, expect?),
            "Dot" => {
                let [a, b] = ["lineA", "lineB"].map(|name| self.line(fields, name));
                Measure::Dot(a?, b?)
            }
            _ => Measure::Game(self.game_test(fields)?),
        })
    }

    pub(super) fn fail<T>(
        &mut self,
        json: &Json,
        code: &'static str,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Option<T> {
        self.reader.report(json.span, Diagnostic::error(code, message).with_help(help));
        None
    }
}
