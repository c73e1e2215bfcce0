//! A game whose y is up.

use bt_ai::{Kit, Noise, Place, Up};
use bt_core::{Status, Value, Vec2, Vec3};
use serde_json::{Value as Json, json};

use crate::game::*;
use crate::support::*;

/// The hero is at (4, 0, -3) in the game's axes.
fn game(kit: &Kit, root: Json) -> Game {
    let mut game = Game::with_kit(kit, root, &[body(0.0, 0.0, 0), body(4.0, 3.0, 1)]);
    game.world.scene.set_up_axis(Up::Y);
    game
}

const HERO: Vec3 = Vec3::new(4.0, 0.0, -3.0);

#[test]
fn senses_and_the_line_of_sight_use_the_games_axes() {
    let mut kit = Kit::new();
    kit.set_line_of_sight(|_, _, to| to == HERO);
    let root = over(
        "SenseTarget",
        json!({ "lastPosition": "last" }),
        over("SenseNoise", json!({}), idle()),
    );
    let mut game = game(&kit, root);
    game.frame();
    game.world.scene.make_noise(Noise::new(HERO, 0.5));
    assert_eq!([0, 1].map(|one| game.world.scene.last_noise(id(one)).is_some()), [false, true]);
    game.world.scene.make_noise(Noise::new(HERO, 6.0));
    game.frame();
    assert_eq!([game.agent.get("last"), game.agent.get("noise")], [Some(HERO); 2]);
}

#[test]
fn a_vector_in_a_variable_is_in_the_games_axes() {
    for target in [Value::from(Vec3::new(0.0, 0.0, 5.0)), Vec2::new(0.0, 5.0).into()] {
        let mut game = game(&Kit::new(), json!({ "type": "MoveTo" })).targeting(target);
        assert_eq!(game.finish().0, Status::Success);
        assert!(game.world.bodies[0].position.distance(at(0.0, -5.0)) <= 0.25);
    }
}

#[test]
fn a_query_and_its_callbacks_use_the_games_axes() {
    let mut kit = Kit::new();
    kit.add_context("hero", |_| vec![Place::Point(HERO)])
        .add_test("depth", |_, item| Some(item.position().z))
        .set_line_of_sight(|_, from, to| from == HERO && to.z < -1.5);
    let query = json!({
        "generator": { "type": "Ring", "around": "hero", "radius": 2, "count": 4 },
        "tests": [{ "type": "LineOfSight", "from": "hero" }, { "type": "Custom", "name": "depth", "weight": -1 }],
    });
    kit.load_query_str("deep.query.json", &query.to_string()).unwrap();
    let mut game =
        game(&kit, json!({ "type": "RunQuery", "config": { "query": "deep", "result": "spot" } }));
    game.frame();
    assert_near(game.agent.get("spot").unwrap(), Vec3::new(4.0, 0.0, -5.0));
}
