//! Agents that the game stores, under a `Scheduler`.

use std::cell::Cell;
use std::task::Waker;

use bt_core::{Capture, Fault, LogLine, Schedule, Scheduler};

use super::*;
use crate::random::{Case, Seen, World, seeds};

type Scheduled = (Agent, Schedule);

fn lend(agents: &mut [Scheduled]) -> impl Iterator<Item = (&mut Agent, &mut Schedule)> {
    agents.iter_mut().map(|(agent, schedule)| (agent, schedule))
}

/// One frame of a quarter second, and who ticked in it.
fn beats(scheduler: &mut Scheduler, agents: &mut [Scheduled]) -> Vec<(usize, Beat)> {
    scheduler.tick(0.25, &mut (), lend(agents));
    let drained = agents
        .iter_mut()
        .enumerate()
        .map(|(index, (agent, _))| (index, agent.drain::<Beat>().next()));
    drained.filter_map(|(index, beat)| Some((index, beat?))).collect()
}

/// A world that counts its despawns, and the questions about its entities.
#[derive(Default)]
struct Counting {
    world: World,
    asked: Cell<usize>,
}

impl Host for Counting {
    fn resource<'w>(&'w self, request: &mut Request<'w>) {
        self.world.resource(request);
    }

    fn is_alive(&self, entity: Entity) -> bool {
        self.asked.update(|asked| asked + 1);
        self.world.is_alive(entity)
    }

    fn despawn_count(&self) -> Option<u64> {
        Some(self.world.dead.len() as u64)
    }

    fn fault(&mut self, fault: Fault) {
        self.world.fault(fault);
    }

    fn log(&mut self, line: LogLine) {
        self.world.log(line);
    }
}

#[test]
fn a_sleeper_runs_as_an_agent_that_is_always_ticked_when_the_host_counts_despawns() {
    let (mut steps, mut asleep) = (0, 0);
    for case in seeds(400).map(Case::new) {
        let (tree, mut scheduler, mut manager) = (case.load(), Scheduler::new(), Manager::new());
        let (mut alone, id) = (case.agent(&tree), manager.add(case.agent(&tree)));
        let mut stored = [(case.agent(&tree), Schedule::new())];
        let (mut world, mut hosts) = (World::default(), [Counting::default(), Counting::default()]);
        for (index, step) in case.steps.iter().enumerate() {
            for input in &step.inputs {
                input.apply(&mut stored[0].0, &mut hosts[0].world);
                input.apply_managed(manager.get_mut(id).unwrap(), &mut hosts[1].world);
            }
            scheduler.tick(step.dt, &mut hosts[0], lend(&mut stored));
            manager.tick(step.dt, &mut hosts[1]);
            let expected = (step.run(&mut alone, &mut world), alone.time());
            for (agent, host) in
                [&stored[0].0, &manager.get(id).unwrap().to_agent()].into_iter().zip(&mut hosts)
            {
                assert_eq!(
                    (Seen::of(agent, &mut host.world), agent.time()),
                    expected,
                    "{case}\nstep {index}"
                );
            }
            (steps, asleep) = (steps + 1, asleep + usize::from(stored[0].1.is_asleep()));
        }
    }
    assert!(steps < 3000 || asleep * 20 > steps, "asleep after only {asleep} of {steps} steps");
}

#[test]
fn periods_and_a_cap_give_the_turns_that_a_manager_gives() {
    let tree = tree(NodeSpec::new("Pulse"));
    for cap in [None, Some(0), Some(1), Some(3), Some(20)] {
        let periods = [1, 3, 1, 3, 2, 3, 1, 7, 3];
        let ((mut manager, ids), mut scheduler) = (crowd(&tree, periods.len()), Scheduler::new());
        ids.iter()
            .zip(periods)
            .for_each(|(id, period)| manager.get_mut(*id).unwrap().set_period(period));
        let mut stored = periods.map(|period| (Agent::new(&tree), Schedule::every(period)));
        manager.set_frame_cap(cap);
        scheduler.set_frame_cap(cap);
        for number in 0..40 {
            let managed =
                frame(&mut manager).into_iter().map(|(id, beat)| (id.to_bits() as usize, beat));
            assert_eq!(
                beats(&mut scheduler, &mut stored),
                managed.collect::<Vec<_>>(),
                "{cap:?}, frame {number}"
            );
        }
    }
}

