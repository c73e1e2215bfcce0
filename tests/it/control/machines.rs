use bt_core::trace::{Entry, Recorder};

use super::*;

fn state(name: &str, transitions: Json, child: &str) -> Json {
    let mut state = with("State", json!({ "transitions": transitions }), json!([child]));
    state["name"] = json!(name);
    state
}

fn machine(states: impl Into<Json>) -> Json {
    with("StateMachine", json!({}), states.into())
}

fn calm() -> Json {
    state("Calm", json!([{ "to": "Hunt", "when": "go" }]), "A")
}

fn hunt() -> Json {
    state("Hunt", json!([{ "to": "Calm", "event": "lost" }]), "B")
}

fn hunting() -> Agent {
    let mut agent = started(&load(machine([calm(), hunt()])));
    agent.set("go", true).unwrap();
    assert_eq!(tick(&mut agent), "A:halt B:start");
    agent.set("go", false).unwrap();
    agent
}

#[test]
fn mistakes_are_reported_where_they_stand() {
    let leading = |transition: Json| machine([state("Calm", json!([transition]), "A"), hunt()]);
    assert_eq!(problems(leading(json!({ "to": "Hunt", "on": "end" }))), [""; 0]);
    assert_eq!(
        problems(leading(json!({ "to": "hunt", "on": "end" }))),
        [r#"unknown-state "hunt""#]
    );
    assert_eq!(problems(leading(json!({ "to": "Hunt" }))), [r#"missing-field {"to":"Hunt"}"#]);
    assert_eq!(problems(leading(json!({ "to": "Hunt", "when": "count" }))), ["wrong-type count"]);
    assert_eq!(problems(leading(json!({ "to": "Calm", "on": "end" }))), [r#"unreachable "State""#]);
    assert_eq!(problems(machine([calm(), hunt(), hunt()])), [r#"duplicate-state "State""#]);
    assert_eq!(problems(machine([calm(), hunt(), json!("C")])), [r#"not-a-state "C""#]);
    assert_eq!(problems(json!(["StateMachine", ["State", "A"]])), [r#"missing-field "State""#]);
    assert_eq!(problems(json!(["Sequence", calm()])), [r#"state-outside-machine "State""#]);
    let lost = with("StateMachine", json!({ "initial": "Clam" }), json!([calm(), hunt()]));
    assert!(try_load(lost).unwrap_err().to_string().contains("did you mean `Calm`?"));
}

#[test]
fn a_disabled_state_is_never_entered() {
    let root =
        with("StateMachine", json!({ "initial": "Hunt" }), json!([disabled(hunt()), calm()]));
    assert_eq!(problems(root.clone()), [r#"disabled-initial-state "Hunt""#]);
    let mut agent = Agent::new(&load(root));
    agent.set("go", true).unwrap();
    assert_eq!([tick(&mut agent), tick(&mut agent)], ["A:start", "A:tick"]);
}

#[test]
fn a_machine_sleeps_until_a_variable_of_its_current_transitions_changes() {
    let calm = state("Calm", json!([{ "to": "Hunt", "when": "go" }]), "Idle");
    let root = machine([calm, state("Hunt", json!([{ "to": "Calm", "when": "other" }]), "Idle")]);
    assert_eq!(sleeps(root.clone(), "go"), (true, false));
    assert_eq!(sleeps(root, "other"), (true, true));
}

#[test]
fn a_reload_or_a_restore_follows_the_current_state_by_name() {
    let extra = || state("Extra", json!([]), "B");
    for states in [[hunt(), calm(), extra()], [calm(), extra(), hunt()], [extra(), calm(), hunt()]]
    {
        let (mut reloaded, tree) = (hunting(), load(machine(states)));
        let mut restored = Agent::new(&tree);
        restored.restore(&reloaded.snapshot());
        reloaded.reload(&tree, &mut ());
        for mut agent in [reloaded, restored] {
            assert_eq!(tick(&mut agent), "B:tick");
            agent.send("lost", 0);
            assert_eq!(tick(&mut agent), "B:halt A:start");
        }
    }
}

#[test]
fn a_renamed_state_goes_on_only_if_it_has_an_id() {
    for (id, expected) in [(json!("second"), "B:tick"), (Json::Null, "B:halt A:start")] {
        let tree = |name: &str| {
            let mut second = state(name, json!([]), "B");
            second["id"] = id.clone();
            load(machine([state("Calm", json!([{ "to": name, "event": "seen" }]), "A"), second]))
        };
        let mut agent = Agent::new(&tree("Hunt"));
        agent.send("seen", 0);
        assert_eq!(tick(&mut agent), "B:start");
        agent.reload(&tree("Chase"), &mut ());
        assert_eq!(tick(&mut agent), expected);
    }
}

#[test]
fn a_machine_whose_current_state_is_gone_starts_again() {
    let mut agent = hunting();
    agent.reload(
        &load(machine([state("New", json!([]), "C"), state("Calm", json!([]), "B")])),
        &mut (),
    );
    assert_eq!(tick(&mut agent), "B:halt C:start");
}

#[test]
fn a_trace_says_which_transition_was_taken_and_why() {
    let mut agent = hunting();
    agent.set_tracer(Recorder::new(9));
    agent.send("lost", 0);
    tick(&mut agent);
    let entries = &agent.tracer::<Recorder>().unwrap().recorded().ticks[0].entries;
    assert!(
        matches!(&entries[1..3], [Entry::Decision { reason, .. }, Entry::Halt { .. }]
            if reason == "from Hunt to Calm on event lost"),
        "{entries:?}"
    );
}

#[test]
fn a_fault_in_a_transition_fails_the_machine() {
    let root = machine([state("Calm", json!([{ "to": "Hunt", "when": "any" }]), "A"), hunt()]);
    let (mut agent, mut host) = (started(&load(root)), Capture::new(()));
    agent.set("any", 3).unwrap();
    assert_eq!((agent.tick(1.0, &mut host), host.faults.len()), (Status::Failure, 1));
    assert_eq!(calls(&mut agent), "A:halt");
}
