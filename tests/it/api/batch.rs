//! A `NumberBatch` does what `get` and `set` do.

use bt_core::document::Declaration;
use bt_core::prelude::*;
use bt_core::trace::Recorder;
use bt_core::{Capture, NumberBatch, ValueType, plugin};
use serde_json::{Value as Json, json};

use super::{agent, faults, leaf, library, load, parent};

/// A host that says which way the nodes take.
struct Batched(bool);

impl Host for Batched {
    fn resource<'w>(&'w self, request: &mut Request<'w>) {
        request.offer(&self.0);
    }
}

/// Sets `to` to `from` times `factor`, and then sleeps. A missing number counts as 1.
#[node_executor(action, manual)]
fn scale(ctx: &mut Context, from: Key<f64>, to: Out<f64>, factor: f64) -> NodeResult {
    let scaled = |number: f64| if number.is_nan() { factor } else { number * factor };
    if ctx.resource::<bool>().is_some_and(|is_batched| *is_batched) {
        let mut batch = NumberBatch::new();
        let (from, to) = (batch.add_key(from), batch.add_out(to));
        batch.read(ctx);
        let read = batch.number(from).get();
        assert!(read.is_finite() || read.to_bits() == f64::NAN.to_bits());
        batch.number(to).set(scaled(batch.number(from).get()));
        batch.write(ctx)?;
    } else {
        let new = scaled(ctx.get(from).ok().flatten().unwrap_or(f64::NAN));
        if ctx.get(to).ok().flatten() != Some(new) {
            ctx.set(to, new)?;
        }
    }
    ctx.sleep();
    Ok(Status::Running)
}

/// Runs a tree for some frames, and returns all that can be seen of it.
fn outcome(document: &Json, is_traced: bool, is_batched: bool) -> String {
    let globals = Globals::new([Declaration::new("global", ValueType::Number).with_default(5)]);
    let (mut library, globals) = (library(plugin![Scale]), globals.unwrap());
    let Ok(tree) = load(library.set_globals(globals.clone()), document.clone()) else {
        return String::new();
    };
    let (mut agent, mut manager) = (Agent::new(&tree), Manager::new());
    if is_traced {
        agent.set_tracer(Recorder::new(8));
    }
    let (id, mut host) = (manager.add(agent), Capture::new(Batched(is_batched)));
    let mut frame = |_| {
        manager.tick(0.5, &mut host);
        let agent = manager.get(id).unwrap();
        let trace = agent.tracer::<Recorder>().map(Recorder::recorded);
        let seen = (agent.status(), agent.is_asleep(), agent.variables(), faults(&mut host));
        format!("{seen:?} {:?} {trace:?}\n", globals.get::<f64>("global"))
    };
    (0..3).map(&mut frame).collect()
}

#[test]
fn a_batch_agrees_with_get_and_set_for_every_kind_of_variable() {
    let blackboard = json!([
        { "name": "small", "type": "number", "default": 2 },
        { "name": "huge", "type": "number", "default": 1e308 },
        { "name": "low", "type": "number", "default": -1e308 },
        { "name": "unset", "type": "number" },
        { "name": "text", "type": "any", "default": "a" },
        { "name": "fixed", "type": "number", "default": 3, "readonly": true },
    ]);
    let names = ["small", "huge", "low", "unset", "text", "fixed", "global", "undeclared"];
    let mut outcomes = std::collections::BTreeSet::new();
    for (from, to) in names.iter().flat_map(|from| names.map(|to| (from, to))) {
        for (factor, is_traced) in [(1, false), (3, false), (3, true)] {
            let node = leaf("Scale", json!({ "from": from, "to": to, "factor": factor }));
            let document = json!({ "blackboard": blackboard, "root": parent("Sequence", [node]) });
            let expected = outcome(&document, is_traced, false);
            assert_eq!(outcome(&document, is_traced, true), expected, "{from} to {to}");
            outcomes.insert(expected);
        }
    }
    assert!(outcomes.len() > 60, "only {} trees differ", outcomes.len());
}

/// Changes the copy of a variable that it may only read.
#[node_executor(action, manual)]
fn tamper(ctx: &mut Context, variable: Key<f64>) -> NodeResult<()> {
    let mut batch = NumberBatch::new();
    let index = batch.add_key(variable);
    batch.read(ctx);
    assert!(!batch.has_changed());
    batch.number(index).set(9.0);
    assert!(batch.has_changed());
    batch.write(ctx)
}

#[test]
fn changing_the_copy_of_a_key_is_a_fault() {
    let root = leaf("Tamper", json!({ "variable": "hp" }));
    let mut agent = agent(plugin![Tamper], json!({ "blackboard": { "hp": 4 }, "root": root }));
    let mut host = Capture::new(());
    assert_eq!((agent.tick(0.1, &mut host), agent.get("hp")), (Status::Failure, Some(4)));
    assert_eq!(
        faults(&mut host),
        ["the variable `hp` changed, but this node has no field that writes it"]
    );
}

/// Makes one variable infinite, and negates another.
#[node_executor(action, manual)]
fn spoil(ctx: &mut Context, spoiled: Out<f64>, negated: Out<f64>) -> NodeResult<()> {
    let mut batch = NumberBatch::new();
    let (spoiled, negated) = (batch.add_out(spoiled), batch.add_out(negated));
    batch.read(ctx);
    batch.number(spoiled).set(f64::INFINITY);
    batch.number(negated).update(|number| -number);
    batch.write(ctx)
}

#[test]
fn a_refused_number_keeps_no_other_from_being_written_even_a_negative_zero() {
    let root = leaf("Spoil", json!({ "spoiled": "a", "negated": "b" }));
    let document = json!({ "blackboard": { "a": 1, "b": 0 }, "root": root });
    let (mut agent, mut host) = (agent(plugin![Spoil], document), Capture::new(()));
    assert_eq!((agent.tick(0.1, &mut host), agent.get("a")), (Status::Failure, Some(1)));
    assert_eq!(agent.get("b").map(f64::to_bits), Some((-0.0_f64).to_bits()));
    assert_eq!(faults(&mut host).len(), 1);
}
