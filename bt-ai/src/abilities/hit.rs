use bt_core::{Entity, Text};

use crate::{Attitude, Scene};

/// One blow. [`Abilities::hit`](crate::Abilities::hit) makes one with its ability's damage.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// Who struck.
    pub instigator: Entity,
    /// Who was struck.
    pub target: Entity,
    /// The name of the ability, if one dealt it.
    pub ability: Option<Text>,
    /// The ability's level, or 1.
    pub level: u32,
    /// The damage at that level; after [`Hits::resolve`], what the game's function made of it.
    pub damage: f64,
}

impl Hit {
    /// A blow that no ability dealt.
    pub fn new(instigator: Entity, target: Entity, damage: f64) -> Hit {
        Hit { instigator, target, ability: None, level: 1, damage }
    }
}

/// A frame's blows, on their way through the game's one damage function.
#[derive(Clone, Debug, Default)]
pub struct Hits(Vec<Hit>);

impl Hits {
    /// An empty queue.
    pub fn new() -> Hits {
        Hits::default()
    }

    /// Queues a blow.
    pub fn report(&mut self, hit: Hit) {
        self.0.push(hit);
    }

    /// Empties the queue, and gives the blows that landed, in order, as events.
    ///
    /// It spares the instigator, its friends and the dead. For each other blow it calls `damage`,
    /// which applies armour and the like and says how much was dealt, and lets the target sense the
    /// instigator. An instigator that is gone from the scene has no friends.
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
