//! Snapshots of each version, which every later release must open. The files never change.

use std::path::PathBuf;

use bt_core::document::Declaration;
use bt_core::prelude::*;
use bt_core::{
    Capture, GlobalsSnapshot, ManagerSnapshot, Schedule, ScheduleSnapshot, Scheduler,
    SchedulerSnapshot, Snapshot, ValueType,
};
use bt_nodes::scenario::Scenario;
use serde::de::DeserializeOwned;

use crate::reload::library;

pub fn path(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "snapshots", name].iter().collect()
}

pub fn keeper() -> Tree {
    let mut library = library();
    library.set_globals(Globals::new([Declaration::new("alarm", ValueType::Number)]).unwrap());
    library.load_file(path("keeper.bt.json")).unwrap()
}

/// The agent that the files hold.
pub fn midway() -> Agent {
    let mut agent = Agent::new(&keeper()).with_seed(7).with_entity(Entity::from_bits(u64::MAX));
    agent.globals().set("alarm", 0.3).unwrap();
    agent.run_to_end(0.3, 5, &mut Capture::new(()));
    agent.send("knock", Entity::from_bits(42));
    agent
}

/// The manager that the files hold.
pub fn crowd() -> Manager {
    let (agent, mut manager) = (midway(), Manager::new());
    let ids = [(); 3].map(|()| manager.add(agent.clone()));
    manager.take(ids[1]);
    manager.get_mut(ids[2]).unwrap().set_period(2);
    (0..2).for_each(|_| manager.tick(0.1, &mut Capture::new(())));
    manager
}

/// An agent with the control nodes that `keeper` lacks, after `ticks` ticks.
fn gate(ticks: usize) -> Agent {
    let file = path("../released/version-1/extended/gate.scenario.json");
    let scenario = Scenario::load_file(file).unwrap();
    let mut agent = scenario.start(Library::new(bt_nodes::registry())).unwrap().agent().clone();
    agent.run_to_end(0.25, ticks, &mut Capture::new(()));
    agent
}

/// Agents that the game stores, with their scheduler.
struct Shift {
    scheduler: Scheduler,
    agents: Vec<(Agent, Schedule)>,
}

type SavedShift = (SchedulerSnapshot, Vec<(Snapshot, ScheduleSnapshot)>);

impl Shift {
    fn after(frames: usize) -> Shift {
        let agents = [1, 2, 3].map(|period| (gate(0), Schedule::every(period))).into();
        let mut shift = Shift { scheduler: Scheduler::new(), agents };
        shift.scheduler.set_frame_cap(Some(2));
        (0..frames).for_each(|_| shift.tick(&mut Capture::new(())));
        shift
    }

    fn tick(&mut self, host: &mut Capture) {
        let agents = self.agents.iter_mut().map(|(agent, schedule)| (agent, schedule));
        self.scheduler.tick(0.125, host, agents);
    }

    fn snapshot(&self) -> SavedShift {
        let save =
            |(agent, schedule): &(Agent, Schedule)| (agent.snapshot(), schedule.snapshot(agent));
        (self.scheduler.snapshot(), self.agents.iter().map(save).collect())
    }
}

fn in_each_format<T: DeserializeOwned>(name: &str, version: u32) -> [T; 2] {
    let read = |ending| std::fs::read(path(&format!("{name}.v{version}.{ending}"))).unwrap();
    [
        serde_json::from_slice(&read("json")).unwrap(),
        postcard::from_bytes(&read("postcard")).unwrap(),
    ]
}

fn in_each_version_and_format<T: DeserializeOwned>(name: &str) -> Vec<T> {
    (1..=2).flat_map(|version| in_each_format(name, version)).collect()
}

fn log_of(mut tick: impl FnMut(&mut Capture)) -> Vec<String> {
    let mut host = Capture::new(());
    (0..20).for_each(|_| tick(&mut host));
    assert!(host.faults.is_empty() && host.log.len() >= 8, "{:?}", host.faults);
    host.log.iter().map(|line| line.message().into()).collect()
}

#[test]
fn an_agent_of_each_version_goes_on_as_it_did() {
    for saved in in_each_version_and_format::<Snapshot>("agent") {
        let (mut restored, mut unbroken) =
            (Agent::new(&keeper()).with_entity(Entity::from_bits(1)), midway());
        assert_eq!(restored.restore(&saved), []);
        assert_eq!(
            log_of(|host| _ = restored.tick(0.3, host)),
            log_of(|host| _ = unbroken.tick(0.3, host))
        );
        assert_eq!(restored.state_hash(), unbroken.state_hash());
    }
}

#[test]
fn a_manager_of_each_version_goes_on_as_it_did() {
    for saved in in_each_version_and_format::<ManagerSnapshot>("manager") {
        let (mut restored, mut unbroken) = (Manager::new(), crowd());
        assert_eq!(restored.restore(&saved, [&keeper()]).unwrap(), []);
        assert_eq!(
            log_of(|host| restored.tick(0.3, host)),
            log_of(|host| unbroken.tick(0.3, host))
        );
        assert_eq!(restored.state_hash(), unbroken.state_hash());
    }
}

#[test]
fn the_control_nodes_of_version_2_go_on_as_they_did() {
    for saved in in_each_format::<Snapshot>("gate", 2) {
        let (mut restored, mut unbroken) = (gate(0), gate(4));
        assert_eq!(restored.restore(&saved), []);
        for _ in 0..12 {
            assert_eq!(restored.state_hash(), unbroken.state_hash());
            assert_eq!(restored.tick(0.25, &mut ()), unbroken.tick(0.25, &mut ()));
        }
        assert_eq!((restored.get("walked"), restored.get("tokens")), (Some(4), Some(0)));
    }
}

#[test]
fn a_scheduler_and_its_schedules_of_version_1_go_on_as_they_did() {
    for (scheduler, agents) in in_each_format::<SavedShift>("scheduler", 1) {
        let (mut restored, mut unbroken) = (Shift::after(0), Shift::after(7));
        restored.scheduler.restore(&scheduler);
        for ((agent, schedule), saved) in restored.agents.iter_mut().zip(&agents) {
            assert_eq!(agent.restore(&saved.0), []);
            schedule.restore(&saved.1, agent);
        }
        assert_eq!(log_of(|host| restored.tick(host)), log_of(|host| unbroken.tick(host)));
        assert_eq!(restored.snapshot(), unbroken.snapshot());
    }
}

#[test]
fn globals_of_each_version_open() {
    for saved in in_each_version_and_format::<GlobalsSnapshot>("globals") {
        let globals = Agent::new(&keeper()).globals().clone();
        assert_eq!(globals.restore(&saved), []);
        assert_eq!(globals.get::<f64>("alarm"), Some(0.3));
    }
}

/// Taken in another process, so they also hold the hash to depend on no address and no seed.
#[test]
fn the_hashes_are_the_same_everywhere() {
    assert_eq!(
        [midway().state_hash(), crowd().state_hash()],
        [1928325615394328652, 15897812142511208668]
    );
}
