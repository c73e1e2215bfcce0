use serde::{Deserialize, Deserializer, Serialize};

use super::is_default;
use crate::ValueType;

/// The metadata of one field in a node's config.
///
/// # Examples
/// ```
/// use bt_core::meta::{FieldMeta, FieldType};
///
/// let mut speed = FieldMeta::new("speed", FieldType::Number).with_default(3).bindable();
/// speed.min = Some(0.0);
/// assert!(speed.bindable);
/// assert_eq!(speed.default, Some(3.into()));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FieldMeta {
    /// The name in files.
    pub name: String,
    /// Its type.
    #[serde(flatten)]
    pub field_type: FieldType,
    /// A description for designers.
    #[serde(default)]
    pub description: String,
    /// The value used when a file omits the field. A field without a default is required.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub default: Option<serde_json::Value>,
    /// The minimum for a number, or for each number in a list.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min: Option<f64>,
    /// The maximum for a number, or for each number in a list.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max: Option<f64>,
    /// Whether it can be bound to a variable or an expression.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bindable: bool,
    /// Whether it can be bound to a list of variables. The node then receives a list of their
    /// values.
    #[serde(default, skip_serializing_if = "is_default")]
    pub multiple: bool,
    /// For a field that names a variable of an enum type: the enum's options and their aliases.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variable_options: Vec<String>,
    /// Former names that files may still use.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// If set, using the field causes a load warning with this text as its help.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deprecated: Option<String>,
}

/// Distinguishes a default of null from no default.
fn present<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<serde_json::Value>, D::Error> {
    Deserialize::deserialize(deserializer).map(Some)
}

impl FieldMeta {
    /// Creates a field that cannot be bound. It is required, unless its type is
    /// [`FieldType::Optional`].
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

    /// Sets the default value.
    pub fn with_default(mut self, default: impl Into<serde_json::Value>) -> Self {
        self.default = Some(default.into());
        self
    }

    /// Allows the field to be bound to a variable or an expression.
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
            seconds("tickInterval", "Seconds between the service's ticks. 0 means every tick.")
                .bindable(),
            seconds(
                "randomDeviation",
                "Adds a uniform random offset of up to plus or minus this many seconds to each interval.",
            ),
        ]
    }
}

/// The type of a field.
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
    /// A string.
    String,
    /// One of a fixed set of names.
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
        /// The type of each item.
        item: Box<FieldType>,
    },
    /// An object with any keys.
    Map {
        /// The type of each value.
        item: Box<FieldType>,
    },
    /// A value or null.
    Optional {
        /// The type of the value.
        item: Box<FieldType>,
    },
    /// An object with known fields.
    Struct {
        /// The fields.
        fields: Vec<FieldMeta>,
    },
    /// A game object. A file cannot contain one, so the field must be bound.
    Object,
    /// Any JSON. Null is an ordinary value here.
    Any,
    /// The name of a variable.
    Variable {
        /// The type that the node expects the variable to have.
        holds: ValueType,
        /// Whether the node writes it.
        #[serde(default)]
        writes: bool,
    },
    /// The text of an expression.
    Expression {
        /// The type that the expression must return.
        gives: ValueType,
    },
    /// JSON that the node reads with serde.
    Schema {
        /// Its JSON Schema, with no `$ref`.
        schema: serde_json::Value,
    },
    /// A list of a fixed length.
    Tuple {
        /// The type of each item.
        items: Vec<FieldType>,
    },
    /// An enum with data. It is written as a variant's name, or as an object with that name as its
    /// only key and the variant's data as the value.
    Variants {
        /// The choices.
        variants: Vec<VariantMeta>,
    },
}

impl FieldType {
    /// Returns the type of the variables that a field of this type can be bound to.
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

    /// Returns the type of the data in the variant called `name`, or `None` if there is no such
    /// variant or it has no data. Aliases and loose spellings match too.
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
    /// A description for designers.
    #[serde(default)]
    pub description: String,
    /// Former names that files may still use.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
}

impl OptionMeta {
    /// Creates an option.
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
    /// A description for designers.
    #[serde(default)]
    pub description: String,
    /// Former names that files may still use.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// The type of its data, if it has any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<FieldType>,
}

impl VariantMeta {
    /// Creates a variant with no description.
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
