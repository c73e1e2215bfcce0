//! Detects a file's format from its content.

use std::sync::Arc;

use super::{Document, FORMAT_VERSION, Format};
use crate::Diagnostic;
use crate::base::diagnostic::{Source, Span};
use crate::base::json::{Json, Member};
use crate::base::names::{self, fold};

/// Anything that could be a native tree is treated as one, so that the native reader reports its
/// errors.
pub(super) fn format(file: &Json) -> Result<Format, Diagnostic> {
    let is_behavior3 = |json: &Json| {
        json.get("trees").is_some_and(|trees| trees.as_list().is_some())
            || json.get("nodes").is_some_and(|nodes| nodes.as_object().is_some())
    };
    if is_behavior3(file) || file.get("data").is_some_and(is_behavior3) {
        return Ok(Format::Behavior3);
    }
    if let Some(root) = file.get("root") {
        let variables = file.get("blackboard").and_then(|blackboard| blackboard.get("variables"));
        let type_name = root.get("type").and_then(Json::as_str);
        return if type_name.is_some_and(is_kebab_case)
            && variables.and_then(Json::as_list).is_some()
        {
            Err(unsupported("a nested tree from esengine's 2025 Cocos extension"))
        } else if type_name.is_none() && root.get("name").is_some() && has_lua_ports(root) {
            Err(unsupported("a behavior3lua or behavior3-ts tree"))
        } else {
            native_unless_foreign(file)
        };
    }
    if file.get("tree").is_some() && file.get("steps").is_some() {
        let error = Diagnostic::error("not-a-tree", "this is a scenario, not a tree");
        return Err(error.with_help("pass it to `bt test`, or to `bt run --scenario`"));
    }
    let Some(nodes) = file.get("nodes").and_then(Json::as_list) else {
        return native_unless_foreign(file);
    };
    let any_has = |key| nodes.iter().any(|node| node.get(key).is_some());
    let is_new_file =
        nodes.iter().all(|node| node.get("id").and_then(Json::as_str) == Some("root-node"));
    let is_new_file = is_new_file && (!nodes.is_empty() || file.get("metadata").is_some());
    if file.get("rootNodeId").is_some() {
        Ok(Format::EsengineAsset)
    } else if any_has("template") || is_new_file {
        Ok(Format::EsengineEditor)
    } else if any_has("type") {
        Err(unsupported("a flat tree from esengine's 2025 Cocos extension"))
    } else if any_has("kind") {
        let error = Diagnostic::error("not-a-tree", "this is a manifest of nodes, not a tree");
        Err(error.with_help("pass it to `--nodes`"))
    } else {
        native_unless_foreign(file)
    }
}

/// Rejects unrelated JSON with one error, instead of one for each key.
fn native_unless_foreign(file: &Json) -> Result<Format, Diagnostic> {
    let members = file.as_object().unwrap_or_default();
    let has = |key: &str| members.iter().any(|member| fold(&member.key) == key);
    let is_unknown = |member: &Member| Document::KEYS.iter().all(|key| *key != fold(&member.key));
    let may_be_root = |member: &Member| {
        let holds_node = member.value.as_object().is_some() || member.value.is_null();
        holds_node && names::nearest(&member.key, ["root"]).is_some() && member.key.len() <= 8
    };
    let is_newer = file.get("version").and_then(Json::to_u64) > Some(FORMAT_VERSION);
    if is_newer
        || has("blackboard")
        || members.iter().any(may_be_root)
        || !members.iter().any(is_unknown)
    {
        return Ok(Format::Native);
    }
    let (message, help) = if has("generator") {
        ("this is a query, not a tree", "`bt check` checks a query whose name ends in .query.json")
    } else if has("type") && (has("children") || has("config") || members.len() == 1) {
        ("this is a single node, not a tree file", r#"wrap it: { "root": … }"#)
    } else {
        (
            "this JSON is not a tree: it has no `root` node",
            r#"a tree file looks like { "root": { "type": "Sequence", "children": [] } }"#,
        )
    };
    Err(Diagnostic::error("not-a-tree", message).with_help(help))
}

pub(super) fn refuse_markup(source: &Arc<Source>) -> Option<Diagnostic> {
    let rest = source.text().trim_start();
    // The parser has its own error for a merge conflict.
    if !rest.starts_with('<') || rest.starts_with("<<<<<<<") {
        return None;
    }
    let head = rest[..rest.floor_char_boundary(4096)].to_lowercase();
    let has_any = |tags: &[&str]| tags.iter().any(|tag| head.contains(tag));
    let refusal = if has_any(&["<!doctype html", "<html", "<head>", "<body"]) {
        Diagnostic::error("unsupported-format", "this is an HTML page, not a tree")
            .with_help("if it was downloaded, save the raw file and not the page that shows it")
    } else if has_any(&["<root", "<behaviortree"]) {
        unsupported("BehaviorTree.CPP XML")
    } else {
        unsupported("XML")
    };
    let start = source.text().len() - rest.len();
    Some(refusal.at(source, Span::new(start, start + 1)))
}

fn unsupported(format: &str) -> Diagnostic {
    Diagnostic::error("unsupported-format", format!("this is {format}, which is not supported"))
        .with_help("bt reads its own JSON, the esengine editor's files and assets, and the behavior3 editor's files")
}

fn is_kebab_case(name: &str) -> bool {
    name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-')
}

fn has_lua_ports(node: &Json) -> bool {
    let children = node.get("children").and_then(Json::as_list).unwrap_or_default();
    ["args", "input", "output"].iter().any(|key| node.get(key).is_some())
        || children.iter().any(has_lua_ports)
}
