//! A manager that is saved and restored at random frames keeps in step with one that never is.

use std::sync::LazyLock;

use bt_core::prelude::*;
use bt_core::{AgentId, Fault, LogLine, Rng};

use super::{through_json, through_postcard};
use crate::random::{Case, Input, World, seeds};

/// A world that may say when its entities die.
#[derive(Clone)]
struct Level {
    world: World,
    counts_despawns: bool,
}

impl Host for Level {
    fn resource<'w>(&'w self, request: &mut Request<'w>) {
        self.world.resource(request);
    }

    fn is_alive(&self, entity: Entity) -> bool {
        self.world.is_alive(entity)
    }

    fn despawn_count(&self) -> Option<u64> {
        self.counts_despawns.then_some(self.world.dead.len() as u64)
    }

    fn fault(&mut self, fault: Fault) {
        self.world.fault(fault);
    }

    fn log(&mut self, line: LogLine) {
        self.world.log(line);
    }
}

/// Agents of a random tree and of one that mostly sleeps, with shared and own globals and several periods.
pub struct Crowd {
    pub manager: Manager,
    pub trees: [Tree; 2],
    dice: Rng,
    level: Level,
}

/// It wakes for a global of each kind, an entity and a time, so that sleepers are common.
const SLEEPER: &str = r#"{ "name": "sleeper", "blackboard": { "number0": 0 }, "root": { "type": "Selector", "children": [
    { "type": "Sequence", "children": [
        { "type": "Check", "abortType": "both", "config": { "expr": "globalFlag or globalEntity != null or entity0 != null" } },
        { "type": "ModifyBlackboardValue", "config": { "key": "number0", "operation": "add", "value": 1 } },
        { "type": "Wait", "config": { "duration": 1.5 } } ] },
    { "type": "RestartOnChange", "config": { "key": "globalNumber" }, "children": [{ "type": "Wait", "config": { "duration": 3 } }] }
] } }"#;

fn load(case: &Case) -> [Tree; 2] {
    let mut library = case.library();
    [&case.trees[crate::random::TOP].to_string(), SLEEPER]
        .map(|text| library.load_str(text).unwrap())
}

impl Crowd {
    pub fn new(case: &Case) -> Crowd {
        let (trees, mut manager, dice) = (load(case), Manager::new(), Rng::new(case.seed));
        let squad = Agent::new(&trees[0]).globals().fresh();
        // A thread takes 256 slots, so some crowds leave a gap between their agents.
        let gap = if case.seed.is_multiple_of(8) { 256 } else { 0 };
        let mut fillers = Vec::new();
        for index in 0..8 {
            let mut agent = Agent::new(&trees[usize::from(index % 2 == 1)]).with_seed(index);
            if index % 3 == 0 {
                agent.set_globals(&squad).unwrap();
            }
            let id = manager.add(agent);
            manager.get_mut(id).unwrap().set_period([1, 1, 2, 3][dice.index(4)]);
            let gap = if index == 3 { gap } else { 0 };
            fillers.extend((0..gap).map(|_| manager.add(Agent::new(&trees[1]))));
        }
        fillers.into_iter().for_each(|id| _ = manager.take(id));
        manager.set_frame_cap([None, Some(1), Some(2), Some(5)][dice.index(4)]);
        let level = Level { world: World::default(), counts_despawns: dice.index(2) == 0 };
        Crowd { manager, trees, dice, level }
    }

    /// Gives each of a step's inputs to some agent, and now and then changes the crowd itself.
    fn prepare(&mut self, inputs: &[Input]) {
        let Crowd { manager, trees, dice, level } = self;
        let ids: Vec<AgentId> = manager.iter().map(|agent| agent.id()).collect();
        let any = || ids.get(dice.index(ids.len())).copied();
        for input in inputs {
            if let Some(agent) = any().and_then(|id| manager.get_mut(id)) {
                input.apply_managed(agent, &mut level.world);
            }
        }
        match (dice.index(32), any()) {
            (0, Some(id)) if ids.len() > 4 => _ = manager.remove(id, level),
            (1, _) => _ = manager.add(Agent::new(&trees[dice.index(2)])),
            (2, Some(id)) => manager.get_mut(id).unwrap().set_period(dice.index(4) as u32),
            (3, _) => manager.set_frame_cap([None, Some(1), Some(3)][dice.index(3)]),
            (4, Some(id)) => manager.get_mut(id).unwrap().pause(),
            (5 | 6, Some(id)) => manager.get_mut(id).unwrap().resume(),
            _ => {}
        }
    }

