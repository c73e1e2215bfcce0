//! What a rollback does to each guard in each frame: copy it, hash it, or save and restore it.

use bt_core::prelude::*;

use crate::{Case, DT, Subject, guard};

/// Guards at all stages of their work, each with a spare agent and the hash that it has.
struct Rollback {
    guards: Vec<(Agent, Agent, u64)>,
    /// Gives whether its result was right, where that is known at once.
    work: fn(&Agent, &mut Agent, u64) -> bool,
    right: u64,
}

fn rollback(case: &Case, work: fn(&Agent, &mut Agent, u64) -> bool) -> Rollback {
    let tree = guard::tree();
    let guard = |index: usize| {
        let mut guard = Agent::new(&tree);
        (0..=index % 50).for_each(|_| _ = guard.tick(DT, &mut ()));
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
