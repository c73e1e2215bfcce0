//! Cloning, entity mapping and serialization of a [`Behavior`].

use std::collections::BTreeMap;
use std::fmt;

use bevy_asset::AssetPath;
use bevy_ecs::entity::{EntityMapper, MapEntities};
use bt_core::{Agent, Event, ScheduleSnapshot, Snapshot, Text};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::Behavior;
use crate::behavior::{Origin, Setup, Waiting};
use crate::entity::mapping;
use crate::stored_value::StoredValue;

/// Version 2 adds `pace`. A component that has none is still written as version 1.
const VERSION: u32 = 2;

/// The clone continues from the original's state, on any entity and in any world.
impl Clone for Behavior {
    fn clone(&self) -> Self {
        let mut setup = Setup {
            path: self.path().cloned(),
            is_path_refused: false,
            schedule: self.schedule(),
            ..self.rare.setup.clone()
        };
        if self.agent.is_some() {
            setup.origin = Origin::Copy;
        }
        let mut copy = Behavior::from_setup(setup);
        (copy.agent, copy.period) = (self.agent.clone(), self.period);
        copy
    }
}

impl Behavior {
    fn path(&self) -> Option<&AssetPath<'static>> {
        self.rare.setup.path.as_ref().or(self.tree().path())
    }

    fn schedule(&self) -> Option<Box<ScheduleSnapshot>> {
        match (&self.scheduled, &self.agent) {
            (Some(scheduled), Some(agent)) => Some(Box::new(scheduled.schedule.snapshot(agent))),
            _ => self.rare.setup.schedule.clone(),
        }
    }
}

impl MapEntities for Behavior {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        let mut map = mapping(mapper);
        if let Some(agent) = &mut self.agent {
            let mut snapshot = agent.snapshot();
            snapshot.map_entities(&mut map);
            agent.restore(&snapshot);
            self.home = Default::default();
        }
        let Setup { saved, waiting, .. } = self.setup();
        saved.iter_mut().for_each(|snapshot| snapshot.map_entities(&mut map));
        let payloads = waiting.events.iter_mut().map(|event| &mut event.payload);
        for value in waiting.variables.values_mut().chain(payloads) {
            *value = value.map_entities(&mut map);
        }
    }
}

/// Binary formats store fields by position, so any change here is a new version.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Behavior", rename_all = "camelCase")]
struct Stored {
    version: Version,
    tree: String,
    seed: Option<u64>,
    runs_once: bool,
    mirrors: BTreeMap<String, String>,
    agent: Option<Box<Snapshot>>,
    waiting_variables: BTreeMap<Text, StoredValue>,
    waiting_events: Vec<(Text, StoredValue)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pace: Option<Pace>,
}

#[derive(Serialize, Deserialize)]
struct Pace {
    period: u32,
    schedule: Option<Box<ScheduleSnapshot>>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
struct Version(u32);

impl From<Version> for u32 {
    fn from(version: Version) -> u32 {
        version.0
    }
}

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Version, String> {
        (1..=VERSION).contains(&version).then_some(Version(version)).ok_or_else(|| {
            format!("the `Behavior` was saved in version {version}, and this release reads 1 to {VERSION}")
        })
    }
}

const FIELDS: &[&str] = &[
    "version",
    "tree",
    "seed",
    "runsOnce",
    "mirrors",
    "agent",
    "waitingVariables",
    "waitingEvents",
    "pace",
];

/// Reads every version. In a format without field names, the version determines how many fields follow.
struct AnyVersion;

impl<'de> de::Visitor<'de> for AnyVersion {
    type Value = Stored;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a saved `Behavior`")
    }

    fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Stored, A::Error> {
        Stored::deserialize(de::value::MapAccessDeserializer::new(map))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut fields: A) -> Result<Stored, A::Error> {
        let version: Version = next(&mut fields)?;
        Ok(Stored {
            version,
            tree: next(&mut fields)?,
            seed: next(&mut fields)?,
            runs_once: next(&mut fields)?,
            mirrors: next(&mut fields)?,
            agent: next(&mut fields)?,
            waiting_variables: next(&mut fields)?,
            waiting_events: next(&mut fields)?,
            pace: if version.0 == 1 { None } else { next(&mut fields)? },
        })
    }
}

fn next<'de, T: Deserialize<'de>, A: de::SeqAccess<'de>>(fields: &mut A) -> Result<T, A::Error> {
    fields.next_element()?.ok_or_else(|| de::Error::custom("the saved `Behavior` is truncated"))
}

impl Serialize for Behavior {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Setup { saved, seed, runs_once, mirrors, waiting, .. } = &self.rare.setup;
        let no_path = || ser::Error::custom("a `Behavior` whose tree has no file cannot be saved");
        let named = |name: &Text, value| Some((name.clone(), StoredValue::of(value)?));
        let pace = Pace { period: self.period, schedule: self.schedule() };
        let pace = Some(pace).filter(|pace| pace.period != 0 || pace.schedule.is_some());
        let stored = Stored {
            version: Version(if pace.is_some() { VERSION } else { 1 }),
            pace,
            tree: self.path().ok_or_else(no_path)?.to_string().replace('\\', "/"),
            seed: *seed,
            runs_once: *runs_once,
            mirrors: mirrors.clone(),
            agent: self.agent().map(Agent::snapshot).map(Box::new).or_else(|| saved.clone()),
            waiting_variables: waiting.variables.iter().filter_map(|(k, v)| named(k, v)).collect(),
            waiting_events: waiting
                .events
                .iter()
                .filter_map(|e| named(&e.name, &e.payload))
                .collect(),
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Behavior {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = deserializer.deserialize_struct("Behavior", FIELDS, AnyVersion)?;
        let path = AssetPath::try_parse(&stored.tree).map_err(de::Error::custom)?.into_owned();
        let (variables, events) = (stored.waiting_variables, stored.waiting_events);
        let waiting = Waiting {
            typed: BTreeMap::new(),
            variables: variables.into_iter().map(|(name, value)| (name, value.into())).collect(),
            events: events.into_iter().map(|(name, payload)| Event::new(name, payload)).collect(),
            lost_events: 0,
        };
        let (period, schedule) = stored.pace.map_or((0, None), |pace| (pace.period, pace.schedule));
        let mut behavior = Behavior::from_setup(Setup {
            origin: Origin::Save,
            schedule,
            path: Some(path),
            saved: stored.agent,
            seed: stored.seed,
            runs_once: stored.runs_once,
            mirrors: stored.mirrors,
            waiting,
            ..Setup::default()
        });
        behavior.period = period;
        Ok(behavior)
    }
}
