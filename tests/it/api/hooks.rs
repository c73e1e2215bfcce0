//! A node's life: its hooks and its state, also when code errs or panics.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use bt_core::prelude::*;
use bt_core::{Capture, LogLevel, plugin};
use serde_json::{Value as Json, json};

use super::{faults, leaf, library, lines, load, parent};

/// Each state that holds it adds one to its count.
type Token = Arc<()>;

#[node_data]
struct Held {
    token: Transient<Token>,
}

/// Ticks all its children and runs on, unless its config has a hook err or panic.
#[node_executor(composite, manual)]
struct Hooked {
    #[config(default)]
    errs: Vec<String>,
    #[config(default)]
    panics: Vec<String>,
}

impl Hooked {
    fn call(&self, ctx: &mut Context, hook: &str) -> NodeResult<()> {
        ctx.log(LogLevel::Info, format!("{} {hook}", ctx.node().name().unwrap()));
        assert!(!self.panics.iter().any(|one| one == hook), "in {hook}");
        if self.errs.iter().any(|one| one == hook) { Err(NodeError::new(hook)) } else { Ok(()) }
    }
}

impl NodeExecutor for Hooked {
    type State = Held;

    fn execute(&self, ctx: &mut Context, state: &mut Held) -> NodeResult {
        assert_eq!(state.token.is_none(), ctx.is_start());
        *state.token = ctx.variable("token").and_then(|token| token.to());
        (0..ctx.child_count()).for_each(|child| _ = ctx.tick_child(child));
        if !ctx.is_start() {
            self.call(ctx, "tick")?;
        }
        Ok(Status::Running)
    }

    fn on_halt(&self, ctx: &mut Context, _: &mut Held) -> NodeResult<()> {
        self.call(ctx, "halt")
    }

    fn on_end(&self, ctx: &mut Context, _: &mut Held, _: Ending) -> NodeResult<()> {
        self.call(ctx, "end")
    }
}

#[node_executor(action, manual, keeps_state)]
fn keeper(ctx: &mut Context, #[state] state: &mut Held) {
    *state.token = ctx.variable("token").and_then(|token| token.to());
}

#[node_executor(decorator, manual)]
fn greedy(ctx: &mut Context) -> Status {
    ctx.tick_child(1)
}

