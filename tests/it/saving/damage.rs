//! Snapshots that are cut short, foreign, newer or damaged.

use bt_core::prelude::*;
use bt_core::{ManagerSnapshot, Rng, Snapshot};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use super::golden::{keeper, path};
use super::lockstep::Crowd;
use crate::random::{Case, World, seeds};

fn midway(case: &Case) -> Agent {
    let (mut agent, mut world) = (case.agent(&case.load()), World::default());
    case.steps[..8].iter().for_each(|step| _ = step.run(&mut agent, &mut world));
    agent
}

fn error_of(json: &str) -> String {
    Snapshot::from_json(json).unwrap_err().to_string()
}

#[test]
fn a_snapshot_that_is_cut_short_anywhere_is_an_error() {
    let saved = midway(&Case::new(1)).snapshot();
    let (json, bytes) = (saved.to_json(), postcard::to_stdvec(&saved).unwrap());
    for length in (0..json.len()).step_by(7) {
        assert!(error_of(&json[..length]).contains("truncated"), "{length}");
    }
    assert!(
        (0..bytes.len()).all(|length| postcard::from_bytes::<Snapshot>(&bytes[..length]).is_err())
    );
}

#[test]
fn a_foreign_or_newer_snapshot_is_an_error_that_says_which() {
    let json = midway(&Case::new(1)).snapshot().to_json();
    let newer = json.replacen(r#""version":2,"data":"#, r#""version":3,"forest":"#, 1);
    assert!(error_of(&newer).contains("version 3, which is newer"));
    assert!(
        error_of(&Manager::new().snapshot().to_json()).contains("of a manager, not of an agent")
    );
    assert!(error_of(r#"{ "format": "other" }"#).contains("its format is `other`"));
    for foreign in [r#"{ "version": 7, "root": {} }"#, "[]", "null", "3"] {
        assert!(error_of(foreign).contains("this is not a snapshot"), "{foreign}");
    }
    assert!(error_of("\u{89}PNG").contains("not JSON"));
}

fn version_1(name: &str) -> Json {
    serde_json::from_slice(&std::fs::read(path(&format!("{name}.v1.json"))).unwrap()).unwrap()
}

/// Flips a bit and mends the checksum, as only a forger would.
fn forged<T: Serialize + DeserializeOwned>(saved: &T, dice: &Rng) -> Option<T> {
    let bytes = postcard::to_stdvec(saved).unwrap();
    let (format, version, mut data): (String, u32, Vec<u8>) = postcard::from_bytes(&bytes).unwrap();
    let (body, sum) = data.split_last_chunk_mut().unwrap();
    body[dice.index(body.len())] ^= 1 << dice.index(8);
    *sum = crc32fast::hash(body).to_le_bytes();
    postcard::from_bytes(&postcard::to_stdvec(&(format, version, data)).unwrap()).ok()
}

/// The pointer of every value in a snapshot.
fn pointers(json: &Json, at: String, all: &mut Vec<String>) {
    match json {
        Json::Array(items) => {
            (0..).zip(items).for_each(|(index, item)| pointers(item, format!("{at}/{index}"), all))
        }
        Json::Object(members) => {
            members.iter().for_each(|(key, member)| pointers(member, format!("{at}/{key}"), all))
        }
        _ => {}
    }
    all.push(at);
}

/// Changes a few values to others that are likely to be read without an error.
fn damaged(json: &Json, dice: &Rng) -> String {
    let (mut json, mut all) = (json.clone(), Vec::new());
    pointers(&json, String::new(), &mut all);
    // Most values are in the outlines, and most harm can be done elsewhere.
    all.retain(|pointer| !pointer.starts_with("/trees") || dice.index(8) == 0);
    for _ in 0..=dice.index(3) {
        let Some(value) = json.pointer_mut(&all[dice.index(all.len())]) else { continue };
        match value {
            Json::Number(_) if dice.index(6) == 0 => {
                *value = json!(u64::MAX >> [0, 32, 34][dice.index(3)])
            }
            Json::Number(_) => *value = json!(dice.index([3, 20][dice.index(2)])),
            Json::Bool(flag) => *flag = !*flag,
            Json::String(text) => {
                *text = ["inf", "NaN", "-1", "list", "end", "sub1", "Wait", "paused"][dice.index(8)]
                    .into()
            }
            Json::Array(items) if items.is_empty() => items.push(json!(dice.index(12))),
            Json::Array(items) => {
                let (from, to) = (dice.index(items.len()), dice.index(items.len()));
                if dice.index(2) == 0 {
                    _ = items.remove(from)
                } else {
                    items.insert(to, items[from].clone())
                }
            }
            _ => {}
        }
    }
    json.to_string()
}

/// Probes check their own states, and a failed check is a fault. So the engine must only not unwind.
fn use_thoroughly(agent: &mut Agent, case: &Case) {
    let mut world = World::default();
    assert_eq!(agent.clone().state_hash(), agent.state_hash());
    Snapshot::from_json(&agent.snapshot().to_json()).unwrap();
    case.steps[8..12].iter().for_each(|step| _ = step.run(agent, &mut world));
    agent.stop(&mut world);
    assert_eq!(agent.active_nodes(), [], "{case}");
}

#[test]
fn a_forged_snapshot_is_refused_or_gives_an_agent_or_a_manager_that_runs() {
    let (mut agents, mut managers) = (0, 0);
    for case in seeds(40).map(Case::new) {
        let (mut agent, dice) = (midway(&case), Rng::new(case.seed));
        let saved = agent.snapshot();
        for read in (0..20).filter_map(|_| forged(&saved, &dice)) {
            agent.restore(&read);
            use_thoroughly(&mut agent, &case);
            agents += 1;
        }
        let mut crowd = Crowd::new(&case);
        (0..8).for_each(|step| crowd.run(&case, step));
        let saved = crowd.manager.snapshot();
        for read in (0..10).filter_map(|_| forged(&saved, &dice)) {
            managers += usize::from(crowd.manager.restore(&read, &crowd.trees).is_ok());
            (8..12).for_each(|step| crowd.run(&case, step));
            assert_eq!(crowd.manager.iter().count(), crowd.manager.len());
        }
    }
    assert!(agents > 100 && managers > 100, "{agents} agents, {managers} managers");
}

#[test]
fn a_damaged_snapshot_without_a_checksum_is_refused_or_runs() {
    let (tree, [of_agent, of_manager]) = (keeper(), ["agent", "manager"].map(version_1));
    let (mut agent, mut manager, mut restored) = (Agent::new(&tree), Manager::new(), 0);
    let host = &mut bt_core::Capture::new(());
    for dice in seeds(400).map(Rng::new) {
        if let Ok(read) = Snapshot::from_json(&damaged(&of_agent, &dice)) {
            agent.restore(&read);
            agent.run_to_end(0.3, 4, host);
            Snapshot::from_json(&agent.snapshot().to_json()).unwrap();
            agent.stop(host);
            assert_eq!(agent.active_nodes(), []);
            restored += 1;
        }
        if let Ok(read) = ManagerSnapshot::from_json(&damaged(&of_manager, &dice)) {
            restored += usize::from(manager.restore(&read, [&tree]).is_ok());
            (0..4).for_each(|_| manager.tick(0.3, host));
            assert_eq!(manager.iter().count(), manager.len());
        }
    }
    assert!(restored > 200, "{restored}");
}

#[test]
fn depth_in_a_snapshot_takes_no_stack() {
    let (case, json) = (Case::new(1), version_1("agent"));
    let mut agent = midway(&case);
    let deep: Json =
        std::iter::repeat_n("list", 50_000).chain(std::iter::repeat_n("end", 50_000)).collect();

    let mut in_value = json.clone();
    in_value["agent"]["runs"][0]["variables"][0]["value"] = deep;
    assert!(error_of(&in_value.to_string()).contains("levels deep"));

    let mut in_tree = json;
    in_tree["trees"][0]["nodes"] = (0..50_000).map(|depth| json!([depth, 0, null])).collect();
    in_tree["agent"]["runs"][0]["running"] = json!([49_999]);
    assert_ne!(agent.restore(&Snapshot::from_json(&in_tree.to_string()).unwrap()), []);
    use_thoroughly(&mut agent, &case);
}

#[test]
fn a_file_is_replaced_whole_and_a_failed_write_leaves_nothing_behind() {
    let (folder, saved) = (tempfile::tempdir().unwrap(), midway(&Case::new(1)).snapshot());
    let (path, link) = (folder.path().join("save.json"), folder.path().join("old"));
    std::fs::write(&path, "the old save").unwrap();
    std::fs::hard_link(&path, &link).unwrap();
    saved.write_file(&path).unwrap();
    assert_eq!(Snapshot::read_file(&path).unwrap(), saved);
    let marked = format!("\u{feff}{}\r\n", saved.to_json());
    assert_eq!(Snapshot::from_json(&marked).unwrap(), saved);
    let utf16: Vec<_> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(&path, utf16).unwrap();
    assert_eq!(Snapshot::read_file(&path).unwrap(), saved);
    assert_eq!(std::fs::read_to_string(&link).unwrap(), "the old save", "it was written in place");

    let error = saved.write_file(folder.path().join("missing/save.json")).unwrap_err().to_string();
    assert!(error.contains("save.json: cannot write the snapshot"), "{error}");
    assert!(saved.write_file(folder.path()).is_err());
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 2);
}
