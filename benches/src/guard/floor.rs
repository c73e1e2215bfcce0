//! The same logic as an if/else over a `Vec` of structs.

use super::{Action, Guard, Test};
use crate::{Case, Subject};

struct Floor(Vec<(Guard, Option<Action>)>);

pub fn floor(case: &Case) -> Box<dyn Subject> {
    Box::new(Floor(super::guards(case).map(|guard| (guard, None)).collect()))
}

impl Subject for Floor {
    fn frame(&mut self) {
        for (guard, running) in &mut self.0 {
            tick(guard, running);
        }
    }

    fn checksum(&self) -> u64 {
        self.0.iter().map(|(guard, _)| u64::from(guard.acts)).sum()
    }
}

#[inline(always)]
pub(super) fn tick(guard: &mut Guard, running: &mut Option<Action>) {
    let action = running.unwrap_or_else(|| {
        if guard.test(Test::IsHurt) {
            Action::Flee
        } else if guard.test(Test::IsClose) {
            if guard.test(Test::HasAmmo) { Action::Shoot } else { Action::Reload }
        } else if guard.test(Test::IsNear) {
            Action::Chase
        } else {
            Action::Patrol
        }
    });
    *running = if guard.act(action) { None } else { Some(action) };
}
