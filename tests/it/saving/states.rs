//! What becomes of a game's own states and values.

use std::collections::HashMap;
use std::sync::Arc;

use bt_core::meta::{NodeKind, NodeMeta};
use bt_core::prelude::*;
use bt_core::{Change, NodeDefinition, NodeState, Snapshot};
use serde_json::{Value as Json, json};

use super::{through_json, through_postcard};
use crate::reload::{document, file, library, lines, load, started, tick};

/// Runs for ever with the state that it starts with, and emits a copy of it in each later tick.
struct Holds<S>(fn() -> S);

impl<S: NodeState> NodeExecutor for Holds<S> {
    type State = S;

    fn execute(&self, ctx: &mut Context, state: &mut S) -> NodeResult {
        if ctx.is_start() {
            *state = self.0();
        } else {
            ctx.emit(state.clone());
        }
        Ok(Status::Running)
    }
}

fn holding_in<S: NodeState>(root: Json, make: fn() -> S) -> Tree {
    let (mut library, meta) = (library(), NodeMeta::new("Holds", NodeKind::Action));
    library.registry_mut().replace(NodeDefinition::executor(meta, move |_| Some(Holds(make))));
    library.add("inner", file(&document(json!(["Sequence", "Yes", "Holds"]))));
    load(&mut library, root)
}

fn holding<S: NodeState>(make: fn() -> S) -> Tree {
    holding_in(json!(["Sequence", "Yes", "Holds"]), make)
}

/// The state in the next tick, unless the node starts again in it.
fn held<S: NodeState>(agent: &mut Agent) -> Option<S> {
    assert_eq!(tick(agent), "", "only the node itself may start again");
    agent.drain().next()
}

fn restored(tree: &Tree, snapshot: &Snapshot) -> (Agent, Vec<String>) {
    let mut agent = Agent::new(tree);
    let changes = agent.restore(&through_postcard(&through_json(snapshot)));
    (agent, lines(changes))
}

fn survivor<S: NodeState>(make: fn() -> S) -> S {
    let tree = holding(make);
    held(&mut restored(&tree, &started(&tree).snapshot()).0).unwrap()
}

#[test]
fn floats_survive_to_the_bit() {
    fn floats() -> (Vec<f64>, Vec<f32>) {
        let special =
            [-0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, -f64::NAN, 5e-324, f64::MAX];
        let dice = bt_core::Rng::new(1);
        let doubles = (0..5000).map(|_| f64::from_bits(dice.bits())).chain(special).collect();
        (doubles, (0..5000).map(|_| f32::from_bits(dice.bits() as u32)).collect())
    }
    let bits = |(doubles, singles): (Vec<f64>, Vec<f32>)| -> Vec<u64> {
        let singles = singles.into_iter().map(|single| single.to_bits().into());
        doubles.into_iter().map(f64::to_bits).chain(singles).collect()
    };
    assert!(bits(survivor(floats)) == bits(floats()));
}

#[node_data]
#[derive(Debug, PartialEq)]
enum Shape {
    #[default]
    Unit,
    Newtype(Option<Option<()>>),
    Tuple(i8, char),
    Named {
        wide: i128,
        inner: Vec<Shape>,
    },
}

#[node_data]
#[derive(Debug, PartialEq)]
#[serde(untagged)]
enum Loose {
    #[default]
    Nothing,
    Who(Entity),
    What(Shape),
}

#[test]
fn every_shape_of_serde_data_survives() {
    type All = (Shape, Vec<Loose>, HashMap<(u8, bool), u64>, std::ffi::CString, Value);
    fn all() -> All {
        let inner = vec![Shape::Unit, Shape::Newtype(Some(None)), Shape::Newtype(Some(Some(())))];
        let loose = vec![
            Loose::Nothing,
            Loose::Who(Entity::from_bits(3)),
            Loose::What(Shape::Tuple(-1, 'é')),
        ];
        let value = Value::from(json!({ "at": { "x": 1, "y": 0.1 }, "list": [null, "a", [], {}] }));
        (
            Shape::Named { wide: i128::MIN, inner },
            loose,
            [((1, true), u64::MAX)].into(),
            c"bytes".into(),
            value,
        )
    }
    assert_eq!(survivor(all), all());
}

