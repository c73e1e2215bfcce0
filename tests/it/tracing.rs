//! The recorder, trace files and the profiler. The property tests hold tracing to changing no result.

use std::path::{Path, PathBuf};

use bt_core::prelude::*;
use bt_core::trace::{Entry, Profiler, Recorder, Trace, Tracer};
use bt_nodes::scenario::{Player, Scenario};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("traces").join(name)
}

fn played(tracer: impl Tracer) -> Player {
    let scenario = Scenario::load_file(fixture("sentry.scenario.json")).unwrap();
    let mut player = scenario.start(Library::new(bt_nodes::registry())).unwrap();
    player.agent_mut().set_tracer(tracer);
    scenario.check(&mut player).unwrap();
    player
}

fn recorded(ticks: usize) -> Trace {
    played(Recorder::new(ticks)).agent().tracer::<Recorder>().unwrap().to_trace()
}

fn written(trace: &Trace) -> Vec<u8> {
    let mut bytes = Vec::new();
    trace.write(&mut bytes).unwrap();
    bytes
}

fn halts(trace: &Trace) -> Vec<String> {
    let label = |id| trace.node(id).unwrap().label();
    let entries = trace
        .ticks
        .iter()
        .flat_map(|tick| tick.entries.iter().map(move |entry| (tick.tick, entry)));
    let halts = entries.filter_map(|(tick, entry)| match entry {
        Entry::Halt { node, cause, by, .. } => {
            Some(format!("{tick} {} {cause} {}", label(*node), by.map(label).unwrap_or_default()))
        }
        _ => None,
    });
    halts.collect()
}

