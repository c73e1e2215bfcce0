//! Runs a draft on one agent, without a game.

use std::collections::BTreeMap;

use bt_core::json::Json;
use bt_core::trace::{Recorder, TraceTick};
use bt_core::{Agent, Library, Status, Tree};
use bt_nodes::mock::Given;
use bt_nodes::scenario::{Player, SCENARIO_VERSION};
use serde::Deserialize;
use serde_json::json;

use super::mocks::{self, Mocks};
use super::scenario::{Script, object};
use super::{Breakpoint, BreakpointSpec, Frame, Playback, Present, Sample, Trigger, split_private};
use crate::catalog::{Catalog, SCENARIO_ENDING};
use crate::draft::{Drafts, first_error};
use crate::folder::{Folder, relative};
use crate::globals;
use crate::refusal::{Answer, Refusal};

const MAX_TICKS_AT_ONCE: usize = 2000;

#[derive(Deserialize)]
pub(crate) struct Setup {
    #[serde(default)]
    pub mocks: Mocks,
    seed: u64,
    dt: f64,
}

pub(crate) struct Simulation {
    pub setup: Setup,
    pub playback: Playback,
    player: Player,
    script: Script,
}

/// The result of running some ticks.
#[derive(Default)]
pub(crate) struct Progress {
    pub frames: Vec<Frame>,
    pub stopped_at: Option<Trigger<usize>>,
    pub has_program_grown: bool,
}

impl Simulation {
    pub fn start(
        drafts: &Drafts,
        mut setup: Setup,
        mut library: Library,
        catalog: &Catalog,
    ) -> Answer<Simulation> {
        if !(setup.dt > 0.0 && setup.dt <= 1e6) {
            return Err(Refusal::new(
                "A tick must last more than 0 seconds, and at most a million.",
            ));
        }
        // The game may be running on the library's own globals.
        library.set_globals(library.globals().fresh());
        library.registry_mut().set_stand_in(bt_nodes::mock::stand_in);
        let load = |library: &mut Library| {
            let refuse = |problems| {
                Refusal::new(format!("The tree cannot run: {}.", first_error(&problems)))
            };
            drafts.load(catalog, library).1.map_err(refuse)
        };
        let unmocked = load(&mut library)?;
        let program = recorded(&unmocked, 0, &library, &catalog.folder)?.1.program;
        let mut needed = mocks::needed_by(&unmocked, &program, library.registry());
        needed
            .iter_mut()
            .for_each(|(name, mock)| *mock = setup.mocks.remove(name).unwrap_or(mock.clone()));
        setup.mocks = needed;
        let given = Given::default();
        mocks::install(&setup.mocks, &given, library.registry_mut());

        let tree = load(&mut library)?;
        // Take the labels from the real nodes, which the mocks have replaced.
        let (agent, mut playback) = recorded(&tree, setup.seed, &library, &catalog.folder)?;
        playback.program = program;
        Ok(Simulation {
            setup,
            playback,
            player: Player::new(library, agent).with_details(given),
            script: Script::default(),
        })
    }

    /// Returns the state before the first tick.
    pub fn first_frame(&mut self) -> Frame {
        self.playback.advance(&TraceTick::default(), &Sample::of(self.player.agent_mut()))
    }

    /// Runs ticks, and stops after one that hits a breakpoint.
    pub fn step(
        &mut self,
        ticks: usize,
        breakpoints: &[BreakpointSpec],
        folder: &Folder,
    ) -> Answer<Progress> {
        let breakpoints = Breakpoint::compile_all(breakpoints, &self.playback.program);
        let mut progress = Progress::default();
        while progress.frames.len() < ticks.min(MAX_TICKS_AT_ONCE) && progress.stopped_at.is_none()
        {
            if self.player.agent().is_stopped() {
                return Err(Refusal::new(
                    "A node panicked, and the agent has stopped. Restart the simulation.",
                ));
            }
            let report = self.player.tick(self.setup.dt);
            let sample = Sample::of(self.player.agent_mut());
            let agent = self.player.agent();
            self.script.note(&report, agent);
            let Some(trace) = agent.tracer().map(Recorder::recorded) else { break };
            let Some(tick) = trace.ticks.back() else { break };
            progress.has_program_grown |=
                self.playback.learn(&trace.trees, self.player.library(), folder)?;
            self.playback.moment = trace.start.clone();
            let mut frame = self.playback.advance(tick, &sample);
            report.events.iter().for_each(|event| frame.note_emitted(event));
            progress.frames.push(frame);
            let hit = Breakpoint::first_hit(&breakpoints, [tick], agent);
            progress.stopped_at = hit.and_then(|hit| hit.numbered(&self.playback.program));
        }
        Ok(progress)
    }

