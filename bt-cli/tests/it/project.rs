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

    let folder = folder.with("old/bt.project.json", json!({}));
    assert!(!folder.bt("init old").1.contains("globals.json"));
    let reader = json!({ "root": { "type": "Check", "config": { "expr": "night" } } });
    let folder =
        folder.with("ai/globals.json", json!({ "night": true })).with("ai/owl.bt.json", reader);
    assert!(folder.bt("uses variable night --lib ai").1.contains("globals.json"));

    let read = |name: &str| std::fs::read_to_string(folder.0.path().join(name)).unwrap();
    folder.bt("init new");
    assert_eq!(read("new/globals.json"), "{}\n");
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

/// A project whose scenario names the private `price` of the subtrees `buy` and `sell`.
fn shop(names: [Option<&str>; 2], labels: [&str; 2]) -> Folder {
    let trade = json!({ "blackboard": [{ "name": "price", "parameter": "in", "default": 1 }], "root": {
        "type": "Sequence", "children": [
            { "type": "ModifyBlackboardValue", "config": { "key": "price", "value": 1 } }, { "type": "Idle" }] } });
    let call =
        |id, name| json!({ "type": "SubTree", "name": name, "config": { "treeAssetId": id } });
    let children = [call("buy", names[0]), call("sell", names[1])];
    let changes = labels.map(|label| json!({ format!("{label}/price"): 2 }));
    let steps = json!([{ "expect": { "changes": changes } }, { "setPrivate": { labels[0]: { "price": 5 } } }]);
    empty()
        .with("bt.project.json", json!({}))
        .with("buy.bt.json", trade.clone())
        .with("sell.bt.json", trade)
        .with("shop.bt.json", json!({ "root": { "type": "Parallel", "children": children } }))
        .with("shop.scenario.json", json!({ "tree": "shop.bt.json", "steps": steps }))
}

