use bt_nodes::scenario::Scenario;
use bt_nodes::usage::{Rename, Usage, Use};

use super::*;

/// `guard` shares `hp` with `heal`, and hands it to `hurt` as `life`. `crate` has an `hp` of its own.
fn files() -> Vec<(&'static str, Json)> {
    let hurt = call(
        "hurt",
        json!({ "remap": { "life": "hp" }, "args": { "damage": 1 }, "shareBlackboard": false }),
    );
    let scenario = json!({ "tree": "guard.bt.json", "globals": "globals.json",
        "steps": [{ "set": { "hp": 2 }, "expect": { "blackboard": { "hp": 4, "alarms": 1 }, "log": ["hp 4"] } }] });
    vec![
        (
            "guard.bt.json",
            json!({ "blackboard": { "hp": 3 }, "root": sequence([check("hp > 0"), subtree("mend"), hurt, log("hp {hp}")]) }),
        ),
        ("heal.bt.json", json!({ "name": "mend", "root": set("hp", 9) })),
        (
            "hurt.bt.json",
            json!({ "root": sequence([check("damage > 0"), set("life", 4), set("alarms", 1)]) }),
        ),
        ("crate.bt.json", json!({ "blackboard": { "hp": 1 }, "root": check("hp > alarms") })),
        ("squad.bt.json", json!({ "root": subtree("guard") })),
        ("globals.json", json!({ "alarms": 0 })),
        ("guard.scenario.json", scenario),
    ]
}

fn usage(files: &[(&str, Json)]) -> Usage {
    Usage::read(&library_of(files), "".as_ref(), Some("globals.json".as_ref())).unwrap()
}

fn lines(uses: Vec<Use>) -> Vec<String> {
    let file = |one: &Use| one.place.source().name().replace(".bt.json", "").replace(".json", "");
    uses.iter().map(|one| format!("{} {} {}", file(one), one.kind.name(), one.name)).collect()
}

fn changed(rename: &Rename) -> Vec<&str> {
    rename.files.iter().map(|edit| edit.before.name().split('.').next().unwrap()).collect()
}

/// Writes the renamed files, and runs the scenario on them.
fn assert_still_passes(rename: &Rename) {
    let folder = tempfile::tempdir().unwrap();
    for (name, json) in files() {
        std::fs::write(folder.path().join(name), json.to_string()).unwrap();
    }
    for edit in &rename.files {
        std::fs::write(folder.path().join(&edit.path), &edit.text).unwrap();
    }
    Scenario::load_file(folder.path().join("guard.scenario.json"))
        .unwrap()
        .run(bt_nodes::library())
        .unwrap();
}

#[test]
fn a_subtree_s_users_include_those_further_up() {
    let expected =
        ["guard includes mend", "guard.scenario tests guard.bt.json", "squad includes guard"];
    assert_eq!(lines(usage(&files()).of_tree("heal.bt.json").unwrap()), expected);
    assert!(
        usage(&files()).of_tree("mnd").unwrap_err().to_string().contains("did you mean `mend`?")
    );
}

#[test]
fn a_variable_is_followed_through_sharing_and_remaps_from_either_side() {
    let expected = [
        "guard declares hp",
        "guard reads hp",
        "guard remaps hp",
        "guard reads hp",
        "guard.scenario reads hp",
        "guard.scenario writes hp",
        "heal writes hp",
        "hurt writes life",
    ];
    let usage = usage(&files());
    assert_eq!(lines(usage.of_variable("hp", Some("guard")).unwrap()), expected);
    assert_eq!(lines(usage.of_variable("life", Some("hurt")).unwrap()), expected);
    assert_eq!(
        lines(usage.of_variable("damage", None).unwrap()),
        ["guard writes damage", "hurt reads damage"]
    );
    let global = [
        "crate reads alarms",
        "globals declares alarms",
        "guard.scenario reads alarms",
        "hurt writes alarms",
    ];
    assert_eq!(lines(usage.of_variable("alarms", Some("crate")).unwrap()), global);
}

#[test]
fn a_rename_changes_what_shares_the_name_and_nothing_else() {
    for (old, tree, expected) in [
        ("hp", Some("mend"), &["guard", "guard", "heal"][..]),
        ("hp", Some("crate"), &["crate"]),
        ("hp", None, &["crate", "guard", "guard", "heal"]),
        ("life", Some("hurt"), &["guard", "hurt"]),
        ("damage", None, &["guard", "hurt"]),
        ("alarms", Some("hurt"), &["crate", "globals", "guard", "hurt"]),
    ] {
        for new in ["fresh", "it's \"new\""] {
            let rename = usage(&files()).rename_variable(old, new, tree).unwrap();
            assert_eq!(changed(&rename), expected, "{old}");
            assert_still_passes(&rename);
        }
    }
}

