//! Scenarios that name only what matters, and the report of `bt test`.

use serde_json::{Value, json};

use crate::running::Folder;

fn guard() -> Value {
    let state = |name: &str, transitions: Value, child: Value| json!({ "type": "State", "name": name, "config": { "transitions": transitions }, "children": [child] });
    let chase = json!({ "type": "Chase", "config": { "style": "loud" }, "bindings": { "speed": { "expr": "pace * 2" } } });
    json!({ "blackboard": { "pace": 3 }, "root": { "type": "StateMachine", "children": [
        state("Rest", json!([{ "to": "Hunt", "on": "end" }]), json!({ "type": "Wait", "config": { "duration": 3 } })),
        state("Hunt", json!([{ "to": "Nap", "on": "end" }]), chase),
        state("Nap", json!([]), json!({ "type": "Wait", "config": { "duration": 9 } })),
    ] } })
}

fn scenario(tree: Value, mocks: Value, steps: Value) -> Folder {
    let scenario = json!({ "tree": tree, "mocks": mocks, "dt": 1, "steps": steps });
    Folder(tempfile::tempdir().unwrap()).with("a.scenario.json", scenario)
}

/// Asserts that it passes, or with `cause` that it fails and says that.
#[track_caller]
fn assert_outcome(folder: Folder, cause: Option<&str>) {
    let (status, results, problems) = folder.bt("test a.scenario.json");
    let said = results + &problems;
    assert!(
        status == i32::from(cause.is_some()) && said.contains(cause.unwrap_or("1 passed")),
        "{cause:?}: {said}"
    );
}

