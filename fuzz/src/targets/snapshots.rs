//! Snapshots of agents, managers, schedulers and globals, as JSON and as postcard.

use std::sync::LazyLock;

use bt_core::diagnostic::Source;
use bt_core::document::{Declaration, TreeFile};
use bt_core::prelude::*;
use bt_core::{Capture, GlobalsSnapshot, Limits, ManagerSnapshot, Snapshot, ValueType};
use bt_core::{Schedule, ScheduleSnapshot, Scheduler, SchedulerSnapshot};
use serde_json::json;

use super::{Target, trees};
use crate::exercise::{self, new_agent, ticks};
use crate::{mutate, seeds};

pub const TARGET: Target = Target { seeds, mutate: mutate::json, run };

/// Each tree that the seeds were taken in, and the same after a patch. The golden files' is first.
static TREES: LazyLock<Vec<[Tree; 2]>> = LazyLock::new(|| {
    let mut library = exercise::library();
    library.set_globals(Globals::new([Declaration::new("alarm", ValueType::Number)]).unwrap());
    library.set_folder(seeds::in_repository("tests/snapshots"));
    let keeper =
        Source::read(&seeds::in_repository("tests/snapshots/keeper.bt.json"), &Limits::default());
    let mut all = vec![versions(&keeper.unwrap(), &mut library)];
    let generated = seeds::scenarios("generated").into_iter().take(20);
    for mut scenario in seeds::scenarios("rules").into_iter().chain(generated) {
        scenario["tree"]["name"] = json!(format!("tree-{}", all.len()));
        let (_, mut player) = trees::start(&Source::new("", scenario.to_string())).unwrap();
        all.push(versions(&Source::new("", scenario["tree"].to_string()), player.library_mut()));
    }
    all
});

fn versions(source: &std::sync::Arc<Source>, library: &mut Library) -> [Tree; 2] {
    let document = TreeFile::read(source, &Limits::default()).documents.remove(0);
    let tree = library.load(document.clone()).unwrap();
    [tree.clone(), library.load(exercise::patched(document)).unwrap_or(tree)]
}

fn seeds() -> Vec<Vec<u8>> {
    let mut all = [".v1.json", ".v1.postcard", ".v2.json", ".v2.postcard"]
        .map(|end| seeds::files("tests/snapshots", end))
        .concat();
    for [tree, _] in &*TREES {
        let (mut agent, mut crowd) = (new_agent(tree), Manager::new());
        ticks(&mut agent, 2);
        let ids = [agent.clone(), new_agent(tree), new_agent(tree)].map(|agent| crowd.add(agent));
        crowd.take(ids[1]);
        crowd.get_mut(ids[2]).unwrap().set_period(3);
        crowd.set_frame_cap(Some(1));
        crowd.tick(0.1, &mut Capture::new(()));
        let (agent, crowd) = (agent.snapshot(), crowd.snapshot());
        all.extend([agent.to_json(), crowd.to_json()].map(String::into_bytes));
        let stored = [postcard::to_stdvec(&agent), postcard::to_stdvec(&crowd)].map(Result::unwrap);
        for stored in stored {
            let (_, _, data): (&str, u32, &[u8]) = postcard::from_bytes(&stored).unwrap();
            all.extend([without_checksum(data), stored.clone()]);
        }
    }
    all
}

/// No mutation gets past a checksum, so an input may also be a bare body after a zero byte.
pub fn without_checksum(data: &[u8]) -> Vec<u8> {
    [&[0], &data[..data.len() - 4]].concat()
}

/// Returns a snapshot's `data`, if the input is a bare body.
pub fn with_checksum(input: &[u8]) -> Option<Vec<u8>> {
    let body = input.strip_prefix(&[0])?;
    Some([body, &crc32fast::hash(body).to_le_bytes()].concat())
}

fn run(input: &[u8]) -> bool {
    let Some(data) = with_checksum(input) else { return open(input) };
    let stored = |format| postcard::to_stdvec(&(format, 2_u32, &data)).unwrap();
    ["bt-agent", "bt-manager", "bt-globals"].into_iter().any(|format| open(&stored(format)))
}

