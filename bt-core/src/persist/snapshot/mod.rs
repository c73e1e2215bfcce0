//! An agent's whole state as data, as a copy and as a hash.

pub(crate) mod agent;
pub(crate) mod copy;
pub(crate) mod envelope;
pub(crate) mod file;
pub(crate) mod globals;
pub(crate) mod hash;
mod unsaved;

use agent::SavedAgent;
use envelope::{AGENT, Body, Kind};
pub use file::SnapshotError;
pub use globals::GlobalsSnapshot;
use serde::{Deserialize, Serialize};
pub use unsaved::Unsaved;
use unsaved::UnsavedKind;

use crate::base::clock::Clock;
use crate::persist::migrate::{Matcher, Outline, Outlines};
use crate::{Agent, Change, Entity, Globals};

/// An agent's saved state: its clock, random number generator, variables, pending events, and the
/// state of every node.
///
/// It round-trips exactly through any serde format. Deserializing a snapshot that is truncated,
/// damaged, of another kind or of a newer version is an error, so any snapshot that has been read
/// can be restored.
///
/// ```
/// # use bt_core::prelude::*;
/// # let tree = Library::new(Registry::new()).load(Document::default().variable("hp", 100))?;
/// let mut guard = Agent::new(&tree);
/// let saved = guard.snapshot().to_json();
///
/// guard.set("hp", 0)?;
/// guard.restore(&Snapshot::from_json(&saved)?);
/// assert_eq!(guard.get("hp"), Some(100));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot(Stored);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Stored {
    trees: Vec<Outline>,
    agent: SavedAgent,
    globals: Option<GlobalsSnapshot>,
}

impl Body for Stored {
    const KIND: Kind = AGENT;
    const NAME: &str = "Snapshot";
    const FIELDS: &[&str] = &["format", "version", "trees", "agent", "globals", "data"];

    fn check(&self) -> Result<(), &'static str> {
        self.agent.check(&self.trees)
    }
}

file::stored_as_snapshot!(Snapshot);

impl Snapshot {
    /// Adds the values of a set of globals. A restore then writes them to the agent's set.
    pub fn with_globals(mut self, globals: &Globals) -> Snapshot {
        self.0.globals = Some(globals.snapshot());
        self
    }

    /// Returns the [`Tree::name`](crate::Tree::name) of the agent's tree.
    pub fn tree_name(&self) -> &str {
        &self.0.trees[self.0.agent.runs[0].tree].name
    }

    /// Returns the number of ticks that the agent had run.
    pub fn ticks(&self) -> u64 {
        self.0.agent.ticks.into()
    }

    /// Returns what could not be saved.
    pub fn unsaved(&self) -> impl Iterator<Item = &Unsaved> {
        self.0.agent.unsaved.iter().chain(self.0.globals.iter().flat_map(GlobalsSnapshot::unsaved))
    }

    /// Replaces each entity with the one that `map` returns: the agent's own, and those in
    /// variables, events and node states.
    ///
    /// If `map` returns `None`, a value becomes null and an `Option<Entity>` becomes `None`. A node
    /// whose state holds a bare `Entity` restarts. If it is the agent's own entity, the restored
    /// agent keeps its current one.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// # let tree = bt_nodes::library().load_str(r#"{ "root": { "type": "Idle" } }"#)?;
    /// let (old, new) = (Entity::from_bits(1), Entity::from_bits(2));
    /// let mut agent = Agent::new(&tree);
    /// agent.set("target", old)?;
    ///
    /// let mut saved = agent.snapshot();
    /// saved.map_entities(|entity| (entity == old).then_some(new));
    /// agent.restore(&saved);
    /// assert_eq!(agent.get("target"), Some(new));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn map_entities(&mut self, mut map: impl FnMut(Entity) -> Option<Entity>) {
        self.0.agent.map_entities(&mut map);
        self.0.globals.iter_mut().for_each(|globals| globals.map_entities(&mut map));
    }
}

impl Snapshot {
    /// Saves an agent as if its clock were `clock`.
    pub(crate) fn of(agent: &Agent, clock: Clock) -> Snapshot {
        let mut outlines = Outlines::default();
        let mut agent = SavedAgent::of(agent, &mut outlines);
        agent.clock = clock;
        Snapshot(Stored { trees: outlines.list, agent, globals: None })
    }

    pub(crate) fn restore(&self, into: &mut Agent) -> Vec<Change> {
        let Stored { trees, agent, globals } = &self.0;
        let built = match agent.build(into.tree(), trees, &mut Matcher::default()) {
            Ok(built) => built,
            Err(why) => {
                let reason = format!("nothing was restored, since {why}");
                return vec![Change::Panicked { reason }];
            }
        };
        let of_globals = globals.as_ref().map(|globals| into.globals().restore(globals));
        let mut changes = agent.restore(built, into);
        if let Some(globals) = globals {
            globals.decrement_counts(&mut changes, into.globals());
        }
        changes.extend(of_globals.into_iter().flatten());
        changes
    }
}
