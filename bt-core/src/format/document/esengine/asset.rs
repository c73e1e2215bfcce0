//! The asset that the editor exports (`.btree.json`, `.btree.bin`).

use super::node::{Connections, Saved};
use crate::Diagnostics;
use crate::ValueType;
use crate::base::json::{Json, JsonKind, Member, Reader};
use crate::base::names;
use crate::format::document::linked::{Copies, Table, text_of};
use crate::format::document::{Declaration, Document, Format};

pub(in crate::format::document) fn read(
    file: &Json,
    reader: &mut Reader,
    left_out: &mut Diagnostics,
) -> Option<Document> {
    let mut document = super::document(file, Format::EsengineAsset, reader);
    let variables: Vec<_> = super::list(file, "blackboard", reader).iter().map(variable).collect();
    document.blackboard = Declaration::read_all(&variables.into(), reader);

    let table =
        Table::from_list(super::list(file, "nodes", reader), reader, |json| saved(json).describe());
    let mut connections = Connections::default();
    for binding in super::list(file, "propertyBindings", reader) {
        let target = binding.get("nodeId").and_then(|id| table.get(id));
        let (field, variable) = (binding.filled("propertyName"), binding.filled("variableName"));
        connections.add(binding, target, field, variable, reader);
    }
    let root = file.filled("rootNodeId");
    document.root =
        table.build(root, &mut Copies::default(), reader, left_out, |row, _, reader| {
            connections.convert(&saved(row.json), &row.id, reader)
        })?;
    super::repair::repair(&mut document, reader);
    Some(document)
}

fn saved(json: &Json) -> Saved<'_> {
    let data = json.filled("data");
    let is_variable = data.and_then(Json::as_object).is_some_and(|data| {
        let is_field = |m: &Member| {
            m.key == "className" || (m.key.ends_with("Type") && m.key != "variableType")
        };
        data.iter().any(|member| member.key == "variableName") && !data.iter().any(is_field)
    });
    Saved {
        json,
        kind: if is_variable {
            "blackboard-variable"
        } else {
            text_of(json, "nodeType").unwrap_or_default()
        },
        class_name: data.and_then(|data| data.filled("className")),
        display_name: text_of(json, "name"),
        data,
    }
}

/// Converts a variable to a native declaration.
fn variable(json: &Json) -> Json {
    let Some(members) = json.as_object() else { return json.clone() };
    let native = |member: &Member| match member.key.as_str() {
        "name" | "readonly" | "description" => Some(member.clone()),
        "defaultValue" => Some(Member::new("default", member.value.clone())),
        "type" => {
            // The editor infers types, and also uses `object` for arrays and null.
            let known = ValueType::ALL.iter().filter(|known| **known != ValueType::Object);
            let known = known.map(|known| (known.name(), *known));
            let stated = member.value.as_str().and_then(|name| names::find(name, known));
            Some(Member::new("type", stated.unwrap_or_default().name()))
        }
        _ => None,
    };
    Json::from(JsonKind::Object(members.iter().filter_map(native).collect())).at(json.span)
}
