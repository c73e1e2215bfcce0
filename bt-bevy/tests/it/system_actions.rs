//! Actions that a system carries out.

use bevy_ecs::prelude::*;
use bt_bevy::prelude::*;
use serde_json::json;

use crate::nodes::Health;
use crate::support::{Game, assert_one_with, parent, work};

#[derive(Component, Debug, PartialEq)]
struct Healing(Entity, f32);

/// Heals a patient by its own health.
#[node_executor(action, system)]
fn tend(#[component] own: &Health, #[config(bind)] patient: Entity) -> NodeResult<Healing> {
    if own.current > 0.0 {
        Ok(Healing(patient, own.current))
    } else {
        Err(NodeError::new("too weak"))
    }
}

/// Tends while it has a patient, and then works on "done" or on "failed".
fn medic(health: f32) -> (Game, [Entity; 2]) {
    let mut game = Game::new();
    let has_patient =
        json!({ "type": "BlackboardExists", "abortType": "self", "config": { "key": "patient" } });
    let tend = json!({ "type": "Tend", "bindings": { "patient": "patient" } });
    let root =
        parent("Selector", [parent("Sequence", [has_patient, tend, work("done")]), work("failed")]);
    let tree = game.tree(json!({ "blackboard": { "patient": null }, "root": root }));
    let patient = game.spawn(());
    let medic = game
        .spawn((Behavior::new(tree).with_variable("patient", patient), Health { current: health }));
    game.frames(2);
    (game, [medic, patient])
}

#[test]
fn the_component_stays_until_a_system_finishes_the_action_or_removes_it() {
    let endings: [(fn(&mut EntityCommands), _); 3] = [
        (|it| _ = it.finish_action::<Healing>(Status::Success), "done 1"),
        (|it| _ = it.finish_action::<Healing>(Status::Failure), "failed 1"),
        (|it| _ = it.remove::<Healing>(), "failed 1"),
    ];
    for (end, next) in endings {
        let (mut game, [medic, patient]) = medic(3.0);
        game.world().entity_mut(medic).finish_action::<Healing>(Status::Running);
        assert_eq!(game.world().get(medic), Some(&Healing(patient, 3.0)));
        end(&mut game.world().commands().entity(medic));
        game.world().flush();
        assert_eq!(game.world().get::<Healing>(medic), None);
        game.frames(1);
        assert_eq!((game.journal(), game.errors()), (vec![next.into()], vec![]));
    }
}

#[test]
fn an_outcome_waits_for_a_slow_agent_and_is_saved_with_it() {
    let (mut game, [medic, _]) = medic(3.0);
    game.of(medic).set_period(4);
    game.world().entity_mut(medic).finish_action::<Healing>(Status::Success);
    *game.of(medic) = ron::from_str(&ron::to_string(game.of(medic)).unwrap()).unwrap();
    game.frames(4);
    assert_eq!(game.journal(), ["done 1"]);
}

#[test]
fn a_save_whose_action_was_patched_away_reports_the_component_that_is_left() {
    let (mut game, [medic, _]) = medic(3.0);
    let saved = ron::to_string(game.of(medic)).unwrap();
    let tree = game.of(medic).tree().clone();
    game.world().despawn(medic);
    game.edit(&tree.path().unwrap().to_string(), json!({ "root": work("rest") }), &tree);
    game.spawn(ron::from_str::<Behavior>(&saved).unwrap());
    game.frames(1);
    assert_one_with(&game.errors(), &["Tend", "still has the action's component"]);
}

#[test]
fn a_halt_removes_the_component() {
    let halts: [fn(&mut Game, [Entity; 2]); 2] = [
        |game, [_, patient]| _ = game.world().despawn(patient),
        |game, [medic, _]| _ = game.world().entity_mut(medic).remove::<Behavior>(),
    ];
    for halt in halts {
        let (mut game, both) = medic(3.0);
        halt(&mut game, both);
        game.frames(1);
        assert_eq!(
            (game.world().get::<Healing>(both[0]).is_some(), game.errors()),
            (false, vec![])
        );
    }
    let (mut game, [medic, _]) = medic(3.0);
    let mut commands = game.world().commands();
    commands.entity(medic).despawn();
    commands.entity(medic).finish_action::<Healing>(Status::Success);
    game.world().flush();
    game.frames(1);
    assert_eq!(game.errors(), [""; 0]);
}

#[test]
fn an_error_at_the_start_inserts_nothing() {
    let (mut game, [medic, _]) = medic(0.0);
    assert_eq!(game.world().get::<Healing>(medic), None);
    assert_one_with(&game.errors(), &["too weak"]);
}

#[test]
fn two_actions_that_use_one_component_at_once_are_reported() {
    let tend = json!({ "type": "Tend", "bindings": { "patient": "patient" } });
    let is_urgent =
        json!({ "type": "BlackboardExists", "abortType": "both", "config": { "key": "urgent" } });
    // An abort hands the component from one node to another within a tick, which is no conflict.
    let in_turn = parent("Selector", [parent("Sequence", [is_urgent, tend.clone()]), tend.clone()]);
    for (root, conflicts) in [(parent("Parallel", [tend.clone(), tend]), 1), (in_turn, 0)] {
        let mut game = Game::new();
        let blackboard = json!({ "patient": null, "urgent": null });
        let tree = game.tree(json!({ "blackboard": blackboard, "root": root }));
        let patient = game.spawn(());
        let behavior = Behavior::new(tree).with_variable("patient", patient);
        let medic = game.spawn((behavior, Health { current: 1.0 }));
        for urgent in [Value::NULL, true.into(), Value::NULL] {
            game.of(medic).set("urgent", urgent).unwrap();
            game.frames(1);
            assert!(game.world().get::<Healing>(medic).is_some());
        }
        let errors = game.errors();
        assert_eq!(errors.len(), conflicts, "{errors:?}");
        assert!(errors.iter().all(|error| error.contains("replaced the entity's `Healing`")));
    }
}
