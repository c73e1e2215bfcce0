//! Exports node metadata for other tools: a JSON Schema, a manifest, editor palettes and a Markdown
//! reference.
//!
//! ```
//! use bt_core::meta::{FieldMeta, FieldType, NodeKind, NodeMeta};
//!
//! let damage = FieldMeta::new("damage", FieldType::Number).with_default(10).bindable();
//! let attack = NodeMeta::new("Attack", NodeKind::Action).with_field(damage);
//! let schema = format!("{:#}", bt_core::export::json_schema([&attack]));
//! assert!(schema.contains(r#""damage": { "type": "number", "default": 10 }"#));
//! ```

mod behavior3;
mod esengine;
mod json_schema;
mod manifest;
mod markdown;

pub use behavior3::behavior3_nodes;
pub use esengine::esengine_templates;
pub use json_schema::json_schema;
pub use manifest::{MANIFEST_VERSION, manifest, read_manifest};
pub use markdown::markdown;

use crate::format::meta::NodeMeta;

fn is_built_in(meta: &NodeMeta) -> bool {
    meta.plugin.as_ref().is_some_and(|plugin| matches!(&*plugin.name, "bt-nodes" | "bt-ai"))
}

/// Sorts nodes by kind and then by name, so that an export does not depend on the order of
/// registration.
fn sorted<'a>(nodes: impl IntoIterator<Item = &'a NodeMeta>) -> Vec<&'a NodeMeta> {
    let mut nodes: Vec<_> = nodes.into_iter().collect();
    nodes.sort_by_key(|meta| (meta.kind, &meta.name));
    nodes
}

fn display_name(meta: &NodeMeta) -> &str {
    if meta.display_name.is_empty() { &meta.name } else { &meta.display_name }
}
