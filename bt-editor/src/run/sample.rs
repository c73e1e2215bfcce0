//! The data that the page shows about an agent, but that traces do not record.

use std::collections::BTreeMap;

use bt_core::trace::{Moment, NodeId, Reading, Recorder};
use bt_core::{Agent, Text, Value};
use serde::Serialize;

use super::Program;

/// Values by name. A private variable is stored under its [`private_key`].
pub(crate) type Variables = BTreeMap<String, serde_json::Value>;

/// Returns the key of a private variable. `page/run/variables.js` parses it.
pub(crate) fn private_key(scope: &str, name: &str) -> String {
    format!("\0{scope}\0{name}")
}

/// Returns the scope and the name in a [`private_key`].
pub(crate) fn split_private(key: &str) -> Option<(&str, &str)> {
    key.strip_prefix('\0')?.split_once('\0')
}

/// Returns the agent's globals that have a value. These are its squad's, if it has one.
pub(crate) fn globals_of(agent: &Agent) -> BTreeMap<Text, Value> {
    let globals = agent.globals();
    let names = globals.declarations().iter().map(|one| one.name.as_str());
    names.filter_map(|name| Some((name.into(), globals.get(name)?))).collect()
}

/// Returns an agent's own variables and its globals.
pub(crate) fn all_variables(agent: &Agent) -> BTreeMap<Text, Value> {
    globals_of(agent).into_iter().chain(agent.variables()).collect()
}

/// An agent's globals and its nodes' readings between two ticks.
#[derive(Clone, Default)]
pub(crate) struct Sample {
    /// By name, with `None` for one that is unset.
    globals: Vec<(String, Option<serde_json::Value>)>,
    readings: Vec<(NodeId, Reading)>,
}

/// The readings shown on a node's card.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Gauge {
    node: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    holds: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    time_left: Option<f64>,
}

/// The current state, including writes since the last tick.
#[derive(Serialize)]
pub(crate) struct Present {
    variables: Variables,
    gauges: Vec<Gauge>,
}

impl Sample {
    /// Takes a sample. The agent must have a [`Recorder`], which numbers the nodes.
    pub fn of(agent: &mut Agent) -> Sample {
        let readings = agent.readings().into_iter();
        let id = |reading: &Reading| agent.tracer::<Recorder>()?.id_of(reading.node());
        // A variable that the tree declares hides the global of its name.
        let own = agent.variables();
        let names = agent.globals().declarations().iter().map(|global| &global.name);
        let value = |name: &str| agent.get::<Value>(name).map(|value| value.to_serde());
        let globals = names.filter(|name| !own.contains_key(name.as_str()));
        Sample {
            globals: globals.map(|name| (name.clone(), value(name))).collect(),
            readings: readings.filter_map(|reading| Some((id(&reading)?, reading))).collect(),
        }
    }

    /// Returns a sample for an earlier tick of the same frame, whose readings are unknown.
    pub fn without_readings(&self) -> Sample {
        Sample { globals: self.globals.clone(), readings: Vec::new() }
    }

    pub fn variables(&self, moment: &Moment) -> Variables {
        let mut variables = moment.variables.clone();
        for (name, value) in &self.globals {
            match value {
                Some(value) => variables.insert(name.clone(), value.clone()),
                None => variables.remove(name),
            };
        }
        for (scope, own) in &moment.private {
            variables
                .extend(own.iter().map(|(name, value)| (private_key(scope, name), value.clone())));
        }
        variables
    }

    pub fn gauges(&self, program: &Program) -> Vec<Gauge> {
        let gauge = |(id, reading): &(NodeId, Reading)| {
            // A node without a score of its own scores 1.
            let score = reading
                .score
                .filter(|score| *score != 1.0 || reading.node().meta().name == "Score");
            Some(Gauge {
                node: program.number_of(*id)?,
                holds: reading.holds,
                score,
                time_left: reading.time_left,
            })
        };
        self.readings.iter().filter_map(gauge).collect()
    }

    pub fn present(&self, moment: &Moment, program: &Program) -> Present {
        Present { variables: self.variables(moment), gauges: self.gauges(program) }
    }
}
