//! Scenarios: a designer's unit tests. Each has a tree, mocks, and what must happen tick by tick.
//!
//! ```
//! use bt_core::diagnostic::Source;
//! use bt_nodes::scenario::Scenario;
//!
//! let source = Source::new("patrol.scenario.json", r#"{
//!     "tree": { "root": { "type": "Patrol" } },
//!     "mocks": { "Patrol": { "ticks": 2 } },
//!     "steps": [{ "ticks": 2, "expect": { "status": "success" } }]
//! }"#);
//! let scenario = Scenario::read(&source, "".as_ref(), &Default::default())?;
//! scenario.run(bt_nodes::library())?;
//! # Ok::<(), bt_core::Diagnostics>(())
//! ```

mod details;
mod expect;
mod mentions;
mod missing;
mod node_names;
mod player;
mod read;
mod read_mocks;
mod schema;
mod warnings;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bt_core::diagnostic::{Source, Span};
use bt_core::document::TreeFile;
use bt_core::json::Member;
use bt_core::project::Project;
use bt_core::{Agent, Diagnostic, Diagnostics, Event, Globals, Host, Library, Limits, Tree};
use expect::{Expectation, Seen};
pub use player::{Player, TickReport};
pub use schema::json_schema;

use crate::mock::{Given, Mock};

/// The version of scenario files that this release reads.
pub const SCENARIO_VERSION: u64 = 1;

/// The `dt` of a scenario that gives none.
pub const DEFAULT_DT: f64 = 1.0 / 60.0;

/// A scenario file, read and not yet run.
#[derive(Debug)]
#[non_exhaustive]
pub struct Scenario {
    /// Its `name`, or else its file's.
    pub name: String,
    /// The seed of the agent's generator.
    pub seed: u64,
    /// The seconds of each tick.
    pub dt: f64,
    /// Which tree of a file that holds several. By default its selected or first one.
    pub tree_name: Option<String>,
    source: Arc<Source>,
    folder: PathBuf,
    tree: TreeSource,
    subtrees: Vec<(String, TreeFile)>,
    globals: Option<Globals>,
    mocks: Vec<(Member, Mock)>,
    steps: Vec<Step>,
}

#[derive(Debug)]
enum TreeSource {
    /// With where the scenario gives it.
    Path(PathBuf, Span),
    InPlace(Box<TreeFile>),
}

#[derive(Debug)]
struct Step {
    reload: Option<TreeSource>,
    set: Vec<Member>,
    /// By SubTree, an object of its private variables.
    set_private: Vec<Member>,
    /// By leaf, its forced result or the end of that.
    force: Vec<(Member, Option<bool>)>,
    send: Vec<Event>,
    ticks: u64,
    /// Whether `ticks` is only the most that it may take.
    ends_when_met: bool,
    expect: Expectation,
    span: Span,
}

impl Scenario {
    /// Reads a scenario file, within the default [`Limits`].
    pub fn load_file(path: impl AsRef<Path>) -> Result<Scenario, Diagnostics> {
        let (path, limits) = (path.as_ref(), &Limits::default());
        Scenario::read(&Source::read(path, limits)?, path.parent().unwrap_or(Path::new("")), limits)
    }

    /// Reads a scenario whose paths are relative to `folder`.
    pub fn read(
        source: &Arc<Source>,
        folder: &Path,
        limits: &Limits,
    ) -> Result<Scenario, Diagnostics> {
        read::scenario(source, folder, limits)
    }

    /// Returns the path of its tree's file, unless the tree is written in place.
    pub fn tree_file(&self) -> Option<&Path> {
        match &self.tree {
            TreeSource::Path(path, _) => Some(path),
            TreeSource::InPlace(_) => None,
        }
    }

    /// Runs it with no world, and gives the differences of the first step that does not go as expected.
    ///
    /// This is [`Scenario::start`] and then [`Scenario::check`]. For nodes that need the game's
    /// world, call [`Player::in_world`] between those two.
    pub fn run(&self, library: Library) -> Result<(), Diagnostics> {
        self.check(&mut self.start(library)?)
    }

    /// Gives the library its mocks, globals and subtrees, loads its tree, and makes its agent.
    pub fn start(&self, mut library: Library) -> Result<Player, Diagnostics> {
        // Otherwise a mock's bindings are neither checked nor worked out.
        let given = self.steps.iter().any(|step| step.expect.needs_given()).then(Given::default);
        for (member, mock) in &self.mocks {
            let mock = given.iter().fold(mock.clone(), Mock::reporting_to);
            library.registry_mut().replace(mock.into_definition(&member.key));
        }
        if let Some(globals) = &self.globals {
            library.set_globals(globals.fresh());
        }
        for (name, file) in &self.subtrees {
            library.add(name, file.clone());
        }
        let tree = self.load(&self.tree, &mut library)?;
        let player = Player::new(library, Agent::new(&tree).with_seed(self.seed));
        let has_details =
            given.is_some() || self.steps.iter().any(|step| step.expect.needs_trace());
        Ok(if has_details { player.with_details(given.unwrap_or_default()) } else { player })
    }

