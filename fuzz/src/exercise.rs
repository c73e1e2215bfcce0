//! What is done with whatever loads, and what must hold of it.

use std::sync::{Arc, LazyLock};

use bt_core::diagnostic::Source;
use bt_core::prelude::*;
use bt_core::trace::{Recorder, Trace};
use bt_core::{Capture, Diagnostics, ManagerSnapshot, Snapshot};

/// The built-ins, and a mock for any other type.
pub fn library() -> Library {
    static REGISTRY: LazyLock<Library> = LazyLock::new(|| {
        let mut registry = bt_nodes::registry();
        registry.set_stand_in(bt_nodes::mock::stand_in);
        Library::new(registry)
    });
    REGISTRY.clone()
}

pub fn source(input: &[u8]) -> Option<Arc<Source>> {
    Source::decode("input", input.into()).map_err(|error| error.to_string()).ok()
}

/// A refusal has an error, and can be shown.
pub fn accepted<T>(result: Result<T, Diagnostics>) -> Option<T> {
    let check = |problems: Diagnostics| {
        assert!(problems.has_errors(), "refused without an error: {problems}");
        show(&problems);
    };
    result.map_err(check).ok()
}

/// Rendering is slow, so it shows the first and the last.
pub fn show(problems: &Diagnostics) {
    let mut all = problems.iter();
    for problem in [all.next(), all.next_back()].into_iter().flatten() {
        let text = problem.render(false);
        assert!(!text.contains('\u{1b}'), "an escape code would reach the terminal: {text:?}");
    }
}

/// All that a game sees of some ticks, but for the wording of faults.
pub fn ticks(agent: &mut Agent, count: usize) -> String {
    let host = &mut Capture::new(());
    let steps = [0.25, 0.0, 1.0, 0.25, 30.0].into_iter().cycle().take(count);
    let statuses: Vec<_> = steps.map(|dt| agent.tick(dt, host)).collect();
    let log: Vec<_> = host.log.iter().map(|line| line.message()).collect();
    format!("{statuses:?} {:?} {log:?} {} faults", agent.variables(), host.faults.len())
}

/// An agent with globals of its own, so that no input leaves a trace for the next.
pub fn new_agent(tree: &Tree) -> Agent {
    let mut agent = Agent::new(tree);
    agent.set_globals(&agent.globals().fresh()).unwrap();
    agent
}

/// An agent's snapshot reads back in both formats, and gives one that goes on alike.
pub fn save_and_go_on(agent: &mut Agent) {
    // A snapshot leaves these out, and a full queue is reported only once.
    agent.drain::<bt_nodes::mock::Call>().for_each(drop);
    agent.drain::<bt_core::Event>().for_each(drop);
    let saved = agent.snapshot().with_globals(agent.globals());
    let json = saved.to_json();
    let binary: Snapshot = postcard::from_bytes(&postcard::to_stdvec(&saved).unwrap()).unwrap();
    assert_eq!(binary.to_json(), json);
    let mut restored = new_agent(agent.tree());
    let changes = restored.restore(&Snapshot::from_json(&json).unwrap());
    assert_eq!(agent.clone().state_hash(), agent.state_hash(), "a copy differs: {json}");
    if saved.unsaved().next().is_none() {
        assert_eq!(changes, [], "{json}");
        let again = restored.snapshot().to_json();
        assert_eq!(restored.state_hash(), agent.state_hash(), "\n{json}\n{again}");
        assert_eq!(ticks(&mut restored, 3), ticks(agent, 3), "{json}");
    }
}

pub fn stop(agent: &mut Agent) {
    agent.stop(&mut Capture::new(()));
    assert_eq!(agent.active_nodes(), []);
}

/// Ticks, traces, saves, reloads to `other` and back, and halts.
pub fn agent(agent: &mut Agent, other: &Tree) {
    let (tree, host) = (agent.tree().clone(), &mut Capture::new(()));
    show(tree.warnings());
    ticks(agent, 3);
    save_and_go_on(agent);
    agent.set_tracer(Recorder::new(2));
    let saved = agent.snapshot();
    for tree in [other, &tree] {
        agent.reload(tree, host).iter().for_each(|change| _ = change.to_string());
        ticks(agent, 1);
    }
    stop(agent);
    let mut file = Vec::new();
    agent.tracer::<Recorder>().unwrap().to_trace().write(&mut file).unwrap();
    assert!(!Trace::read("trace", &file).unwrap().is_cut_off);

    let mut patched = new_agent(other);
    patched.restore(&saved);
    let mut crowd = Manager::new();
    crowd.add(patched);
    (0..2).for_each(|_| crowd.tick(0.25, host));
    ManagerSnapshot::from_json(&crowd.snapshot().to_json()).unwrap();
}

/// The same tree after a patch: wherever there are several children, the first has gone last.
pub fn patched(mut document: Document) -> Document {
    fn rotate(node: &mut NodeSpec) {
        let by = node.children.len().min(1);
        node.children.rotate_left(by);
        node.children.iter_mut().for_each(rotate);
    }
    document.root.iter_mut().for_each(rotate);
    document
}
