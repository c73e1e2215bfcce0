//! Expressions: what they give, what they refuse, and that they agree with a plain evaluator.

mod errors;
mod lists;
mod property;
mod scenarios;
mod values;
mod watching;

use bt_core::{Agent, Capture, Diagnostics, Tree, Value};
use serde_json::json;

/// Declared with their types, but for `any`, which holds a string, and `unset`.
fn blackboard() -> serde_json::Value {
    let typed = json!({
        "a": 3, "A": 2, "yes": true, "no": false, "name": "Ada", "notes": 1, "order": 2,
        "trueName": 3, "android": 4, "min": 5, "hit points": 7, "здоровье": 8, "体力": 9,
        "स्वास्थ्य": 10, "caf\u{e9}": 11, "here": { "x": 3, "y": 4 }, "up": { "x": 0, "y": 0, "z": 2 },
        "pair": [6, 8], "path": ["gate", "well", "barn"], "bag": { "gold": 5, "not": { "a b": 1 } },
    });
    let declared = typed.as_object().unwrap().iter().map(|(name, default)| {
        let value_type = Value::from(default.clone()).value_type();
        json!({ "name": name, "type": value_type.name(), "default": default })
    });
    let others = [
        json!({ "name": "any", "type": "any", "default": "text" }),
        json!({ "name": "unset", "type": "any" }),
        json!({ "name": "foe", "type": "entity", "default": 12 }),
    ];
    declared.chain(others).collect()
}

fn load(root: serde_json::Value) -> Result<Tree, Diagnostics> {
    bt_nodes::library().load_str(&json!({ "blackboard": blackboard(), "root": root }).to_string())
}

fn writing(expression: &str) -> serde_json::Value {
    json!({
        "type": "SetBlackboardValue",
        "config": { "key": "result" },
        "bindings": { "value": { "expr": expression } },
    })
}

/// What one tick writes to `result`, or the message of its fault.
fn result_of(mut agent: Agent) -> Result<Value, String> {
    let mut host = Capture::new(());
    agent.tick(0.0, &mut host);
    agent.get("result").ok_or_else(|| host.faults[0].message().into())
}

#[track_caller]
fn evaluate(expression: &str) -> Result<Value, String> {
    let tree = load(writing(expression)).unwrap_or_else(|problems| panic!("{problems}"));
    assert!(tree.warnings().is_empty(), "{}", tree.warnings());
    result_of(Agent::new(&tree))
}