#[test]
fn each_expectation_holds_when_it_is_so_and_only_then() {
    let cases = [
        (json!({ "active": ["Hunt", "Chase"], "inactive": ["Rest", "Wait"] }), None),
        (json!({ "active": "Rest" }), Some("`Rest` is not active")),
        (json!({ "inactive": ["Hunt"] }), Some("`Hunt` is active")),
        (json!({ "inactive": ["Hnut"] }), Some("no node called `Hnut`; did you mean `Hunt`?")),
        (json!({ "inactive": ["Wait#3"] }), Some("no node called `Wait#3`")),
        (json!({ "called": ["Chase", "Chase:start"], "notCalled": ["Chase:halt"] }), None),
        (json!({ "called": ["Chase:tick"] }), Some("`Chase:tick` was not called")),
        (json!({ "notCalled": ["Chase"] }), Some("`Chase` was called")),
        (json!({ "notCalled": ["Chace"] }), Some("did you mean `Chase`?")),
        (json!({ "notCalled": ["Wait"] }), Some("no mocked action")),
        (json!({ "notCalled": ["Chase:stop"] }), Some("is not a call")),
        (json!({ "calledWith": { "Chase": { "speed": 6 } } }), None),
        (json!({ "calledWith": { "Chase": { "speed": 5 } } }), Some(r#"last given {"speed":6,"#)),
        (json!({ "given": { "Chase": [{ "speed": 6, "style": "loud" }] } }), None),
        (json!({ "given": {} }), Some("`given` is")),
        (json!({ "ran": ["Wait#1:success", "Chase:running"], "changes": [] }), None),
        (json!({ "ran": ["Wait:success", "Chase:running"] }), None),
        (json!({ "ran": ["Wait#2:success", "Chase:running"] }), Some("`ran` is")),
        (json!({ "ran": [] }), Some("`ran` is")),
        (json!({ "changes": [{ "pace": 3 }] }), Some("`changes` is")),
    ];
    for (expect, cause) in cases {
        let steps = json!([{ "ticks": 3 }, { "expect": expect }]);
        assert_outcome(scenario(guard(), json!({ "Chase": { "ticks": 2 } }), steps), cause);
    }
}

#[test]
fn within_ends_the_step_in_the_first_tick_in_which_all_holds() {
    let run = |within: u64| {
        let steps = json!([
            { "within": within, "expect": { "active": ["Hunt"], "called": ["Chase:start"] } },
            { "expect": { "calls": ["Chase:tick"], "active": ["Wait#2"] } },
        ]);
        scenario(guard(), json!({ "Chase": { "ticks": 2 } }), steps)
    };
    assert_outcome(run(4), None);
    assert_outcome(run(100), None);
    assert_outcome(run(3), Some("(tick 3, the last that `within` allows): `Hunt` is not active"));
    assert_eq!(run(100).json_lines("run --scenario a.scenario.json --json").len(), 5);
    let both = json!([{ "within": 2, "ticks": 2 }]);
    assert_outcome(scenario(guard(), json!({}), both), Some("not both"));
}

#[test]
fn a_mocks_bindings_are_ignored_unless_a_step_asks_for_them() {
    let tree = json!({ "root": { "type": "Dig", "bindings": { "depth": { "expr": "1 +" } } } });
    let run = |expect| scenario(tree.clone(), json!({ "Dig": {} }), json!([{ "expect": expect }]));
    assert_outcome(run(json!({ "calls": ["Dig:start"] })), None);
    assert_outcome(run(json!({ "given": {} })), Some("expression-syntax"));
}

#[test]
fn a_mocked_decorator_gates_observes_and_changes_the_result() {
    let armed = json!({ "type": "Armed", "abortType": "both", "children": [{ "type": "Shoot" }] });
    let choice = json!({ "type": "Selector", "children": [armed, { "type": "Idle" }] });
    let tree = json!({ "root": { "type": "Squad", "children": [choice] } });
    let mocks = json!({
        "Squad": { "kind": "composite" },
        "Armed": { "kind": "decorator", "key": "armed", "result": "success" },
        "Shoot": { "ticks": 2, "result": "failure" },
    });
    let steps = json!([
        { "expect": { "calls": ["Armed:start", "Armed:end"], "active": ["Idle"] } },
        { "set": { "armed": true }, "expect": { "calls": ["Armed:start", "Shoot:start"] } },
        { "expect": { "calls": ["Shoot:tick", "Armed:end"], "status": "success" } },
        {},
        { "set": { "armed": false }, "expect": { "calls": ["Shoot:halt", "Armed:end"], "active": ["Idle"] } },
    ]);
    assert_outcome(scenario(tree, mocks, steps), None);
}

#[test]
fn a_forced_result_lasts_until_it_is_lifted_and_over_a_reload() {
    let run = |steps| scenario(guard(), json!({ "Chase": { "result": "running" } }), steps);
    let steps = json!([
        { "force": { "Wait": "success" }, "expect": { "active": ["Hunt"] } },
        { "force": { "Chase": "failure", "Wait#2": null }, "expect": { "calls": ["Chase:halt"], "active": ["Nap"] } },
        { "force": { "Wait#2": "failure" }, "expect": { "status": "failure" } },
        { "reload": guard(), "expect": { "calls": [], "status": "failure" } },
    ]);
    assert_outcome(run(steps), None);
    assert_outcome(
        run(json!([{ "force": { "Hunt": "success" } }])),
        Some("no action or condition called `Hunt`"),
    );
}

#[test]
fn the_junit_report_has_each_pass_failure_and_error() {
    let idle = json!({ "root": { "type": "Idle" } });
    let expecting = |status| json!({ "name": "a <b> & \"c\" \u{1b}", "tree": idle, "steps": [{ "expect": { "status": status } }] });
    let folder = Folder(tempfile::tempdir().unwrap())
        .with("a.scenario.json", expecting("running"))
        .with("b.scenario.json", expecting("success"))
        .with("c.scenario.json", json!({ "tree": "gone.bt.json", "steps": [{}] }))
        .with("empty/notes.json", json!({}));
    let report = |line| {
        assert_eq!(folder.bt(line).0, 1);
        std::fs::read_to_string(folder.0.path().join("out/report.xml")).unwrap()
    };
    let text = report("test . --junit out/report.xml");
    let xml = roxmltree::Document::parse(&text).unwrap();
    assert_eq!(
        ["tests", "failures", "errors"].map(|key| xml.root_element().attribute(key).unwrap()),
        ["3", "1", "1"]
    );
    let cases: Vec<_> = xml.descendants().filter(|node| node.has_tag_name("testcase")).collect();
    assert_eq!(cases[0].attribute("name"), Some("a <b> & \"c\" \u{fffd}"));
    let inside: Vec<_> = cases.iter().map(|case| case.first_element_child()).collect();
    let tags = inside.iter().map(|child| child.map(|child| child.tag_name().name()));
    assert_eq!(Vec::from_iter(tags), [None, Some("failure"), Some("error")]);
    assert_eq!(
        inside[1].unwrap().attribute("message"),
        Some("step 1 (tick 1): the status is running, not success")
    );

    assert!(report("test empty --junit out/report.xml").contains(r#"errors="1""#));
    assert!(
        folder
            .bt("test --junit a.scenario.json b.scenario.json")
            .2
            .contains("would overwrite a scenario")
    );
    assert!(folder.bt("test a.scenario.json --junit out").2.contains("cannot write"));
}

#[test]
fn a_trace_names_the_cause_of_each_halt_with_the_values_that_decided_it() {
    let idle = json!({ "type": "Idle" });
    let check = |expr: &str| json!({ "type": "Check", "config": { "expr": expr } });
    let parent = |name: &str, children: Value| json!({ "type": name, "children": children });
    let with = |mut node: Value, key: &str, value: Value| {
        node[key] = value;
        node
    };
    let score = |expr: &str| {
        with(parent("Score", json!([idle])), "bindings", json!({ "value": { "expr": expr } }))
    };
    let config = json!({ "blackboardKey": "hp", "operator": "greaterThan", "expectedValue": 5 });
    let guarded = with(
        with(parent("Conditional", json!([idle])), "config", config),
        "abortType",
        json!("self"),
    );
    let fit = with(parent("Inverter", json!([check("hp < limit")])), "abortType", json!("self"));
    let picked = json!({ "type": "SubTree", "bindings": { "treeAssetId": "plan" } });
    let switch = json!({ "type": "Switch", "config": { "cases": [9], "recheck": true }, "bindings": { "value": "hp" }, "children": [idle, idle] });
    let state = |name: &str, transitions: Value| json!({ "type": "State", "name": name, "config": { "transitions": transitions }, "children": [idle] });
    let ways = json!([{ "to": "B", "when": "limit > 9" }, { "to": "B", "when": "hp < 5" }]);
    let machine = parent("StateMachine", json!([state("A", ways), state("B", json!([]))]));
    let cases = [
        (machine, "StateMachine went from A to B when hp < 5 (`hp` is 1)"),
        (guarded, "Conditional no longer holds (`hp` is 1)"),
        (
            parent("Sequence", json!([fit, picked])),
            "Inverter no longer holds (`hp` is 1, `limit` is 5)",
        ),
        (
            parent("UtilitySelector", json!([score("hp"), score("limit")])),
            "Score took over under UtilitySelector (`hp` is 1, `limit` is 5)",
        ),
        (
            parent("ReactiveSequence", json!([check("hp > 5"), idle])),
            "Check failed under ReactiveSequence (`hp` is 1)",
        ),
        (switch, "Idle took over under Switch (`hp` is 1)"),
        (
            json!({ "type": "SubTree", "config": { "treeAssetId": "wary", "args": { "least": 4 } } }),
            "Check no longer holds (`hp` is 1, `least` is 4)",
        ),
    ];
    for (root, why) in cases {
        let wary = parent(
            "Sequence",
            json!([with(check("hp > least"), "abortType", json!("self")), idle]),
        );
        let scenario = json!({
            "tree": { "blackboard": { "hp": 9, "plan": "rest" }, "root": root },
            "trees": { "rest": { "root": idle }, "wary": { "root": wary } },
            "globals": { "limit": 5 },
            "steps": [{}, { "set": { "hp": 1 } }],
        });
        let folder = Folder(tempfile::tempdir().unwrap()).with("a.scenario.json", scenario);
        folder.bt("run --scenario a.scenario.json --trace t.jsonl");
        let shown = folder.bt("trace t.jsonl").1.replace(" (line 1)", "");
        assert!(shown.contains(&format!("Idle: {why}\n")), "{why}: {shown}");
    }
}
