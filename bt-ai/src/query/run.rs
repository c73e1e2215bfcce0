//! Generates a query's items, then filters and scores them.

use bt_core::{Entity, Value, Vec2, Vec3};

use super::model::{Context, Generator, Line, MAX_ITEMS, Measure, Number, Shape, Test, grid_steps};
use super::{Item, Query, QueryError, QueryRun, QueryWorld};
use crate::angles::{direction, flat};
use crate::{Place, Up};

/// Lets a point generated at radius 3 pass a `max` of 3 despite rounding.
const SLACK: f64 = 1e-9;

type Outcome<T> = Result<T, QueryError>;

pub(super) fn run(query: &Query, world: &dyn QueryWorld) -> Outcome<QueryRun> {
    let runner = Runner { world, up: world.scene().up_axis() };
    let querier = runner.places(&Context::Querier)?[0].position;
    let centers = runner.places(&query.generator.around)?;
    let mut items = runner.generate(&query.generator, &centers)?;
    let measured = query.tests.iter().map(|test| runner.filter(test, &mut items));
    let measured = measured.collect::<Outcome<Vec<_>>>()?;

    // Only once all filters have run, so that the order of the tests changes no score.
    let mut total = 0.0;
    for (test, measures) in query.tests.iter().zip(measured) {
        let weight = runner.optional(&test.weight)?.unwrap_or(0.0);
        score(&mut items, &measures, weight, runner.optional(&test.ideal)?);
        total += weight.abs();
    }
    for item in &mut items {
        item.score = item.score.map(|sum| if total > 0.0 { sum / total } else { 1.0 });
    }
    items.sort_by(|a, b| b.score.unwrap_or(-1.0).total_cmp(&a.score.unwrap_or(-1.0)));
    Ok(QueryRun {
        name: query.name.clone(),
        items,
        top_share: runner.number(&query.top_share)?,
        querier,
        centers: centers.iter().map(|center| center.position).collect(),
    })
}

/// Normalizes the kept items' values to the range 0 to 1, and adds them to the scores, times the
/// weight.
fn score(items: &mut [Item], measures: &[f64], weight: f64, ideal: Option<f64>) {
    // Halved, so that no difference overflows.
    let merit = |measure: f64| {
        weight.signum() * ideal.map_or(measure, |ideal| -(measure / 2.0 - ideal / 2.0).abs()) / 2.0
    };
    let kept = items.iter().zip(measures).filter(|(item, _)| item.score.is_some());
    let merits = kept.map(|(_, measure)| merit(*measure));
    let (worst, best) = merits.fold((f64::MAX, f64::MIN), |(a, b), it| (a.min(it), b.max(it)));
    // Points on a ring differ in their distance from its center by rounding, which must not decide.
    let differ = best - worst > 1e-9 * best.abs().max(worst.abs()).max(1.0);
    for (item, measure) in items.iter_mut().zip(measures) {
        let share = if differ { (merit(*measure) - worst) / (best - worst) } else { 1.0 };
        item.score = item.score.map(|sum| sum + weight.abs() * share);
    }
}

struct Runner<'a> {
    world: &'a dyn QueryWorld,
    up: Up,
}

