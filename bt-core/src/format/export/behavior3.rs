//! The custom-node list of the behavior3 editor.

use super::{display_name, is_built_in, sorted};
use crate::base::json::{Json, JsonKind, Object, object};
use crate::format::document::behavior3::is_stock;
use crate::format::meta::{FieldMeta, NodeKind, NodeMeta};

/// Returns the list for the behavior3 editor's "Import > Nodes as JSON". Print it with `{:#}`.
///
/// In a behavior3 file, a plain name means one of behavior3's standard nodes or a game's node, so
/// built-in nodes are exported as `bt:Name`.
pub fn behavior3_nodes<'a>(nodes: impl IntoIterator<Item = &'a NodeMeta>) -> Json {
    sorted(nodes).into_iter().map(custom_node).collect::<Vec<_>>().into()
}

fn custom_node(meta: &NodeMeta) -> Object {
    let prefix = match is_built_in(meta) {
        true => "bt:",
        false if is_stock(&meta.name) => "game:",
        false => "",
    };
    let category = if meta.kind == NodeKind::Service { NodeKind::Decorator } else { meta.kind };
    let fields = meta.fields.iter().filter(|field| field.deprecated.is_none());
    object! {
        "version": "0.3.0",
        "scope": "node",
        "name": format!("{prefix}{}", meta.name),
        "category": category.name(),
        "title": display_name(meta),
        "description": meta.description.as_str(),
        "properties": fields.map(|field| (&field.name, property(field))).collect::<Object>(),
    }
}

/// The editor's properties hold only numbers and text.
fn property(field: &FieldMeta) -> Json {
    let default = field.default.as_ref().map(Json::from).unwrap_or_default();
    match default.kind {
        JsonKind::Null => "".into(),
        JsonKind::Number(_) | JsonKind::Text(_) => default,
        _ => default.to_string().into(),
    }
}