#[test]
fn a_state_that_no_longer_fits_starts_its_node_again_and_is_reported() {
    let saved = started(&holding(|| "text".to_string())).snapshot();
    let (mut agent, changes) = restored(&holding(|| 7_u8), &saved);
    assert!(
        changes.len() == 1
            && changes[0].contains("Holds starts again: its saved state no longer fits"),
        "{changes:?}"
    );
    assert_eq!([held(&mut agent), held(&mut agent)], [None, Some(7_u8)]);
}

#[test]
fn a_state_may_gain_optional_fields_and_lose_any() {
    #[node_data]
    struct Before {
        dropped: Vec<u8>,
        kept: u8,
    }
    #[node_data]
    struct After {
        added: Option<u8>,
        kept: Option<f64>,
    }
    let saved = started(&holding(|| Before { dropped: vec![1], kept: 5 })).snapshot();
    let state: After = held(&mut restored(&holding(After::default), &saved).0).unwrap();
    assert_eq!((state.added, state.kept), (None, Some(5.0)));
}

/// Counts its ticks. A restore rejects a count above `limit`, and otherwise adds 100 to it.
#[node_executor(action, manual)]
struct CountsTicks {
    limit: u32,
}

/// The same, as a service.
#[node_executor(service, manual)]
struct CountsAsService {
    limit: u32,
}

fn check_count(count: &mut u32, limit: u32) -> NodeResult<()> {
    if *count > limit {
        return Err(NodeError::new("the count is too high"));
    }
    *count += 100;
    Ok(())
}

impl NodeExecutor for CountsTicks {
    type State = u32;

    fn execute(&self, ctx: &mut Context, count: &mut u32) -> NodeResult {
        *count += 1;
        ctx.emit(*count);
        Ok(Status::Running)
    }

    fn on_restore(&self, count: &mut u32) -> NodeResult<()> {
        check_count(count, self.limit)
    }
}

impl Service for CountsAsService {
    type State = u32;

    fn tick(&self, ctx: &mut Context, count: &mut u32) -> NodeResult<()> {
        *count += 1;
        ctx.emit(*count);
        Ok(())
    }

    fn on_restore(&self, count: &mut u32) -> NodeResult<()> {
        check_count(count, self.limit)
    }
}

fn counting_trees() -> [Tree; 2] {
    let mut library = library();
    library.registry_mut().add_plugin(&bt_core::plugin![CountsTicks, CountsAsService]).unwrap();
    let service =
        NodeSpec::new("CountsAsService").set("tickInterval", 0).child(NodeSpec::new("Idle"));
    [NodeSpec::new("CountsTicks"), service]
        .map(|root| library.load(Document::new(root.set("limit", 1))).unwrap())
}

fn next_count(agent: &mut Agent) -> u32 {
    agent.tick(0.1, &mut ());
    agent.drain().last().unwrap()
}

#[test]
fn on_restore_can_change_a_restored_state_and_is_not_called_for_a_clone() {
    for tree in counting_trees() {
        let mut agent = Agent::new(&tree);
        assert_eq!(next_count(&mut agent), 1);
        let (mut copy, changes) = restored(&tree, &agent.snapshot());
        assert!(changes.is_empty(), "{changes:?}");
        assert_eq!([&mut copy, &mut agent.clone(), &mut agent].map(next_count), [102, 2, 2]);
    }
}

#[test]
fn an_error_from_on_restore_starts_the_node_again_and_is_reported() {
    for tree in counting_trees() {
        let mut agent = Agent::new(&tree);
        assert_eq!([(); 2].map(|()| next_count(&mut agent)), [1, 2]);
        let changes = agent.restore(&agent.snapshot());
        assert!(matches!(&changes[..], [Change::NodeStartsAgain { .. }]), "{changes:?}");
        assert!(changes[0].to_string().contains("the count is too high"), "{changes:?}");
        assert_eq!(next_count(&mut agent), 1);
    }
}

type Task = (Value, Transient<u8>);

