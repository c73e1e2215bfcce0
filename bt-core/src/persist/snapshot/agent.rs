//! The stored form of one agent. The outlines of its trees are stored next to it.

use serde::{Deserialize, Serialize};

use super::{Unsaved, UnsavedKind};
use crate::base::clock::Clock;
use crate::base::data::Data;
use crate::node::host::Outbox;
use crate::persist::guard::guarded;
use crate::persist::migrate::{
    Built, HELD_TRANSIENT, Matcher, Matching, Outline, Outlines, Plan, Previous, Run, States,
    Variable, blocks_of,
};
use crate::vm::Phase;
use crate::vm::transfer::Header;
use crate::{Agent, Change, Entity, Event, Globals, Status, Text, Tree, Value};

/// Binary formats store fields by position, so any change here is a new version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SavedAgent {
    pub entity: Option<Entity>,
    pub clock: Clock,
    pub ticks: u32,
    generator: u64,
    status: Option<Status>,
    phase: Phase,
    runs_once: bool,
    events: Vec<SavedEvent>,
    refused_events: u32,
    pub runs: Vec<Run>,
    states: Vec<SavedState>,
    pub unsaved: Vec<Unsaved>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SavedEvent {
    name: Text,
    #[serde(with = "crate::base::data::exact_value")]
    payload: Option<Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SavedState {
    run: usize,
    node: u32,
    /// `None` if it could not be saved.
    data: Option<Data>,
}

impl SavedAgent {
    pub fn of(agent: &Agent, outlines: &mut Outlines) -> SavedAgent {
        let (header, mut unsaved) = (agent.header(), Vec::new());
        let mut can_save = |kind, name: &str, value: &Value| {
            Data::check(value)
                .map_err(|error| unsaved.push(Unsaved::new(kind, name, error)))
                .is_ok()
        };
        let mut runs = Run::all_of(agent, outlines);
        for Variable { name, subtree, value, argument, .. } in
            runs.iter_mut().flat_map(|run| &mut run.variables)
        {
            let kind = subtree.map_or(UnsavedKind::Variable, |_| UnsavedKind::PrivateVariable);
            (*value, *argument) = (value.take().filter(|value| can_save(kind, name, value)), None);
        }
        let events = agent.inbox().iter();
        let events =
            events.filter(|event| can_save(UnsavedKind::Event, &event.name, &event.payload));
        let events = events
            .map(|event| SavedEvent {
                name: event.name.clone(),
                payload: Some(event.payload.clone()),
            })
            .collect();
        let mut states = Vec::new();
        for (run, (block, _)) in blocks_of(agent).into_iter().enumerate() {
            for (node, state) in block.own_states() {
                let path = || block.tree().node_at(node).path();
                let data = guarded(|| state.save().map_err(|error| error.to_string()))
                    .unwrap_or_else(|message| Err(format!("it panicked: {message}")))
                    .map_err(|why| unsaved.push(Unsaved::new(UnsavedKind::State, &path(), why)));
                states.push(SavedState { run, node, data: data.ok() });
            }
        }
        SavedAgent {
            entity: Some(header.entity),
            clock: header.clock,
            ticks: header.ticks,
            generator: header.generator,
            status: header.status,
            phase: header.phase,
            runs_once: header.runs_once,
            events,
            refused_events: header.refused.min(u32::MAX.into()) as u32,
            runs,
            states,
            unsaved,
        }
    }

    pub fn check(&self, outlines: &[Outline]) -> Result<(), &'static str> {
        let previous = Previous { outlines, runs: &self.runs };
        let has_node = |state: &SavedState| {
            state.run < self.runs.len()
                && (state.node as usize) < previous.outline(state.run).nodes.len()
        };
        if !previous.is_sound() || !self.states.iter().all(has_node) {
            return Err("it names a node that its tree does not have");
        }
        // The host may have sent the limit, and the tree raised as many in a tick and again in a halt.
        if self.events.len() > 3 * Outbox::DEFAULT_LIMIT {
            return Err("it has more events than an agent holds");
        }
        Ok(())
    }

    pub fn map_entities(&mut self, map: &mut impl FnMut(Entity) -> Option<Entity>) {
        self.entity = self.entity.and_then(&mut *map);
        let variables = self.runs.iter_mut().flat_map(|run| &mut run.variables);
        let values = variables.flat_map(|variable| &mut variable.value);
        for value in values.chain(self.events.iter_mut().flat_map(|event| &mut event.payload)) {
            *value = value.map_entities(map);
        }
        self.states
            .iter_mut()
            .flat_map(|state| &mut state.data)
            .for_each(|data| data.map_entities(map));
    }

    /// The first step of a restore, which changes no agent. `matcher` must have been used only with
    /// these outlines. The error says why the agent cannot be restored.
    pub fn build(
        &self,
        tree: &Tree,
        outlines: &[Outline],
        matcher: &mut Matcher,
    ) -> Result<Built, String> {
        let previous = Previous { outlines, runs: &self.runs };
        let matching = matcher.matching(previous, tree, &[]);
        let mut states = self.states(&matching);
        let mut plan = Plan::new(previous, &matching, &mut states);
        plan.report_missed_halts(previous, tree);
        Built::new(previous, &matching, plan, states)
            .map_err(|message| format!("a state's `Default` panicked: {message}"))
    }

    /// The second step, for an existing agent.
    pub fn restore(&self, built: Built, agent: &mut Agent) -> Vec<Change> {
        let objects = self.unsaved.iter().filter(|unsaved| unsaved.kind == UnsavedKind::Variable);
        let objects: Vec<_> = objects
            .filter_map(|unsaved| Some((unsaved.name(), agent.get::<Value>(unsaved.name())?)))
            .collect();
        self.import_header(agent);
        let mut changes = built.give_to(agent);
        // One that no longer fits is reported like the others.
        objects.into_iter().for_each(|(name, object)| _ = agent.set(name, object));
        changes.extend(self.unsaved.iter().filter_map(Unsaved::as_change));
        changes
    }

    /// The second step, for a new agent, which may have a set of globals of its own.
    pub fn new_agent(&self, built: Built, globals: Option<Globals>) -> (Agent, Vec<Change>) {
        let (agent, mut changes) = built.into_agent(|agent| {
            agent.replace_own_globals(globals);
            self.import_header(agent);
        });
        changes.extend(self.unsaved.iter().filter_map(Unsaved::as_change));
        (agent, changes)
    }

    fn import_header(&self, agent: &mut Agent) {
        let header = Header {
            entity: self.entity.unwrap_or(agent.entity()),
            clock: self.clock,
            ticks: self.ticks,
            generator: self.generator,
            status: self.status,
            phase: self.phase,
            runs_once: self.runs_once,
            refused: self.refused_events.into(),
        };
        let event =
            |SavedEvent { name, payload }: &SavedEvent| Event::new(name.clone(), payload.clone());
        agent.import_header(header, self.events.iter().map(event).collect());
    }

    fn states(&self, matching: &Matching) -> States {
        let mut states = States::default();
        for SavedState { run, node, data } in &self.states {
            let node = (*run, *node);
            let Some((tree, image)) = matching.node(node) else { continue };
            let Some(data) = data else {
                states.invalid.insert(node, "its state could not be saved".into());
                continue;
            };
            let problem = match guarded(|| tree.load_state(image, data)) {
                Err(message) => Some(format!("its state panicked as it was read: {message}")),
                Ok(Err(error)) => Some(format!("its saved state no longer fits: {error}")),
                Ok(Ok(state)) => {
                    states.fit.insert(node, state);
                    data.held_transient().then(|| HELD_TRANSIENT.into())
                }
            };
            states.invalid.extend(problem.map(|problem| (node, problem)));
        }
        states
    }
}
