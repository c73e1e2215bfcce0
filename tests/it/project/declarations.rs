//! `options` and `parameter`.

use bt_core::document::Declaration;
use bt_core::{Change, ValueType};

use super::*;

fn mood() -> Json {
    json!([{ "name": "mood", "options": ["calm", "combat"], "default": "calm" }, { "name": "other", "default": "x" }])
}

fn bound(mut node: Json, field: &str, to: Json) -> Json {
    node["bindings"] = json!({ field: to });
    node
}

/// A fixed and a dynamic SubTree with this config.
fn both_kinds(id: &str, config: Json) -> [Json; 2] {
    [
        call(id, config.clone()),
        bound(call(id, config), "treeAssetId", json!({ "expr": format!("'{id}'") })),
    ]
}

#[test]
fn a_literal_that_is_no_option_is_a_load_error_wherever_it_stands() {
    let sub = (
        "sub.bt.json",
        json!({ "blackboard": [{ "name": "m", "options": ["calm", "combat"] }], "root": log("{m}") }),
    );
    let roots = |text: &str| {
        [
            set("mood", text),
            bound(set("mood", text), "value", json!("other")),
            bound(
                set("mood", ()),
                "value",
                json!({ "expr": format!("other == 'x' ? 'calm' : '{text}'") }),
            ),
            json!({ "type": "BlackboardCompare", "config": { "key": "mood", "compareValue": text } }),
            json!({ "type": "Conditional", "config": { "blackboardKey": "mood", "expectedValue": text }, "children": [log("")] }),
            check(&format!("true and not ('{text}' != var('mood'))")),
            call("sub", json!({ "args": { "m": text } })),
            check(&format!("contains(['calm', '{text}'], mood)")),
            json!({ "type": "Switch", "config": { "cases": ["calm", text] }, "bindings": { "value": "mood" }, "children": [log(""), log("")] }),
        ]
    };
    for (good, bad) in roots("combat").into_iter().zip(roots("combt")) {
        assert_eq!(findings(load(mood(), good, std::slice::from_ref(&sub))), [""; 0]);
        let found = findings(load(mood(), bad, std::slice::from_ref(&sub)));
        assert!(
            found.len() == 1
                && found[0].starts_with("unknown-option")
                && found[0].ends_with("did you mean `combat`?"),
            "{found:?}"
        );
    }
}

#[test]
fn declarations_of_options_must_agree_with_defaults_and_with_each_other() {
    let sub = |options: Json| {
        [(
            "sub.bt.json",
            json!({ "blackboard": [{ "name": "mood", "options": options }], "root": log("") }),
        )]
    };
    let code = |loaded| {
        findings(loaded)
            .iter()
            .map(|line| line.split(' ').next().unwrap().to_owned())
            .collect::<String>()
    };
    assert_eq!(code(load(mood(), subtree("sub"), &sub(json!(["combat", "calm"])))), "");
    assert_eq!(code(load(mood(), subtree("sub"), &sub(json!(["calm"])))), "conflicting-types");
    assert_eq!(
        code(load(json!({ "mood": "clam" }), subtree("sub"), &sub(json!(["calm"])))),
        "unknown-option"
    );
    assert_eq!(
        code(load(json!([{ "name": "a", "options": ["x"], "default": "y" }]), log(""), &[])),
        "unknown-option"
    );
    assert_eq!(
        code(load(json!([{ "name": "a", "options": ["x"], "type": "number" }]), log(""), &[])),
        "wrong-type"
    );
}

#[test]
fn a_write_of_another_value_is_a_fault_for_a_node_and_refused_for_the_host() {
    let tree = load(mood(), bound(set("mood", ()), "value", json!("other")), &[]).unwrap();
    let mut agent = Agent::new(&tree);
    assert!(tick(&mut agent).concat().contains("has no option `x`"));
    assert!(agent.set("mood", "combt").unwrap_err().to_string().contains("did you mean `combat`?"));
    assert!(agent.set(&tree.variable("mood").unwrap(), "combt").is_err());
    assert_eq!(agent.get("mood"), Some(Text::from("calm")));
    agent.set("mood", Value::NULL).unwrap();
    agent.set("other", "combat").unwrap();
    assert_eq!((tick(&mut agent), agent.get("mood")), (vec![], Some(Text::from("combat"))));

    let global = Declaration::new("alert", ValueType::String).with_options(["low", "high"]);
    assert!(Globals::new([global.clone().with_default("mid")]).is_err());
    let mut library = library_of(&[]);
    library.set_globals(Globals::new([global]).unwrap());
    assert!(library.globals().set("alert", "mid").is_err());
    assert_eq!(
        codes(&library.load_str(&json!({ "root": set("alert", "hgh") }).to_string()).unwrap_err()),
        ["unknown-option"]
    );
}

