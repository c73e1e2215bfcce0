//! What the pages in `docs/coming-from` say that `bt` does, where no scenario of the rules or of
//! esengine's differences already pins it.

use serde_json::{Value as Json, json};

use super::page::Page;
use super::trees::play;

/// Plays a tree at one second a tick.
#[track_caller]
fn run(tree: Json, steps: impl Into<Json>) {
    let (runs, fails) = (json!({ "result": "running" }), json!({ "result": "failure" }));
    let mocks = json!({
        "Hit": {}, "Miss": fails, "Slow": { "ticks": 3 }, "Busy": runs,
        "SlowMiss": { "ticks": 3, "result": "failure" }, "Scan": { "kind": "service" },
        "dig": runs, "Serve": runs, "Knead": {}, "Bake": runs, "WalkTo": fails, "Charge": runs,
        "Shoot": fails, "Chase": runs, "Patrol": runs,
    });
    play(json!({ "tree": tree, "mocks": mocks, "dt": 1, "steps": steps.into() }));
}

fn tree_on(page: &str) -> Json {
    Page::read(format!("docs/coming-from/{page}.md")).json_with("root").remove(0)
}

fn tree(root: Json) -> Json {
    json!({ "blackboard": { "on": false, "list": [1, 2], "nothing": null, "zero": 0 }, "root": root })
}

fn node(type_name: &str, config: Json, children: &[Json]) -> Json {
    json!({ "type": type_name, "config": config, "children": children })
}

fn leaf(type_name: &str) -> Json {
    json!({ "type": type_name })
}

/// A tick that gives this status and makes these calls.
fn tick(status: &str, calls: &[&str]) -> Json {
    after(json!({}), status, calls)
}

fn after(set: Json, status: &str, calls: &[&str]) -> Json {
    json!({ "set": set, "expect": { "status": status, "calls": calls } })
}

/// A behavior3 file of one stock node over these leaves.
fn behavior3(name: &str, properties: Json, leaves: &[&str]) -> Json {
    let mut nodes = json!({ "top": { "name": name, "properties": properties } });
    match leaves {
        [child] => nodes["top"]["child"] = json!(child),
        _ => nodes["top"]["children"] = json!(leaves),
    }
    for name in leaves {
        nodes[name] = json!({ "name": name });
    }
    json!({ "root": "top", "nodes": nodes })
}

#[test]
fn the_miner_stops_digging_to_rest() {
    let steps = [
        tick("running", &["dig:start"]),
        after(json!({ "stamina": 0 }), "running", &["dig:halt"]),
        json!({ "ticks": 2, "expect": { "status": "success", "blackboard": { "stamina": 2 } } }),
    ];
    run(tree_on("esengine"), steps);
}

#[test]
fn the_baker_leaves_his_oven_for_a_customer_and_begins_again() {
    let steps = [
        tick("running", &["Knead:start", "Bake:start"]),
        tick("running", &["Bake:tick"]),
        after(json!({ "customers": 1 }), "running", &["Bake:halt", "Serve:start"]),
        after(json!({ "customers": 0 }), "running", &["Serve:halt", "Knead:start", "Bake:start"]),
    ];
    run(tree_on("behavior3"), steps);
}

#[test]
fn the_robot_charges_after_three_attempts_or_on_a_low_battery() {
    let calls = ["WalkTo:start", "WalkTo:start", "WalkTo:start", "Charge:start"];
    run(tree_on("behaviortree-cpp"), [tick("running", &calls)]);
    let low = after(json!({ "battery": 20 }), "running", &["Charge:start"]);
    run(tree_on("behaviortree-cpp"), [low]);
}

#[test]
fn the_grunt_chases_between_shots_even_after_a_miss() {
    let steps = [
        tick("running", &["Patrol:start"]),
        after(json!({ "enemy": 7 }), "running", &["Patrol:halt", "Shoot:start", "Chase:start"]),
        json!({ "ticks": 2, "expect": { "calls": ["Chase:tick", "Chase:tick"] } }),
        tick("running", &["Chase:halt", "Shoot:start", "Chase:start"]),
        after(json!({ "enemy": null }), "running", &["Chase:halt", "Patrol:start"]),
    ];
    run(tree_on("unreal"), steps);
}

#[test]
fn null_has_no_order_and_a_variable_keeps_its_type() {
    let less = json!({ "key": "nothing", "operator": "lessThan", "compareValue": 5 });
    run(tree(node("BlackboardCompare", less, &[])), [tick("failure", &[])]);
    let write = json!({
        "type": "SetBlackboardValue", "config": { "key": "zero" }, "bindings": { "value": "nothing" },
    });
    let fault =
        json!({ "set": { "nothing": "text" }, "expect": { "status": "failure", "faults": 1 } });
    run(tree(write), [fault]);
}

