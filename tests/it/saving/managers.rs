//! Saving a whole manager.

use bt_core::prelude::*;
use bt_core::{AgentId, Change, Reload, ReloadQueue};
use serde_json::json;

use super::lockstep::Crowd;
use super::through_json;
use crate::random::{Case, World};
use crate::reload::{file, library, load};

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
    crowd.manager.restore(&saved, &crowd.trees).unwrap();
    assert_eq!(
        [&sets[0], &sets[1]].map(|set| set.get::<f64>("globalNumber")),
        [Some(5.0), Some(1.0)]
    );
}

#[test]
fn a_checkpoint_keeps_tracers_undrained_events_and_the_sets_that_the_game_holds() {
    let root = json!(["Sequence", { "type": "EmitEvent", "config": { "event": "begun" } }, "Wait"]);
    let mut library = library();
    library.set_globals(Globals::new(crate::random::global_declarations()).unwrap());
    let (tree, mut manager) = (load(&mut library, root), Manager::new());
    let (id, squad) = (manager.add(Agent::new(&tree)), Agent::new(&tree).globals().fresh());
    squad.set("globalNumber", -0.0).unwrap();
    manager.get_mut(id).unwrap().update(|agent| agent.set_globals(&squad)).unwrap();
    manager.get_mut(id).unwrap().set("path", std::sync::Arc::new(7_u8)).unwrap();
    let (checkpoint, hash) = (manager.checkpoint(), manager.state_hash());

    for _ in 0..2 {
        manager
            .get_mut(id)
            .unwrap()
            .update(|agent| agent.set_tracer(bt_core::trace::Recorder::new(1)));
        manager.get_mut(id).unwrap().unset("path");
        let later = manager.add(Agent::new(&tree));
        manager.tick(0.5, &mut ());
        [5.0, 0.0].into_iter().for_each(|number| squad.set("globalNumber", number).unwrap());

        assert_eq!(manager.roll_back(&checkpoint), []);
        assert_eq!((manager.state_hash(), manager.get(later).is_none()), (hash, true));
        assert!(squad.get::<f64>("globalNumber").unwrap().is_sign_negative());
        let agent = manager.get(id).unwrap();
        assert!(agent.has_tracer() && agent.get::<std::sync::Arc<u8>>("path").is_some());
        assert_eq!(manager.drain::<bt_core::Event>().count(), 2);
    }
}

#[test]
fn a_sleeper_whose_global_has_changed_takes_the_same_turn_after_a_restore() {
    let mut library = library();
    library.set_globals(Globals::new(crate::random::global_declarations()).unwrap());
    let alarmed = json!({ "type": "Conditional", "abortType": "both",
        "config": { "blackboardKey": "globalFlag", "expectedValue": true } });
    let busy = load(&mut library, json!("A"));
    let sleeper = load(&mut library, json!(["Selector", [alarmed, "B"], "Idle"]));
    for flags in [&[true][..], &[true, false]] {
        let run = |is_restored: bool| {
            let (mut manager, globals) = (Manager::new(), Agent::new(&busy).globals().clone());
            globals.set("globalFlag", false).unwrap();
            [&busy, &busy, &sleeper].into_iter().for_each(|tree| _ = manager.add(Agent::new(tree)));
            manager.set_frame_cap(Some(1));
            (0..3).for_each(|_| manager.tick(0.25, &mut ()));
            for flag in flags {
                globals.set("globalFlag", *flag).unwrap();
                if is_restored {
                    let saved = through_json(&manager.snapshot());
                    assert_eq!(manager.restore(&saved, [&busy, &sleeper]).unwrap(), []);
                }
            }
            let frames = (0..30).map(|_| (manager.tick(0.25, &mut ()), manager.state_hash()));
            frames.collect::<Vec<_>>()
        };
        assert_eq!(run(true), run(false));
    }
}

#[test]
fn a_paused_agents_event_loses_its_dead_entity_in_the_next_frame() {
    let (mut manager, id) = asleep(&waiting("guard", 100));
    let (mut expected, _) = asleep(&waiting("guard", 100));
    let world = &mut World { dead: vec![Entity::from_bits(7)], ..World::default() };
    for (manager, payload) in
        [(&mut manager, Entity::from_bits(7).into()), (&mut expected, Value::NULL)]
    {
        manager.get_mut(id).unwrap().pause();
        manager.get_mut(id).unwrap().send("seen", payload);
        manager.tick(1.0, world);
    }
    assert_eq!(manager.state_hash(), expected.state_hash());
}

#[test]
fn a_queue_reloads_so_many_agents_a_frame_and_its_reloads_in_order() {
    let [first, second, third, other] = [1, 2, 3, 4].map(|seconds| waiting("guard", 100 * seconds));
    let (mut manager, mut queue) = (Manager::new(), ReloadQueue::new());
    let ids: Vec<_> =
        (0..700).map(|index| manager.add(Agent::new([&first, &other][index % 2]))).collect();
    manager.take(ids[2]);
    let running =
        |manager: &Manager, tree| manager.iter().filter(|one| one.tree().is_same(tree)).count();
    queue.push(Reload::swap(&first, &second));
    let changes = queue.apply(&mut manager, 100, &mut ());
    assert!(changes.iter().all(|(_, change)| matches!(change, Change::TreeChanged { .. })));
    assert_eq!((changes.len(), running(&manager, &second)), (100, 100));

    queue.push(Reload::swap(&second, &third));
    let mut counts = Vec::new();
    while !queue.is_empty() {
        manager.tick(1.0, &mut ());
        counts.push(queue.apply(&mut manager, 100, &mut ()).len());
    }
    assert_eq!(counts, [100, 100, 100, 100, 100, 98]);
    assert_eq!([&third, &other].map(|tree| running(&manager, tree)), [349, 350]);
}
