//! An agent's whole state as data, as a copy and as a hash.

pub(crate) mod agent;
pub(crate) mod copy;
pub(crate) mod file;
mod globals;
pub(crate) mod hash;
pub(crate) mod header;
mod unsaved;

use agent::SavedAgent;
pub use file::SnapshotError;
pub use globals::GlobalsSnapshot;
use header::{AGENT, Format, Version};
use serde::{Deserialize, Deserializer, Serialize, de};
pub use unsaved::Unsaved;
use unsaved::UnsavedKind;

use crate::base::clock::Clock;
use crate::persist::migrate::{Matcher, Outline, Outlines};
use crate::{Agent, Change, Entity, Globals};

/// An agent's whole state: its clock, generator, variables, sent events, and every node's state.
///
/// It is serde data, exact in any format. Reading a truncated, foreign, damaged or newer one is an
/// error, so one that has been read can always be restored.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Snapshot(Stored);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename = "Snapshot")]
struct Stored {
    format: Format<AGENT>,
    version: Version,
    trees: Vec<Outline>,
    agent: SavedAgent,
    globals: Option<GlobalsSnapshot>,
}

impl<'de> Deserialize<'de> for Snapshot {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = Stored::deserialize(deserializer)?;
        stored.agent.check(&stored.trees).map_err(de::Error::custom)?;
        Ok(Snapshot(stored))
    }
}

file::json_and_files!(Snapshot);

impl Snapshot {
    /// Adds the values of a set of globals, which a restore then writes to the agent's set.
    pub fn with_globals(mut self, globals: &Globals) -> Snapshot {
        self.0.globals = Some(globals.snapshot());
        self
    }

    /// The [`Tree::name`](crate::Tree::name) of the agent's tree.
    pub fn tree_name(&self) -> &str {
        &self.0.trees[self.0.agent.runs[0].tree].name
    }

    /// How many ticks the agent had run.
    pub fn ticks(&self) -> u64 {
        self.0.agent.ticks.into()
    }

    /// What it had to leave out.
    pub fn unsaved(&self) -> impl Iterator<Item = &Unsaved> {
        self.0.agent.unsaved.iter().chain(self.0.globals.iter().flat_map(GlobalsSnapshot::unsaved))
    }

    /// Replaces each entity in it by what `map` gives: the agent's own, and those in variables,
    /// events and nodes' states.
    ///
    /// For `None`, a value becomes null and an `Option<Entity>` empty. A node that holds a bare
    /// `Entity` starts again, and the agent keeps the entity that it has when it is restored.
    pub fn map_entities(&mut self, mut map: impl FnMut(Entity) -> Option<Entity>) {
        self.0.agent.map_entities(&mut map);
        self.0.globals.iter_mut().for_each(|globals| globals.map_entities(&mut map));
    }
}

impl Snapshot {
    /// That of an agent whose clock reads `clock`.
    pub(crate) fn of(agent: &Agent, clock: Clock) -> Snapshot {
        let mut outlines = Outlines::default();
        let mut agent = SavedAgent::of(agent, &mut outlines);
        agent.clock = clock;
        Snapshot(Stored {
            format: Format,
            version: Version,
            trees: outlines.list,
            agent,
            globals: None,
        })
    }

    pub(crate) fn restore(&self, into: &mut Agent) -> Vec<Change> {
        let (Stored { trees, agent, globals, .. }, tree) = (&self.0, into.tree().clone());
        let of_globals = globals.as_ref().map(|globals| into.globals().restore(globals));
        let mut changes = agent.restore(into, &tree, trees, &mut Matcher::default());
        changes.extend(of_globals.into_iter().flatten());
        changes
    }
}
