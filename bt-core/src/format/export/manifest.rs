//! The manifest: node metadata as a file, for tools that are not linked with the game.

use std::collections::HashSet;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Plain};

use super::sorted;
use crate::base::diagnostic::{Severity, Source, Span};
use crate::base::json::{Json, JsonKind, Members, Reader, object};
use crate::base::names::{printable, quote};
use crate::format::meta::{FieldMeta, NodeKind, NodeMeta};
use crate::{Diagnostic, Diagnostics, Limits};

/// The version of manifests that this release writes, and the newest that it reads.
pub const MANIFEST_VERSION: u64 = 1;

const NODE_KEYS: &[&str] = &[
    "name",
    "kind",
    "displayName",
    "category",
    "description",
    "aliases",
    "deprecated",
    "fields",
    "anyConfig",
    "flow",
    "chance",
    "decides",
    "pure",
    "keepsState",
    "observes",
    "plugin",
];
const FIELD_KEYS: &[&str] = &[
    "name",
    "type",
    "options",
    "item",
    "items",
    "variants",
    "fields",
    "holds",
    "writes",
    "variableOptions",
    "gives",
    "schema",
    "description",
    "default",
    "min",
    "max",
    "bindable",
    "multiple",
    "aliases",
    "deprecated",
];

/// Returns a manifest, `{ "version": 1, "nodes": [...] }`, with the full metadata of each node.
/// Print it with `{:#}`.
///
/// # Examples
/// ```
/// use bt_core::diagnostic::Source;
/// use bt_core::export::{manifest, read_manifest};
/// use bt_core::meta::{NodeKind, NodeMeta};
/// use bt_core::{Diagnostics, Limits};
///
/// let attack = NodeMeta::new("Attack", NodeKind::Action);
/// let source = Source::new("game.manifest.json", format!("{:#}", manifest([&attack])));
/// assert_eq!(read_manifest(&source, &Limits::default(), &mut Diagnostics::new()), [attack]);
/// ```
pub fn manifest<'a>(nodes: impl IntoIterator<Item = &'a NodeMeta>) -> Json {
    let write = |meta: &NodeMeta| {
        let mut node = in_order(serde_json::json!(meta), NODE_KEYS);
        let fields = meta.fields.iter().map(|f| in_order(serde_json::json!(f), FIELD_KEYS));
        if let JsonKind::Object(members) = &mut node.kind
            && let Some(member) = members.iter_mut().find(|member| member.key == "fields")
        {
            member.value = fields.collect::<Vec<_>>().into();
        }
        node
    };
    let nodes: Vec<_> = sorted(nodes).into_iter().map(write).collect();
    object! { "version": MANIFEST_VERSION as i64, "nodes": nodes }.into()
}

/// serde_json sorts keys alphabetically, which would put a name after its description.
fn in_order(plain: Plain, keys: &[&str]) -> Json {
    let mut json = Json::from(plain);
    if let JsonKind::Object(members) = &mut json.kind {
        members.sort_by_key(|m| keys.iter().position(|key| *key == m.key).unwrap_or(keys.len()));
    }
    json
}

/// Reads a manifest, written by [`manifest`] or by hand.
///
/// Adds every problem to `problems`, and returns the nodes that have no errors. An unknown key is
/// only a warning, since a later release may add keys.
pub fn read_manifest(
    source: &Arc<Source>,
    limits: &Limits,
    problems: &mut Diagnostics,
) -> Vec<NodeMeta> {
    let json = Json::parse(source, limits, problems);
    let reader = &mut Reader::new(source, limits, problems);
    let nodes = json.as_ref().and_then(|json| node_list(json, reader)).unwrap_or_default();
    let mut seen = HashSet::new();
    let read = |json: &Json| {
        let meta = read_node(json, reader)?;
        if !seen.insert(meta.name.clone()) {
            let message = format!("the manifest has two nodes named {}", quote(&meta.name));
            let error = Diagnostic::error("bad-manifest", message).with_help("rename one of them");
            reader.report(json.get("name").unwrap_or(json).span, error);
            return None;
        }
        Some(meta)
    };
    nodes.iter().filter_map(read).collect()
}

