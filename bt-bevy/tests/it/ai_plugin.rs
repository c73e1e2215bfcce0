//! The kit's plugin.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3, vec2, vec3};
use bevy_transform::prelude::*;
use bt_ai::{Ability, AbilityEvent, AbilityEventKind, Kit, Noise, Place};
use bt_bevy::ai::{AiAbilities, AiBody, AiKitPlugin, AiMotion, AiNavigation, AiScene, AiTags};
use bt_bevy::prelude::*;
use serde_json::{Value as Json, json};

use crate::support::{Game, assert_one_with, node, over};

fn game(plugin: AiKitPlugin) -> Game {
    let mut game = Game::new();
    game.app.add_plugins(plugin);
    game
}

fn place(game: &mut Game, entity: Entity) -> Transform {
    *game.world().get::<Transform>(entity).unwrap()
}

#[test]
fn a_guard_sees_what_is_ahead_of_its_transform_and_walks_there_in_either_set_of_axes() {
    let y_up = (AiKitPlugin::default(), vec3(2.0, 0.0, -6.0), Vec3::NEG_Z);
    for (plugin, goal, forward) in
        [y_up, (AiKitPlugin::default().with_z_up(), vec3(6.0, 2.0, 0.0), Vec3::X)]
    {
        let mut game = game(plugin);
        let chase = game.behavior(over(
            "SenseTarget",
            json!({ "lastPosition": "last" }),
            node("MoveTo", json!({})),
        ));
        let hero = game.spawn((AiBody::new(1), Transform::from_translation(goal)));
        game.spawn((AiBody::new(1), Transform::from_translation(goal * -0.5)));
        let guard =
            game.spawn((chase.with_mirror("own", "Transform.translation"), AiMotion::default()));
        game.frames(12);
        assert_eq!((game.get(guard, "target"), game.get(guard, "last")), (Some(hero), Some(goal)));
        let own = place(&mut game, guard);
        assert!(own.translation.distance(goal) < 1.1, "{own:?}");
        assert!((own.rotation * forward).distance(goal.normalize()) < 0.01, "{own:?}");
        assert!(game.get::<Vec3>(guard, "own").unwrap().distance(goal) < 1.2);
        assert_eq!(game.errors(), [""; 0]);
    }
}

#[test]
fn a_guard_walks_around_a_wall_to_a_noise() {
    let mut game = game(AiKitPlugin::default());
    let rect = |[a, b, c, d]: [f32; 4]| vec![vec2(a, b), vec2(c, b), vec2(c, d), vec2(a, d)];
    let floor =
        AiNavigation::floor(&rect([-9.0, -2.0, 9.0, 9.0]), &[rect([-9.0, 2.0, 3.0, 3.0])], 0.4);
    game.app.insert_resource(floor.unwrap());
    let behavior =
        game.behavior(over("SenseNoise", json!({}), node("MoveTo", json!({ "target": "noise" }))));
    let guard = game.spawn((behavior, AiMotion::default()));
    game.frames(1);
    game.world().resource_mut::<AiScene>().make_noise(Noise::new(Vec3::Z * 6.0, 7.0));
    let step = |_| {
        game.frames(1);
        place(&mut game, guard).translation
    };
    let way: Vec<_> = (0..24).map(step).collect();
    assert!(way.iter().any(|at| at.x > 3.3) && way[23].distance(Vec3::Z * 6.0) < 0.3, "{way:?}");
}

#[test]
fn a_body_that_the_game_moves_has_that_velocity() {
    let mut game = game(AiKitPlugin::default());
    let hero = game.spawn(AiBody::new(1));
    game.frames(1);
    game.world().get_mut::<Transform>(hero).unwrap().translation.z = 1.0;
    game.frames(1);
    assert_eq!(game.world().get::<AiBody>(hero).unwrap().velocity, Vec3::Z * 4.0);
}

#[test]
fn abilities_run_and_their_events_are_messages() {
    let mut kit = Kit::new();
    let attack = kit.tags_mut().declare("Attack").unwrap();
    let mut game = game(AiKitPlugin::new(kit));
    game.listen::<Emitted<AbilityEvent>>();
    let mut abilities = AiAbilities::default();
    abilities.grant(Ability::new("jab").with_tag(&attack).with_duration(0.5), 1);
    let behavior = game.behavior(node("ActivateAbilityByTag", json!({ "tag": "Attack" })));
    let boxer = game.spawn((behavior.with_run_once(), abilities));
    game.frames(4);
    let heard =
        game.heard::<Emitted<AbilityEvent>>().into_iter().map(|it| (it.entity, it.event.kind));
    assert_eq!(
        Vec::from_iter(heard),
        [(boxer, AbilityEventKind::Started), (boxer, AbilityEventKind::Ended)]
    );
}

#[test]
fn entities_in_the_kits_components_are_remapped() {
    let mut game = game(AiKitPlugin::default());
    let [old, new] = [game.spawn(AiBody::new(1)), game.spawn(())];
    game.frames(1);
    let (mut motion, mut map) = (AiMotion::default(), EntityHashMap::from_iter([(old, new)]));
    motion.go_to(Place::Entity(old.into()), 1.0);
    Component::map_entities(&mut motion, &mut map);
    assert_eq!(motion.destination().unwrap().place, Place::Entity(new.into()));
    let mut scene = game.world().resource::<AiScene>().clone();
    Component::map_entities(&mut scene, &mut map);
    assert_eq!([old, new].map(|it| scene.body(it.into()).is_some()), [false, true]);
}

