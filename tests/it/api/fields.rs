//! Every type of field and every attribute, from a file to the node and to its metadata.

use std::collections::BTreeMap;
use std::sync::Arc;

use bt_core::meta::{FieldType, NodeKind};
use bt_core::prelude::*;
use bt_core::{Capture, LogLevel, Node, Serde, plugin};
use serde_json::{Value as Json, json};

use super::{agent, codes, faults, leaf, library, lines, load};

#[node_data]
#[derive(Copy, Debug, PartialEq)]
enum Gait {
    /// Slow and quiet.
    #[config(alias = "creep")]
    Sneak,
    #[default]
    FastWalk,
    #[config(name = "run!")]
    Run,
}

#[node_data]
#[derive(Debug, PartialEq)]
struct Stride {
    #[config(default)]
    gait: Gait,
    #[config(default = 0.5, min = 0)]
    step_length: f64,
}

/// Shows its config.
///
/// It has a field
/// of every type.
#[node_executor(action, manual, display_name = "Show all", category = "Tests")]
#[derive(Debug)]
#[expect(dead_code, reason = "the fields are read by Debug")]
struct Plain {
    /// How many.
    #[config(default = 2, min = 1, max = 9)]
    small_count: u8,
    #[config(default = -3)]
    signed: i64,
    #[config(default = 0.1)]
    single: f32,
    #[config(default = true)]
    flag: bool,
    #[config(default = "hi")]
    string: String,
    #[config(default)]
    text: Text,
    #[config(default = Gait::Run)]
    gait: Gait,
    #[config(default = Vec2::new(1.0, 2.0))]
    flat: Vec2,
    #[config(default)]
    deep: Vec3,
    entity: Option<Entity>,
    #[config(default = vec![1.0], max = 5)]
    list: Vec<f64>,
    #[config(default)]
    map: BTreeMap<String, bool>,
    #[config(default)]
    stride: Stride,
    #[config(default)]
    json: Value,
    #[config(default = (1, 2))]
    pair: Serde<(u8, u8)>,
    #[config(skip)]
    doubled: u8,
}

impl NodeExecutor for Plain {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        ctx.log(LogLevel::Info, format!("{self:?}"));
        Ok(Status::Success)
    }

    fn prepare(&mut self, _: &mut Loader) {
        self.doubled = self.small_count * 2;
    }
}

fn shown(mut agent: Agent) -> String {
    let mut host = Capture::new(());
    agent.tick(0.0, &mut host);
    [lines(&mut host), faults(&mut host)].concat().concat()
}

#[test]
fn a_field_that_is_left_out_has_its_default() {
    assert_eq!(
        shown(agent(plugin![Plain], json!({ "root": { "type": "Plain" } }))),
        "Plain { small_count: 2, signed: -3, single: 0.1, flag: true, string: \"hi\", text: \"\", \
         gait: Run, flat: Vec2 { x: 1.0, y: 2.0 }, deep: Vec3 { x: 0.0, y: 0.0, z: 0.0 }, \
         entity: None, list: [1.0], map: {}, stride: Stride { gait: FastWalk, step_length: 0.5 }, \
         json: null, pair: Serde((1, 2)), doubled: 4 }"
    );
}

#[test]
fn every_type_of_field_is_read_from_its_literal() {
    let config = json!({
        "smallCount": 3.0, "signed": -7, "single": 2.5, "flag": false, "string": "a", "text": "b",
        "gait": "creep", "flat": [3, 4], "deep": { "x": 1, "y": 2, "z": 3 }, "entity": 7,
        "list": [4, 5], "map": { "on": true }, "stride": { "gait": "run!" },
        "json": { "any": [null] }, "pair": [8, 9],
    });
    assert_eq!(
        shown(agent(plugin![Plain], json!({ "root": leaf("Plain", config) }))),
        "Plain { small_count: 3, signed: -7, single: 2.5, flag: false, string: \"a\", text: \"b\", \
         gait: Sneak, flat: Vec2 { x: 3.0, y: 4.0 }, deep: Vec3 { x: 1.0, y: 2.0, z: 3.0 }, \
         entity: Some(Entity(7)), list: [4.0, 5.0], map: {\"on\": true}, \
         stride: Stride { gait: Run, step_length: 0.5 }, json: {\"any\":[null]}, \
         pair: Serde((8, 9)), doubled: 6 }"
    );
}

