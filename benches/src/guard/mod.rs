//! The workload that every subject runs: a guard who flees, shoots, reloads, chases and patrols.

#[cfg(feature = "bevy")]
mod bevy;
mod bonsai;
mod bt;
mod components;
mod floor;
mod lite;

#[cfg(feature = "bevy")]
pub use bevy::{bevy, bevy_asleep, bevy_components, bevy_floor};
pub use bonsai::bonsai;
pub use bt::{equipped, expressions, in_manager, tree};
pub use components::{components, hecs, hecs_scheduled, parameters};
pub use floor::floor;
pub use lite::lite;

use crate::Case;

/// A guard's numbers, for the subjects that keep them in a struct.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "bevy", derive(bevy_ecs::component::Component))]
struct Guard {
    hp: i32,
    dist: i32,
    ammo: i32,
    acts: u32,
    /// How many ticks its running action has had.
    ticks: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Test {
    IsHurt,
    IsClose,
    HasAmmo,
    IsNear,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Action {
    Flee,
    Shoot,
    Reload,
    Chase,
    Patrol,
}

impl Guard {
    fn new(index: usize) -> Guard {
        Guard {
            hp: 100,
            dist: (index * 7 % 40) as i32,
            ammo: (index % 5) as i32,
            acts: 0,
            ticks: 0,
        }
    }

    #[inline]
    fn test(&self, test: Test) -> bool {
        match test {
            Test::IsHurt => self.hp < 25,
            Test::IsClose => self.dist < 5,
            Test::HasAmmo => self.ammo > 0,
            Test::IsNear => self.dist < 20,
        }
    }

    /// One tick of an action. True when it is done.
    #[inline]
    fn act(&mut self, action: Action) -> bool {
        self.ticks += 1;
        let is_done = match action {
            Action::Flee => {
                (self.dist, self.acts) = (self.dist + 4, self.acts + 1);
                if self.ticks == 3 {
                    self.hp = 100;
                }
                self.ticks == 3
            }
            Action::Shoot => {
                (self.ammo, self.hp, self.acts) = (self.ammo - 1, self.hp - 9, self.acts + 2);
                true
            }
            Action::Reload => {
                if self.ticks == 2 {
                    (self.ammo, self.acts) = (4, self.acts + 3);
                }
                self.ticks == 2
            }
            Action::Chase => {
                (self.dist, self.acts) = (self.dist - 3, self.acts + 5);
                true
            }
            Action::Patrol => {
                (self.dist, self.acts) = (self.dist - 1, self.acts + 7);
                self.ticks == 4
            }
        };
        if is_done {
            self.ticks = 0;
        }
        is_done
    }
}

/// The guards of a case, in its order.
fn guards(case: &Case) -> impl Iterator<Item = Guard> + use<> {
    let mut guards: Vec<_> = (0..case.agents).map(Guard::new).collect();
    if case.is_shuffled {
        let rng = bt_core::Rng::new(1);
        (1..guards.len()).rev().for_each(|last| guards.swap(last, rng.index(last + 1)));
    }
    guards.into_iter()
}

/// Returns a line of `dist ammo` for each guard, as the programs in other languages read them.
pub fn as_lines(case: &Case) -> String {
    guards(case).map(|guard| format!("{} {}\n", guard.dist, guard.ammo)).collect()
}

/// The sum of acts: as published for the two standard sizes, and else as the floor gives it.
pub fn checksum(case: &Case) -> u64 {
    match (case.agents, case.all_frames()) {
        (10_000, 300) => 7_310_250,
        (100_000, 100) => 26_430_000,
        (_, frames) => {
            let mut guards = floor(case);
            (0..frames).for_each(|_| guards.frame());
            guards.checksum()
        }
    }
}