    /// Sets a variable. `key` is its name, or the key of a private variable.
    pub fn set(&mut self, key: String, value: Json) -> Answer<Present> {
        let refuse = |cause: &str| Refusal::new(format!("Cannot set the variable: {cause}."));
        if let Some((scope, name)) = split_private(&key) {
            let tree = self.player.agent().tree().clone();
            let subtree = tree.nodes().find(|node| node.scope() == Some(scope));
            let subtree = subtree.ok_or_else(|| {
                refuse("a simulation cannot write private variables inside a dynamic subtree")
            })?;
            let subtree = self.player.name_of(subtree);
            self.player
                .set_private(&subtree, name, &value)
                .map_err(|error| refuse(error.message()))?;
            self.script.inputs.private.entry(subtree).or_default().insert(name.into(), value);
        } else {
            self.player.set(&key, &value).map_err(|error| refuse(&error.to_string()))?;
            self.script.inputs.set.insert(key, value);
        }
        let agent = self.player.agent_mut();
        let now = agent.tracer().map(Recorder::now).unwrap_or_default();
        Ok(Sample::of(agent).present(&now, &self.playback.program))
    }

    pub fn force(&mut self, nodes: &[usize], succeeds: Option<bool>) -> Answer<()> {
        let tree = self.player.agent().tree().clone();
        // The agent's own tree comes first in the program.
        for node in nodes.iter().filter_map(|node| tree.node(*node)) {
            let name = self.player.name_of(node);
            self.player.force(&name, succeeds).map_err(|error| Refusal::new(error.message()))?;
            self.script.inputs.force.insert(name, json!(succeeds.map(Status::from)).into());
        }
        Ok(())
    }

    pub fn send(&mut self, name: String, payload: Json) -> Answer<()> {
        // A scenario's step names each event once.
        if self.script.inputs.send.contains_key(&name) {
            return Err(Refusal::new("That event is already queued for the next tick."));
        }
        self.player.agent_mut().send(name.as_str(), payload.to_value());
        self.script.inputs.send.insert(name, payload);
        Ok(())
    }

    /// Returns the run so far as a scenario to save at `path`, for the tree at `tree`. Both paths
    /// are relative to the folder.
    pub fn to_scenario(&self, path: &str, tree: &str, catalog: &Catalog) -> Answer<Json> {
        let steps = self.script.to_json().map_err(|ticks| {
            Refusal::new(format!(
                "A scenario can hold only {ticks} ticks of this run. Restart, and save a shorter one."
            ))
        })?;
        let subtrees = self.subtrees(path, tree);
        let name = path.rsplit('/').next().unwrap_or(path);
        let globals = globals::for_scenario(self.player.library().globals(), path, tree, catalog)?;
        let mut mocks =
            mocks::needed_by_all(&self.playback.program, self.player.library().registry());
        mocks.extend(self.setup.mocks.clone());
        let members = [
            Some(("version", json!(SCENARIO_VERSION).into())),
            Some(("name", name.trim_end_matches(SCENARIO_ENDING).into())),
            Some(("tree", relative(path, tree).into())),
            (!subtrees.is_empty()).then(|| ("trees", object(subtrees))),
            globals.map(|globals| ("globals", globals)),
            (!mocks.is_empty()).then(|| ("mocks", json!(mocks).into())),
            Some(("seed", json!(self.setup.seed).into())),
            Some(("dt", self.setup.dt.into())),
            Some(("steps", steps)),
        ];
        Ok(object(members.into_iter().flatten()))
    }

    /// Returns the subtrees' files by the names that SubTree nodes use. A scenario needs them
    /// because `bt test` searches only the tree's folder, while the editor searches all of its own.
    fn subtrees(&self, path: &str, tree: &str) -> BTreeMap<String, Json> {
        let program = &self.playback.program;
        let entry = |node: &super::program::Node| {
            let document = &program.documents[node.document];
            let file = document.path.as_ref().filter(|file| tree.contains('/') && *file != tree)?;
            let id = match node.parent {
                Some(parent) => {
                    program.nodes[parent].subtree.as_ref()?.get("treeAssetId")?.as_str()?
                }
                None => document.name.as_ref()?,
            };
            Some((id.to_string(), relative(path, file).into()))
        };
        program.nodes.iter().filter_map(entry).collect()
    }
}

fn recorded(
    tree: &Tree,
    seed: u64,
    library: &Library,
    folder: &Folder,
) -> Answer<(Agent, Playback)> {
    let (mut agent, mut playback) = (Agent::new(tree).with_seed(seed), Playback::default());
    agent.set_tracer(Recorder::new(1));
    if let Some(trace) = agent.tracer().map(Recorder::recorded) {
        playback.learn(&trace.trees, library, folder)?;
        playback.moment = trace.start.clone();
    }
    Ok((agent, playback))
}
