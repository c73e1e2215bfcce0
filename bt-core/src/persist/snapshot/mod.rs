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

/// An agent's whole state: its clock, generator, variables, sent events, and every node's state.
///
/// It is serde data, exact in any format. Reading a truncated, foreign, damaged or newer one is an
/// error, so one that has been read can always be restored.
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
