//! The exports are tried on the tools that they are for in `tests/editors`.

use bt_core::export;

use super::*;

#[track_caller]
fn assert_fresh(path: &str, current: String) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path);
    if std::env::var_os("UPDATE_GOLDEN").is_some() {
        std::fs::write(&path, &current).unwrap();
    }
    let stored = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    assert!(stored == current, "{} is stale: run this test with UPDATE_GOLDEN=1", path.display());
}

fn read_manifest(text: impl ToString) -> (Vec<NodeMeta>, Diagnostics) {
    let (source, mut problems) = (Source::new("manifest", text.to_string()), Diagnostics::new());
    (export::read_manifest(&source, &Limits::default(), &mut problems), problems)
}

#[test]
fn the_stored_exports_are_fresh() {
    let registry = bt_nodes::registry();
    assert_fresh(
        "schemas/tree.schema.json",
        format!("{:#}\n", export::json_schema(registry.nodes())),
    );
    assert_fresh(
        "schemas/built-ins.manifest.json",
        format!("{:#}\n", export::manifest(registry.nodes())),
    );
    assert_fresh(
        "schemas/scenario.schema.json",
        format!("{:#}\n", bt_nodes::scenario::json_schema()),
    );
    let project_schema = bt_core::project::Project::json_schema();
    assert_fresh("schemas/project.schema.json", format!("{project_schema:#}\n"));
    assert_fresh("docs/nodes.md", export::markdown(registry.nodes()));
    assert_fresh("tests/fixtures/formats/game.md", export::markdown(&game_nodes()));
}

#[test]
fn a_manifest_reads_back_as_what_it_was_written_from() {
    let library = game_library();
    let (mut nodes, problems) = read_manifest(export::manifest(library.registry().nodes()));
    assert!(problems.is_empty(), "{problems}");
    nodes.sort_by(|a, b| a.name.cmp(&b.name));
    assert_eq!(nodes, library.registry().nodes().cloned().collect::<Vec<_>>());
}

#[test]
fn a_manifest_s_problems_are_placed() {
    let (nodes, problems) = read_manifest(json!({ "version": 1, "nodes": [
        { "name": "Good", "kind": "Action", "feilds": [] },
        { "name": "Good", "kind": "action" },
        { "name": "A", "kind": "acton" },
        { "name": "B" },
        { "name": "C", "kind": "action", "pure": 3 },
        { "name": "D", "kind": "action", "fields": [{ "name": "a", "type": "float" }] },
    ] }));
    let expected = [
        r#""feilds""#,
        r#""Good""#,
        r#""acton""#,
        r#"{"name":"B"}"#,
        "3",
        r#"{"name":"a","type":"float"}"#,
    ];
    assert_eq!((nodes.len(), spots(&problems), problems.warning_count()), (1, expected.into(), 1));
    assert_eq!(codes(&read_manifest(json!({ "version": 2, "nodes": 5 })).1), ["newer-version"]);
    assert_eq!(codes(&read_manifest(json!({ "root": {} })).1), ["bad-manifest"]);
}
