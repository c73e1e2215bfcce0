//! Who is whose enemy.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

/// A side in the game. The numbers mean what the game likes.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Team(pub u32);

/// What one team thinks of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Attitude {
    /// An enemy.
    Hostile,
    /// A bystander. Hits land on it.
    Neutral,
    /// An ally. Hits spare it.
    Friendly,
}

/// Their names in files.
pub(crate) const ATTITUDES: [(&str, Attitude); 3] = [
    ("hostile", Attitude::Hostile),
    ("neutral", Attitude::Neutral),
    ("friendly", Attitude::Friendly),
];

/// A set of attitudes. Make one from an array, or collect it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Attitudes(u8);

impl Attitudes {
    /// Whether `attitude` is in the set.
    pub fn contains(self, attitude: Attitude) -> bool {
        self.0 & (1 << attitude as u8) != 0
    }
}

impl FromIterator<Attitude> for Attitudes {
    fn from_iter<I: IntoIterator<Item = Attitude>>(attitudes: I) -> Attitudes {
        Attitudes(attitudes.into_iter().fold(0, |set, attitude| set | 1 << attitude as u8))
    }
}

impl<const N: usize> From<[Attitude; N]> for Attitudes {
    fn from(attitudes: [Attitude; N]) -> Attitudes {
        attitudes.into_iter().collect()
    }
}

impl fmt::Debug for Attitudes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = ATTITUDES.into_iter().map(|(_, attitude)| attitude);
        f.debug_set().entries(all.filter(|attitude| self.contains(*attitude))).finish()
    }
}

/// The one rule that senses, queries and hits share.
///
/// A team is friendly to itself and hostile to every other, until a pair is set.
#[derive(Clone, Debug, Default)]
pub struct Teams(pub(crate) BTreeMap<(Team, Team), Attitude>);

impl Teams {
    /// The default rule, with no pair set.
    pub fn new() -> Teams {
        Teams::default()
    }

    /// Sets what two teams think of each other.
    pub fn set(&mut self, one: Team, other: Team, attitude: Attitude) {
        self.set_one_way(one, other, attitude);
        self.set_one_way(other, one, attitude);
    }

    /// Sets what `of` thinks of `toward`, and leaves the reverse.
    pub fn set_one_way(&mut self, of: Team, toward: Team, attitude: Attitude) {
        self.0.insert((of, toward), attitude);
    }

    /// What `of` thinks of `toward`.
    pub fn attitude(&self, of: Team, toward: Team) -> Attitude {
        let by_default = if of == toward { Attitude::Friendly } else { Attitude::Hostile };
        self.0.get(&(of, toward)).copied().unwrap_or(by_default)
    }
}
