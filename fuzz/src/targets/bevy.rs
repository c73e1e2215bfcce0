//! A Bevy save: the `SchedulerState`, a `Squad` and its `Behavior`s, as JSON, RON and postcard.

use std::cell::RefCell;
use std::time::Duration;

use bevy_app::prelude::*;
use bevy_asset::io::memory::{Dir, MemoryAssetReader};
use bevy_asset::io::{AssetSourceBuilder, AssetSourceId};
use bevy_asset::prelude::*;
use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
use bevy_reflect::Reflect;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bt_bevy::prelude::*;
use bt_bevy::{InSquad, SchedulerState, Scheduling, Squad};
use bt_core::document::Declaration;
use bt_core::{Globals, ValueType};
use serde_json::{Value as Json, json};

use super::Target;
use super::snapshots::is_near_the_last_frame;
use crate::{exercise, mutate, seeds};

pub const TARGET: Target = Target { seeds, mutate: mutate::json, run };

type Saved = (SchedulerState, Squad, Vec<Behavior>);

#[derive(Component, Reflect)]
#[reflect(Component)]
struct Health {
    current: f32,
}

/// Starting an app takes much longer than an input, so one serves them all.
struct Game {
    app: App,
    /// Keeps the trees loaded.
    trees: [Handle<TreeAsset>; 2],
}

thread_local!(static GAME: RefCell<Game> = RefCell::new(Game::new()));

impl Game {
    fn new() -> Game {
        let mut library = exercise::library();
        let globals =
            [("tokens", ValueType::Number), ("alarm", ValueType::Any), ("foe", ValueType::Entity)];
        library.set_globals(
            Globals::new(globals.map(|(name, of)| Declaration::new(name, of))).unwrap(),
        );

        let alarmed = json!({ "type": "BlackboardExists", "abortType": "both", "config": { "key": "alarm" } });
        let wait = json!({ "type": "Wait", "config": { "duration": 2, "randomDeviation": 1 } });
        let listen = json!({ "type": "WaitForEvent", "config": { "event": "alarm" } });
        let shift = json!({ "type": "Selector", "children": [alarmed, wait] });
        let hunter =
            json!({ "type": "Parallel", "children": [{ "type": "Work", "name": "dig" }, listen] });
        // The golden files name these.
        let (files, paths) = (Dir::default(), ["0.bt.json", "hunter.bt.json"]);
        for (path, root) in paths.into_iter().zip([shift, hunter]) {
            let tree = json!({ "blackboard": { "own": 0 }, "root": root });
            files.insert_asset_text(path.as_ref(), &tree.to_string());
        }
        let source =
            AssetSourceBuilder::new(move || Box::new(MemoryAssetReader { root: files.clone() }));

        // With a level and no logger, errors stay off standard error.
        log::set_max_level(log::LevelFilter::Error);
        let mut app = App::new();
        app.register_asset_source(AssetSourceId::Default, source)
            .add_plugins((TaskPoolPlugin::default(), AssetPlugin::default(), TimePlugin))
            .add_plugins(BehaviorPlugin::default().with_library(library))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(250)))
            .register_type::<Health>();
        let trees = paths.map(|path| app.world().resource::<AssetServer>().load(path));
        (0..10).for_each(|_| app.update());
        assert!(trees.iter().all(|tree| app.world().resource::<Trees>().get(tree).is_some()));
        Game { app, trees }
    }

    /// Loads a save, plays some frames, and saves again.
    fn play(&mut self, (clock, mut squad, behaviors): Saved, scheduling: Scheduling) -> Saved {
        let world = self.app.world_mut();
        world.insert_resource(clock);
        world.insert_resource(scheduling);
        squad.map_entities(&mut ());
        let squad = world.spawn(squad).id();
        let spawn = |mut behavior: Behavior| {
            behavior.map_entities(&mut ());
            world.spawn((behavior, InSquad(squad), Health { current: 7.0 })).id()
        };
        let members: Vec<_> = behaviors.into_iter().map(spawn).collect();
        (0..3).for_each(|_| self.app.update());
        self.app.world_mut().get_mut::<Squad>(squad).unwrap().set("alarm", 1).unwrap();
        self.app.update();

        let world = self.app.world_mut();
        let behaviors = members.iter().map(|it| world.get::<Behavior>(*it).unwrap().clone());
        let clock = world.resource::<SchedulerState>().clone();
        let saved = (clock, world.get::<Squad>(squad).unwrap().clone(), behaviors.collect());
        members.into_iter().chain([squad]).for_each(|entity| _ = world.despawn(entity));
        saved
    }
}

fn seeds() -> Vec<Vec<u8>> {
    let golden =
        |ending| String::from_utf8(seeds::files("bt-bevy/tests/golden", ending).remove(0)).unwrap();
    let (clock, squad, mut behaviors): Saved = ron::from_str(&golden(".shift.ron")).unwrap();
    behaviors.truncate(2);
    let waiting = ron::from_str(&golden(".waiting.ron")).unwrap();
    let squad = squad.with_variable("foe", bt_core::Entity::from_bits(4294967259));
    let mut saves = vec![(clock.clone(), squad.clone(), behaviors), (clock, squad, vec![waiting])];
    GAME.with_borrow_mut(|game| {
        let new = |tree: &Handle<_>| {
            Behavior::new(tree.clone()).with_period(2).with_mirror("own", "Health.current")
        };
        let fresh = (SchedulerState::default(), Squad::new(), game.trees.iter().map(new).collect());
        saves.push(game.play(fresh, Scheduling::default().with_frame_cap(1)));
    });
    let mut all = vec![golden(".shift.ron").into_bytes()];
    for saved in &saves {
        all.extend([serde_json::to_vec(saved).unwrap(), postcard::to_stdvec(saved).unwrap()]);
        all.push(ron::to_string(saved).unwrap().into());
    }
    // A snapshot of version 1 has no checksum, so its insides can be changed too.
    let mut old = serde_json::to_value(&saves[0]).unwrap();
    let agent = seeds::files("tests/snapshots", "agent.v1.json").remove(0);
    old[2][0]["agent"] = serde_json::from_slice::<Json>(&agent).unwrap();
    all.push(seeds::bytes(&old));
    all
}

fn run(input: &[u8]) -> bool {
    let saved: Option<Saved> = match input.first() {
        Some(b'[') => serde_json::from_slice(input).ok(),
        Some(b'(') => ron::de::from_bytes(input).ok(),
        _ => postcard::from_bytes(input).ok(),
    };
    let Some(saved) = saved else { return false };
    let scheduling = match input.len() % 3 {
        0 => Scheduling::default(),
        1 => Scheduling::default().with_frame_cap(1),
        _ => Scheduling::default().in_parallel(),
    };
    let next = GAME.with_borrow_mut(|game| game.play(saved, scheduling));
    let stored = postcard::to_stdvec(&next).unwrap();
    match postcard::from_bytes::<Saved>(&stored) {
        Ok(read) => {
            assert_eq!(serde_json::to_string(&read).unwrap(), serde_json::to_string(&next).unwrap())
        }
        Err(error) => assert!(is_near_the_last_frame(&next), "{error}: {}", json!(next)),
    }
    true
}
