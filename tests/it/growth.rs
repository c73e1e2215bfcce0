//! What a game does again and again must not grow without bound, and no one input may spoil an agent.

use allocation_counter::measure;
use bt_core::Capture;
use bt_core::prelude::*;
use bt_core::trace::Recorder;
use serde_json::json;

use crate::reload::{library, load};

fn idle() -> Agent {
    Agent::new(&load(&mut library(), json!("Idle")))
}

#[test]
fn a_value_that_doubles_in_each_tick_becomes_a_fault() {
    let doublings: [fn(Value) -> Value; 2] = [
        |old| Value::from_iter([old.clone(), old]),
        |old| Value::map([("left", old.clone()), ("right", old)]),
    ];
    for double in doublings {
        let mut library = library();
        library.registry_mut().set_action("double", move |ctx| {
            let old = ctx.variable("heap").unwrap_or_default();
            ctx.set_variable("heap", double(old)).map(|()| Status::Success)
        });
        let root = json!({ "type": "ExecuteAction", "config": { "actionName": "double" } });
        let (mut agent, mut host) = (Agent::new(&load(&mut library, root)), Capture::new(()));
        (0..1000).for_each(|_| _ = agent.tick(0.1, &mut host));
        assert!(
            host.faults.len() > 970 && host.faults[0].message().contains("larger than 128 MiB")
        );
    }
}

#[test]
fn a_value_that_is_nested_without_end_is_refused_and_takes_no_stack() {
    let nested = |levels| (0..levels).fold(Value::NULL, |inner, _| Value::from_iter([inner]));
    let mut agent = idle();
    agent.set_tracer(Recorder::new(1));
    agent.set("deep", nested(1000)).unwrap();
    assert_eq!(agent.get("deep"), Some(nested(1000)));
    for deep in [nested(1001), nested(200_000)] {
        let error = agent.set("deep", deep.clone()).unwrap_err().to_string();
        assert!(error.contains("nested more than 1000 levels"), "{error}");
        assert_eq!(deep.to_string(), r#"["<too large>"]"#);
        agent.send("noise", deep);
    }
    assert_eq!(agent.snapshot().unsaved().count(), 3);
    let hash = agent.state_hash();
    agent.tick(0.1, &mut ());
    assert_ne!(agent.state_hash(), hash);
}

#[test]
fn names_that_come_and_go_take_no_memory() {
    let mut agent = idle();
    let mut churn = |names: std::ops::Range<u32>| {
        for name in names.map(|name| format!("seen{name}")) {
            agent.set(&*name, true).unwrap();
            agent.unset(&*name);
            agent.unset(&*format!("never {name}"));
            agent.set(&*format!("refused {name}"), f64::NAN).unwrap_err();
        }
    };
    churn(10_000..10_010);
    assert_eq!(measure(|| churn(20_000..30_000)).bytes_current, 0);
}

#[test]
fn writes_to_a_paused_agent_neither_fill_its_recorder_nor_push_its_ticks_out() {
    let mut agent = idle();
    agent.set_tracer(Recorder::new(600));
    agent.run_to_end(0.1, 3, &mut ());
    agent.pause();
    (0..50_000).for_each(|hp| agent.set("hp", hp).unwrap());
    let trace = agent.tracer::<Recorder>().unwrap().to_trace();
    assert!(trace.ticks.len() == 4 && trace.ticks[3].entries.len() <= 1024);
    assert!(format!("{:?}", trace.ticks[3].entries.last()).contains("49999"));
}

#[test]
fn a_huge_step_is_a_fault_and_timers_go_on() {
    let tree = load(&mut library(), json!({ "type": "Wait", "config": { "duration": 1 } }));
    for dt in [1e17, f32::MAX.into(), 1e9_f64.next_up()] {
        let (mut agent, mut manager, mut host) =
            (Agent::new(&tree), Manager::new(), Capture::new(()));
        let id = manager.add(agent.clone());
        for dt in [dt, 1e9, 0.5, 0.5] {
            agent.tick(dt, &mut host);
            manager.tick(dt, &mut host);
        }
        assert_eq!([agent.status(), manager.get(id).unwrap().status()], [Some(Status::Success); 2]);
        assert!(host.faults.len() == 2 && host.faults[1].message().contains("at most 1e9 seconds"));
    }
}

#[test]
fn a_scenarios_tick_reports_any_number_of_calls() {
    let mut library = library();
    let root: Vec<_> = std::iter::once("Sequence").chain(["Yes"; 5000]).collect();
    let agent = Agent::new(&load(&mut library, json!(root)));
    let report = bt_nodes::scenario::Player::new(library, agent).tick(0.1);
    assert!(report.calls.len() >= 5000 && report.faults.is_empty());
}
