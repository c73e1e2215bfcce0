//! The file that the editor saves (`.btree`).

use super::node::{Connections, Saved};
use crate::base::json::{Json, Reader};
use crate::format::document::linked::{Copies, Table, text_of};
use crate::format::document::{Declaration, Document, Format};
use crate::{Diagnostic, Diagnostics};

pub(in crate::format::document) fn read(
    file: &Json,
    reader: &mut Reader,
    left_out: &mut Diagnostics,
) -> Option<Document> {
    let mut document = super::document(file, Format::EsengineEditor, reader);
    if let Some(blackboard) = file.get("blackboard") {
        document.blackboard = Declaration::read_all(blackboard, reader);
    }
    let nodes = super::list(file, "nodes", reader);
    let table = Table::from_list(nodes, reader, |json| saved(json).describe());
    let root = nodes.iter().find(|json| saved(json).is_root());
    if root.is_none() && !nodes.is_empty() {
        let error = Diagnostic::error("missing-field", "the file has no root node");
        let error = error.with_help(r#"the root is the node whose `template` has "type": "root""#);
        reader.report(file.get("nodes").unwrap_or(file).span, error);
        return None;
    }
    let connections = connections(file, &table, reader);
    let root = root.and_then(|json| json.get("id"));
    document.root =
        table.build(root, &mut Copies::default(), reader, left_out, |row, _, reader| {
            connections.convert(&saved(row.json), &row.id, reader)
        })?;
    super::repair::repair(&mut document, reader);
    Some(document)
}

fn saved(json: &Json) -> Saved<'_> {
    let (template, data) = (json.get("template"), json.filled("data"));
    let stated_kind = data.and_then(|data| text_of(data, "nodeType"));
    let kind = match (stated_kind, template) {
        (Some("root" | "blackboard-variable"), _) => stated_kind,
        (_, Some(template)) => text_of(template, "type").or(stated_kind),
        (_, None) if text_of(json, "id") == Some("root-node") => Some("root"),
        (_, None) => stated_kind,
    };
    Saved {
        json,
        kind: kind.unwrap_or_default(),
        class_name: template.and_then(|template| template.filled("className")),
        display_name: template.and_then(|template| text_of(template, "displayName")),
        data,
    }
}

fn connections<'j>(file: &'j Json, table: &Table<'j>, reader: &mut Reader) -> Connections<'j> {
    let mut connections = Connections::default();
    for connection in super::list(file, "connections", reader) {
        if text_of(connection, "connectionType") != Some("property") {
            continue;
        }
        let source = connection.get("from").and_then(|id| table.get(id)).filter(|row| !row.runs);
        let variable = source.and_then(|row| row.json.get("data")?.filled("variableName"));
        let target = connection.get("to").and_then(|id| table.get(id));
        connections.add(connection, target, connection.filled("toProperty"), variable, reader);
    }
    connections
}
