//! Which nodes go on, start again, or are halted.

use bt_core::prelude::*;
use bt_core::trace::{HaltCause, TraceEvent, Tracer};
use bt_core::{Capture, ChildMoves};
use serde_json::{Value as Json, json};

use super::{calls, document, file, lines, load, started, tick};

/// Runs its children in order, and remembers which by index.
#[node_executor(composite, manual)]
struct Counted {
    #[config(default = false)]
    follows: bool,
}

impl NodeExecutor for Counted {
    type State = usize;

    fn execute(&self, ctx: &mut Context, at: &mut usize) -> NodeResult {
        while *at < ctx.child_count() && ctx.tick_child(*at) != Status::Running {
            *at += 1;
        }
        Ok(if *at < ctx.child_count() { Status::Running } else { Status::Success })
    }

    fn follow_children(&self, at: &mut usize, moves: &ChildMoves) -> bool {
        self.follows && moves.new_index(*at).map(|new| *at = new).is_some()
    }
}

#[node_executor(action, manual)]
struct Brittle;

impl NodeExecutor for Brittle {
    type State = ();

    fn execute(&self, _: &mut Context, _: &mut ()) -> NodeResult {
        Ok(Status::Running)
    }

    fn on_halt(&self, _: &mut Context, _: &mut ()) -> NodeResult<()> {
        panic!("it broke")
    }
}

fn library() -> Library {
    let mut library = super::library();
    library.registry_mut().add_plugin(&bt_core::plugin![Counted, Brittle]).unwrap();
    library
}

/// The calls of a reload after one tick, and those of the next tick.
fn reloaded(old: Json, new: Json) -> [String; 2] {
    let mut agent = started(&load(&mut library(), old));
    agent.reload(&load(&mut library(), new), &mut ());
    [calls(&mut agent), tick(&mut agent)]
}

#[test]
fn a_composite_follows_its_running_child_to_its_new_place() {
    let new = json!(["Sequence", "Yes", "Yes", "A#a", "B"]);
    assert_eq!(reloaded(json!(["Sequence", "A#a"]), new), ["", "A:tick"]);
}

#[test]
fn without_an_id_a_node_matches_by_place_and_type() {
    let old = || json!(["Sequence", "Yes", "A"]);
    assert_eq!(reloaded(old(), json!(["Sequence", "No", "A", "B"])), ["", "A:tick"]);
    assert_eq!(reloaded(old(), json!(["Sequence", "A"])), ["A:halt", "A:start"]);
    assert_eq!(reloaded(old(), json!(["Selector", "No", "A"])), ["A:halt", "No:start A:start"]);
}

#[test]
fn a_node_may_gain_or_lose_an_id_but_not_change_it() {
    assert_eq!(reloaded(json!("A"), json!("A#a")), ["", "A:tick"]);
    assert_eq!(reloaded(json!("A#a"), json!("A")), ["", "A:tick"]);
    assert_eq!(reloaded(json!("A#a"), json!("A#b")), ["A:halt", "A:start"]);
    assert_eq!(reloaded(json!("A#a"), json!("B#a")), ["A:halt", "B:start"]);
}

#[test]
fn a_node_that_calls_another_action_is_another_node() {
    let calling = |name| json!({ "type": "ExecuteAction", "config": { "actionName": name } });
    assert_eq!(reloaded(calling("A"), calling("B")), ["A:halt", "B:start"]);
}

#[test]
fn only_the_parent_of_a_node_that_is_gone_starts_again() {
    let with = |last| json!(["Sequence", "Yes", ["Selector", "No", last]]);
    assert_eq!(reloaded(with("A"), with("B")), ["A:halt", "No:start B:start"]);
    let with = |last| json!(["Sequence", "Yes", ["Scan", last]]);
    assert_eq!(reloaded(with("A"), with("B")), ["A:halt Scan:end", "Scan:start Scan:tick B:start"]);
}

