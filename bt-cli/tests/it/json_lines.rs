//! What `--json` prints, which scripts rely on.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

fn bt(line: &str) -> Output {
    let golden = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden");
    Command::new(env!("CARGO_BIN_EXE_bt"))
        .current_dir(golden)
        .args(line.split(' '))
        .output()
        .unwrap()
}

/// Each line, with the wording for people left out, since that may improve.
fn lines(text: &str) -> Vec<Value> {
    fn blank(json: &mut Value) {
        match json {
            Value::Array(items) => items.iter_mut().for_each(blank),
            Value::Object(members) => {
                for (key, member) in members {
                    match member {
                        Value::String(words) if key == "message" || key == "help" => words.clear(),
                        _ => blank(member),
                    }
                }
            }
            _ => {}
        }
    }
    let mut lines: Vec<_> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    lines.iter_mut().for_each(blank);
    lines
}

#[test]
fn version_1_is_printed_as_it_was() {
    for (command, golden) in [
        ("check outer.bt.json", include_str!("../golden/version-1.check.jsonl")),
        ("run --scenario busy.scenario.json", include_str!("../golden/version-1.run.jsonl")),
        ("uses tree inner.bt.json --lib .", include_str!("../golden/version-1.uses.jsonl")),
    ] {
        for flag in ["--json", "--json=1"] {
            let printed = String::from_utf8(bt(&format!("{command} {flag}")).stdout).unwrap();
            assert!(!printed.is_empty());
            assert_eq!(lines(&printed), lines(golden), "{command} {flag}");
        }
    }
}

#[test]
fn a_newer_version_is_refused_and_a_path_is_not_taken_for_one() {
    for command in ["check", "run"] {
        let newer = bt(&format!("{command} --json=2 outer.bt.json"));
        assert_eq!(newer.status.code(), Some(2));
        assert!(
            String::from_utf8_lossy(&newer.stderr).contains("release prints is 1"),
            "{newer:?}"
        );
        assert_eq!(bt(&format!("{command} --json outer.bt.json")).status.code(), Some(1));
    }
}
