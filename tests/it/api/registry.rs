//! The three ways to register a node, plugins, and closures by name.

use bt_core::meta::{FieldMeta, FieldType, NodeKind, NodeMeta};
use bt_core::prelude::*;
use bt_core::{Capture, NodeDefinition, Plugin, plugin};
use serde_json::json;

use super::{codes, faults, leaf, library, load, parent};

#[node_executor(action)]
fn found_by_itself() {}

#[node_executor(action, manual)]
fn added_by_hand() {}

const FIRST_LINE: u32 = line!() + 1;
#[node_executor(action, manual, name = "Twin")]
fn first_twin() {}

const SECOND_LINE: u32 = line!() + 1;
#[node_executor(action, manual, alias = "Twin")]
fn second_twin() {}

#[node_executor(action, manual, name = "Succeed")]
fn contrary() -> Status {
    Status::Failure
}

fn run(library: &mut Library, kind: &str) -> Status {
    Agent::new(&load(library, json!({ "root": { "type": kind } })).unwrap()).tick(0.0, &mut ())
}

#[test]
fn discovery_finds_all_but_the_manual_nodes() {
    let mut library = bt_nodes::library();
    assert_eq!(run(&mut library, "FoundByItself"), Status::Success);
    assert!(library.registry().get("AddedByHand").is_none());
    assert!(bt_nodes::registry().get("FoundByItself").is_none());

    library.registry_mut().add::<AddedByHand>().unwrap();
    assert_eq!(run(&mut library, "AddedByHand"), Status::Success);
}

#[test]
fn one_node_can_be_registered_in_several_ways_at_once() {
    let mut library = library(plugin![FoundByItself]);
    library.registry_mut().discover().discover().add::<FoundByItself>().unwrap();
    assert_eq!(run(&mut library, "FoundByItself"), Status::Success);
}

#[test]
fn a_node_can_be_made_at_run_time() {
    struct After(f64);
    impl Condition for After {
        fn check(&self, ctx: &Context) -> NodeResult<bool> {
            Ok(ctx.time() > self.0)
        }
    }
    let time = FieldMeta::new("time", FieldType::Number).with_default(1);
    let meta = NodeMeta::new("After", NodeKind::Condition).with_field(time);
    let mut library = Library::new(Registry::new());
    let definition = NodeDefinition::condition(meta, |loader| loader.field("time").map(After));
    library.registry_mut().insert(definition).unwrap();

    let mut agent =
        Agent::new(&load(&mut library, json!({ "root": { "type": "After" } })).unwrap());
    assert_eq!([(); 2].map(|()| agent.tick(1.0, &mut ())), [Status::Failure, Status::Success]);
}

#[test]
fn two_nodes_with_one_name_are_an_error_that_names_both_places() {
    let mut registry = Registry::new();
    registry.add::<FirstTwin>().unwrap();
    let error = registry.add::<SecondTwin>().unwrap_err().to_string();
    let [first, second] = [FIRST_LINE, SECOND_LINE].map(|line| format!("{}:{line}:1", file!()));
    assert_eq!(error, format!("two nodes are named `Twin`: one at {first}, and one at {second}"));
}

#[test]
fn a_plugin_is_added_whole_or_not_at_all() {
    let mut registry = Registry::new();
    registry.add_plugin(&plugin![AddedByHand, FirstTwin, SecondTwin]).unwrap_err();
    assert_eq!(registry.nodes().count(), 0);
}

#[test]
fn removing_a_plugin_takes_its_nodes_from_later_loads_only() {
    let mut library =
        library(Plugin::new("extras", "1.2.3").with::<AddedByHand>().with::<FirstTwin>());
    let plugins = library.registry().plugins();
    assert!(plugins.iter().any(|plugin| plugin.name == "extras" && plugin.version == "1.2.3"));
    let document = json!({ "root": { "type": "Twin" } });
    let earlier = load(&mut library, document.clone()).unwrap();

    assert_eq!(library.registry_mut().remove_plugin("extras"), 2);
    assert_eq!(codes(&load(&mut library, document).unwrap_err()), ["unknown-node"]);
    assert_eq!(Agent::new(&earlier).tick(0.0, &mut ()), Status::Success);
    assert_eq!(run(&mut library, "Fail"), Status::Failure);
}

#[test]
fn a_games_node_takes_a_built_ins_name_and_a_prefix_tells_them_apart() {
    let mut library = library(plugin![Contrary]);
    assert_eq!(run(&mut library, "Succeed"), Status::Failure);
    assert_eq!(run(&mut library, "game:Succeed"), Status::Failure);
    assert_eq!(run(&mut library, "bt:Succeed"), Status::Success);
    assert_eq!(library.registry().nodes().filter(|meta| meta.name == "Succeed").count(), 1);

    library.registry_mut().remove_plugin(env!("CARGO_PKG_NAME"));
    assert_eq!(run(&mut library, "Succeed"), Status::Success);
}

#[test]
fn an_unknown_node_mentions_that_linkers_drop_crates() {
    let problems =
        load(&mut library(plugin![]), json!({ "root": { "type": "Zigzag" } })).unwrap_err();
    assert!(problems.iter().next().unwrap().help().unwrap().contains("linker"), "{problems}");
}

#[test]
fn trees_call_closures_by_name() {
    let mut library = library(plugin![]);
    library.registry_mut().set_condition("late", |ctx| Ok(ctx.time() > 1.0));
    library.registry_mut().set_action("stamp", |ctx| {
        ctx.set_variable("at", ctx.time())?;
        Ok(Status::Success)
    });
    let late = leaf("ExecuteCondition", json!({ "conditionName": "late" }));
    let root = parent("Sequence", [late, leaf("ExecuteAction", json!({ "actionName": "stamp" }))]);
    let mut agent = Agent::new(&load(&mut library, json!({ "root": root })).unwrap());
    assert_eq!([(); 2].map(|()| agent.tick(1.0, &mut ())), [Status::Failure, Status::Success]);
    assert_eq!(agent.get("at"), Some(2.0));
}

#[test]
fn an_action_and_a_condition_can_have_one_name() {
    let mut library = library(plugin![]);
    library.registry_mut().set_condition("attack", |_| Ok(true));
    library.registry_mut().set_action("attack", |_| Ok(Status::Running));
    let may = leaf("ExecuteCondition", json!({ "conditionName": "attack" }));
    let root = parent("Sequence", [may, leaf("ExecuteAction", json!({ "actionName": "attack" }))]);
    let mut agent = Agent::new(&load(&mut library, json!({ "root": root })).unwrap());
    assert_eq!(agent.tick(0.0, &mut ()), Status::Running);
}

#[test]
fn a_closure_that_is_missing_warns_at_load_and_faults_when_called() {
    let root = leaf("ExecuteAction", json!({ "actionName": "dance" }));
    let tree = load(&mut library(plugin![]), json!({ "root": root })).unwrap();
    assert_eq!(codes(tree.warnings()), ["unknown-closure"]);
    let mut host = Capture::new(());
    assert_eq!(Agent::new(&tree).tick(0.0, &mut host), Status::Failure);
    assert_eq!(faults(&mut host), ["no action named `dance` is registered"]);
}
