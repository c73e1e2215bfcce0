//! Async actions.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::task::{Poll, Wake, Waker};
use std::time::Duration;

use bt_core::testing::{NodeTest, TestHost};
use bt_core::{Change, LogLevel, Schedule, Scheduler, Task, plugin};

use super::*;

fn say(task: &Task, line: impl std::fmt::Display) {
    task.with(|ctx| ctx.log(LogLevel::Info, format!("{line} at {}", ctx.time())));
}

fn said(host: &mut TestHost) -> Vec<String> {
    host.log.drain(..).map(|line| line.message().into()).collect()
}

/// A test's agent in a manager.
struct Crowd {
    manager: Manager,
    id: bt_core::AgentId,
    host: TestHost,
}

impl Crowd {
    fn of(NodeTest { agent, host, .. }: NodeTest) -> Crowd {
        let mut manager = Manager::new();
        Crowd { id: manager.add(agent.with_run_once()), manager, host }
    }

    /// Returns whether the frame left the agent asleep.
    fn frame(&mut self) -> bool {
        self.manager.tick(1.0, &mut self.host);
        assert!(self.host.faults.is_empty(), "{}", self.host.faults[0]);
        self.agent().view().is_asleep()
    }

    fn agent(&mut self) -> bt_core::AgentMut<'_> {
        self.manager.get_mut(self.id).unwrap()
    }
}

#[node_executor(action, manual)]
async fn pause(task: Task, #[config(bind)] duration: f64) {
    task.wait(duration).await;
}

#[test]
fn a_wait_takes_as_many_ticks_as_the_wait_node() {
    for (duration, dt) in [(0.0, 0.1), (0.3, 0.1), (0.5, 0.25), (1.0, 1.0 / 60.0), (0.1, 5.0)] {
        let times = ["Pause", "Wait"].map(|name| {
            let root = leaf(name, json!({ "duration": duration }));
            let mut agent = agent(plugin![Pause], json!({ "root": root }));
            (agent.run_to_end(dt, 100, &mut ()), agent.time())
        });
        assert_eq!(times[0], times[1]);
    }
}

#[node_executor(action, manual)]
async fn routine(task: Task, word: &str, #[config(default = "go")] go: Key<bool>) -> NodeResult {
    task.wait(Duration::from_secs(3)).await;
    say(&task, word);
    task.next_tick().await;
    for _ in 0..2 {
        say(&task, task.event("noise").await);
    }
    task.watch(|ctx| Ok(ctx.get(go)? == Some(true))).await?;
    say(&task, "watched");
    task.until(|ctx| ctx.time() >= 10.0).await;
    say(&task, "done");
    Ok(Status::Failure)
}

#[test]
fn the_agent_sleeps_in_each_wait_that_allows_it_and_does_the_same_as_when_polled() {
    let new = || NodeTest::new::<Routine>(json!({ "word": "up" }));
    let (mut crowd, mut alone, mut asleep) = (Crowd::of(new()), new(), String::new());
    for frame in 1..=10 {
        let act = |agent: &mut Agent| match frame {
            2 => agent.send("noise", "missed"),
            6 => [("other", 0), ("noise", 1), ("noise", 2)]
                .into_iter()
                .for_each(|(name, payload)| agent.send(name, payload)),
            8 => agent.set("go", true).unwrap(),
            _ => {}
        };
        if [2, 6, 8].contains(&frame) {
            crowd.agent().update(act);
        }
        act(&mut alone.agent);
        asleep.push(if crowd.frame() { 'z' } else { '.' });
        alone.tick(1.0).unwrap();
        assert_eq!(crowd.agent().view().status(), alone.agent.status());
    }
    // A tick that sees events is followed by another.
    assert_eq!(asleep, "z.z.z.z...");
    let expected = ["up at 4", "1 at 6", "2 at 6", "watched at 8", "done at 10"];
    assert_eq!([said(&mut crowd.host), said(&mut alone.host)], [expected; 2]);
    assert_eq!(alone.agent.status(), Some(Status::Failure));
}

/// A future of the game's, which any thread can open.
#[derive(Clone, Default)]
struct Gate(Arc<Mutex<(bool, Option<Waker>, usize)>>);