fn open(input: &[u8]) -> bool {
    macro_rules! read {
        ($snapshot:ty) => {
            match str::from_utf8(input) {
                Ok(json) if json.starts_with('{') => <$snapshot>::from_json(json).ok(),
                _ => postcard::from_bytes::<$snapshot>(input).ok(),
            }
        };
    }
    read!(Snapshot).map(agent).is_some()
        || read!(ManagerSnapshot).is_some_and(manager)
        || read!(GlobalsSnapshot).map(globals).is_some()
        || serde_json::from_slice(input)
            .ok()
            .or_else(|| postcard::from_bytes(input).ok())
            .map(shift)
            .is_some()
}

/// Agents that the game stores, with their scheduler.
fn shift((saved, agents): (SchedulerSnapshot, Vec<(Snapshot, ScheduleSnapshot)>)) {
    let (mut scheduler, host) = (Scheduler::new(), &mut Capture::new(()));
    scheduler.restore(&saved);
    let restore = |saved: &(Snapshot, ScheduleSnapshot)| {
        let (mut agent, mut schedule) = (new_agent(&TREES[0][0]), Schedule::new());
        agent.restore(&saved.0);
        schedule.restore(&saved.1, &mut agent);
        (agent, schedule)
    };
    let mut agents: Vec<_> = agents.iter().map(restore).collect();
    for _ in 0..4 {
        scheduler.tick(0.3, host, agents.iter_mut().map(|(agent, schedule)| (agent, schedule)));
    }
    let schedules = agents.iter().map(|(agent, schedule)| schedule.snapshot(agent));
    let saved = (scheduler.snapshot(), schedules.collect::<Vec<_>>());
    let json = serde_json::to_string(&saved).unwrap();
    let read = serde_json::from_str::<(SchedulerSnapshot, Vec<ScheduleSnapshot>)>(&json);
    assert!(read.is_ok() || is_near_the_last_frame(&saved), "{json}");
}

fn agent(mut saved: Snapshot) {
    let named = TREES.iter().find(|[tree, _]| tree.name() == saved.tree_name());
    for tree in named.unwrap_or(&TREES[0]) {
        let mut agent = new_agent(tree);
        agent.restore(&saved).iter().for_each(|change| _ = change.to_string());
        agent.set_tracer(bt_core::trace::Recorder::new(1));
        ticks(&mut agent, 2);
        exercise::save_and_go_on(&mut agent);
        agent.restore(&saved);
        exercise::stop(&mut agent);
        saved.map_entities(|_| None);
    }
}

/// A snapshot may count up to 2^62 frames. Only a forged one can be ticked past that.
pub fn is_near_the_last_frame(saved: &impl std::fmt::Debug) -> bool {
    let text = format!("{saved:?}");
    let mut frames =
        text.split(" frame: ").filter_map(|rest| rest.split(',').next()?.parse::<u64>().ok());
    frames.any(|frame| frame > 1 << 61)
}

fn manager(saved: ManagerSnapshot) -> bool {
    let (mut crowd, host) = (Manager::new(), &mut Capture::new(()));
    for version in 0..2 {
        let trees = || TREES.iter().map(|versions| &versions[version]);
        if crowd.restore(&saved, trees()).is_err() {
            return false;
        }
        (0..4).for_each(|_| crowd.tick(0.3, host));
        let added = crowd.add(new_agent(&TREES[0][0]));
        assert_eq!(crowd.iter().count(), crowd.len());
        crowd.remove(added, host).unwrap();

        let (json, mut restored) = (crowd.snapshot().to_json(), Manager::new());
        let read = ManagerSnapshot::from_json(&json);
        if read.is_err() && is_near_the_last_frame(&saved) {
            return false;
        }
        let changes = restored.restore(&read.unwrap(), trees());
        if changes.unwrap().is_empty() {
            let again = restored.snapshot().to_json();
            assert_eq!(restored.state_hash(), crowd.state_hash(), "\n{json}\n{again}");
        }
    }
    let ids: Vec<_> = crowd.iter().map(|agent| agent.id()).collect();
    ids.into_iter().for_each(|id| _ = crowd.remove(id, host).unwrap());
    crowd.tick(0.3, host);
    assert!(crowd.is_empty());
    true
}

fn globals(saved: GlobalsSnapshot) {
    let mut agent = new_agent(&TREES[0][0]);
    let (globals, again) = (agent.globals(), agent.globals().fresh());
    globals.restore(&saved);
    again.restore(&GlobalsSnapshot::from_json(&globals.snapshot().to_json()).unwrap());
    assert_eq!(again.state_hash(), globals.state_hash());
    ticks(&mut agent, 4);
}
