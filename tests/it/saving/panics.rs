//! A panic in the code of a state costs a restore or a reload only that node or agent.

use std::cell::Cell;

use bt_core::prelude::*;
use bt_core::{AgentId, Change, Reload};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::json;

use crate::reload::{library, load};

thread_local! {
    /// The method that panics, for the state of the second agent or for a new one.
    static BREAKS: Cell<&'static str> = const { Cell::new("") };
}

struct Brittle(u64);

impl Brittle {
    fn passing(method: &str, owner: u64) -> u64 {
        assert!(BREAKS.get() != method || owner != 1, "{method} broke");
        owner
    }
}

impl Default for Brittle {
    fn default() -> Self {
        Brittle::passing("default", 1);
        Brittle(9)
    }
}

impl Clone for Brittle {
    fn clone(&self) -> Self {
        Brittle(Brittle::passing("clone", self.0))
    }
}

impl Drop for Brittle {
    fn drop(&mut self) {
        Brittle::passing("drop", self.0);
    }
}

impl Serialize for Brittle {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        Brittle::passing("serialize", self.0).serialize(to)
    }
}

impl<'de> Deserialize<'de> for Brittle {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        u64::deserialize(from).map(|owner| Brittle(Brittle::passing("deserialize", owner)))
    }
}

#[node_executor(action, manual)]
fn runs(ctx: &mut Context, #[state] state: &mut Brittle) -> Status {
    state.0 = ctx.entity().to_bits();
    Status::Running
}

#[node_executor(action, manual, keeps_state)]
fn keeps(ctx: &mut Context, #[state] state: &mut Brittle) -> Status {
    state.0 = ctx.entity().to_bits();
    Status::Running
}

fn tree(root: serde_json::Value) -> Tree {
    let mut library = library();
    library.registry_mut().add_plugin(&bt_core::plugin![Runs, Keeps]).unwrap();
    load(&mut library, root)
}

fn crowd(tree: &Tree) -> (Manager, [AgentId; 3]) {
    let mut manager = Manager::new();
    let ids =
        [0, 1, 2].map(|bits| manager.add(Agent::new(tree).with_entity(Entity::from_bits(bits))));
    manager.tick(1.0, &mut ());
    (manager, ids)
}

fn breaking<R>(method: &'static str, work: impl FnOnce() -> R) -> R {
    BREAKS.set(method);
    let result = work();
    BREAKS.set("");
    result
}

/// The agents whose changes tell of a panic.
fn blamed(changes: &[(AgentId, Change)]) -> Vec<AgentId> {
    let mut ids: Vec<_> = changes
        .iter()
        .filter(|(_, change)| change.to_string().contains(" broke"))
        .map(|one| one.0)
        .collect();
    ids.dedup();
    ids
}

fn assert_all_run(manager: &mut Manager, tree: &Tree, nodes: usize) {
    manager.tick(1.0, &mut ());
    let running =
        |agent: bt_core::AgentRef| (agent.tree().is_same(tree), agent.active_nodes().len());
    assert_eq!(manager.iter().map(running).collect::<Vec<_>>(), [(true, nodes); 3]);
}

#[test]
fn a_restore_reports_a_panic_and_restores_every_agent() {
    let tree = tree(json!(["Parallel", "Runs", "Runs", "Keeps", "Wait"]));
    for (method, victims) in [("default", 0), ("clone", 0), ("drop", 1), ("deserialize", 1)] {
        let (mut manager, ids) = crowd(&tree);
        let (saved, hash) = (manager.snapshot(), manager.state_hash());
        let changes = breaking(method, || manager.restore(&saved, [&tree]).unwrap());
        assert_eq!(blamed(&changes), ids[1..][..victims], "{method}: {changes:?}");
        assert_eq!(manager.state_hash() == hash, method != "deserialize", "{method}");
        assert_all_run(&mut manager, &tree, 4);
    }
}

#[test]
fn a_snapshot_leaves_out_a_state_that_panics_as_it_is_written() {
    let tree = tree(json!("Runs"));
    let (mut manager, ids) = crowd(&tree);
    let saved = breaking("serialize", || manager.snapshot());
    assert!(
        saved.unsaved().map(|one| one.to_string()).all(|line| line.contains("serialize broke"))
    );
    let changes = manager.restore(&saved, [&tree]).unwrap();
    assert!(matches!(&changes[..], [(id, Change::NodeStartsAgain { .. })] if *id == ids[1]));
}

#[test]
fn a_reload_reports_a_panic_and_reloads_every_agent() {
    let old = tree(json!(["Parallel", "Runs", "Runs", "Keeps", "A"]));
    for last in ["A", "B"] {
        let new = tree(json!(["Parallel", "Runs", "Runs", "Keeps", last]));
        for (method, victims) in [("default", 0), ("clone", 1), ("drop", 1)] {
            let ((mut manager, ids), host) = (crowd(&old), &mut bt_core::Capture::new(()));
            let changes = breaking(method, || manager.reload(&Reload::swap(&old, &new), host));
            assert_eq!(blamed(&changes), ids[1..][..victims], "{method}: {changes:?}");
            // A panic in a halt stops its agent, with a fault.
            assert_eq!(manager.get(ids[1]).unwrap().is_stopped(), !host.faults.is_empty());
            if !host.faults.is_empty() {
                manager.get_mut(ids[1]).unwrap().restart(host);
            }
            assert_all_run(&mut manager, &new, 5);
        }
    }
}

#[test]
fn an_agent_that_cannot_be_made_for_its_new_tree_is_reported() {
    let [old, new] = [json!("Runs"), json!("Keeps")].map(tree);
    let (mut manager, ids) = crowd(&old);
    let saved = manager.snapshot();
    let changes = breaking("default", || manager.reload(&Reload::swap(&old, &new), &mut ()));
    assert_eq!(blamed(&changes), ids);
    assert!(manager.iter().all(|agent| agent.is_stopped() && agent.active_nodes().is_empty()));

    let changes = breaking("default", || manager.restore(&saved, [&new]).unwrap());
    assert_eq!((blamed(&changes), manager.len()), (ids.into(), 0));
    assert!(!ids.contains(&manager.add(Agent::new(&new))));

    let mut agent = Agent::new(&new);
    let (saved, hash) = (crate::reload::started(&old).snapshot(), agent.state_hash());
    let changes = breaking("default", || agent.restore(&saved));
    assert!(matches!(changes[..], [Change::Panicked { .. }]) && agent.state_hash() == hash);
}

/// Logs how many children it has, after it has caught a panic of theirs.
#[node_executor(decorator, manual)]
fn catches(ctx: &mut Context) -> Status {
    let tick = std::panic::AssertUnwindSafe(|| ctx.tick_child(0));
    assert!(std::panic::catch_unwind(tick).is_err());
    let children = ctx.child_count().to_string();
    ctx.log(bt_core::LogLevel::Info, children);
    Status::Success
}

#[test]
fn a_node_that_catches_its_childs_panic_is_itself_again() {
    let mut library = library();
    library.registry_mut().add_plugin(&bt_core::plugin![Runs, Catches]).unwrap();
    let root = json!(["Parallel", ["Catches#catcher", ["Timeout", "Runs"]], "Runs#later"]);
    let (mut agent, mut host) = (Agent::new(&load(&mut library, root)), bt_core::Capture::new(()));
    breaking("default", || agent.tick(1.0, &mut host));
    assert_eq!((host.log[0].node().unwrap().id(), host.log[0].message()), (Some("catcher"), "1"));
    assert_eq!(host.faults[0].node().unwrap().id(), Some("later"));
}
