//! State machines, branches, clean-up and loops, beyond what the scenarios of the rules show.

mod branches;
mod cleanup;
mod loops;
mod machines;
mod missed_halts;
mod saving;

use bt_core::Capture;
use bt_core::prelude::*;
use serde_json::{Value as Json, json};

use crate::reload::{calls, file, library, node, started, tick};

/// A node with config. Its children are written as for [`node`].
fn with(kind: &str, config: Json, children: Json) -> Json {
    let children: Json = children.as_array().unwrap().iter().map(node).collect();
    json!({ "type": kind, "config": config, "children": children })
}

fn disabled(short: Json) -> Json {
    let mut node = node(&short);
    node["disabled"] = json!(true);
    node
}

fn try_load(root: Json) -> Result<Tree, bt_core::Diagnostics> {
    let blackboard = json!({ "go": false, "other": false, "count": 0, "any": null });
    library().load(file(&json!({ "blackboard": blackboard, "root": node(&root) })))
}

#[track_caller]
fn load(root: Json) -> Tree {
    try_load(root).unwrap_or_else(|problems| panic!("{problems}"))
}

/// Returns the code of each error and warning, and the text that it points at.
fn problems(root: Json) -> Vec<String> {
    let problems = try_load(root).map_or_else(|errors| errors, |tree| tree.warnings().clone());
    let describe = |problem: &bt_core::Diagnostic| {
        let place = problem.place().unwrap();
        format!("{} {}", problem.code(), &place.source().text()[place.span().range()])
    };
    problems.iter().map(describe).collect()
}

/// Returns whether an agent sleeps after two frames, and whether writing `variable` leaves it so.
fn sleeps(root: Json, variable: &str) -> (bool, bool) {
    let mut crowd = Manager::new();
    let id = crowd.add(Agent::new(&load(root)));
    (0..2).for_each(|_| crowd.tick(0.25, &mut ()));
    let before = crowd.get(id).unwrap().is_asleep();
    crowd.get_mut(id).unwrap().set(variable, true).unwrap();
    (before, crowd.get(id).unwrap().is_asleep())
}
