//! Noises and SenseNoise.

use bt_ai::{Noise, Scene, Team};
use bt_core::{Entity, Snapshot, Value, Vec3};
use serde_json::json;

use crate::game::*;
use crate::support::*;

/// The guard has its back to the hero.
fn listener(config: serde_json::Value) -> Game {
    let root = over("SenseTarget", json!({}), over("SenseNoise", config, idle()));
    let mut game = Game::new(root, &[body(0.0, 0.0, 0), body(-5.0, 0.0, 1)]);
    game.frame();
    game
}

fn noise_after_a_frame(game: &mut Game) -> Option<Vec3> {
    game.frame();
    game.agent.get("noise")
}

#[test]
fn a_noise_gives_its_place_for_a_time_and_no_target() {
    let mut game = listener(json!({ "forgetAfter": 1 }));
    game.world.scene.make_noise(Noise::new(at(0.0, 6.0), 8.0).with_team(Team(1)));
    assert_eq!(noise_after_a_frame(&mut game), Some(at(0.0, 6.0)));
    assert_eq!(game.agent.get::<Entity>("target"), None);
    assert_eq!((2..50).find(|_| noise_after_a_frame(&mut game).is_none()), Some(10));
}

#[test]
fn a_noise_is_heard_once_and_another_at_the_same_place_is_heard_again() {
    let mut game = listener(json!({}));
    for _ in 0..2 {
        // Between the scene's update and the tick, so that the next tick finds it one frame old.
        fill(&mut game.world.scene, DT, &game.world.bodies);
        game.world.scene.make_noise(Noise::new(at(0.0, 6.0), 8.0));
        game.agent.tick(DT, &mut game.world);
        assert_eq!(game.agent.get("noise"), Some(at(0.0, 6.0)));
        game.agent.set("noise", Value::NULL).unwrap();
        assert_eq!(noise_after_a_frame(&mut game), None);
    }
}

#[test]
fn a_sense_with_an_interval_hears_what_came_between_its_ticks() {
    let mut game = listener(json!({ "tickInterval": 0.5 }));
    game.world.scene.make_noise(Noise::new(at(0.0, 6.0), 8.0));
    assert_eq!((0..6).find_map(|_| noise_after_a_frame(&mut game)), Some(at(0.0, 6.0)));
}

#[test]
fn the_nearest_is_heard_of_those_that_carry_far_enough_and_are_no_friends() {
    let mut scene = scene(&[body(0.0, 0.0, 0)]);
    scene.make_noise(Noise::new(at(1.0, 0.0), 8.0).with_team(Team(0)));
    scene.make_noise(Noise::new(at(2.0, 0.0), 1.9));
    scene.make_noise(Noise::new(at(f64::NAN, 0.0), f64::INFINITY));
    assert_eq!(scene.last_noise(id(0)), None);
    [4.0, 3.0, 5.0].into_iter().for_each(|x| scene.make_noise(Noise::new(at(x, 0.0), 8.0)));
    assert_eq!(scene.last_noise(id(0)).unwrap().position, at(3.0, 0.0));
}

/// The snapshot was taken one frame after the noise, as in the first test. It never changes.
#[test]
fn a_saved_listener_of_version_2_forgets_its_noise_on_time() {
    let mut game = listener(json!({ "forgetAfter": 1 }));
    let saved = Snapshot::from_json(include_str!("../golden/version-2.listener.json")).unwrap();
    assert_eq!(game.agent.restore(&saved), []);
    assert_eq!(game.agent.get("noise"), Some(at(0.0, 6.0)));
    assert_eq!((2..50).find(|_| noise_after_a_frame(&mut game).is_none()), Some(10));
}

#[test]
fn a_scene_of_version_1_opens_with_what_is_yet_to_be_sensed_and_can_be_remapped() {
    let golden = include_str!("../golden/version-1.scene.json");
    let mut scene: Scene = serde_json::from_str(golden).unwrap();
    assert_eq!(json!(scene), golden.parse::<serde_json::Value>().unwrap());
    scene.map_entities(|old| Some(id(old.to_bits() + 10)));
    assert_eq!(scene.last_noise(id(10)).unwrap().position, at(3.0, 0.0));
    assert_eq!(scene.attitude(id(10), id(11)), Some(bt_ai::Attitude::Neutral));
    let contact = bt_ai::Sight::default().look(&scene, id(11), None, DT, |_, _| false);
    assert_eq!(contact.unwrap().target, id(10));
}
