//! What a debugger asks of an agent: readings, forced results and private variables.

use std::io::{BufReader, Read};

use bt_core::prelude::*;
use bt_core::trace::{Entry, Profiler, Recorder, Trace, TraceReader};
use serde_json::{Value as Json, json};

fn agent(root: Json, blackboard: Json) -> Agent {
    let mut library = Library::new(bt_nodes::registry());
    let inner = r#"{ "blackboard": { "left": 3 }, "root": { "type": "Wait", "bindings": { "duration": "left" } } }"#;
    library.add(
        "inner",
        bt_core::document::TreeFile::read(
            &bt_core::diagnostic::Source::new("inner", inner),
            &Default::default(),
        ),
    );
    Agent::new(
        &library.load_str(&json!({ "blackboard": blackboard, "root": root }).to_string()).unwrap(),
    )
}

fn readings(agent: &mut Agent) -> Vec<(String, Option<bool>, Option<f64>)> {
    let all =
        agent.readings().into_iter().filter(|one| one.holds.is_some() || one.time_left.is_some());
    all.map(|one| (one.node().meta().name.clone(), one.holds, one.time_left)).collect()
}

fn last_active(agent: &Agent) -> Option<&str> {
    agent.active_nodes().last()?.name()
}

#[test]
fn readings_give_answers_and_timers_and_change_nothing() {
    let mut agent = agent(
        json!({ "type": "Sequence", "children": [
            { "type": "Check", "config": { "expr": "hp > 5" } },
            { "type": "RandomProbability", "config": { "probability": 1 } },
            { "type": "Cooldown", "config": { "cooldownTime": 8 }, "children": [{ "type": "Succeed" }] },
            { "type": "Timeout", "config": { "timeout": 5 }, "children": [
                { "type": "SubTree", "bindings": { "treeAssetId": "plan" } }] },
            { "type": "Wait" },
            { "type": "Check", "config": { "expr": "odd * 2 > 0" } },
        ] }),
        json!({ "hp": 9, "plan": "inner" }),
    );
    agent.run_to_end(1.0, 2, &mut ());
    agent.set("hp", 0).unwrap();
    agent.set("odd", "text").unwrap();
    let before = agent.state_hash();
    let expected = [
        ("Check", Some(false), None),
        ("Cooldown", None, Some(7.0)),
        ("Timeout", None, Some(4.0)),
        ("Wait", None, Some(2.0)),
    ];
    assert_eq!(
        readings(&mut agent),
        expected.map(|(name, holds, left)| (name.into(), holds, left))
    );
    assert_eq!(agent.state_hash(), before);
}

#[test]
fn a_reading_sees_a_global_that_changed_since_the_last_tick() {
    let mut library = Library::new(bt_nodes::registry());
    let alarm = bt_core::document::Declaration::new("alarm", bt_core::ValueType::Boolean);
    library.set_globals(Globals::new([alarm.with_default(false)]).unwrap());
    let tree =
        library.load_str(r#"{ "root": { "type": "Check", "config": { "expr": "alarm" } } }"#);
    let mut agent = Agent::new(&tree.unwrap());
    library.globals().set("alarm", true).unwrap();
    assert_eq!(agent.readings()[0].holds, Some(true));
}

#[test]
fn observers_see_a_forced_answer_and_a_sleeping_agent_wakes_for_it() {
    let test = json!({ "type": "Inverter", "abortType": "both", "children": [{ "type": "Check", "config": { "expr": "hp > 5" } }] });
    let agent = agent(
        json!({ "type": "Selector", "children": [
            { "type": "Sequence", "children": [test, { "type": "Idle", "name": "Flee" }] },
            { "type": "Idle", "name": "Fight" },
        ] }),
        json!({ "hp": 9 }),
    );
    let (tree, mut manager) = (agent.tree().clone(), Manager::new());
    let id = manager.add(agent);
    let check = tree.nodes().find(|node| node.meta().name == "Check");
    for (forced, hp, runs) in [
        (None, 9, "Fight"),
        (Some(false), 9, "Flee"),
        (Some(false), 8, "Flee"),
        (Some(true), 1, "Fight"),
        (None, 1, "Flee"),
        (None, 9, "Fight"),
    ] {
        manager.get_mut(id).unwrap().update(|agent| {
            agent.set("hp", hp).unwrap();
            agent.force_results(check.zip(forced));
        });
        (0..3).for_each(|_| manager.tick(1.0, &mut ()));
        manager.get_mut(id).unwrap().update(|agent| {
            assert_eq!(
                (last_active(agent), agent.has_tracer()),
                (Some(runs), false),
                "{forced:?} {hp}"
            );
        });
    }
}

#[test]
fn each_use_of_a_subtree_has_its_own_variables_in_a_trace_and_to_write() {
    let fixed = json!({ "type": "SubTree", "config": { "treeAssetId": "inner", "shareBlackboard": false } });
    let bound = json!({ "type": "SubTree", "config": { "shareBlackboard": false }, "bindings": { "treeAssetId": "plan" } });
    let mut agent = agent(
        json!({ "type": "Parallel", "children": [fixed, fixed, bound] }),
        json!({ "plan": "inner" }),
    );
    agent.set_tracer(Recorder::new(1));
    agent.tick(1.0, &mut ());
    let tree = agent.tree().clone();
    let scopes: Vec<_> = tree.nodes().filter_map(|node| node.scope()).collect();
    agent.set_private(scopes[1], "left", 20).unwrap();
    agent.set_private(scopes[2], "left", 30).unwrap();
    for scope in &scopes {
        assert!(
            agent.set_private(scope, "left", "much").is_err()
                && agent.set_private(scope, "plan", 1).is_err()
        );
    }
    agent.tick(1.0, &mut ());
    let left = readings(&mut agent).into_iter().filter_map(|(.., left)| left);
    assert_eq!(Vec::from_iter(left), [2.0, 19.0, 29.0]);

    let followed = agent.tracer::<Recorder>().unwrap().now();
    assert_eq!(
        Vec::from_iter(scopes.iter().map(|scope| &followed.private[*scope]["left"])),
        [3, 20, 30]
    );
    agent.set_tracer(Recorder::new(1));
    assert_eq!(agent.tracer::<Recorder>().unwrap().now().private, followed.private);
}

#[test]
fn a_further_tracer_leaves_the_agents_own_undisturbed() {
    let mut agent = agent(json!({ "type": "Idle" }), json!({}));
    agent.set_tracer(Recorder::new(9));
    let (_, profiler) = agent.tick_traced(1.0, &mut (), Profiler::new());
    assert_eq!(profiler.costs().map(|(_, cost)| cost.starts).sum::<u64>(), 1);
    let trace = agent.tracer::<Recorder>().unwrap().to_trace();
    assert!(matches!(trace.ticks[0].entries[..], [Entry::Start { .. }]) && trace.ticks.len() == 1);
}

#[test]
fn a_reader_gives_ticks_before_the_file_ends_and_takes_other_encodings() {
    let text = include_str!("../traces/v1.trace.jsonl");
    let trace = Trace::read("t", text.as_bytes()).unwrap();
    let endless = BufReader::new(text.as_bytes().chain(std::io::repeat(b'\n')));
    let ticks = TraceReader::new("t", endless).unwrap().take(trace.ticks.len());
    assert_eq!(ticks.map(Result::unwrap).collect::<Vec<_>>(), Vec::from(trace.ticks.clone()));

    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let wide: Vec<_> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [marked.as_bytes(), &wide] {
        assert_eq!(Trace::read("t", bytes).unwrap(), trace);
    }
}
