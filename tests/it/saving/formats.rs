//! Snapshots in the formats that games save in, alone and inside a game's own save.

use std::fmt::Debug;

use bt_core::{Entity, GlobalsSnapshot, ManagerSnapshot, Snapshot, Value};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::golden::{crowd, midway, path};
use super::through_postcard;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Parts {
    agent: Snapshot,
    crowd: ManagerSnapshot,
    globals: GlobalsSnapshot,
    level: u8,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "version")]
enum Tagged<T> {
    First(T),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Untagged<T> {
    Level(u8),
    Whole(T),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Flattened<T> {
    slot: u8,
    #[serde(flatten)]
    parts: T,
}

fn parts() -> Parts {
    let agent = midway();
    let (globals, saved) =
        (agent.globals().snapshot(), agent.snapshot().with_globals(agent.globals()));
    Parts { agent: saved, crowd: crowd().snapshot(), globals, level: 3 }
}

fn assert_comes_back<T: Serialize + DeserializeOwned + PartialEq + Debug>(save: &T) {
    let read: [T; 6] = [
        serde_json::from_str(&serde_json::to_string(save).unwrap()).unwrap(),
        serde_json::from_value(serde_json::to_value(save).unwrap()).unwrap(),
        ron::from_str(&ron::to_string(save).unwrap()).unwrap(),
        ron::from_str(&ron::ser::to_string_pretty(save, Default::default()).unwrap()).unwrap(),
        rmp_serde::from_slice(&rmp_serde::to_vec(save).unwrap()).unwrap(),
        rmp_serde::from_slice(&rmp_serde::to_vec_named(save).unwrap()).unwrap(),
    ];
    read.iter().for_each(|read| assert_eq!(read, save));
}

#[test]
fn a_snapshot_comes_back_from_each_format_however_serde_wraps_it() {
    let parts = parts();
    assert_comes_back(&parts);
    assert_eq!(through_postcard(&parts), parts);
    assert_comes_back(&Tagged::First(parts.clone()));
    assert_comes_back(&Untagged::Whole(parts.clone()));
    assert_comes_back(&Flattened { slot: 1, parts: parts.clone() });
    assert_comes_back(&Flattened { slot: 1, parts: parts.agent.clone() });

    let with_names = ron::ser::PrettyConfig::new().struct_names(true);
    let text = ron::ser::to_string_pretty(&parts, with_names).unwrap();
    assert_eq!(ron::from_str::<Parts>(&text).unwrap(), parts);
}

/// The release wrote these files, and could not read the wrapped ones back.
#[test]
fn version_1_opens_from_inside_a_games_save() {
    let read = |ending| std::fs::read(path(&format!("save.v1.{ending}"))).unwrap();
    let Parts { agent, crowd, globals, level } = parts();
    let of_tagged = |Tagged::First(parts): Tagged<Parts>| parts;
    let all = [
        postcard::from_bytes(&read("postcard")).unwrap(),
        rmp_serde::from_slice(&read("msgpack")).unwrap(),
        ron::de::from_bytes(&read("ron")).unwrap(),
        of_tagged(serde_json::from_slice(&read("tagged.json")).unwrap()),
        of_tagged(rmp_serde::from_slice(&read("tagged.msgpack")).unwrap()),
        rmp_serde::from_slice::<Flattened<Parts>>(&read("flattened.msgpack")).unwrap().parts,
    ];
    for read in all {
        assert_eq!((&read.agent, &read.crowd), (&agent, &crowd));
        assert_eq!((&read.globals, read.level), (&globals, level));
    }
}

#[test]
fn a_bare_entity_comes_back_as_the_number_that_equals_it() {
    let entity = Value::from(Entity::from_bits(7));
    assert_comes_back(&entity);
    assert_comes_back(&Value::map([("targets", Value::from_iter([entity]))]));
}

#[test]
fn every_flipped_bit_is_an_error() {
    fn check<T: Serialize + DeserializeOwned + PartialEq + Debug>(saved: &T) {
        type Format<T> = (Vec<u8>, fn(&[u8]) -> Option<T>);
        let formats: [Format<T>; 4] = [
            (serde_json::to_vec(saved).unwrap(), |bytes| serde_json::from_slice(bytes).ok()),
            (ron::to_string(saved).unwrap().into(), |bytes| ron::de::from_bytes(bytes).ok()),
            (rmp_serde::to_vec(saved).unwrap(), |bytes| rmp_serde::from_slice(bytes).ok()),
            (postcard::to_stdvec(saved).unwrap(), |bytes| postcard::from_bytes(bytes).ok()),
        ];
        for (mut bytes, read) in formats {
            // Every bit of the envelope, and one in each byte of the data.
            let is_tried = |bit: &usize| *bit < 8 * 64 || bit % 8 == bit / 8 % 8;
            for bit in (0..8 * bytes.len()).filter(is_tried) {
                bytes[bit / 8] ^= 1 << (bit % 8);
                assert!(read(&bytes).is_none_or(|read| read == *saved), "bit {bit}");
                bytes[bit / 8] ^= 1 << (bit % 8);
            }
        }
    }
    let Parts { agent, crowd, globals, .. } = parts();
    check(&agent);
    check(&crowd);
    check(&globals);

    let mut bytes = postcard::to_stdvec(&agent).unwrap();
    bytes[100] ^= 1;
    let damaged: (String, u32, Vec<u8>) = postcard::from_bytes(&bytes).unwrap();
    let error =
        rmp_serde::from_slice::<Snapshot>(&rmp_serde::to_vec(&damaged).unwrap()).unwrap_err();
    assert!(error.to_string().contains("its checksum does not match"), "{error}");
}
