//! The part of importing that needs a node's metadata: interpreting an editor's text boxes and
//! connections.

use super::NodeSpec;
use crate::base::json::{Json, JsonKind, Member};
use crate::format::meta::{FieldMeta, FieldType, NodeMeta};
use crate::{Limits, ValueType, names};

/// An imported node's literals and bindings, in native form.
pub(crate) struct ImportedFields {
    pub config: Vec<Member>,
    pub bindings: Vec<Member>,
}

impl ImportedFields {
    /// `type_of` returns the declared type of a variable.
    pub fn read(
        node: &NodeSpec,
        meta: &NodeMeta,
        mut type_of: impl FnMut(&str) -> ValueType,
        limits: &Limits,
    ) -> Self {
        let meets_string = node.config.iter().any(|member| {
            let field_type = field_of(member, meta).map(|field| &field.field_type);
            matches!(field_type, Some(FieldType::Variable { .. }))
                && member.value.as_str().is_some_and(|name| type_of(name) == ValueType::String)
        });
        let literal = |member: &Member| {
            let field = field_of(member, meta)?;
            read_text_box(&member.value, &field.field_type, meets_string, limits)
        };
        let binding =
            |member: &Member| read_wires(&member.value, field_of(member, meta)?, &mut type_of);
        ImportedFields {
            config: mapped(&node.config, literal),
            bindings: mapped(&node.bindings, binding),
        }
    }
}

/// Returns the field that a key refers to, with loose matching.
pub(crate) fn field_of<'m>(member: &Member, meta: &'m NodeMeta) -> Option<&'m FieldMeta> {
    let spellings = meta.fields.iter().enumerate().flat_map(|(index, field)| {
        [&field.name].into_iter().chain(&field.aliases).map(move |name| (name.as_str(), index))
    });
    names::find(&member.key, spellings).map(|index| &meta.fields[index])
}

fn mapped(members: &[Member], mut change: impl FnMut(&Member) -> Option<Json>) -> Vec<Member> {
    let changed = |member: &Member| Member {
        key: member.key.clone(),
        key_span: member.key_span,
        value: change(member).unwrap_or_else(|| member.value.clone()),
    };
    members.iter().map(changed).collect()
}

/// Editors save lists, objects and untyped values as text. Text that is valid JSON is parsed,
/// unless it is compared with or written to a string variable.
fn read_text_box(
    json: &Json,
    field_type: &FieldType,
    meets_string: bool,
    limits: &Limits,
) -> Option<Json> {
    match field_type {
        FieldType::Optional { item } => read_text_box(json, item, meets_string, limits),
        FieldType::Any if meets_string => None,
        FieldType::Schema { schema } if schema["type"] == "string" => None,
        FieldType::Any
        | FieldType::Schema { .. }
        | FieldType::Vector2
        | FieldType::Vector3
        | FieldType::List { .. }
        | FieldType::Map { .. }
        | FieldType::Tuple { .. }
        | FieldType::Variants { .. }
        | FieldType::Struct { .. } => json.parse_text(limits),
        _ => None,
    }
}

/// A field that accepts several connections always gets a list. Any other field gets its last
/// connection.
fn read_wires(
    json: &Json,
    field: &FieldMeta,
    type_of: &mut impl FnMut(&str) -> ValueType,
) -> Option<Json> {
    match &json.kind {
        JsonKind::Text(name) if field.multiple && type_of(name) != ValueType::Array => {
            Some(Json::from(vec![json.clone()]).at(json.span))
        }
        JsonKind::List(names) if !field.multiple => names.last().cloned(),
        _ => None,
    }
}
