//! Seeded random trees, with random inputs to run them on.
//!
//! ```text
//! let case = Case::new(seed);
//! let (mut agent, mut world) = (case.agent(&case.load()), World::default());
//! let run: Vec<Seen> = case.steps.iter().map(|step| step.run(&mut agent, &mut world)).collect();
//! ```

mod chains;
mod control;
mod dice;
mod formulas;
mod probes;
mod trees;

use std::collections::BTreeMap;
use std::fmt;

use bt_core::diagnostic::Source;
use bt_core::document::{Declaration, TreeFile};
use bt_core::prelude::*;
use bt_core::{Limits, Rng};
use serde_json::Value as Json;

use dice::Dice;
pub use dice::{MOODS, PARAMETERS, type_of};
pub use formulas::Formula;
pub use probes::{World, registry};

/// The name of the tree that an agent runs. The others are its subtrees.
pub const TOP: &str = "top";

/// The seeds of a property test: `0..count`, or the range `from..to` in `BT_SEEDS`.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    let Ok(range) = std::env::var("BT_SEEDS") else { return 0..count };
    let (from, to) = range.split_once("..").expect("BT_SEEDS is written from..to");
    from.parse().unwrap()..to.parse().unwrap()
}

/// A tree, its subtrees, and what the host does before each tick.
pub struct Case {
    pub seed: u64,
    /// Native documents by name. Every node has an id.
    pub trees: BTreeMap<String, Json>,
    /// The trees' expressions, by their text.
    pub formulas: BTreeMap<String, Formula>,
    pub steps: Vec<Step>,
}

#[derive(Debug)]
pub struct Step {
    pub inputs: Vec<Input>,
    pub dt: f64,
}

