use bt_core::{Entity, Text};

use crate::{Attitude, Scene};

/// One hit on a target. [`Abilities::hit`](crate::Abilities::hit) creates one with an ability's
/// damage.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The attacker.
    pub instigator: Entity,
    /// The entity that was hit.
    pub target: Entity,
    /// The name of the ability, if one dealt it.
    pub ability: Option<Text>,
    /// The ability's level, or 1.
    pub level: u32,
    /// The damage at that level. After [`Hits::resolve`], the damage that the game actually dealt.
    pub damage: f64,
}

impl Hit {
    /// Creates a hit that does not come from an ability.
    pub fn new(instigator: Entity, target: Entity, damage: f64) -> Hit {
        Hit { instigator, target, ability: None, level: 1, damage }
    }
}

/// A queue of one frame's hits, which all go through the game's damage function.
///
/// # Examples
/// ```
/// use bt_ai::{Body, Hit, Hits, Scene, Team};
/// use bt_core::{Entity, Vec3};
///
/// let [guard, ally, hero] = [1, 2, 3].map(Entity::from_bits);
/// let body = |team| Body::new(Vec3::ZERO, Team(team));
/// let mut scene = Scene::new();
/// scene.update(0.1, [(guard, body(1)), (ally, body(1)), (hero, body(2))]);
///
/// let mut hits = Hits::new();
/// hits.report(Hit::new(guard, ally, 10.0));
/// hits.report(Hit::new(guard, hero, 10.0));
/// let landed = hits.resolve(&mut scene, |hit| hit.damage / 2.0);
/// assert_eq!(landed, [Hit::new(guard, hero, 5.0)]);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Hits(Vec<Hit>);

impl Hits {
    /// Creates an empty queue.
    pub fn new() -> Hits {
        Hits::default()
    }

    /// Queues a hit.
    pub fn report(&mut self, hit: Hit) {
        self.0.push(hit);
    }

    /// Empties the queue, and returns the hits that landed, in order.
    ///
    /// Hits on the instigator, its allies and dead bodies are dropped. An instigator that is no
    /// longer in the scene has no allies.
    ///
    /// For each other hit, calls `damage`, which applies armor and similar effects and returns the
    /// damage dealt. The target then senses the instigator.
    pub fn resolve(&mut self, scene: &mut Scene, mut damage: impl FnMut(&Hit) -> f64) -> Vec<Hit> {
        let mut hits = std::mem::take(&mut self.0);
        hits.retain(|hit| {
            hit.instigator != hit.target
                && scene.living(hit.target).is_some()
                && scene.attitude(hit.instigator, hit.target) != Some(Attitude::Friendly)
        });
        for hit in &mut hits {
            hit.damage = damage(hit);
            scene.report_damage(hit.instigator, hit.target);
        }
        hits
    }
}

impl Extend<Hit> for Hits {
    fn extend<I: IntoIterator<Item = Hit>>(&mut self, hits: I) {
        self.0.extend(hits);
    }
}
