use std::sync::Arc;

use bt_ai::{Navigation, Place};
use bt_core::Status::{Failure, Running, Success};
use bt_core::{Vec2, Vec3};
use serde_json::json;

use crate::game::*;
use crate::support::*;

fn facing_away(root: serde_json::Value) -> Game {
    Game::new(root, &[body(0.0, 0.0, 0).with_facing(135.0), body(-4.0, -4.0, 1)]).targeting(id(1))
}

#[test]
fn move_to_reaches_a_point_and_withdraws_its_wish() {
    let mut game = facing_away(leaf("MoveTo", json!({}))).targeting(Vec2::new(6.0, 0.0));
    assert_eq!(game.finish().0, Success);
    assert!(game.world.bodies[0].position.distance(at(6.0, 0.0)) <= 0.25);
    assert_eq!(game.me().motion.destination(), None);
}

#[test]
fn move_to_catches_a_moving_entity_at_its_edge() {
    let mut game = facing_away(leaf("MoveTo", json!({ "speed": 7 })));
    game.world.parts[1].motion.go_to(Place::Point(at(-4.0, -90.0)), 5.0);
    assert_eq!(game.finish().0, Success);
    let [me, other] = [0, 1].map(|n| game.world.bodies[n].position);
    assert!((-30.0..-9.0).contains(&other.y) && me.distance(other) < 2.1, "{me:?} {other:?}");
}

#[test]
fn move_to_fails_where_no_way_leads() {
    struct Island;
    impl Navigation for Island {
        fn find_path(&self, _: Vec3, _: Vec3) -> Option<Vec<Vec3>> {
            None
        }
    }
    let mut game = facing_away(leaf("MoveTo", json!({})));
    game.world.scene.set_navigation(Arc::new(Island));
    assert_eq!(game.finish(), (Failure, 2));
}

#[test]
fn rotate_to_face_turns_across_the_seam_at_its_speed_to_its_precision() {
    for (precision, frames, facing) in [(0, 10, -135.0), (25, 8, -155.0)] {
        let mut game =
            facing_away(leaf("RotateToFace", json!({ "speed": 100, "precision": precision })));
        assert_eq!(game.finish(), (Success, frames));
        assert_eq!((game.world.bodies[0].facing.round(), game.me().motion.focus()), (facing, None));
    }
}

#[test]
fn moving_and_turning_fail_at_once_when_the_target_is_dead_gone_or_unset() {
    let losses: [fn(&mut Game); 3] = [
        |game| game.world.bodies[1].alive = false,
        |game| game.world.bodies.truncate(1),
        |game| game.agent.unset("target"),
    ];
    for (node, lose) in
        ["MoveTo", "RotateToFace"].into_iter().flat_map(|node| losses.map(|lose| (node, lose)))
    {
        let mut game = facing_away(leaf(node, json!({})));
        assert_eq!(game.frame(), Running);
        lose(&mut game);
        assert_eq!(game.frame(), Failure);
        assert_eq!((game.me().motion.destination(), game.me().motion.focus()), (None, None));
    }
}

#[test]
fn orienting_makes_a_walk_a_strafe() {
    let walk = leaf("MoveTo", json!({ "target": "spot" }));
    let root = over("OrientToTarget", json!({ "tickInterval": 5 }), walk);
    let mut game = Game::new(root, &[body(0.0, 0.0, 0), body(500.0, 0.0, 1)]).targeting(id(1));
    game.agent.set("spot", at(0.0, 9.0)).unwrap();
    (0..10).for_each(|_| assert_eq!(game.frame(), Running));
    let gait = game.world.bodies[0].gait();
    assert_eq!((gait.speed.round(), gait.direction.round()), (3.0, 90.0));
    game.agent.stop(&mut game.world);
    assert_eq!((game.me().motion.destination(), game.me().motion.focus()), (None, None));
}

#[test]
fn the_warp_target_and_the_distance_follow_the_variable() {
    let distance = over("DistanceToTarget", json!({}), idle());
    let mut game = facing_away(over("UpdateWarpTarget", json!({ "warpName": "hit" }), distance));
    let mut seen = |target: bt_core::Value| {
        game.agent.set("target", target).unwrap();
        game.frame();
        (game.me().motion.warp_target("hit"), game.agent.get::<f64>("distance"))
    };
    assert_eq!(seen(at(3.0, 4.0).into()), (Some(Place::Point(at(3.0, 4.0))), Some(5.0)));
    assert_eq!(seen(id(7).into()), (None, None));
    assert_eq!(seen(id(1).into()), (Some(Place::Entity(id(1))), Some(32f64.sqrt())));
    assert_eq!(game.me().motion.warp_target("other"), None);
    game.agent.stop(&mut game.world);
    assert_eq!(game.me().motion.warp_target("hit"), None);
}

#[test]
fn a_target_that_is_no_place_is_a_load_error_if_declared_and_else_a_fault() {
    let root = leaf("MoveTo", json!({}));
    let problems =
        load(&kit(), json!({ "blackboard": { "target": "home" }, "root": root })).unwrap_err();
    assert_eq!(problems.iter().next().unwrap().code(), "wrong-variable-type");
    let mut game = facing_away(root).targeting("home");
    assert_eq!(game.try_frame(), Failure);
    assert_eq!(game.world.faults, ["the variable `target` must hold an entity or a vector"]);
}

#[test]
fn a_host_without_a_scene_or_a_body_is_told_so() {
    let mut game = facing_away(leaf("MoveTo", json!({}))).targeting(at(1.0, 1.0));
    let mut empty = bt_core::Capture::new(());
    game.agent.tick(DT, &mut empty);
    assert!(empty.faults[0].message().contains("no `bt_ai::Scene`"));
    game.world.bodies.clear();
    game.try_frame();
    assert!(game.world.faults[0].contains("no body for this agent"));
}
