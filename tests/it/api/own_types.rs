//! Times, arrays, tuples, maps, enums with data and glam's types.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use bt_core::testing::NodeTest;
use bt_core::{FromValue, Node, export, plugin};

use super::*;

#[node_data]
#[derive(Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Weapon {
    Sword,
    LongBow,
}

#[node_data]
#[derive(Debug, PartialEq)]
enum Order {
    /// Stay here.
    #[config(alias = "rest")]
    Idle,
    Attack(Entity),
    Give(Weapon, u8),
    GoTo {
        place: glam::Vec2,
        #[config(default = 0.5, max = 9)]
        give_up_after: Duration,
    },
    Guard(Option<Entity>),
}

const RELOAD: Duration = Duration::from_millis(1500);

#[node_data]
#[derive(Debug, PartialEq)]
struct Kit {
    #[config(default = RELOAD, min = 0)]
    reload: Duration,
    #[config(default = [1, 2], max = 5)]
    range: [u8; 2],
    #[config(default = (Weapon::Sword, Duration::from_secs(2)))]
    first: (Weapon, Duration),
    #[config(default)]
    weights: HashMap<Weapon, f32>,
    #[config(default = glam::Vec3::Y)]
    up: glam::Vec3,
    #[config(default)]
    turn: glam::Quat,
    #[config(default = Order::GoTo { place: glam::Vec2::X, give_up_after: Duration::from_secs(3) })]
    order: Order,
}

#[node_executor(action, manual)]
fn equip(ctx: &mut Context, #[config(default, bind)] kit: Kit) {
    ctx.emit(kit);
}

fn load_kit(kit: Json) -> Result<Kit, Diagnostics> {
    let document = json!({ "root": leaf("Equip", json!({ "kit": kit })) });
    let mut agent = Agent::new(&load(&mut library(plugin![Equip]), document)?);
    agent.tick(1.0, &mut ());
    Ok(agent.drain().next().unwrap())
}

#[test]
fn defaults_are_written_as_files_write_them() {
    let expected = json!({
        "reload": 1.5, "range": [1, 2], "first": ["sword", 2], "weights": {},
        "up": { "x": 0, "y": 1, "z": 0 }, "turn": { "x": 0, "y": 0, "z": 0, "w": 1 },
        "order": { "goTo": { "place": { "x": 1, "y": 0 }, "giveUpAfter": 3 } },
    });
    assert_eq!(Equip::definition().meta().fields[0].default.as_ref(), Some(&expected));
    assert_eq!(Value::from(Kit::default()).to_serde(), expected);
    assert_eq!(load_kit(json!({})).unwrap(), Kit::default());
}

#[test]
fn each_type_is_read_from_a_file_and_from_a_variable() {
    let kit = load_kit(json!({
        "reload": 0.25, "range": [0, 5], "first": ["Long Bow", 0], "weights": { "long_bow": 0.1 },
        "up": [0, 0, 2], "turn": { "x": 1, "y": 0, "z": 0, "w": 0 }, "order": { "Give": ["sword", 3] },
    }));
    let expected = Kit {
        reload: Duration::from_millis(250),
        range: [0, 5],
        first: (Weapon::LongBow, Duration::ZERO),
        weights: [(Weapon::LongBow, 0.1)].into(),
        up: glam::Vec3::Z * 2.0,
        turn: glam::Quat::from_xyzw(1.0, 0.0, 0.0, 0.0),
        order: Order::Give(Weapon::Sword, 3),
    };
    assert_eq!(kit.unwrap(), expected);

    let root = json!({ "type": "Equip", "bindings": { "kit": "kit" } });
    let mut agent = agent(plugin![Equip], json!({ "root": root }));
    agent.set("kit", expected.clone()).unwrap();
    agent.tick(1.0, &mut ());
    assert_eq!(agent.drain().next(), Some(expected));
}

fn orders() -> [(Json, Order); 5] {
    let (place, give_up_after) = (glam::Vec2::new(1.0, 2.0), Duration::from_millis(500));
    [
        (json!("rest"), Order::Idle),
        (json!({ "attack": 7 }), Order::Attack(Entity::from_bits(7))),
        (json!({ "give": ["longBow", 1] }), Order::Give(Weapon::LongBow, 1)),
        (json!({ "goTo": { "place": [1, 2] } }), Order::GoTo { place, give_up_after }),
        (json!({ "guard": null }), Order::Guard(None)),
    ]
}

