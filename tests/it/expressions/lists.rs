//! Lists and text.

use bt_core::Capture;
use bt_core::prelude::*;
use serde_json::{Value as Json, json};

/// Writes the expression to `x` in each tick, until a fault. Returns the last value and the ticks that gave one.
fn iterate(expression: &str, ticks: usize) -> (Json, usize) {
    let root =
        NodeSpec::new("SetBlackboardValue").set("key", "x").bind_expression("value", expression);
    let tree = bt_nodes::library().load(Document::new(root).variable("x", Value::NULL)).unwrap();
    let (mut agent, mut host) = (Agent::new(&tree), Capture::new(()));
    let done = (0..ticks).take_while(|_| agent.tick(1.0, &mut host) == Status::Success).count();
    assert!(host.faults.iter().all(|fault| fault.message().contains("limit")), "{:?}", host.faults);
    (agent.get::<Value>("x").unwrap().to_serde(), done)
}

#[test]
fn each_function_does_what_the_manual_says() {
    for (expression, expected) in [
        ("[]", json!([])),
        ("[1 + 1, 'a', x, [true]]", json!([2, "a", null, [true]])),
        ("[4, 5][1]", json!(5)),
        ("append([1], [2])", json!([1, [2]])),
        ("append(x, 1)", json!(null)),
        ("without([1, 2, 1, '1'], 1)", json!([2, "1"])),
        ("without([1, null], x)", json!([1])),
        ("slice([1, 2, 3], 1)", json!([2, 3])),
        ("slice([1, 2, 3], -5, 2.9)", json!([1, 2])),
        ("slice([1, 2, 3], 2, 1)", json!([])),
        ("slice([1, 2, 3], 9)", json!([])),
        (
            "[contains([1], 1), contains([1], '1'), contains('abc', 'bc')]",
            json!([true, false, true]),
        ),
        ("contains('abc', x)", json!(null)),
        ("str(3) + str('a') + str(0.5) + str(['a', true])", json!(r#"3a0.5["a",true]"#)),
        ("normalize(vec2(0, -5))", json!({ "x": 0, "y": -1 })),
        ("normalize([1e300, 0, 0])", json!({ "x": 1, "y": 0, "z": 0 })),
        ("normalize(vec2(1e-300, 0))", json!({ "x": 1, "y": 0 })),
        ("normalize(vec2(0, 0))", json!(null)),
    ] {
        assert_eq!(iterate(expression, 1), (expected, 1), "{expression}");
    }
}

#[test]
fn a_value_that_feeds_on_itself_meets_a_limit() {
    assert_eq!(iterate("[x]", 1000).1, 64);
    // After n ticks the list has 2^(n + 1) - 2 values in it, and 65,536 fit.
    assert_eq!(iterate("[x, x]", 1000).1, 15);
    assert!((10..20).contains(&iterate("append(x ?? [], x)", 1000).1));
    assert!((10..20).contains(&iterate("str([x, x])", 1000).1));
}