#[test]
fn a_branch_that_starts_again_leaves_the_one_beside_it_alone() {
    let with = |last| json!(["Parallel", "A", ["Sequence", "Yes", last]]);
    assert_eq!(reloaded(with("B"), with("C")), ["B:halt", "A:tick Yes:start C:start"]);
}

#[test]
fn nodes_that_only_route_may_come_and_go_above_a_running_one() {
    let (bare, wrapped) = (json!("A#a"), json!(["Root", ["Selector", "No", ["Inverter", "A#a"]]]));
    assert_eq!(reloaded(bare.clone(), wrapped.clone()), ["", "A:tick"]);
    assert_eq!(reloaded(wrapped, bare.clone()), ["", "A:tick"]);
    assert_eq!(reloaded(bare, json!(["Scan", "A#a"])), ["A:halt", "Scan:start Scan:tick A:start"]);
}

#[test]
fn a_parallel_remembers_which_of_its_moved_children_have_finished() {
    let (old, new) =
        (json!(["Parallel", "Yes#y", "A#a"]), json!(["Parallel", "A#a", "B", "Yes#y"]));
    assert_eq!(reloaded(old, new), ["", "A:tick B:start"]);
}

#[test]
fn the_selectors_that_keep_lists_follow_their_children() {
    let score = |value, child: &str| json!([{ "type": "Score", "id": child, "config": { "value": value } }, child]);
    for kind in ["WeightedSelector", "UtilitySelector"] {
        let (failed, running) = (score(1e12, "No"), score(1.0, "A"));
        let (old, new) = (json!([kind, failed, running]), json!([kind, running, failed]));
        assert_eq!(reloaded(old, new), ["", "A:tick"], "{kind}");
    }
}

#[test]
fn a_games_composite_starts_again_when_its_children_move_unless_it_follows_them() {
    let with = |follows: bool, children: &[&str]| -> Json {
        let parent = json!({ "type": "Counted", "config": { "follows": follows } });
        [parent].into_iter().chain(children.iter().map(|child| json!(child))).collect()
    };
    let moved = |follows| reloaded(with(follows, &["A#a"]), with(follows, &["Yes", "A#a"]));
    assert_eq!(moved(false), ["A:halt", "Yes:start A:start"]);
    assert_eq!(moved(true), ["", "A:tick"]);
    assert_eq!(reloaded(with(false, &["Yes", "A"]), with(false, &["Yes", "A"])), ["", "A:tick"]);
}

#[test]
fn changed_config_applies_from_the_next_tick_to_a_timer_that_keeps_its_start() {
    let wait = |duration| json!({ "type": "Wait", "config": { "duration": duration } });
    let mut agent = started(&load(&mut library(), wait(100)));
    assert_eq!(
        lines(agent.reload(&load(&mut library(), wait(2)), &mut ())),
        ["the tree `test` has changed"]
    );
    assert_eq!([(); 2].map(|()| agent.tick(1.0, &mut ())), [Status::Running, Status::Success]);
}

#[test]
fn a_limit_is_kept_wherever_its_node_moves() {
    let limited = json!(["RunLimit#once", "Yes"]);
    let new = json!(["Selector", "No", ["Retry", limited], "A"]);
    assert_eq!(reloaded(limited, new), ["", "No:start"]);
}

#[test]
fn a_new_observer_that_holds_takes_over_and_an_old_one_does_not() {
    let watching = |id: &str, child| {
        let test = json!({ "type": "Conditional", "id": id, "abortType": "lower-priority", "config": { "blackboardKey": "unset" } });
        json!([test, child])
    };
    let old = || json!(["Selector", watching("old", "No"), "A#a"]);
    assert_eq!(
        reloaded(old(), json!(["Selector", "No", watching("old", "No"), "A#a"])),
        ["", "A:tick"]
    );
    let new = json!(["Selector", watching("old", "No"), watching("new", "B"), "A#a"]);
    assert_eq!(reloaded(old(), new), ["", "A:halt B:start"]);
}

