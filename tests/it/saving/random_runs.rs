//! Random runs that are cut at random ticks go on as the unbroken ones do.

use bt_core::{Agent, Rng};

use super::{through_json, through_postcard};
use crate::random::{Case, World, seeds};

/// Runs each case twice, and passes the second agent through `cut` before about every third step.
pub fn assert_cuts_change_nothing(count: u64, cut: impl Fn(&Case, Agent, &mut World) -> Agent) {
    for case in seeds(count).map(Case::new) {
        let (tree, dice) = (case.load(), Rng::new(!case.seed));
        let (mut unbroken, mut broken) = (case.agent(&tree), case.agent(&tree));
        let (mut world, mut other_world) = (World::default(), World::default());
        for (index, step) in case.steps.iter().enumerate() {
            if dice.index(3) == 0 {
                if dice.index(4) == 0 {
                    unbroken.send("ping", 0.1);
                    broken.send("ping", 0.1);
                }
                broken = cut(&case, broken, &mut other_world);
                assert_eq!(broken.state_hash(), unbroken.state_hash(), "{case}\nat step {index}");
            }
            let expected = step.run(&mut unbroken, &mut world);
            assert_eq!(step.run(&mut broken, &mut other_world), expected, "{case}\nstep {index}");
        }
        assert_eq!(broken.snapshot(), unbroken.snapshot(), "{case}");
    }
}

#[test]
fn a_restored_agent_goes_on_as_the_unbroken_one() {
    assert_cuts_change_nothing(100, |case, agent, _| {
        let saved = agent.snapshot().with_globals(agent.globals());
        let read = if case.seed % 2 == 0 { through_json(&saved) } else { through_postcard(&saved) };
        assert_eq!(read, saved);
        // Nothing is shared with the agent that was saved, as in another process.
        let mut restored = Agent::new(&case.load());
        assert_eq!(restored.restore(&read), [], "{case}");
        restored
    });
}

#[test]
fn a_restore_leaves_nothing_of_what_the_agent_did_since() {
    assert_cuts_change_nothing(100, |case, mut agent, _| {
        let saved = agent.snapshot().with_globals(agent.globals());
        let mut elsewhere = World::default();
        case.steps.iter().rev().take(5).for_each(|step| _ = step.run(&mut agent, &mut elsewhere));
        agent.send("pong", 1);
        assert_eq!(agent.restore(&saved), [], "{case}");
        agent
    });
}

#[test]
fn a_copy_goes_on_as_the_original() {
    assert_cuts_change_nothing(100, |_, agent, _| agent.clone());
}

#[test]
fn reloading_the_same_tree_changes_nothing() {
    assert_cuts_change_nothing(100, |case, mut agent, world| {
        assert_eq!(agent.reload(&case.load(), world), [], "{case}");
        agent
    });
}

#[test]
fn hashes_differ_where_snapshots_do() {
    let mut by_hash = std::collections::HashMap::new();
    for case in seeds(100).map(Case::new) {
        let (mut agent, mut world) = (case.agent(&case.load()), World::default());
        for step in &case.steps {
            step.run(&mut agent, &mut world);
            let saved = agent.snapshot();
            let text = format!("{saved:?}").replace(&format!("ticks: {},", saved.ticks()), "");
            let state = text.split_once("SavedAgent").unwrap().1.to_owned();
            // A slot is no part of what is stored, and differs from tree to tree.
            let state: Vec<_> = state
                .split("slot: ")
                .map(|part| part.split_once('}').unwrap().1.to_owned())
                .collect();
            assert_eq!(
                *by_hash.entry(agent.state_hash()).or_insert(state.clone()),
                state,
                "{case}"
            );
        }
    }
}