fn cover(weight: i32) -> Json {
    let generator = json!({ "type": "Points", "tag": "Cover", "radius": 9 });
    json!({ "generator": generator, "tests": [{ "type": "Distance", "weight": weight }] })
}

#[test]
fn a_query_is_an_asset_that_finds_tagged_entities_and_reloads() {
    let (mut game, mut kit) = (Game::new(), Kit::new());
    let tag = kit.tags_mut().declare("Cover").unwrap();
    game.write("cover.query.json", cover(-1));
    game.app.add_plugins(AiKitPlugin::new(kit).with_query("cover.query.json"));
    let [near, far] = [Vec3::Z * 2.0, Vec3::Z * 5.0];
    for spot in [near, far] {
        game.spawn((AiTags::from_iter([&tag]), Transform::from_translation(spot)));
    }
    let behavior = game.behavior(node("RunQuery", json!({ "query": "cover", "result": "spot" })));
    let (tree, guard) = (behavior.tree().clone(), game.spawn((behavior, AiBody::new(0))));
    game.frames(1);
    assert_eq!(game.get(guard, "spot"), Some(near));

    for (text, errors) in [(cover(1).to_string(), 0), ("{ \"generator\": 3 }".into(), 1)] {
        game.edit("cover.query.json", text, &tree);
        game.of(guard).set("spot", Value::NULL).unwrap();
        game.frames(1);
        assert_eq!((game.get(guard, "spot"), game.errors().len()), (Some(far), errors));
    }
}

#[test]
fn a_missing_query_is_reported_and_holds_no_tree_up() {
    let mut game = game(AiKitPlugin::default().with_query("gone.query.json"));
    game.write("idle.bt.json", json!({ "root": { "type": "Idle" } }));
    let tree = game.load("idle.bt.json");
    game.frames(2);
    assert!(game.trees().get(&tree).is_some());
    assert_one_with(&game.errors(), &["gone.query.json"]);
}

#[test]
fn children_sense_and_walk_in_world_space() {
    [Vec3::splat(2.0), vec3(-2.0, 2.0, 2.0)].into_iter().for_each(chase_in_a_room_of_scale);
}

fn chase_in_a_room_of_scale(scale: Vec3) {
    let mut game = game(AiKitPlugin::default());
    let outer = Transform::from_xyz(10.0, 0.0, 0.0).with_rotation(Quat::from_rotation_y(1.0));
    let inner = Transform::from_xyz(0.0, 0.0, 2.0).with_scale(scale);
    let level = game.spawn(outer);
    let room = game.spawn((inner, ChildOf(level)));
    let goal = Transform::from_xyz(1.0, 0.0, -3.0);
    game.spawn((AiBody::new(1), goal, ChildOf(room)));
    let walk = node("MoveTo", json!({}));
    let chase = game.behavior(over("SenseTarget", json!({ "lastPosition": "last" }), walk));
    let guard = game.spawn((chase, AiMotion::default(), ChildOf(room)));
    game.frames(12);
    let goal = (outer * inner * goal).translation;
    assert!(game.get::<Vec3>(guard, "last").unwrap().distance(goal) < 1e-4);
    let own = (GlobalTransform::from(outer * inner) * place(&mut game, guard)).compute_transform();
    assert!(own.translation.distance(goal) < 1.1, "{own:?}");
    assert!(own.forward().distance((goal - own.translation).normalize()) < 0.01, "{own:?}");

    game.world().entity_mut(room).insert(inner.with_scale(Vec3::ZERO));
    game.frames(2);
    assert!(place(&mut game, guard).is_finite());
}

#[test]
fn a_missing_plugin_query_or_tag_is_named_in_the_load_error() {
    let run_query = node("RunQuery", json!({ "query": "cover", "result": "spot" }));
    for (plugin, help) in [
        (None, "add `AiKitPlugin`"),
        (Some(AiKitPlugin::default()), "`AiKitPlugin::with_query`"),
        (
            Some(AiKitPlugin::default().with_query("cover.query.json")),
            "in the query `cover`: the tag `Cover` is not declared",
        ),
    ] {
        let mut game = Game::new();
        game.write("cover.query.json", cover(1));
        game.write("guard.bt.json", json!({ "root": run_query }));
        plugin.into_iter().for_each(|plugin| _ = game.app.add_plugins(plugin));
        game.load("guard.bt.json");
        assert_one_with(&game.errors(), &[help]);
    }
}

#[test]
fn a_missing_component_is_named_in_the_fault() {
    for (has_body, help) in [(false, "add an `AiBody`"), (true, "add an `AiMotion`")] {
        let mut game = game(AiKitPlugin::default());
        let walk = game.behavior(node("MoveTo", json!({}))).with_variable("target", Vec3::X * 5.0);
        let guard = game.spawn(walk);
        if has_body {
            game.world().entity_mut(guard).insert(AiBody::new(1));
        }
        game.frames(1);
        assert_one_with(&game.errors(), &[help]);
    }
}

#[test]
#[should_panic = "add Bevy's `TimePlugin`"]
fn a_missing_time_plugin_is_named() {
    let bevy = (bevy_app::TaskPoolPlugin::default(), bevy_asset::AssetPlugin::default());
    bevy_app::App::new().add_plugins((bevy, BehaviorPlugin::default(), AiKitPlugin::default()));
}

#[test]
fn the_tutorial_shows_the_tree_that_its_program_reads() {
    let page = include_str!("../../../docs/tutorials/7-a-guard-in-bevy.md");
    assert!(page.contains(include_str!("../manual/guard.bt.json")));
}
