//! A tree of about 200 nodes, with subtrees, services, observers, cooldowns and bindings.

use bt_core::prelude::*;
use bt_core::{AgentId, Rng, Variable};

use crate::crowd::{Crowd, acts, add, load};
use crate::{Case, DT, Subject};

#[node_executor(action)]
fn work(
    ctx: &mut Context,
    #[config(default = 1, min = 1, bind)] ticks: u32,
    #[config(default = "acts")] acts: Out<f64>,
    #[state] done: &mut u32,
) -> NodeResult {
    *done += 1;
    add(ctx, acts, 1.0)?;
    Ok(if *done < ticks { Status::Running } else { Status::Success })
}

#[node_executor(service)]
fn grow_need(ctx: &mut Context, need: Out<f64>) -> NodeResult<()> {
    add(ctx, need, 1.0)
}

fn tree() -> Tree {
    let mut library = bt_nodes::library();
    for subtree in [
        include_str!("../trees/travel.bt.json"),
        include_str!("../trees/need.bt.json"),
        include_str!("../trees/job.bt.json"),
    ] {
        load(&mut library, subtree);
    }
    load(&mut library, include_str!("../trees/town.bt.json"))
}

fn townsperson(tree: &Tree, index: usize) -> Agent {
    let (mut agent, rng) = (Agent::new(tree).with_seed(index as u64), Rng::new(!(index as u64)));
    for (name, most) in
        [("hunger", 12), ("thirst", 12), ("fatigue", 12), ("boredom", 12), ("job", 5)]
    {
        agent.set(name, rng.index(most)).expect("it is a number");
    }
    agent
}

/// What the game does to the town: each frame, a write to 2% of the agents.
struct Happenings {
    rng: Rng,
    variables: [Variable; 3],
    agents: usize,
}

impl Happenings {
    fn new(tree: &Tree, case: &Case) -> Self {
        Happenings {
            rng: Rng::new(1),
            variables: ["danger", "alarm", "job"]
                .map(|name| tree.variable(name).expect("the town has it")),
            agents: case.agents,
        }
    }

    fn writes(&self) -> impl Iterator<Item = (usize, &Variable, Value)> {
        let [danger, alarm, job] = &self.variables;
        (0..self.agents.div_ceil(50)).map(move |_| {
            match (self.rng.index(self.agents), self.rng.index(4)) {
                (agent, 0) => (agent, danger, true.into()),
                (agent, 1) => (agent, alarm, true.into()),
                (agent, _) => (agent, job, self.rng.index(5).into()),
            }
        })
    }
}

struct Town {
    crowd: Crowd,
    ids: Vec<AgentId>,
    happenings: Happenings,
}

pub fn in_manager(case: &Case) -> Box<dyn Subject> {
    let tree = tree();
    let crowd = Crowd::new(case, (0..case.agents).map(|index| townsperson(&tree, index)));
    Box::new(Town {
        ids: crowd.manager.iter().map(|agent| agent.id()).collect(),
        crowd,
        happenings: Happenings::new(&tree, case),
    })
}

impl Subject for Town {
    fn frame(&mut self) {
        for (index, variable, value) in self.happenings.writes() {
            let mut agent = self.crowd.manager.get_mut(self.ids[index]).expect("none is removed");
            agent.set(variable, value).expect("the types fit");
        }
        self.crowd.frame();
    }

    fn checksum(&self) -> u64 {
        self.crowd.checksum()
    }
}

/// The same town as plain agents, none of which is ever skipped.
pub fn checksum(case: &Case) -> u64 {
    let tree = tree();
    let (mut agents, happenings): (Vec<_>, _) = (
        (0..case.agents).map(|index| townsperson(&tree, index)).collect(),
        Happenings::new(&tree, case),
    );
    for _ in 0..case.all_frames() {
        happenings.writes().for_each(|(index, variable, value)| {
            agents[index].set(variable, value).expect("the types fit")
        });
        agents.iter_mut().for_each(|agent| _ = agent.tick(DT, &mut ()));
    }
    agents.iter().map(acts).sum()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_town_has_about_two_hundred_nodes() {
        let nodes = super::tree().nodes().len();
        assert!((180..=220).contains(&nodes), "{nodes}");
    }
}
