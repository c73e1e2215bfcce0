//! Variables that agents share.

use bt_core::document::Declaration;
use bt_core::prelude::*;
use bt_core::{Capture, ValueType, plugin};
use serde_json::{Value as Json, json};

use super::{count_in, faults, library, load, parent};

fn number(name: &str) -> Declaration {
    Declaration::new(name, ValueType::Number).with_default(0)
}

fn with_globals(declaration: Declaration, document: Json) -> (Tree, Globals) {
    let (mut library, globals) = (library(plugin![]), Globals::new([declaration]).unwrap());
    (load(library.set_globals(globals.clone()), document).unwrap(), globals)
}

#[test]
fn each_agent_sees_what_the_others_and_the_host_wrote() {
    let (tree, globals) = with_globals(number("kills"), json!({ "root": count_in("kills") }));
    let mut agents = [Agent::new(&tree), Agent::new(&tree)];
    globals.set("kills", 10).unwrap();
    for turn in [0, 1, 0] {
        agents[turn].tick(0.0, &mut ());
    }
    assert_eq!((globals.get("kills"), agents[1].get("kills")), (Some(13), Some(13)));
    assert!(agents[0].variables().is_empty());
}

#[test]
fn a_squad_can_have_a_set_of_its_own() {
    let (tree, globals) = with_globals(number("kills"), json!({ "root": count_in("kills") }));
    let (mut agent, squad) = (Agent::new(&tree), globals.fresh());
    agent.tick(0.0, &mut ());
    squad.set("kills", 10).unwrap();
    agent.set_globals(&squad).unwrap();
    agent.tick(0.0, &mut ());
    assert_eq!((globals.get("kills"), squad.get("kills")), (Some(1), Some(11)));
    assert!(agent.set_globals(&Globals::new([number("deaths")]).unwrap()).is_err());
}

#[test]
fn a_name_that_the_tree_declares_is_its_own() {
    let document = json!({ "blackboard": { "kills": 5 }, "root": count_in("kills") });
    let (tree, globals) = with_globals(number("kills"), document);
    let mut agent = Agent::new(&tree);
    agent.tick(0.0, &mut ());
    assert_eq!((agent.get("kills"), globals.get("kills")), (Some(6), Some(0)));
}

#[test]
fn a_global_that_changes_interrupts_like_any_variable() {
    let alarm = json!({ "type": "BlackboardCompare", "abortType": "both", "config": { "key": "alarm", "compareValue": 1 } });
    let root = parent("Selector", [alarm, json!({ "type": "Idle" })]);
    let (tree, globals) = with_globals(number("alarm"), json!({ "root": root }));
    let mut agent = Agent::new(&tree);
    assert_eq!(agent.run_to_end(0.0, 3, &mut ()), Status::Running);
    globals.set("alarm", 1).unwrap();
    assert_eq!(agent.tick(0.0, &mut ()), Status::Success);
}

#[test]
fn a_global_keeps_its_type_and_a_readonly_one_is_the_hosts_alone() {
    let mut level = number("level");
    level.readonly = true;
    let (tree, globals) = with_globals(level, json!({ "root": count_in("level") }));
    let mut host = Capture::new(());
    assert_eq!(Agent::new(&tree).tick(0.0, &mut host), Status::Failure);
    assert_eq!(faults(&mut host), ["the variable `level` is readonly"]);
    assert!(globals.set("level", "two").is_err() && globals.set("lvl", 2).is_err());
    globals.set("level", 2).unwrap();
}

#[test]
fn globals_are_read_from_memory_and_a_mistake_names_its_source() {
    let read = |text| Globals::from_source(&bt_core::diagnostic::Source::new("pack/globals", text));
    let globals = read(r#"{ "$version": 1, "$schema": "s", "alarms": 2 }"#).unwrap();
    assert_eq!((globals.declarations().len(), globals.get("alarms")), (1, Some(2)));
    for (text, code) in [
        (r#"{ "alarms": "#, "syntax"),
        (r#"{ "$version": 2 }"#, "newer-version"),
        (r#"{ "root": { "type": "Wait" } }"#, "wrong-type"),
        (r#"[{ "name": "a" }, { "name": "a" }]"#, "duplicate-variable"),
    ] {
        let problems = read(text).unwrap_err();
        let found: Vec<_> = problems.iter().map(|one| (one.code(), one.file())).collect();
        assert_eq!(found, [(code, Some("pack/globals"))]);
    }
}