    fn load(&self, tree: &TreeSource, library: &mut Library) -> Result<Tree, Diagnostics> {
        match (tree, &self.tree_name) {
            (TreeSource::Path(path, span), name) => {
                let loaded = match name {
                    Some(name) => library.load_named(path, name),
                    None => library.load_file(path),
                };
                loaded.map_err(|problems| {
                    missing::locate(
                        problems,
                        path,
                        (&self.source, *span),
                        &self.folder,
                        Some(library),
                    )
                })
            }
            (TreeSource::InPlace(file), name) => {
                if library.folder().is_none() {
                    let project = Project::find(&self.folder, library.files())?;
                    library.set_folder(project.as_ref().map_or(&*self.folder, Project::folder));
                }
                let mut file = TreeFile::clone(file);
                let named = name.as_ref().and_then(|name| {
                    file.documents.iter().position(|one| one.name.as_ref() == Some(name))
                });
                file.selected = named.unwrap_or(file.selected);
                library.load(file)
            }
        }
    }

    /// Plays every step, whatever it expects. `each_tick` can stop it early.
    ///
    /// A step with `within` ends where it would in [`Scenario::check`].
    pub fn play<H: Host>(
        &self,
        player: &mut Player<H>,
        mut each_tick: impl FnMut(&Player<H>, TickReport) -> ControlFlow<()>,
    ) -> Result<(), Diagnostics> {
        for step in &self.steps {
            self.prepare(step, player)?;
            if self.tick_through(step, player, &mut each_tick).is_none() {
                break;
            }
        }
        Ok(())
    }

    /// Plays it up to the first step that does not go as expected. The player is left at that step.
    pub fn check(&self, player: &mut Player<impl Host>) -> Result<(), Diagnostics> {
        for (number, step) in (1..).zip(&self.steps) {
            self.prepare(step, player)?;
            let mut differences =
                step.expect.mentions.unknown_names(&player.agent, &mut player.names);
            let mut when = String::new();
            if differences.is_empty() {
                let seen = self.tick_through(step, player, |_, _| ControlFlow::Continue(()));
                differences = step.expect.differences(
                    &seen.unwrap_or_default(),
                    &player.agent,
                    &mut player.names,
                );
                let limit = if step.ends_when_met { ", the last that `within` allows" } else { "" };
                when = format!(" (tick {}{limit})", player.ticks());
            }
            let mut failures = Diagnostics::new();
            for (span, difference) in differences {
                let message = format!("step {number}{when}: {difference}");
                failures.push(
                    Diagnostic::error("expectation-failed", message)
                        .at(&self.source, span.or(step.span)),
                );
            }
            if failures.has_errors() {
                return Err(failures);
            }
        }
        Ok(())
    }

    /// Returns `None` if `each_tick` stopped it.
    fn tick_through<H: Host>(
        &self,
        step: &Step,
        player: &mut Player<H>,
        mut each_tick: impl FnMut(&Player<H>, TickReport) -> ControlFlow<()>,
    ) -> Option<Seen> {
        let mut seen = Seen::default();
        for _ in 0..step.ticks {
            let report = player.tick(self.dt);
            seen.add(&report, &step.expect);
            each_tick(player, report).continue_value()?;
            if step.ends_when_met
                && step.expect.differences(&seen, &player.agent, &mut player.names).is_empty()
            {
                break;
            }
        }
        Some(seen)
    }

    fn prepare(&self, step: &Step, player: &mut Player<impl Host>) -> Result<(), Diagnostics> {
        if let Some(tree) = &step.reload {
            let tree = self.load(tree, player.library_mut())?;
            player.reload(&tree);
        }
        for Member { key, value, .. } in &step.set {
            let refused = |error: bt_core::WriteError| {
                Diagnostic::error("wrong-type", error.to_string()).at(&self.source, value.span)
            };
            player.set(key, value).map_err(refused)?;
        }
        for subtree in &step.set_private {
            for Member { key, value, .. } in subtree.value.as_object().unwrap_or_default() {
                let set = player.set_private(&subtree.key, key, value);
                set.map_err(|error| error.at(&self.source, subtree.key_span))?;
            }
        }
        for (leaf, result) in &step.force {
            player
                .force(&leaf.key, *result)
                .map_err(|error| error.at(&self.source, leaf.key_span))?;
        }
        for event in &step.send {
            player.agent_mut().send(event.name.clone(), event.payload.clone());
        }
        Ok(())
    }
}