#[test]
fn a_literal_that_does_not_fit_is_a_load_error() {
    let unfit = [
        ("smallCount", json!(10), "out-of-range"),
        ("smallCount", json!(1.5), "wrong-type"),
        ("signed", json!(1e30), "out-of-range"),
        ("single", json!(1e300), "out-of-range"),
        ("flag", json!(1), "wrong-type"),
        ("string", json!([1]), "wrong-type"),
        ("gait", json!("hop"), "unknown-option"),
        ("flat", json!([1, 2, 3]), "wrong-type"),
        ("entity", json!(-1), "wrong-type"),
        ("list", json!([1, 6]), "out-of-range"),
        ("map", json!({ "on": "yes" }), "wrong-type"),
        ("stride", json!({ "stepLength": -1 }), "out-of-range"),
        ("stride", json!({ "step": 1 }), "unknown-field"),
        ("pair", json!([1]), "wrong-type"),
        ("doubled", json!(1), "unknown-field"),
    ];
    for (field, literal, code) in unfit {
        let document = json!({ "root": leaf("Plain", json!({ field: literal })) });
        let problems = load(&mut library(plugin![Plain]), document).unwrap_err();
        assert_eq!(codes(&problems), [code], "{field}: {literal}");
    }
}

#[test]
fn the_metadata_says_what_the_attributes_and_doc_comments_do() {
    let definition = Plain::definition();
    let meta = definition.meta();
    assert_eq!((&*meta.name, meta.kind), ("Plain", NodeKind::Action));
    assert_eq!((&*meta.display_name, &*meta.category), ("Show all", "Tests"));
    assert_eq!(meta.description, "Shows its config.\n\nIt has a field of every type.");
    assert_eq!(
        serde_json::to_value(meta.field("smallCount")).unwrap(),
        json!({
            "name": "smallCount", "type": "integer", "description": "How many.",
            "default": 2, "min": 1.0, "max": 9.0,
        })
    );
    let FieldType::Options { options } = &meta.field("gait").unwrap().field_type else {
        panic!("an enum is a field with options");
    };
    let options: Vec<_> = options.iter().map(|one| (&*one.name, &*one.description)).collect();
    assert_eq!(options, [("sneak", "Slow and quiet."), ("fastWalk", ""), ("run!", "")]);
}

struct Sword(u32);

#[node_executor(action, manual)]
fn bound(
    ctx: &mut Context,
    #[config(default = 2, min = 1, max = 9, bind)] count: u32,
    #[config(default, bind)] gait: Gait,
    #[config(default, bind)] stride: &Stride,
    #[config(default, bind, multiple, max = 5)] numbers: &[f64],
    #[config(bind)] sword: Option<Arc<Sword>>,
) {
    let (length, sword) = (stride.step_length, sword.map(|sword| sword.0));
    ctx.log(LogLevel::Info, format!("{count} {gait:?} {length} {numbers:?} {sword:?}"));
}

/// What `Bound` shows with one field bound to the variable `it`, or to a list of names.
fn bound_shows(field: &str, to: Json, value: impl Into<Value>) -> String {
    let root = json!({ "type": "Bound", "bindings": { field: to } });
    let mut agent =
        agent(plugin![Bound], json!({ "blackboard": { "it": null, "one": 1 }, "root": root }));
    agent.set("it", value).unwrap();
    shown(agent)
}

#[test]
fn a_bound_field_has_its_variables_value() {
    let stride = Stride { gait: Gait::Run, step_length: 3.0 };
    assert_eq!(bound_shows("count", json!("it"), 5), "5 FastWalk 0.5 [] None");
    assert_eq!(bound_shows("gait", json!("it"), Gait::Sneak), "2 Sneak 0.5 [] None");
    assert_eq!(bound_shows("stride", json!("it"), stride), "2 FastWalk 3 [] None");
    assert_eq!(bound_shows("numbers", json!("it"), vec![4]), "2 FastWalk 0.5 [4.0] None");
    assert_eq!(bound_shows("sword", json!("it"), Arc::new(Sword(8))), "2 FastWalk 0.5 [] Some(8)");
}

#[test]
fn a_bound_number_is_clamped_and_rounded_down_and_null_falls_back() {
    for (value, count) in
        [(json!(4.9), '4'), (json!(-3), '1'), (json!(1e99), '9'), (json!(null), '2')]
    {
        assert!(bound_shows("count", json!("it"), &value).starts_with(count), "{value}");
    }
}

