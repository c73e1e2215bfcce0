//! A crowd to attach to: `cargo run -p bt-editor --example crowd -- FOLDER STORAGE COUNT`.
//!
//! Every agent runs the folder's `worker.bt.json`, with its `globals.json`. The storage is `plain`,
//! `manager`, `hecs`, or `watcher` for a manager whose game reloads its files itself. Every 60
//! frames it prints the time spent in ticks and in the editor.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use bt_core::prelude::*;
use bt_core::{Watcher, hecs_0_11};
use bt_editor::Editor;

const FRAMES_A_SECOND: u32 = 60;
const DT: f64 = 1.0 / FRAMES_A_SECOND as f64;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, folder, storage, count] = &Vec::from_iter(std::env::args())[..] else {
        return Err("give a folder, a storage and a count".into());
    };
    let (folder, mut library) = (PathBuf::from(folder), bt_nodes::library());
    library.set_globals(Globals::load_file(folder.join("globals.json"))?);
    let tree = library.load_file(folder.join("worker.bt.json"))?;

    let (mut plain, mut manager, mut world) = (Vec::new(), Manager::new(), hecs::World::new());
    for agent in (0..count.parse()?).map(|seed| Agent::new(&tree).with_seed(seed)) {
        match &**storage {
            "plain" => plain.push(agent),
            "manager" | "watcher" => _ = manager.add(agent),
            "hecs" => _ = world.spawn((agent,)),
            _ => return Err("the storage is plain, manager, hecs or watcher".into()),
        }
    }
    let mut watcher = (storage == "watcher").then(|| Watcher::new(&folder)).transpose()?;
    let editor = Editor::builder(&folder).hot_reload(watcher.is_none()).start(&library)?;
    println!("The editor is at {}", editor.url());

    loop {
        let (mut ticks, mut syncs, mut longest) = (Duration::ZERO, Duration::ZERO, Duration::ZERO);
        for _ in 0..FRAMES_A_SECOND {
            if let Some(reload) = watcher.as_mut().and_then(|watcher| watcher.poll(&mut library)) {
                manager.reload(&reload, &mut ());
            }
            let began = Instant::now();
            plain.iter_mut().for_each(|agent| _ = agent.tick(DT, &mut ()));
            manager.tick(DT, &mut ());
            hecs_0_11::tick_all(&mut world, DT, &mut ());

            let ticked = Instant::now();
            editor.sync(|agents| {
                for (number, agent) in plain.iter_mut().enumerate() {
                    agents.offer(number, agent, &mut ());
                }
                agents.offer_manager(&mut manager, &mut ());
                for (entity, agent) in world.query_mut::<(hecs::Entity, &mut Agent)>() {
                    agents.offer(entity.id(), agent, &mut ());
                }
            });
            let sync = ticked.elapsed();
            (ticks, syncs, longest) = (ticks + (ticked - began), syncs + sync, longest.max(sync));
            std::thread::sleep(Duration::from_secs_f64(DT).saturating_sub(began.elapsed()));
        }
        let [tick, sync, longest] = [ticks / FRAMES_A_SECOND, syncs / FRAMES_A_SECOND, longest]
            .map(|time| time.as_secs_f64() * 1e6);
        println!("µs a frame: ticks {tick:.1}, sync {sync:.1}, longest sync {longest:.1}");
    }
}