#[test]
fn a_rename_that_would_merge_two_variables_or_miss_a_use_is_refused() {
    let refusal = |files: &[(&str, Json)], old, new| {
        codes(&usage(files).rename_variable(old, new, None).unwrap_err())
    };
    assert_eq!(refusal(&files(), "hp", " health"), ["cannot-rename"]);
    for (old, new) in [("hp", "alarms"), ("life", "damage"), ("alarms", "life"), ("alarms", "hp")] {
        assert_eq!(refusal(&files(), old, new), ["name-taken"], "{old} {new}");
    }
    assert_eq!(refusal(&files(), "hpp", "x"), ["unknown-variable"]);
    assert_eq!(refusal(&files(), "hp", " "), ["cannot-rename"]);

    let mut library = library_of(&[]);
    library.set_files(Files::new(
        in_memory(&files()).with("broken.bt.json", r#"{ "blackboard": { "hp""#),
    ));
    let usage = Usage::read(&library, "".as_ref(), None).unwrap();
    assert!(codes(&usage.rename_variable("hp", "x", None).unwrap_err()).contains(&"cannot-rename"));
    assert_eq!(codes(&usage.rename_variable("life", "x", None).unwrap().warnings), ["syntax"]);
}

#[test]
fn a_tree_that_picks_takes_the_trees_that_it_may_pick_along() {
    let picker = json!({ "type": "SubTree", "bindings": { "treeAssetId": "plan" } });
    let mut files = files();
    files.push(("boss.bt.json", json!({ "root": sequence([check("life > 0"), picker]) })));
    assert_eq!(
        changed(&usage(&files).rename_variable("life", "x", Some("boss")).unwrap()),
        ["boss", "guard", "hurt"]
    );
    let apart = usage(&files).rename_variable("hp", "x", Some("crate")).unwrap();
    assert_eq!((changed(&apart), codes(&apart.warnings)), (vec!["crate"], vec!["not-renamed"]));
    assert_eq!(lines(usage(&files).of_tree("crate").unwrap()), ["boss may-choose plan"]);
}

#[test]
fn a_field_of_an_unknown_node_is_reported_and_left_alone() {
    let mut files = files();
    files.push(("game.bt.json", json!({ "root": { "type": "Bite", "config": { "what": "hp" } } })));
    let rename = usage(&files).rename_variable("hp", "x", Some("crate")).unwrap();
    assert_eq!((changed(&rename), codes(&rename.warnings)), (vec!["crate"], vec!["not-renamed"]));
}

#[test]
fn renaming_a_tree_changes_the_subtrees_that_use_its_name() {
    let rename = usage(&files()).rename_tree("mend", "cure").unwrap();
    assert_eq!(changed(&rename), ["guard", "heal"]);
    assert_still_passes(&rename);
    assert_eq!(codes(&usage(&files()).rename_tree("mend", "hurt").unwrap_err()), ["name-taken"]);
}

#[test]
fn a_parameter_is_no_part_of_a_variable_of_its_name_outside() {
    let files = [
        (
            "top.bt.json",
            json!({ "root": call("walk", json!({ "args": { "pace": { "expr": "pace * 2" } } })) }),
        ),
        ("other.bt.json", json!({ "root": sequence([check("pace > 0"), subtree("walk")]) })),
        (
            "walk.bt.json",
            json!({ "blackboard": [{ "name": "pace", "parameter": "in", "default": 1 }], "root": log("{pace}") }),
        ),
    ];
    let rename = usage(&files).rename_variable("pace", "speed", Some("walk")).unwrap();
    assert_eq!(changed(&rename), ["top", "walk"]);
    assert!(rename.files[0].text.contains(r#""speed":{"expr":"pace * 2"}"#));
    let rename = usage(&files).rename_variable("pace", "speed", Some("top")).unwrap();
    assert!(
        rename.files.len() == 1 && rename.files[0].text.contains(r#""pace":{"expr":"speed * 2"}"#)
    );
}

#[test]
fn a_rename_reaches_a_machine_s_transitions_and_a_list_in_an_expression() {
    let state = json!({ "type": "State", "name": "A", "config": { "transitions": [{ "to": "A", "when": "contains([hp], 1)" }] }, "children": [log("")] });
    let files = [("a.bt.json", json!({ "root": { "type": "StateMachine", "children": [state] } }))];
    assert!(
        usage(&files).rename_variable("hp", "life", None).unwrap().files[0]
            .text
            .contains("contains([life], 1)")
    );
}

fn warned_files(rename: &Rename) -> Vec<&str> {
    assert!(rename.warnings.iter().all(|one| one.code() == "not-renamed"));
    rename.warnings.iter().filter_map(|one| one.file()?.split('.').next()).collect()
}

#[test]
fn renaming_a_tree_warns_of_each_bound_subtree() {
    let picks = json!({ "root": { "type": "SubTree", "bindings": { "treeAssetId": "job" } } });
    let mut files = files();
    files.extend(["m.bt.json", "n.bt.json", "o.bt.json"].map(|name| (name, picks.clone())));
    assert_eq!(warned_files(&usage(&files).rename_tree("mend", "cure").unwrap()), ["m", "n", "o"]);
}

#[test]
fn a_placeholder_that_may_reach_a_log_is_warned_of() {
    let bound = |to: Json| json!({ "type": "Log", "bindings": { "message": to } });
    let mut files = files();
    files.extend([
        ("m.bt.json", json!({ "root": bound(json!({ "expr": "hp > 0 ? 'hp {hp}' : 'dead'" })) })),
        ("n.bt.json", json!({ "blackboard": { "line": "{hp}" }, "root": bound("line".into()) })),
        ("o.bt.json", json!({ "description": "Says {hp}.", "root": set("line", "{hpp} hp") })),
    ]);
    let rename = usage(&files).rename_variable("hp", "health", None).unwrap();
    assert_eq!(warned_files(&rename), ["m", "n"]);
}
