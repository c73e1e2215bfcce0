//! Snapshots of each version, which every later release must open. The files never change.

use std::path::PathBuf;

use bt_core::document::Declaration;
use bt_core::prelude::*;
use bt_core::{Capture, GlobalsSnapshot, ManagerSnapshot, Snapshot, ValueType};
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

fn in_each_version_and_format<T: DeserializeOwned>(name: &str) -> Vec<T> {
    let read =
        |version, ending| std::fs::read(path(&format!("{name}.v{version}.{ending}"))).unwrap();
    let in_both = |version| -> [T; 2] {
        [
            serde_json::from_slice(&read(version, "json")).unwrap(),
            postcard::from_bytes(&read(version, "postcard")).unwrap(),
        ]
    };
    (1..=2).flat_map(in_both).collect()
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