#[test]
fn every_kind_of_variant_is_the_same_in_a_file_and_a_variable() {
    for (written, order) in orders() {
        assert_eq!(load_kit(json!({ "order": written })).unwrap().order, order);
        assert_eq!(Value::from(written).to().as_ref(), Some(&order));
        assert_eq!(Value::from(order.clone()).to(), Some(order));
    }
}

fn mistakes() -> [(Json, &'static str); 11] {
    [
        (json!({ "reload": -1 }), "must be at least 0"),
        (json!({ "range": [1] }), "a list of length 2, not 1"),
        (json!({ "range": [1, 6] }), "from 0 to 5"),
        (json!({ "order": "idel" }), "did you mean `idle`"),
        (json!({ "order": "attack" }), r#"write { "attack": … }"#),
        (json!({ "order": { "idle": 1 } }), "has no data"),
        (json!({ "order": { "attack": 1, "guard": 2 } }), "an object of one variant"),
        (json!({ "order": { "goTo": { "place": [0, 0], "giveUpAfter": 10 } } }), "from 0 to 9"),
        // Only the game's own code knows these.
        (json!({ "first": ["sword", -1] }), "holds a time"),
        (json!({ "weights": { "swrod": 1 } }), "did you mean `sword`"),
        (json!({ "weights": { "sword": 1, "Sword": 2 } }), "are the same key"),
    ]
}

#[test]
fn a_mistake_in_a_file_is_one_error() {
    for (kit, message) in mistakes() {
        let problems = load_kit(kit).unwrap_err();
        assert!(
            codes(&problems).len() == 1 && problems.to_string().contains(message),
            "{problems}"
        );
    }
}

#[test]
fn a_manifest_and_a_schema_describe_them() {
    let definition = Equip::definition();
    let text = export::manifest([definition.meta()]).to_string();
    let (source, mut problems) =
        (bt_core::diagnostic::Source::new("manifest", text), Diagnostics::new());
    let read = export::read_manifest(&source, &Default::default(), &mut problems);
    assert_eq!((&read[0], codes(&problems)), (definition.meta(), vec![]));

    let page = export::markdown([definition.meta()]);
    let row =
        "`idle`, `attack` with entity, `give` with list of (`sword`, `longBow`; whole number)";
    assert!(page.contains(row) && page.contains("`kit.order.goTo.giveUpAfter`"), "{page}");

    let schema: Json =
        serde_json::from_str(&export::json_schema([definition.meta()]).to_string()).unwrap();
    let kit = find_member(&schema, "weights").unwrap();
    assert_eq!(
        (&kit["range"]["items"][1]["maximum"], &kit["range"]["maxItems"]),
        (&json!(5), &json!(2))
    );
    let [names, with_data] = &kit["order"]["anyOf"].as_array().unwrap()[..] else {
        panic!("{kit}")
    };
    assert_eq!(names["enum"], json!(["idle", "rest"]));
    assert_eq!(with_data["properties"]["goTo"]["required"], json!(["place"]));
}

/// Returns the first object that has this key.
fn find_member<'j>(json: &'j Json, key: &str) -> Option<&'j Json> {
    let own = json.get(key).filter(|member| member.get("type").is_some()).map(|_| json);
    let members = json.as_object().into_iter().flat_map(|object| object.values());
    own.or_else(|| {
        members.chain(json.as_array().into_iter().flatten()).find_map(|one| find_member(one, key))
    })
}

#[test]
fn values_convert_both_ways_and_refuse_another_shape() {
    fn round_trip<T: FromValue + Into<Value> + Clone + PartialEq + std::fmt::Debug>(value: T) {
        assert_eq!(value.clone().into().to(), Some(value));
        assert_eq!(Value::from(vec![true; 9]).to::<T>(), None);
    }
    round_trip(Duration::from_millis(100));
    round_trip(([1_u8, 2], "a".to_owned(), (true,)));
    round_trip(BTreeMap::from([("x".to_owned(), 1.0), ("y".to_owned(), 2.0)]));
    round_trip((glam::Vec3A::splat(0.1), glam::DVec2::X, glam::DVec3::Y, glam::Vec4::W));
    round_trip(glam::DQuat::from_rotation_z(1.0));
    assert_eq!(Value::from(glam::Vec2::ONE).to(), Some(Vec2::new(1.0, 1.0)));
    assert_eq!(Value::from(Vec2::new(1e300, 0.0)).to(), Some(glam::Vec2::new(f32::MAX, 0.0)));
    assert_eq!(
        [-1.0, 1e300].map(|time| Value::from(time).to()),
        [Duration::ZERO, Duration::MAX].map(Some)
    );
}

