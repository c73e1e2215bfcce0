//! Each form of node, unchanged, on plain structs, hecs and Bevy.

use std::time::Duration;

use bevy_ecs::prelude::*;
use bt_bevy::prelude::*;
use bt_core::{Host, Request, RequestMut, Task, Var, hecs_0_11};
use serde_json::{Value as Json, json};

use crate::nodes::{Health, Journal, note};
use crate::support::{Game, assert_one_with, parent};

#[derive(Component)]
struct Armor(f32);

#[derive(Resource)]
struct Weather(f32);

#[node_data]
#[derive(Debug, PartialEq)]
enum Order {
    Hold,
    Strike { target: BtEntity, from: glam::Vec3 },
}

const ORDER: Var<Order> = Var::new("order");

#[node_executor(condition)]
fn has_part<T>(#[component] found: Option<&T>) -> bool {
    found.is_some()
}

#[node_executor]
type IsArmored = HasPart<Armor>;

/// Its health is a clone, and the others are borrowed.
#[node_executor(action)]
fn suffer(
    ctx: &mut Context,
    #[component] health: &mut Health,
    #[component] armor: Option<&Armor>,
    #[resource] weather: &Weather,
) {
    health.current -= (weather.0 - armor.map_or(0.0, |armor| armor.0)) * ctx.dt() as f32;
}

/// Its journal is borrowed, and its health is a clone.
#[node_executor(action)]
fn complain(#[resource] journal: &mut Journal, #[component] health: &Health) {
    journal.0.push(format!("down to {}", health.current));
}

/// Its context has the host.
#[node_executor(action)]
fn strike(
    ctx: &mut Context,
    #[component] own: &mut Health,
    #[config(bind)] order: Order,
) -> NodeResult {
    let Order::Strike { target, from } = order else { return Ok(Status::Failure) };
    own.current += from.z;
    ctx.component_of_mut::<Health>(target)?.current -= from.z;
    Ok(Status::Success)
}

#[node_executor(action)]
async fn stand_down(task: Task, after: Duration, order: Out<Order>) -> NodeResult<()> {
    task.wait(after).await;
    task.with(|ctx| {
        note(ctx, format!("rests at {}", ctx.time()))?;
        ctx.set(order, Order::Hold)
    })
}

fn document() -> String {
    let steps: [Json; 5] = [
        json!({ "type": "IsArmored" }),
        json!({ "type": "Suffer" }),
        json!({ "type": "Complain" }),
        json!({ "type": "Strike", "bindings": { "order": "order" } }),
        json!({ "type": "StandDown", "config": { "after": 0.5, "order": "order" } }),
    ];
    json!({ "blackboard": { "order": null }, "root": parent("Sequence", steps) }).to_string()
}

const HEALTH: Health = Health { current: 10.0 };
const FRAMES: usize = 3;

type Outcome = ([f32; 2], Vec<String>, Option<Order>);

fn order(target: BtEntity) -> Order {
    Order::Strike { target, from: glam::Vec3::Z * 3.0 }
}

fn agent(target: BtEntity) -> Agent {
    let mut agent = Agent::new(&bt_nodes::library().load_str(&document()).unwrap());
    agent.set_var(ORDER, order(target)).unwrap();
    agent
}

struct Plain {
    healths: [Health; 2],
    armor: Armor,
    weather: Weather,
    journal: Journal,
}

impl Plain {
    fn new() -> Plain {
        Plain {
            healths: [HEALTH; 2],
            armor: Armor(2.0),
            weather: Weather(6.0),
            journal: Journal::default(),
        }
    }
}

impl Host for Plain {
    fn component<'w>(&'w self, entity: BtEntity, request: &mut Request<'w>) {
        request.offer(&self.healths[entity.to_bits() as usize]).offer(&self.armor);
    }

    fn component_mut<'w>(&'w mut self, entity: BtEntity, request: &mut RequestMut<'w>) {
        request.offer(&mut self.healths[entity.to_bits() as usize]);
    }

    fn resource<'w>(&'w self, request: &mut Request<'w>) {
        request.offer(&self.weather);
    }

    fn resource_mut<'w>(&'w mut self, request: &mut RequestMut<'w>) {
        request.offer(&mut self.journal);
    }
}

