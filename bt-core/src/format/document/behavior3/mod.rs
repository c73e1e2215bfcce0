//! Reads the behavior3 editor's trees, projects and save files.

mod stock;

use std::borrow::Cow;
use std::collections::HashSet;

pub(crate) use stock::is_stock;

use super::linked::{Copies, Row, Table, id_of, text_of};
use super::{Declaration, Document, Format, NodeSpec, label};
use crate::base::json::{Json, JsonKind, Member, Reader, object};
use crate::{Diagnostic, Diagnostics, ValueType};

/// Returns the file's trees, and the index of the selected one.
pub(super) fn read(
    file: &Json,
    reader: &mut Reader,
    left_out: &mut Diagnostics,
) -> (Vec<Document>, usize) {
    let has_trees = |json: &&Json| json.get("trees").or(json.get("nodes")).is_some();
    let project = file.get("data").filter(has_trees).unwrap_or(file);
    let trees =
        project.get("trees").and_then(Json::as_list).unwrap_or(std::slice::from_ref(project));
    if trees.is_empty() {
        let error = Diagnostic::error("missing-field", "this behavior3 project has no tree");
        reader.report(project.span, error.with_help("add one in the editor"));
    }
    let tree_ids = trees.iter().filter_map(|tree| id_of(tree.get("id")?)).collect();
    let mut copies = Copies::default();
    let mut documents = Vec::new();
    for tree in trees {
        if reader.object(tree, "a tree").is_some() {
            let Some(document) = read_tree(tree, &tree_ids, &mut copies, reader, left_out) else {
                return (Vec::new(), 0);
            };
            documents.push(document);
        }
    }
    let selected = project.get("selectedTree").and_then(id_of);
    let is_selected =
        |tree: &Document| tree.aliases.first().map(String::as_str) == selected.as_deref();
    let selected = documents.iter().position(is_selected).filter(|_| selected.is_some());
    (documents, selected.unwrap_or(0))
}

/// Returns `None` if a limit is exceeded.
fn read_tree(
    tree: &Json,
    tree_ids: &HashSet<Cow<str>>,
    copies: &mut Copies,
    reader: &mut Reader,
    left_out: &mut Diagnostics,
) -> Option<Document> {
    let root = table(tree, reader).build(
        tree.filled("root"),
        copies,
        reader,
        left_out,
        |row, children, reader| read_node(row.json, children, tree_ids, reader),
    )?;
    // behavior3 has no types: a number may be saved as text, and two trees may disagree.
    let variable = |property: &Member| {
        let parsed = property.value.parse_text(reader.limits());
        let initial = reader.value(
            parsed.as_ref().unwrap_or(&property.value),
            "a tree's property",
            ValueType::Any,
        )?;
        let declaration = Declaration::new(&property.key, ValueType::Any).with_default(initial);
        Some(Declaration { span: property.key_span, ..declaration })
    };
    // A native file could not declare one without a name.
    let named = members(tree, "properties").iter().filter(|row| !row.key.trim().is_empty());
    Some(Document {
        blackboard: named.filter_map(variable).collect(),
        name: text_of(tree, "title").map(String::from),
        aliases: tree.get("id").and_then(id_of).map(String::from).into_iter().collect(),
        description: text_of(tree, "description").map(String::from),
        root,
        source: Some(reader.source().clone()),
        format: Format::Behavior3,
        ..Document::default()
    })
}

fn table<'j>(tree: &'j Json, reader: &mut Reader) -> Table<'j> {
    let describe = |node: &Json| {
        let title = text_of(node, "title").filter(|title| !title.contains('<'));
        (label(text_of(node, "name").unwrap_or("?"), title), true)
    };
    let nodes = tree.filled("nodes");
    if let Some(list) = nodes.and_then(Json::as_list) {
        return Table::from_list(list, reader, describe);
    }
    let row = |member: &'j Member| {
        let (label, runs) = describe(&member.value);
        Row {
            id: member.key.as_str().into(),
            id_span: member.key_span,
            json: &member.value,
            label,
            runs,
        }
    };
    let nodes = nodes.and_then(|nodes| reader.object(nodes, "`nodes`")).unwrap_or_default();
    Table::new(nodes.iter().map(row).collect(), reader)
}

fn read_node(
    json: &Json,
    children: usize,
    tree_ids: &HashSet<Cow<str>>,
    reader: &mut Reader,
) -> NodeSpec {
    let Some((name, span)) = json.get("name").and_then(|name| Some((id_of(name)?, name.span)))
    else {
        let error = Diagnostic::error("missing-field", "this node has no `name`");
        reader.report(
            json.span,
            error.with_help(r#"its `name` is its type, as in "name": "Sequence""#),
        );
        return NodeSpec::default();
    };
    let properties = properties(json, reader);
    let title = text_of(json, "title").map(|title| fill_in(title, &properties));
    let mut node = if tree_ids.contains(&name) {
        let call = NodeSpec::new("bt:SubTree").set("treeAssetId", Json::from(&*name).at(span));
        if properties.is_empty() { call } else { call.set("args", JsonKind::Object(properties)) }
    } else if let Some(built_in) = stock::convert(&name, span, &properties, children, reader) {
        built_in
    } else {
        // `bt schema --format behavior3` puts qualified names in the editor's palette.
        let is_qualified = name.starts_with("bt:") || name.starts_with("game:");
        let type_name = if is_qualified { name.to_string() } else { format!("game:{name}") };
        NodeSpec { config: properties, ..NodeSpec::new(type_name) }
    };
    node.name = title.filter(|title| *title != name);
    node.description = text_of(json, "description").map(String::from);
    node.spans.type_name = span;
    let axis = |axis| json.get("display")?.get(axis)?.to_number();
    if let (Some(x), Some(y)) = (axis("x"), axis("y")) {
        node.editor = Some(Box::new(object! { "position": object! { "x": x, "y": y } }.into()));
    }
    node
}

fn members<'j>(json: &'j Json, key: &str) -> &'j [Member] {
    json.get(key).and_then(Json::as_object).unwrap_or_default()
}

/// Returns a node's `properties`, merged with the `parameters` that old files use instead.
fn properties(node: &Json, reader: &mut Reader) -> Vec<Member> {
    let [current, old] = ["properties", "parameters"].map(|key| {
        node.filled(key)
            .and_then(|json| reader.object(json, &format!("`{key}`")))
            .unwrap_or_default()
    });
    let filled = current.iter().chain(old).filter(|member| !member.value.is_blank());
    let mut seen = HashSet::new();
    filled.chain(current).chain(old).filter(|member| seen.insert(&member.key)).cloned().collect()
}

/// Returns the title as the editor shows it, with each `<property>` replaced by its value.
fn fill_in(title: &str, properties: &[Member]) -> String {
    const MAX_REPLACED: usize = 16;
    let mut parts = title.splitn(MAX_REPLACED, '<');
    let mut filled = parts.next().unwrap_or_default().to_string();
    for part in parts {
        let found = part.split_once('>').and_then(|(key, rest)| {
            Some((&properties.iter().find(|property| property.key == key)?.value, rest))
        });
        filled += &match found {
            Some((value, rest)) => {
                let value = value.as_str().map_or_else(|| value.to_string(), String::from);
                crate::base::names::printable(&value, 60) + rest
            }
            None => format!("<{part}"),
        };
    }
    filled
}
