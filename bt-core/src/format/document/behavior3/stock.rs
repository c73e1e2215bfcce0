//! Maps behavior3's standard nodes to built-in nodes.

use crate::base::diagnostic::{Severity, Span};
use crate::base::json::{Json, JsonKind, Member, Reader};
use crate::base::names::{fold, quote};
use crate::{Diagnostic, NodeSpec};

struct Stock {
    name: &'static str,
    /// Its one property, and the editor's default for that.
    property: Option<(&'static str, f64)>,
    is_decorator: bool,
    /// Creates the built-in node from the property's value, which may be infinite.
    make: fn(f64) -> NodeSpec,
}

const fn plain(name: &'static str, make: fn(f64) -> NodeSpec) -> Stock {
    Stock { name, property: None, is_decorator: false, make }
}

const fn decorator(
    name: &'static str,
    property: (&'static str, f64),
    make: fn(f64) -> NodeSpec,
) -> Stock {
    Stock { name, property: Some(property), is_decorator: true, make }
}

const STOCK: &[Stock] = &[
    plain("Sequence", |_| built_in("ReactiveSequence").set("haltFirst", false)),
    plain("Priority", |_| built_in("ReactiveSelector").set("haltFirst", false)),
    plain("MemSequence", |_| built_in("Sequence")),
    plain("MemPriority", |_| built_in("Selector")),
    plain("Succeeder", |_| built_in("Succeed")),
    plain("Failer", |_| built_in("Fail")),
    plain("Error", |_| built_in("Fail")),
    plain("Runner", |_| built_in("Idle")),
    Stock { is_decorator: true, ..plain("Inverter", |_| built_in("Inverter")) },
    Stock {
        property: Some(("milliseconds", 0.0)),
        ..plain("Wait", |milliseconds| match seconds(milliseconds) {
            Some(seconds) => built_in("Wait").set("duration", seconds),
            None => built_in("Idle"),
        })
    },
    decorator("MaxTime", ("maxTime", 0.0), |milliseconds| match seconds(milliseconds) {
        Some(seconds) => built_in("Timeout").set("timeout", seconds),
        None => built_in("Root"),
    }),
    decorator("Limiter", ("maxLoop", 1.0), |most| match loops(most.max(0.0)) {
        Some(limit) => built_in("RunLimit").set("limit", limit),
        None => built_in("Root"),
    }),
    decorator("Repeater", ("maxLoop", -1.0), |most| match repeats(most) {
        Some(count) => in_one_tick("Repeater").set("repeatCount", count),
        None => built_in("Repeater").set("repeatCount", -1),
    }),
    decorator("RepeatUntilSuccess", ("maxLoop", -1.0), |most| match repeats(most) {
        Some(attempts) => in_one_tick("Retry").set("maxAttempts", attempts),
        None => built_in("UntilSuccess"),
    }),
    decorator("RepeatUntilFailure", ("maxLoop", -1.0), |most| match repeats(most) {
        Some(count) => in_one_tick("Repeater").set("repeatCount", count).set("endOnFailure", true),
        None => built_in("UntilFail"),
    }),
];

pub(crate) fn is_stock(name: &str) -> bool {
    STOCK.iter().any(|stock| stock.name == name)
}

/// Returns the built-in node for a standard node. Returns `None` for any other name, and for a
/// property value that only the game can interpret.
pub(super) fn convert(
    name: &str,
    span: Span,
    properties: &[Member],
    children: usize,
    reader: &mut Reader,
) -> Option<NodeSpec> {
    let stock = STOCK.iter().find(|stock| stock.name == name)?;
    let (key, default) = stock.property.unwrap_or_default();
    let own = properties.iter().find(|member| !key.is_empty() && fold(&member.key) == fold(key));
    let stated = own.map(|member| &member.value).filter(|value| !value.is_blank());
    let value = stated.map_or(Some(default), number)?;

    for unknown in properties.iter().filter(|member| own.is_none_or(|own| own.key != member.key)) {
        reader.report_with(unknown.key_span, Severity::Warning, || {
            let message = format!(
                "behavior3's {name} has no field {}, so it is ignored",
                quote(&unknown.key)
            );
            let own = if key.is_empty() {
                "it has no fields".into()
            } else {
                format!("it reads `{key}`, which is {value} here")
            };
            Diagnostic::warning("unknown-field", message).with_help(format!(
                "{own}; for the game's own node, write \"name\": \"game:{name}\""
            ))
        });
    }
    if stock.is_decorator && children == 0 {
        let warning = Diagnostic::warning(
            "unfinished-node",
            format!("this {name} has no child, so it always fails"),
        );
        reader.report(span, warning.with_help("add a child, or remove it"));
        return Some(built_in("Fail"));
    }
    let mut node = (stock.make)(value);
    for member in &mut node.config {
        member.key_span = own.map_or(span, |own| own.key_span);
        member.value.span = stated.map_or(span, |stated| stated.span);
    }
    Some(node)
}

fn built_in(name: &str) -> NodeSpec {
    NodeSpec::new(format!("bt:{name}"))
}

/// behavior3's repeaters do all their iterations in one tick, unless the child returns running.
fn in_one_tick(name: &str) -> NodeSpec {
    built_in(name).set("sameTick", true)
}

/// Reads a number. A string may also be infinite.
fn number(json: &Json) -> Option<f64> {
    match &json.kind {
        JsonKind::Text(text) => text.trim().parse().ok().filter(|number: &f64| !number.is_nan()),
        _ => json.to_number(),
    }
}

/// Returns `None` for no limit.
fn seconds(milliseconds: f64) -> Option<f64> {
    Some(milliseconds.max(0.0) / 1000.0).filter(|seconds| seconds.is_finite())
}

/// Returns `None` for no limit, and for a count too large to ever reach.
fn loops(most: f64) -> Option<i32> {
    (0.0..=f64::from(i32::MAX)).contains(&most).then(|| most.ceil() as i32)
}

/// behavior3's repeaters also treat 0 as no limit.
fn repeats(most: f64) -> Option<i32> {
    loops(most).filter(|count| *count > 0)
}
