//! One agent that runs a draft, without a game.

use std::collections::BTreeMap;

use bt_core::document::Declaration;
use bt_core::json::Json;
use bt_core::trace::{Recorder, TraceTick};
use bt_core::{Agent, Library, Status, Tree};
use bt_nodes::mock::Given;
use bt_nodes::scenario::{Player, SCENARIO_VERSION};
use serde::Deserialize;
use serde_json::json;

use super::mocks::{self, Mocks};
use super::scenario::{Script, object};
use super::{Breakpoint, Frame, Present, Reel, Sample, Trigger, Wanted, split_private};
use crate::draft::{Drafts, first_error};
use crate::folder::{Folder, relative};
use crate::refusal::{Answer, Refusal};
use crate::shelf::{SCENARIO_ENDING, Shelf};

const MOST_TICKS_AT_ONCE: usize = 2000;

#[derive(Deserialize)]
pub(crate) struct Setup {
    #[serde(default)]
    pub mocks: Mocks,
    seed: u64,
    dt: f64,
}

pub(crate) struct Simulation {
    pub setup: Setup,
    pub reel: Reel,
    player: Player,
    script: Script,
}

/// What some ticks came to.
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
        shelf: &Shelf,
    ) -> Answer<Simulation> {
        if !(setup.dt > 0.0 && setup.dt <= 1e6) {
            return Err(Refusal::new(
                "The seconds of a tick must be above 0, and at most a million.",
            ));
        }
        // The game may be running on the library's own globals.
        library.set_globals(library.globals().fresh());
        library.registry_mut().set_stand_in(bt_nodes::mock::stand_in);
        let load = |library: &mut Library| {
            let refuse = |problems| {
                Refusal::new(format!("The tree cannot run: {}.", first_error(&problems)))
            };
            drafts.load(shelf, library).1.map_err(refuse)
        };
        let unmocked = load(&mut library)?;
        let program = recorded(&unmocked, 0, &library, &shelf.folder)?.1.program;
        let mut needed = mocks::needed_by(&unmocked, &program, library.registry());
        needed
            .iter_mut()
            .for_each(|(name, mock)| *mock = setup.mocks.remove(name).unwrap_or(mock.clone()));
        setup.mocks = needed;
        let given = Given::default();
        mocks::install(&setup.mocks, &given, library.registry_mut());

        let tree = load(&mut library)?;
        // Labels come from the real nodes, which the mocks have displaced.
        let (agent, mut reel) = recorded(&tree, setup.seed, &library, &shelf.folder)?;
        reel.program = program;
        Ok(Simulation {
            setup,
            reel,
            player: Player::new(library, agent).with_details(given),
            script: Script::default(),
        })
    }

    /// How things stand before the first tick.
    pub fn first_frame(&mut self) -> Frame {
        self.reel.advance(&TraceTick::default(), &Sample::of(self.player.agent_mut()))
    }

    /// Stops after a tick that hits one of `breakpoints`.
    pub fn step(
        &mut self,
        ticks: usize,
        breakpoints: &[Wanted],
        folder: &Folder,
    ) -> Answer<Progress> {
        let breakpoints = Breakpoint::compile_all(breakpoints, &self.reel.program);
        let mut progress = Progress::default();
        while progress.frames.len() < ticks.min(MOST_TICKS_AT_ONCE) && progress.stopped_at.is_none()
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
                self.reel.learn(&trace.trees, self.player.library(), folder)?;
            self.reel.moment = trace.start.clone();
            let mut frame = self.reel.advance(tick, &sample);
            report.events.iter().for_each(|event| frame.note_emitted(event));
            progress.frames.push(frame);
            let hit = Breakpoint::first_hit(&breakpoints, [tick], agent);
            progress.stopped_at = hit.and_then(|hit| hit.numbered(&self.reel.program));
        }
        Ok(progress)
    }

    /// `key` is a variable's name, or the key of a private one.
    pub fn set(&mut self, key: String, value: Json) -> Answer<Present> {
        let refuse = |cause: &str| Refusal::new(format!("That was refused: {cause}."));
        if let Some((scope, name)) = split_private(&key) {
            let tree = self.player.agent().tree().clone();
            let subtree = tree.nodes().find(|node| node.scope() == Some(scope));
            let subtree = subtree.ok_or_else(|| {
                refuse("a simulation cannot write it for a SubTree inside a bound one")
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
        Ok(Sample::of(agent).present(&now, &self.reel.program))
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
            return Err(Refusal::new("That event is waiting for the next tick already."));
        }
        self.player.agent_mut().send(name.as_str(), payload.to_value());
        self.script.inputs.send.insert(name, payload);
        Ok(())
    }

    /// The run so far as a scenario at `path`, about the tree at `tree`. Both are under the folder.
    pub fn to_scenario(&self, path: &str, tree: &str) -> Answer<Json> {
        let steps = self.script.to_json().map_err(|ticks| {
            Refusal::new(format!(
                "A scenario holds {ticks} ticks of this run. Restart, and save a shorter one."
            ))
        })?;
        let subtrees = self.subtrees(path, tree);
        let name = path.rsplit('/').next().unwrap_or(path);
        let globals = self.player.library().globals().declarations();
        let mut mocks = mocks::needed_by_all(&self.reel.program, self.player.library().registry());
        mocks.extend(self.setup.mocks.clone());
        let members = [
            Some(("version", json!(SCENARIO_VERSION).into())),
            Some(("name", name.trim_end_matches(SCENARIO_ENDING).into())),
            Some(("tree", relative(path, tree).into())),
            (!subtrees.is_empty()).then(|| ("trees", object(subtrees))),
            (!globals.is_empty()).then(|| ("globals", Declaration::write_all(globals))),
            (!mocks.is_empty()).then(|| ("mocks", json!(mocks).into())),
            Some(("seed", json!(self.setup.seed).into())),
            Some(("dt", self.setup.dt.into())),
            Some(("steps", steps)),
        ];
        Ok(object(members.into_iter().flatten()))
    }

    /// Returns the files of the subtrees, by what their SubTrees call them. `bt test` looks beside
    /// the tree, and the editor in its whole folder.
    fn subtrees(&self, path: &str, tree: &str) -> BTreeMap<String, Json> {
        let program = &self.reel.program;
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

fn recorded(tree: &Tree, seed: u64, library: &Library, folder: &Folder) -> Answer<(Agent, Reel)> {
    let (mut agent, mut reel) = (Agent::new(tree).with_seed(seed), Reel::default());
    agent.set_tracer(Recorder::new(1));
    if let Some(trace) = agent.tracer().map(Recorder::recorded) {
        reel.learn(&trace.trees, library, folder)?;
        reel.moment = trace.start.clone();
    }
    Ok((agent, reel))
}
