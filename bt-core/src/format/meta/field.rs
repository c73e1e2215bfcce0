use serde::{Deserialize, Deserializer, Serialize};

use super::is_default;
use crate::ValueType;

/// One field of a node's config.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FieldMeta {
    /// The name in files.
    pub name: String,
    /// What it holds.
    #[serde(flatten)]
    pub field_type: FieldType,
    /// What it is for, for designers.
    #[serde(default)]
    pub description: String,
    /// Its value where a file gives none. A field without one is required.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub default: Option<serde_json::Value>,
    /// The least that its number, or each number in its list, may be.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min: Option<f64>,
    /// The most that its number, or each number in its list, may be.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max: Option<f64>,
    /// Whether it can be bound to a variable or an expression.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bindable: bool,
    /// Whether it takes several connections: a list of names binds it to the list of their values.
    #[serde(default, skip_serializing_if = "is_default")]
    pub multiple: bool,
    /// For a field that names a variable of an enum: the enum's options, and their former names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variable_options: Vec<String>,
    /// Former names that files may still use.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// If set, using it is a load warning with this advice.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deprecated: Option<String>,
}

/// A default of null is a default.
fn present<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<serde_json::Value>, D::Error> {
    Deserialize::deserialize(deserializer).map(Some)
}

impl FieldMeta {
    /// A required field that cannot be bound.
    pub fn new(name: impl Into<String>, field_type: FieldType) -> Self {
        FieldMeta {
            name: name.into(),
            default: matches!(field_type, FieldType::Optional { .. })
                .then_some(serde_json::Value::Null),
            field_type,
            description: String::new(),
            min: None,
            max: None,
            bindable: false,
            multiple: false,
            variable_options: Vec::new(),
            aliases: Vec::new(),
            deprecated: None,
        }
    }

    /// Gives it a default.
    pub fn with_default(mut self, default: impl Into<serde_json::Value>) -> Self {
        self.default = Some(default.into());
        self
    }

    /// Lets it be bound.
    pub fn bindable(mut self) -> Self {
        self.bindable = true;
        self
    }

    pub(super) fn of_every_service() -> Vec<FieldMeta> {
        let seconds = |name, description: &str| FieldMeta {
            description: description.into(),
            min: Some(0.0),
            ..FieldMeta::new(name, FieldType::Number).with_default(0)
        };
        vec![
            seconds("tickInterval", "Seconds between the service's ticks. 0 is every tick.")
                .bindable(),
            seconds(
                "randomDeviation",
                "Moves each interval by an even draw from this far either side.",
            ),
        ]
    }
}

/// What a field holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
#[non_exhaustive]
pub enum FieldType {
    /// True or false.
    Boolean,
    /// Any number.
    Number,
    /// A whole number.
    Integer,
    /// Text.
    String,
    /// One of some names.
    Options {
        /// The choices.
        options: Vec<OptionMeta>,
    },
    /// A vector of x and y.
    Vector2,
    /// A vector of x, y and z.
    Vector3,
    /// An entity.
    Entity,
    /// A list.
    List {
        /// What each item is.
        item: Box<FieldType>,
    },
    /// An object with free keys.
    Map {
        /// What each value is.
        item: Box<FieldType>,
    },
    /// A value or null.
    Optional {
        /// What the value is.
        item: Box<FieldType>,
    },
    /// An object with known fields.
    Struct {
        /// The fields.
        fields: Vec<FieldMeta>,
    },
    /// A game's own object. No file can write one, so it is always bound.
    Object,
    /// Any JSON. Null is an ordinary value here.
    Any,
    /// The name of a variable.
    Variable {
        /// What the node expects the variable to hold.
        holds: ValueType,
        /// Whether the node writes it.
        #[serde(default)]
        writes: bool,
    },
    /// The text of an expression.
    Expression {
        /// What it must give.
        gives: ValueType,
    },
    /// JSON that the node reads with serde.
    Schema {
        /// Its JSON Schema, with nothing referred to.
        schema: serde_json::Value,
    },
    /// A list of a fixed length.
    Tuple {
        /// What each item is.
        items: Vec<FieldType>,
    },
    /// An enum with data: a variant's name, or an object of that name and the variant's data.
    Variants {
        /// The choices.
        variants: Vec<VariantMeta>,
    },
}

impl FieldType {
    /// The type of the variables that a field of this type can be bound to.
    pub fn value_type(&self) -> ValueType {
        match self {
            Self::Boolean => ValueType::Boolean,
            Self::Number | Self::Integer => ValueType::Number,
            Self::String
            | Self::Options { .. }
            | Self::Variable { .. }
            | Self::Expression { .. } => ValueType::String,
            Self::Vector2 => ValueType::Vector2,
            Self::Vector3 => ValueType::Vector3,
            Self::Entity => ValueType::Entity,
            Self::List { .. } | Self::Tuple { .. } => ValueType::Array,
            Self::Map { .. } | Self::Struct { .. } | Self::Object => ValueType::Object,
            Self::Optional { item } => item.value_type(),
            Self::Any | Self::Schema { .. } | Self::Variants { .. } => ValueType::Any,
        }
    }

    /// Returns the type of the data of the variant that a file means by `name`, if it has any.
    pub fn variant_data(&self, name: &str) -> Option<&FieldType> {
        let Self::Variants { variants } = self else { return None };
        variants[crate::base::names::find(name, VariantMeta::spellings(variants))?].data.as_ref()
    }
}

/// One choice of a [`FieldType::Options`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OptionMeta {
    /// The name in files.
    pub name: String,
    /// What it means, for designers.
    #[serde(default)]
    pub description: String,
    /// Former names that files may still use.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
}

impl OptionMeta {
    /// A choice.
    pub fn new(name: impl Into<String>, description: impl Into<String>) -> Self {
        OptionMeta { name: name.into(), description: description.into(), aliases: Vec::new() }
    }
}

/// One choice of a [`FieldType::Variants`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct VariantMeta {
    /// The name in files.
    pub name: String,
    /// What it means, for designers.
    #[serde(default)]
    pub description: String,
    /// Former names that files may still use.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// What it holds, if anything.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<FieldType>,
}

impl VariantMeta {
    /// Creates a choice with no description.
    pub fn new(name: impl Into<String>, data: Option<FieldType>) -> Self {
        VariantMeta { name: name.into(), description: String::new(), aliases: Vec::new(), data }
    }

    /// Returns each name and alias, with the index of its variant.
    pub(crate) fn spellings(variants: &[Self]) -> impl Iterator<Item = (&str, usize)> + Clone {
        variants.iter().enumerate().flat_map(|(index, variant)| {
            std::iter::once(&variant.name).chain(&variant.aliases).map(move |name| (&**name, index))
        })
    }
}
