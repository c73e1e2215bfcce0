//! The project file, `bt init`, `bt uses` and `bt rename`.

use serde_json::json;

use crate::running::Folder;

fn empty() -> Folder {
    Folder(tempfile::tempdir().unwrap())
}

/// A project in `ai`, whose tree needs its folder, its globals and its manifest. The scenario is outside.
fn project() -> Folder {
    let children = json!([
        { "type": "Bark" },
        { "type": "SubTree", "config": { "treeAssetId": "rest" } },
        { "type": "Check", "config": { "expr": "alarms == 2" } },
    ]);
    empty()
        .with("ai/bt.project.json", json!({ "globals": "globals.json", "nodes": ["../game.json"] }))
        .with("ai/globals.json", json!({ "alarms": 2 }))
        .with("game.json", json!({ "nodes": [{ "name": "Bark", "kind": "action" }] }))
        .with("ai/common/a.bt.json", json!({ "name": "rest", "root": { "type": "Succeed" } }))
        .with("ai/dog/dog.bt.json", json!({ "root": { "type": "Sequence", "children": children } }))
        .with("dog.scenario.json", json!({ "tree": "ai/dog/dog.bt.json", "steps": [{ "expect": { "status": "success" } }] }))
}

#[test]
fn every_command_honors_the_project_file() {
    let folder = project();
    for line in [
        "check ai/dog/dog.bt.json --deny-warnings",
        "check ai/dog --deny-warnings",
        "check . --deny-warnings",
        "check ai/bt.project.json --deny-warnings",
        "run ai/dog/dog.bt.json",
        "run --scenario dog.scenario.json",
        "test .",
        "render ai/dog/dog.bt.json",
        "convert ai/dog/dog.bt.json",
    ] {
        let (status, _, problems) = folder.bt(line);
        assert_eq!((status, &*problems), (0, ""), "{line}");
    }
    for (line, says) in
        [("check", "2 trees loaded"), ("schema", "Bark"), ("uses tree rest", "dog.bt.json:1:")]
    {
        let output =
            folder.command(line).current_dir(folder.0.path().join("ai/common")).output().unwrap();
        assert!(String::from_utf8(output.stdout).unwrap().contains(says), "{line}");
    }
}

#[test]
fn a_flag_wins_over_the_project_file() {
    let folder = project()
        .with("none.json", json!({ "nodes": [] }))
        .with("other.json", json!({ "alarms": 5 }));
    assert_eq!(folder.bt("test . --globals other.json").0, 1);
    assert!(folder.bt("check ai/dog --lib ai/dog").2.contains("unknown-tree"));
    let problems = folder.bt("check ai --nodes none.json").2;
    let [for_designer, for_programmer] =
        ["bt.project.json", "linker"].map(|word| problems.find(word).unwrap());
    assert!(for_designer < for_programmer, "{problems}");
}