#[test]
fn under_a_cap_each_agent_gets_its_turn_in_whatever_order_they_come() {
    let (tree, mut scheduler, rng) =
        (tree(NodeSpec::new("Pulse")), Scheduler::new(), bt_core::Rng::new(1));
    let mut stored: Vec<_> = (0..10).map(|_| (Agent::new(&tree), Schedule::new())).collect();
    scheduler.set_frame_cap(Some(2));
    for number in 0..50 {
        stored.swap(rng.index(10), rng.index(10));
        let ticked = beats(&mut scheduler, &mut stored);
        assert!(
            ticked.len() == 2 && (number < 5 || ticked.iter().all(|(_, beat)| beat.dt == 1.25)),
            "{ticked:?}"
        );
    }
}

#[test]
fn whatever_the_game_does_to_a_sleeper_wakes_it() {
    let napping = |nap| tree(NodeSpec::new("Pulse").set("nap", nap).set("watches", "alarm"));
    let changes: [&dyn Fn(&mut Agent); 8] = [
        &|agent| agent.set("alarm", true).unwrap(),
        &|agent| agent.send("noise", 1),
        &|agent| agent.restart(&mut ()),
        &|agent| _ = agent.restore(&agent.snapshot()),
        &|agent| _ = agent.reload(&napping(50), &mut ()),
        &|agent| *agent = agent.clone(),
        &|agent| *agent = Agent::new(agent.tree()),
        &|agent| agent.set_tracer(|_: &bt_core::trace::TraceEvent| {}),
    ];
    for (number, change) in changes.iter().enumerate() {
        let (mut scheduler, mut stored) =
            (Scheduler::new(), [(Agent::new(&napping(100)), Schedule::new())]);
        beats(&mut scheduler, &mut stored);
        stored[0].0.set("unwatched", 1).unwrap();
        beats(&mut scheduler, &mut stored);
        assert_eq!(beats(&mut scheduler, &mut stored), []);
        change(&mut stored[0].0);
        assert_eq!(beats(&mut scheduler, &mut stored).len(), 1, "change {number}");
    }
}

#[test]
fn a_waker_wakes_a_stored_agent() {
    let mut library = library();
    library.registry_mut().set_action("park", |ctx| {
        let waker = ctx.waker();
        ctx.emit(waker);
        ctx.sleep();
        Ok(Status::Running)
    });
    let tree = library
        .load(Document::new(NodeSpec::new("ExecuteAction").set("actionName", "park")))
        .unwrap();
    let (mut scheduler, mut stored) = (Scheduler::new(), [(Agent::new(&tree), Schedule::new())]);
    let mut wakers = || {
        scheduler.tick(1.0, &mut (), lend(&mut stored));
        stored[0].0.drain::<Waker>().collect::<Vec<_>>()
    };
    let waker = wakers().remove(0);
    assert!(wakers().is_empty());
    std::thread::spawn(|| waker.wake()).join().unwrap();
    assert_eq!((wakers().len(), wakers().len()), (1, 0));
}

#[test]
fn an_agent_that_is_left_out_of_frames_stands_still() {
    let wait = tree(NodeSpec::new("Wait").set("duration", 1));
    let (mut scheduler, mut stored) =
        (Scheduler::new(), [(Agent::new(&wait).with_run_once(), Schedule::new())]);
    (0..3).for_each(|_| scheduler.tick(0.25, &mut (), lend(&mut stored)));
    (0..20).for_each(|_| scheduler.tick(0.25, &mut (), []));
    scheduler.tick(0.25, &mut (), lend(&mut stored));
    assert_eq!((stored[0].0.time(), stored[0].0.status()), (1.0, Some(Status::Running)));
    // It goes on under another scheduler too.
    Scheduler::new().tick(0.25, &mut (), lend(&mut stored));
    assert_eq!((stored[0].0.time(), stored[0].0.status()), (1.25, Some(Status::Success)));
}

