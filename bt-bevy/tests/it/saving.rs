//! Agents in a saved world. These make the calls that Bevy's `DynamicWorld` makes for each component.

use std::any::TypeId;

use bevy_asset::Assets;
use bevy_ecs::entity::{EntityHashMap, SceneEntityMapper};
use bevy_ecs::prelude::*;
use bevy_ecs::relationship::RelationshipHookMode;
use bevy_reflect::serde::{ReflectDeserializer, ReflectSerializer};
use bt_bevy::prelude::*;
use serde::de::DeserializeSeed;
use serde_json::json;

use crate::nodes::Health;
use crate::support::{Game, parent, work};

const GOLDEN: &str = include_str!("../golden/version-1.behavior.ron");

fn level() -> Game {
    let mut game = Game::new();
    game.app.register_type::<Health>();
    let root = parent("Parallel", [work("dig"), json!({ "type": "Stalk" })]);
    game.write("hunter.bt.json", json!({ "name": "hunter", "root": root }));
    game
}

/// A hunter and its prey.
fn hunt(game: &mut Game) -> [Entity; 2] {
    let (tree, prey) = (game.load("hunter.bt.json"), game.spawn(Health { current: 5.0 }));
    let behavior = Behavior::new(tree)
        .with_variable("target", prey.to_bt())
        .with_mirror("own", "Health.current");
    [game.spawn((behavior, Health { current: 7.0 })), prey]
}

fn save(game: &mut Game, entity: Entity) -> String {
    let world = game.app.world();
    let registry = world.resource::<AppTypeRegistry>().read();
    let component = registry.get_type_data::<ReflectComponent>(TypeId::of::<Behavior>()).unwrap();
    let copy = component.reflect(world.entity(entity)).unwrap().reflect_clone().unwrap();
    let config = ron::ser::PrettyConfig::default();
    ron::ser::to_string_pretty(&ReflectSerializer::new(&*copy, &registry), config).unwrap()
}

fn load(game: &mut Game, text: &str, onto: Entity, map: &[(Entity, Entity)]) {
    let registry = game.world().resource::<AppTypeRegistry>().clone();
    let (registry, mut map) = (registry.read(), EntityHashMap::from_iter(map.iter().copied()));
    let mut reader = ron::Deserializer::from_str(text).unwrap();
    let read = ReflectDeserializer::new(&registry).deserialize(&mut reader).unwrap();
    let component = registry.get_type_data::<ReflectComponent>(TypeId::of::<Behavior>()).unwrap();
    SceneEntityMapper::world_scope(&mut map, game.world(), |world, mapper| {
        let (entity, hooks) = (&mut world.entity_mut(onto), RelationshipHookMode::Skip);
        component.apply_or_insert_mapped(entity, &*read, &registry, mapper, hooks);
    });
    game.wait(|game| game.app.world().get::<Behavior>(onto).unwrap().agent().is_some());
}

/// A world in which the old ids belong to others, with a new hunter and a new prey.
fn other_level() -> (Game, [Entity; 2]) {
    let mut game = level();
    game.world().spawn_batch([Health { current: -1.0 }; 100]);
    let pair = [70.0, 50.0].map(|current| game.spawn(Health { current }));
    (game, pair)
}

#[test]
fn a_running_agent_goes_on_in_another_world_with_its_entities_remapped() {
    let mut old = level();
    let [hunter, prey] = hunt(&mut old);
    old.frames(2);
    let (mut new, [new_hunter, new_prey]) = other_level();
    load(&mut new, &save(&mut old, hunter), new_hunter, &[(hunter, new_hunter), (prey, new_prey)]);
    new.frames(1);
    assert_eq!(new.journal(), ["dig 3", "prey Some(50.0)"]);
    assert_eq!(new.get(new_hunter, "target"), Some(new_prey.to_bt()));
    assert_eq!(new.get(new_hunter, "own"), Some(70));
    assert_eq!(new.of(new_hunter).agent().unwrap().time(), 0.75);
    assert_eq!(new.errors(), [""; 0]);
}

#[test]
fn an_entity_that_was_not_saved_is_null() {
    let mut old = level();
    let [hunter, _] = hunt(&mut old);
    old.frames(1);
    let (mut new, [new_hunter, _]) = other_level();
    load(&mut new, &save(&mut old, hunter), new_hunter, &[(hunter, new_hunter)]);
    new.frames(1);
    assert_eq!(new.journal(), ["dig 2", "prey None"]);
    assert_eq!(new.get(new_hunter, "target"), Some(Value::NULL));
}