#[test]
fn init_makes_a_project_that_passes_and_overwrites_nothing() {
    let folder = empty().with("ai/.vscode/settings.json", json!({ "mine": 1 }));
    let (status, results, notes) = folder.bt("init ai");
    assert!(
        status == 0 && results.contains("kept  ai") && notes.contains("json.schemas"),
        "{results}{notes}"
    );
    let read = |name: &str| std::fs::read_to_string(folder.0.path().join(name)).unwrap();
    assert_eq!(read("ai/.vscode/settings.json"), r#"{"mine":1}"#);
    assert_eq!(folder.bt("check ai --deny-warnings").1, "1 tree loaded, 0 warnings\n");
    assert!(folder.bt("test ai").1.ends_with("1 passed, 0 failed\n"));
    assert!(!folder.bt("init ai").1.contains("wrote"));

    folder.bt("init new");
    let settings: serde_json::Value =
        serde_json::from_str(&read("new/.vscode/settings.json")).unwrap();
    for schema in settings["json.schemas"].as_array().unwrap() {
        assert!(
            read(&format!("new/{}", schema["url"].as_str().unwrap())).contains("json-schema.org")
        );
    }
}

#[test]
fn queries_are_checked_as_queries() {
    let query = |radius, around| {
        json!({ "generator": { "type": "Ring", "radius": radius, "count": 4, "around": around },
        "tests": [{ "type": "Custom", "name": "cover", "weight": 1 }] })
    };
    let folder = project().with("ai/good.query.json", query(json!(3), "camp"));
    assert_eq!(folder.bt("check ai").1, "2 trees and 1 query loaded, 0 warnings\n");
    assert_eq!(folder.bt("check ai/good.query.json").0, 0);
    let folder = folder
        .with("ai/bad.query.json", query(json!("far"), "querier"))
        .with("loose/bad.query.json", query(json!("far"), "querier"));
    for (path, status) in [("ai", 1), ("ai/bad.query.json", 1), ("loose", 0)] {
        let (found, _, problems) = folder.bt(&format!("check {path}"));
        assert!(found == status && problems.contains("`radius`"), "{path}: {problems}");
    }
}

#[test]
fn rename_keeps_comments_and_the_encoding_and_a_dry_run_writes_nothing() {
    let (folder, text) = (project(), "\u{feff}{\r\n  // alarms\r\n  \"alarms\": 2,\r\n}");
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let path = folder.0.path().join("ai/globals.json");
    std::fs::write(&path, utf16(text)).unwrap();
    assert!(
        folder
            .bt("rename variable alarms bells --lib ai --dry-run")
            .1
            .ends_with("would change 2 files\n")
    );
    assert_eq!(std::fs::read(&path).unwrap(), utf16(text));
    assert_eq!(folder.bt("rename variable alarms bells --lib ai").0, 0);
    assert_eq!(std::fs::read(&path).unwrap(), utf16(&text.replace("\"alarms", "\"bells")));
    assert_eq!(folder.bt("test .").0, 0);
    let uses = folder.json_lines("uses variable bells --lib ai --json");
    assert_eq!(
        uses[1],
        json!({ "kind": "declares", "name": "bells", "file": "ai/globals.json", "line": 3, "column": 3 })
    );
}

#[test]
fn setting_an_unknown_name_is_a_warning_with_a_scenario_too() {
    let problems = project().bt("run --scenario dog.scenario.json --set alarm=1").2;
    assert!(problems.contains("did you mean `alarms`?"), "{problems}");
}

#[test]
fn an_imported_node_with_a_built_in_s_name_is_told_apart_from_it() {
    let folder = empty()
        .with("a.b3", json!({ "root": "n", "nodes": { "n": { "id": "n", "name": "Log" } } }));
    assert!(folder.bt("check a.b3").2.contains("`bt:Log`"));
}

#[test]
fn each_row_of_a_stand_in_says_that_it_is_one() {
    let root = json!({ "type": "Sequence", "children": [
        { "type": "game:Succeed", "id": "theirs" }, { "type": "Succeed", "id": "ours" }] });
    let folder = empty().with("a.bt.json", json!({ "root": root }));
    for command in ["run a.bt.json --mock-unknown --trace a.jsonl", "trace a.jsonl"] {
        let timeline = folder.bt(command).1;
        let is_labelled = |id: &str| {
            let row = timeline.lines().find(|row| row.contains(id)).expect(&timeline);
            row.ends_with("(stand-in)")
        };
        assert_eq!(["theirs", "ours"].map(is_labelled), [true, false], "{timeline}");
    }
}

#[test]
fn a_drawing_has_the_parameters_and_options() {
    let blackboard = json!([
        { "name": "pace", "parameter": "in", "default": 1 },
        { "name": "plain", "default": 1 },
        { "name": "mood", "options": ["calm", "combat"] },
    ]);
    let folder = empty().with(
        "a.bt.json",
        json!({ "name": "walk", "blackboard": blackboard, "root": { "type": "Idle" } }),
    );
    for format in ["text", "svg"] {
        let picture = folder.bt(&format!("render a.bt.json --format {format}")).1;
        assert!(picture.contains("walk(in pace = 1, mood: calm | combat)"), "{picture}");
    }
    let chart = folder.bt("render a.bt.json --format mermaid").1;
    assert!(chart.contains(r#"[/"in pace = 1<br/>mood#58; calm #124; combat"/]"#), "{chart}");
}

#[test]
fn a_missing_file_is_blamed_on_the_project_file_unless_a_flag_replaces_it() {
    let folder = project();
    std::fs::rename(folder.0.path().join("game.json"), folder.0.path().join("moved.json")).unwrap();
    let problems = folder.bt("check ai").2;
    assert!(problems.contains("game.json") && problems.contains("bt.project.json"), "{problems}");
    assert_eq!(folder.bt("check ai --nodes moved.json").0, 0);
}