#[node_data]
struct Memory {
    order: Order,
    /// The engine's own type, however it is held.
    seen: Vec<(Option<hecs::Entity>, u64)>,
}

/// Takes an order at its start, and tells of it and of the current one in each tick.
#[node_executor(action, manual)]
fn obey(
    ctx: &mut Context,
    #[config(default = "order")] key: Out<Order>,
    #[state] memory: &mut Memory,
) -> NodeResult {
    let current = ctx.get(key)?;
    if let Some(Order::Attack(target)) = current.clone().filter(|_| ctx.is_start()) {
        let seen = vec![(target.try_into().ok(), target.to_bits())];
        *memory = Memory { order: Order::Attack(target), seen };
    }
    ctx.emit((current, memory.clone()));
    Ok(Status::Running)
}

#[test]
fn entities_in_variants_and_of_the_engine_are_remapped_and_cleared() {
    let mut world = hecs::World::new();
    let engine = [(); 2].map(|()| world.spawn(()));
    let [old, new] = engine.map(Entity::from);
    let mut test = NodeTest::new::<Obey>("{}").with_variable("order", Order::Attack(old));
    test.host.insert(old, ()).insert(new, ());
    let tick = |test: &mut NodeTest| {
        test.tick(1.0).unwrap();
        test.agent.drain::<(Option<Order>, Memory)>().next().unwrap()
    };
    tick(&mut test);

    let mut snapshot = test.agent.snapshot();
    snapshot.map_entities(|entity| Some(if entity == old { new } else { entity }));
    assert_eq!(test.agent.restore(&snapshot), []);
    let (current, memory) = tick(&mut test);
    assert_eq!([current.unwrap(), memory.order], [Order::Attack(new), Order::Attack(new)]);
    assert_eq!(memory.seen, [(Some(engine[1]), old.to_bits())]);

    test.host.despawn(new);
    assert_eq!(tick(&mut test).0, None);
    assert_eq!(test.agent.get::<Value>("order").unwrap().to_serde(), json!({ "attack": null }));
    test.agent.set("order", Order::Guard(Some(new))).unwrap();
    assert_eq!(tick(&mut test).0, Some(Order::Guard(None)));
}

#[test]
fn a_variable_that_has_no_room_for_data_is_a_load_error() {
    let load_with = |blackboard| {
        load(
            &mut library(plugin![Obey]),
            json!({ "blackboard": blackboard, "root": { "type": "Obey" } }),
        )
    };
    assert_eq!(codes(&load_with(json!({ "order": "idle" })).unwrap_err()), ["wrong-variable-type"]);
    let tree = load_with(json!([{ "name": "order", "type": "any", "default": "idle" }])).unwrap();
    assert_eq!(Agent::new(&tree).get("order"), Some(Order::Idle));
}

#[node_data]
enum Plan {
    Done,
    Steps(Vec<Plan>),
}

#[node_data]
enum Chain {
    End,
    Link(Box<Self>),
}

#[node_data]
enum Outer {
    Inside(Inner),
    Waiting { since_tick: u128, handle: Transient<fn()> },
}

#[node_data]
struct Inner {
    rest: Vec<Outer>,
}

#[node_data]
enum Loud {
    Says(String),
}

impl Drop for Loud {
    fn drop(&mut self) {}
}

#[node_data]
enum Partial {
    Here(u8),
    #[cfg(any())]
    Gone(u8),
}

#[test]
fn an_enum_that_can_be_no_field_is_still_a_state_with_the_names_that_saves_have() {
    let waiting = Outer::Waiting { since_tick: 1, handle: Transient::default() };
    let states = json!([
        Chain::default(),
        Plan::default(),
        waiting,
        Outer::default(),
        Loud::default(),
        Partial::default()
    ]);
    let waiting = json!({ "waiting": { "since_tick": 1, "handle": false } });
    assert_eq!(
        states,
        json!(["end", "done", waiting, { "inside": { "rest": [] } }, { "says": "" }, { "here": 0 }])
    );
}
