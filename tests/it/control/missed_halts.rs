//! A restore calls no node, so it makes up for the end of each TakeToken and Finally that it drops.

use bt_core::document::Declaration;
use bt_core::meta::{NodeKind, NodeMeta};
use bt_core::{Change, NodeDefinition, Snapshot};

use super::*;
use crate::reload::lines;

/// A decorator that starts again in a restore or a copy.
struct Fragile;

impl NodeExecutor for Fragile {
    type State = Transient<u8>;

    fn execute(&self, ctx: &mut Context, state: &mut Transient<u8>) -> NodeResult {
        *state = Transient::new(1);
        Ok(ctx.tick_child(0))
    }
}

fn globals() -> Globals {
    Globals::new([Declaration::new("attackers", bt_core::ValueType::Number).with_default(0)])
        .unwrap()
}

/// Has the global `attackers` and the variable `count`, in a library of its own.
fn tree(root: Json) -> Tree {
    let (mut library, meta) = (library(), NodeMeta::new("Fragile", NodeKind::Decorator));
    library.registry_mut().replace(NodeDefinition::executor(meta, |_| Some(Fragile)));
    library.set_globals(globals());
    let document = json!({ "name": "orc", "blackboard": { "count": 0 }, "root": node(&root) });
    library.load(file(&document)).unwrap()
}

fn token(key: &str) -> Json {
    with("TakeToken", json!({ "key": key }), json!(["A"]))
}

fn in_state(name: &str, child: Json) -> Json {
    json!(["StateMachine", { "type": "State", "name": name, "children": [child] }])
}

fn save(agent: &Agent) -> Snapshot {
    Snapshot::from_json(&agent.snapshot().with_globals(agent.globals()).to_json()).unwrap()
}

/// Returns the `counter` of each missed halt.
fn owed(changes: &[Change]) -> Vec<Option<&str>> {
    let lost = changes.iter().filter_map(|change| match change {
        Change::HaltMissed { counter, .. } => Some(counter.as_deref()),
        _ => None,
    });
    lost.collect()
}

#[test]
fn a_token_whose_run_cannot_go_on_is_given_back() {
    for key in ["attackers", "count"] {
        let fragile = json!(["Fragile", token(key)]);
        for (old, new, takes_it_again) in [
            (in_state("Fight", token(key)), in_state("Combat", token(key)), true),
            (token(key), with("TakeToken", json!({ "key": key }), json!(["B"])), true),
            (fragile.clone(), fragile, true),
            (token(key), json!("B"), false),
        ] {
            let mut agent = Agent::new(&tree(new));
            let changes = agent.restore(&save(&started(&tree(old))));
            assert_eq!((owed(&changes), agent.get(key)), (vec![None], Some(0)), "{changes:?}");
            assert_eq!(agent.tick(1.0, &mut ()), Status::Running);
            assert_eq!(agent.get(key), Some(i32::from(takes_it_again)));
        }
    }
}

#[test]
fn a_token_whose_run_goes_on_is_kept() {
    let old = json!(["Parallel", token("attackers"), ["Fragile", "B"]]);
    let mut agent = Agent::new(&tree(old.clone()));
    let changes = agent.restore(&save(&started(&tree(old))));
    assert_eq!((changes.len(), owed(&changes), agent.get("attackers")), (1, vec![], Some(1)));
}

#[test]
fn a_global_that_was_not_saved_with_the_agent_is_left_to_the_game() {
    let mut agent = Agent::new(&tree(json!("B")));
    agent.set("attackers", 1).unwrap();
    let changes = agent.restore(&started(&tree(token("attackers"))).snapshot());
    assert_eq!((owed(&changes), agent.get("attackers")), (vec![Some("attackers")], Some(1)));

    let original = started(&tree(json!(["Fragile", token("attackers")])));
    assert_eq!(original.clone().get("attackers"), Some(1));
}

#[test]
fn a_manager_gives_tokens_back_in_a_restore_and_a_rollback() {
    let root = json!(["Fragile", token("attackers")]);
    let (old, new, mut crowd) = (tree(root.clone()), tree(root), Manager::new());
    let id = crowd.add(Agent::new(&old));
    crowd.tick(1.0, &mut ());
    let (mut loaded, checkpoint) = (Manager::new(), crowd.checkpoint());
    loaded.restore(&crowd.snapshot(), [&new]).unwrap();
    (0..2).for_each(|_| _ = crowd.roll_back(&checkpoint));
    for mut crowd in [loaded, crowd] {
        assert_eq!(crowd.get(id).unwrap().get("attackers"), Some(0));
        crowd.tick(1.0, &mut ());
        assert_eq!(crowd.get(id).unwrap().get("attackers"), Some(1));
    }
}

#[test]
fn a_token_that_is_given_back_wakes_those_who_wait_for_it() {
    let mut watching = token("attackers");
    watching["abortType"] = "lower-priority".into();
    let named = |name: &str, root: Json| json!({ "name": name, "root": node(&root) });
    let trees = |holder: Json| {
        let mut library = library();
        library.set_globals(globals());
        [named("holder", holder), named("waiter", json!(["Selector", watching, "Idle"]))]
            .map(|document| library.load(file(&document)).unwrap())
    };
    for is_waiter_first in [false, true] {
        let ([holder, waiter], mut crowd) = (trees(token("attackers")), Manager::new());
        let spare = crowd.add(Agent::new(&tree(json!("Idle"))));
        let first = (!is_waiter_first).then(|| crowd.remove(spare, &mut ()));
        crowd.add(Agent::new(&holder));
        crowd.tick(1.0, &mut ());
        first.unwrap_or_else(|| crowd.remove(spare, &mut ()));
        let id = crowd.add(Agent::new(&waiter));
        (0..3).for_each(|_| crowd.tick(1.0, &mut ()));
        assert!(crowd.get(id).unwrap().is_asleep());

        let mut loaded = Manager::new();
        loaded.restore(&crowd.snapshot(), &trees(json!("Idle"))).unwrap();
        assert_eq!(loaded.get(id).unwrap().get("attackers"), Some(0));
        loaded.tick(1.0, &mut ());
        assert_eq!(loaded.get(id).unwrap().get("attackers"), Some(1));
    }
}

#[test]
fn a_cleanup_that_is_lost_is_reported() {
    let saved = save(&started(&tree(json!(["Finally", "A", "B"]))));
    let said = lines(Agent::new(&tree(json!("C"))).restore(&saved)).join("\n");
    assert!(
        said.contains("Finally was dropped without a halt: its clean-up did not finish"),
        "{said}"
    );
}
