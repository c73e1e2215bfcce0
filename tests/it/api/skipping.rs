//! The work that the VM leaves out: parents that only forward ticks, and constant args.

use std::task::Waker;

use bt_core::plugin;

use super::*;

/// Logs each call, and sleeps for ten seconds at a time.
#[node_executor(decorator, manual, decides)]
struct Doze {
    _watches: Option<Key>,
    #[config(default = true)]
    declares: bool,
}

impl NodeExecutor for Doze {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        let waker = ctx.waker();
        ctx.emit(waker);
        ctx.log(bt_core::LogLevel::Info, "called");
        ctx.sleep_until(ctx.time() + 10.0);
        Ok(ctx.tick_child(0))
    }

    fn child_finished(
        &self,
        ctx: &mut Context,
        _: &mut (),
        child: usize,
        status: Status,
    ) -> NodeResult {
        ctx.log(bt_core::LogLevel::Info, format!("child {child}: {status}"));
        Ok(status)
    }

    fn prepare(&mut self, loader: &mut Loader) {
        if self.declares {
            loader.forwards_ticks();
        }
    }
}

/// Counts its ticks in `work`, and fails once `quit` is set.
#[node_executor(action, manual)]
fn toil(ctx: &mut Context, #[config(default = "work")] work: Out<f64>) -> NodeResult {
    ctx.set(work, ctx.get(work)?.unwrap_or(0.0) + 1.0)?;
    Ok(if ctx.variable("quit").is_some() { Status::Failure } else { Status::Running })
}

fn dozing(declares: bool, around: impl Fn(Json) -> Json) -> Agent {
    let doze = json!({ "type": "Doze", "config": { "watches": "alarm", "declares": declares }, "children": [{ "type": "Toil" }] });
    agent(
        plugin![Doze, Toil],
        json!({ "blackboard": { "alarm": false, "quit": null }, "root": around(doze) }),
    )
}

#[test]
fn a_parent_that_forwards_is_called_only_when_its_sleep_ends() {
    let places: [&dyn Fn(Json) -> Json; 2] =
        [&|doze| doze, &|doze| parent("Parallel", [doze, json!({ "type": "Idle" })])];
    for place in places {
        let (mut agent, mut host) = (dozing(true, place), Capture::new(()));
        agent.unset("quit");
        let mut calls = |agent: &mut Agent, ticks| {
            (0..ticks).for_each(|_| _ = agent.tick(1.0, &mut host));
            lines(&mut host)
        };
        assert_eq!(calls(&mut agent, 10), ["called"]);
        assert_eq!(calls(&mut agent, 1), ["called"], "its time has come");
        agent.set("alarm", true).unwrap();
        assert_eq!(calls(&mut agent, 3), ["called"]);
        agent.send("noise", 1);
        assert_eq!(calls(&mut agent, 3), ["called"; 2], "an event comes and goes");
        agent.drain::<Waker>().last().unwrap().wake();
        assert_eq!(calls(&mut agent, 3), ["called"]);
        agent.set("quit", true).unwrap();
        assert_eq!(calls(&mut agent, 1), ["child 0: failure"]);
        assert_eq!((agent.status(), agent.get("work")), (Some(Status::Failure), Some(21)));
    }
}

#[test]
fn a_parent_that_declares_nothing_is_called_in_every_tick() {
    let (mut agent, mut host) = (dozing(false, |doze| doze), Capture::new(()));
    agent.unset("quit");
    agent.run_to_end(1.0, 5, &mut host);
    assert_eq!(lines(&mut host), ["called"; 5]);
}

#[test]
fn an_arg_that_no_field_writes_can_still_be_written_by_name_and_saved() {
    let mut library = library(plugin![]);
    library
        .registry_mut()
        .set_action("hurry", |ctx| ctx.set_variable("pace", 9).map(|()| Status::Success));
    let say = leaf("Log", json!({ "message": "{pace}" }));
    let steps = [
        say.clone(),
        leaf("ExecuteAction", json!({ "actionName": "hurry" })),
        leaf("Wait", json!({})),
        leaf("Check", json!({ "expr": "pace == 9" })),
        say,
    ];
    load(&mut library, json!({ "name": "walk", "root": parent("Sequence", steps) })).unwrap();
    let tree = load(
        &mut library,
        json!({ "root": leaf("SubTree", json!({ "treeAssetId": "walk", "args": { "pace": 2 } })) }),
    )
    .unwrap();
    let (mut agent, mut restored, mut host) =
        (Agent::new(&tree), Agent::new(&tree), Capture::new(()));
    agent.tick(1.0, &mut host);
    restored.restore(&agent.snapshot());
    assert_eq!((lines(&mut host), restored.state_hash()), (vec!["2".into()], agent.state_hash()));
    for mut agent in [agent.clone(), agent, restored] {
        (0..2).for_each(|_| _ = agent.tick(1.0, &mut host));
        assert_eq!(lines(&mut host), ["9", "2"]);
    }
}

#[test]
fn dynamic_subtrees_take_memory_in_proportion_to_their_number() {
    let peak_bytes = |uses: usize| {
        let measured = allocation_counter::measure(|| {
            let mut library = library(plugin![]);
            load(&mut library, json!({ "name": "step", "root": count_in("steps") })).unwrap();
            let one = |index| json!({ "type": "SubTree", "bindings": { "treeAssetId": "next" }, "config": { "args": { "own": index } } });
            let document = json!({ "blackboard": { "next": "step", "steps": 0 }, "root": parent("Sequence", (0..uses).map(one)) });
            let mut agent = Agent::new(&load(&mut library, document).unwrap());
            assert_eq!(
                (agent.tick(1.0, &mut ()), agent.get("steps")),
                (Status::Success, Some(uses))
            );
        });
        measured.bytes_max
    };
    let (few, many) = (peak_bytes(400), peak_bytes(4000));
    assert!(many < few * 12 && many < 100 << 20, "{few} and {many} bytes");
}
