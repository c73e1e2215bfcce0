use bt_ai::query::{self, QueryLoader};
use bt_core::project::{Files, MemoryFiles};

use crate::support::assert_golden;

const RING: &str = r#""generator": { "type": "Ring", "radius": 2 }"#;

fn with_generator(fields: &str) -> String {
    format!(r#"{{ "generator": {{ {fields} }} }}"#)
}

fn with_test(fields: &str) -> String {
    format!(r#"{{ {RING}, "tests": [{{ {fields} }}] }}"#)
}

/// Each file, its one error, and words of that error's message or help.
fn mistakes() -> Vec<(String, &'static str, &'static str)> {
    vec![
        ("[]".into(), "wrong-type", "must be an object"),
        ("{}".into(), "missing-field", "needs `generator`"),
        (r#"{ "version": 2, "new": 1 }"#.into(), "newer-version", "version 2"),
        (format!(r#"{{ {RING}, "test": [] }}"#), "unknown-field", "did you mean `tests`?"),
        (format!(r#"{{ {RING}, "topShare": 25 }}"#), "out-of-range", "at most 1"),
        (with_generator(r#""radius": 1"#), "missing-field", "needs `type`"),
        (with_generator(r#""type": "Rign""#), "unknown-option", "did you mean `Ring`?"),
        (with_generator(r#""type": "Ring""#), "missing-field", "Ring needs `radius`"),
        (
            with_generator(r#""type": "Ring", "raduis": 1"#),
            "unknown-field",
            "did you mean `radius`?",
        ),
        (with_generator(r#""type": "Ring", "radius": -1"#), "out-of-range", "at least 0"),
        (with_generator(r#""type": "Ring", "radius": 1, "count": 2.5"#), "wrong-type", "whole"),
        (
            with_generator(r#""type": "Ring", "radius": { "default": 1 }"#),
            "missing-field",
            "`variable`",
        ),
        (
            with_generator(r#""type": "Entities", "radius": 1, "attitudes": ["foe"]"#),
            "unknown-option",
            "`hostile`",
        ),
        (
            with_test(r#""type": "Dot", "lineA": { "from": "item" }, "min": 0"#),
            "missing-field",
            "`facing`",
        ),
        (with_test(r#""type": "Reachable", "min": 1"#), "unknown-field", "no field `min`"),
        (
            with_test(r#""type": "Distance", "wieght": 1"#),
            "unknown-field",
            "did you mean `weight`?",
        ),
    ]
}

/// Those that no schema can see.
fn deeper_mistakes() -> Vec<(String, &'static str, &'static str)> {
    vec![
        (with_generator(r#""type": "Grid", "radius": 50"#), "too-many-items", "10000"),
        (with_test(r#""type": "Reachable", "from": "target""#), "unknown-context", "\"variable\""),
        (with_test(r#""type": "Reachable", "from": "item""#), "unknown-context", "`item`"),
        (
            with_test(r#""type": "Custom", "name": "covr", "min": 1"#),
            "unknown-test",
            "did you mean `cover`?",
        ),
        (with_test(r#""type": "Distance""#), "no-effect", "neither filters nor scores"),
        (with_test(r#""type": "Distance", "ideal": 2"#), "no-effect", "without a `weight`"),
        (with_test(r#""type": "Distance", "min": 2, "max": 1"#), "out-of-range", "above `max`"),
    ]
}

fn loader() -> QueryLoader {
    let mut loader = QueryLoader::new();
    loader.declare_context("allies");
    loader.declare_test("cover");
    loader
}

#[test]
fn one_mistake_gives_one_error_with_its_place() {
    for (text, code, words) in mistakes().into_iter().chain(deeper_mistakes()) {
        let problems = loader().load_str("a.query.json", &text).unwrap_err();
        let [error] = problems.iter().as_slice() else { panic!("{text}: {problems}") };
        assert_eq!(error.code(), code, "{error}");
        let said = format!("{} {}", error.message(), error.help().unwrap());
        assert!(error.place().is_some() && said.contains(words), "{error}");
    }
}

#[test]
fn all_mistakes_are_reported_at_once_in_order() {
    let text =
        "{ \"tests\": [{ \"type\": \"Distnce\" },\n 7],\n \"generator\": { \"type\": \"Grid\" } }";
    let problems = loader().load_str("a.query.json", text).unwrap_err();
    let lines: Vec<_> = problems.iter().map(|it| it.place().unwrap().line_and_column().0).collect();
    assert_eq!(lines, [1, 2, 3]);
}

#[test]
fn a_file_is_read_as_loosely_as_a_tree_and_named_after_itself() {
    let text = "\u{feff}{ // near\n \"Generator\": { \"TYPE\": \"ring\", \"radius\": \"2\", }, \"top_share\": 0.5 }";
    assert_eq!(loader().load_str("assets/near.query.json", text).unwrap().name(), "near");
}

const VERSION_1: &str = include_str!("../golden/version-1.query.json");

#[test]
fn a_file_with_every_part_of_version_1_loads() {
    let query = loader().load_str("golden", VERSION_1).unwrap();
    assert_eq!(
        (query.name(), query.variables().collect()),
        ("everything", vec!["range", "target"])
    );
}

#[test]
fn the_committed_schema_is_fresh() {
    assert_golden("../schemas/query.schema.json", &format!("{:#}\n", query::json_schema()));
}

#[test]
fn the_schema_agrees_with_the_loader() {
    let json = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
    let schema = jsonschema::draft7::new(&json(&query::json_schema().to_string())).unwrap();
    assert!(schema.is_valid(&json(VERSION_1)));
    for (text, ..) in mistakes() {
        assert!(!schema.is_valid(&json(&text)), "{text}");
    }
}

#[test]
fn the_manuals_example_loads() {
    let manual = include_str!("../../../docs/ai-kit.md");
    let example = manual.split("```json").nth(1).unwrap().split("```").next().unwrap();
    assert_eq!(loader().load_str("manual", example).unwrap().name(), "flank");
}

#[test]
fn a_folder_s_queries_load_and_each_faulty_one_is_reported() {
    let ring = r#"{ "generator": { "type": "Ring", "radius": 3, "count": 4 } }"#;
    let files = MemoryFiles::new().with("ai/deep/near.query.json", ring).with("ai/other.json", "{");
    let mut kit = bt_ai::Kit::new();
    kit.load_query_folder("ai", &Files::new(files.clone())).unwrap();

    let files = Files::new(files.with("ai/bad.query.json", "{"));
    let problems = kit.load_query_folder("ai", &files).unwrap_err();
    assert_eq!(
        Vec::from_iter(problems.iter().map(|one| one.code())),
        ["syntax", "duplicate-query"]
    );
}
