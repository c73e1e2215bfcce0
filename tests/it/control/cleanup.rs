use bt_core::plugin;
use bt_core::trace::{Entry, Recorder};

use super::*;

fn guarded() -> Json {
    json!(["Finally", "A", ["Sequence", "Yes", "B"]])
}

const CLEANED: &str = "A:halt Yes:start B:start B:halt";

#[test]
fn a_timeout_a_stop_and_a_restart_run_the_cleanup() {
    let mut agent = started(&load(json!(["Timeout", guarded()])));
    assert_eq!(tick(&mut agent), CLEANED);
    for halt in [Agent::stop, Agent::restart] {
        let mut agent = started(&load(guarded()));
        halt(&mut agent, &mut ());
        assert_eq!((calls(&mut agent), agent.active_nodes()), (CLEANED.into(), vec![]));
    }
}

#[test]
fn a_reload_that_removes_it_runs_the_old_cleanup_and_keeps_what_that_writes() {
    let mut agent = started(&load(guarded()));
    agent.reload(&load(json!("C")), &mut ());
    assert_eq!(calls(&mut agent), CLEANED);

    let count = with("ModifyBlackboardValue", json!({ "key": "count", "value": 1 }), json!([]));
    let raise = with("RaiseEvent", json!({ "event": "gone" }), json!([]));
    let mut agent = started(&load(json!(["Finally", "A", ["Sequence", count, raise]])));
    agent.reload(&load(with("WaitForEvent", json!({ "event": "gone" }), json!([]))), &mut ());
    assert_eq!((agent.get("count"), agent.tick(1.0, &mut ())), (Some(1), Status::Success));
}

#[test]
fn removing_an_agent_from_a_manager_runs_the_cleanup() {
    let farewell = with("Log", json!({ "message": "bye" }), json!([]));
    let (mut crowd, mut host) = (Manager::new(), Capture::new(()));
    let id = crowd.add(Agent::new(&load(json!(["Finally", "Idle", farewell]))));
    crowd.tick(1.0, &mut host);
    assert!(crowd.get(id).unwrap().is_asleep());
    crowd.remove(id, &mut host);
    assert_eq!(Vec::from_iter(host.log.iter().map(|line| line.message())), ["bye"]);
}

#[test]
fn a_cleanup_that_has_begun_is_only_halted() {
    let mut agent = started(&load(json!(["Finally", "No", "B"])));
    agent.stop(&mut ());
    assert_eq!(calls(&mut agent), "B:halt");
}

#[test]
fn cleanups_nest_in_the_body_and_in_the_cleanup() {
    let root = json!(["Finally", ["Finally", "A", "B"], ["Finally", "C", "D"]]);
    let mut agent = started(&load(root));
    agent.stop(&mut ());
    assert_eq!(calls(&mut agent), "A:halt B:start B:halt C:start C:halt D:start D:halt");
}

#[node_executor(action, manual)]
fn panics() {
    panic!("on purpose");
}

#[node_executor(action, manual)]
fn faults() -> NodeResult {
    Err("on purpose".into())
}

#[test]
fn a_fault_or_a_panic_in_one_cleanup_loses_no_other_end() {
    let mut library = library();
    library.registry_mut().add_plugin(&plugin![Panics, Faults]).unwrap();
    for broken in ["Panics", "Faults"] {
        let inner = json!(["Finally", "A", ["Parallel", "B", broken]]);
        let root = json!(["Timeout", ["Parallel", ["Finally", inner, "C"], "D"]]);
        let tree = crate::reload::load(&mut library, root);
        let halts: [fn(&mut Agent, &mut dyn Host); 2] =
            [Agent::stop, |agent, host| _ = agent.tick(1.0, host)];
        for halt in halts {
            let (mut agent, mut host) = (started(&tree), Capture::new(()));
            halt(&mut agent, &mut host);
            assert_eq!(calls(&mut agent), "A:halt B:start B:halt C:start C:halt D:halt");
            assert_eq!((host.faults.len(), agent.active_nodes()), (1, vec![]));
        }
    }
}

