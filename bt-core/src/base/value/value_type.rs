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
    /// A string.
    String,
    /// A [`Vec2`].
    Vector2,
    /// A [`Vec3`].
    Vector3,
    /// An [`Entity`].
    Entity,
    /// A list of values.
    Array,
    /// An object with named members, a vector, or a game object.
    Object,
    /// Any value.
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

    /// Returns the name in tree files.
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

    /// Returns `true` if at least one non-null value of this type is accepted where `wanted` is
    /// expected.
    ///
    /// # Examples
    /// ```
    /// use bt_core::ValueType;
    ///
    /// assert!(ValueType::Array.can_fit(ValueType::Vector2));
    /// assert!(!ValueType::String.can_fit(ValueType::Number));
    /// ```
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

    /// Converts `value` for a variable of this type, or returns it as the error if it does not fit.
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
