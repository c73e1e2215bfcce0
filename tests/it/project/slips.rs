//! Warnings about names that are probably misspelled.

use super::*;

fn found(root: Json) -> Vec<String> {
    let subtrees = [
        ("walk.bt.json", json!({ "blackboard": { "pace": 1 }, "root": check("pace > 0") })),
        ("run.bt.json", json!({ "blackboard": { "pace": 5 }, "root": subtree("say") })),
        ("say.bt.json", json!({ "root": log("{word}") })),
        ("spot.bt.json", json!({ "root": set("seen", true) })),
        ("nest.bt.json", json!({ "blackboard": { "pace": 9 }, "root": subtree("walk") })),
    ];
    findings(load(json!({ "alert": false, "speed": 2, "slot1": 0, "hp": 1 }), root, &subtrees))
}

fn of_event(kind: &str, event: &str) -> Json {
    json!({ "type": kind, "config": { "event": event } })
}

fn switch(place: &str, value: &str) -> Json {
    let mut node = json!({ "type": "Switch", "config": { "cases": [1] }, "children": [log("")] });
    node[place]["value"] = value.into();
    node
}

fn machine(event: &str) -> Json {
    json!({ "type": "StateMachine", "config": { "transitions": [{ "to": "A", "event": event }] },
        "children": [{ "type": "State", "name": "A", "children": [log("")] }] })
}

#[test]
fn each_slip_gets_one_warning_with_the_name_that_was_meant() {
    for (root, expected) in [
        (
            call("walk", json!({ "args": { "pase": 2 } })),
            r#"unused-argument "pase" did you mean `pace`?"#,
        ),
        (
            call("walk", json!({ "remap": { "pase": "speed" } })),
            r#"unused-argument "pase" did you mean `pace`?"#,
        ),
        (
            call("run", json!({ "args": { "wrod": 2 } })),
            r#"unused-argument "wrod" did you mean `word`?"#,
        ),
        (
            call("walk", json!({ "remap": { "pace": "sped" } })),
            r#"unknown-variable "sped" did you mean `speed`?"#,
        ),
        (
            call("say", json!({ "remap": { "word": "sped" } })),
            r#"unknown-variable "sped" did you mean `speed`?"#,
        ),
        (
            call("spot", json!({ "remap": { "seen": "alrt" } })),
            r#"unknown-variable "alrt" did you mean `alert`?"#,
        ),
        (set("alrt", true), r#"unknown-variable "alrt" did you mean `alert`?"#),
        (log("{hpp}"), r#"unknown-variable "{hpp}" did you mean `hp`?"#),
        (switch("config", "speed"), r#"variable-in-config "speed" to read the variable"#),
        (
            sequence([of_event("RaiseEvent", "enrage"), of_event("WaitForEvent", "enrag")]),
            r#"unknown-event "enrage" a node waits for `enrag`"#,
        ),
        (
            sequence([of_event("ReceivedEvent", "enrage"), of_event("RaiseEvent", "Enrage")]),
            r#"unknown-event "Enrage" a node waits for `enrage`"#,
        ),
        (
            sequence([of_event("RaiseEvent", "enrag"), machine("enrage")]),
            r#"unknown-event "enrag" a node waits for `enrage`"#,
        ),
        (set("Alert", true), r#"unknown-variable "Alert" did you mean `alert`?"#),
        (
            sequence([subtree("walk"), subtree("run")]),
            r#"conflicting-defaults "pace" declare it in the including tree"#,
        ),
    ] {
        let found = found(root);
        assert!(found.len() == 1 && found[0].starts_with(expected), "{expected}: {found:?}");
    }
}

#[test]
fn what_is_meant_gets_none() {
    for root in [
        call("run", json!({ "args": { "pace": 2, "word": "hi" } })),
        call("walk", json!({ "remap": { "pace": "speed" } })),
        sequence([set("fresh", 1), call("walk", json!({ "remap": { "pace": "fresh" } }))]),
        call("spot", json!({ "remap": { "seen": "forTheGame" } })),
        sequence([set("alrt", true), log("{alrt}")]),
        sequence([set("alertLevel", 1), set("slot2", 1)]),
        sequence([subtree("walk"), subtree("walk")]),
        sequence([subtree("walk"), call("run", json!({ "args": { "pace": 2 } }))]),
        subtree("nest"),
        log("{hp} {mp} {slot2} {fromTheGame} {}"),
        switch("bindings", "speed"),
        switch("config", "fast"),
        sequence([of_event("RaiseEvent", "enrage"), machine("enrage"), machine("enraged")]),
        sequence([of_event("RaiseEvent", "phase1"), of_event("WaitForEvent", "phase2")]),
    ] {
        assert_eq!(found(root.clone()), [""; 0], "{root}");
    }
}

#[test]
fn a_guard_that_needs_an_event_is_warned_of() {
    let event = || json!({ "type": "ReceivedEvent", "config": { "event": "hit" } });
    let parent = |kind, children: Vec<Json>| json!({ "type": kind, "children": children });
    for (mut test, abort_type, expected) in [
        (event(), "both", r#"event-aborts-self "both" did you mean `lower-priority`?"#),
        (
            sequence([check("alert"), event()]),
            "self",
            r#"event-aborts-self "self" remove the `abortType`"#,
        ),
        (event(), "lower-priority", ""),
        (parent("Inverter", vec![event()]), "self", ""),
        (parent("Selector", vec![event(), check("alert")]), "both", ""),
    ] {
        test["abortType"] = abort_type.into();
        let found =
            found(parent("Selector", vec![sequence([test, json!({ "type": "Wait" })]), log("")]))
                .concat();
        assert!(found.starts_with(expected) && found.is_empty() == expected.is_empty(), "{found}");
    }
}
