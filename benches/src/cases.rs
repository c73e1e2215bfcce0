//! The list of what is measured.

use std::fmt;

use crate::{Subject, guard, rollback, setup, shapes, sleepers, town};

/// How large the cases are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Size {
    /// As the figures are quoted.
    Full,
    /// Enough to check the checksums.
    Tiny,
}

/// One subject on one workload.
#[derive(Clone, Copy)]
pub struct Case {
    pub(crate) subject: &'static str,
    pub(crate) workload: &'static str,
    pub(crate) agents: usize,
    pub(crate) frames: usize,
    /// Frames before the clock starts, to reach a steady state.
    pub(crate) warm_up: usize,
    pub(crate) threads: usize,
    /// Whether the guards stand in a random order, which a branch predictor cannot learn.
    pub(crate) is_shuffled: bool,
    pub(crate) build: fn(&Case) -> Box<dyn Subject>,
    pub(crate) expected: fn(&Case) -> u64,
}

impl Case {
    /// Returns the same case with another number of agents.
    #[must_use]
    pub fn with_agents(self, agents: usize) -> Case {
        Case { agents, ..self }
    }

    pub(crate) fn all_frames(&self) -> usize {
        self.warm_up + self.frames
    }

    /// Each agent adds one in each frame.
    fn ticks(&self) -> u64 {
        (self.agents * self.all_frames()) as u64
    }

    fn agent_count(&self) -> u64 {
        self.agents as u64
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {} {}", self.subject, self.workload, self.agents, self.threads)
    }
}

/// Every case, in the order in which each round runs them.
pub fn cases(size: Size) -> Vec<Case> {
    let guard = Case {
        subject: "bt",
        workload: "guard",
        agents: 10_000,
        frames: 300,
        warm_up: 0,
        threads: 1,
        is_shuffled: false,
        build: guard::in_manager,
        expected: guard::checksum,
    };
    let shuffled = |workload, build| Case { workload, build, is_shuffled: true, ..guard };
    // An agent allocates once, as it enters a world.
    let in_hecs = |workload, build| Case { warm_up: 1, frames: 299, ..shuffled(workload, build) };
    let shape =
        |workload, build| Case { workload, build, warm_up: 2, expected: Case::ticks, ..guard };
    let once = |workload, agents, build| Case {
        workload,
        agents,
        build,
        frames: 1,
        expected: Case::agent_count,
        ..guard
    };
    let mut cases = vec![
        Case { subject: "floor", ..shuffled("variables", guard::floor) },
        shuffled("variables", guard::in_manager),
        shuffled("expressions", guard::expressions),
        shuffled("components", guard::components),
        shuffled("parameters", guard::parameters),
        in_hecs("hecs", guard::hecs),
        Case {
            workload: "town",
            build: town::in_manager,
            warm_up: 120,
            expected: town::checksum,
            ..guard
        },
        shuffled("equipped", guard::equipped),
        Case { expected: Case::agent_count, ..shape("asleep-entity", sleepers::in_manager) },
        Case { subject: "bt-hecs", ..in_hecs("components", guard::hecs_scheduled) },
        Case {
            subject: "bt-hecs",
            expected: Case::agent_count,
            ..shape("asleep-entity", sleepers::in_hecs)
        },
        shape("timeouts-8", |case| shapes::timeouts(8, case)),
        Case { subject: "floor", build: guard::floor, ..guard },
        guard,
        #[cfg(feature = "bevy")]
        Case { subject: "bt-bevy", build: guard::bevy, ..guard },
        #[cfg(feature = "bevy")]
        Case { subject: "floor-bevy", ..shuffled("components", guard::bevy_floor) },
        #[cfg(feature = "bevy")]
        Case { subject: "bt-bevy", ..shuffled("components", guard::bevy_components) },
        #[cfg(feature = "bevy")]
        Case {
            subject: "bt-bevy",
            expected: Case::agent_count,
            ..shape("asleep-entity", guard::bevy_asleep)
        },
        Case { subject: "bonsai-bt", build: guard::bonsai, ..guard },
        Case { subject: "behavior-tree-lite", build: guard::lite, ..guard },
        Case { agents: 100_000, frames: 100, ..guard },
        Case { agents: 100_000, frames: 100, threads: 2, ..guard },
        Case { agents: 1_000_000, frames: 100, ..guard },
        shape("sequences-1", |case| shapes::sequences(1, case)),
        shape("sequences-8", |case| shapes::sequences(8, case)),
        shape("watch-1", |case| shapes::watch(1, case)),
        shape("watch-16", |case| shapes::watch(16, case)),
        Case { expected: Case::agent_count, ..shape("asleep", shapes::asleep) },
        Case { frames: 100, ..shape("copy", rollback::copy) },
        Case { frames: 100, ..shape("hash", rollback::hash) },
        Case { frames: 10, ..shape("snapshot", rollback::snapshot) },
        Case { frames: 30, ..shape("rollback", rollback::checkpoint) },
        Case { frames: 3, ..shape("save", rollback::save) },
        Case { frames: 3, ..shape("reload", rollback::reload) },
        once("create", 100_000, setup::create),
        once("load", 1_000, setup::load),
        once("load", 10_000, setup::load),
        once("load", 100_000, setup::load),
    ];
    if size == Size::Tiny {
        for case in &mut cases {
            (case.agents, case.frames) =
                ((case.agents / 100).clamp(100, 1000), case.frames.min(60));
        }
    }
    cases
}
