//! SenseTarget and RunQuery.

use std::sync::{Arc, Mutex};

use bt_ai::{Kit, Place};
use bt_core::Status::{Failure, Success};
use bt_core::{Entity, Value, Vec3};
use serde_json::{Value as Json, json};

use crate::game::*;
use crate::support::*;

fn watcher(kit: &Kit, child: Json) -> Game {
    let config =
        json!({ "target": "foe", "forgetAfter": 1, "visible": "visible", "lastPosition": "last" });
    Game::with_kit(kit, over("SenseTarget", config, child), &[body(0.0, 0.0, 0), body(5.0, 0.0, 1)])
}

fn foe_after_a_frame(game: &mut Game) -> Option<Entity> {
    game.frame();
    game.agent.get("foe")
}

#[test]
fn the_target_is_kept_for_its_time_even_if_the_service_starts_again_in_every_frame() {
    for child in [idle(), json!({ "type": "Succeed" })] {
        let mut game = watcher(&kit(), child);
        assert_eq!(
            (foe_after_a_frame(&mut game), game.agent.get("visible")),
            (Some(id(1)), Some(true))
        );
        game.world.bodies[1].position = at(-5.0, 0.0);
        assert_eq!((1..50).find(|_| foe_after_a_frame(&mut game).is_none()), Some(10));
        assert_eq!(
            (game.agent.get("visible"), game.agent.get("last")),
            (Some(false), Some(at(5.0, 0.0)))
        );
    }
}

#[test]
fn a_target_is_forgotten_at_its_death() {
    let mut game = watcher(&kit(), idle());
    game.frame();
    game.world.bodies[1].alive = false;
    assert_eq!(foe_after_a_frame(&mut game), None);
}

#[test]
fn a_wall_hides_an_enemy_until_it_is_heard_or_pointed_out() {
    let mut kit = kit();
    kit.set_line_of_sight(|_, _, to| to.x < 3.0);
    let mut game = watcher(&kit, idle());
    assert_eq!(foe_after_a_frame(&mut game), None);
    game.world.scene.report_noise(id(1), at(5.0, 0.0), 6.0);
    assert_eq!(foe_after_a_frame(&mut game), Some(id(1)));
    game.agent.unset("foe");
    assert_eq!(foe_after_a_frame(&mut game), None);
    game.agent.set("foe", id(1)).unwrap();
    assert_eq!((1..50).find(|_| foe_after_a_frame(&mut game).is_none()), Some(11));
}

#[test]
fn a_designer_picks_whom_it_notices() {
    let root = over("SenseTarget", json!({ "notices": ["Friendly"] }), idle());
    let mut game = Game::new(root, &[body(0.0, 0.0, 0), body(2.0, 0.0, 1), body(5.0, 0.0, 0)]);
    game.frame();
    assert_eq!(game.agent.get("target"), Some(id(2)));
}

fn querying_kit() -> Kit {
    let mut kit = kit();
    kit.add_context("home", |ctx| {
        ctx.variable("home").and_then(|it| it.to()).map(Place::Point).into_iter().collect()
    });
    kit.add_test("height", |_, item| Some(item.position().y));
    let ring = json!({
        "generator": { "type": "Ring", "around": { "variable": "target" }, "radius": { "variable": "range" }, "count": 4 },
        "tests": [{ "type": "Custom", "name": "height", "weight": 1 }],
    });
    let nearest = json!({
        "generator": { "type": "Entities", "radius": 9 },
        "tests": [{ "type": "Distance", "from": "home", "weight": -1 }, { "type": "LineOfSight" }],
    });
    kit.load_query_str("ring.query.json", &ring.to_string()).unwrap();
    kit.load_query_str("nearest.query.json", &nearest.to_string()).unwrap();
    kit
}

fn ask(kit: &Kit, mut config: Json) -> Game {
    config["result"] = json!("answer");
    let bodies = [body(0.0, 0.0, 0), body(5.0, 0.0, 1), body(-5.0, 0.0, 1), body(-7.0, 0.0, 1)];
    Game::with_kit(kit, leaf("RunQuery", config), &bodies).targeting(id(1))
}

#[test]
fn a_querys_variables_come_by_name_by_remap_or_from_args() {
    for (config, y) in [
        (json!({ "query": "ring" }), 1.0),
        (json!({ "query": "ring", "remap": { "range": "far" } }), 2.0),
        (json!({ "query": "ring", "args": { "range": 3 } }), 3.0),
    ] {
        let mut game = ask(&querying_kit(), config);
        game.agent.set("range", 1).unwrap();
        game.agent.set("far", 2).unwrap();
        assert_eq!(game.frame(), Success);
        assert_near(game.agent.get::<Vec3>("answer").unwrap(), at(5.0, y));
    }
}

#[test]
fn a_query_of_entities_writes_one_with_the_games_callbacks_heard() {
    let (mut kit, kept) = (querying_kit(), Arc::new(Mutex::new(Vec::new())));
    let seen = kept.clone();
    kit.set_query_tracer(move |_, run| seen.lock().unwrap().push(run.kept().len()));
    kit.set_line_of_sight(|_, _, to| to.x > -6.0);
    let mut game = ask(&kit, json!({ "query": "nearest" }));
    game.agent.set("home", at(-9.0, 0.0)).unwrap();
    assert_eq!((game.frame(), game.agent.get("answer")), (Success, Some(id(2))));
    assert_eq!(*kept.lock().unwrap(), [2]);
}

#[test]
fn a_lost_target_fails_a_query_quietly_and_a_wrong_type_is_a_fault() {
    let mut game = ask(&querying_kit(), json!({ "query": "ring", "args": { "range": 3 } }));
    game.frame();
    game.world.bodies[1].alive = false;
    assert_eq!((game.frame(), game.agent.get::<Value>("answer")), (Failure, None));
    game = game.targeting("north");
    assert_eq!(game.try_frame(), Failure);
    assert!(game.world.faults[0].starts_with("in the query `ring`: `target` must hold an entity"));
}

#[test]
fn a_misspelt_query_or_argument_is_a_load_error() {
    for (config, help) in [
        (json!({ "query": "nerest", "result": "a" }), "did you mean `nearest`?"),
        (
            json!({ "query": "ring", "result": "a", "args": { "rnage": 1 } }),
            "did you mean `range`?",
        ),
        (
            json!({ "query": "ring", "result": "a", "args": { "range": 1 }, "remap": { "range": "a" } }),
            "remove it from one of them",
        ),
    ] {
        let problems =
            load(&querying_kit(), json!({ "root": leaf("RunQuery", config) })).unwrap_err();
        assert_eq!(problems.iter().find(|it| it.is_error()).unwrap().help(), Some(help));
    }
}

#[test]
fn two_queries_cannot_share_a_name() {
    let text = r#"{ "name": "ring", "generator": { "type": "Ring", "radius": 1 } }"#;
    let problems = querying_kit().load_query_str("other.query.json", text).unwrap_err();
    assert_eq!(problems.iter().next().unwrap().code(), "duplicate-query");
}
