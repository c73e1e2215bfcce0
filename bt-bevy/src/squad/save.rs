//! Cloning, entity mapping and serialization of a [`Squad`].

use std::collections::BTreeMap;

use bevy_ecs::entity::{EntityMapper, MapEntities};
use bt_core::{Text, Value};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::Squad;
use crate::entity::mapping;
use crate::stored_value::StoredValue;

const VERSION: u32 = 1;

impl Squad {
    fn values(&self) -> BTreeMap<Text, Option<Value>> {
        let Some(globals) = &self.globals else { return self.waiting.clone() };
        let names = globals.declarations().iter().map(|declared| declared.name.as_str());
        names.map(|name| (name.into(), globals.get(name))).collect()
    }

    fn of(waiting: BTreeMap<Text, Option<Value>>) -> Squad {
        Squad { waiting, ..Squad::default() }
    }
}

impl Clone for Squad {
    fn clone(&self) -> Squad {
        Squad::of(self.values())
    }
}

impl MapEntities for Squad {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        let (mut values, mut map) = (self.values(), mapping(mapper));
        values.values_mut().flatten().for_each(|value| *value = value.map_entities(&mut map));
        *self = Squad::of(values);
    }
}

/// Binary formats store fields by position, so any change here is a new version.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Squad")]
struct Stored {
    #[serde(deserialize_with = "known_version")]
    version: u32,
    variables: BTreeMap<Text, Option<StoredValue>>,
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        VERSION => Ok(VERSION),
        other => Err(de::Error::custom(format_args!(
            "the `Squad` was saved in version {other}, and this release reads version {VERSION}"
        ))),
    }
}

/// A global that holds a game's own object is left out, and has its initial value after a load.
impl Serialize for Squad {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = |(name, value): (Text, Option<Value>)| match value {
            Some(value) => Some((name, Some(StoredValue::of(&value)?))),
            None => Some((name, None)),
        };
        let variables = self.values().into_iter().filter_map(stored).collect();
        Stored { version: VERSION, variables }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Squad {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Squad, D::Error> {
        let variables = Stored::deserialize(deserializer)?.variables.into_iter();
        Ok(Squad::of(variables.map(|(name, value)| (name, value.map(Value::from))).collect()))
    }
}
