//! The schemas of fields' literals.

use super::{choices, former_name_of};
use crate::ValueType;
use crate::base::json::{Json, Object, object};
use crate::format::meta::{FieldMeta, FieldType, VariantMeta};

/// Returns a field's name, and its former ones.
pub(super) fn names(field: &FieldMeta) -> impl Iterator<Item = &str> {
    [&field.name].into_iter().chain(&field.aliases).map(String::as_str)
}

/// Returns a property for each name of each field. Aliases are accepted, but not offered as
/// completions.
pub(super) fn properties<'a>(
    fields: impl IntoIterator<Item = &'a FieldMeta>,
    schema_of: impl Fn(&FieldMeta) -> Object,
) -> Object {
    let mut properties = Object::default();
    for field in fields {
        let schema = schema_of(field)
            .with_filled("description", field.description.as_str())
            .with_optional("deprecationMessage", field.deprecated.as_deref());
        properties = properties.with(&field.name, schema.clone());
        for alias in &field.aliases {
            let former = schema.clone().with("description", former_name_of(&field.name));
            properties = properties.with(alias, former.with("doNotSuggest", true));
        }
    }
    properties
}

pub(super) fn literal(field: &FieldMeta) -> Object {
    of_type(&field.field_type, (field.min, field.max), false)
        .with_optional("default", field.default.as_ref())
}

/// Returns the schema for the initial value of a variable of this type, or `None` if any value is
/// valid.
pub(super) fn of_variable(value_type: ValueType) -> Option<Object> {
    let item = Box::new(FieldType::Any);
    let field_type = match value_type {
        ValueType::Boolean => FieldType::Boolean,
        ValueType::Number => FieldType::Number,
        ValueType::String => FieldType::String,
        ValueType::Vector2 => FieldType::Vector2,
        ValueType::Vector3 => FieldType::Vector3,
        ValueType::Entity => FieldType::Entity,
        ValueType::Array => FieldType::List { item },
        ValueType::Object => FieldType::Map { item },
        ValueType::Any => return None,
    };
    Some(of_type(&field_type, (None, None), true))
}

fn of_type(field_type: &FieldType, range: (Option<f64>, Option<f64>), nullable: bool) -> Object {
    let typed = |names: &[&str]| match (names, nullable) {
        ([name], false) => object! { "type": *name },
        _ => {
            let names = names.iter().copied().chain(nullable.then_some("null"));
            object! { "type": names.collect::<Vec<_>>() }
        }
    };
    let ranged =
        |name| typed(&[name]).with_optional("minimum", range.0).with_optional("maximum", range.1);
    let vector = |axes: &[&str]| {
        let number = || object! { "type": "number" };
        typed(&["object", "array"])
            .with("properties", axes.iter().map(|axis| (*axis, number())).collect::<Object>())
            .with("required", axes.to_vec())
            .with("additionalProperties", false)
            .with("items", number())
            .with("minItems", axes.len())
            .with("maxItems", axes.len())
    };
    match field_type {
        FieldType::Boolean => typed(&["boolean"]),
        FieldType::Number => ranged("number"),
        FieldType::Integer => ranged("integer"),
        FieldType::Entity => typed(&["integer"]).with("minimum", 0),
        FieldType::String => typed(&["string"]),
        FieldType::Variable { .. } | FieldType::Expression { .. } => {
            typed(&["string"]).with("minLength", 1)
        }
        FieldType::Vector2 => vector(&["x", "y"]),
        FieldType::Vector3 => vector(&["x", "y", "z"]),
        FieldType::Options { options } => {
            let current = options.iter().map(|o| (o.name.as_str().into(), o.description.clone()));
            let former = options.iter().flat_map(|option| {
                let aliases = option.aliases.iter();
                aliases.map(|alias| (alias.as_str().into(), former_name_of(&option.name)))
            });
            choices(current.chain(former).chain(nullable.then(|| (Json::default(), String::new()))))
        }
        FieldType::List { item } => {
            typed(&["array"]).with_filled("items", of_type(item, range, false))
        }
        FieldType::Map { item } => {
            typed(&["object"]).with_filled("additionalProperties", of_type(item, range, false))
        }
        FieldType::Optional { item } => of_type(item, range, true),
        FieldType::Struct { fields } => {
            let required = fields.iter().filter(|f| f.default.is_none() && f.aliases.is_empty());
            typed(&["object"])
                .with("properties", properties(fields, literal))
                .with_filled("required", required.map(|f| f.name.as_str()).collect::<Vec<_>>())
                .with("additionalProperties", false)
        }
        FieldType::Tuple { items } => typed(&["array"])
            .with_filled(
                "items",
                items.iter().map(|item| of_type(item, range, false)).collect::<Vec<_>>(),
            )
            .with("minItems", items.len())
            .with("maxItems", items.len()),
        FieldType::Variants { variants } => of_variants(variants, nullable),
        FieldType::Schema { schema } if nullable => {
            object! { "if": object! { "type": "null" }, "else": schema }
        }
        FieldType::Schema { schema } => object! { "allOf": vec![schema] },
        FieldType::Object => object! { "type": "null" },
        FieldType::Any => Object::default(),
    }
}

/// A variant's name, or an object whose one key is a variant's name.
fn of_variants(variants: &[VariantMeta], nullable: bool) -> Object {
    let (mut names, mut properties) = (Vec::new(), Object::default());
    for (spelling, index) in VariantMeta::spellings(variants) {
        let VariantMeta { name, description, data, .. } = &variants[index];
        let about = if spelling == name { description.clone() } else { former_name_of(name) };
        match data {
            Some(data) => {
                let schema = of_type(data, (None, None), false).with_filled("description", &*about);
                properties = properties.with(spelling, schema);
            }
            None => names.push((spelling.into(), about)),
        }
    }
    names.extend(nullable.then(|| (Json::default(), String::new())));
    let with_data = object! { "type": "object" }
        .with("properties", properties)
        .with("additionalProperties", false)
        .with("minProperties", 1_usize)
        .with("maxProperties", 1_usize);
    if names.is_empty() {
        with_data
    } else {
        object! { "anyOf": vec![choices(names.into_iter()), with_data] }
    }
}