#[test]
fn false_and_zero_are_set_and_null_is_only_if_asked() {
    for (key, check_null, status) in [
        ("on", true, "success"),
        ("zero", true, "success"),
        ("nothing", true, "failure"),
        ("nothing", false, "success"),
    ] {
        let exists = node("BlackboardExists", json!({ "key": key, "checkNull": check_null }), &[]);
        run(tree(exists), [tick(status, &[])]);
    }
}

#[test]
fn a_met_policy_stops_a_parallel_s_tick_unless_it_reruns() {
    let parallel = |config| tree(node("Parallel", config, &[leaf("Miss"), leaf("Hit")]));
    run(parallel(json!({})), [tick("failure", &["Miss:start"])]);
    run(
        parallel(json!({ "rerunFinished": true })),
        [tick("failure", &["Miss:start", "Hit:start"])],
    );
}

#[test]
fn a_parallel_that_cannot_succeed_waits_for_its_failure_policy() {
    let all = node("Parallel", json!({ "failurePolicy": "all" }), &[leaf("Miss"), leaf("Slow")]);
    let steps = [
        tick("running", &["Miss:start", "Slow:start"]),
        tick("running", &["Slow:tick"]),
        tick("failure", &["Slow:tick"]),
    ];
    run(tree(all), steps);
}

#[test]
fn a_simple_parallel_that_aborts_its_background_gives_its_main_task_s_answer() {
    let ends_in = |ticks, status| {
        [
            json!({ "ticks": ticks - 1, "expect": { "status": "running" } }),
            json!({ "expect": { "status": status } }),
        ]
    };
    let parallel = |policy, children: [Json; 2]| {
        let config = json!({ "successPolicy": policy, "failurePolicy": policy });
        tree(node("Parallel", config, &children))
    };
    for (main, status) in [("Slow", "success"), ("SlowMiss", "failure")] {
        let endless = node("Repeater", json!({ "repeatCount": -1 }), &[leaf("Miss")]);
        run(parallel("one", [leaf(main), endless]), ends_in(3, status));
    }
}

#[test]
fn a_service_ticks_as_it_starts_and_then_in_every_tick() {
    let steps = [tick("running", &["Scan:start", "Scan:tick"]), tick("running", &["Scan:tick"])];
    run(tree(node("Scan", json!({}), &[leaf("Idle")])), steps);
}

#[test]
fn a_cooldown_does_not_count_from_a_failure_by_default() {
    let cooldown = node("Cooldown", json!({ "cooldownTime": 9 }), &[leaf("Miss")]);
    run(tree(cooldown), vec![tick("failure", &["Miss:start"]); 2]);
}

#[test]
fn a_timeout_of_zero_fails_at_once() {
    run(tree(node("Timeout", json!({ "timeout": 0 }), &[leaf("Hit")])), [tick("failure", &[])]);
}

#[test]
fn for_each_leaves_its_list_as_it_is() {
    let mut each = node("ForEach", json!({ "key": "zero" }), &[leaf("Hit")]);
    each["bindings"] = json!({ "items": "list" });
    let expect = json!({ "status": "success", "blackboard": { "zero": 2, "list": [1, 2] } });
    run(tree(each), [json!({ "ticks": 2, "expect": expect })]);
}

#[test]
fn behavior3_s_error_lets_a_priority_go_on() {
    run(behavior3("Priority", json!({}), &["Error", "Hit"]), [tick("success", &["Hit:start"])]);
}

#[test]
fn behavior3_s_repeater_makes_all_its_passes_in_a_tick_and_succeeds() {
    let repeater = behavior3("Repeater", json!({ "maxLoop": 2 }), &["Miss"]);
    run(repeater, [tick("success", &["Miss:start", "Miss:start"])]);
}

#[test]
fn behavior3_s_repeaters_have_no_limit_with_a_count_of_zero() {
    for (name, child) in
        [("Repeater", "Hit"), ("RepeatUntilSuccess", "Miss"), ("RepeatUntilFailure", "Hit")]
    {
        let pass = tick("running", &[&format!("{child}:start")]);
        run(behavior3(name, json!({ "maxLoop": 0 }), &[child]), [pass.clone(), pass.clone(), pass]);
    }
}

#[test]
fn behavior3_s_limiter_blocks() {
    let limiter = behavior3("Limiter", json!({ "maxLoop": 1 }), &["Hit"]);
    run(limiter, [tick("success", &["Hit:start"]), tick("failure", &[])]);
}

#[test]
fn behavior3_s_max_time_fails_before_it_ticks_its_child() {
    let max_time = behavior3("MaxTime", json!({ "maxTime": 500 }), &["Busy"]);
    run(max_time, [tick("running", &["Busy:start"]), tick("failure", &["Busy:halt"])]);
}
