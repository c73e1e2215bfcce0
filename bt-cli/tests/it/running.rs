//! `bt check`, `bt run`, `bt test` and `bt trace`.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

/// A folder with the sentry's tree and scenario, in which `bt` is run.
pub struct Folder(pub tempfile::TempDir);

impl Folder {
    fn new() -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        for name in ["sentry.bt.json", "sentry.scenario.json"] {
            std::fs::copy(
                Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/traces").join(name),
                folder.0.path().join(name),
            )
            .unwrap();
        }
        folder
    }

    pub fn with(self, name: &str, content: Value) -> Folder {
        std::fs::create_dir_all(self.0.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(self.0.path().join(name), content.to_string()).unwrap();
        self
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_bt"));
        command.current_dir(self.0.path()).args(line.split(' '));
        command
    }

    /// The exit status, the results and the problems.
    pub fn bt(&self, line: &str) -> (i32, String, String) {
        let output = self.command(line).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
    }

    pub fn json_lines(&self, line: &str) -> Vec<Value> {
        self.bt(line).1.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

#[test]
fn the_exit_status_tells_errors_from_warnings_and_wrong_usage() {
    let folder = Folder::new().with("loose.bt.json", json!({ "root": { "type": "Sequence" } }));
    let cases = [
        ("check sentry.bt.json --mock-unknown", 0),
        ("check sentry.bt.json", 1),
        ("check loose.bt.json", 0),
        ("check loose.bt.json --deny-warnings", 1),
        ("check missing.bt.json", 1),
        ("check", 2),
        ("check --help", 0),
        ("--version", 0),
        ("run loose.bt.json --dt -1", 2),
        ("run loose.bt.json --set mood=calm", 2),
        ("run sentry.bt.json --mock-unknown --set seen=3", 2),
        ("run loose.bt.json --trace no/such/folder", 1),
        ("trace sentry.bt.json", 1),
    ];
    for (line, status) in cases {
        assert_eq!(folder.bt(line).0, status, "{line}");
    }
}

#[test]
fn run_prints_one_json_line_a_tick() {
    let lines = Folder::new().json_lines("run --scenario sentry.scenario.json --json");
    let fourth = json!({
        "tick": 4, "status": "running", "blackboard": { "seen": false, "shots": 1 },
        "calls": ["Attack:halt", "Patrol:start"], "log": [], "events": [], "faults": [],
    });
    assert_eq!((lines.len(), &lines[3], &lines[7]["log"]), (8, &fourth, &json!(["lost after 1"])));
}

#[test]
fn run_goes_to_the_roots_end_or_exactly_as_far_as_it_is_told() {
    let folder = Folder::new()
        .with("wait.bt.json", json!({ "root": { "type": "Wait" } }))
        .with("idle.bt.json", json!({ "root": { "type": "Idle" } }));
    let cases = [
        ("wait.bt.json", 61),
        ("wait.bt.json --dt 1/4", 5),
        ("wait.bt.json --dt 0.25 --ticks 12", 12),
        ("wait.bt.json --ticks 0", 0),
        ("idle.bt.json", 10_000),
        ("--scenario sentry.scenario.json --ticks 2", 2),
        ("--scenario sentry.scenario.json --ticks 11", 11),
    ];
    for (flags, ticks) in cases {
        assert_eq!(folder.json_lines(&format!("run --json {flags}")).len(), ticks, "{flags}");
    }
    assert!(folder.bt("run idle.bt.json").2.contains("still running after 10000 ticks"));
}

#[test]
fn a_fault_is_reported_and_changes_no_exit_status() {
    let root = json!({ "type": "SetBlackboardValue", "config": { "key": "hp", "value": "full" } });
    let folder = Folder::new()
        .with("a.bt.json", json!({ "blackboard": { "hp": 1 }, "root": root }))
        .with(
            "expects.scenario.json",
            json!({ "tree": "a.bt.json", "steps": [{ "expect": { "faults": 1 } }] }),
        )
        .with("surprised.scenario.json", json!({ "tree": "a.bt.json", "steps": [{}] }));
    assert_eq!(folder.bt("run a.bt.json").0, 0);
    assert_eq!(
        folder.json_lines("run a.bt.json --json")[0]["faults"][0]["node"],
        "SetBlackboardValue"
    );
    assert_eq!(
        [folder.bt("test expects.scenario.json").0, folder.bt("test surprised.scenario.json").0],
        [0, 1]
    );
}

#[test]
fn a_failed_scenario_shows_the_step_the_difference_and_the_trees_state() {
    let steps = json!([{}, { "expect": { "status": "success", "blackboard": { "shots": 2 }, "calls": [] } }]);
    let mocks = json!({ "Attack": { "ticks": 9 }, "Patrol": {} });
    let folder = Folder::new().with(
        "wrong.scenario.json",
        json!({ "tree": "sentry.bt.json", "mocks": mocks, "steps": steps }),
    );
    let (status, results, _) = folder.bt("test .");
    for part in [
        "step 2",
        "is running, not success",
        "`shots` is 1, not 2",
        r#"["Attack:tick"], not []"#,
        "\n      Attack\n",
        "seen = true",
    ] {
        assert!(results.contains(part), "{part} in {results}");
    }
    assert!(status == 1 && results.ends_with("1 passed, 1 failed\n"));
}

#[test]
fn a_slip_in_a_scenario_fails_it_with_its_cause() {
    let cases = [
        (json!({ "steps": [{ "expects": {} }] }), "did you mean `expect`"),
        (json!({ "steps": [{ "ticks": 1e18 }] }), "`ticks` must be"),
        (json!({ "steps": [] }), "`steps` is missing or empty"),
        (
            json!({ "steps": [{}], "mocks": { "A": { "key": "seen" } } }),
            "kind `action` has no field `key`",
        ),
        (json!({ "steps": [{ "set": { "hp": "full" } }] }), "holds a number"),
        (json!({ "steps": [{}], "version": 2 }), "version 2"),
    ];
    for (mut scenario, cause) in cases {
        scenario["tree"] = json!({ "blackboard": { "hp": 1 }, "root": { "type": "Idle" } });
        let (status, results, problems) =
            Folder::new().with("a.scenario.json", scenario).bt("test a.scenario.json");
        assert!(status == 1 && (results + &problems).contains(cause), "{cause}: {problems}");
    }
}

#[test]
fn coverage_lists_the_nodes_that_no_scenario_reached() {
    let results = Folder::new().bt("test --coverage .").1;
    let missed: Vec<_> = results.lines().filter(|line| line.starts_with("not reached")).collect();
    assert!(results.contains("reached 8 of 9 nodes"), "{results}");
    assert!(
        missed.len() == 1
            && missed[0].ends_with(r#"sentry.bt.json:12:5  Selector > Succeed "Never""#),
        "{missed:?}"
    );
}

#[test]
fn a_trace_says_why_it_stopped_attacking() {
    let folder = Folder::new();
    let live = folder.bt("run --scenario sentry.scenario.json --trace t.jsonl").1;
    assert_eq!(folder.bt("trace t.jsonl").1, live);

    let about_attack = folder.bt("trace t.jsonl --node attack").1;
    assert!(
        about_attack.contains(
            r#"Attack: BlackboardCompare "Sees" (line 6) no longer holds (`seen` is false)"#
        ),
        "{about_attack}"
    );
    assert!(
        about_attack.contains("seen = false") && !about_attack.contains("tick 8"),
        "{about_attack}"
    );
}

#[test]
fn a_users_text_carries_no_escape_codes_to_the_terminal() {
    let root =
        json!({ "type": "Log", "name": "\u{1b}[2J", "config": { "message": "{\u{1b}}\u{7}" } });
    let folder = Folder::new()
        .with("a.bt.json", json!({ "blackboard": { "\u{1b}": "\u{9b}" }, "root": root }));
    let (_, results, problems) = folder.bt("run a.bt.json --profile");
    assert!(
        results.contains("[2J") && !(results + &problems).contains(['\u{1b}', '\u{7}', '\u{9b}'])
    );
}

#[test]
fn a_manifests_warning_is_shown_once() {
    let mut manifest: Value =
        serde_json::from_str(&Folder::new().bt("schema --format manifest").1).unwrap();
    manifest["nodes"] = json!([{ "name": "Dig", "kind": "action", "feilds": [] }]);
    let folder = Folder::new()
        .with("nodes.json", manifest)
        .with("a.bt.json", json!({ "root": { "type": "Dig" } }));
    let (status, _, problems) = folder.bt("check a.bt.json a.bt.json --nodes nodes.json");
    assert_eq!((status, problems.matches("warning[").count()), (0, 1), "{problems}");
}

#[test]
fn a_designers_slip_gets_advice_that_mends_it() {
    let compare = |key, value| json!({ "type": "BlackboardCompare", "config": { "key": key, "compareValue": value } });
    let cases = [
        (compare("seen", json!("true")), "remove the quotes"),
        (json!({ "type": "Wait", "bindings": { "duration": "hp * 2" } }), r#"{ "expr""#),
        (
            json!({ "type": "SetBlackboardValue", "config": { "key": "a", "value": { "expr": "1" } } }),
            "move `value` to `bindings`",
        ),
    ];
    for (root, advice) in cases {
        let tree = json!({ "blackboard": { "seen": true, "hp": 1 }, "root": root });
        let folder = Folder::new().with("a.scenario.json", json!({ "tree": tree, "steps": [{}] }));
        assert!(folder.bt("test a.scenario.json").1.contains("1 load warning"), "{advice}");
        assert!(folder.bt("run --scenario a.scenario.json").2.contains(advice), "{advice}");
    }
    assert!(Folder::new().bt("run sentry.scenario.json").2.contains("--scenario"));
    assert!(Folder::new().bt("test sentry.bt.json").2.contains("this is a tree"));
}

#[test]
fn a_list_stands_for_a_vector_in_a_comparison_and_in_an_expectation() {
    let root =
        json!({ "type": "BlackboardCompare", "config": { "key": "at", "compareValue": [1, 2] } });
    let tree = json!({ "blackboard": { "at": { "x": 1, "y": 2 } }, "root": root });
    let steps = json!([
        { "expect": { "status": "success", "blackboard": { "at": [1, 2] } } },
        { "set": { "at": [2, 1] }, "expect": { "status": "failure" } },
    ]);
    let (status, results, _) = Folder::new()
        .with("a.scenario.json", json!({ "tree": tree, "steps": steps }))
        .bt("test a.scenario.json");
    assert_eq!(status, 0, "{results}");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = Folder::new();
    let line = "run sentry.bt.json --mock-unknown --json --ticks 999999999999";
    let mut bt =
        folder.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    bt.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = bt.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
}

#[test]
fn setting_a_variable_that_the_tree_does_not_name_is_a_warning() {
    let root = json!({ "type": "Wait", "bindings": { "duration": "patience" } });
    let folder = Folder::new()
        .with("a.bt.json", json!({ "blackboard": { "health": 1 }, "root": root }))
        .with("globals.json", json!({ "alarm": 0 }));
    let warnings = |set: &str| {
        let (status, _, problems) =
            folder.bt(&format!("run a.bt.json --globals globals.json --ticks 0 --set {set}"));
        assert_eq!(status, 0);
        problems.lines().filter(|line| line.contains("--set")).collect::<String>()
    };
    assert_eq!(["health=2", "patience=2", "alarm=2"].map(warnings), [""; 3]);
    assert_eq!(
        warnings("helth=2"),
        "warning: --set: the tree does not use a variable named `helth`; did you mean `health`?"
    );
}

#[test]
fn a_tree_is_no_declaration_of_globals() {
    let folder = Folder::new()
        .with("a.bt.json", json!({ "root": { "type": "Idle" } }))
        .with("plant.json", json!({ "root": { "depth": 2 }, "name": "oak" }));
    let (status, _, problems) = folder.bt("run a.bt.json --ticks 1 --globals a.bt.json");
    assert!(status == 1 && problems.contains("this file is a tree"), "{problems}");
    assert_eq!(folder.bt("run a.bt.json --ticks 1 --globals plant.json").0, 0);
}

#[test]
fn check_says_that_a_trees_name_does_not_narrow_a_folder() {
    let (status, _, problems) = Folder::new().bt("check . --mock-unknown --tree sentry");
    assert!(status == 0 && problems.contains("--tree applies only to files"), "{problems}");
}

#[test]
fn a_scenario_s_misspelt_names_are_warned_of() {
    let scenario = json!({
        "tree": { "blackboard": { "wind": 0 }, "root": { "type": "Sequence", "children": [
            { "type": "Sip" },
            { "type": "ExecuteCondition", "config": { "conditionName": "isDry" } },
        ] } },
        "mocks": { "Sip": {}, "Sipp": {}, "isDry": { "kind": "condition", "key": "dry" } },
        "steps": [{ "set": { "wnid": 9, "wind": 1, "dry": true }, "expect": { "blackboard": { "wnd": null } } }],
    });
    let (status, _, problems) = Folder::new().with("a.scenario.json", scenario).bt("test .");
    let warnings: Vec<_> = problems.lines().filter(|line| line.starts_with("warning")).collect();
    let expected = [
        "warning[unused-mock]: the tree has no node for the mock `Sipp`",
        "warning[unused-variable]: the tree has no variable `wnid`",
        "warning[unused-variable]: the tree has no variable `wnd`",
    ];
    assert_eq!((status, warnings), (0, expected.into()), "{problems}");
    assert!(problems.contains("did you mean `wind`"), "{problems}");
}

#[test]
fn a_scenario_is_read_within_the_games_own_limits() {
    let deep = (0..70).fold(json!(0), |inner, _| json!([inner]));
    let scenario =
        json!({ "tree": { "root": { "type": "Idle" } }, "steps": [{ "send": { "deep": deep } }] });
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, scenario.to_string()).unwrap();
    let roomy = || {
        let mut library = bt_nodes::library();
        library.limits_mut().value_depth = 80;
        library
    };
    for command in [&["test"][..], &["run", "--json", "--scenario"]] {
        let arguments = || command.iter().copied().chain(file.path().to_str());
        assert_eq!(bt_cli::run(arguments(), bt_nodes::library), std::process::ExitCode::FAILURE);
        assert_eq!(bt_cli::run(arguments(), roomy), std::process::ExitCode::SUCCESS);
    }
}
