//! bt-core's host for hecs.

use bt_bevy::prelude::*;
use bt_core::Capture;
use bt_core::hecs_0_11::{WorldHost, despawn, referrers, tick_all};
use hecs::World;
use serde_json::{Value as Json, json};

use crate::nodes::Health;
use crate::portable::Plain;
use crate::support::{assert_one_with, while_set, work};

fn agent(root: Json) -> Agent {
    Agent::new(&bt_nodes::library().load_str(&json!({ "root": root }).to_string()).unwrap())
}

fn faults(game: &Capture<Plain>) -> Vec<String> {
    game.faults.iter().map(ToString::to_string).collect()
}

#[test]
fn despawning_halts_while_the_components_are_there() {
    let (mut world, mut game) = (World::new(), Plain::default());
    let guard = world.spawn((agent(work("dig")), Health { current: 7.0 }));
    tick_all(&mut world, 0.1, &mut game);
    assert!(despawn(&mut world, guard, &mut game).unwrap().unwrap().is_stopped());
    assert_eq!(game.journal.0, ["dig 1", "dig halted at 7"]);
    assert!(despawn(&mut world, guard, &mut game).is_err());
    assert_eq!(world.len(), 0);
}

#[test]
fn a_new_entity_in_a_dead_ones_slot_is_not_the_target() {
    let (mut world, mut game) = (World::new(), Plain::default());
    let (target, mut hunter) = (world.spawn(()), agent(while_set("target", "chase")));
    hunter.set("target", target).unwrap();
    let hunter = world.spawn((hunter,));
    tick_all(&mut world, 0.1, &mut game);
    let found = referrers(&world, target);
    assert_eq!((found.len(), found[0].agent, &*found[0].variable), (1, Some(hunter), "target"));

    world.despawn(target).unwrap();
    assert_eq!(world.spawn(()).id(), target.id());
    tick_all(&mut world, 0.1, &mut game);
    assert_eq!(game.journal.0, ["chase 1", "chase halted", "idle 1"]);
    assert_eq!(referrers(&world, target), []);
}

#[test]
fn a_world_is_the_same_after_a_move_and_differs_from_any_other() {
    let (mut home, mut game) = (World::new(), Capture::new(Plain::default()));
    let mut agent = agent(work("dig"));
    agent.tick(1.0, &mut WorldHost::new(&mut home, &mut game));
    let mut moved = Box::new(home);
    agent.tick(1.0, &mut WorldHost::new(&mut moved, &mut game));
    assert_eq!((faults(&game), moved.len()), (vec![], 0));

    agent.tick(1.0, &mut WorldHost::new(&mut World::new(), &mut game));
    assert_one_with(&faults(&game), &["belongs to another world"]);
    assert_eq!((game.host.journal.0, agent.time()), (vec!["dig 1".into(), "dig 2".into()], 2.0));
}

/// Asks for the component that is being ticked.
#[node_executor(action)]
fn introspect(ctx: &mut Context) -> NodeResult {
    assert!(ctx.component::<Agent>().is_none());
    ctx.component_mut::<Agent>()?;
    Ok(Status::Success)
}

#[test]
fn a_node_that_asks_for_an_agent_is_refused() {
    let (mut world, mut game) = (World::new(), Capture::new(Plain::default()));
    world.spawn((agent(json!({ "type": "Introspect" })),));
    tick_all(&mut world, 0.1, &mut game);
    assert_one_with(&faults(&game), &["the agents are being ticked"]);
}
