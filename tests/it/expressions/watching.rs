//! A tree knows what its expressions read, and skips what need not be worked out again.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bt_core::prelude::*;
use serde_json::json;

use super::load;

static LOOKS: AtomicUsize = AtomicUsize::new(0);

/// Holds, and counts how often the test that it is part of is looked at.
#[node_executor(condition, pure)]
fn counts_looks_at_a_check(_: &Context) -> bool {
    LOOKS.fetch_add(1, Relaxed);
    true
}

#[test]
fn a_check_that_observes_is_skipped_while_its_variables_are_unchanged() {
    let test = json!({ "type": "Sequence", "abortType": "self", "children": [
        { "type": "CountsLooksAtACheck" },
        { "type": "Check", "config": { "expr": "a < 10 or var('hit points') > 0" } },
    ] });
    let tree = load(json!({ "type": "Sequence", "children": [test, { "type": "Idle" }] }));
    let mut agent = Agent::new(&tree.unwrap());
    let mut looks_after = |variable: &str, value: i32| {
        agent.set(variable, value).unwrap();
        (0..10).for_each(|_| _ = agent.tick(0.1, &mut ()));
        LOOKS.swap(0, Relaxed)
    };
    looks_after("a", 3);
    assert_eq!(looks_after("order", 50), 0);
    assert_eq!(looks_after("a", 3), 0);
    assert_eq!(looks_after("a", 4), 1);
    assert_eq!(looks_after("hit points", 1), 1);
}
