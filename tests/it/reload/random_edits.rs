//! Random edits to random trees, while an agent runs them.

use std::collections::BTreeMap;

use bt_core::{Agent, Rng, Tree};
use serde_json::{Value as Json, json};

use crate::random::{Case, TOP, World, seeds};

/// Changes a few nodes as a designer might. `fresh` numbers the new ones.
fn edit(node: &mut Json, dice: &Rng, fresh: &mut usize) {
    let mut new = |mut node: Json| {
        *fresh += 1;
        node["id"] = json!(format!("new{fresh}"));
        node
    };
    let is_composite =
        ["Sequence", "Selector", "Parallel", "Race", "Quorum", "If", "Switch", "Machine"]
            .iter()
            .any(|kind| node["type"].as_str().unwrap().contains(kind));
    let work = json!({ "type": "Work", "config": { "ticks": 2, "succeeds": dice.index(2) == 0 } });
    let children = node.get_mut("children").and_then(Json::as_array_mut);
    let Some(children) = children.filter(|children| !children.is_empty()) else { return };
    let (at, other) = (dice.index(children.len()), dice.index(children.len()));
    match dice.index(24) {
        0 if is_composite => children.insert(at, new(work)),
        1 if is_composite => _ = children.remove(at),
        2 | 3 => children.swap(at, other),
        4 => children[at] = new(work),
        5 | 6 => {
            let kind = ["Sequence", "Selector", "Inverter", "Wrap", "Parallel"][dice.index(5)];
            children[at] = new(json!({ "type": kind, "children": [children[at].take()] }));
        }
        7 if children[at]["children"][0].is_object() => {
            children[at] = children[at]["children"][0].take()
        }
        _ => {}
    }
    children.iter_mut().for_each(|child| edit(child, dice, fresh));
}

/// Edits every tree of the case. An edit that does not load is taken back.
fn edited(case: &mut Case, dice: &Rng, fresh: &mut usize) -> Tree {
    let before = case.trees.clone();
    case.trees.values_mut().for_each(|tree| edit(&mut tree["root"], dice, fresh));
    case.library().load_str(&case.trees[TOP].to_string()).unwrap_or_else(|_| {
        case.trees = before;
        case.load()
    })
}

#[test]
fn through_any_reloads_every_start_meets_exactly_one_end() {
    let mut halts_by_reloads = 0;
    for mut case in seeds(120).map(Case::new) {
        let (dice, mut fresh) = (Rng::new(!case.seed), 0);
        let (mut agent, mut world) = (case.agent(&case.load()), World::default());
        let mut journal = Vec::new();
        for index in 0..case.steps.len() {
            while dice.index(4) == 0 {
                agent.reload(&edited(&mut case, &dice, &mut fresh), &mut world);
            }
            halts_by_reloads += world.journal.len();
            journal.extend(case.steps[index].run(&mut agent, &mut world).journal);
            assert!(!agent.is_stopped(), "{case}\na node panicked in step {index}");
        }
        agent.stop(&mut world);
        let mut open = BTreeMap::<&str, usize>::new();
        for line in journal.iter().chain(&world.journal) {
            let (id, what) = line.split_once(' ').unwrap();
            let runs = open.entry(id).or_default();
            if what == "start" {
                *runs += 1;
            } else if what.starts_with("end") {
                *runs =
                    runs.checked_sub(1).unwrap_or_else(|| panic!("{case}\nno start for {line}"));
            }
        }
        open.retain(|_, runs| *runs > 0);
        assert!(open.is_empty(), "{case}\nnever ended: {open:?}");
    }
    assert!(halts_by_reloads > 40 || std::env::var("BT_SEEDS").is_ok(), "{halts_by_reloads}");
}

#[test]
fn a_save_opens_in_a_changed_tree_with_the_nodes_that_a_reload_keeps() {
    for mut case in seeds(120).map(Case::new) {
        let (dice, mut fresh) = (Rng::new(!case.seed), 0);
        let (mut agent, mut world) = (case.agent(&case.load()), World::default());
        for index in 0..12 {
            case.steps[index].run(&mut agent, &mut world);
            if index % 3 == 2 {
                let (saved, tree) = (agent.snapshot(), edited(&mut case, &dice, &mut fresh));
                let mut restored = Agent::new(&tree);
                let mut changes = restored.restore(&saved);
                // A reload halts those nodes.
                changes.retain(|change| !matches!(change, bt_core::Change::HaltMissed { .. }));
                assert_eq!(changes, agent.reload(&tree, &mut world), "{case}");
                assert_eq!(restored.active_nodes(), agent.active_nodes(), "{case}");
                // Nodes that wait to start again are part of the state too.
                assert_eq!(restored.restore(&agent.snapshot()), [], "{case}");
                assert_eq!(restored.state_hash(), agent.state_hash(), "{case}");
                assert_eq!(agent.clone().state_hash(), agent.state_hash(), "{case}");
            }
        }
    }
}
