//! Each node does what it says, and the command knows them.

use std::process::Command;
use std::sync::Arc;

use bt_core::Status::{Failure, Running, Success};
use bt_core::prelude::*;
use combat::{Attack, AttackType, Health, Position, Weapon};
use serde_json::json;

struct Body(Position, Health);

impl Host for Body {
    fn component<'w>(&'w self, _: Entity, request: &mut Request<'w>) {
        request.offer(&self.1);
    }

    fn component_mut<'w>(&'w mut self, _: Entity, request: &mut RequestMut<'w>) {
        request.offer(&mut self.0);
    }
}

fn character(root: NodeSpec) -> (Agent, Body) {
    let tree = bt_nodes::library().load(Document::new(root)).unwrap();
    (Agent::new(&tree), Body(Position(Vec2::default()), Health(30.0)))
}

#[test]
fn an_attack_fails_without_a_target_and_is_an_event_with_one() {
    let attack = NodeSpec::new("AttackAction").set("attackType", "magic").set("weapon", "staff");
    let ((mut agent, mut body), target) = (character(attack), Entity::from_bits(7));
    assert_eq!(agent.tick(0.1, &mut body), Failure);
    agent.set("target", target).unwrap();
    agent.set("staff", Arc::new(Weapon { bonus: 2.0 })).unwrap();
    assert_eq!(agent.tick(0.1, &mut body), Success);
    let attacks: Vec<Attack> = agent.drain().collect();
    assert_eq!(attacks, [Attack { target, damage: 12.0, attack_type: AttackType::Magic }]);
}

#[test]
fn a_move_goes_by_dt_and_never_overshoots() {
    let walk = NodeSpec::new("MoveToPosition").bind("targetPosition", "goal");
    let (mut agent, mut body) = character(walk.set("speed", 4).set("arrivalDistance", 0));
    agent.set("goal", Vec2::new(8.0, 0.0)).unwrap();
    let steps = [0.5, 1.0, 60.0].map(|dt| (agent.tick(dt, &mut body), body.0.0.x));
    assert_eq!(steps, [(Running, 2.0), (Running, 6.0), (Success, 8.0)]);
}

#[test]
fn a_delay_that_starts_at_time_0_takes_its_time_and_so_does_the_next() {
    let (mut agent, mut body) = character(NodeSpec::new("DelayAction"));
    let answers = [0.0, 0.5, 0.5, 0.5, 0.5, 0.5].map(|dt| agent.tick(dt, &mut body));
    assert_eq!(answers, [Running, Running, Success, Running, Running, Success]);
}

#[test]
fn health_is_compared_as_the_operator_says() {
    for (operator, answer) in [("greaterThan", Failure), ("lessOrEqual", Success)] {
        let check = NodeSpec::new("CheckHealth").set("threshold", 30).set("operator", operator);
        let (mut agent, mut body) = character(check);
        assert_eq!(agent.tick(0.1, &mut body), answer);
    }
}

#[test]
fn a_retry_gives_up_after_its_retries() {
    let retry = NodeSpec::new("RetryDecorator").set("maxRetries", 2).child(NodeSpec::new("Fail"));
    let (mut agent, mut body) = character(retry);
    assert_eq!([(); 4].map(|()| agent.tick(0.1, &mut body)), [Running, Running, Failure, Running]);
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