#[derive(Debug)]
pub enum Input {
    Set(&'static str, Value),
    Unset(&'static str),
    /// Written to the set itself, as another agent would.
    SetGlobal(&'static str, Value),
    Send(&'static str, Value),
    /// A change in the world, which no variable shows.
    Rain(bool),
    Despawn(Entity),
    Restart,
    Pause,
    Resume,
}

impl Input {
    pub fn apply(&self, agent: &mut Agent, world: &mut World) {
        match self {
            Input::Set(name, value) => agent.set(*name, value.clone()).unwrap(),
            Input::Unset(name) => agent.unset(*name),
            Input::SetGlobal(name, value) => agent.globals().set(name, value.clone()).unwrap(),
            Input::Send(event, payload) => agent.send(*event, payload.clone()),
            Input::Rain(is_raining) => world.is_raining = *is_raining,
            Input::Despawn(entity) => world.dead.push(*entity),
            Input::Restart => agent.restart(world),
            Input::Pause => agent.pause(),
            Input::Resume => agent.resume(),
        }
    }

    /// Gives it to an agent in a manager.
    pub fn apply_managed(&self, mut agent: bt_core::AgentMut, world: &mut World) {
        match self {
            Input::Set(name, value) => agent.set(*name, value.clone()).unwrap(),
            Input::Unset(name) => agent.unset(*name),
            Input::SetGlobal(name, value) => {
                agent.view().globals().set(name, value.clone()).unwrap()
            }
            Input::Send(event, payload) => agent.send(*event, payload.clone()),
            Input::Rain(is_raining) => world.is_raining = *is_raining,
            Input::Despawn(entity) => world.dead.push(*entity),
            Input::Restart => agent.restart(world),
            Input::Pause => agent.pause(),
            Input::Resume => agent.resume(),
        }
    }
}

/// All that a host can see of one step.
#[derive(Clone, Debug, PartialEq)]
pub struct Seen {
    pub status: Option<Status>,
    /// Hooks, log lines and faults, in order.
    pub journal: Vec<String>,
    /// The agent's own, and the globals.
    pub variables: BTreeMap<String, Value>,
}

pub fn global_declarations() -> [Declaration; 5] {
    let declare = |name| Declaration::new(name, type_of(name));
    [
        declare("globalFlag").with_default(false),
        declare("globalNumber").with_default(1),
        declare("globalVector").with_default(Vec2::new(1.0, 0.0)),
        declare("globalEntity"),
        declare("globalList"),
    ]
}

impl Case {
    pub fn new(seed: u64) -> Case {
        let dice = Dice(Rng::new(seed));
        let mut formulas = BTreeMap::new();
        let trees = trees::forest(&dice, &mut formulas);
        Case { seed, trees, formulas, steps: (0..30).map(|_| step(&dice)).collect() }
    }

    /// A library that knows the subtrees, and has globals of its own.
    pub fn library(&self) -> Library {
        let mut library = Library::new(registry());
        library.set_globals(Globals::new(global_declarations()).unwrap());
        for (name, tree) in self.trees.iter().filter(|(name, _)| *name != TOP) {
            let source = Source::new(name.as_str(), tree.to_string());
            library.add(name, TreeFile::read(&source, &Limits::default()));
        }
        library
    }

    pub fn load(&self) -> Tree {
        let loaded = self.library().load_str(&self.trees[TOP].to_string());
        loaded.unwrap_or_else(|problems| panic!("{problems}\n{self}"))
    }

    /// A seeded agent, whose globals no other shares.
    pub fn agent(&self, tree: &Tree) -> Agent {
        let mut agent = Agent::new(tree).with_seed(self.seed);
        agent.set_globals(&agent.globals().fresh()).unwrap();
        agent
    }
}

impl Step {
    /// Gives an agent the inputs, and ticks it.
    pub fn run(&self, agent: &mut Agent, world: &mut World) -> Seen {
        self.inputs.iter().for_each(|input| input.apply(agent, world));
        agent.tick(self.dt, world);
        Seen::of(agent, world)
    }
}

impl Seen {
    /// Empties the world's journal.
    pub fn of(agent: &Agent, world: &mut World) -> Seen {
        let own = agent.variables().into_iter().map(|(name, value)| (name.to_string(), value));
        let globals = agent.globals().declarations().iter();
        let globals =
            globals.filter_map(|one| Some((one.name.clone(), agent.globals().get(&one.name)?)));
        Seen::new(agent.status(), std::mem::take(&mut world.journal), own.chain(globals))
    }

    pub fn new(
        status: Option<Status>,
        journal: Vec<String>,
        variables: impl Iterator<Item = (String, Value)>,
    ) -> Seen {
        // An entity equals its number, so each is renumbered to tell the two apart.
        let mut renumber =
            |entity: Entity| Some(Entity::from_bits(entity.to_bits().wrapping_add(1000)));
        let variables = variables.map(|(name, value)| (name, value.map_entities(&mut renumber)));
        Seen { status, journal, variables: variables.collect() }
    }
}

fn step(dice: &Dice) -> Step {
    let input = |_| match dice.below(52) {
        0..18 => {
            let name = dice.pick(&["flag0", "flag1", "flag2", dice.variable(), dice.variable()]);
            Input::Set(name, dice.host_value_for(name))
        }
        18..20 => Input::Unset(dice.variable()),
        20..22 => Input::Set("pick", dice.value_for("pick").into()),
        22..25 | 40..43 => {
            let names =
                ["globalFlag", "globalNumber", "globalVector", "globalEntity", "globalList"];
            let name = dice.pick(&names[..dice.pick(&[2, 5])]);
            Input::SetGlobal(name, dice.host_value_for(name))
        }
        25..31 => Input::Send(dice.event(), dice.host_value_for("any0")),
        31..35 => Input::Rain(dice.one_in(2)),
        35 => Input::Restart,
        36 => Input::Pause,
        37..40 => Input::Resume,
        43..47 => Input::Despawn(dice.entity()),
        _ => {
            let name = dice.pick(&["entity0", "entity1", "list", "number0", "number1"]);
            Input::Set(name, dice.host_value_for(name))
        }
    };
    // Quiet steps are where an engine skips work.
    let inputs = (0..dice.pick(&[0, 0, 0, 1, 1, 2, 3])).map(input).collect();
    Step { inputs, dt: dice.pick(&[0.25, 0.25, 0.25, 0.125, 0.5, 0.0]) }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "BT_SEEDS={}..{}", self.seed, self.seed + 1)?;
        for (name, tree) in &self.trees {
            writeln!(f, "{name}: {}", tree["blackboard"])?;
            outline(&tree["root"], 1, f)?;
        }
        Ok(())
    }
}

fn outline(node: &Json, depth: usize, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let mut alone = node.clone();
    let children = alone.as_object_mut().and_then(|node| node.remove("children"));
    writeln!(f, "{:1$}{alone}", "", depth * 2)?;
    children
        .iter()
        .flat_map(Json::as_array)
        .flatten()
        .try_for_each(|one| outline(one, depth + 1, f))
}
