//! Reads a scenario's `mocks`.

use bt_core::json::{Json, Members, Reader};
use bt_core::meta::NodeKind;
use bt_core::{Diagnostic, Status, ValueType};

use super::read::{RESULTS, STATUSES, object, ticks};
use crate::mock::Mock;

const KEYS: &[&str] = &["kind", "ticks", "result", "key", "sets"];

pub(super) fn mock(json: &Json, reader: &mut Reader) -> Option<Mock> {
    let members =
        if json.is_null() { Members::default() } else { reader.members(json, "a mock", KEYS)? };
    let kinds = [
        NodeKind::Action,
        NodeKind::Condition,
        NodeKind::Service,
        NodeKind::Decorator,
        NodeKind::Composite,
    ]
    .map(|kind| (kind.name(), kind));
    let kind = members
        .get("kind")
        .map_or(Some(NodeKind::Action), |json| reader.option(json, "`kind`", kinds))?;
    let (mock, takes): (_, &[&str]) = match kind {
        NodeKind::Condition => (condition(&members, reader), &["key", "result"]),
        NodeKind::Service => (Some(Mock::service()), &["sets"]),
        NodeKind::Decorator => {
            let gate = members.get("key").and_then(|json| reader.text(json, "`key`"));
            let result =
                members.get("result").and_then(|json| reader.option(json, "`result`", RESULTS));
            (Some(Mock::decorator(gate, result.map(Status::from))), &["key", "result"])
        }
        NodeKind::Composite => (Some(Mock::composite()), &[]),
        _ => {
            let result =
                members.get("result").and_then(|json| reader.option(json, "`result`", STATUSES));
            (
                Some(Mock::action(
                    ticks(&members, "ticks", reader),
                    result.unwrap_or(Status::Success),
                )),
                &["ticks", "result", "sets"],
            )
        }
    };
    for (key, json) in KEYS[1..]
        .iter()
        .filter(|key| !takes.contains(key))
        .filter_map(|key| Some((key, members.get(key)?)))
    {
        let error = Diagnostic::error(
            "unknown-field",
            format!("a mock of kind `{}` has no field `{key}`", kind.name()),
        );
        reader.report(json.span, error.with_help("remove it, or change the mock's `kind`"));
    }
    object(&members, "sets", reader).iter().try_fold(mock?, |mock, member| {
        Some(mock.sets(&member.key, reader.value(&member.value, "a value", ValueType::Any)?))
    })
}

fn condition(members: &Members, reader: &mut Reader) -> Option<Mock> {
    match (members.get("key"), members.get("result")) {
        (Some(key), None) => reader.text(key, "`key`").map(Mock::condition_on),
        (None, Some(result)) => result
            .to_bool()
            .or_else(|| reader.option(result, "a condition's `result`", RESULTS))
            .map(Mock::condition),
        (None, None) => Some(Mock::condition(true)),
        (Some(_), Some(result)) => {
            let error = Diagnostic::error(
                "duplicate-key",
                "a mock condition takes `key` or `result`, not both",
            );
            reader.report(result.span, error.with_help("remove one of them"));
            None
        }
    }
}
