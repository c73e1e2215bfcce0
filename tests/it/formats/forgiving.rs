use super::*;

const CLEAN: &str = r#"{
  "blackboard": [{ "name": "café", "type": "number", "default": 1 }],
  "root": { "type": "Repeater", "config": { "repeatCount": 2, "endOnFailure": true }, "children": [
    { "type": "Sequence", "children": [
      { "type": "Wait", "config": { "duration": 0.5 } },
      { "type": "ModifyBlackboardValue", "config": { "key": "café", "operation": "multiply", "value": 3 } },
      { "type": "Log", "config": { "message": "体力 {café}" } }
    ] }
  ] }
}"#;

fn load(bytes: impl Into<Vec<u8>>) -> Result<Tree, Diagnostics> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tree.bt.json");
    std::fs::write(&path, bytes.into()).unwrap();
    library().load_file(path)
}

fn with(clean: &str, typed: &str) -> String {
    assert!(CLEAN.contains(clean), "{clean}");
    CLEAN.replace(clean, typed)
}

#[track_caller]
fn assert_runs_as_clean(bytes: impl Into<Vec<u8>>) {
    let tree = load(bytes).unwrap();
    assert!(tree.warnings().is_empty(), "{}", tree.warnings());
    let log = vec!["体力 3".into(), "体力 9".into()];
    assert_eq!(
        run(&tree, 6),
        Run { statuses: "RRRRRS".into(), variables: json!({ "café": 9 }), log }
    );
}

#[test]
fn any_encoding_and_line_ending_reads_alike() {
    for mark in ["", "\u{feff}"] {
        let text = format!("{mark}{CLEAN}");
        assert_runs_as_clean(text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
        assert_runs_as_clean(text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
        assert_runs_as_clean(text);
    }
    for ending in ["\r\n", "\r", " // note\n", " // note\r\n", " // note\r", " /* a\nnote */"] {
        assert_runs_as_clean(with("\n", ending));
    }
}

#[test]
fn loose_typing_reads_alike() {
    for (clean, typed) in [
        ("0.5 }", "0.5, }"),
        ("    ] }", "    , ], }"),
        ("0.5", r#"" 0.5""#),
        ("true", r#""TRUE""#),
        (": 2,", ": 2.0,"),
        (": 2,", r#": "2","#),
        (r#""default": 1"#, r#""Default": "1""#),
        (r#""number""#, r#""Number ""#),
        (r#""root""#, r#""Root""#),
        (r#""children""#, r#"" Children""#),
        ("ModifyBlackboardValue", "modify_blackboard_value"),
        ("Sequence", " SEQUENCE "),
        ("repeatCount", "repeat_count"),
        ("multiply", "Multiply "),
        (r#""key": "café""#, "\"key\": \"cafe\u{301}\""),
        ("{café}", "{cafe\u{301}}"),
        (
            r#""Wait","#,
            r#""Wait", "children": null, "bindings": [], "name": "", "abortType": "", "disabled": null,"#,
        ),
        (r#""message""#, r#""logLevel": "", "message""#),
        (r#""blackboard""#, r#""version": "1", "description": null, "blackboard""#),
    ] {
        assert_runs_as_clean(with(clean, typed));
    }
}

#[test]
fn a_variable_s_name_is_matched_exactly() {
    let tree = load(with(
        r#""duration": 0.5 }"#,
        r#""duration": 0.5 }, "bindings": { "duration": "Café" }"#,
    ))
    .unwrap();
    assert_eq!(codes(tree.warnings()), ["unknown-variable"]);
    assert!(tree.warnings().to_string().contains("did you mean `café`?"));
}

#[test]
fn what_is_ambiguous_is_an_error_that_names_the_cause() {
    let latin1: Vec<u8> = CLEAN.chars().map(|c| u8::try_from(c).unwrap_or(b'?')).collect();
    for (bytes, code, cause) in [
        (with("0.5", r#""2,5""#).into_bytes(), "wrong-type", "comma"),
        (with("0.5", "2,5").into(), "syntax", "point"),
        (with("0.5", r#"0.5, "duration": 1"#).into(), "duplicate-key", "twice"),
        (with("0.5", r#"0.5, "Duration": 1"#).into(), "duplicate-key", "twice"),
        (with("0.5", r#""NaN""#).into(), "wrong-type", "number"),
        (with(": 2,", ": 2.5,").into(), "wrong-type", "whole"),
        (with("true", r#""yes""#).into(), "wrong-type", "true or false"),
        (with(r#""Wait""#, "“Wait”").into(), "syntax", "straight"),
        (latin1, "bad-encoding", "UTF-8"),
    ] {
        let problems = load(bytes).unwrap_err();
        assert_eq!(codes(&problems), [code], "{problems}");
        assert!(problems.to_string().contains(cause), "{problems}");
    }
}
