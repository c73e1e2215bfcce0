//! What a rollback does to each guard in each frame: copy it, hash it, or save and restore it.

use bt_core::prelude::*;
use bt_core::{ManagerSnapshot, Reload};

use crate::{Case, DT, Subject, guard};

/// Guards at all stages of their work, each with a spare agent and the hash that it has.
struct Rollback {
    guards: Vec<(Agent, Agent, u64)>,
    /// Returns whether its result was right, where that is known at once.
    work: fn(&Agent, &mut Agent, u64) -> bool,
    right: u64,
}

fn at_work(tree: &Tree, index: usize) -> Agent {
    let mut guard = Agent::new(tree);
    (0..=index % 50).for_each(|_| _ = guard.tick(DT, &mut ()));
    guard
}

fn rollback(case: &Case, work: fn(&Agent, &mut Agent, u64) -> bool) -> Rollback {
    let tree = guard::tree();
    let guard = |index: usize| {
        let guard = at_work(&tree, index);
        let hash = guard.state_hash();
        (guard, Agent::new(&tree), hash)
    };
    Rollback { guards: (0..case.agents).map(guard).collect(), work, right: 0 }
}

/// Replaces an earlier copy, as a ring of past frames does.
pub fn copy(case: &Case) -> Box<dyn Subject> {
    Box::new(rollback(case, |guard, spare, _| {
        *spare = guard.clone();
        true
    }))
}

pub fn hash(case: &Case) -> Box<dyn Subject> {
    let mut subject = rollback(case, |guard, _, hash| guard.state_hash() == hash);
    subject.guards.iter_mut().for_each(|(guard, spare, _)| *spare = guard.clone());
    Box::new(subject)
}

/// In memory, without a format.
pub fn snapshot(case: &Case) -> Box<dyn Subject> {
    Box::new(rollback(case, |guard, spare, _| spare.restore(&guard.snapshot()).is_empty()))
}

/// A manager of guards, and what is done to it as a whole in each frame.
struct Crowd {
    manager: Manager,
    trees: [Tree; 2],
    work: fn(&mut Manager, &mut [Tree; 2]) -> bool,
    hash: u64,
    right: u64,
}

fn crowd(case: &Case, work: fn(&mut Manager, &mut [Tree; 2]) -> bool) -> Box<dyn Subject> {
    let (trees, mut manager) = ([guard::tree(), guard::tree()], Manager::new());
    (0..case.agents).for_each(|index| _ = manager.add(at_work(&trees[0], index)));
    Box::new(Crowd { hash: manager.state_hash(), manager, trees, work, right: 0 })
}

/// Takes a checkpoint, and rolls back to it.
pub fn checkpoint(case: &Case) -> Box<dyn Subject> {
    crowd(case, |manager, _| manager.roll_back(&manager.checkpoint()).is_empty())
}

/// Writes JSON, reads it, and restores it.
pub fn save(case: &Case) -> Box<dyn Subject> {
    crowd(case, |manager, [tree, _]| {
        let read = ManagerSnapshot::from_json(&manager.snapshot().to_json());
        read.and_then(|read| manager.restore(&read, [&*tree]))
            .is_ok_and(|changes| changes.is_empty())
    })
}

/// Swaps the tree for another load of the same file.
pub fn reload(case: &Case) -> Box<dyn Subject> {
    crowd(case, |manager, trees| {
        trees.reverse();
        manager.reload(&Reload::swap(&trees[1], &trees[0]), &mut ()).is_empty()
    })
}

impl Subject for Crowd {
    fn frame(&mut self) {
        let is_right = (self.work)(&mut self.manager, &mut self.trees);
        self.right += if is_right { self.manager.len() as u64 } else { 0 };
    }

    fn checksum(&self) -> u64 {
        if self.manager.state_hash() == self.hash { self.right } else { 0 }
    }
}

impl Subject for Rollback {
    fn frame(&mut self) {
        for (guard, spare, hash) in &mut self.guards {
            self.right += u64::from((self.work)(guard, spare, *hash));
        }
    }

    fn checksum(&self) -> u64 {
        let differing = self.guards.iter().filter(|(_, spare, hash)| spare.state_hash() != *hash);
        self.right - differing.count() as u64
    }
}