#[test]
fn an_agent_that_has_not_started_is_saved_with_what_waits_for_it() {
    let mut old = level();
    let [hunter, prey] = hunt(&mut old);
    let kit = Value::from(json!({ "at": { "x": 0.1, "y": 2 }, "bag": ["rope", true, null] }));
    old.of(hunter).set("kit", kit.clone()).unwrap();
    let (mut new, [new_hunter, new_prey]) = other_level();
    load(&mut new, &save(&mut old, hunter), new_hunter, &[(prey, new_prey)]);
    new.frames(1);
    assert_eq!(new.journal(), ["dig 1", "prey Some(50.0)"]);
    assert_eq!(new.get(new_hunter, "kit"), Some(kit));
}

#[test]
fn loading_over_a_running_agent_goes_back_in_time_without_a_halt() {
    let mut game = level();
    let [hunter, prey] = hunt(&mut game);
    game.frames(1);
    let saved = save(&mut game, hunter);
    game.frames(3);
    game.journal();
    load(&mut game, &saved, hunter, &[(hunter, hunter), (prey, prey)]);
    game.frames(1);
    assert_eq!(game.journal(), ["dig 2", "prey Some(5.0)"]);
}

#[test]
fn a_cloned_entity_has_an_agent_of_its_own() {
    let mut game = level();
    let [hunter, _] = hunt(&mut game);
    game.frames(1);
    let twin = game.world().entity_mut(hunter).clone_and_spawn();
    game.world().get_mut::<Health>(twin).unwrap().current = 3.0;
    game.world().despawn(hunter);
    game.frames(1);
    game.world().despawn(twin);
    assert_eq!(
        game.journal()[2..],
        ["dig halted at 7", "dig 2", "prey Some(5.0)", "dig halted at 3"]
    );
}

#[test]
fn a_save_of_version_1_loads() {
    let (mut game, [hunter, prey]) = other_level();
    let saved_prey = Entity::from_bits(4_294_967_259);
    load(&mut game, GOLDEN, hunter, &[(saved_prey, prey)]);
    game.frames(1);
    assert_eq!(game.journal(), ["dig 3", "prey Some(50.0)"]);
    assert_eq!(game.get(hunter, "own"), Some(70));
}

#[test]
fn version_1_of_an_agent_that_has_not_started_is_read_and_written_as_it_was() {
    let golden = include_str!("../golden/version-1.waiting.ron");
    let behavior: Behavior = ron::from_str(golden).unwrap();
    let kit = json!({ "weight": 1.5, "bag": ["rope", true, null] });
    assert_eq!(behavior.get("kit"), Some(Value::from(kit)));
    assert_eq!(behavior.get("target"), Some(BtEntity::from_bits(4_294_967_259)));
    let bare: String = golden.split_whitespace().collect();
    assert_eq!(ron::to_string(&behavior).unwrap(), bare);
}

#[test]
fn both_versions_are_read_from_a_format_without_names() {
    let plain: Behavior = ron::from_str(include_str!("../golden/version-1.waiting.ron")).unwrap();
    let saved = postcard::to_stdvec(&(&plain, plain.clone().with_period(3), 77_u8)).unwrap();
    assert_eq!(saved[0], 1);
    let (first, second, last): (Behavior, Behavior, u8) = postcard::from_bytes(&saved).unwrap();
    assert_eq!((first.period(), second.period(), last), (1, 3, 77));
    assert_eq!(second.get::<Value>("kit"), plain.get("kit"));
}

#[test]
fn what_cannot_be_saved_or_read_is_a_clear_error() {
    let newer = ron::from_str::<Behavior>("(version: 3, wings: true)").unwrap_err().to_string();
    assert!(newer.contains("saved in version 3"), "{newer}");

    let tree =
        level().world().resource_mut::<Assets<TreeAsset>>().add(bt_core::Document::default());
    let in_code = ron::to_string(&Behavior::new(tree)).unwrap_err().to_string();
    assert!(in_code.contains("has no file"), "{in_code}");
}

#[test]
fn a_saved_path_that_bevy_refuses_is_reported_once_and_saved_again() {
    for path in ["", "../mods/hunter.bt.json"] {
        let golden = include_str!("../golden/version-1.waiting.ron");
        let behavior: Behavior = ron::from_str(&golden.replace("hunter.bt.json", path)).unwrap();
        let (mut game, saved) = (level(), ron::to_string(&behavior).unwrap());
        let hunter = game.spawn(behavior);
        game.frames(3);
        let [error] = &game.errors()[..] else { panic!("expected one error") };
        assert!(error.contains("not a path that the asset server may load"), "{error}");
        assert_eq!(ron::to_string(game.of(hunter)).unwrap(), saved);
    }
}
