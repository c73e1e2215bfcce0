//! The part of the schema that applies to the nodes of one type.

use super::{field, former_name_of, has, reference};
use crate::base::json::{Json, Object, object};
use crate::format::meta::{FieldMeta, FieldType, NodeMeta};

/// Returns each `type` that means this node, with its description.
pub(super) fn spellings(meta: &NodeMeta) -> Vec<(Json, String)> {
    let former = meta.aliases.iter().map(|name| (name.as_str().into(), former_name_of(&meta.name)));
    [(meta.name.as_str().into(), meta.description.clone())].into_iter().chain(former).collect()
}

pub(super) fn rule(meta: &NodeMeta) -> Object {
    // With an `enum` here, VS Code's hover looks the description up in the wrong list, and throws.
    let mut names: Vec<_> =
        spellings(meta).into_iter().map(|(name, _)| object! { "const": name }).collect();
    let is_this_type = if names.len() == 1 {
        names.remove(0)
    } else {
        object! { "anyOf": names }
    };
    let (least, most) = meta.child_count();
    let children = most.map(|most| {
        let bound = reference(if most == 0 { "noChild" } else { "oneChild" });
        if least == 0 {
            bound
        } else {
            object! { "minItems": least, "allOf": vec![bound] }
        }
    });
    let deprecation = meta.deprecated.as_deref().map(|why| object! { "deprecationMessage": why });
    let properties = object! { "config": config(meta), "bindings": bindings(meta) }
        .with_optional("children", children)
        .with_optional("type", deprecation);
    let required = meta.fields.iter().filter(|field| field.default.is_none());
    let then = object! { "properties": properties }
        .with_optional("required", (least > 0).then(|| vec!["children"]))
        .with_filled("allOf", required.map(|field| require(field, meta)).collect::<Vec<_>>());
    object! { "if": has("type", is_this_type), "then": then }
}

fn config(meta: &NodeMeta) -> Object {
    let has_literal = |field: &&FieldMeta| field.field_type != FieldType::Object;
    let properties = field::properties(meta.fields.iter().filter(has_literal), field::literal);
    closed(properties, meta)
}

fn bindings(meta: &NodeMeta) -> Object {
    let binding = |field: &FieldMeta| {
        object! { "allOf": vec![reference(if field.multiple { "connections" } else { "binding" })] }
    };
    closed(field::properties(meta.fields.iter().filter(|field| field.bindable), binding), meta)
}

fn closed(properties: Object, meta: &NodeMeta) -> Object {
    Object::default()
        .with_filled("properties", properties)
        .with("additionalProperties", meta.any_config)
}

/// A field without a default must be there, under any of its names, as a literal or a binding.
fn require(field: &FieldMeta, meta: &NodeMeta) -> Object {
    let home = if field.field_type == FieldType::Object { "bindings" } else { "config" };
    let given = |part, name: &str| has(part, object! { "required": vec![name] });
    let mut excuses: Vec<_> = field.aliases.iter().map(|name| given("config", name)).collect();
    if field.bindable {
        excuses.extend(field::names(field).map(|name| given("bindings", name)));
    }
    if !meta.any_config {
        // A misspelt field is marked as unknown. Calling it missing too would be a second message.
        let known: Vec<_> = meta.fields.iter().flat_map(field::names).collect();
        let all_known = object! { "propertyNames": object! { "enum": known } };
        excuses.push(has(home, object! { "not": all_known }));
    }
    if excuses.is_empty() {
        return given(home, &field.name);
    }
    object! { "if": object! { "anyOf": excuses }, "else": given(home, &field.name) }
}
