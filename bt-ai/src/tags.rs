//! Hierarchical gameplay tags, such as `Enemy.Status.Strafing`.

use std::collections::BTreeSet;
use std::fmt;

use bt_core::names::{self, quote};
use bt_core::{Diagnostic, Text};
use serde::{Deserialize, Serialize};

use crate::numbers::{TIMER_SLACK, savable};
use crate::version::Version;

/// A hierarchical gameplay tag, with dots between its levels. Create one with
/// [`TagRegistry::declare`].
///
/// A tag is saved by name, so saves do not depend on the order of declarations.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Tag(pub(crate) Text);

impl Tag {
    /// Returns the full name.
    pub fn name(&self) -> &str {
        &self.0
    }

    /// Returns `true` if this tag is `family` or a descendant of it. `A.B.C` matches `A.B`, but
    /// `A.B` does not match `A.B.C`.
    pub fn matches(&self, family: &Tag) -> bool {
        let rest = self.0.strip_prefix(family.name());
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    }
}

impl fmt::Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The tags that a game has declared. A tree that uses any other tag does not load.
///
/// # Examples
/// ```
/// let mut registry = bt_ai::TagRegistry::new();
/// let dead = registry.declare("Status.Dead")?;
/// assert!(dead.matches(&registry.get("Status")?));
/// assert!(registry.get("Status.Asleep").is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct TagRegistry(BTreeSet<Text>);

impl TagRegistry {
    /// Creates an empty registry.
    pub fn new() -> TagRegistry {
        TagRegistry::default()
    }

    /// Declares a tag and all its ancestors. Declaring a tag again has no effect.
    ///
    /// # Errors
    /// Returns `bad-tag` if a level is empty or contains whitespace.
    pub fn declare(&mut self, name: &str) -> Result<Tag, Diagnostic> {
        let name = names::normalize(name);
        if name.split('.').any(|level| level.is_empty() || level.contains(char::is_whitespace)) {
            return Err(Diagnostic::error(
                "bad-tag",
                format!("{} is not a valid tag", quote(&name)),
            )
            .with_help("write words without spaces, joined by single dots: `Status.Dead`"));
        }
        let levels = name.match_indices('.').map(|(dot, _)| &name[..dot]);
        self.0.extend(levels.chain([&*name]).map(Text::from));
        self.get(&name)
    }

    /// Returns the declared tag with this name. As elsewhere in files, letter case is ignored.
    ///
    /// # Errors
    /// Returns `unknown-tag`, with the most similar declared name as its help, if the tag is not
    /// declared.
    pub fn get(&self, name: &str) -> Result<Tag, Diagnostic> {
        let loosely = || names::find(name, self.0.iter().map(|tag| (&**tag, tag)));
        self.0.get(name).or_else(loosely).map(|tag| Tag(tag.clone())).ok_or_else(|| {
            // A misspelled tag contains each of its ancestors, which would count as similar names.
            let depth = |name: &str| name.matches('.').count();
            let peers = self.names().filter(|tag| depth(tag) == depth(name));
            let near = names::nearest(name, peers).or_else(|| names::nearest(name, self.names()));
            let help = match near {
                Some(near) => format!("did you mean {}?", quote(near)),
                None => "the game declares its tags with `TagRegistry::declare`".into(),
            };
            Diagnostic::error("unknown-tag", format!("the tag {} is not declared", quote(name)))
                .with_help(help)
        })
    }

    /// Returns the names of all declared tags, sorted.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.iter().map(|name| &**name)
    }
}

/// The tags that a character currently has.
///
/// Tags are counted: one that was added twice stays until it is removed twice.
///
/// # Examples
/// ```
/// use bt_ai::{TagRegistry, Tags};
///
/// let stunned = TagRegistry::new().declare("Status.Stunned")?;
/// let mut tags = Tags::new();
/// tags.add_for(&stunned, 1.0);
/// assert!(tags.has(&stunned));
///
/// tags.update(1.0);
/// assert!(!tags.has(&stunned));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tags {
    version: Version,
    /// One entry for each count.
    held: Vec<Tag>,
    /// Timed tags with their seconds left. Kept separate, so that `remove` and an effect's end
    /// cannot interfere.
    effects: Vec<(Tag, f64)>,
}

impl Tags {
    /// Creates an empty set of tags.
    pub fn new() -> Tags {
        Tags::default()
    }

    /// Adds a tag, or increments its count.
    pub fn add(&mut self, tag: &Tag) {
        self.held.push(tag.clone());
    }

    /// Undoes one [`Tags::add`] of exactly this tag. Returns `false` if there was none.
    pub fn remove(&mut self, tag: &Tag) -> bool {
        let found = self.held.iter().rposition(|held| held == tag);
        found.map(|found| self.held.remove(found)).is_some()
    }

    /// Adds a tag as a timed effect, which ends once [`Tags::update`] has advanced by `seconds`.
    pub fn add_for(&mut self, tag: &Tag, seconds: f64) {
        if seconds > 0.0 {
            self.effects.push((tag.clone(), savable(seconds)));
        }
    }

    /// Ends every timed effect whose tag matches `family`.
    pub fn end_effects(&mut self, family: &Tag) {
        self.effects.retain(|(tag, _)| !tag.matches(family));
    }

    /// Advances the timed effects by `dt` seconds.
    pub fn update(&mut self, dt: f64) {
        self.effects.retain_mut(|(_, left)| {
            *left -= dt;
            *left > TIMER_SLACK
        });
    }

    /// Returns `true` if the character has `family` or a descendant of it.
    pub fn has(&self, family: &Tag) -> bool {
        self.counts().any(|tag| tag.matches(family))
    }

    /// Returns the total count of `family` and its descendants.
    pub fn count(&self, family: &Tag) -> usize {
        self.counts().filter(|tag| tag.matches(family)).count()
    }

    pub(crate) fn counts(&self) -> impl Iterator<Item = &Tag> {
        self.held.iter().chain(self.effects.iter().map(|(tag, _)| tag))
    }
}
