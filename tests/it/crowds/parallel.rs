//! A frame gives the same on any number of threads.

use bt_core::document::Declaration;
use bt_core::{Capture, Event, ValueType};

use super::*;

const WRITER: &str = r#"{ "root": { "type": "Sequence", "children": [
    { "type": "RandomProbability" },
    { "type": "ModifyBlackboardValue", "config": { "key": "score", "value": 1 } },
    { "type": "EmitEvent", "config": { "event": "scored" }, "bindings": { "payload": "score" } }
] } }"#;

const READER: &str = r#"{ "blackboard": { "name": "" }, "root": { "type": "RandomSelector", "children": [
    { "type": "EmitEvent", "config": { "event": "saw" }, "bindings": { "payload": "score" } },
    { "type": "Wait", "config": { "duration": 0.5, "randomDeviation": 0.4 } },
    { "type": "Log", "config": { "message": "{score}" } },
    { "type": "SetBlackboardValue", "config": { "key": "name" }, "bindings": { "value": { "expr": "name == '' ? null : 1" } } }
] } }"#;

fn with_score() -> (Library, Globals) {
    let globals =
        Globals::new([Declaration::new("score", ValueType::Number).with_default(0)]).unwrap();
    let mut library = library();
    library.set_globals(globals.clone());
    (library, globals)
}

/// All that 700 agents of two trees, at mixed rates, do in 20 frames. 0 threads is the plain tick.
fn run(threads: usize) -> (Vec<String>, Vec<u64>, Option<u64>) {
    let (mut library, globals) = with_score();
    let trees = [READER, READER, WRITER].map(|json| library.load_str(json).unwrap());
    let (mut manager, mut host, mut told) = (Manager::new(), Capture::new(()), Vec::new());
    for index in 0..700 {
        let id = manager.add(Agent::new(&trees[index % 3]).with_seed(index as u64));
        manager.get_mut(id).unwrap().set_period(1 + index as u32 / 300);
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.max(1)).build().unwrap();
    for number in 0..20 {
        manager.set_frame_cap((number > 14).then_some(200));
        match threads {
            0 => manager.tick(0.25, &mut host),
            _ => pool.install(|| manager.tick_parallel(0.25, &mut host)),
        }
        told.extend(manager.drain::<Event>().map(|(id, event)| format!("{id} {event:?}")));
        told.extend(host.log.drain(..).map(|line| format!("{:?} {line}", line.agent_id())));
        told.extend(host.faults.drain(..).map(|fault| format!("{:?} {fault}", fault.agent_id())));
    }
    (told, manager.iter().map(|agent| agent.state_hash()).collect(), globals.get("score"))
}

#[test]
fn results_events_and_globals_are_the_same_on_any_number_of_threads() {
    let plain = run(0);
    assert!(
        ["scored", "saw", "holds a string"]
            .iter()
            .all(|word| plain.0.iter().any(|line| line.contains(word)))
    );
    assert_eq!(
        plain.2,
        Some(plain.0.iter().filter(|line| line.contains("scored")).count() as u64),
        "no write is lost"
    );
    for threads in [1, 2, 5] {
        assert!(run(threads) == plain, "{threads} threads");
    }
}

#[test]
fn readers_see_the_globals_of_the_frames_start_and_writers_those_before_them() {
    let (mut library, _) = with_score();
    let report = || NodeSpec::new("EmitEvent").set("event", "score").bind("payload", "score");
    let add = NodeSpec::new("ModifyBlackboardValue").set("key", "score").set("value", 1);
    let [writer, reader] = [NodeSpec::new("Sequence").children([add, report()]), report()]
        .map(|root| library.load(Document::new(root)).unwrap());
    let mut manager = Manager::new();
    let ids = [&writer, &reader, &writer].map(|tree| manager.add(Agent::new(tree)));
    manager.tick(0.25, &mut ());

    let seen: Vec<_> =
        manager.drain::<Event>().map(|(id, event)| (id, event.payload.to().unwrap())).collect();
    assert_eq!(seen, [(ids[1], 0), (ids[0], 1), (ids[2], 2)]);
}

struct Gold(u32);

impl Host for Gold {
    fn resource<'w>(&'w self, request: &mut Request<'w>) {
        request.offer(&self.0);
    }

    fn resource_mut<'w>(&'w mut self, request: &mut RequestMut<'w>) {
        request.offer(&mut self.0);
    }
}

#[test]
fn a_parallel_tick_reads_the_world_and_refuses_the_writes_that_would_race() {
    let (mut library, globals) = with_score();
    library.registry_mut().set_action("Spend", |ctx| {
        let gold = *ctx.resource::<u32>().unwrap();
        *ctx.resource_mut::<u32>()? = gold - 1;
        Ok(Status::Success)
    });
    library
        .registry_mut()
        .set_action("Cheat", |ctx| ctx.set_variable("score", 9).map(|()| Status::Success));
    let calls =
        ["Spend", "Cheat"].map(|name| NodeSpec::new("ExecuteAction").set("actionName", name));
    let (mut manager, _) =
        crowd(&library.load(Document::new(NodeSpec::new("Selector").children(calls))).unwrap(), 1);
    let mut host = Capture::new(Gold(5));
    manager.tick_parallel(0.25, &mut host);

    assert!(
        host.faults.len() == 2
            && host.faults.iter().all(|fault| fault.message().contains("parallel tick"))
    );
    assert_eq!((host.host.0, globals.get("score")), (5, Some(0)));
}
