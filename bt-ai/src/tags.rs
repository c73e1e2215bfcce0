//! Names for what is true of a character, such as `Enemy.Status.Strafing`.

use std::collections::BTreeSet;
use std::fmt;

use bt_core::names::{self, quote};
use bt_core::{Diagnostic, Text};
use serde::{Deserialize, Serialize};

use crate::numbers::{TIMER_SLACK, savable};
use crate::version::Version;

/// A declared name, with dots between its levels. [`TagRegistry`] makes them.
///
/// It is saved as its name, so a save outlives any change in the order of declarations.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Tag(pub(crate) Text);

impl Tag {
    /// The whole name.
    pub fn name(&self) -> &str {
        &self.0
    }

    /// Whether this is `family` or lies below it: `A.B.C` matches `A.B`, and not the reverse.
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

/// The tags that a game has. A tree that names any other does not load.
#[derive(Clone, Debug, Default)]
pub struct TagRegistry(BTreeSet<Text>);

impl TagRegistry {
    /// A registry without tags.
    pub fn new() -> TagRegistry {
        TagRegistry::default()
    }

    /// Declares a tag, and every level above it. Declaring one again is harmless.
    ///
    /// # Errors
    /// `bad-tag`, if a level is empty or has a space in it.
    pub fn declare(&mut self, name: &str) -> Result<Tag, Diagnostic> {
        let name = names::normalize(name);
        if name.split('.').any(|level| level.is_empty() || level.contains(char::is_whitespace)) {
            return Err(Diagnostic::error("bad-tag", format!("{} cannot be a tag", quote(&name)))
                .with_help("write words without spaces, joined by single dots: `Status.Dead`"));
        }
        let levels = name.match_indices('.').map(|(dot, _)| &name[..dot]);
        self.0.extend(levels.chain([&*name]).map(Text::from));
        self.get(&name)
    }

    /// The tag of this name. As elsewhere in files, letter case is forgiven.
    ///
    /// # Errors
    /// `unknown-tag`, with the nearest declared name.
    pub fn get(&self, name: &str) -> Result<Tag, Diagnostic> {
        let loosely = || names::find(name, self.0.iter().map(|tag| (&**tag, tag)));
        self.0.get(name).or_else(loosely).map(|tag| Tag(tag.clone())).ok_or_else(|| {
            // A misspelt tag contains each level above it, which would pass for a near miss.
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

    /// Every declared name, sorted.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.iter().map(|name| &**name)
    }
}

/// The tags that a character has now.
///
/// They are counted: one that was added twice stays until it is removed twice.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tags {
    version: Version,
    /// One entry for each count.
    held: Vec<Tag>,
    /// Seconds left. Kept apart, so that a stray `remove` and an effect's end cannot undo each other.
    effects: Vec<(Tag, f64)>,
}

impl Tags {
    /// No tags.
    pub fn new() -> Tags {
        Tags::default()
    }

    /// Adds one count of a tag.
    pub fn add(&mut self, tag: &Tag) {
        self.held.push(tag.clone());
    }

    /// Takes back one [`Tags::add`] of exactly this tag, and says whether there was one.
    pub fn remove(&mut self, tag: &Tag) -> bool {
        let found = self.held.iter().rposition(|held| held == tag);
        found.map(|found| self.held.remove(found)).is_some()
    }

    /// A timed effect: grants one count of a tag until `seconds` have passed in [`Tags::update`].
    pub fn add_for(&mut self, tag: &Tag, seconds: f64) {
        if seconds > 0.0 {
            self.effects.push((tag.clone(), savable(seconds)));
        }
    }

    /// Ends early every effect whose tag matches `family`.
    pub fn end_effects(&mut self, family: &Tag) {
        self.effects.retain(|(tag, _)| !tag.matches(family));
    }

    /// Lets `dt` seconds pass for the effects.
    pub fn update(&mut self, dt: f64) {
        self.effects.retain_mut(|(_, left)| {
            *left -= dt;
            *left > TIMER_SLACK
        });
    }

    /// Whether it has `family` or a tag below it.
    pub fn has(&self, family: &Tag) -> bool {
        self.counts().any(|tag| tag.matches(family))
    }

    /// How many counts it has of `family` and the tags below it.
    pub fn count(&self, family: &Tag) -> usize {
        self.counts().filter(|tag| tag.matches(family)).count()
    }

    pub(crate) fn counts(&self) -> impl Iterator<Item = &Tag> {
        self.held.iter().chain(self.effects.iter().map(|(tag, _)| tag))
    }
}
