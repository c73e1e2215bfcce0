//! Notes a simulation's inputs and results, as the steps of a scenario.

use std::collections::BTreeMap;

use bt_core::json::{Json, JsonKind, Member};
use bt_core::{Status, Text, Value};
use bt_nodes::scenario::TickReport;
use serde_json::json;

/// A simulation that is left playing stops noting here.
pub(super) const MOST_STEPS: usize = 20_000;

#[derive(Default)]
pub(super) struct Script {
    steps: Vec<Step>,
    /// What the next tick is given.
    pub inputs: Inputs,
    blackboard: BTreeMap<Text, Value>,
    pub is_full: bool,
}

#[derive(Default)]
pub(super) struct Inputs {
    pub set: BTreeMap<String, Json>,
    pub send: BTreeMap<String, Json>,
}

struct Step {
    inputs: Inputs,
    ticks: u64,
    status: Status,
    changed: BTreeMap<String, Json>,
    /// What a tick did that is worth a step of its own.
    deeds: Vec<Member>,
}

pub(super) fn object<K: Into<String>>(members: impl IntoIterator<Item = (K, Json)>) -> Json {
    JsonKind::Object(members.into_iter().map(|(key, value)| Member::new(key, value)).collect())
        .into()
}

impl Script {
    pub fn new(blackboard: BTreeMap<Text, Value>) -> Script {
        Script { blackboard, ..Script::default() }
    }

    pub fn note(&mut self, report: &TickReport) {
        let inputs = std::mem::take(&mut self.inputs);
        self.is_full |= self.steps.len() >= MOST_STEPS;
        if self.is_full {
            return;
        }
        let before = std::mem::replace(&mut self.blackboard, report.blackboard.clone());
        let changed = (report.blackboard.iter())
            .filter(|(name, value)| before.get(*name) != Some(value))
            .map(|(name, value)| (name.to_string(), value.clone().into()));
        let (status, deeds) = (report.status, deeds(report));
        let is_quiet = deeds.is_empty() && inputs.set.is_empty() && inputs.send.is_empty();
        match self.steps.last_mut() {
            Some(last) if is_quiet && last.deeds.is_empty() && last.status == status => {
                last.ticks += 1;
                // A variable that was unset meanwhile can no longer be expected.
                last.changed.retain(|name, _| report.blackboard.contains_key(name.as_str()));
                last.changed.extend(changed);
            }
            _ => self.steps.push(Step {
                inputs,
                ticks: 1,
                status,
                changed: changed.collect(),
                deeds,
            }),
        }
    }

    pub fn to_json(&self) -> Json {
        self.steps.iter().map(Step::to_json).collect::<Vec<_>>().into()
    }
}

fn deeds(report: &TickReport) -> Vec<Member> {
    let told = json!(report);
    let has_news = report.calls.iter().any(|call| !call.ends_with(":tick"));
    let lists = [
        ("calls", has_news),
        ("log", !report.log.is_empty()),
        ("events", !report.events.is_empty()),
    ];
    let lists = lists
        .into_iter()
        .filter(|(_, is_told)| *is_told)
        .map(|(key, _)| Member::new(key, &told[key]));
    lists
        .chain((!report.faults.is_empty()).then(|| Member::new("faults", report.faults.len())))
        .collect()
}

impl Step {
    fn to_json(&self) -> Json {
        let filled = |key, map: &BTreeMap<String, Json>| {
            (!map.is_empty()).then(|| (key, object(map.clone())))
        };
        let expect =
            [Some(("status", json!(self.status).into())), filled("blackboard", &self.changed)];
        let deeds = self.deeds.iter().map(|deed| (deed.key.as_str(), deed.value.clone()));
        let members = [
            filled("set", &self.inputs.set),
            filled("send", &self.inputs.send),
            (self.ticks > 1).then(|| ("ticks", json!(self.ticks).into())),
            Some(("expect", object(expect.into_iter().flatten().chain(deeds)))),
        ];
        object(members.into_iter().flatten())
    }
}
