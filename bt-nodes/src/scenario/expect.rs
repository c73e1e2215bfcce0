//! What a step expects, and how that differs from what happened.

use std::collections::BTreeMap;

use bt_core::diagnostic::Span;
use bt_core::json::{Json, Member};
use bt_core::names::quote;
use bt_core::{Agent, Fault, Status, Value};
use serde_json::{Value as Plain, json};

use super::mentions::{Mentions, Received};
use super::node_names::{NodeNames, split_number};
use super::player::{TickReport, event_json};

/// Lists are truncated this far past their expected length, to save memory.
const MAX_EXCESS: usize = 100;

#[derive(Debug, Default)]
pub(super) struct Expectation {
    pub status: Option<(Status, Span)>,
    pub blackboard: Vec<Member>,
    /// In the order of [`LISTS`].
    pub lists: [Option<Json>; 5],
    pub given: Option<Json>,
    pub faults: Option<(u64, Span)>,
    pub mentions: Mentions,
}

pub(super) const LISTS: [&str; 5] = ["calls", "log", "events", "ran", "changes"];
const RAN: usize = 3;

/// What happened in a step's ticks, as far as it is needed.
#[derive(Default)]
pub(super) struct Seen {
    lists: [Vec<Plain>; 5],
    given: BTreeMap<String, Vec<Plain>>,
    faults: u64,
    first_fault: Option<Fault>,
    received: Received,
}

impl Seen {
    pub fn add(&mut self, report: &TickReport, expected: &Expectation) {
        let lists: [Vec<Plain>; 5] = [
            report.calls.iter().map(|call| call.as_str().into()).collect(),
            report.log.iter().map(|line| line.message().into()).collect(),
            report.events.iter().map(event_json).collect(),
            report.ran.iter().map(|leaf| leaf.as_str().into()).collect(),
            report.changes.iter().map(|(name, value)| json!({ name: value.to_serde() })).collect(),
        ];
        let room = |expected: Option<&Json>| {
            expected.and_then(Json::as_list).map(|items| items.len() + MAX_EXCESS)
        };
        for ((seen, new), expected) in self.lists.iter_mut().zip(lists).zip(&expected.lists) {
            seen.extend(new);
            seen.truncate(room(expected.as_ref()).unwrap_or(0));
        }
        for (mock, values) in &report.given {
            let Some(expected) = &expected.given else { break };
            let seen = self.given.entry(mock.to_string()).or_default();
            seen.extend(values.iter().map(Value::to_serde));
            seen.dedup();
            seen.truncate(room(expected.get(mock)).unwrap_or(MAX_EXCESS));
        }
        expected.mentions.record(report, &mut self.received);
        self.faults += report.faults.len() as u64;
        self.first_fault = self.first_fault.take().or_else(|| report.faults.first().cloned());
    }

    /// Returns a list. A leaf in `ran` is written as it is expected, if that means it.
    fn list(&self, list: usize, expected: &Json) -> Plain {
        let mut items = self.lists[list].clone();
        let wanted = expected.as_list().filter(|_| list == RAN).unwrap_or_default();
        for (item, wanted) in items.iter_mut().zip(wanted) {
            let (Some(leaf), Some(wanted)) = (item.as_str(), wanted.as_str()) else { continue };
            if is_same_leaf(wanted, leaf) {
                *item = wanted.into();
            }
        }
        items.into()
    }
}

impl Expectation {
    /// Returns whether it needs the details of each tick.
    pub fn needs_trace(&self) -> bool {
        self.lists[RAN..].iter().any(Option::is_some)
    }

    pub fn needs_given(&self) -> bool {
        self.given.is_some() || !self.mentions.called_with.is_empty()
    }

    pub fn differences(
        &self,
        seen: &Seen,
        agent: &Agent,
        names: &mut NodeNames,
    ) -> Vec<(Span, String)> {
        let mut differences = self.mentions.differences(&seen.received, agent, names);
        if let Some(((expected, span), actual)) =
            self.status.zip(agent.status()).filter(|((expected, _), actual)| expected != actual)
        {
            differences.push((span, format!("the status is {actual}, not {expected}")));
        }
        for Member { key, value: expected, .. } in &self.blackboard {
            let actual = agent.get::<Value>(key).map(|value| value.to_serde());
            if !is_close(&expected.to_serde(), actual.as_ref().unwrap_or(&Plain::Null)) {
                let actual = actual.map_or("unset".into(), |actual| actual.to_string());
                differences
                    .push((expected.span, format!("{} is {actual}, not {expected}", quote(key))));
            }
        }
        let lists = self.lists.iter().enumerate().filter_map(|(list, expected)| {
            expected.as_ref().map(|expected| (LISTS[list], expected, seen.list(list, expected)))
        });
        let given = self.given.as_ref().map(|expected| ("given", expected, json!(seen.given)));
        for (name, expected, actual) in lists.chain(given) {
            if !is_close(&expected.to_serde(), &actual) {
                differences.push((
                    expected.span,
                    format!("`{name}` is {}, not {expected}", Json::from(actual)),
                ));
            }
        }
        let (expected, span) = self.faults.unwrap_or_default();
        if seen.faults != expected {
            let first = seen
                .first_fault
                .as_ref()
                .map(|fault| format!("; the first: {fault}"))
                .unwrap_or_default();
            differences.push((
                span,
                format!("the number of faults is {}, not {expected}{first}", seen.faults),
            ));
        }
        differences
    }
}

/// `Wait` means any Wait, and `Wait#1` also the only one.
fn is_same_leaf(expected: &str, actual: &str) -> bool {
    let both = expected.rsplit_once(':').zip(actual.rsplit_once(':'));
    both.is_some_and(|((expected, answer), (actual, same))| {
        let is_any = split_number(actual).is_some_and(|(name, _)| name == expected);
        answer == same && (is_any || split_number(expected) == Some((actual, 1)))
    })
}

/// Compares two values, ignoring rounding errors such as that of 0.1 + 0.2.
pub(super) fn is_close(expected: &Plain, actual: &Plain) -> bool {
    match (expected, actual) {
        (Plain::Number(a), Plain::Number(b)) if a.is_f64() || b.is_f64() => a
            .as_f64()
            .zip(b.as_f64())
            .is_some_and(|(a, b)| (a - b).abs() <= 1e-9 * a.abs().max(1.0)),
        (Plain::Array(a), Plain::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_close(a, b))
        }
        // A vector, written as a list.
        (Plain::Array(axes), Plain::Object(vector))
            if matches!(axes.len(), 2 | 3) && axes.len() == vector.len() =>
        {
            axes.iter()
                .zip(["x", "y", "z"])
                .all(|(a, axis)| vector.get(axis).is_some_and(|b| is_close(a, b)))
        }
        (Plain::Object(a), Plain::Object(b)) => {
            a.len() == b.len()
                && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| is_close(a, b)))
        }
        _ => expected == actual,
    }
}
