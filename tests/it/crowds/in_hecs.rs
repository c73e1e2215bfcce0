//! Components and schedules in a hecs world.

use bt_core::hecs_0_11::{WorldHost, tick_all, tick_parallel, tick_scheduled};
use bt_core::{Capture, Schedule, Scheduler};

use super::*;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Gold(u64);
struct Friend(Entity);
struct Marker;
struct Padding<const N: usize>(u8);

/// Reads its own gold and its friend's, and writes both, in an order that is left to chance.
#[node_executor(action, manual)]
fn trade(ctx: &mut Context) -> NodeResult {
    let friend = ctx.component::<Friend>().ok_or("it has no friend")?.0;
    for _ in 0..4 {
        let (own, other) = (ctx.component::<Gold>(), ctx.component_of::<Gold>(friend));
        let marks = u64::from(ctx.component::<Marker>().is_some());
        let sum = [own, other].into_iter().flatten().fold(marks, |sum, gold| sum + gold.0 % 1000);
        let whose = if ctx.rng().index(2) == 0 { friend } else { ctx.entity() };
        if let Ok(mut gold) = ctx.component_of_mut::<Gold>(whose) {
            gold.0 += sum;
        }
    }
    Ok(Status::Running)
}

fn closure_tree(action: impl Fn(&mut Context) -> NodeResult + Send + Sync + 'static) -> Tree {
    let mut library = library();
    library.registry_mut().set_action("it", action);
    library.load(Document::new(NodeSpec::new("ExecuteAction").set("actionName", "it"))).unwrap()
}

/// Traders in several archetypes, some without gold, among entities that have no agent.
fn market() -> (hecs::World, Vec<hecs::Entity>) {
    let mut registry = bt_nodes::registry();
    registry.add_plugin(&plugin![Trade]).unwrap();
    let tree = Library::new(registry).load(Document::new(NodeSpec::new("Trade"))).unwrap();
    let mut world = hecs::World::new();
    let all: Vec<_> = (0..24).map(|index| world.spawn((Gold(index),))).collect();
    for (index, entity) in all.iter().copied().enumerate().filter(|(index, _)| index % 7 != 3) {
        let agent = Agent::new(&tree).with_seed(index as u64).with_entity(entity.into());
        world.insert(entity, (agent, Friend(all[index * 5 % 24].into()), Schedule::new())).unwrap();
        match index % 5 {
            0 => world.insert_one(entity, Marker).unwrap(),
            1 => _ = world.remove_one::<Gold>(entity).unwrap(),
            _ => {}
        }
    }
    (world, all)
}

#[test]
fn a_frame_reaches_the_components_that_a_search_for_each_does() {
    let gold = |(world, all): &(hecs::World, Vec<hecs::Entity>)| {
        Vec::from_iter(all.iter().map(|entity| world.get::<&Gold>(*entity).ok().map(|gold| *gold)))
    };
    let ([mut plain, mut scheduled, mut searched], mut scheduler) =
        ([(); 3].map(|_| market()), Scheduler::new());
    let mut outside: Vec<Agent> = searched.0.query_mut::<&Agent>().into_iter().cloned().collect();
    for _ in 0..3 {
        let mut host = Capture::new(());
        tick_all(&mut plain.0, 1.0, &mut host);
        tick_scheduled(&mut scheduled.0, &mut scheduler, 1.0, &mut host);
        outside
            .iter_mut()
            .for_each(|agent| _ = agent.tick(1.0, &mut WorldHost::new(&mut searched.0, &mut host)));
        assert!(host.faults.is_empty(), "{:?}", host.faults);
        assert_eq!([gold(&plain), gold(&scheduled)], [gold(&searched), gold(&searched)]);
    }
    assert_ne!(gold(&plain), gold(&market()));
}

#[test]
fn a_node_can_ask_for_any_number_of_types() {
    macro_rules! with_paddings {
        ($($n:literal)+) => {{
            let mut builder = hecs::EntityBuilder::new();
            $(builder.add(Padding::<$n>($n));)+
            let tree = closure_tree(|ctx| {
                $(ctx.component_mut::<Padding<$n>>()?.0 += 1;)+
                Ok(Status::from($(ctx.component::<Padding<$n>>().is_some_and(|one| one.0 == $n + 1))&&+))
            });
            (builder, tree)
        }};
    }
    let ((mut builder, tree), mut world) =
        (with_paddings!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17), hecs::World::new());
    let entity = world.spawn(builder.add(Agent::new(&tree)).build());
    tick_all(&mut world, 1.0, &mut ());
    assert_eq!(world.get::<&Agent>(entity).unwrap().status(), Some(Status::Success));
}

