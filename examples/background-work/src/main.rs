//! Work that takes longer than a frame: an agent sleeps while another thread finds its path.

mod nodes;
mod pathfinder;
#[cfg(test)]
mod tests;

use std::thread;
use std::time::Duration;

use bt_core::Diagnostics;
use bt_core::prelude::*;
use pathfinder::{Path, Pathfinder};

const MAP: &[&str] = &[
    ".#...", //
    ".#.#.", //
    "...#.",
];

struct World {
    pathfinder: Pathfinder,
}

impl Host for World {
    fn resource<'w>(&'w self, request: &mut Request<'w>) {
        request.offer(&self.pathfinder);
    }
}

/// Creates an agent that runs this node once, and starts it again if its goal moves meanwhile.
fn agent(node: &str) -> Result<Agent, Diagnostics> {
    let find = NodeSpec::new(node).set("from", Vec2::ZERO).bind("to", "goal");
    let root = NodeSpec::new("RestartOnChange").set("key", "goal").child(find);
    let tree =
        bt_nodes::library().load(Document::new(root).variable("goal", Vec2::new(2.0, 0.0)))?;
    Ok(Agent::new(&tree).with_run_once())
}

/// Runs frames until the node has finished.
fn path_found_by(node: &str) -> Result<Option<Path>, Diagnostics> {
    let (pathfinder, jobs) = Pathfinder::new();
    thread::spawn(|| jobs.into_iter().for_each(|job| job.run(MAP)));
    let (mut world, mut crowd) = (World { pathfinder }, Manager::new());
    let id = crowd.add(agent(node)?);
    while crowd.get(id).is_some_and(|agent| !agent.is_stopped()) {
        crowd.tick(0.016, &mut world);
        thread::sleep(Duration::from_millis(16));
    }
    Ok(crowd.get(id).and_then(|agent| agent.get("path")))
}

fn main() -> Result<(), Diagnostics> {
    for node in ["FindPath", "FindRoundTrip"] {
        let points = path_found_by(node)?.into_iter().flatten();
        println!("{node}: {:?}", Vec::from_iter(points.map(<[f64; 2]>::from)));
    }
    Ok(())
}