fn node_list<'j>(json: &'j Json, reader: &mut Reader) -> Option<&'j [Json]> {
    reader.check_version(json, MANIFEST_VERSION)?;
    if json.get("nodes").is_none() {
        let error = Diagnostic::error("bad-manifest", "this is not a manifest: it has no `nodes`");
        reader.report(json.span, error.with_help("create one with `bt schema --format manifest`"));
        return None;
    }
    let members = known_members(json, "a manifest", &["$schema", "version", "nodes"], reader)?;
    reader.list(members.get("nodes")?, "`nodes`")
}

fn read_node(json: &Json, reader: &mut Reader) -> Option<NodeMeta> {
    if json.depth() > reader.limits().value_depth {
        let message = format!(
            "this is nested deeper than the limit of {} levels",
            reader.limits().value_depth
        );
        reader.report(json.span, Diagnostic::error("too-deep", message));
        return None;
    }
    let members = known_members(json, "a node type", NODE_KEYS, reader)?;
    let name =
        required(&members, "name", json, reader).and_then(|json| reader.text(json, "`name`"));
    let kinds = {
        use NodeKind::{Action, Composite, Condition, Decorator, Service};
        [Action, Condition, Decorator, Composite, Service].map(|kind| (kind.name(), kind))
    };
    let kind = required(&members, "kind", json, reader)
        .and_then(|json| reader.option(json, "`kind`", kinds));
    let fields = members.get("fields").map_or(Some(&[][..]), |json| reader.list(json, "`fields`"));
    let fields: Vec<_> = fields?.iter().map(|json| read_field(json, reader)).collect();
    let bare = NodeMeta::new(name?, kind?);

    // Adding one key at a time puts serde's error on the key that caused it.
    let mut plain = serde_json::json!(bare);
    for key in NODE_KEYS.iter().filter(|key| !["name", "kind", "fields"].contains(key)) {
        if let Some(member) = members.member(key).filter(|member| !member.value.is_null()) {
            plain[key] = member.value.to_serde();
            deserialize::<NodeMeta>(&plain, &format!("`{key}`"), member.value.span, reader)?;
        }
    }
    let mut meta: NodeMeta = deserialize(&plain, "this node", json.span, reader)?;
    meta.fields = fields.into_iter().collect::<Option<_>>()?;
    for field in bare.fields {
        if meta.field(&field.name).is_none() {
            meta.fields.push(field);
        }
    }
    Some(meta)
}

fn read_field(json: &Json, reader: &mut Reader) -> Option<FieldMeta> {
    let members = known_members(json, "a field", FIELD_KEYS, reader)?;
    let member = |key: &&str| Some((key.to_string(), members.member(key)?.value.to_serde()));
    let plain: Map<_, _> = FIELD_KEYS.iter().filter_map(member).collect();
    let field: FieldMeta = deserialize(&plain.into(), "this field", json.span, reader)?;
    if let (Some(min), Some(max)) = (field.min, field.max)
        && min > max
    {
        let message = format!("{} has a `min` above its `max`", quote(&field.name));
        reader.report(json.span, Diagnostic::error("bad-manifest", message).with_help("swap them"));
        return None;
    }
    Some(field)
}

fn known_members<'j>(
    json: &'j Json,
    what: &str,
    known: &[&'j str],
    reader: &mut Reader,
) -> Option<Members<'j>> {
    let members = reader.object(json, what)?;
    Some(reader.match_members(
        members,
        what,
        known.iter().map(|key| (*key, *key)),
        Severity::Warning,
    ))
}

fn required<'j>(
    members: &Members<'j>,
    key: &str,
    node: &Json,
    reader: &mut Reader,
) -> Option<&'j Json> {
    if members.get(key).is_none() {
        let error = Diagnostic::error("missing-field", format!("this node has no `{key}`"));
        reader.report(
            node.span,
            error.with_help(r#"a node looks like { "name": "Attack", "kind": "action" }"#),
        );
    }
    members.get(key)
}

fn deserialize<T: DeserializeOwned>(
    plain: &Plain,
    what: &str,
    span: Span,
    reader: &mut Reader,
) -> Option<T> {
    let report = |error: serde_json::Error| {
        let message = format!("{what} cannot be read: {}", printable(&error.to_string(), 300));
        let error = Diagnostic::error("bad-manifest", message);
        reader.report(
            span,
            error.with_help("`bt schema --format manifest` shows the expected format"),
        );
    };
    T::deserialize(plain).map_err(report).ok()
}
