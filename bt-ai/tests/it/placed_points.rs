//! The Points generator.

use bt_ai::{Kit, Tags};
use bt_core::{Status, Value};
use serde_json::{Value as Json, json};

use crate::game::*;
use crate::support::*;

/// A kit whose query `far` picks the farthest point.
fn kit_with(generator: Json) -> Result<Kit, bt_core::Diagnostics> {
    let mut kit = Kit::new();
    kit.tags_mut().declare("Cover.Low").unwrap();
    let query = json!({ "generator": generator, "tests": [{ "type": "Distance", "weight": 1 }] });
    kit.load_query_str("far.query.json", &query.to_string()).map(|()| kit)
}

fn ask() -> Json {
    json!({ "type": "RunQuery", "config": { "query": "far", "result": "spot" } })
}

#[test]
fn points_come_from_a_variable_as_far_as_the_radius() {
    let generator = json!({ "type": "Points", "radius": 5, "points": { "variable": "target" } });
    let points: Value = [at(1.0, 0.0), at(0.0, 5.0), at(6.0, 0.0)].into_iter().collect();
    let mut game = Game::with_kit(&kit_with(generator).unwrap(), ask(), &[body(0.0, 0.0, 0)])
        .targeting(points);
    assert_eq!((game.frame(), game.agent.get("spot")), (Status::Success, Some(at(0.0, 5.0))));
}

#[test]
fn points_come_from_the_scene_by_a_tag_or_one_above_it() {
    let kit = kit_with(json!({ "type": "Points", "radius": 5, "tag": "cover" })).unwrap();
    let mut game = Game::with_kit(&kit, ask(), &[body(0.0, 0.0, 0)]);
    assert_eq!(game.frame(), Status::Failure);
    let [low, door] = ["Cover.Low", "Door"].map(|name| {
        let mut tags = Tags::new();
        tags.add(&tag(name));
        tags
    });
    let points = [(&low, 1.0), (&low, 3.0), (&door, 4.0), (&low, 6.0)];
    game.world.scene.set_points(points.map(|(tags, x)| (tags, at(x, 0.0))));
    assert_eq!((game.frame(), game.agent.get("spot")), (Status::Success, Some(at(3.0, 0.0))));
}

#[test]
fn the_points_queries_of_version_1_load() {
    let mut kit = Kit::new();
    kit.tags_mut().declare("Cover").unwrap();
    kit.load_query_str("far", include_str!("../golden/version-1.points.query.json")).unwrap();
    kit.load_query_str("cover", include_str!("../golden/version-1.tagged.query.json")).unwrap();
    let points: Value = [at(1.0, 0.0), at(0.0, 5.0), at(6.0, 0.0)].into_iter().collect();
    let mut game = Game::with_kit(&kit, ask(), &[body(0.0, 0.0, 0)]).targeting(points);
    assert_eq!((game.frame(), game.agent.get("spot")), (Status::Success, Some(at(0.0, 5.0))));
}

#[test]
fn a_missing_source_and_an_undeclared_tag_are_load_errors() {
    let both = json!({ "type": "Points", "radius": 5, "tag": "Cover", "points": "querier" });
    for generator in [json!({ "type": "Points", "radius": 5 }), both] {
        assert!(kit_with(generator).unwrap_err().to_string().contains("either `points` or `tag`"));
    }
    let kit = kit_with(json!({ "type": "Points", "radius": 5, "tag": "Covre" })).unwrap();
    let problems = load(&kit, json!({ "root": ask() })).unwrap_err().to_string();
    assert!(problems.contains("did you mean `Cover`?"), "{problems}");
}
