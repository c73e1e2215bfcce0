//! `Agent::tick_series` does what `Agent::tick` does.

use bt_core::prelude::*;
use bt_core::{Capture, plugin};
use serde_json::json;

use super::{agent, count_in, faults, leaf, parent};

struct World(u64);

impl Host for World {
    fn world_id(&self) -> Option<u64> {
        Some(self.0)
    }
}

/// Panics.
#[node_executor(action, manual)]
fn explode() {
    std::panic::resume_unwind(Box::new("on purpose"));
}

/// Agents of different trees, and in each condition that changes a tick.
fn crowd() -> Vec<Agent> {
    let after_count = |last| {
        let root = parent("Sequence", [count_in("n"), last]);
        agent(plugin![Explode], json!({ "blackboard": { "n": 0 }, "root": root }))
    };
    let waiting = || after_count(leaf("Wait", json!({ "duration": 0.75 })));
    let (mut paused, mut foreign) = (waiting(), waiting());
    paused.pause();
    foreign.tick(0.5, &mut World(2));
    let mut listener = after_count(leaf("WaitForEvent", json!({ "event": "go" })));
    listener.send("go", 1);
    let (once, doomed) = (waiting().with_run_once(), after_count(leaf("Explode", json!({}))));
    let mut at_home = [waiting(), doomed, waiting(), listener, once, paused];
    at_home.iter_mut().for_each(|agent| agent.forget_dead(&mut World(1)));
    at_home.into_iter().chain([foreign, waiting()]).collect()
}

#[test]
fn a_series_gives_each_agent_the_tick_that_it_would_get_alone() {
    let (mut alone, mut in_series, mut host) = (crowd(), crowd(), Capture::new(World(1)));
    let hashes = |agents: &[Agent]| agents.iter().map(Agent::state_hash).collect::<Vec<_>>();
    for dt in [0.5, f64::NAN, 0.5, 0.5, 0.5] {
        alone.iter_mut().for_each(|agent| _ = agent.tick(dt, &mut host));
        let (expected, mut waiting) =
            (faults(&mut host), std::mem::take(&mut in_series).into_iter());
        Agent::tick_series(dt, &mut host, |_, agent| {
            in_series.extend(std::mem::replace(agent, waiting.next()));
        });
        assert!(!expected.is_empty());
        assert_eq!((hashes(&in_series), faults(&mut host)), (hashes(&alone), expected));
    }
}
