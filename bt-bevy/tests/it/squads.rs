//! Sets of globals that entities hold.

use bevy_ecs::entity::{EntityHashMap, MapEntities};
use bevy_ecs::prelude::*;
use bt_bevy::prelude::*;
use bt_bevy::{InSquad, Squad};
use serde_json::json;

use crate::support::{Game, assert_one_with, over, while_set, work};

fn attacker(game: &mut Game) -> Behavior {
    game.behavior(over("TakeToken", json!({ "key": "tokens", "limit": 2 }), work("attack")))
}

fn squad(game: &mut Game, entity: Entity) -> &mut Squad {
    game.world().get_mut::<Squad>(entity).unwrap().into_inner()
}

#[test]
fn each_squad_counts_its_own_tokens_and_a_member_returns_one_when_it_moves() {
    let mut game = Game::with_globals();
    let behavior = attacker(&mut game);
    // An entity becomes a squad with its first member.
    let squads = [game.spawn(Squad::new()), game.spawn(())];
    let members = [0, 0, 1].map(|index| game.spawn((behavior.clone(), InSquad(squads[index]))));
    let tokens = |game: &mut Game| {
        game.frames(1);
        let of_library = game.trees().library().globals().get::<u32>("tokens");
        (squads.map(|it| squad(game, it).get::<u32>("tokens").unwrap()), of_library.unwrap())
    };
    assert_eq!(tokens(&mut game), ([2, 1], 0));
    game.world().entity_mut(members[0]).insert(InSquad(squads[1]));
    assert_eq!(tokens(&mut game), ([1, 2], 0));
    game.world().entity_mut(members[1]).remove::<InSquad>();
    assert_eq!(tokens(&mut game), ([0, 2], 1));
    game.world().entity_mut(members[1]).insert(InSquad(squads[0]));
    assert_eq!(tokens(&mut game), ([1, 2], 0));
    assert_eq!(game.errors(), [""; 0]);
}

#[test]
fn the_members_of_a_despawned_squad_use_their_trees_globals() {
    let mut game = Game::with_globals();
    let (behavior, own) = (attacker(&mut game), game.spawn(Squad::new()));
    game.spawn((behavior, InSquad(own)));
    game.frames(1);
    game.world().despawn(own);
    game.frames(1);
    assert_eq!(game.trees().library().globals().get("tokens"), Some(1));
}

#[test]
fn what_is_written_before_a_member_starts_is_kept_and_checked_then() {
    let mut game = Game::with_globals();
    let own = game.spawn(Squad::new().with_variable("alarm", 1).with_variable("alram", 2));
    assert_eq!(squad(&mut game, own).get("alarm"), Some(1));
    let behavior = game.behavior(while_set("alarm", "run"));
    game.spawn((behavior, InSquad(own)));
    game.frames(1);
    assert_eq!(game.journal(), ["run 1"]);
    assert_one_with(&game.errors(), &["in its squad", "alram", "did you mean `alarm`?"]);
    assert!(squad(&mut game, own).set("alram", 2).is_err());
}

#[test]
fn members_follow_a_loaded_squad_whose_entities_are_remapped_and_cleared() {
    let mut game = Game::with_globals();
    let [own, old_foe, new_foe] = [(); 3].map(|()| game.spawn(()));
    let behavior = game.behavior(while_set("foe", "hunt"));
    let member = game.spawn((behavior, InSquad(own)));
    game.frames(1);

    let text = ron::to_string(&Squad::new().with_variable("foe", old_foe)).unwrap();
    let mut loaded: Squad = ron::from_str(&text).unwrap();
    MapEntities::map_entities(&mut loaded, &mut EntityHashMap::from_iter([(old_foe, new_foe)]));
    *squad(&mut game, own) = loaded;
    game.frames(1);
    assert_eq!(game.get(member, "foe"), Some(new_foe));
    assert_eq!(game.journal(), ["idle 1", "idle halted", "hunt 1"]);

    game.world().despawn(member);
    game.world().despawn(new_foe);
    game.frames(1);
    assert_eq!(squad(&mut game, own).get("foe"), Some(Value::NULL));
    let newer = ron::from_str::<Squad>("(version: 2)").unwrap_err().to_string();
    assert!(newer.contains("saved in version 2"), "{newer}");
}

#[test]
fn a_squad_variable_in_a_game_without_globals_says_where_to_declare_it() {
    let mut game = Game::new();
    let own = game.spawn(Squad::new().with_variable("alarm", 1));
    let behavior = game.behavior(work("run"));
    game.spawn((behavior, InSquad(own)));
    game.frames(1);
    assert_one_with(&game.errors(), &["`alarm`", "bt.project.json"]);
}