const HALTS: [&str; 2] =
    [r#"4 Attack observer BlackboardCompare "Sees""#, "8 Patrol parent Timeout"];

#[test]
fn a_halt_carries_its_tick_and_its_cause() {
    assert_eq!(halts(&recorded(100)), HALTS);
}

#[test]
fn a_recorder_keeps_the_last_ticks_and_how_things_stood_before_them() {
    let (all, last) = (recorded(100), recorded(3));
    assert_eq!(last.ticks.iter().map(|tick| tick.tick).collect::<Vec<_>>(), [6, 7, 8]);
    assert_eq!(last.start, all.moment_after(5));
    let running: Vec<_> =
        last.start.running.iter().map(|id| last.node(*id).unwrap().label()).collect();
    assert_eq!(running, ["Selector", "Timeout", "Patrol"]);
    assert_eq!(last.start.variables["seen"], false);
}

#[test]
fn tracing_can_begin_and_end_in_a_running_crowd() {
    let tree = Library::new(bt_nodes::registry())
        .load(Document::new(NodeSpec::new("Root").child(NodeSpec::new("Idle"))))
        .unwrap();
    let mut manager = Manager::new();
    let id = manager.add(Agent::new(&tree));
    manager.tick(1.0, &mut ());
    manager.get_mut(id).unwrap().update(|agent| agent.set_tracer(Recorder::new(9)));
    manager.get_mut(id).unwrap().stop(&mut ());

    let trace = manager.get(id).unwrap().tracer::<Recorder>().unwrap().to_trace();
    assert_eq!(trace.start.running.len(), 2);
    assert_eq!(halts(&trace), ["1 Idle host ", "1 Root host "]);
    assert!(manager.get_mut(id).unwrap().update(Agent::take_tracer).is_some());
    assert!(manager.get(id).unwrap().tracer::<Recorder>().is_none());
}

#[test]
fn a_recorder_forgets_the_trees_that_no_kept_tick_ran() {
    let mut library = Library::new(bt_nodes::registry());
    let mut version = |seconds: i32| {
        library.load(Document::new(NodeSpec::new("Wait").set("duration", seconds))).unwrap()
    };
    let mut agent = Agent::new(&version(0));
    agent.set_tracer(Recorder::new(2));
    for seconds in 1..50 {
        agent.reload(&version(seconds), &mut ());
        agent.tick(0.1, &mut ());
    }
    let trace = agent.tracer::<Recorder>().unwrap().recorded();
    assert!(trace.trees.len() <= 4, "{}", trace.trees.len());
    assert!(
        (0..=2)
            .flat_map(|ticks| trace.moment_after(ticks).running)
            .all(|id| trace.node(id).is_some())
    );
}

#[test]
fn a_trace_file_carries_its_tree_and_reads_back_whole() {
    let trace = recorded(100);
    assert_eq!(Trace::read("t", &written(&trace)).unwrap(), trace);
    let text = std::fs::read_to_string(fixture("sentry.bt.json")).unwrap();
    assert_eq!(trace.trees[&0].files.values().collect::<Vec<_>>(), [&text]);
}

#[test]
fn a_trace_cut_off_anywhere_after_its_header_opens_with_its_whole_ticks() {
    let (trace, bytes) = (recorded(100), written(&recorded(100)));
    let header = bytes.iter().position(|byte| *byte == b'\n').unwrap();
    for end in (header..bytes.len()).step_by(23) {
        let cut = Trace::read("t", &bytes[..end]).unwrap();
        let whole_lines = bytes[..=end].iter().filter(|byte| **byte == b'\n').count();
        assert!(
            cut.ticks.iter().eq(trace.ticks.iter().take(whole_lines.saturating_sub(3))),
            "cut at {end}"
        );
        assert_eq!(cut.is_cut_off, bytes[end] != b'\n' && bytes[end - 1] != b'\n');
    }
}

#[test]
fn a_foreign_newer_or_damaged_trace_is_refused_with_its_cause() {
    let good = String::from_utf8(written(&recorded(100))).unwrap();
    let cases = [
        (String::new(), "not a trace"),
        (r#"{ "root": {} }"#.into(), "not a trace"),
        (good.replacen(r#""version":1"#, r#""version":2"#, 1), "version 2"),
        (good.replacen(r#"{"start":"#, "{", 1), "line 3"),
        (good.replacen(r#""parent":0"#, r#""parent":1"#, 1), "before its parent"),
    ];
    for (text, cause) in cases {
        let error = Trace::read("t", text.as_bytes()).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
}

#[test]
fn a_trace_of_version_1_opens() {
    let trace = Trace::read("v1", &std::fs::read(fixture("v1.trace.jsonl")).unwrap()).unwrap();
    assert_eq!(halts(&trace), HALTS);
    assert_eq!(trace.ticks, recorded(100).ticks);
}

#[test]
fn a_trace_of_version_1_keeps_its_decisions_and_private_variables() {
    let file = std::fs::read(fixture("v1.gate.trace.jsonl")).unwrap();
    let trace = Trace::read("gate", &file).unwrap();
    let entries = trace.ticks.iter().flat_map(|tick| &tick.entries);
    let decisions =
        entries.filter(|entry| matches!(entry, Entry::Decision { choice: Some(_), .. }));
    assert_eq!(decisions.count(), 2);
    assert!(trace.start.private.values().any(|variables| variables["pace"] == 5));
    assert_eq!(String::from_utf8(written(&trace)), String::from_utf8(file));
}

#[test]
fn the_profiler_counts_each_nodes_starts_and_calls() {
    let player = played(Profiler::new());
    let profiler = player.agent().tracer::<Profiler>().unwrap();
    let cost =
        |label: &str| profiler.costs().find(|(node, _)| node.to_string() == label).unwrap().1;
    assert_eq!(
        [cost("Attack"), cost("Patrol"), cost(r#"Succeed "Never""#)]
            .map(|cost| (cost.starts, cost.calls)),
        [(1, 3), (1, 4), (0, 0)]
    );
    assert!(profiler.to_string().contains("Selector > Timeout > Patrol (line 10)"));
}

#[test]
fn a_trace_s_numbers_read_back_to_the_bit() {
    let (mut trace, dice) = (recorded(1), bt_core::Rng::new(1));
    for _ in 0..200 {
        trace.ticks[0].time = dice.between(0.0, 1000.0);
        assert_eq!(Trace::read("trace", &written(&trace)).unwrap(), trace);
    }
}

#[test]
fn a_value_of_any_depth_leaves_the_trace_readable() {
    let deep = (0..200).fold(Value::NULL, |inner, _| vec![inner].into());
    let mut player = played(Recorder::new(1));
    let agent = player.agent_mut();
    agent.set("before", deep.clone()).unwrap();
    agent.set_tracer(Recorder::new(1));
    agent.set("after", deep.clone()).unwrap();
    agent.send("event", deep);
    player.tick(0.1);
    let trace = player.agent().tracer::<Recorder>().unwrap().to_trace();
    assert_eq!(Trace::read("trace", &written(&trace)).unwrap(), trace);
    assert_eq!(String::from_utf8(written(&trace)).unwrap().matches("<too deep>").count(), 3);
}