#[test]
fn a_node_that_holds_a_transient_starts_again_in_a_restore_and_a_copy_but_not_in_a_reload() {
    let bound = json!({ "type": "SubTree", "config": { "treeAssetId": "inner" }, "bindings": { "treeAssetId": "pick" } });
    for root in [json!(["Sequence", "Yes", ["UntilFail", "Holds"]]), bound] {
        let tree = || holding_in::<Task>(root.clone(), || (Value::NULL, Transient::new(1)));
        let mut agent = started(&tree());
        let (mut from_snapshot, changes) = restored(&tree(), &agent.snapshot());
        assert!(
            changes[0].ends_with("Holds starts again: its state held a `Transient`"),
            "{changes:?}"
        );
        assert_eq!(from_snapshot.state_hash(), agent.clone().state_hash());
        assert!(
            held::<Task>(&mut from_snapshot).is_none()
                && held::<Task>(&mut agent.clone()).is_none()
        );

        let hash = agent.state_hash();
        assert_eq!(agent.reload(&tree(), &mut ()), []);
        assert_eq!(agent.state_hash(), hash, "the transient is still held");
        assert!(held::<Task>(&mut agent).is_some());
    }
}

#[test]
fn an_empty_transient_starts_nothing_again_and_a_full_one_is_found_behind_an_object() {
    assert!(survivor::<Task>(Default::default).1.is_none());
    let agent = started(&holding::<Task>(|| (Arc::new(()).into(), Transient::new(1))));
    assert!(held::<Task>(&mut agent.clone()).is_none());
}

#[test]
fn a_games_object_is_reported_by_name_and_left_as_the_restoring_agent_has_it() {
    let tree = holding(|| Value::from(Arc::new("in a state")));
    let mut agent = started(&tree);
    agent.set("path", Arc::new(1_u8)).unwrap();
    agent.send("found", Arc::new(2_u8));
    let saved = through_json(&agent.snapshot());
    let names: Vec<_> = saved.unsaved().map(|unsaved| unsaved.name()).collect();
    assert_eq!(names[..2], ["path", "found"]);
    assert!(names[2].ends_with("Holds"));

    assert_eq!(restored(&tree, &saved).0.get::<Value>("path"), None);
    let changes = agent.restore(&saved);
    assert!(
        matches!(&changes[..], [Change::NodeStartsAgain { .. }, Change::VariableLost { name, .. }, Change::EventLost { .. }] if name == "path")
    );
    assert_eq!(agent.get::<Arc<u8>>("path").as_deref(), Some(&1));
}

#[test]
fn entities_are_remapped_wherever_they_are() {
    type Targets = (Entity, Option<Entity>, Value, u64);
    const fn entity(bits: u64) -> Entity {
        Entity::from_bits(bits)
    }
    let waiting = json!({ "type": "WaitForEvent", "config": { "event": "hit", "key": "by" } });
    let tree = holding_in::<Targets>(json!(["Parallel", "Holds", waiting]), || {
        (entity(1), Some(entity(9)), entity(2).into(), 1)
    });
    let mut agent = started(&tree).with_entity(entity(3));
    agent.set("squad", Value::from_iter([entity(1), entity(9)])).unwrap();
    agent.send("hit", entity(2));

    let mut saved = through_json(&agent.snapshot());
    saved.map_entities(|old| (old != entity(9)).then(|| entity(old.to_bits() + 100)));
    let (mut agent, _) = restored(&tree, &saved);
    assert_eq!(held(&mut agent), Some::<Targets>((entity(101), None, entity(102).into(), 1)));
    assert_eq!(format!("{:?}", agent.variables()), r#"{"by": Entity(102), "squad": [101,null]}"#);
    assert_eq!(agent.entity(), entity(103));

    saved.map_entities(|_| None);
    assert!(lines(agent.restore(&saved))[0].ends_with("entity that is not in an `Option`"));
    assert_eq!((held::<Targets>(&mut agent), agent.entity()), (None, entity(103)));
}

#[test]
fn the_hash_follows_a_maps_entries_and_not_their_order() {
    let hash = |make: fn() -> HashMap<u32, u32>| started(&holding(make)).state_hash();
    let squares = || (0..50).map(|key| (key, key * key)).collect();
    assert_eq!(hash(squares), hash(squares));
    assert_ne!(hash(|| [(1, 2), (3, 4)].into()), hash(|| [(1, 4), (3, 2)].into()));
}

#[test]
fn a_value_is_saved_unless_it_is_too_deep_to_read_back() {
    let mut agent = started(&holding(|| ()));
    let mut value = Value::from_iter::<[Value; 0]>([]);
    for depth in 1..200 {
        agent.set("deep", value.clone()).unwrap();
        let saved = through_json(&agent.snapshot());
        assert_eq!(saved.unsaved().count(), usize::from(depth > 129), "{depth}");
        value = Value::from_iter([value]);
    }
}