impl Runner<'_> {
    fn number(&self, number: &Number) -> Outcome<f64> {
        let (name, default, min, max) = match number {
            Number::Literal(literal) => return Ok(*literal),
            Number::Variable { name, default, min, max } => (name, default, *min, *max),
        };
        let Some(value) = self.world.variable(name).filter(|value| !value.is_null()) else {
            return default.ok_or_else(|| QueryError::Absent { name: name.clone() });
        };
        let number = value.to::<f64>().filter(|number| number.is_finite());
        Ok(number.ok_or_else(|| QueryError::NotANumber { name: name.clone() })?.clamp(min, max))
    }

    fn optional(&self, number: &Option<Number>) -> Outcome<Option<f64>> {
        number.as_ref().map(|number| self.number(number)).transpose()
    }

    /// A context of one place must exist. A list skips dead entities, and may be empty.
    fn places(&self, context: &Context) -> Outcome<Vec<Item>> {
        let one = |place, name: &str| {
            Ok(vec![self.item(place).ok_or_else(|| QueryError::Absent { name: name.into() })?])
        };
        let listed = match context {
            Context::Querier => return one(Place::Entity(self.world.querier()), "querier"),
            Context::Game(name) => self
                .world
                .context(name)
                .into_iter()
                .map(|place| place.to_kit(self.up))
                .collect::<Vec<_>>(),
            Context::Variable(name) => {
                let value = self.world.variable(name).filter(|value| !value.is_null());
                let value = value.ok_or_else(|| QueryError::Absent { name: name.clone() })?;
                let place_of = |value: &Value| place_of(value, self.up);
                if let Some(place) = place_of(&value) {
                    return one(place, name);
                }
                let places = value.as_list().and_then(|list| list.iter().map(place_of).collect());
                places.ok_or_else(|| QueryError::NotAPlace { name: name.clone() })?
            }
        };
        Ok(listed.into_iter().filter_map(|place| self.item(place)).collect())
    }

    fn item(&self, place: Place) -> Option<Item> {
        let position = self.world.scene().locate(place)?;
        Some(Item {
            position,
            up: self.up,
            entity: place.entity(),
            score: Some(0.0),
            dropped_by: None,
        })
    }

    fn generate(&self, generator: &Generator, centers: &[Item]) -> Outcome<Vec<Item>> {
        let radius = self.number(&generator.radius)?;
        let nearby = |mut items: Vec<Item>| {
            items.retain(|item| {
                centers.iter().any(|at| at.position.distance(item.position) <= radius + SLACK)
            });
            if items.len() > MAX_ITEMS { Err(QueryError::TooManyItems) } else { Ok(items) }
        };
        let offsets: Vec<Vec3> = match &generator.shape {
            Shape::Listed(points) => return nearby(self.places(points)?),
            Shape::Tagged(tag) => {
                let points = self.world.scene().points(tag).into_iter();
                return nearby(points.filter_map(|point| self.item(Place::Point(point))).collect());
            }
            Shape::Ring { count } => {
                let count = self.number(count)?.floor();
                (0..count as u32)
                    .map(|n| direction(360.0 * f64::from(n) / count) * radius)
                    .collect()
            }
            Shape::Grid { spacing } => {
                let spacing = self.number(spacing)?;
                let steps = grid_steps(radius, spacing).ok_or(QueryError::TooManyItems)?;
                let row = |y| (-steps..=steps).map(move |x| Vec3::new(x.into(), f64::from(y), 0.0));
                (-steps..=steps).flat_map(row).map(|step| step * spacing).collect()
            }
            Shape::Entities { attitudes } => {
                let (scene, querier) = (self.world.scene(), self.world.querier());
                let near = centers.iter().flat_map(|center| scene.within(center.position, radius));
                let is_wanted = |entity: &Entity| {
                    *entity != querier
                        && scene.attitude(querier, *entity).is_some_and(|it| attitudes.contains(it))
                };
                let found: std::collections::BTreeSet<_> =
                    near.map(|(entity, _)| entity).filter(is_wanted).collect();
                return Ok(found
                    .into_iter()
                    .filter_map(|it| self.item(Place::Entity(it)))
                    .collect());
            }
        };
        if centers.len().saturating_mul(offsets.len()) > MAX_ITEMS {
            return Err(QueryError::TooManyItems);
        }
        let nav = self.world.scene().navigation();
        let points = centers.iter().flat_map(|at| offsets.iter().map(|step| at.position + *step));
        let grounded = points.map(|point| Place::Point(nav.ground(point).unwrap_or(point)));
        Ok(grounded.filter_map(|place| self.item(place)).collect())
    }

    /// Drops the items that fail, and returns each item's value, averaged over the context's
    /// places.
    fn filter(&self, test: &Test, items: &mut [Item]) -> Outcome<Vec<f64>> {
        let min = self.optional(&test.min)?.unwrap_or(f64::MIN);
        let max = self.optional(&test.max)?.unwrap_or(f64::MAX);
        let passes = |measure: &f64| (min - SLACK..=max + SLACK).contains(measure);
        let (count, measure) = self.measurer(&test.measure, max)?;
        let mean = |item: &mut Item| {
            item.score?;
            let each = (0..count).map(|n| measure(n, item).filter(passes));
            let mean: Option<f64> = each.map(|it| Some(it? / count as f64)).sum();
            if mean.is_none() {
                (item.score, item.dropped_by) = (None, Some(test.label.clone()));
            }
            mean
        };
        Ok(items.iter_mut().map(mean).map(|mean| mean.unwrap_or(0.0)).collect())
    }

    /// Returns the number of values per item, and a function that computes the n-th.
    fn measurer<'a>(&'a self, measure: &'a Measure, max: f64) -> Outcome<(usize, Measurer<'a>)> {
        let (world, up) = (self.world, self.up);
        let from_each = |context, take: Box<dyn Fn(Vec3, Vec3) -> Option<f64> + 'a>| {
            let places = self.places(context)?;
            let count = places.len();
            let measurer: Measurer =
                Box::new(move |n, item| take(places[n].position, item.position));
            Ok((count, measurer))
        };
        let answer = |is: bool, expect: &bool| Some(f64::from(is == *expect));
        match measure {
            Measure::Distance(from) => from_each(from, Box::new(|a, b| Some(a.distance(b)))),
            Measure::Reachable(from, expect) => from_each(
                from,
                Box::new(move |a, b| answer(world.scene().navigation().can_reach(a, b), expect)),
            ),
            Measure::LineOfSight(from, expect) => from_each(
                from,
                Box::new(move |a, b| answer(world.is_clear(up.to_game(a), up.to_game(b)), expect)),
            ),
            Measure::PathLength(from) => {
                from_each(from, Box::new(move |a, b| self.path_length(a, b, max)))
            }
            Measure::Dot(a, b) => {
                let (a, b) = (self.line(a)?, self.line(b)?);
                Ok((1, Box::new(move |_, item| Some(a(item)?.dot(b(item)?)))))
            }
            Measure::Game(name) => Ok((1, Box::new(move |_, item| world.measure(name, item)))),
        }
    }

    fn path_length(&self, from: Vec3, to: Vec3, max: f64) -> Option<f64> {
        // No path is shorter than the straight line, so this can skip the search.
        if from.distance(to) > max + SLACK {
            return None;
        }
        let nav = self.world.scene().navigation();
        let corners = nav.can_reach(from, to).then(|| nav.find_path(from, to))??;
        let starts = [&from].into_iter().chain(&corners);
        Some(starts.zip(&corners).map(|(start, end)| start.distance(*end)).sum())
    }

    /// Returns a function from an item to the line's direction. A context with several places uses
    /// its first.
    fn line(&self, line: &Line) -> Outcome<impl Fn(&Item) -> Option<Vec3>> {
        let fixed = |end: &Option<Context>| end.as_ref().map(|it| self.places(it)).transpose();
        let (from, to) = match line {
            Line::Between(from, to) => (fixed(from)?, Some(fixed(to)?)),
            Line::Facing(of) => (fixed(of)?, None),
        };
        fn end<'a>(fixed: &'a Option<Vec<Item>>, item: &'a Item) -> Option<&'a Item> {
            fixed.as_ref().map_or(Some(item), |places| places.first())
        }
        Ok(move |item: &Item| {
            let from = end(&from, item)?;
            Some(match &to {
                Some(to) => flat(end(to, item)?.position - from.position).normalize_or_zero(),
                None => direction(self.world.scene().body(from.entity?)?.facing),
            })
        })
    }
}

type Measurer<'a> = Box<dyn Fn(usize, &Item) -> Option<f64> + 'a>;

/// Reads an entity, a 3D vector in the game's axes, or a 2D vector on the ground.
pub(crate) fn place_of(value: &Value, up: Up) -> Option<Place> {
    let lift = |point: Vec2| match up {
        Up::Z => Vec3::new(point.x, point.y, 0.0),
        Up::Y => Vec3::new(point.x, 0.0, point.y),
    };
    let point = || value.to::<Vec3>().or_else(|| value.to().map(lift));
    value.to::<Entity>().map(Place::Entity).or_else(|| Some(Place::Point(up.to_kit(point()?))))
}
