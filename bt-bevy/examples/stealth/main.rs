//! Two squads guard their yards against a scripted player, with no window.
//!
//! `cargo run -p bt-bevy --all-features --example stealth -- --seed 1 --json`
//!
//! What the guards do is in `assets`, and the four nodes of the game's own are in `nodes.rs`.

mod level;
mod nodes;
mod player;
mod quickload;
mod score;

use std::num::NonZeroU32;
use std::time::Duration;

use bevy_app::prelude::*;
use bevy_asset::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{Time, TimePlugin, TimeUpdateStrategy, Virtual};
use bt_bevy::ai::kit::Kit;
use bt_bevy::ai::{AiKitPlugin, AiSystems};
use bt_bevy::prelude::*;
use clap::Parser;
use player::Player;
use score::{Attacking, Score};

const FRAME: Duration = Duration::from_millis(50);

/// Two squads guard their yards against a scripted player.
#[derive(Parser)]
struct Options {
    /// Seeds the guards and the player.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Prints the counts as one JSON object.
    #[arg(long)]
    json: bool,
    /// Saves the world and loads it over itself this often, or as soon after as no async action runs.
    #[arg(long, value_name = "FRAMES")]
    quickload_every: Option<NonZeroU32>,
}

fn main() -> Result {
    let options = Options::parse();
    let mut app = new_game(options.seed)?;
    play(&mut app, options.quickload_every)?;
    let score = app.world().resource::<Score>();
    match options.json {
        true => println!("{}", serde_json::to_string(score)?),
        false => println!("{score:#?}"),
    }
    Ok(())
}

fn new_game(seed: u64) -> Result<App> {
    let (mut kit, obstacles) = (Kit::new(), level::obstacles());
    let (cover, attacking) =
        (kit.tags_mut().declare("Cover")?, kit.tags_mut().declare("Attacking")?);
    kit.set_line_of_sight(move |_, from, to| level::is_clear(&obstacles, from.into(), to.into()));

    let mut app = App::new();
    let file_path = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/stealth/assets").into();
    app.add_plugins((
        TaskPoolPlugin::default(),
        AssetPlugin { file_path, ..AssetPlugin::default() },
        TimePlugin,
    ))
    .add_plugins((BehaviorPlugin::default(), AiKitPlugin::new(kit).with_query("cover.query.json")))
    .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME))
    .insert_resource(Attacking(attacking))
    .init_resource::<Score>()
    .register_type::<Player>()
    .register_type::<nodes::Swinging>()
    .add_systems(
        Update,
        (player::follow_script, level::choose_periods).chain().before(AiSystems::Sense),
    )
    .add_systems(Update, nodes::swing_clubs.after(AiSystems::Move))
    .add_systems(Last, (score::count_messages, score::watch_guards));

    // Time begins once the tree is there, so that a seed gives one result however slow the disk is.
    app.world_mut().resource_mut::<Time<Virtual>>().pause();
    let tree = app.world().resource::<AssetServer>().load("guard.bt.json");
    while app.world().resource::<Trees>().get(&tree).is_none() {
        if app.world().resource::<Trees>().problems(&tree).is_some() {
            return Err("the guards' tree did not load".into());
        }
        std::thread::sleep(Duration::from_millis(1));
        app.update();
    }
    app.world_mut().resource_mut::<Time<Virtual>>().unpause();
    level::spawn(app.world_mut(), &tree, &cover, seed)?;
    Ok(app)
}

/// Plays to the end of the player's script. Returns the number of quickloads.
fn play(app: &mut App, quickload_every: Option<NonZeroU32>) -> Result<u32> {
    let (mut player, mut is_due, mut quickloads) = (app.world_mut().query::<&Player>(), false, 0);
    for frame in 1.. {
        app.update();
        let world = app.world_mut();
        if player.single(world)?.is_done() {
            break;
        }
        is_due |= quickload_every.is_some_and(|frames| frame % frames.get() == 0);
        if is_due && !quickload::is_awaiting(world) {
            quickload::load(world, &quickload::save(world)?)?;
            (is_due, quickloads) = (false, quickloads + 1);
        }
    }
    Ok(quickloads)
}

#[cfg(test)]
mod tests {
    use bevy_transform::prelude::*;

    use super::*;

    /// Returns the score, and where everyone ends up.
    fn outcome(app: &mut App) -> (Score, Vec<Transform>) {
        let world = app.world_mut();
        let mut places = world.query::<(Entity, &Transform)>();
        let places = places.iter(world).sort::<Entity>().map(|(_, place)| *place).collect();
        (world.resource::<Score>().clone(), places)
    }

    /// `STEALTH_SEEDS=100` tries that many.
    #[test]
    fn every_seed_has_each_deed_and_quickloads_change_nothing() {
        for seed in 0..std::env::var("STEALTH_SEEDS").map_or(2, |count| count.parse().unwrap()) {
            let [mut unbroken, mut loaded] = [(); 2].map(|()| new_game(seed).unwrap());
            play(&mut unbroken, None).unwrap();
            let (score, places) = outcome(&mut unbroken);
            let deeds = [score.sightings, score.investigations, score.attacks, score.covers];
            assert!(!deeds.contains(&0), "seed {seed}: {score:?}");
            assert_eq!((score.most_attackers, score.faults), (2, 0), "seed {seed}");

            let quickloads = play(&mut loaded, NonZeroU32::new(37 + seed as u32 % 10)).unwrap();
            assert!(quickloads > 20, "seed {seed}: {quickloads} quickloads");
            assert_eq!(outcome(&mut loaded), (score, places), "seed {seed}");
        }
    }
}