    /// Runs a frame, and returns all that can be seen of it.
    fn frame(&mut self, dt: f64) -> (u64, Vec<String>) {
        static POOL: LazyLock<rayon::ThreadPool> =
            LazyLock::new(|| rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap());
        let Crowd { manager, dice, level, .. } = self;
        if dice.index(4) == 0 {
            POOL.install(|| manager.tick_parallel(dt, level));
        } else {
            manager.tick(dt, level);
        }
        (manager.state_hash(), std::mem::take(&mut level.world.journal))
    }

    pub fn run(&mut self, case: &Case, step: usize) {
        self.prepare(&case.steps[step].inputs);
        self.frame(case.steps[step].dt);
    }

    /// Runs a few frames that a rollback must then undo.
    fn stray(&mut self, case: &Case) {
        let (dice, level) = (self.dice.clone(), self.level.clone());
        let sets = self.manager.iter().map(|agent| agent.globals().clone());
        let is_shared_set_saved = sets.into_iter().any(|set| set.is_same_set(&self.shared_set()));
        let shared = self.shared_set().snapshot();
        (0..3).for_each(|step| self.run(case, step * 7));
        if !is_shared_set_saved {
            self.shared_set().restore(&shared);
        }
        (self.dice, self.level) = (dice, level);
    }

    fn shared_set(&self) -> Globals {
        Agent::new(&self.trees[1]).globals().clone()
    }

    /// Saves and restores it in one of the ways that there are.
    fn interrupt(&mut self, case: &Case, dice: &Rng) {
        let way = dice.index(4);
        if way == 0 {
            let checkpoint = self.manager.checkpoint();
            self.stray(case);
            return assert_eq!(self.manager.roll_back(&checkpoint), [], "{case}");
        }
        let saved = self.manager.snapshot();
        let read = [Clone::clone, through_json, through_postcard][way - 1](&saved);
        if dice.index(4) == 0 {
            // As in another process. The game saves the set that no agent may be using.
            let shared = self.shared_set().snapshot();
            (self.manager, self.trees) = (Manager::new(), load(case));
            self.shared_set().restore(&shared);
        } else if dice.index(2) == 0 {
            self.stray(case);
        }
        assert_eq!(self.manager.restore(&read, &self.trees).unwrap(), [], "{case}");
    }
}

#[test]
fn a_manager_that_is_restored_at_random_frames_has_the_unbroken_ones_hash_in_every_frame() {
    let (mut frames, mut with_sleepers) = (0, 0);
    for case in seeds(150).map(Case::new) {
        let (mut unbroken, mut broken) = (Crowd::new(&case), Crowd::new(&case));
        let dice = Rng::new(!case.seed);
        for (index, step) in case.steps.iter().enumerate() {
            // Before the inputs, and between them and the frame.
            for inputs in [&[][..], &step.inputs] {
                unbroken.prepare(inputs);
                broken.prepare(inputs);
                if dice.index(6) == 0 {
                    broken.interrupt(&case, &dice);
                    let hashes = [&broken, &unbroken].map(|crowd| crowd.manager.state_hash());
                    assert_eq!(hashes[0], hashes[1], "{case}\nbefore frame {index}");
                }
            }
            assert_eq!(broken.frame(step.dt), unbroken.frame(step.dt), "{case}\nframe {index}");
            let asleep = |crowd: &Crowd| -> Vec<_> {
                crowd.manager.iter().map(|agent| agent.is_asleep()).collect()
            };
            assert_eq!(asleep(&broken), asleep(&unbroken), "{case}\nframe {index}");
            frames += 1;
            with_sleepers += usize::from(asleep(&unbroken).contains(&true));
        }
    }
    assert!(frames < 1000 || with_sleepers * 2 > frames, "{with_sleepers} of {frames}");
}
