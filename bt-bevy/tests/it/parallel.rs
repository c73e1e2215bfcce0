//! Agents on Bevy's task pool.

use std::collections::HashSet;
use std::process::Command;
use std::sync::Mutex;
use std::thread::ThreadId;

use bevy_ecs::prelude::*;
use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};
use bt_bevy::Scheduling;
use bt_bevy::prelude::*;
use bt_core::document::Declaration;
use bt_core::{Globals, ValueType};
use serde_json::json;

use crate::nodes::{Health, Hit};
use crate::support::{Game, assert_one_with, node, parent, work};

#[derive(Resource, Default)]
struct Threads(Mutex<HashSet<ThreadId>>);

/// Emits its health, and has a fault now and then.
#[node_executor(action)]
fn boast(ctx: &mut Context) -> NodeResult {
    ctx.resource::<Threads>().unwrap().0.lock().unwrap().insert(std::thread::current().id());
    let health = ctx.component::<Health>().unwrap().current;
    ctx.emit(Hit(health));
    if ctx.rng().index(5) == 0 { Err(NodeError::new("hoarse")) } else { Ok(Status::Success) }
}

/// Queues a command.
#[node_executor(action)]
fn summon(ctx: &mut Context) -> NodeResult {
    ctx.commands(|commands| _ = commands.spawn_empty()).map(|()| Status::Success)
}

#[test]
fn the_world_is_read_only() {
    for root in [work("dig"), json!({ "type": "Summon" })] {
        let mut game = Game::new();
        game.app.insert_resource(Scheduling::default().in_parallel());
        let behavior = game.behavior(root);
        game.spawn(behavior);
        game.frames(1);
        assert_one_with(&game.errors(), &["the world is read-only"]);
    }
}

/// Prints what a crowd does. With no logger, its faults and log lines go to standard error.
fn play(threads: usize) {
    ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(threads.max(1)).build());
    let mut library = bt_nodes::library();
    library.set_globals(Globals::new([Declaration::new("leader", ValueType::Number)]).unwrap());
    let mut game = Game::with(BehaviorPlugin::default().with_library(library));
    let mut scheduling = Scheduling::default().with_frame_cap(1000);
    scheduling.parallel = threads > 0;
    game.app.insert_resource(scheduling).init_resource::<Threads>().forward_messages::<Hit>();
    game.app.register_type::<Health>();
    game.listen::<Hit>();
    let lead = json!({ "type": "SetBlackboardValue", "config": { "key": "leader" }, "bindings": { "value": "hp" } });
    let trees = [json!({ "type": "Succeed" }), lead].map(|action| {
        let log = node("Log", json!({ "message": "follows {leader}" }));
        let wait = node("Wait", json!({ "duration": 0.5 }));
        let root = parent("Sequence", [json!({ "type": "Boast" }), action, log, wait]);
        game.tree(json!({ "blackboard": { "hp": 0 }, "root": root }))
    });
    let spawn = |index: u32| {
        let behavior = Behavior::new(trees[usize::from(index.is_multiple_of(97))].clone());
        let behavior = behavior.with_period(1 + index % 2).with_mirror("hp", "Health.current");
        game.spawn((behavior.with_seed(index.into()), Health { current: index as f32 }))
    };
    let crowd: Vec<_> = (0..2000).map(spawn).collect();
    log::set_max_level(log::LevelFilter::Off);
    for _ in 0..10 {
        game.frames(1);
        eprintln!("{:?} {}", game.heard::<Hit>(), game.errors().len());
    }
    crowd.iter().for_each(|one| eprintln!("{:?}", game.of(*one).agent()));
    let used = game.world().resource::<Threads>().0.lock().unwrap();
    println!("left its thread: {}", used.iter().any(|id| *id != std::thread::current().id()));
}

/// A process has one task pool, so each count of threads runs in a process of its own. 0 is a serial run.
#[test]
fn any_number_of_threads_gives_the_same_events_faults_and_log() {
    if let Ok(threads) = std::env::var("BT_TEST_THREADS") {
        return play(threads.parse().unwrap());
    }
    let run = |threads: &str| {
        let name = "parallel::any_number_of_threads_gives_the_same_events_faults_and_log";
        let mut child = Command::new(std::env::current_exe().unwrap());
        let output = child
            .args(["--exact", name, "--nocapture"])
            .env("BT_TEST_THREADS", threads)
            .output()
            .unwrap();
        let [out, record] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(output.status.success(), "{record}");
        (out.contains("left its thread: true"), record)
    };
    let [(is_threaded, serial), one, two, eight] = ["0", "1", "2", "8"].map(run);
    for part in ["Hit(1999.0)", "hoarse", "follows 1"] {
        assert!(serial.contains(part), "{part}");
    }
    assert!(!is_threaded && (one.0 || two.0 || eight.0));
    for (_, record) in [one, two, eight] {
        record.lines().zip(serial.lines()).for_each(|(line, expected)| assert_eq!(line, expected));
        assert_eq!(record.len(), serial.len());
    }
}