/// Catches its child's panic, and ticks it again.
#[node_executor(decorator, manual)]
fn stubborn(ctx: &mut Context) -> Status {
    std::panic::catch_unwind(AssertUnwindSafe(|| ctx.tick_child(0)))
        .unwrap_or_else(|_| ctx.tick_child(0))
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Unmakeable;

impl Default for Unmakeable {
    fn default() -> Self {
        panic!("no state")
    }
}

#[node_executor(decorator, manual)]
fn never_starts(ctx: &mut Context, #[state] _: &mut Unmakeable) -> Status {
    ctx.tick_child(0)
}

fn hooked(name: &str, config: Json, children: &[Json]) -> Json {
    json!({ "type": "Hooked", "name": name, "config": config, "children": children })
}

struct Run {
    agent: Agent,
    host: Capture,
    token: Token,
}

impl Run {
    /// An agent after its first tick. With `picks`, its tree runs under a bound SubTree.
    fn start(root: Json, picks: bool) -> Run {
        let mut library = library(plugin![Hooked, Keeper, Greedy, Stubborn, NeverStarts]);
        let mut tree = load(&mut library, json!({ "name": "inner", "root": root })).unwrap();
        if picks {
            let root = json!({ "type": "SubTree", "bindings": { "treeAssetId": "plan" } });
            tree = load(&mut library, json!({ "blackboard": { "plan": "inner" }, "root": root }))
                .unwrap();
        }
        let mut run =
            Run { agent: Agent::new(&tree), host: Capture::new(()), token: Token::default() };
        run.agent.set("token", run.token.clone()).unwrap();
        run.tick();
        run
    }

    /// `top` has the children `left`, with `deep` below it, and `right`.
    fn family(deep: Json, picks: bool) -> Run {
        let left = hooked("left", json!({}), &[hooked("deep", deep, &[])]);
        Run::start(hooked("top", json!({}), &[left, hooked("right", json!({}), &[])]), picks)
    }

    fn tick(&mut self) -> Status {
        self.agent.tick(1.0, &mut self.host)
    }

    fn calls(&mut self) -> String {
        lines(&mut self.host).join(", ")
    }

    /// The test and the variable hold the token too.
    fn live_states(&self) -> usize {
        Arc::strong_count(&self.token) - 2
    }
}

const THE_REST: &str = "left halt, left end, right halt, right end, top halt, top end";

#[test]
fn a_stop_halts_left_to_right_and_deepest_first_and_drops_each_state() {
    for picks in [false, true] {
        let mut run = Run::family(json!({}), picks);
        assert_eq!(run.live_states(), 4);
        run.agent.stop(&mut run.host);
        run.agent.stop(&mut run.host);
        assert_eq!(run.calls(), format!("deep halt, deep end, {THE_REST}"));
        assert_eq!(run.live_states(), 0);
    }
}

#[test]
fn dropping_an_agent_drops_running_and_kept_states_and_calls_no_hook() {
    for picks in [false, true] {
        let root = parent("Sequence", [leaf("Keeper", json!({})), hooked("last", json!({}), &[])]);
        let run = Run::start(root, picks);
        assert_eq!(run.live_states(), 2);
        drop(run.agent);
        assert_eq!((Arc::strong_count(&run.token), run.host.log.len()), (1, 0));
    }
}

#[test]
fn kept_state_outlasts_a_restart() {
    let mut run = Run::start(leaf("Keeper", json!({})), false);
    run.agent.restart(&mut run.host);
    assert_eq!(run.live_states(), 1);
}

#[test]
fn an_error_fails_the_node_and_halts_its_children() {
    let root = hooked("top", json!({ "errs": ["tick"] }), &[hooked("child", json!({}), &[])]);
    let mut run = Run::start(root, false);
    assert_eq!(run.tick(), Status::Failure);
    assert_eq!(run.calls(), "child tick, top tick, child halt, child end, top end");
    assert_eq!((faults(&mut run.host), run.live_states()), (vec!["tick".into()], 0));
    assert_eq!(run.tick(), Status::Running);
}

#[test]
fn an_error_in_a_hook_is_a_fault_and_skips_no_other_hook() {
    let mut run = Run::family(json!({ "errs": ["halt", "end"] }), false);
    run.agent.restart(&mut run.host);
    assert_eq!(run.calls(), format!("deep halt, deep end, {THE_REST}"));
    assert_eq!(faults(&mut run.host), ["halt", "end"]);
    assert!(!run.agent.is_stopped());
}

#[test]
fn a_node_that_panics_stops_its_agent_with_every_node_halted() {
    for picks in [false, true] {
        let mut run = Run::family(json!({ "panics": ["tick"] }), picks);
        assert_eq!(run.tick(), Status::Failure);
        assert_eq!(run.calls(), format!("deep tick, deep halt, deep end, {THE_REST}"));
        assert_eq!(run.host.faults[0].node().unwrap().name(), Some("deep"));
        assert_eq!(faults(&mut run.host), ["the node panicked, and the agent is stopped: in tick"]);
        assert!(run.agent.is_stopped() && run.live_states() == 0);

        run.agent.restart(&mut run.host);
        assert_eq!((run.tick(), run.live_states()), (Status::Running, 4));
    }
}

#[test]
fn a_hook_that_panics_runs_once_and_the_other_nodes_are_still_halted() {
    for picks in [false, true] {
        for (hook, calls) in [("halt", "deep halt"), ("end", "deep halt, deep end")] {
            let mut run = Run::family(json!({ "panics": [hook] }), picks);
            run.agent.restart(&mut run.host);
            assert_eq!(run.calls(), format!("{calls}, {THE_REST}"));
            assert_eq!(faults(&mut run.host).len(), 1);
            assert!(run.agent.is_stopped() && run.live_states() == 0);
        }
    }
}

#[test]
fn a_panic_while_a_branch_is_interrupted_stops_the_agent_before_the_new_branch_acts() {
    for picks in [false, true] {
        let alarm = json!({ "type": "BlackboardExists", "abortType": "both", "config": { "key": "alarm" } });
        let react = parent("Sequence", [alarm, leaf("Log", json!({ "message": "reacts" }))]);
        let root = parent("Selector", [react, hooked("old", json!({ "panics": ["halt"] }), &[])]);
        let mut run = Run::start(root, picks);
        run.agent.set("alarm", true).unwrap();
        assert_eq!((run.tick(), run.calls()), (Status::Failure, "old halt".into()));
        assert_eq!(run.host.faults[0].node().unwrap().name(), Some("old"));
        assert!(run.agent.active_nodes().is_empty() && run.live_states() == 0);
    }
}

#[test]
fn ticking_a_child_that_is_not_there_is_a_fault() {
    let mut run = Run::start(parent("Greedy", [leaf("Idle", json!({}))]), false);
    assert_eq!(run.agent.status(), Some(Status::Failure));
    assert_eq!(faults(&mut run.host), ["the node has no child 1 to tick now"]);
}

#[test]
fn a_node_that_catches_a_panic_and_ticks_again_ticks_its_own_child() {
    let root = parent("Stubborn", [parent("NeverStarts", [hooked("orphan", json!({}), &[])])]);
    let mut run = Run::start(root, false);
    assert_eq!((run.agent.status(), run.live_states()), (Some(Status::Failure), 0));
    assert_eq!(faults(&mut run.host), ["the node panicked, and the agent is stopped: no state"]);
}
