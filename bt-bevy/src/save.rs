//! A [`Behavior`] as Bevy copies, remaps and stores it.

use std::collections::BTreeMap;

use bevy_asset::AssetPath;
use bevy_ecs::entity::{Entity, EntityMapper, MapEntities};
use bt_core::{Agent, Event, Snapshot, Text, Value, ValueType};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::behavior::{Setup, Waiting};
use crate::{Behavior, ToBevy, ToBt};

const VERSION: u32 = 1;

/// A copy that goes on as the original would, on whichever entity and in whichever world it is put.
impl Clone for Behavior {
    fn clone(&self) -> Self {
        let setup = Setup { path: self.path().cloned(), ..self.rare.setup.clone() };
        let mut copy = Behavior::from_setup(setup);
        (copy.agent, copy.period) = (self.agent.clone(), self.period);
        copy
    }
}

impl Behavior {
    fn path(&self) -> Option<&AssetPath<'static>> {
        self.rare.setup.path.as_ref().or(self.tree().path())
    }
}

impl MapEntities for Behavior {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        let mut map = |entity: bt_core::Entity| {
            let known = Some(entity.to_bevy()).filter(|entity| *entity != Entity::PLACEHOLDER);
            known.map(|entity| mapper.get_mapped(entity).to_bt())
        };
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
    #[serde(deserialize_with = "known_version")]
    version: u32,
    tree: String,
    seed: Option<u64>,
    runs_once: bool,
    mirrors: BTreeMap<String, String>,
    agent: Option<Box<Snapshot>>,
    waiting_variables: BTreeMap<Text, StoredValue>,
    waiting_events: Vec<(Text, StoredValue)>,
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        VERSION => Ok(VERSION),
        other => Err(de::Error::custom(format_args!(
            "the `Behavior` was saved in version {other}, and this release reads version {VERSION}"
        ))),
    }
}

impl Serialize for Behavior {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Setup { saved, seed, runs_once, mirrors, waiting, .. } = &self.rare.setup;
        let no_path = || ser::Error::custom("a `Behavior` whose tree has no file cannot be saved");
        let named = |name: &Text, value| Some((name.clone(), StoredValue::of(value)?));
        let stored = Stored {
            version: VERSION,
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
        let stored = Stored::deserialize(deserializer)?;
        let path = AssetPath::try_parse(&stored.tree).map_err(de::Error::custom)?.into_owned();
        let (variables, events) = (stored.waiting_variables, stored.waiting_events);
        let waiting = Waiting {
            typed: BTreeMap::new(),
            variables: variables.into_iter().map(|(name, value)| (name, value.into())).collect(),
            events: events.into_iter().map(|(name, payload)| Event::new(name, payload)).collect(),
            lost_events: 0,
        };
        Ok(Behavior::from_setup(Setup {
            path: Some(path),
            saved: stored.agent,
            seed: stored.seed,
            runs_once: stored.runs_once,
            mirrors: stored.mirrors,
            waiting,
            ..Setup::default()
        }))
    }
}

/// A value in a form that tells an entity from a number, in any format.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum StoredValue {
    Null,
    Boolean(bool),
    /// Its bits, since not every format reads back the float that it wrote.
    Number(u64),
    Entity(u64),
    String(Text),
    Array(Vec<StoredValue>),
    Object(BTreeMap<Text, StoredValue>),
}

impl StoredValue {
    /// `None` for a game's own object, which a snapshot leaves out too.
    fn of(value: &Value) -> Option<StoredValue> {
        Some(match value.value_type() {
            _ if value.is_null() => StoredValue::Null,
            ValueType::Boolean => StoredValue::Boolean(value.to()?),
            ValueType::Number => StoredValue::Number(value.to::<f64>()?.to_bits()),
            ValueType::Entity => StoredValue::Entity(value.to::<bt_core::Entity>()?.to_bits()),
            ValueType::String => StoredValue::String(value.to()?),
            ValueType::Array => {
                StoredValue::Array(value.as_list()?.iter().map(Self::of).collect::<Option<_>>()?)
            }
            _ => {
                let member = |(name, value)| Some((name, Self::of(&value)?));
                StoredValue::Object(
                    value.members()?.into_iter().map(member).collect::<Option<_>>()?,
                )
            }
        })
    }
}

impl From<StoredValue> for Value {
    fn from(stored: StoredValue) -> Value {
        match stored {
            StoredValue::Null => Value::NULL,
            StoredValue::Boolean(flag) => flag.into(),
            StoredValue::Number(bits) => f64::from_bits(bits).into(),
            StoredValue::Entity(bits) => bt_core::Entity::from_bits(bits).into(),
            StoredValue::String(text) => text.into(),
            StoredValue::Array(items) => items.into(),
            StoredValue::Object(members) => {
                Value::map(members.into_iter().map(|(name, member)| (name, member.into())))
            }
        }
    }
}
