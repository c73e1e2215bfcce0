//! The JSON Schema of tree files.
//!
//! It has no `oneOf` or `anyOf` outside an `if`: an editor reports each failed alternative, and one
//! mistake would get several messages.

mod field;
mod node;

use super::sorted;
use crate::base::json::{Json, Object, object};
use crate::format::document::FORMAT_VERSION;
use crate::format::meta::NodeMeta;
use crate::{AbortType, ValueType};

/// Returns a JSON Schema (draft-07) for native tree files that use these nodes. Print it with
/// `{:#}`.
///
/// The schema describes the canonical form of a file. The loader also accepts loose spellings, and
/// checks things that a schema cannot, such as the types of bound variables.
pub fn json_schema<'a>(nodes: impl IntoIterator<Item = &'a NodeMeta>) -> Json {
    let properties = object! {
        "$schema": text("Where an editor finds this schema."),
        "version": object! {
            "description": "The version of the file format.",
            "enum": vec![FORMAT_VERSION as i64],
        },
        "name": text("The name by which a SubTree can refer to this tree."),
        "description": text("What this tree is for."),
        "blackboard": object! {
            "description": "The tree's variables: an object of names and initial values, or a list of declarations.",
            "type": vec!["object", "array"],
            "items": reference("variable"),
        },
        "root": reference("node"),
        "editor": editor_data(),
    };
    let definitions = object! {
        "node": any_node(&sorted(nodes)),
        "variable": variable(),
        "binding": binding(),
        "connections": binding()
            .with("type", vec!["string", "object", "array"])
            .with("items", binding()),
        "noChild": at_most(0),
        "oneChild": at_most(1),
    };
    Json::from(object! {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Behavior tree",
        "allowComments": true,
        "allowTrailingCommas": true,
        "type": "object",
        "required": vec!["root"],
        "properties": properties,
        "additionalProperties": false,
        "definitions": definitions,
    })
}

fn any_node(nodes: &[&NodeMeta]) -> Object {
    let abort_descriptions = [
        "Aborts nothing. The condition is checked only when the node starts.",
        "Aborts its own branch when the condition becomes false.",
        "Aborts lower-priority branches of the Selectors above it when the condition becomes true.",
        "Both self and lower-priority.",
    ];
    let abort_types = AbortType::ALL.iter().zip(abort_descriptions);
    let abort_types = abort_types.map(|(abort_type, text)| (abort_type.name().into(), text.into()));
    let properties = object! {
        "type": object! { "description": "The node's type." },
        "id": text("An id that is unique in this file. Hot reload uses it to preserve the node's state."),
        "name": text("A display name."),
        "description": text("What this node is for."),
        "config": object! { "description": "The node's fields, as literals.", "type": "object" },
        "bindings": object! {
            "description": "The fields that read a variable or an expression.",
            "type": "object",
        },
        "abortType": choices(abort_types)
            .with("description", "Which branches this node aborts when its condition changes."),
        "children": object! {
            "description": "The node's children, in order.",
            "type": "array",
            "items": reference("node"),
        },
        "disabled": object! {
            "description": "Leaves this node and its children out of the tree.",
            "type": "boolean",
        },
        "editor": editor_data(),
    };
    let node = object! {
        "type": "object",
        "defaultSnippets": vec![object! { "label": "node", "body": object! { "type": "$1" } }],
        "required": vec!["type"],
        "properties": properties,
        "additionalProperties": false,
    };
    // `bt:Name` and `game:Name` pass unchecked, since listing them would triple the completions.
    let known_type = object! {
        "if": has("type", object! { "type": "string", "pattern": "^(bt|game):" }),
        "else": object! {
            "properties": object! { "type": choices(nodes.iter().copied().flat_map(node::spellings)) },
        },
    };
    let rules = [known_type].into_iter().chain(nodes.iter().copied().map(node::rule));
    node.with("allOf", rules.collect::<Vec<_>>())
}

fn variable() -> Object {
    let names: Vec<_> = ValueType::ALL.iter().map(|value_type| value_type.name()).collect();
    let default_fits = |value_type: &ValueType| {
        let default = field::of_variable(*value_type)?;
        Some(object! {
            "if": has("type", object! { "const": value_type.name() }),
            "then": object! { "properties": object! { "default": default } },
        })
    };
    object! {
        "type": "object",
        "required": vec!["name"],
        "properties": object! {
            "name": text("The variable's name."),
            "type": object! { "description": "The variable's type.", "enum": names },
            "default": object! { "description": "Its initial value. Without one it starts unset." },
            "options": object! {
                "description": "The allowed values of a string variable.",
                "type": "array",
                "items": object! { "type": "string" },
            },
            "parameter": choices([
                ("in".into(), "An input. Each time the subtree starts, it is set from `args`, or else to its default.".into()),
                ("out".into(), "An output. It cannot be in `args`. Use `remap` to read it outside the subtree.".into()),
            ])
            .with("description", "Makes it a parameter. Each SubTree node that includes this tree has its own copy."),
            "readonly": object! {
                "description": "Forbids nodes to write it. The game still can.",
                "type": "boolean",
            },
            "description": text("What it is for."),
        },
        "additionalProperties": false,
        "allOf": ValueType::ALL.iter().filter_map(default_fits).collect::<Vec<_>>(),
    }
}

fn binding() -> Object {
    // With `required`, a misspelt `expr` would be both unknown and missing.
    object! {
        "type": vec!["string", "object"],
        "properties": object! { "expr": text("An expression over variables, such as patience * 2.") },
        "minProperties": 1,
        "additionalProperties": false,
    }
}

/// Disabled children do not count, and draft-07 cannot count the others.
fn at_most(children: usize) -> Object {
    let is_disabled = has("disabled", object! { "const": true }).with("type", "object");
    object! {
        "if": object! { "contains": is_disabled },
        "else": object! { "maxItems": children },
    }
}

fn editor_data() -> Object {
    object! { "description": "Data for editors and other tools. It does not affect behavior.", "type": "object" }
}

fn text(description: &str) -> Object {
    object! { "description": description, "type": "string" }
}

fn reference(definition: &str) -> Object {
    object! { "$ref": format!("#/definitions/{definition}") }
}

/// Returns the schema of an object in which `key` is present and matches `schema`.
fn has(key: &str, schema: Object) -> Object {
    object! { "required": vec![key], "properties": Object::default().with(key, schema) }
}

/// Returns the schema of an enum whose values have descriptions.
fn choices(options: impl IntoIterator<Item = (Json, String)>) -> Object {
    let (values, descriptions): (Vec<_>, Vec<_>) = options.into_iter().unzip();
    let is_described = descriptions.iter().any(|description| !description.is_empty());
    object! { "enum": values }
        .with_optional("enumDescriptions", is_described.then_some(descriptions))
}

fn former_name_of(name: &str) -> String {
    format!("A former name of {name}.")
}
