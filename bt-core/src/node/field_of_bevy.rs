//! Bevy 0.20's `Entity`, as a value and as a field.

use bevy_ecs::entity::Entity as BevyEntity;

use crate::format::meta::FieldType;
use crate::json::Json;
use crate::{Entity, Field, FromValue, Loader, Setting, Value, ValueType};

impl From<BevyEntity> for Entity {
    #[inline]
    fn from(entity: BevyEntity) -> Self {
        Entity::from_bits(entity.to_bits())
    }
}

impl From<BevyEntity> for Value {
    #[inline]
    fn from(entity: BevyEntity) -> Self {
        Entity::from(entity).into()
    }
}

impl From<BevyEntity> for Json {
    fn from(entity: BevyEntity) -> Self {
        Json::of_checked_value(entity.into())
    }
}

/// Bits that are not a valid Bevy entity become `PLACEHOLDER`, which is never alive.
impl FromValue for BevyEntity {
    const TYPE: ValueType = ValueType::Entity;

    #[inline]
    fn from_value(value: &Value) -> Option<Self> {
        let bits = value.to::<Entity>()?.to_bits();
        Some(BevyEntity::try_from_bits(bits).unwrap_or(BevyEntity::PLACEHOLDER))
    }
}

impl Field for BevyEntity {
    type Literal = Self;

    fn field_type() -> FieldType {
        FieldType::Entity
    }

    fn load(setting: &Setting, loader: &mut Loader) -> Option<Self> {
        super::field::load_plain(setting, loader)
    }
}
