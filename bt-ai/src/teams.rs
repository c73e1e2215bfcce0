//! Teams, and their attitudes toward each other.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

/// A team id. The game decides what the numbers mean.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Team(pub u32);

/// One team's attitude toward another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Attitude {
    /// An enemy.
    Hostile,
    /// A bystander. It can be hit.
    Neutral,
    /// An ally. Hits on it are ignored.
    Friendly,
}

/// Their names in files.
pub(crate) const ATTITUDES: [(&str, Attitude); 3] = [
    ("hostile", Attitude::Hostile),
    ("neutral", Attitude::Neutral),
    ("friendly", Attitude::Friendly),
];

/// A set of attitudes. Create one from an array, or with `collect`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Attitudes(u8);

impl Attitudes {
    /// Returns `true` if `attitude` is in the set.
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

/// The attitudes between teams, which senses, queries and hits all use.
///
/// By default, a team is friendly to itself and hostile to every other team.
///
/// # Examples
/// ```
/// use bt_ai::{Attitude, Team, Teams};
///
/// let (guards, villagers) = (Team(1), Team(2));
/// let mut teams = Teams::new();
/// assert_eq!(teams.attitude(guards, villagers), Attitude::Hostile);
///
/// teams.set(guards, villagers, Attitude::Neutral);
/// assert_eq!(teams.attitude(villagers, guards), Attitude::Neutral);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Teams(pub(crate) BTreeMap<(Team, Team), Attitude>);

impl Teams {
    /// Creates the default attitudes.
    pub fn new() -> Teams {
        Teams::default()
    }

    /// Sets the attitude between two teams, in both directions.
    pub fn set(&mut self, one: Team, other: Team, attitude: Attitude) {
        self.set_one_way(one, other, attitude);
        self.set_one_way(other, one, attitude);
    }

    /// Sets the attitude of `of` toward `toward`, and leaves the reverse unchanged.
    pub fn set_one_way(&mut self, of: Team, toward: Team, attitude: Attitude) {
        self.0.insert((of, toward), attitude);
    }

    /// Returns the attitude of `of` toward `toward`.
    pub fn attitude(&self, of: Team, toward: Team) -> Attitude {
        let by_default = if of == toward { Attitude::Friendly } else { Attitude::Hostile };
        self.0.get(&(of, toward)).copied().unwrap_or(by_default)
    }
}