impl Gate {
    fn open_on_another_thread(&self) {
        let gate = self.clone();
        let open = move || {
            let mut state = gate.0.lock().unwrap();
            state.0 = true;
            state.1.take().unwrap().wake();
        };
        std::thread::spawn(open).join().unwrap();
    }

    fn polls(&self) -> usize {
        self.0.lock().unwrap().2
    }
}

#[node_executor(action, manual)]
async fn pass_gate(task: Task) -> NodeResult<()> {
    let gate = task.with(|ctx| ctx.resource::<Gate>().map(|gate| gate.clone())).ok_or("no gate")?;
    poll_fn(|poller| {
        let mut state = gate.0.lock().unwrap();
        (state.1, state.2) = (Some(poller.waker().clone()), state.2 + 1);
        if state.0 { Poll::Ready(Ok(())) } else { Poll::Pending }
    })
    .await
}

#[test]
fn a_foreign_future_wakes_a_sleeper_in_a_manager_and_under_a_scheduler() {
    let root = json!({ "type": "Timeout", "config": { "timeout": 100 }, "children": [{ "type": "PassGate" }] });
    let tree = load(&mut library(plugin![PassGate]), json!({ "root": root })).unwrap();
    let gates = [Gate::default(), Gate::default()];
    let [first, mut second] =
        gates.clone().map(|gate| NodeTest::from_tree(&tree).with_resource(gate));
    let (mut crowd, mut scheduler, mut schedule) =
        (Crowd::of(first), Scheduler::new(), Schedule::new());
    let mut frame = || {
        scheduler.tick(1.0, &mut second.host, [(&mut second.agent, &mut schedule)]);
        [
            (crowd.frame(), crowd.agent().view().status()),
            (schedule.is_asleep(), second.agent.status()),
        ]
    };
    for _ in 0..5 {
        assert_eq!(frame(), [(true, Some(Status::Running)); 2]);
    }
    gates.iter().for_each(Gate::open_on_another_thread);
    assert_eq!(frame(), [(false, Some(Status::Success)); 2]);
    assert_eq!(gates.each_ref().map(Gate::polls), [2, 2]);
}

