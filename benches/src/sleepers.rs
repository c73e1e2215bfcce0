//! Sleepers that each hold a live entity, on a host that counts its despawns.

use bt_core::hecs_0_11::tick_scheduled;
use bt_core::prelude::*;
use bt_core::{Schedule, Scheduler};

use crate::crowd::load;
use crate::{Case, DT, Subject};

/// A game in which nothing dies.
struct Peace;

impl Host for Peace {
    fn despawn_count(&self) -> Option<u64> {
        Some(0)
    }
}

fn sleeper(tree: &Tree, target: Entity) -> Agent {
    let mut agent = Agent::new(tree);
    agent.set("target", target).expect("it is an entity");
    agent
}

fn tree() -> Tree {
    let json = r#"{ "blackboard": [{ "name": "target", "type": "entity" }],
                    "root": { "type": "Wait", "config": { "duration": 3600 } } }"#;
    load(&mut bt_nodes::library(), json)
}

struct InManager(Manager);

pub fn in_manager(case: &Case) -> Box<dyn Subject> {
    let (tree, mut manager) = (tree(), Manager::new());
    (0..case.agents as u64)
        .for_each(|index| _ = manager.add(sleeper(&tree, Entity::from_bits(index))));
    Box::new(InManager(manager))
}

impl Subject for InManager {
    fn frame(&mut self) {
        self.0.tick(DT, &mut Peace);
    }

    fn checksum(&self) -> u64 {
        self.0
            .iter()
            .filter(|agent| agent.is_asleep() && agent.get::<Entity>("target").is_some())
            .count() as u64
    }
}

struct InHecs(hecs::World, Scheduler);

pub fn in_hecs(case: &Case) -> Box<dyn Subject> {
    let (tree, mut world) = (tree(), hecs::World::new());
    for _ in 0..case.agents {
        let target = world.spawn(());
        world.spawn((sleeper(&tree, target.into()), Schedule::new()));
    }
    Box::new(InHecs(world, Scheduler::new()))
}

impl Subject for InHecs {
    fn frame(&mut self) {
        tick_scheduled(&mut self.0, &mut self.1, DT, &mut Peace);
    }

    fn checksum(&self) -> u64 {
        let sleeps = |(agent, schedule): &(&Agent, &Schedule)| {
            schedule.is_asleep() && agent.get::<Entity>("target").is_some()
        };
        self.0.query::<(&Agent, &Schedule)>().iter().filter(sleeps).count() as u64
    }
}
