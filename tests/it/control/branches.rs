use super::*;

fn check() -> Json {
    with("Check", json!({ "expr": "go" }), json!([]))
}

fn switch(cases: Json, children: Json) -> Json {
    let mut node = with("Switch", json!({ "cases": cases, "recheck": true }), children);
    node["bindings"] = json!({ "value": "go" });
    node
}

fn first_tick(root: Json) -> (Status, String) {
    let mut agent = Agent::new(&load(root));
    (agent.tick(1.0, &mut ()), calls(&mut agent))
}

#[test]
fn a_disabled_child_keeps_its_place_and_fails() {
    let off = || disabled(json!("Yes"));
    for (root, status, calls) in [
        (json!(["If", off(), "A", "B"]), Status::Running, "B:start"),
        (json!(["If", "Yes", off(), "B"]), Status::Failure, "Yes:start"),
        (json!(["If", "No", off(), "B"]), Status::Running, "No:start B:start"),
        (switch(json!([true, false]), json!([off(), "A", "B"])), Status::Running, "A:start"),
        (switch(json!([false]), json!([off(), "A"])), Status::Failure, ""),
        (json!(["Finally", off(), "Yes"]), Status::Failure, "Yes:start"),
        (json!(["Finally", "Yes", off()]), Status::Success, "Yes:start"),
    ] {
        assert_eq!(first_tick(root.clone()), (status, calls.into()), "{root}");
    }
}

#[test]
fn mistakes_are_reported_where_they_stand() {
    for (root, problem) in [
        (json!(["If", "A"]), r#"wrong-child-count "If""#),
        (json!(["If", "A", "B", "C", "D"]), r#"wrong-child-count "If""#),
        (json!(["Finally", "A", "B", "C"]), r#"wrong-child-count "Finally""#),
        (switch(json!([1, 2]), json!(["A"])), r#"wrong-child-count "Switch""#),
        (switch(json!([1, 1]), json!(["A", "B"])), "unreachable [1,1]"),
        (with("If", json!({ "recheck": true }), json!(["A", "B"])), r#"not-a-test "A""#),
        (with("Quorum", json!({ "needed": 2 }), json!(["A"])), "quorum-out-of-reach 2"),
        (with("Every", json!({ "interval": 0 }), json!(["A"])), "out-of-range 0"),
    ] {
        assert_eq!(problems(root), [problem]);
    }
}

#[test]
fn without_children_they_load_with_a_warning_and_fail() {
    for kind in ["If", "Finally", "StateMachine", "Quorum"] {
        assert_eq!(problems(json!(kind)), [format!("no-children \"{kind}\"")]);
        assert_eq!(first_tick(json!(kind)).0, Status::Failure);
    }
}

#[test]
fn a_recheck_sleeps_until_its_variable_changes() {
    let rechecking = with("If", json!({ "recheck": true }), json!([check(), "A", "Idle"]));
    for root in [rechecking, switch(json!([true]), json!(["A", "Idle"]))] {
        assert_eq!(sleeps(root.clone(), "go"), (true, false));
        assert_eq!(sleeps(root, "other"), (true, true));
    }
}

#[test]
fn a_resumable_sequence_follows_its_place_through_a_reload() {
    let resumable = |children| load(with("ResumableSequence", json!({}), children));
    let mut agent = started(&resumable(json!(["Yes#a", "No#b", "A#c"])));
    agent.reload(&resumable(json!(["B", "Yes#a", "No#b", "A#c"])), &mut ());
    assert_eq!(tick(&mut agent), "No:start");
    agent.reload(&resumable(json!(["B", "Yes#a", "A#c"])), &mut ());
    assert_eq!(tick(&mut agent), "A:start");
}
