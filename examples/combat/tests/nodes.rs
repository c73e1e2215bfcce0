//! Each node does what it says, and the command knows them.

use std::process::Command;
use std::sync::Arc;

use bt_core::Status::{Failure, Running, Success};
use bt_core::prelude::*;
use bt_core::testing::NodeTest;
use combat::{
    Attack, AttackAction, AttackType, CheckHealth, DelayAction, Health, MoveToPosition, Position,
    Weapon,
};
use serde_json::json;

fn test_of(root: NodeSpec) -> NodeTest {
    NodeTest::from_tree(&bt_nodes::library().load(Document::new(root)).unwrap())
}

#[test]
fn an_attack_fails_without_a_target_and_is_an_event_with_one() {
    let mut test =
        NodeTest::new::<AttackAction>(json!({ "attackType": "magic", "weapon": "staff" }));
    assert_eq!(test.tick(0.1).unwrap(), Failure);
    let (target, staff) = (test.host.spawn(), Arc::new(Weapon { bonus: 2.0 }));
    let mut test = test.with_variable("target", target).with_variable("staff", staff);
    assert_eq!(test.tick(0.1).unwrap(), Success);
    let attacks: Vec<Attack> = test.agent.drain().collect();
    assert_eq!(attacks, [Attack { target, damage: 12.0, attack_type: AttackType::Magic }]);
}

#[test]
fn a_move_goes_by_dt_and_never_overshoots() {
    let config = json!({ "targetPosition": [8, 0], "speed": 4, "arrivalDistance": 0 });
    let mut test = NodeTest::new::<MoveToPosition>(config).with_component(Position(Vec2::ZERO));
    let steps =
        [0.5, 1.0, 60.0].map(|dt| (test.tick(dt).unwrap(), test.component::<Position>().0.x));
    assert_eq!(steps, [(Running, 2.0), (Running, 6.0), (Success, 8.0)]);
}

#[test]
fn a_delay_that_starts_at_time_0_takes_its_time_and_so_does_the_next() {
    let mut test = NodeTest::new::<DelayAction>("{}");
    let answers = [0.0, 0.5, 0.5, 0.5, 0.5, 0.5].map(|dt| test.tick(dt).unwrap());
    assert_eq!(answers, [Running, Running, Success, Running, Running, Success]);
}

#[test]
fn health_is_compared_as_the_operator_says() {
    for (operator, answer) in [("greaterThan", Failure), ("lessOrEqual", Success)] {
        let test = NodeTest::new::<CheckHealth>(json!({ "threshold": 30, "operator": operator }));
        assert_eq!(test.with_component(Health(30.0)).tick(0.1).unwrap(), answer);
    }
}

#[test]
fn a_retry_gives_up_after_its_retries() {
    let retry = NodeSpec::new("RetryDecorator").set("maxRetries", 2).child(NodeSpec::new("Fail"));
    let mut test = test_of(retry);
    assert_eq!([(); 4].map(|()| test.tick(0.1).unwrap()), [Running, Running, Failure, Running]);
}

fn bt(arguments: &[&str]) -> Vec<u8> {
    let output = Command::new(env!("CARGO_BIN_EXE_combat-bt")).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

#[test]
fn its_command_checks_a_tree_that_uses_the_nodes() {
    bt(&["check", "--deny-warnings", "../skirmish/fighter.bt.json"]);
}

#[test]
fn its_command_exports_a_schema_that_knows_the_nodes() {
    let schema = serde_json::from_slice(&bt(&["schema"])).unwrap();
    let validator = jsonschema::validator_for(&schema).unwrap();
    let fighter = serde_json::from_str(include_str!("../../skirmish/fighter.bt.json")).unwrap();
    validator.validate(&fighter).unwrap();

    let broken = [
        json!({ "type": "AttackAction", "config": { "damage": 1000 } }),
        json!({ "type": "AttackAction", "config": { "attackType": "psychic" } }),
        json!({ "type": "MoveToPosition" }),
        json!({ "type": "RetryDecorator" }),
        json!({ "type": "CheckHealth", "bindings": { "operator": "how" } }),
    ];
    for root in broken {
        assert!(!validator.is_valid(&json!({ "root": root })), "{root}");
    }
}
