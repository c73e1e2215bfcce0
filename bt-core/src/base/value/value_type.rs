use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Entity, Repr, Value, Vec2, Vec3};

/// The type of a variable. A variable of any type can also be unset or hold null.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ValueType {
    /// True or false.
    Boolean,
    /// A finite 64-bit float.
    Number,
    /// Text.
    String,
    /// A [`Vec2`].
    Vector2,
    /// A [`Vec3`].
    Vector3,
    /// An [`Entity`].
    Entity,
    /// A list of values.
    Array,
    /// Named members, a vector, or a game's own object.
    Object,
    /// Anything.
    #[default]
    Any,
}

impl ValueType {
    /// Every type.
    pub const ALL: &[ValueType] = &[
        Self::Boolean,
        Self::Number,
        Self::String,
        Self::Vector2,
        Self::Vector3,
        Self::Entity,
        Self::Array,
        Self::Object,
        Self::Any,
    ];

    /// The name in tree files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Boolean => "boolean",
            Self::Number => "number",
            Self::String => "string",
            Self::Vector2 => "vector2",
            Self::Vector3 => "vector3",
            Self::Entity => "entity",
            Self::Array => "array",
            Self::Object => "object",
            Self::Any => "any",
        }
    }

    pub(crate) fn with_article(self) -> String {
        match self {
            Self::Any => "any value".into(),
            Self::Entity | Self::Array | Self::Object => format!("an {self}"),
            _ => format!("a {self}"),
        }
    }

    pub(crate) fn can_hold_entities(self) -> bool {
        matches!(self, Self::Any | Self::Array | Self::Entity | Self::Object)
    }

    /// Whether some value of this type, other than null, can serve where `wanted` is expected.
    pub fn can_fit(self, wanted: ValueType) -> bool {
        use ValueType::{Any, Array, Entity, Number, Object, Vector2, Vector3};
        self == wanted
            || matches!(
                (self, wanted),
                (Any, _)
                    | (_, Any)
                    | (Number, Entity)
                    | (Array | Object, Vector2 | Vector3)
                    | (Vector2 | Vector3, Object)
            )
    }

    /// `value` as a variable of this type holds it, or the same value back if it does not fit.
    pub(crate) fn admit(self, value: Value) -> Result<Value, Value> {
        let converted = match (self, &value.0) {
            (Self::Any, _) | (_, Repr::Null) | (Self::Object, Repr::Vec2(_) | Repr::Vec3(_)) => {
                return Ok(value);
            }
            _ if value.value_type() == self => return Ok(value),
            (Self::Entity, _) => value.to::<Entity>().map(Value::from),
            (Self::Vector2, _) => value.to::<Vec2>().map(Value::from),
            (Self::Vector3, _) => value.to::<Vec3>().map(Value::from),
            _ => None,
        };
        converted.ok_or(value)
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
