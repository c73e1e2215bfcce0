use super::esengine::editor_file;
use super::*;

fn converted(file: impl ToString, library: &Library) -> (Plain, Diagnostics) {
    let file = read(file);
    let (native, report) = file.to_native(file.selected, library).unwrap();
    (native.to_json().to_serde(), report)
}

#[test]
fn a_converted_tree_runs_as_its_source() {
    for name in ["lamp.btree", "lamp.btree.json", "baker.b3"] {
        let (native, _) = converted(read_fixture(name), &library());
        let source = lenient_library().load_file(fixture(name)).unwrap();
        assert_eq!(
            run(&lenient_library().load(read(native)).unwrap(), 20),
            run(&source, 20),
            "{name}"
        );
    }
}

#[test]
fn a_type_is_qualified_only_where_that_makes_a_difference() {
    let nodes = json!({
        "a": { "name": "MemSequence", "children": ["b", "c", "d", "e"] },
        "b": { "name": "Log" },
        "c": { "name": "Sweep" },
        "d": { "name": "Wait" },
        "e": { "name": "Wait", "properties": { "milliseconds": "soon" } },
    });
    let (native, _) = converted(json!({ "root": "a", "nodes": nodes }), &library());
    let children = native["root"]["children"].as_array().unwrap();
    assert_eq!(native["root"]["type"], "Sequence");
    let types: Vec<_> = children.iter().map(|child| &child["type"]).collect();
    assert_eq!(types, ["game:Log", "Sweep", "bt:Wait", "game:Wait"]);
}

#[test]
fn what_is_not_kept_is_reported() {
    let mut project = read_fixture("baker.b3");
    project["data"]["trees"][1]["nodes"]["3"]["properties"] = json!({ "crust": "dark" });
    let mut only_baking = read_fixture("baker.b3");
    only_baking["data"]["selectedTree"] = "t-bake".into();
    for (file, expected) in [
        (read_fixture("lamp.btree").to_string(), "Wait is not connected to the root"),
        (read_fixture("lamp.btree").to_string(), "no longer find this tree as `night_lamp`"),
        (project.to_string(), "without its arg `crust`"),
        (only_baking.to_string(), "the file's tree `Day` is left out"),
        (editor_file(&[("a", "Wait", json!({ "speed": 2 }), &[])]).to_string(), "no field `speed`"),
        (
            editor_file(&[("a", "Walk", json!({ "to": "[1, 2]" }), &[])]).to_string(),
            "`to` stays text",
        ),
        (r#"{ "root": { "type": "Idle" } } // rests"#.into(), "comments are left out"),
    ] {
        let (native, report) = converted(file, &library());
        assert!(report.to_string().contains(expected), "{expected}: {report}");
        lenient_library().load(read(native)).unwrap();
    }
}

#[test]
fn a_clean_native_file_is_converted_to_itself() {
    let file = json!({
        "version": 1,
        "name": "all",
        "blackboard": [{ "name": "t", "type": "number", "readonly": true }],
        "editor": { "zoom": 2 },
        "root": { "type": "Sequence", "id": "a", "children": [
            { "type": "Wait", "name": "n", "description": "d", "disabled": true, "bindings": { "duration": "t" } },
            { "type": "BlackboardExists", "abortType": "both", "config": { "key": "t" }, "editor": { "x": 1 } },
        ] },
    });
    let (native, report) = converted(&file, &library());
    assert_eq!((native, codes(&report)), (file, vec![]));
}

#[test]
fn a_project_that_includes_itself_is_refused() {
    let mut project = read_fixture("baker.b3");
    project["data"]["trees"][0]["nodes"]["3"]["name"] = "t-day".into();
    assert_eq!(codes(&read(project).to_native(1, &library()).unwrap_err()), ["subtree-cycle"]);
}