#[test]
fn a_sleeper_that_is_saved_with_a_new_period_goes_on_as_if_it_had_not_been() {
    let wait = tree(NodeSpec::new("Wait").set("duration", 2));
    let run = |is_restored: bool| {
        let (mut scheduler, mut stored) =
            (Scheduler::new(), [(Agent::new(&wait), Schedule::new())]);
        (0..3).for_each(|_| scheduler.tick(0.25, &mut (), lend(&mut stored)));
        let [(agent, schedule)] = &mut stored;
        schedule.set_period(4);
        if is_restored {
            schedule.restore(&schedule.snapshot(agent), agent);
        }
        let frame = |_| {
            scheduler.tick(0.25, &mut (), lend(&mut stored));
            stored[0].1.snapshot(&stored[0].0)
        };
        (0..12).map(frame).collect::<Vec<_>>()
    };
    assert_eq!(run(true), run(false));
}

#[test]
fn a_host_that_counts_despawns_is_asked_about_a_sleeper_only_after_one() {
    let (idle, target) = (tree(NodeSpec::new("Idle")), Entity::from_bits(7));
    let holding = || {
        let mut agent = Agent::new(&idle);
        agent.set("target", target).unwrap();
        agent
    };
    let (mut manager, mut scheduler, mut stored) =
        (Manager::new(), Scheduler::new(), [(holding(), Schedule::new())]);
    let (id, mut host) = (manager.add(holding()), Counting::default());
    let mut asked_in_frame = |host: &mut Counting| {
        manager.tick(1.0, host);
        scheduler.tick(1.0, host, lend(&mut stored));
        let targets = [manager.get(id).unwrap().get::<Entity>("target"), stored[0].0.get("target")];
        (host.asked.take() > 0, targets)
    };
    (0..3).for_each(|_| _ = asked_in_frame(&mut host));
    assert_eq!(asked_in_frame(&mut host), (false, [Some(target); 2]));
    host.world.dead.push(Entity::from_bits(8));
    assert_eq!(asked_in_frame(&mut host), (true, [Some(target); 2]));
    assert_eq!(asked_in_frame(&mut host), (false, [Some(target); 2]));
    host.world.dead.push(target);
    assert_eq!(asked_in_frame(&mut host), (true, [None; 2]));
}

#[test]
fn a_frame_has_the_same_results_on_any_number_of_threads() {
    for case in seeds(12).map(Case::new) {
        let run = |threads: usize| {
            let (tree, mut scheduler, mut world) =
                (case.load(), Scheduler::new(), World::default());
            let mut stored: Vec<_> = (0..600)
                .map(|seed| {
                    (Agent::new(&tree).with_seed(seed), Schedule::every(1 + seed as u32 % 3))
                })
                .collect();
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.max(1)).build().unwrap();
            scheduler.set_frame_cap((case.seed % 2 == 0).then_some(300));
            for (number, step) in case.steps.iter().enumerate().take(6) {
                step.inputs.iter().for_each(|input| input.apply(&mut stored[number].0, &mut world));
                match threads {
                    0 => scheduler.tick(step.dt, &mut world, lend(&mut stored)),
                    _ => pool.install(|| {
                        scheduler.tick_parallel(step.dt, &mut world, lend(&mut stored))
                    }),
                }
            }
            (world.journal, stored.iter().map(|(agent, _)| agent.state_hash()).collect::<Vec<_>>())
        };
        let serial = run(0);
        assert!(run(1) == serial && run(3) == serial, "{case}");
    }
}

#[test]
fn a_bad_dt_is_one_fault_and_ticks_nobody() {
    let (mut host, mut stored) =
        (Capture::new(()), [(Agent::new(&tree(NodeSpec::new("Pulse"))), Schedule::new())]);
    Scheduler::new().tick(f64::NAN, &mut host, lend(&mut stored));
    assert_eq!((host.faults.len(), stored[0].0.status()), (1, None));
}
