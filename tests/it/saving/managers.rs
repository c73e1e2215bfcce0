//! Saving a whole manager.

use bt_core::prelude::*;
use bt_core::{AgentId, Rng};
use serde_json::json;

use super::{through_json, through_postcard};
use crate::random::{Case, TOP, World, seeds};
use crate::reload::{file, library, load};

/// A manager of agents with shared and own globals, and of several periods.
pub struct Crowd {
    pub manager: Manager,
    pub tree: Tree,
    dice: Rng,
    world: World,
}

impl Crowd {
    pub fn new(case: &Case) -> Crowd {
        let (tree, mut manager) = (case.load(), Manager::new());
        let squad = Agent::new(&tree).globals().fresh();
        for index in 0..6 {
            let mut agent = Agent::new(&tree).with_seed(index);
            if index % 3 == 0 {
                agent.set_globals(&squad).unwrap();
            }
            let id = manager.add(agent);
            manager.get_mut(id).unwrap().set_period([1, 1, 3][index as usize / 2]);
        }
        // Under a cap a sleeper can miss a global that changes and changes back, while a snapshot
        // taken in between wakes it.
        let has = |tree: &serde_json::Value, text| tree.to_string().contains(text);
        let flips_globals = has(&case.trees[TOP], r#""key":"global"#)
            || (has(&case.trees[TOP], "SubTree")
                && case.trees.values().any(|tree| has(tree, r#":"global"#)));
        manager.set_frame_cap((case.seed % 3 < 2 && !flips_globals).then_some(2));
        Crowd { manager, tree, dice: Rng::new(case.seed), world: World::default() }
    }

    /// Gives a step's inputs to one agent, runs a frame, and tells all that can be seen.
    pub fn run(&mut self, case: &Case, step: usize) -> String {
        let Crowd { manager, tree, dice, world } = self;
        let ids: Vec<AgentId> = manager.iter().map(|agent| agent.id()).collect();
        for input in &case.steps[step].inputs {
            let Some(agent) = ids.get(dice.index(ids.len())).and_then(|id| manager.get_mut(*id))
            else {
                continue;
            };
            input.apply_managed(agent, world);
        }
        match dice.index(12) {
            0 if ids.len() > 1 => _ = manager.remove(ids[dice.index(ids.len())], world),
            1 => _ = manager.add(Agent::new(tree)),
            _ => {}
        }
        manager.tick(case.steps[step].dt, world);
        let agents: Vec<_> = manager
            .iter()
            .map(|agent| (agent.id(), agent.time(), agent.status(), agent.variables()))
            .collect();
        format!("{:?} {agents:?}", std::mem::take(&mut world.journal))
    }
}

#[test]
fn a_restored_manager_goes_on_as_the_unbroken_one() {
    for case in seeds(120).map(Case::new) {
        let (mut unbroken, mut broken) = (Crowd::new(&case), Crowd::new(&case));
        let dice = Rng::new(!case.seed);
        for step in 0..case.steps.len() {
            if dice.index(5) == 0 {
                let saved = broken.manager.snapshot();
                let read = if case.seed % 2 == 0 {
                    through_json(&saved)
                } else {
                    through_postcard(&saved)
                };
                if dice.index(2) == 0 {
                    (broken.manager, broken.tree) = (Manager::new(), case.load());
                } else {
                    broken.manager.tick(1.0, &mut World::default());
                }
                assert_eq!(broken.manager.restore(&read, [&broken.tree]).unwrap(), [], "{case}");
                assert_eq!(
                    broken.manager.state_hash(),
                    unbroken.manager.state_hash(),
                    "{case}\nstep {step}"
                );
            }
            assert_eq!(broken.run(&case, step), unbroken.run(&case, step), "{case}\nstep {step}");
        }
    }
}

fn waiting(name: &str, seconds: u32) -> Tree {
    let root = json!({ "type": "Wait", "config": { "duration": seconds } });
    library().load(file(&json!({ "name": name, "root": root }))).unwrap()
}

fn asleep(tree: &Tree) -> (Manager, AgentId) {
    let mut manager = Manager::new();
    let id = manager.add(Agent::new(tree));
    (0..5).for_each(|_| manager.tick(1.0, &mut ()));
    (manager, id)
}

#[test]
fn a_sleeping_agent_sleeps_on_unless_its_tree_has_changed() {
    let (mut manager, id) = asleep(&waiting("guard", 100));
    let saved = manager.snapshot();
    manager.restore(&saved, [&waiting("guard", 100)]).unwrap();
    assert!(manager.get(id).unwrap().is_asleep());
    assert_eq!(manager.restore(&saved, [&waiting("guard", 5)]).unwrap().len(), 1);
    manager.tick(1.0, &mut ());
    assert_eq!(manager.get(id).unwrap().status(), Some(Status::Success));
}

#[test]
fn a_sleeping_agent_is_saved_hashed_and_copied_with_the_time_that_it_has_slept() {
    let tree = waiting("guard", 100);
    let ((manager, id), mut alone) = (asleep(&tree), Agent::new(&tree));
    alone.run_to_end(1.0, 5, &mut ());
    let (managed, mut restored) = (manager.get(id).unwrap(), Agent::new(&tree));
    restored.restore(&managed.snapshot());
    let hashes = [managed.state_hash(), managed.to_agent().state_hash(), restored.state_hash()];
    assert_eq!(hashes, [alone.state_hash(); 3]);
}

#[test]
fn a_missing_or_ambiguous_tree_is_an_error_that_leaves_the_manager_untouched() {
    let (mut manager, _) = asleep(&waiting("guard", 100));
    let saved = manager.snapshot();
    assert_eq!(saved.tree_names().collect::<Vec<_>>(), ["guard"]);
    manager.add(Agent::new(&load(&mut library(), json!("A"))));
    let hash = manager.state_hash();
    let error = manager.restore(&saved, [&waiting("guards", 100)]).unwrap_err().to_string();
    assert!(error.contains("needs the tree `guard`") && error.contains("`guards`"), "{error}");
    let error = manager.restore(&saved, [&waiting("guard", 1), &waiting("guard", 2)]).unwrap_err();
    assert!(error.to_string().contains("several"));
    assert_eq!(manager.state_hash(), hash);
}

#[test]
fn a_rollback_writes_to_the_sets_of_globals_that_the_game_holds() {
    let mut crowd = Crowd::new(&Case::new(1));
    let sets: Vec<_> = crowd.manager.iter().take(2).map(|agent| agent.globals().clone()).collect();
    sets[0].set("globalNumber", 5).unwrap();
    let saved = crowd.manager.snapshot();
    sets.iter().for_each(|set| set.set("globalNumber", 9).unwrap());
    crowd.manager.restore(&saved, [&crowd.tree]).unwrap();
    assert_eq!(
        [&sets[0], &sets[1]].map(|set| set.get::<f64>("globalNumber")),
        [Some(5.0), Some(1.0)]
    );
}