#[test]
fn a_list_of_names_binds_to_the_list_of_their_values() {
    assert_eq!(bound_shows("numbers", json!(["one", "it"]), 7), "2 FastWalk 0.5 [1.0, 5.0] None");
}

#[test]
fn a_bound_value_of_another_type_is_a_fault_that_names_field_and_variable() {
    assert_eq!(
        bound_shows("count", json!("it"), "far"),
        "`count`, bound to `it`, is a string (\"far\"), not a number"
    );
    assert!(bound_shows("gait", json!("it"), "hop").starts_with("`gait`, bound to `it`,"));
    assert!(bound_shows("sword", json!("it"), Arc::new(1)).starts_with("`sword`, bound to `it`,"));
}

#[node_executor(condition, manual)]
fn knows_its_binding(_: &Context, speed: &Bind<f64>) -> bool {
    speed.bound_to() == Some("pace") && speed.literal().is_none()
}

#[node_executor(action, manual)]
fn needs_speed(#[config(bind)] _speed: f64) {}

#[test]
fn a_field_without_a_default_needs_a_literal_or_a_binding() {
    let mut library = library(plugin![NeedsSpeed, KnowsItsBinding]);
    let problems = load(&mut library, json!({ "root": { "type": "NeedsSpeed" } })).unwrap_err();
    assert_eq!(codes(&problems), ["missing-field"]);

    for (kind, status) in [("NeedsSpeed", Status::Failure), ("KnowsItsBinding", Status::Success)] {
        let root = json!({ "type": kind, "bindings": { "speed": "pace" } });
        let mut host = Capture::new(());
        let tree = load(&mut library, json!({ "root": root })).unwrap();
        assert_eq!(Agent::new(&tree).tick(0.0, &mut host), status);
        assert!(host.faults.is_empty(), "an unset variable is no fault");
    }
}

#[node_data]
struct Transfer {
    from: Key<f64>,
    #[config(default = "sum")]
    to: Out<f64>,
}

#[node_executor(action, manual)]
fn add_all(ctx: &mut Context, transfers: &[Transfer]) -> NodeResult<()> {
    for Transfer { from, to } in transfers {
        let sum = ctx.get(*from)?.unwrap_or(0.0) + ctx.get(*to)?.unwrap_or(0.0);
        ctx.set(*to, sum)?;
    }
    Ok(())
}

#[test]
fn keys_and_outs_nest_in_lists_and_structs() {
    let transfers = json!([{ "from": "a" }, { "from": "b" }, { "from": "sum", "to": "b" }]);
    let root = leaf("AddAll", json!({ "transfers": transfers }));
    let mut agent =
        agent(plugin![AddAll], json!({ "blackboard": { "a": 1, "b": 2 }, "root": root }));
    agent.tick(0.0, &mut ());
    assert_eq!((agent.get("sum"), agent.get("b")), (Some(3), Some(5)));
}

#[node_executor(action, manual, name = "Shout", alias = "Yell")]
fn renamed(
    ctx: &mut Context,
    #[config(name = "words", alias = "text")] r#type: &str,
    #[config(default = 1, deprecated = "every shout is loud")] _volume: f64,
) {
    ctx.log(LogLevel::Info, r#type);
}

#[node_executor(action, manual, deprecated = "use Shout")]
fn whisper() {}

#[test]
fn former_names_of_a_node_and_a_field_still_load() {
    let agent = agent(plugin![Renamed], json!({ "root": leaf("Yell", json!({ "text": "hey" })) }));
    assert_eq!(agent.tree().root().unwrap().meta().name, "Shout");
    assert_eq!(shown(agent), "hey");
}

#[test]
fn a_deprecated_node_or_field_warns_with_its_advice_only_where_it_is_used() {
    let advice = |root: Json| -> Vec<String> {
        let tree = load(&mut library(plugin![Renamed, Whisper]), json!({ "root": root })).unwrap();
        tree.warnings().iter().map(|warning| warning.help().unwrap().into()).collect()
    };
    assert_eq!(advice(leaf("Whisper", json!({}))), ["use Shout"]);
    assert_eq!(advice(leaf("Shout", json!({ "words": "", "volume": 2 }))), ["every shout is loud"]);
    assert!(advice(leaf("Shout", json!({ "words": "" }))).is_empty());
}
