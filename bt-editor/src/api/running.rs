//! Simulations, trace files, and orders to the game.

use bt_core::diagnostic::Source;
use bt_core::json::Json;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::Api;
use crate::catalog;
use crate::draft::{Drafts, first_error};
use crate::game::Order;
use crate::lock::lock;
use crate::refusal::{Answer, Refusal};
use crate::run::{
    BreakpointSpec, Frame, Mocks, Present, Program, Replay, Setup, Simulation, Trigger,
};
use crate::saving::{Outcome, Target, save_scenario};

/// Pages do not report when they close, so the oldest simulation is dropped at this limit.
const MAX_SIMULATIONS: usize = 16;

#[derive(Deserialize)]
pub(super) struct Id {
    id: u64,
}

#[derive(Serialize)]
pub(super) struct Started {
    id: u64,
    mocks: Mocks,
    program: Program,
    frame: Frame,
}

#[derive(Deserialize)]
pub(super) struct Steps {
    ticks: usize,
    #[serde(default)]
    breakpoints: Vec<BreakpointSpec>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Stepped {
    frames: Vec<Frame>,
    stopped_at: Option<Trigger<usize>>,
    /// Present only if trees were added to it.
    program: Option<Program>,
}

/// A variable and its value, or an event and its payload.
#[derive(Deserialize)]
pub(super) struct Named {
    name: String,
    value: Box<RawValue>,
}

#[derive(Deserialize)]
pub(super) struct Forcing {
    nodes: Vec<usize>,
    /// `None` stops forcing the result, so that the nodes run again.
    succeeds: Option<bool>,
}

#[derive(Deserialize)]
pub(super) struct Condition {
    pub text: String,
}

/// The tree file that a scenario tests.
#[derive(Deserialize)]
pub(super) struct Subject {
    tree: String,
}

#[derive(Deserialize)]
pub(super) struct Upload {
    name: String,
    text: String,
    /// Whether it follows the part that was sent last.
    #[serde(default)]
    continues: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Replayed {
    is_cut_off: bool,
    program: Program,
    frames: Vec<Frame>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum OrderRequest {
    Watch(String),
    Pause {},
    Resume {},
    Step {},
    Set(Named),
    Send(Named),
    Force(Forcing),
}

impl Api {
    pub(super) fn start(&self, drafts: Drafts, setup: Setup) -> Answer<Started> {
        let mut simulation = Simulation::start(&drafts, setup, self.library(), &self.catalog)?;
        let mut all = lock(&self.simulations);
        let started = Started {
            id: all.keys().next_back().map_or(1, |last| last + 1),
            mocks: simulation.setup.mocks.clone(),
            program: simulation.playback.program.clone(),
            frame: simulation.first_frame(),
        };
        all.insert(started.id, simulation);
        if all.len() > MAX_SIMULATIONS {
            all.pop_first();
        }
        Ok(started)
    }

    fn in_simulation<T>(
        &self,
        Id { id }: Id,
        act: impl FnOnce(&mut Simulation) -> Answer<T>,
    ) -> Answer<T> {
        let mut all = lock(&self.simulations);
        let simulation = all
            .get_mut(&id)
            .ok_or_else(|| Refusal::new("That simulation has ended. Restart it."))?;
        act(simulation)
    }

    pub(super) fn step(&self, id: Id, Steps { ticks, breakpoints }: Steps) -> Answer<Stepped> {
        self.in_simulation(id, |simulation| {
            let progress = simulation.step(ticks, &breakpoints, &self.catalog.folder)?;
            Ok(Stepped {
                frames: progress.frames,
                stopped_at: progress.stopped_at,
                program: progress.has_program_grown.then(|| simulation.playback.program.clone()),
            })
        })
    }

    pub(super) fn set(&self, id: Id, Named { name, value }: Named) -> Answer<Present> {
        self.in_simulation(id, |simulation| simulation.set(name, self.value(&value)?))
    }

    pub(super) fn force(&self, id: Id, Forcing { nodes, succeeds }: Forcing) -> Answer<()> {
        self.in_simulation(id, |simulation| simulation.force(&nodes, succeeds))
    }

    pub(super) fn send(&self, id: Id, Named { name, value }: Named) -> Answer<()> {
        self.in_simulation(id, |simulation| simulation.send(name, self.value(&value)?))
    }

    fn value(&self, raw: &RawValue) -> Answer<Json> {
        // `serde_json::Value` would reorder the keys.
        let json = catalog::parse(&Source::new("the value", raw.get()), self.library.limits());
        let json = json.map_err(|problems| Refusal::new(first_error(&problems)))?;
        let limit = self.library.limits().value_depth;
        if json.depth() > limit {
            Err(Refusal::new(format!("The value is nested past the limit of {limit} levels.")))
        } else {
            Ok(json)
        }
    }

    pub(super) fn save_run(
        &self,
        id: Id,
        target: Target,
        Subject { tree }: Subject,
    ) -> Answer<Outcome> {
        let scenario = self.in_simulation(id, |simulation| {
            simulation.to_scenario(&target.path, &tree, &self.catalog)
        })?;
        let _saving = lock(&self.saving);
        save_scenario(&self.catalog, &target, &scenario)
    }

    pub(super) fn trace(&self, Upload { name, text, continues }: Upload) -> Answer<Replayed> {
        let mut replay = lock(&self.replay);
        if !continues {
            *replay = Replay::default();
        }
        let frames = replay.read(&name, &text, &self.library, &self.catalog.folder)?;
        Ok(Replayed {
            program: replay.playback.program.clone(),
            frames,
            is_cut_off: replay.is_cut_off,
        })
    }

    pub(super) fn order(&self, request: OrderRequest) -> Answer<()> {
        let order = match request {
            OrderRequest::Watch(agent) => {
                let key = agent.parse().map_err(|_| Refusal::new("There is no such agent."))?;
                lock(&self.link).pick(key);
                return Ok(());
            }
            OrderRequest::Force(Forcing { nodes, succeeds }) => {
                Order::Force(lock(&self.viewer).ids_of(&nodes), succeeds)
            }
            OrderRequest::Pause {} => Order::Pause,
            OrderRequest::Resume {} => Order::Resume,
            OrderRequest::Step {} => Order::Step,
            OrderRequest::Set(Named { name, value }) => Order::Set(name, self.value(&value)?),
            OrderRequest::Send(Named { name, value }) => Order::Send(name, self.value(&value)?),
        };
        lock(&self.link).order(order)
    }
}
