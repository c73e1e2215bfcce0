//! What the workloads of `bt` share.

use bt_core::prelude::*;

use crate::{Case, DT, Subject};

/// A manager whose agents count their work in `acts`.
pub struct Crowd {
    pub manager: Manager,
    pool: Option<rayon::ThreadPool>,
}

impl Crowd {
    pub fn new(case: &Case, agents: impl Iterator<Item = Agent>) -> Crowd {
        let mut manager = Manager::new();
        agents.for_each(|agent| _ = manager.add(agent));
        let pool = (case.threads > 1)
            .then(|| rayon::ThreadPoolBuilder::new().num_threads(case.threads).build());
        Crowd { manager, pool: pool.transpose().expect("threads can be started") }
    }
}

impl Subject for Crowd {
    fn frame(&mut self) {
        match &self.pool {
            Some(pool) => pool.install(|| self.manager.tick_parallel(DT, &mut ())),
            None => self.manager.tick(DT, &mut ()),
        }
    }

    fn checksum(&self) -> u64 {
        self.manager.iter().map(|agent| agent.get("acts").unwrap_or(0)).sum()
    }
}

pub fn acts(agent: &Agent) -> u64 {
    agent.get("acts").unwrap_or(0)
}

/// Adds to a number on the blackboard.
#[inline]
pub fn add(ctx: &mut Context, variable: Out<f64>, amount: f64) -> NodeResult<()> {
    let number = ctx.get(variable)?.unwrap_or(0.0);
    ctx.set(variable, number + amount)
}

/// Loads a tree that is written in this crate, and so has no errors.
pub fn load(library: &mut Library, json: &str) -> Tree {
    library.load_str(json).expect("the benchmark's trees load")
}
