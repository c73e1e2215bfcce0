//! What nodes do with a Bevy world.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bt_bevy::prelude::*;
use serde_json::json;

use crate::nodes::{Health, Hit, Journal, note};
use crate::support::{Game, assert_one_with, node, parent, work};

fn draining(game: &mut Game) -> [Entity; 2] {
    let (behavior, target) =
        (game.behavior(json!({ "type": "Drain" })), game.spawn(Health { current: 50.0 }));
    [game.spawn((behavior.with("target", target.to_bt()), Health { current: 100.0 })), target]
}

#[test]
fn change_detection_sees_writes_and_not_reads() {
    #[derive(Resource, Default)]
    struct Seen(Vec<Entity>, bool);
    let look =
        |changed: Query<Entity, Changed<Health>>, journal: Res<Journal>, mut seen: ResMut<Seen>| {
            *seen = Seen(changed.iter().collect(), journal.is_changed());
        };
    let mut game = Game::new();
    game.app.init_resource::<Seen>().add_systems(Update, look.after(BehaviorSystems));
    let (stalker, watched) =
        (game.behavior(json!({ "type": "Stalk" })), game.spawn(Health { current: 1.0 }));
    let mut written = draining(&mut game);
    game.spawn(stalker.with("target", watched.to_bt()));
    game.frames(2);
    let mut seen = game.world().resource_mut::<Seen>();
    seen.0.sort();
    written.sort();
    assert_eq!((&seen.0[..], seen.1), (&written[..], true));
}

#[test]
fn one_event_can_arrive_in_every_way() {
    let mut game = Game::new();
    game.app.forward_messages::<Hit>().forward_events::<Hit>().forward_emitted::<Hit>();
    game.app.forward_messages::<Hit>();
    game.listen::<Hit>();
    game.listen::<Emitted<Hit>>();
    game.app.add_observer(|hit: On<Hit>, mut journal: ResMut<Journal>| {
        journal.0.push(format!("observed {}", hit.0));
    });
    let [own, _] = draining(&mut game);
    game.frames(1);
    assert_eq!(game.journal(), ["line 0: drained 10", "observed 10"]);
    assert_eq!(game.heard::<Hit>(), [Hit(10.0)]);
    let wrapped = game.heard::<Emitted<Hit>>();
    assert_eq!(
        wrapped.iter().map(|one| (one.entity, one.event.0)).collect::<Vec<_>>(),
        [(own, 10.0)]
    );
}

#[derive(Component)]
#[component(storage = "SparseSet")]
struct Turret(u8);

/// Spawns a turret.
#[node_executor(action)]
fn build(ctx: &mut Context, #[config(default = "built")] built: Out<BtEntity>) -> NodeResult {
    let turret = ctx.commands(|commands| commands.spawn(Turret(3)).id())?;
    ctx.set(built, turret.to_bt())?;
    Ok(Status::Success)
}

/// Arms the turret, once it is there.
#[node_executor(action)]
fn arm(ctx: &mut Context, #[config(default = "built")] built: Key<BtEntity>) -> NodeResult {
    let Some(turret) = ctx.get(built)? else { return Ok(Status::Failure) };
    let Ok(mut turret) = ctx.component_of_mut::<Turret>(turret) else { return Ok(Status::Running) };
    turret.0 += 1;
    Ok(Status::Success)
}

#[test]
fn a_node_can_keep_an_entity_that_its_command_has_yet_to_spawn() {
    let mut game = Game::new();
    let behavior =
        game.behavior(parent("Sequence", [json!({ "type": "Build" }), json!({ "type": "Arm" })]));
    let builder = game.spawn(behavior);
    game.frames(2);
    let turret = game.get::<BtEntity>(builder, "built").unwrap().to_bevy();
    assert_eq!(game.world().get::<Turret>(turret).unwrap().0, 4);
}

#[test]
fn commands_on_another_host_are_a_fault() {
    let tree = bt_nodes::library().load_str(r#"{ "root": { "type": "Build" } }"#).unwrap();
    let mut host = bt_core::Capture::new(());
    assert_eq!(Agent::new(&tree).tick(0.1, &mut host), Status::Failure);
    assert!(host.faults[0].message().contains("CommandQueue"));
}

/// Tries to write a component that is immutable.
#[node_executor(action)]
fn adopt(ctx: &mut Context) -> NodeResult {
    let has_parent = ctx.component::<ChildOf>().is_some();
    note(ctx, format!("has a parent: {has_parent}"))?;
    ctx.component_mut::<ChildOf>()?;
    Ok(Status::Success)
}

#[test]
fn an_immutable_component_can_be_read_and_not_written() {
    let mut game = Game::new();
    let (behavior, home) = (game.behavior(json!({ "type": "Adopt" })), game.spawn(()));
    let child = game.spawn((behavior, ChildOf(home)));
    game.frames(1);
    assert_eq!(game.journal(), ["has a parent: true"]);
    assert_one_with(&game.errors(), &[&format!("entity {child}"), "is immutable", "Adopt"]);
}

/// Sends its target an event.
#[node_executor(action)]
fn shout(ctx: &mut Context, #[config(default = "target")] target: Key<BtEntity>) -> NodeResult {
    let target = ctx.get(target)?.unwrap_or(ctx.entity());
    ctx.component_of_mut::<Behavior>(target)?.send("shout", true);
    Ok(Status::Success)
}

#[test]
fn a_node_can_send_to_another_agent_and_to_its_own() {
    let mut game = Game::new();
    let (shout, wait) =
        (json!({ "type": "Shout" }), node("WaitForEvent", json!({ "event": "shout" })));
    let listener = game.behavior(parent("Sequence", [wait.clone(), work("listener")]));
    let shouter = game.behavior(shout.clone());
    let loner = game.behavior(parent("Sequence", [shout, wait, work("loner")]));
    let listener = game.spawn(listener);
    game.spawn(shouter.with("target", listener.to_bt()));
    game.spawn(loner);
    game.frames(2);
    assert_eq!(game.journal(), ["listener 1", "loner 1"]);
}

/// Panics.
#[node_executor(action)]
fn explode(ctx: &mut Context) -> NodeResult {
    ctx.commands(|_| panic!("boom"))?
}

#[test]
fn a_panic_costs_only_its_own_agent() {
    let mut game = Game::new();
    let behaviors =
        [game.behavior(json!({ "type": "Build" })), game.behavior(json!({ "type": "Explode" }))];
    let [_, bomb] = behaviors.map(|one| game.spawn(one));
    game.frames(2);
    assert_one_with(&game.errors(), &["boom"]);
    assert!(game.of(bomb).agent().unwrap().is_stopped());
    assert_eq!(game.world().query::<&Turret>().iter(game.world()).count(), 2);
}
