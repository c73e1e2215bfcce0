//! SubTrees that pick their tree as they run.

use bt_core::prelude::*;
use bt_core::{Capture, plugin};
use serde_json::{Value as Json, json};

use super::{count_in, faults, leaf, library, lines, load, parent};

fn picker(config: Json) -> Json {
    json!({ "type": "SubTree", "config": config, "bindings": { "treeAssetId": "plan" } })
}

fn picking(config: Json, trees: &[(&str, Json)]) -> (Agent, Library) {
    let mut library = library(plugin![]);
    for (name, root) in trees {
        load(&mut library, json!({ "name": name, "root": root })).unwrap();
    }
    let top = json!({ "name": "top", "blackboard": { "plan": null }, "root": picker(config) });
    (Agent::new(&load(&mut library, top).unwrap()), library)
}

fn follow(agent: &mut Agent, plan: &str, host: &mut Capture) -> Status {
    agent.set("plan", plan).unwrap();
    agent.tick(1.0, host)
}

#[test]
fn the_tree_is_picked_at_each_start_and_not_while_it_runs() {
    let trees = [("wait", json!({ "type": "Wait" })), ("fail", json!({ "type": "Fail" }))];
    let ((mut agent, _), host) = (picking(json!({}), &trees), &mut Capture::new(()));
    assert_eq!(follow(&mut agent, "wait", host), Status::Running);
    assert_eq!(agent.active_nodes()[1].path(), "SubTree > Wait");
    assert_eq!(follow(&mut agent, "fail", host), Status::Success);
    assert_eq!(follow(&mut agent, "fail", host), Status::Failure);
}

#[test]
fn each_picked_tree_keeps_its_limits_while_others_run() {
    let once = parent("RunLimit", [json!({ "type": "Succeed" })]);
    let (mut agent, _) = picking(json!({}), &[("a", once.clone()), ("b", once)]);
    let answers = ["a", "b", "a"].map(|plan| follow(&mut agent, plan, &mut Capture::new(())));
    assert_eq!(answers, [Status::Success, Status::Success, Status::Failure]);
}

#[test]
fn remap_args_and_private_variables_reach_into_a_picked_tree() {
    let log = leaf("Log", json!({ "message": "{own} {arg}" }));
    let root = parent("Sequence", [count_in("own"), count_in("arg"), count_in("inner"), log]);
    let config =
        json!({ "shareBlackboard": false, "remap": { "inner": "outer" }, "args": { "arg": 10 } });
    let ((mut agent, _), host) = (picking(config, &[("count", root)]), &mut Capture::new(()));
    follow(&mut agent, "count", host);
    follow(&mut agent, "count", host);
    assert_eq!(lines(host), ["1 11", "2 11"]);
    assert_eq!(format!("{:?}", agent.variables()), r#"{"outer": 2, "plan": "count"}"#);
}

#[test]
fn a_tree_that_is_missing_or_running_above_is_a_fault() {
    let (mut agent, _) = picking(json!({}), &[("again", picker(json!({})))]);
    for (plan, cause) in
        [("lost", "`lost`"), ("top", "already running"), ("again", "already running")]
    {
        let host = &mut Capture::new(());
        assert_eq!(follow(&mut agent, plan, host), Status::Failure);
        assert!(faults(host).concat().contains(cause), "{plan}");
    }
}

#[test]
fn a_tree_that_is_loaded_later_can_be_picked() {
    let ((mut agent, mut library), host) = (picking(json!({}), &[]), &mut Capture::new(()));
    assert_eq!(follow(&mut agent, "late", host), Status::Failure);
    load(&mut library, json!({ "name": "late", "root": { "type": "Succeed" } })).unwrap();
    assert_eq!(follow(&mut agent, "late", host), Status::Success);
}
