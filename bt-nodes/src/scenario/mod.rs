//! Scenarios are unit tests for trees. Each has a tree, mocks, and what must happen tick by tick.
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
pub(crate) use node_names::split_number;
pub use player::{Player, TickReport};
pub use schema::json_schema;

use crate::mock::{Given, Mock};

/// The version of scenario files that this release reads.
pub const SCENARIO_VERSION: u64 = 1;

/// The `dt` of a scenario that does not set one.
pub const DEFAULT_DT: f64 = 1.0 / 60.0;

/// A parsed scenario file. See the [module's example](self).
#[derive(Debug)]
#[non_exhaustive]
pub struct Scenario {
    /// The scenario's `name`, or else the name of its file.
    pub name: String,
    /// The seed of the agent's random number generator.
    pub seed: u64,
    /// The length of each tick, in seconds.
    pub dt: f64,
    /// The tree to run, in a file that has several. The default is the selected tree, or else the
    /// first.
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
    /// The span is that of the path in the scenario.
    Path(PathBuf, Span),
    InPlace(Box<TreeFile>),
}

#[derive(Debug)]
struct Step {
    reload: Option<TreeSource>,
    set: Vec<Member>,
    /// By SubTree, an object of its private variables.
    set_private: Vec<Member>,
    /// By leaf, its forced result, or `None` to stop forcing it.
    force: Vec<(Member, Option<bool>)>,
    send: Vec<Event>,
    ticks: u64,
    /// Whether `ticks` is only a maximum.
    ends_when_met: bool,
    expect: Expectation,
    span: Span,
}

impl Scenario {
    /// Reads a scenario file, with the default [`Limits`].
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read, or for any reason that [`Scenario::read`] does.
    pub fn load_file(path: impl AsRef<Path>) -> Result<Scenario, Diagnostics> {
        let (path, limits) = (path.as_ref(), &Limits::default());
        Scenario::read(&Source::read(path, limits)?, path.parent().unwrap_or(Path::new("")), limits)
    }

    /// Parses a scenario whose paths are relative to `folder`.
    ///
    /// # Errors
    ///
    /// Fails if the text is not a valid scenario or has a newer version, or if a file in its
    /// `trees` or `globals` cannot be read.
    pub fn read(
        source: &Arc<Source>,
        folder: &Path,
        limits: &Limits,
    ) -> Result<Scenario, Diagnostics> {
        read::scenario(source, folder, limits)
    }

    /// Returns the path of the tree's file, or `None` if the tree is written inline.
    pub fn tree_file(&self) -> Option<&Path> {
        match &self.tree {
            TreeSource::Path(path, _) => Some(path),
            TreeSource::InPlace(_) => None,
        }
    }

    /// Runs the scenario without a game world, and checks its expectations.
    ///
    /// This calls [`Scenario::start`] and then [`Scenario::check`]. If the nodes need the game's
    /// world, call those yourself, with [`Player::in_world`] in between.
    ///
    /// # Errors
    ///
    /// Fails if either of them does.
    pub fn run(&self, library: Library) -> Result<(), Diagnostics> {
        self.check(&mut self.start(library)?)
    }

    /// Adds the scenario's mocks, globals and subtrees to `library`, loads the tree, and creates an
    /// agent for it.
    ///
    /// # Errors
    ///
    /// Fails if the tree does not load.
    pub fn start(&self, mut library: Library) -> Result<Player, Diagnostics> {
        // Otherwise a mock's bindings are neither checked nor evaluated.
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

    /// Plays every step without checking its expectations. `each_tick` receives each tick's report,
    /// and can stop the run early.
    ///
    /// A step with `within` ends at the same tick as in [`Scenario::check`].
    ///
    /// # Errors
    ///
    /// Fails if a step's `reload` does not load, or its `set`, `setPrivate` or `force` is rejected.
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

    /// Plays the steps and checks their expectations. It stops at the first step that fails, and
    /// leaves the player there.
    ///
    /// # Errors
    ///
    /// Returns an error for each unmet expectation of that step. It also fails for any reason that
    /// [`Scenario::play`] does.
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
            let rejected = |error: bt_core::WriteError| {
                Diagnostic::error("wrong-type", error.to_string()).at(&self.source, value.span)
            };
            player.set(key, value).map_err(rejected)?;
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
