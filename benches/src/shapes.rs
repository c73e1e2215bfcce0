//! Workloads that each isolate one cost: depth, observers, and sleep.

use bt_core::prelude::*;
use serde_json::{Value as Json, json};

use crate::crowd::{Crowd, add, load};
use crate::{Case, Subject};

#[node_executor(action)]
fn endless(ctx: &mut Context, #[config(default = "acts")] acts: Out<f64>) -> NodeResult {
    add(ctx, acts, 1.0).map(|()| Status::Running)
}

fn crowd(case: &Case, blackboard: Json, root: Json) -> Crowd {
    let tree = load(
        &mut bt_nodes::library(),
        &json!({ "blackboard": blackboard, "root": root }).to_string(),
    );
    Crowd::new(case, (0..case.agents).map(|_| Agent::new(&tree)))
}

fn sequence(children: Json) -> Json {
    json!({ "type": "Sequence", "children": children })
}

/// An endless action under nested Timeouts, none of which is ever due.
pub fn timeouts(levels: usize, case: &Case) -> Box<dyn Subject> {
    let timeout =
        |inner, _| json!({ "type": "Timeout", "config": { "timeout": 3600 }, "children": [inner] });
    Box::new(crowd(
        case,
        json!({ "acts": 0 }),
        (0..levels).fold(json!({ "type": "Endless" }), timeout),
    ))
}

/// An endless action under nested Sequences, which compile to jumps.
pub fn sequences(levels: usize, case: &Case) -> Box<dyn Subject> {
    let root = (0..levels).fold(json!({ "type": "Endless" }), |inner, _| sequence(json!([inner])));
    Box::new(crowd(case, json!({ "acts": 0 }), root))
}

/// An endless action below branches that each watch a variable of their own.
pub fn watch(branches: usize, case: &Case) -> Box<dyn Subject> {
    let (mut blackboard, mut children) = (json!({ "acts": 0 }), Vec::new());
    for name in (0..branches).map(|branch| format!("alarm{branch}")) {
        let test = json!({ "type": "BlackboardCompare", "abortType": "both", "config": { "key": name, "compareValue": true } });
        children.push(sequence(json!([test, { "type": "Idle" }])));
        blackboard[name] = false.into();
    }
    children.push(json!({ "type": "Endless" }));
    Box::new(crowd(case, blackboard, json!({ "type": "Selector", "children": children })))
}

struct Asleep(Crowd);

/// A Wait that outlasts the run.
pub fn asleep(case: &Case) -> Box<dyn Subject> {
    Box::new(Asleep(crowd(
        case,
        json!({}),
        sequence(json!([{ "type": "Wait", "config": { "duration": 3600 } }])),
    )))
}

impl Subject for Asleep {
    fn frame(&mut self) {
        self.0.frame();
    }

    /// How many are still waiting, with their clocks in step with the manager's.
    fn checksum(&self) -> u64 {
        let manager = &self.0.manager;
        manager
            .iter()
            .filter(|agent| {
                agent.status() == Some(Status::Running) && agent.time() == manager.time()
            })
            .count() as u64
    }
}