#[test]
fn a_saved_value_that_is_no_longer_an_option_gives_way_to_the_default() {
    let tree = |options: Json| {
        load(json!([{ "name": "mood", "options": options, "default": "calm" }]), log(""), &[])
            .unwrap()
    };
    let mut old = Agent::new(&tree(json!(["calm", "rage"])));
    old.set("mood", "rage").unwrap();
    let mut new = Agent::new(&tree(json!(["calm", "combat"])));
    let changes = new.restore(&old.snapshot());
    assert!(
        changes.iter().any(|change| matches!(change, Change::VariableLost { .. })),
        "{changes:?}"
    );
    assert_eq!(new.get("mood"), Some(Text::from("calm")));
}

/// Logs its `in` parameter, changes it, waits for a tick, logs it again and hands it out.
fn walk(default: Option<i32>) -> [(&'static str, Json); 1] {
    let mut pace = json!({ "name": "pace", "type": "number", "parameter": "in" });
    if let Some(default) = default {
        pace["default"] = default.into();
    }
    let add = json!({ "type": "ModifyBlackboardValue", "config": { "key": "pace", "value": 100 } });
    let root = sequence([
        log("{pace}"),
        add,
        json!({ "type": "Wait" }),
        log("{pace}"),
        bound(set("result", ()), "value", json!("pace")),
    ]);
    [(
        "walk.bt.json",
        json!({ "blackboard": [pace, { "name": "result", "parameter": "out" }], "root": root }),
    )]
}

#[test]
fn a_parameter_gets_its_arg_or_its_default_at_each_start_and_stays_private() {
    for (config, first, second, result) in [
        (json!({}), 1, 1, None),
        (json!({ "args": { "pace": "2" } }), 2, 2, None),
        (
            json!({ "args": { "pace": { "expr": "pace * 2" } }, "remap": { "result": "result" } }),
            14,
            16,
            Some(114),
        ),
        (json!({ "args": { "pace": { "expr": "pace" } }, "shareBlackboard": false }), 7, 8, None),
    ] {
        for root in both_kinds("walk", config) {
            let tree = load(
                json!([{ "name": "pace", "default": 7 }, { "name": "result" }]),
                root.clone(),
                &walk(Some(1)),
            )
            .unwrap();
            assert!(tree.warnings().is_empty(), "{}", tree.warnings());
            let mut agent = Agent::new(&tree);
            assert_eq!(
                (tick(&mut agent), agent.get("pace")),
                (vec![first.to_string()], Some(7)),
                "{root}"
            );
            agent.set("pace", 8).unwrap();

            let mut restored = Agent::new(&tree);
            let saved = Snapshot::from_json(&agent.snapshot().to_json()).unwrap();
            assert!(restored.restore(&saved).is_empty(), "{root}");
            for agent in [&mut agent, &mut restored] {
                assert_eq!(
                    (tick(agent), agent.get("result")),
                    (vec![(first + 100).to_string()], result),
                    "{root}"
                );
                assert_eq!(tick(agent), [second.to_string()], "{root}");
            }
        }
    }
}

#[test]
fn a_remapped_parameter_is_the_outer_variable_and_alone_it_is_an_ordinary_one() {
    for root in both_kinds("walk", json!({ "remap": { "pace": "speed" } })) {
        let mut agent = Agent::new(&load(json!({ "speed": 3 }), root, &walk(None)).unwrap());
        assert_eq!([(); 3].map(|()| tick(&mut agent).concat()), ["3", "103", "103"]);
    }
    let mut alone = Agent::new(&library_of(&walk(Some(1))).load_file("walk.bt.json").unwrap());
    assert_eq!([(); 3].map(|()| tick(&mut alone).concat()), ["1", "101", "101"]);
    assert_eq!(alone.get("result"), Some(101));
}

#[test]
fn a_missing_or_unfit_argument_is_a_load_error_and_for_a_picked_tree_a_fault() {
    for (args, code, says) in [
        (json!({}), "missing-argument", "has no value"),
        (json!({ "pace": 1, "result": 1 }), "bad-argument", "cannot be in `args`"),
        (json!({ "pace": "fast" }), "wrong-type", "must be a number"),
        (json!({ "pace": { "expr": "'fast'" } }), "wrong-type", "needs a number"),
    ] {
        let [fixed, dynamic] = both_kinds("walk", json!({ "args": args }));
        assert_eq!(codes(&load(json!({ "pace": 1 }), fixed, &walk(None)).unwrap_err()), [code]);
        let faults =
            tick(&mut Agent::new(&load(json!({ "pace": 1 }), dynamic, &walk(None)).unwrap()))
                .concat();
        assert!(faults.contains(says), "{faults}");
    }
}

#[test]
fn an_observer_evaluates_the_args_of_a_subtree_in_its_test() {
    let above = [(
        "above.bt.json",
        json!({ "blackboard": [{ "name": "n", "parameter": "in" }], "root": check("n > 5") }),
    )];
    let mut test = call("above", json!({ "args": { "n": { "expr": "hp * 2" } } }));
    test["abortType"] = "both".into();
    let branch = |name| sequence([log(name), json!({ "type": "Idle" })]);
    let root = json!({ "type": "Selector", "children": [sequence([test, branch("high")]), branch("low")] });
    let mut agent = Agent::new(&load(json!({ "hp": 1 }), root, &above).unwrap());
    let lines = [1, 2, 3, 4, 4, 0].map(|hp| {
        agent.set("hp", hp).unwrap();
        tick(&mut agent).concat()
    });
    assert_eq!(lines, ["low", "", "high", "", "", "low"]);
}

#[test]
fn an_expression_for_what_is_no_parameter_stays_an_object() {
    let sub = [("sub.bt.json", json!({ "root": log("{n}") }))];
    let [fixed, dynamic] = both_kinds("sub", json!({ "args": { "n": { "expr": "1" } } }))
        .map(|root| load(json!({}), root, &sub).unwrap());
    assert_eq!(codes(fixed.warnings()), ["expression-in-config"]);
    assert_eq!(
        [fixed, dynamic].map(|tree| tick(&mut Agent::new(&tree)).concat()),
        [r#"{"expr":"1"}"#; 2]
    );
}

#[test]
fn a_picked_tree_gets_its_args_in_the_types_that_it_declares() {
    let sub = [(
        "sub.bt.json",
        json!({ "blackboard": [{ "name": "at", "type": "vector2" }], "root": log("{at}") }),
    )];
    for root in both_kinds("sub", json!({ "args": { "at": [1, 2] } })) {
        assert_eq!(
            tick(&mut Agent::new(&load(json!({}), root, &sub).unwrap())),
            [r#"{"x":1,"y":2}"#]
        );
    }
}

#[test]
fn both_keys_are_written_back_as_they_were_read() {
    let blackboard = json!([{ "name": "m", "type": "string", "default": "a", "options": ["a"], "parameter": "out" }]);
    let source = bt_core::diagnostic::Source::new(
        "",
        json!({ "blackboard": blackboard, "root": log("") }).to_string(),
    );
    let file = bt_core::document::TreeFile::read(&source, &Default::default());
    assert_eq!(
        file.to_native(0, &library_of(&[])).unwrap().0.to_json().to_serde()["blackboard"],
        blackboard
    );
}

#[test]
fn a_fault_in_a_subtree_with_computed_args_fails_the_test_around_it_once() {
    let faulty =
        json!({ "blackboard": [{ "name": "n", "parameter": "in" }], "root": check("n * 2 > 0") });
    let test = json!({ "type": "Inverter", "children": [call("faulty", json!({ "args": { "n": { "expr": "'far'" } } }))] });
    let root =
        json!({ "type": "Selector", "children": [sequence([test, log("then")]), log("else")] });
    let lines =
        tick(&mut Agent::new(&load(json!({}), root, &[("faulty.bt.json", faulty)]).unwrap()));
    assert!(matches!(&lines[..], [line, _fault] if line == "else"), "{lines:?}");
}
