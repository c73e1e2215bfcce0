//! Two guards patrol a wall and chase a thief, with no window: `cargo run -p bt-bevy --example guards`.
//!
//! The thief is despawned in mid-chase, a designer edits the patrol while it runs, and the game is
//! saved and goes on in a new app.

mod nodes;
mod save;
mod world;

use std::error::Error;
use std::path::Path;
use std::time::Duration;

use bevy_app::prelude::*;
use bevy_asset::io::memory::{Dir, MemoryAssetReader};
use bevy_asset::io::{AssetSourceBuilder, AssetSourceId};
use bevy_asset::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_time::{Time, TimePlugin, TimeUpdateStrategy, Virtual};
use bt_bevy::prelude::*;

use nodes::Deed;
use world::{Garrison, Intruder, Position, PostedAt, Stamina, Story, name, say};

const PATROL: &str = include_str!("patrol.bt.json");
const FRAMES_A_SECOND: u32 = 10;

fn main() -> Result<(), Box<dyn Error>> {
    play(|line| println!("{line}"))
}

fn play(mut print: impl FnMut(String)) -> Result<(), Box<dyn Error>> {
    // In a game these are files under `assets/`. Here they are in memory, so that the edit is too.
    let files = Dir::default();
    files.insert_asset_text(Path::new("guard.bt.json"), include_str!("guard.bt.json"));
    files.insert_asset_text(Path::new("patrol.bt.json"), PATROL);

    let mut app = new_app(&files);
    let tree = app.world().resource::<AssetServer>().load("guard.bt.json");
    let world = app.world_mut();
    let gate = world.spawn((Name::new("the gate"), Position(0.0))).id();
    let [ada, bo] = [("Ada", 0.0), ("Bo", 1.0)].map(|(name, at)| {
        let body = (Name::new(name), Position(at), Stamina { left: 10.0 });
        world.spawn((body, PostedAt(gate), Behavior::new(tree.clone()))).id()
    });
    wait_for(&mut app, |world| world.resource::<Trees>().get(&tree).is_some())?;
    run(&mut app, 3, &mut print);

    let thief = app.world_mut().spawn((Name::new("A thief"), Position(5.0), Intruder)).id();
    run(&mut app, 2, &mut print);
    for referrer in bt_bevy::referrers(app.world(), thief) {
        let holder = referrer.agent.map_or("the globals".into(), |one| name(app.world(), one));
        print(format!("-- `{}` of {holder} refers to the thief", referrer.variable));
    }
    app.world_mut().despawn(thief);
    run(&mut app, 6, &mut print);

    // With Bevy's `file_watcher` feature, saving the file is enough.
    let old = app.world().resource::<Trees>().get(&tree).cloned().ok_or("no tree")?;
    files.insert_asset_text(
        Path::new("patrol.bt.json"),
        &PATROL.replace(r#""speed": 1"#, r#""speed": 2"#),
    );
    app.world().resource::<AssetServer>().reload("patrol.bt.json");
    wait_for(&mut app, |world| {
        world.resource::<Trees>().get(&tree).is_some_and(|new| !new.is_same(&old))
    })?;
    print("-- the patrol is reloaded, at twice the speed".into());
    run(&mut app, 2, &mut print);

    let saved = save::save(app.world(), &[bo, ada, gate])?;
    let mut app = new_app(&files);
    let new = save::load(app.world_mut(), &saved)?;
    let has_started = |world: &World, old| world.get(new[&old]).and_then(Behavior::agent).is_some();
    wait_for(&mut app, |world| has_started(world, ada) && has_started(world, bo))?;
    let garrison = app.world().get::<Garrison>(new[&gate]).ok_or("no garrison")?;
    let names: Vec<_> = garrison.iter().map(|guard| name(app.world(), guard)).collect();
    print(format!(
        "-- saved, and loaded into a new app, where {} hold the gate",
        names.join(" and ")
    ));
    run(&mut app, 2, &mut print);
    Ok(())
}

fn new_app(files: &Dir) -> App {
    let (mut app, root) = (App::new(), files.clone());
    let source =
        AssetSourceBuilder::new(move || Box::new(MemoryAssetReader { root: root.clone() }));
    app.register_asset_source(AssetSourceId::Default, source)
        .add_plugins((TaskPoolPlugin::default(), AssetPlugin::default(), TimePlugin))
        .add_plugins(BehaviorPlugin::default().mirror_declared())
        .insert_resource(TimeUpdateStrategy::ManualDuration(
            Duration::from_secs(1) / FRAMES_A_SECOND,
        ))
        .init_resource::<Story>()
        .register_type::<Name>()
        .register_type::<Position>()
        .register_type::<Stamina>()
        .register_type::<PostedAt>()
        .register_type::<Garrison>()
        .forward_emitted::<Deed>()
        .add_observer(|deed: On<Emitted<Deed>>, mut world: DeferredWorld| {
            say(&mut world, deed.entity, &deed.event().event.0);
        });
    app
}

/// A loading screen: the game's time stands still, so that the story is the same on any machine.
fn wait_for(app: &mut App, is_done: impl Fn(&World) -> bool) -> Result<(), Box<dyn Error>> {
    app.world_mut().resource_mut::<Time<Virtual>>().pause();
    for _ in 0..5000 {
        app.update();
        if is_done(app.world()) {
            app.world_mut().resource_mut::<Time<Virtual>>().unpause();
            return Ok(());
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    Err("the trees did not load".into())
}

fn run(app: &mut App, seconds: u32, print: &mut impl FnMut(String)) {
    for _ in 0..seconds * FRAMES_A_SECOND {
        app.update();
        let now = app.world().resource::<Time>().elapsed_secs();
        let mut story = app.world_mut().resource_mut::<Story>();
        story.0.drain(..).for_each(|line| print(format!("{now:4.1} s  {line}")));
    }
}

#[test]
fn the_story_is_told_in_order() {
    let mut lines = Vec::new();
    play(|line| lines.push(line)).unwrap();
    let mut rest = lines.iter();
    for expected in [
        "Ada patrols to 2 m, at 1 m/s",
        "A thief climbs the wall",
        "Ada gives chase",
        "`target` of Ada refers to the thief",
        "`target` of Bo refers to the thief",
        "A thief is gone",
        "Ada breaks off the chase",
        "Ada patrols to 2 m, at 1 m/s",
        "reloaded",
        "at 2 m/s",
        "Ada and Bo hold the gate",
        "at 2 m/s",
    ] {
        assert!(rest.any(|line| line.contains(expected)), "no `{expected}` in {lines:#?}");
    }
}
