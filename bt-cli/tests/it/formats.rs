//! `bt schema`, `bt convert` and `bt render`, and other editors' files.

use std::path::Path;
use std::process::Command;

struct Ran {
    status: i32,
    results: String,
    problems: String,
}

fn bt(arguments: &[&str]) -> Ran {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures/formats");
    let output = Command::new(env!("CARGO_BIN_EXE_bt"))
        .args(arguments)
        .current_dir(fixtures)
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran {
        status: output.status.code().unwrap(),
        results: text(output.stdout),
        problems: text(output.stderr),
    }
}

#[track_caller]
fn results(arguments: &[&str]) -> String {
    let ran = bt(arguments);
    assert_eq!(ran.status, 0, "{}{}", ran.results, ran.problems);
    ran.results
}

fn file(folder: &tempfile::TempDir, name: &str, content: impl AsRef<[u8]>) -> String {
    let path = folder.path().join(name);
    std::fs::write(&path, content).unwrap();
    path.to_str().unwrap().into()
}

#[test]
fn esengine_s_scenarios_pass() {
    let ran = results(&[
        "test",
        "../../scenarios/esengine-recorded",
        "../../scenarios/esengine-differences",
    ]);
    assert!(ran.ends_with("68 passed, 0 failed\n"), "{ran}");
}

#[test]
fn every_export_has_the_built_ins_and_the_game_s_nodes() {
    for format in ["json-schema", "manifest", "esengine", "behavior3", "markdown"] {
        let export = results(&["schema", "--format", format, "--nodes", "game.manifest.json"]);
        assert!(export.contains("Cooldown") && export.contains("Walks a route."), "{format}");
        assert_eq!(
            serde_json::from_str::<serde_json::Value>(&export).is_ok(),
            format != "markdown"
        );
    }
    assert_eq!(results(&["schema"]), results(&["schema", "--format", "json-schema"]));
}

#[test]
fn an_exported_manifest_serves_as_nodes() {
    let folder = tempfile::tempdir().unwrap();
    let exported = results(&["schema", "--format", "manifest", "--nodes", "game.manifest.json"]);
    let manifest = file(&folder, "nodes.json", &exported);
    assert_eq!(results(&["schema", "--format", "manifest", "--nodes", &manifest]), exported);
    let tree = file(
        &folder,
        "a.bt.json",
        r#"{ "root": { "type": "Attack", "config": { "damage": 1000 } } }"#,
    );
    assert!(bt(&["check", &tree, "--nodes", &manifest]).problems.contains("out-of-range"));
}

#[test]
fn a_converted_file_runs_as_its_source() {
    let folder = tempfile::tempdir().unwrap();
    for source in [&["lamp.btree"][..], &["baker.b3"], &["baker.b3", "--tree", "Bake"]] {
        let converted = bt(&[&["convert"], source].concat());
        assert!(
            converted.status == 0 && converted.problems.contains("not-kept"),
            "{}",
            converted.problems
        );
        let native = file(&folder, "native.bt.json", converted.results);
        let run = ["run", "--json", "--ticks", "12", "--dt", "0.25", "--mock-unknown"];
        assert_eq!(results(&[&run[..], &[&native]].concat()), results(&[&run, source].concat()));
    }
}

#[test]
fn a_tree_with_errors_is_still_drawn_and_converted_if_it_can_be_read() {
    let folder = tempfile::tempdir().unwrap();
    let misspelt = file(&folder, "a.bt.json", r#"{ "root": { "type": "Wiat" } }"#);
    let cut_short = file(&folder, "b.bt.json", r#"{ "root": "#);
    for command in ["render", "convert"] {
        let ran = bt(&[command, &misspelt]);
        assert!(
            ran.status == 1
                && ran.results.contains("Wiat")
                && ran.problems.contains("unknown-node")
        );
        for (arguments, code) in
            [(&[&*cut_short][..], "syntax"), (&["baker.b3", "--tree", "Bak"], "`Bake`")]
        {
            let ran = bt(&[&[command], arguments].concat());
            assert!(ran.status == 1 && ran.results.is_empty() && ran.problems.contains(code));
        }
    }
}

#[test]
fn a_text_drawing_shows_bindings_and_aborts_and_no_escape_codes() {
    let expected = r#"guard <1> & "co"
Selector "</text><script>alert(1)</script>"
├── Sequence "say "hi"\nthen `run` **fast** #quot; $$x$$ fa:fa-car"
│   ├── BlackboardCompare [aborts both]  key = "seen", compareValue = true
│   └── Log "\u{1b}[31mred\u{1b}[0m �"  message = "WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW"
├── Cooldown "在营地休息一段很长很长的时间然后再继续巡逻直到天亮为止"
│   └── Wait  duration = 1, duration ← 休息时间
└── Inverter [disabled]
    └── Idle "end"] --> x[""
"#;
    assert_eq!(results(&["render", "awkward.bt.json"]), expected);
}

#[test]
fn in_an_svg_names_stay_text_and_fit_boxes_that_do_not_overlap() {
    let svg = results(&["render", "awkward.bt.json", "--format", "svg"]);
    let picture = roxmltree::Document::parse(&svg).unwrap();
    let number =
        |node: roxmltree::Node, name| node.attribute(name).unwrap().parse::<f64>().unwrap();
    let mut boxes: Vec<[f64; 4]> = Vec::new();
    for group in picture.descendants().filter(|node| node.has_tag_name("g")) {
        let frame = group.first_element_child().unwrap();
        let [x, y, width, height] = ["x", "y", "width", "height"].map(|name| number(frame, name));
        let (right, bottom) = (x + width, y + height);
        for line in group.children().filter(|node| node.has_tag_name("text")) {
            let ems: f64 =
                line.text().unwrap().chars().map(|c| if c < '一' { 0.602 } else { 1.0 }).sum();
            assert!(
                number(line, "x") + ems * 13.0 < right && number(line, "y") < bottom,
                "{line:?}"
            );
        }
        assert!(
            right < number(picture.root_element(), "width")
                && bottom < number(picture.root_element(), "height")
        );
        assert!(
            boxes
                .iter()
                .all(|other| other[2] < x || right < other[0] || other[3] < y || bottom < other[1])
        );
        boxes.push([x, y, right, bottom]);
    }
    assert_eq!(boxes.len(), 8);
    for line in ["</text><script>alert(1)</script>", "aborts both", "duration ← 休息时间"] {
        assert!(picture.descendants().any(|node| node.text() == Some(line)), "{line}");
    }
}

#[test]
fn in_mermaid_names_carry_no_markup() {
    let chart = results(&["render", "awkward.bt.json", "--format", "mermaid"]);
    let labels: Vec<_> =
        chart.lines().filter_map(|line| line.split_once("[\"")?.1.rsplit_once("\"]")).collect();
    assert_eq!(labels.len(), 8);
    for (label, _) in labels {
        assert!(
            !label
                .replace("<br/>", "")
                .contains(['"', '<', '>', '`', '*', '$', ':', '[', '\u{1b}']),
            "{label}"
        );
    }
    assert!(chart.contains("n0 -->|2| n4") && chart.contains("duration ← 休息时间"), "{chart}");
}
