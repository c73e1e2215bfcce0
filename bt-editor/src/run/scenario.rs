//! Records a simulation's inputs and results as the steps of a scenario.
//!
//! A scenario checks only what a step names, and only after the step. So each tick becomes a step
//! that names every list, even an empty one, and every variable if any has changed.

use std::collections::BTreeMap;

use bt_core::json::{Json, JsonKind, Member};
use bt_core::{Agent, Value};
use bt_nodes::scenario::TickReport;
use serde_json::json;

use super::all_variables;

/// Recording stops at this size, because a larger scenario file could not be loaded.
const MAX_VALUES: usize = 400_000;

#[derive(Default)]
pub(super) struct Script {
    steps: Vec<Json>,
    /// The inputs of the next tick.
    pub inputs: Inputs,
    values: usize,
    blackboard: BTreeMap<String, Json>,
}

#[derive(Default)]
pub(super) struct Inputs {
    pub set: BTreeMap<String, Json>,
    /// By SubTree.
    pub private: BTreeMap<String, BTreeMap<String, Json>>,
    pub force: BTreeMap<String, Json>,
    pub send: BTreeMap<String, Json>,
}

pub(super) fn object<K: Into<String>>(members: impl IntoIterator<Item = (K, Json)>) -> Json {
    JsonKind::Object(members.into_iter().map(|(key, value)| Member::new(key, value)).collect())
        .into()
}

impl Script {
    pub fn note(&mut self, report: &TickReport, agent: &Agent) {
        let Inputs { set, private, force, send } = std::mem::take(&mut self.inputs);
        if self.values > MAX_VALUES {
            return;
        }
        let tree = agent.tree();
        let unset = tree.variable_names().map(|name| (name.to_string(), Value::NULL));
        let is_relevant =
            |name: &str| tree.variable(name).is_some() || report.blackboard.contains_key(name);
        let current = all_variables(agent).into_iter().filter(|(name, _)| is_relevant(name));
        let current = current.map(|(name, value)| (name.to_string(), value));
        let mut blackboard: BTreeMap<_, Json> =
            unset.chain(current).map(|(name, value)| (name, value.into())).collect();
        if std::mem::replace(&mut self.blackboard, blackboard.clone()) == blackboard {
            blackboard.clear();
        }
        let changes =
            report.changes.iter().map(|(name, value)| object([(name, value.clone().into())]));
        let given =
            report.given.iter().map(|(mock, values)| (&**mock, Value::from(values.clone()).into()));
        let details = [
            ("ran", json!(report.ran).into()),
            ("changes", Vec::from_iter(changes).into()),
            ("given", object(given)),
        ];

        let told = json!(report);
        let filled =
            |key, map: BTreeMap<String, Json>| (!map.is_empty()).then(|| (key, object(map)));
        let expect =
            [Some(("status", Json::from(&told["status"]))), filled("blackboard", blackboard)]
                .into_iter()
                .flatten()
                .chain(details)
                .chain(["calls", "log", "events"].map(|key| (key, Json::from(&told[key]))))
                .chain((!report.faults.is_empty()).then(|| ("faults", report.faults.len().into())));
        let private = private.into_iter().map(|(subtree, own)| (subtree, object(own))).collect();
        let members = [
            filled("set", set),
            filled("setPrivate", private),
            filled("force", force),
            filled("send", send),
            Some(("expect", object(expect))),
        ];
        let step = object(members.into_iter().flatten());
        self.values += count_values(&step);
        self.steps.push(step);
    }

    /// Returns the steps, or how many ticks would have fitted.
    pub fn to_json(&self) -> Result<Json, usize> {
        if self.values > MAX_VALUES {
            Err(self.steps.len() - 1)
        } else {
            Ok(self.steps.clone().into())
        }
    }
}

fn count_values(json: &Json) -> usize {
    let members = json.as_object().into_iter().flatten().map(|member| &member.value);
    1 + members.chain(json.as_list().into_iter().flatten()).map(count_values).sum::<usize>()
}