#[test]
fn a_panic_in_the_body_runs_the_cleanup() {
    let mut library = library();
    library.registry_mut().add_plugin(&plugin![Panics]).unwrap();
    let mut agent =
        Agent::new(&crate::reload::load(&mut library, json!(["Finally", "Panics", "Yes"])));
    agent.tick(1.0, &mut Capture::new(()));
    assert_eq!((calls(&mut agent), agent.is_stopped()), ("Yes:start".into(), true));
}

#[test]
fn a_trace_says_why_a_cleanup_ran() {
    let mut agent = Agent::new(&load(json!(["Sequence", ["Finally", "Yes", "No"], guarded()])));
    agent.set_tracer(Recorder::new(9));
    tick(&mut agent);
    agent.stop(&mut ());
    let trace = agent.tracer::<Recorder>().unwrap().to_trace();
    let reasons =
        trace.ticks.iter().flat_map(|tick| &tick.entries).filter_map(|entry| match entry {
            Entry::Decision { reason, .. } => Some(reason),
            _ => None,
        });
    assert_eq!(
        Vec::from_iter(reasons),
        ["clean-up, since the body ended in success", "clean-up, since the body was halted"]
    );
}

#[test]
fn a_token_in_a_global_passes_to_another_agent_when_its_holder_is_removed() {
    let mut library = library();
    let slots = bt_core::document::Declaration::new("slots", bt_core::ValueType::Number);
    library.set_globals(Globals::new([slots]).unwrap());
    let mut attack =
        with("TakeToken", json!({ "key": "slots", "limit": 2 }), json!(["Idle#attack"]));
    attack["abortType"] = json!("lower-priority");
    let tree = crate::reload::load(&mut library, json!(["Selector", attack, "Idle"]));
    let mut crowd = Manager::new();
    let ids = [(); 4].map(|()| crowd.add(Agent::new(&tree)));
    let attackers = |crowd: &mut Manager| {
        (0..2).for_each(|_| crowd.tick(1.0, &mut ()));
        let attacks = |agent: &Agent| agent.active_nodes().iter().any(|node| node.id().is_some());
        Vec::from_iter(
            crowd.iter().filter(|agent| attacks(&agent.to_agent())).map(|agent| agent.id()),
        )
    };
    assert_eq!(attackers(&mut crowd), ids[..2]);
    crowd.remove(ids[0], &mut ());
    assert_eq!(attackers(&mut crowd), ids[1..3]);
}

#[test]
fn despawning_in_hecs_runs_the_cleanup() {
    use bt_core::hecs_0_11::{despawn, tick_scheduled};

    let (mut world, mut scheduler) = (hecs::World::new(), bt_core::Scheduler::new());
    let entity = world.spawn((Agent::new(&load(guarded())),));
    tick_scheduled(&mut world, &mut scheduler, 1.0, &mut ());
    let mut agent = despawn(&mut world, entity, &mut ()).unwrap().unwrap();
    assert_eq!(calls(&mut agent), format!("A:start {CLEANED}"));
}

#[test]
fn a_token_is_returned_to_the_variable_that_it_came_from_after_a_reload() {
    let taking = |key: &str| load(with("TakeToken", json!({ "key": key }), json!(["A"])));
    let mut agent = started(&taking("count"));
    agent.reload(&taking("any"), &mut ());
    tick(&mut agent);
    agent.stop(&mut ());
    let taken = ["count", "any"].map(|name| agent.get(name).unwrap_or(0));
    assert_eq!(taken, [0, 0]);
}

#[test]
fn a_cleanup_may_pick_a_subtree_during_a_reload_while_another_pick_runs_on() {
    let pick = |name: &str| json!({ "type": "SubTree", "id": name, "bindings": { "treeAssetId": { "expr": format!("'{name}'") } } });
    let mut library = library();
    for (name, root) in [("tidy", "Yes"), ("work", "B")] {
        library.add(name, file(&json!({ "root": node(&json!(root)) })));
    }
    let [old, new] = [json!(["Finally", "A", pick("tidy")]), json!("C")].map(|first| {
        crate::reload::load(&mut library, json!(["Parallel", ["UntilFail", first], pick("work")]))
    });
    let mut agent = started(&old);
    agent.reload(&new, &mut ());
    assert_eq!(tick(&mut agent), "A:halt Yes:start C:start B:tick");
}