fn on_structs() -> Outcome {
    let mut world = Plain::new();
    let mut agent = agent(BtEntity::from_bits(1)).with_entity(BtEntity::from_bits(0));
    agent.run_to_end(0.25, FRAMES, &mut world);
    (world.healths.map(|health| health.current), world.journal.0, agent.get_var(ORDER).unwrap())
}

fn on_hecs() -> Outcome {
    let (mut world, mut game) = (hecs::World::new(), Plain::new());
    let target = world.spawn((HEALTH,));
    let own = world.spawn((agent(target.into()), HEALTH, Armor(2.0)));
    (0..FRAMES).for_each(|_| hecs_0_11::tick_all(&mut world, 0.25, &mut game));
    let order = world.get::<&Agent>(own).unwrap().get_var(ORDER).unwrap();
    ([own, target].map(|one| world.get::<&Health>(one).unwrap().current), game.journal.0, order)
}

fn on_bevy() -> Outcome {
    let mut game = Game::new();
    game.app.insert_resource(Weather(6.0)).init_resource::<bt_bevy::Scheduling>();
    let (tree, target) = (game.tree(document().parse().unwrap()), game.spawn(HEALTH));
    let own = game.spawn((
        Behavior::new(tree).with_var(ORDER, order(target.to_bt())),
        HEALTH,
        Armor(2.0),
    ));
    game.frames(FRAMES);
    assert_eq!(game.errors(), [""; 0]);
    let healths = [own, target].map(|one| game.world().get::<Health>(one).unwrap().current);
    (healths, game.journal(), game.of(own).get_var(ORDER).unwrap())
}

#[test]
fn each_form_does_the_same_on_every_host() {
    let expected =
        ([12.0, 7.0], vec!["down to 9".into(), "rests at 0.75".into()], Some(Order::Hold));
    assert_eq!(on_structs(), expected);
    assert_eq!(on_hecs(), expected);
    assert_eq!(on_bevy(), expected);
}

#[test]
fn a_misspelt_typed_name_is_an_error_before_and_after_the_agent_starts() {
    const MISSPELT: Var<Order> = Var::new("ordre");
    let mut game = Game::new();
    let tree = game.tree(document().parse().unwrap());
    let own = game.spawn(Behavior::new(tree).with_var(MISSPELT, Order::Hold));
    assert_eq!(game.of(own).get_var(MISSPELT), Ok(Some(Order::Hold)));
    game.frames(1);
    assert_one_with(&game.errors(), &["did you mean `order`?"]);
    let mut behavior = game.world().get_mut::<Behavior>(own).unwrap();
    assert!(behavior.set_var(MISSPELT, Order::Hold).is_err());
    assert_eq!(behavior.get::<Value>("ordre"), None);
}

/// Remembers its own entity as Bevy knows it.
#[node_executor(action)]
fn recall(ctx: &mut Context, #[state] own: &mut Option<Entity>) -> Status {
    let own = *own.get_or_insert(ctx.entity().to_bevy());
    ctx.emit(own);
    Status::Running
}

#[test]
fn bevys_own_entity_in_a_state_is_remapped() {
    let mut world = World::new();
    let [old, new] = [(); 2].map(|()| world.spawn_empty().id());
    let tree = bt_nodes::library().load_str(r#"{ "root": { "type": "Recall" } }"#).unwrap();
    let (mut saved, mut loaded) = (Agent::new(&tree).with_entity(old.to_bt()), Agent::new(&tree));
    saved.tick(1.0, &mut ());
    let mut snapshot = saved.snapshot();
    snapshot.map_entities(|_| Some(new.to_bt()));
    assert_eq!(loaded.restore(&snapshot), []);
    loaded.tick(1.0, &mut ());
    assert_eq!(loaded.drain().next(), Some(new));
}