#[test]
fn rename_follows_private_variables_into_scenarios_or_warns() {
    let named = || shop([Some("Buy/Haggle"), Some("Sell")], ["Buy/Haggle", "Sell"]);
    let numbered = || shop([None, None], ["SubTree#1", "SubTree#2"]);
    for (folder, flags, count) in [
        (named(), "", 3),
        (named(), " --in buy", 2),
        (named(), " --in sell", 1),
        (numbered(), "", 3),
    ] {
        let (status, _, problems) = folder.bt(&format!("rename variable price cost{flags}"));
        assert_eq!((status, &*problems), (0, ""));
        let text = std::fs::read_to_string(folder.0.path().join("shop.scenario.json")).unwrap();
        assert_eq!(text.matches("cost").count(), count, "{text}");
        let (status, results, problems) = folder.bt("test");
        assert_eq!(status, 0, "{results}{problems}");
    }
    let problems = numbered().bt("rename variable price cost --in buy").2;
    assert_eq!(problems.matches("not-renamed").count(), 3, "{problems}");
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

#[test]
fn a_mistyped_name_is_pointed_out() {
    let folder = project();
    let (status, results, problems) = folder.bt("uses variable alarm --lib ai");
    assert_eq!((status, &*results), (0, "0 uses\n"));
    assert!(problems.contains("warning") && problems.contains("`alarms`"), "{problems}");
}

fn subtree(id: &str) -> serde_json::Value {
    json!({ "root": { "type": "SubTree", "config": { "treeAssetId": id } } })
}

#[test]
fn every_command_names_an_unfinished_rename_until_it_is_finished_or_undone() {
    for (flag, name) in [("--finish", "bells"), ("--undo", "alarms")] {
        let folder = project();
        let at = |name: &str| folder.0.path().join("ai").join(name);
        let entries = ["globals.json", "dog/dog.bt.json"].map(|path| {
            let before = std::fs::read_to_string(at(path)).unwrap();
            json!({ "path": path, "after": before.replace("alarms", "bells"), "before": before })
        });
        std::fs::write(at("globals.json"), entries[0]["after"].as_str().unwrap()).unwrap();
        let journal = json!({ "version": 1, "files": entries });
        std::fs::write(at(".bt-rename.json"), journal.to_string()).unwrap();
        for line in [
            "check .",
            "check ai/dog",
            "run ai/dog/dog.bt.json",
            "test .",
            "render ai/dog/dog.bt.json",
            "uses variable alarms --lib ai",
            "rename variable alarms bells --lib ai",
        ] {
            let (status, results, problems) = folder.bt(line);
            assert!(
                status == 1 && (results + &problems).contains("`bt rename --finish`"),
                "{line}"
            );
        }
        assert_eq!(folder.bt(&format!("rename {flag} --lib ai")).0, 0);
        assert_eq!(folder.bt("test .").0, 0);
        assert!(folder.bt(&format!("uses variable {name} --lib ai")).1.ends_with("2 uses\n"));
        assert_eq!(folder.bt(&format!("rename {flag} --lib ai")).0, 1);
    }
    for line in ["rename", "rename tree a", "rename --finish --undo", "rename tree a b --finish"] {
        assert_eq!(empty().bt(line).0, 2, "{line}");
    }
}

/// Creating a symbolic link needs a privilege on Windows, and does nothing under Wine.
#[cfg(unix)]
#[test]
fn every_command_names_a_link_that_leads_out() {
    let strike =
        json!({ "name": "strike", "blackboard": { "power": 1 }, "root": { "type": "Succeed" } });
    for link in ["common/strike.bt.json", "common/other.bt.json"] {
        let folder = project()
            .with("strike.bt.json", strike.clone())
            .with("ai/orc.bt.json", subtree("strike"));
        let at = |name: &str| folder.0.path().join(name);
        std::os::unix::fs::symlink("../../strike.bt.json", at("ai").join(link)).unwrap();
        for (line, expected) in [
            ("check ai", 0),
            ("check ai --deny-warnings", 1),
            ("check ai/orc.bt.json", 1),
            ("run ai/orc.bt.json", 1),
            ("uses variable power --lib ai", 0),
            ("rename variable power force --lib ai", 1),
            ("rename tree ai/common/strike.bt.json hit --lib ai", 1),
        ] {
            let (status, _, problems) = folder.bt(&line.replace("common/strike.bt.json", link));
            let is_named = problems.contains(link) && problems.contains("link that leads out");
            assert!(status == expected && is_named, "{line}: {problems}");
        }
        assert_eq!(std::fs::read_to_string(at("strike.bt.json")).unwrap(), strike.to_string());
    }
}

#[test]
fn a_subtree_that_cannot_be_read_gives_its_own_error() {
    let conflict =
        "{ \"name\": \"nap\",\r\n<<<<<<< HEAD\r\n\"root\": null\r\n=======\r\n>>>>>>> b\r\n}";
    for (text, says) in [
        (r#"{ "name": "nap" "root": null }"#, ["expected `,` or `}`", "nap.bt.json:1:17"]),
        (conflict, ["merge conflict", "nap.bt.json:2:1"]),
        ("<<<<<<< HEAD\n{}", ["merge conflict", "nap.bt.json:1:1"]),
        ("{ \"root\": null\n>>>>>>> b\n}", ["merge conflict", "nap.bt.json:2:1"]),
    ] {
        let folder = project().with("ai/m.bt.json", subtree("nap"));
        std::fs::write(folder.0.path().join("ai/common/nap.bt.json"), text).unwrap();
        for line in ["check ai/m.bt.json", "check ai"] {
            let problems = folder.bt(line).2;
            let is_said = says.iter().all(|part| problems.contains(part));
            assert!(is_said && !problems.contains("there is no tree"), "{problems}");
        }
    }
}

#[test]
fn no_output_replaces_a_file_of_any_project() {
    let folder = project()
        .with("other/bt.project.json", json!({}))
        .with("other/a.bt.json", json!({ "root": { "type": "Idle" } }))
        .with("ai/broken.bt.json", json!([]))
        .with("ai/near.query.json", json!({}))
        .with("plain.json", json!({ "tree": "a", "steps": [] }));
    for (path, what) in [
        ("dog.scenario.json", "a scenario"),
        ("plain.json", "a scenario"),
        ("ai/bt.project.json", "a project file"),
        ("ai/globals.json", "a project's globals"),
        ("game.json", "a manifest"),
        ("ai/near.query.json", "a query"),
        ("ai/broken.bt.json", "a tree"),
    ] {
        for flag in ["--save", "--trace"] {
            let (status, _, problems) =
                folder.bt(&format!("run other/a.bt.json --ticks 1 {flag} {path}"));
            assert!(
                status == 1 && problems.contains(&format!("overwrite {what}")),
                "{path}: {problems}"
            );
        }
    }
    for _ in 0..2 {
        assert_eq!(folder.bt("run other/a.bt.json --ticks 0 --save s.json --trace t.json").0, 0);
    }
}

#[test]
fn a_scenario_s_missing_file_is_an_error_at_its_path() {
    let (moved, meant) = ("../dog.bt.json", "did you mean `../dog/dog.bt.json`?");
    let here = "../common/a.bt.json";
    for (scenario, help) in [
        (json!({ "tree": moved, "steps": [{}] }), meant),
        (json!({ "tree": "../dog/dgo.bt.json", "steps": [{}] }), meant),
        (json!({ "tree": here, "steps": [{ "reload": moved }] }), meant),
        (json!({ "tree": here, "trees": { "a": moved }, "steps": [{}] }), meant),
        (json!({ "tree": here, "globals": "g.json", "steps": [{}] }), "relative to the scenario"),
    ] {
        let (status, results, problems) =
            project().with("ai/tests/a.scenario.json", scenario).bt("test ai");
        let said = results + &problems;
        assert!(
            status == 1 && said.contains("a.scenario.json:1:") && said.contains(help),
            "{said}"
        );
    }
}

#[test]
fn paths_are_printed_with_forward_slashes() {
    let folder =
        project().with("ai/dog/a.scenario.json", json!({ "tree": "..\\dog\\none.bt.json" }));
    let native = |path: &str| path.replace('/', std::path::MAIN_SEPARATOR_STR);
    for (line, expected) in [
        ("init new/game", "wrote new/game/schemas/tree.schema.json"),
        ("test ai/dog --junit junit.xml", "FAIL ai/dog/a.scenario.json"),
        ("check ai/dog --globals ai/none.json --json", r#""file":"ai/none.json""#),
        ("uses tree rest --lib ai/common/..", "dog/dog.bt.json:1:"),
    ] {
        let results = folder.bt(&native(line)).1;
        assert!(results.contains(expected), "{line}: {results}");
    }
    let report = std::fs::read_to_string(folder.0.path().join("junit.xml")).unwrap();
    assert!(report.contains(r#"file="ai/dog/a.scenario.json""#), "{report}");
}

/// Elsewhere the shell expands wildcards.
#[cfg(windows)]
#[test]
fn wildcards_are_expanded() {
    assert_eq!(project().bt(r"check ai\*\*.bt.json").1, "2 trees loaded, 0 warnings\n");
}

#[test]
fn two_outputs_whose_names_differ_in_letter_case_do_not_overwrite_each_other() {
    let folder = project();
    let (status, _, problems) = folder.bt("run ai/dog/dog.bt.json --save out --trace OUT");
    if folder.0.path().join("AI").exists() {
        assert!(status == 1 && problems.contains("the file of --save"), "{problems}");
    } else {
        assert_eq!((status, &*problems), (0, ""));
    }
}