#[node_executor(action, manual)]
async fn yield_once() {
    let mut has_yielded = false;
    poll_fn(|poller| {
        poller.waker().wake_by_ref();
        if std::mem::replace(&mut has_yielded, true) { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
}

#[test]
fn a_future_that_wakes_itself_gets_the_next_tick() {
    let mut crowd = Crowd::of(NodeTest::new::<YieldOnce>("{}"));
    assert_eq!([crowd.frame(), crowd.frame()], [false; 2]);
    assert_eq!(crowd.agent().view().status(), Some(Status::Success));
}

/// Polls a future only after its own waker was woken, as `FuturesUnordered` does, and then twice.
async fn lazily<T>(future: impl Future<Output = T>) -> T {
    struct Flag(AtomicBool, Mutex<Waker>);

    impl Wake for Flag {
        fn wake(self: Arc<Self>) {
            self.0.store(true, Ordering::Relaxed);
            self.1.lock().unwrap().wake_by_ref();
        }
    }

    let (mut future, flag) =
        (pin!(future), Arc::new(Flag(true.into(), Waker::noop().clone().into())));
    poll_fn(|poller| {
        flag.1.lock().unwrap().clone_from(poller.waker());
        let waker = Waker::from(flag.clone());
        let mut poll = || future.as_mut().poll(&mut std::task::Context::from_waker(&waker));
        match flag.0.swap(false, Ordering::Relaxed).then(&mut poll) {
            Some(Poll::Pending) => poll(),
            polled => polled.unwrap_or(Poll::Pending),
        }
    })
    .await
}

#[node_executor(action, manual)]
async fn combine(task: Task) {
    lazily(task.next_tick()).await;
    say(&task, "ticked");
    lazily(task.wait(3.0)).await;
    say(&task, "waited");
}

#[test]
fn waits_work_inside_combinators() {
    let mut crowd = Crowd::of(NodeTest::new::<Combine>("{}"));
    assert_eq!([(); 5].map(|()| crowd.frame()), [false, true, true, true, false]);
    assert_eq!(said(&mut crowd.host), ["ticked at 2", "waited at 5"]);
}

struct Loud(Task, #[expect(dead_code, reason = "it is counted")] Arc<()>);

impl Drop for Loud {
    fn drop(&mut self) {
        self.0.try_with(|ctx| ctx.log(LogLevel::Info, "dropped"));
    }
}

#[node_executor(action, manual)]
async fn hold(task: Task, #[config(default = "busy")] busy: Out<bool>) -> NodeResult<()> {
    let token = task.with(|ctx| ctx.resource::<Arc<()>>().map(|token| token.clone()));
    let token = token.unwrap_or_default();
    let (_local, in_hook) = (Loud(task.clone(), token.clone()), (task.clone(), token));
    task.with(|ctx| ctx.set(busy, true))?;
    task.on_end(move |ctx, ending| {
        drop(in_hook);
        ctx.log(LogLevel::Info, format!("{ending:?}"));
        ctx.set(busy, false)
    });
    task.on_halt(|_| Err("cut short".into()));
    task.wait(1.0).await;
    Ok(())
}

#[test]
fn a_halt_drops_the_future_and_then_calls_every_hook() {
    let mut test = NodeTest::new::<Hold>("{}");
    test.tick(1.0).unwrap();
    assert_eq!(test.agent.get("busy"), Some(true));
    assert_eq!(test.halt().unwrap_err().message(), "cut short");
    assert_eq!(
        (said(&mut test.host), test.agent.get("busy")),
        (vec!["dropped".into(), "Halted".into()], Some(false))
    );

    assert_eq!(test.run_to_end(1.0, 2).unwrap(), Status::Success);
    assert_eq!(said(&mut test.host), ["dropped", "Success"]);
}

#[test]
fn dropping_the_agent_frees_the_future_and_its_hooks() {
    let mut test = NodeTest::new::<Hold>("{}").with_resource(Arc::new(()));
    test.tick(1.0).unwrap();
    let NodeTest { agent, host, .. } = test;
    let count = || Arc::strong_count(host.get_resource::<Arc<()>>().unwrap());
    assert_eq!(count(), 3);
    drop(agent);
    assert_eq!((count(), host.log.len()), (1, 0));
}

#[test]
fn after_a_restore_or_a_copy_it_starts_again() {
    let mut test = NodeTest::new::<Pause>(json!({ "duration": 2 }));
    test.run_to_end(1.0, 2).unwrap();
    let (snapshot, copy) = (test.agent.snapshot(), test.agent.clone());
    let changes = test.agent.restore(&snapshot);
    assert!(matches!(changes[..], [Change::NodeStartsAgain { .. }]), "{changes:?}");
    for mut agent in [test.agent, copy] {
        assert_eq!((agent.run_to_end(1.0, 9, &mut ()), agent.time()), (Status::Success, 5.0));
    }
}

#[test]
fn a_reload_halts_it_through_the_tree_that_its_fields_belong_to() {
    let [old, new] = [json!({}), json!({ "first": true })].map(|blackboard| {
        let document = json!({ "blackboard": blackboard, "root": { "type": "Hold" } });
        load(&mut library(plugin![Hold]), document).unwrap()
    });
    let mut test = NodeTest::from_tree(&old);
    test.tick(1.0).unwrap();
    let changes = test.agent.reload(&new, &mut test.host);
    assert!(changes.iter().any(|change| matches!(change, Change::NodeStartsAgain { .. })));
    assert_eq!(test.agent.get("busy"), Some(false));
    assert_eq!(test.run_to_end(1.0, 2).unwrap(), Status::Success);
    assert_eq!(test.agent.get("first"), Some(true));
}

#[node_executor(action, manual)]
async fn smuggle(task: Task) {
    let elsewhere = std::thread::scope(|scope| scope.spawn(|| task.try_with(|_| ())).join());
    assert_eq!(elsewhere.unwrap(), None);
    task.with(|ctx| ctx.emit(task.clone()));
    task.next_tick().await;
    task.on_halt(|_| Err("cleaned up".into()));
    task.with(|_| task.with(|_| ()));
}

#[test]
fn a_task_lends_nothing_on_another_thread_between_ticks_or_twice() {
    let mut test = NodeTest::new::<Smuggle>("{}");
    test.tick(1.0).unwrap();
    let task: Task = test.agent.drain().next().unwrap();
    assert_eq!(task.try_with(|_| ()), None);
    assert!(test.tick(1.0).unwrap_err().message().contains("not inside another `with`"));
    assert_eq!((test.host.faults[1].message(), task.try_with(|_| ())), ("cleaned up", None));
}
