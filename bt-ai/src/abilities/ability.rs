use bt_core::Text;
use serde::{Deserialize, Serialize};

use crate::numbers::savable;
use crate::version::Version;
use crate::{Tag, Tags};

/// Something that a character can do, such as a light attack. Grant it with
/// [`Abilities::grant`](crate::Abilities::grant).
///
/// # Examples
/// ```
/// use bt_ai::{Ability, TagRegistry};
///
/// let attack = TagRegistry::new().declare("Ability.Attack")?;
/// let slash = Ability::new("Slash").with_tag(&attack).with_damage(1, 10.0).with_damage(5, 30.0);
/// assert_eq!(slash.damage(3), 20.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Ability {
    version: Version,
    pub(super) name: Text,
    pub(super) tags: Vec<Tag>,
    pub(super) blocked_by: Vec<Tag>,
    pub(super) holds: Vec<Tag>,
    pub(super) cooldown: f64,
    pub(super) duration: Option<f64>,
    /// Sorted by level.
    damage: Vec<(u32, f64)>,
    /// Sorted by time.
    pub(super) cues: Vec<(f64, Tag)>,
}

impl Ability {
    /// Creates an ability with no tags, cooldown or duration. It lasts until the game ends it.
    pub fn new(name: impl Into<Text>) -> Ability {
        Ability {
            version: Version,
            name: name.into(),
            tags: Vec::new(),
            blocked_by: Vec::new(),
            holds: Vec::new(),
            cooldown: 0.0,
            duration: None,
            damage: Vec::new(),
            cues: Vec::new(),
        }
    }

    /// Adds a tag by which the ability can be activated.
    pub fn with_tag(mut self, tag: &Tag) -> Ability {
        self.tags.push(tag.clone());
        self
    }

    /// Blocks the ability from starting while its owner has this tag or a descendant of it.
    pub fn with_blocking_tag(mut self, tag: &Tag) -> Ability {
        self.blocked_by.push(tag.clone());
        self
    }

    /// Adds a tag that the owner has while the ability runs.
    pub fn with_held_tag(mut self, tag: &Tag) -> Ability {
        self.holds.push(tag.clone());
        self
    }

    /// Sets the cooldown in seconds, counted from the start of the ability.
    pub fn with_cooldown(mut self, seconds: f64) -> Ability {
        self.cooldown = savable(seconds).max(0.0);
        self
    }

    /// Sets the duration in seconds, after which the ability ends by itself.
    pub fn with_duration(mut self, seconds: f64) -> Ability {
        self.duration = Some(savable(seconds).max(0.0));
        self
    }

    /// Sets the damage at one level. Damage at other levels is interpolated linearly.
    pub fn with_damage(mut self, level: u32, damage: f64) -> Ability {
        self.damage.retain(|(other, _)| *other != level);
        self.damage.push((level, savable(damage)));
        self.damage.sort_by_key(|(level, _)| *level);
        self
    }

    /// Adds a cue: an event for sound or effects, sent this many seconds after the ability starts.
    pub fn with_cue(mut self, seconds: f64, cue: &Tag) -> Ability {
        self.cues.push((savable(seconds).max(0.0), cue.clone()));
        self.cues.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        self
    }

    /// Returns the ability's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns the damage at a level. Levels outside the defined range use the nearest defined
    /// level.
    pub fn damage(&self, level: u32) -> f64 {
        let (below, above) =
            self.damage.split_at(self.damage.partition_point(|(at, _)| *at < level));
        match (below.last(), above.first()) {
            (Some(&(low, from)), Some(&(high, to))) => {
                let [level, low, high] = [level, low, high].map(f64::from);
                from + (to - from) * (level - low) / (high - low)
            }
            (Some((_, only)), None) | (None, Some((_, only))) => *only,
            (None, None) => 0.0,
        }
    }

    pub(super) fn is_blocked(&self, owner: &Tags) -> bool {
        self.blocked_by.iter().any(|tag| owner.has(tag))
    }
}
