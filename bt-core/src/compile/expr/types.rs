//! The possible types of a term, as known at load time.

use std::fmt;

use crate::ValueType;

/// A set of types. Null is left out, since any term may be null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Types(u8);

impl Types {
    pub const BOOLEAN: Types = Types(1);
    pub const NUMBER: Types = Types(1 << 1);
    pub const STRING: Types = Types(1 << 2);
    pub const VECTOR2: Types = Types(1 << 3);
    pub const VECTOR3: Types = Types(1 << 4);
    pub const ENTITY: Types = Types(1 << 5);
    pub const ARRAY: Types = Types(1 << 6);
    /// An object that is not a vector.
    pub const MAP: Types = Types(1 << 7);
    pub const OBJECT: Types = Self::MAP.or(Self::VECTOR2).or(Self::VECTOR3);
    pub const ANY: Types = Types(!0);

    /// Returns the types that a variable of this type can hold.
    pub const fn held_by(value_type: ValueType) -> Types {
        match value_type {
            ValueType::Boolean => Self::BOOLEAN,
            ValueType::Number => Self::NUMBER,
            ValueType::String => Self::STRING,
            ValueType::Vector2 => Self::VECTOR2,
            ValueType::Vector3 => Self::VECTOR3,
            ValueType::Entity => Self::ENTITY,
            ValueType::Array => Self::ARRAY,
            ValueType::Object => Self::OBJECT,
            ValueType::Any => Self::ANY,
        }
    }

    /// Returns the types that are accepted where this type is expected.
    pub const fn serving_as(wanted: ValueType) -> Types {
        match wanted {
            ValueType::Vector2 | ValueType::Vector3 => Self::held_by(wanted).or(Self::ARRAY),
            ValueType::Entity => Self::ENTITY.or(Self::NUMBER),
            _ => Self::held_by(wanted),
        }
    }

    pub const fn or(self, other: Types) -> Types {
        Types(self.0 | other.0)
    }

    pub fn overlaps(self, other: Types) -> bool {
        self.0 & other.0 != 0
    }

    /// Returns whether values from the two sets can be equal.
    pub fn can_equal(self, other: Types) -> bool {
        // An entity equals the number that a file writes for it.
        let numeric = Self::serving_as(ValueType::Entity);
        self.overlaps(other) || (self.overlaps(numeric) && other.overlaps(numeric))
    }

    /// Returns whether values from the two sets can be ordered.
    pub fn can_order(self, other: Types) -> bool {
        Types(self.0 & other.0).overlaps(Self::NUMBER.or(Self::STRING))
    }
}

/// As in "a number or a string".
impl fmt::Display for Types {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut left, mut names) = (self.0, Vec::new());
        // The widest types come last in the list, and give the shortest description.
        for value_type in ValueType::ALL.iter().rev() {
            let Types(held) = Self::held_by(*value_type);
            if left & held == held {
                left &= !held;
                names.insert(0, value_type.with_article());
            }
        }
        f.write_str(&names.join(" or "))
    }
}
