use super::*;

fn count() -> Json {
    with("ModifyBlackboardValue", json!({ "key": "count", "value": 1 }), json!([]))
}

fn repeat(times: i64, child: Json) -> Json {
    with("Repeater", json!({ "repeatCount": times, "sameTick": true }), json!([child]))
}

fn count_after(root: &Json, ticks: u32, dt: f64) -> u32 {
    let mut crowd = Manager::new();
    let id = crowd.add(Agent::new(&load(root.clone())));
    (0..ticks).for_each(|_| crowd.tick(dt, &mut ()));
    crowd.get(id).unwrap().get("count").unwrap()
}

#[test]
fn five_shots_a_second_are_fifty_in_ten_seconds() {
    let every = with("Every", json!({ "interval": 0.2 }), json!([count()]));
    let wait = with("Wait", json!({ "duration": 0.2 }), json!([]));
    let looped = repeat(-1, json!(["Sequence", count(), wait]));
    let shots = |root, hz: u32| count_after(root, 10 * hz, 1.0 / f64::from(hz));
    assert_eq!([10, 24, 60, 144].map(|hz| shots(&every, hz)), [50; 4]);
    // A Wait ends on a tick, so at 24 Hz each takes five ticks, a little over 0.2 s.
    assert_eq!([10, 24, 60].map(|hz| shots(&looped, hz)), [50, 48, 50]);
}

#[test]
fn every_sleeps_between_its_beats() {
    assert_eq!(sleeps(json!(["Every", "Succeed"]), "go"), (true, true));
}

#[test]
fn the_loops_of_one_tick_share_ten_thousand_extra_passes() {
    let billion = |child| repeat(1_000_000_000, child);
    assert_eq!(count_after(&billion(count()), 2, 1.0), 20_002);
    assert_eq!(count_after(&billion(billion(billion(count()))), 1, 1.0), 10_001);
    assert_eq!(
        count_after(&json!(["Parallel", billion(count()), billion(count())]), 1, 1.0),
        10_002
    );
    assert_eq!(count_after(&repeat(-1, count()), 3, 1.0), 3);
}

#[test]
fn a_run_limit_is_reset_when_its_variable_changes_also_after_a_restore() {
    let tree = load(with("RunLimit", json!({ "resetOn": "count" }), json!(["Yes"])));
    let mut agent = Agent::new(&tree);
    assert_eq!([tick(&mut agent), tick(&mut agent)], ["Yes:start", ""]);
    let saved = agent.snapshot();
    let mut agent = Agent::new(&tree);
    assert_eq!((agent.restore(&saved), tick(&mut agent)), (vec![], "".into()));
    agent.set("count", 1).unwrap();
    assert_eq!([tick(&mut agent), tick(&mut agent)], ["Yes:start", ""]);
}

#[test]
fn a_raised_event_wakes_its_agent_and_comes_before_the_hosts() {
    let raise = with("RaiseEvent", json!({ "event": "ping", "payload": 1 }), json!([]));
    let wait = with("WaitForEvent", json!({ "event": "ping", "key": "count" }), json!([]));
    let root = json!(["Sequence", raise, wait]);
    assert_eq!(count_after(&root, 2, 1.0), 1);
    let mut agent = started(&load(root));
    agent.send("ping", 2);
    tick(&mut agent);
    assert_eq!(agent.get("count"), Some(2));
}

#[test]
fn raising_more_events_than_an_agent_holds_is_a_fault() {
    let raise = with("RaiseEvent", json!({ "event": "ping" }), json!([]));
    let mut host = Capture::new(());
    Agent::new(&load(repeat(4097, raise))).tick(1.0, &mut host);
    assert_eq!(host.faults.len(), 1);
}
