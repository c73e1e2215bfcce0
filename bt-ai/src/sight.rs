//! Finding a target, keeping it and forgetting it.

use bt_core::{Entity, Vec3};
use serde::{Deserialize, Serialize};

use crate::numbers::TIMER_SLACK;
use crate::version::Version;
use crate::{Attitude, Attitudes, Body, Scene};

/// A character's vision settings. To create one, change the fields of [`Sight::default`].
///
/// # Examples
/// ```
/// use bt_ai::{Body, Scene, Sight, Team};
/// use bt_core::{Entity, Vec3};
///
/// let (guard, hero) = (Entity::from_bits(1), Entity::from_bits(2));
/// let mut scene = Scene::new();
/// scene.update(0.1, [
///     (guard, Body::new(Vec3::ZERO, Team(1))),
///     (hero, Body::new(Vec3::new(8.0, 0.0, 0.0), Team(2))),
/// ]);
///
/// let mut sight = Sight::default();
/// assert_eq!(sight.look(&scene, guard, None, 0.1, |_, _| true).unwrap().target, hero);
/// sight.radius = 5.0;
/// assert_eq!(sight.look(&scene, guard, None, 0.1, |_, _| true), None);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sight {
    /// The distance within which it notices a new target. The default is 10.
    pub radius: f64,
    /// The distance within which it still sees its current target. A smaller value than `radius`
    /// counts as `radius`. The default is 12.
    pub lose_radius: f64,
    /// The full angle of its view, in degrees. The default is 120.
    pub field_of_view: f64,
    /// The attitudes of the entities that it notices. The default is hostile only.
    pub notices: Attitudes,
    /// Seconds until it forgets a target that it no longer senses. The default is 3.
    pub forget_after: f64,
}

impl Default for Sight {
    fn default() -> Sight {
        Sight {
            radius: 10.0,
            lose_radius: 12.0,
            field_of_view: 120.0,
            notices: [Attitude::Hostile].into(),
            forget_after: 3.0,
        }
    }
}

/// What a character knows about its target.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Contact {
    pub(crate) version: Version,
    /// The target.
    pub target: Entity,
    /// Where it was last seen or heard.
    pub position: Vec3,
    /// Seconds since then.
    pub age: f64,
    /// Whether it was visible at the last look.
    pub visible: bool,
}

impl Contact {
    /// Creates a contact for a target that was just revealed in another way, such as by an ally's
    /// call.
    pub fn new(target: Entity, position: Vec3) -> Contact {
        Contact { version: Version, target, position, age: 0.0, visible: false }
    }
}

impl Sight {
    /// Updates what `viewer` knows about its target. `known` is the result of the previous call,
    /// `elapsed` seconds ago.
    ///
    /// The current target is kept until it dies, no longer has an attitude in [`Sight::notices`],
    /// or is not sensed for too long. The new target is the nearest visible one, or else the source
    /// of the latest noise or hit.
    ///
    /// `is_clear` is the game's line-of-sight test between two points at foot level.
    pub fn look(
        &self,
        scene: &Scene,
        viewer: Entity,
        known: Option<Contact>,
        elapsed: f64,
        is_clear: impl Fn(Vec3, Vec3) -> bool,
    ) -> Option<Contact> {
        let body = scene.living(viewer)?;
        let look = Look { sight: self, scene, viewer, body, elapsed, is_clear: &is_clear };
        known.and_then(|known| look.keep(known)).or_else(|| look.spot()).or_else(|| look.hear())
    }
}

struct Look<'a> {
    sight: &'a Sight,
    scene: &'a Scene,
    viewer: Entity,
    body: &'a Body,
    elapsed: f64,
    is_clear: &'a dyn Fn(Vec3, Vec3) -> bool,
}

impl Look<'_> {
    fn keep(&self, known: Contact) -> Option<Contact> {
        let body = self.scene.living(known.target).filter(|b| self.notices(known.target, b))?;
        let is_in_range = self.distance_to(body) <= self.sight.lose_radius.max(self.sight.radius);
        if is_in_range && self.is_ahead(body) && self.has_line_to(body) {
            return Some(seen(known.target, body));
        }
        let remembered = Contact { age: known.age + self.elapsed, visible: false, ..known };
        let heard = self.heard().find(|heard| heard.target == known.target);
        heard.or(Some(remembered).filter(|it| it.age < self.sight.forget_after - TIMER_SLACK))
    }

    /// Tries the nearest first, since the line-of-sight test is the expensive part.
    fn spot(&self) -> Option<Contact> {
        let near = self.scene.within(self.body.position, self.sight.radius);
        let mut ahead: Vec<_> = near
            .filter(|(other, body)| self.notices(*other, body) && self.is_ahead(body))
            .collect();
        ahead.sort_by(|(a, one), (b, other)| {
            self.distance_to(one).total_cmp(&self.distance_to(other)).then(a.cmp(b))
        });
        let (target, body) = ahead.into_iter().find(|(_, body)| self.has_line_to(body))?;
        Some(seen(target, body))
    }

    fn hear(&self) -> Option<Contact> {
        self.heard().min_by(|a, b| a.age.total_cmp(&b.age))
    }

    /// Returns the stimuli since the last look.
    fn heard(&self) -> impl Iterator<Item = Contact> {
        self.scene.stimuli(self.viewer).filter_map(|(source, stimulus)| {
            let counts = stimulus.age <= self.elapsed + TIMER_SLACK
                && self.notices(source, self.scene.living(source)?);
            counts.then(|| Contact { age: stimulus.age, ..Contact::new(source, stimulus.position) })
        })
    }

    fn notices(&self, other: Entity, body: &Body) -> bool {
        let attitude = self.scene.teams().attitude(self.body.team, body.team);
        other != self.viewer && self.sight.notices.contains(attitude)
    }

    fn distance_to(&self, other: &Body) -> f64 {
        self.body.position.distance(other.position)
    }

    fn is_ahead(&self, other: &Body) -> bool {
        self.body.angle_to(other.position).abs() <= self.sight.field_of_view / 2.0
    }

    fn has_line_to(&self, other: &Body) -> bool {
        (self.is_clear)(self.body.position, other.position)
    }
}

fn seen(target: Entity, body: &Body) -> Contact {
    Contact { visible: true, ..Contact::new(target, body.position) }
}