#[test]
fn an_id_belongs_to_the_use_of_the_subtree_that_it_is_in() {
    let mut library = library();
    library.add("step", file(&document(json!(["RunLimit#limit", "Yes"]))));
    let using = |id| json!({ "type": "SubTree", "id": id, "config": { "treeAssetId": "step" } });
    let mut agent = started(&load(&mut library, json!(["Selector", using("spent")])));
    let new = json!(["Sequence", using("fresh"), using("spent"), "A"]);
    agent.reload(&load(&mut library, new), &mut ());
    assert_eq!(tick(&mut agent), "Yes:start");
}

#[test]
fn a_tree_may_become_empty_and_come_back() {
    let empty = || json!({ "type": "A", "disabled": true });
    assert_eq!(reloaded(json!("A"), empty()), ["A:halt", ""]);
    assert_eq!(reloaded(empty(), json!("A")), ["", "A:start"]);
}

#[test]
fn what_is_gone_and_what_starts_again_are_reported() {
    let mut agent = started(&load(&mut library(), json!(["Sequence#main", "A#a"])));
    let changes = agent.reload(&load(&mut library(), json!(["Sequence#main", "B"])), &mut ());
    let expected = [
        "the tree `test` has changed",
        r#"the running node Sequence "main" > A "a" is gone"#,
        r#"Sequence "main" starts again: its running child was removed"#,
    ];
    assert_eq!(lines(changes), expected);
}

#[test]
fn a_hook_that_panics_in_a_reload_stops_the_agent_with_all_else_halted() {
    let with = |first| json!(["Parallel", ["Sequence", first], "A"]);
    let (mut agent, mut host) = (started(&load(&mut library(), with("Brittle"))), Capture::new(()));
    agent.reload(&load(&mut library(), with("B")), &mut host);
    assert!(agent.is_stopped() && host.faults[0].message().contains("it broke"));
    assert_eq!(calls(&mut agent), "A:halt");
    agent.restart(&mut ());
    assert_eq!(tick(&mut agent), "B:start A:start");
}

#[derive(Default)]
struct Story(Vec<String>);

impl Tracer for Story {
    fn trace(&mut self, event: &TraceEvent) {
        self.0.push(match *event {
            TraceEvent::Start { node, .. } => format!("start {node}"),
            TraceEvent::Halt { node, cause: HaltCause::Reload, .. } => format!("halt {node}"),
            TraceEvent::Reset { .. } => "reset".into(),
            _ => return,
        });
    }
}

#[test]
fn a_tracer_hears_the_halts_of_a_reload_and_the_starts_that_follow() {
    let with = |last| json!(["Root", ["Sequence", last]]);
    let mut agent = started(&load(&mut library(), with("A")));
    agent.set_tracer(Story::default());
    agent.reload(&load(&mut library(), with("B")), &mut ());
    tick(&mut agent);
    assert_eq!(
        agent.tracer::<Story>().unwrap().0.join(", "),
        "reset, halt A, halt Sequence, halt Root, reset, start Root, start Sequence, start B"
    );
}

#[test]
fn a_clean_up_that_picks_a_tree_during_a_reload_disturbs_no_other_picked_tree() {
    let picks = |id: &str, name: &str| json!({ "type": "SubTree", "id": id, "config": { "treeAssetId": name }, "bindings": { "treeAssetId": "plan" } });
    let mut library = library();
    library.add("quick", super::file(&super::document(json!("Yes"))));
    library.add("slow", super::file(&super::document(json!("B"))));
    let [old, new] = ["A", "C"].map(|body| {
        load(
            &mut library,
            json!([
                "Parallel",
                ["Finally", body, picks("first", "quick")],
                picks("second", "slow")
            ]),
        )
    });
    let mut agent = started(&old);
    agent.reload(&new, &mut ());
    assert_eq!(calls(&mut agent), "A:halt Yes:start");
    assert_eq!(tick(&mut agent), "C:start B:tick");
}