#[test]
fn a_node_gets_neither_an_agent_nor_a_schedule() {
    let tree = closure_tree(|ctx| {
        let reads = ctx.component::<Agent>().is_some() || ctx.component::<Schedule>().is_some();
        let refusals = [ctx.component_mut::<Agent>().err(), ctx.component_mut::<Schedule>().err()];
        Ok(Status::from(
            !reads
                && refusals
                    .iter()
                    .all(|error| error.is_some_and(|error| error.refusal().is_some())),
        ))
    });
    let mut world = hecs::World::new();
    let entity = world.spawn((Agent::new(&tree),));
    tick_scheduled(&mut world, &mut Scheduler::new(), 1.0, &mut ());
    assert_eq!(world.get::<&Agent>(entity).unwrap().status(), Some(Status::Success));
}

#[test]
fn agents_sleep_and_keep_their_periods_until_their_target_is_despawned() {
    let (mut world, mut scheduler) = (hecs::World::new(), Scheduler::new());
    let (target, mut sleeper) = (
        world.spawn(()),
        Agent::new(&tree(NodeSpec::new("Pulse").set("nap", 100).set("watches", "target"))),
    );
    sleeper.set("target", target).unwrap();
    let agents = [
        world.spawn((sleeper,)),
        world.spawn((Agent::new(&tree(NodeSpec::new("Pulse"))), Schedule::every(4))),
    ];
    let mut ticks_in_eight_frames = |world: &mut hecs::World| {
        (0..8).for_each(|_| tick_scheduled(world, &mut scheduler, 0.25, &mut ()));
        agents.map(|entity| world.get::<&mut Agent>(entity).unwrap().drain::<Beat>().count())
    };
    assert_eq!(
        [ticks_in_eight_frames(&mut world), ticks_in_eight_frames(&mut world)],
        [[1, 2], [0, 2]]
    );
    world.despawn(target).unwrap();
    assert_eq!(ticks_in_eight_frames(&mut world), [1, 2]);
}

#[test]
fn threads_read_a_world_in_parallel_and_cannot_write_it() {
    let tree = closure_tree(|ctx| {
        let gold = ctx.component::<Gold>().ok_or("it has no gold")?.0;
        ctx.log(bt_core::LogLevel::Info, gold.to_string());
        Ok(ctx.component_mut::<Gold>().is_ok().into())
    });
    let (mut world, mut manager) = (hecs::World::new(), Manager::new());
    for gold in 0..700 {
        let entity = world.spawn((Gold(gold), Agent::new(&tree)));
        manager.add(Agent::new(&tree).with_entity(entity.into()));
    }
    let mut game = Capture::new(());
    rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap().install(|| {
        tick_parallel(&mut world, &mut Scheduler::new(), 1.0, &mut game);
        manager.tick_parallel(1.0, &mut WorldHost::new_sync(&mut world, &mut game));
    });
    assert!(
        game.log
            .iter()
            .map(|line| line.message().parse::<u64>().unwrap())
            .eq((0..700_u64).chain(0..700))
    );
    let statuses = manager.iter().map(|agent| agent.status()).collect::<Vec<_>>();
    assert!(
        world
            .query_mut::<&Agent>()
            .into_iter()
            .map(Agent::status)
            .chain(statuses)
            .all(|status| status == Some(Status::Failure))
    );
}

#[test]
fn clearing_a_world_halts_its_agents_and_leaves_no_reference_to_the_next_level() {
    use bt_core::hecs_0_11::{WorldHost, clear};
    use serde_json::json;

    let (mut world, mut game) = (hecs::World::new(), bt_core::Capture::new(()));
    let bye = json!(["Finally", "Idle", { "type": "Log", "config": { "message": "bye" } }]);
    let tree = crate::reload::load(&mut bt_nodes::library(), bye);
    let (guard, mut director) = (world.spawn((Agent::new(&tree),)), Agent::new(&tree));
    director.set("target", guard).unwrap();
    bt_core::hecs_0_11::tick_all(&mut world, 0.1, &mut game);

    clear(&mut world, &mut game);
    assert_eq!((world.len(), game.log.len()), (0, 1));
    world.spawn(("the next level",));
    director.tick(0.1, &mut WorldHost::new(&mut world, &mut game));
    assert_eq!(director.get("target"), Some(Value::NULL));
}

#[test]
fn a_manager_without_agents_enters_another_world() {
    let (mut manager, mut game) = (Manager::new(), bt_core::Capture::new(()));
    for mut world in [hecs::World::new(), hecs::World::new()] {
        manager.tick(1.0, &mut bt_core::hecs_0_11::WorldHost::new(&mut world, &mut game));
    }
    assert_eq!((manager.time(), game.faults.len()), (2.0, 0));
}
