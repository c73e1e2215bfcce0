//! Where a tree's JSON names variables: to count their uses, and to rename one.

mod text;

use std::collections::{BTreeMap, BTreeSet};

use bt_core::Registry;
use bt_core::json::{Json, JsonKind};
use bt_core::meta::{FieldType, Flow, NodeMeta};
use bt_core::names::{normalize, quote};

use crate::nodes::{for_each_mut, get_mut, items_mut, members_mut, put};
use crate::refusal::{Answer, Refusal};

/// Hears a variable's name, and may give another for it.
type Visit<'v> = &'v mut dyn FnMut(&str) -> Option<String>;

/// Finds the tree that a SubTree names.
pub(crate) type Subtrees<'s> = &'s dyn Fn(&str) -> Option<Json>;

/// By variable, the numbers of the nodes that name it.
pub(crate) fn uses(tree: &Json, registry: &Registry) -> BTreeMap<String, BTreeSet<usize>> {
    let (mut uses, mut index) = (BTreeMap::<_, BTreeSet<_>>::new(), 0);
    for_each_mut(&mut tree.clone(), |node| {
        in_node(node, registry, &mut |name| {
            if !name.is_empty() {
                uses.entry(normalize(name).into()).or_default().insert(index);
            }
            None
        });
        index += 1;
    });
    uses
}

/// Returns the variables that one node names.
pub(crate) fn named_by(node: &Json, registry: &Registry) -> BTreeSet<String> {
    let own = node.as_object().into_iter().flatten().filter(|member| member.key != "children");
    let mut names = BTreeSet::new();
    in_node(&mut JsonKind::Object(own.cloned().collect()).into(), registry, &mut |name| {
        names.insert(normalize(name).into());
        None
    });
    names
}

/// Renames a declaration and its uses. A subtree that shared the variable keeps it through `remap`.
pub(crate) fn rename(
    tree: &mut Json,
    from: &str,
    to: &str,
    registry: &Registry,
    subtrees: Subtrees,
) -> Answer<()> {
    let from = normalize(from);
    if mentions(tree, to, registry) {
        return Err(Refusal::new(format!(
            "This tree has a variable called {} already.",
            quote(to)
        )));
    }
    let visit: Visit = &mut |name| (normalize(name) == from).then(|| to.into());
    in_blackboard(tree, visit);
    let mut would_merge = false;
    for_each_mut(tree, |node| {
        in_node(node, registry, visit);
        would_merge |= shares(node, to, registry, subtrees, &mut BTreeSet::new());
        if shares(node, &from, registry, subtrees, &mut BTreeSet::new())
            && let Some(config) = get_mut(node, "config")
        {
            put(config, "remap", &from, to.into());
        }
    });
    if would_merge {
        return Err(Refusal::new(format!(
            "A subtree shares a variable called {} already.",
            quote(to)
        )));
    }
    Ok(())
}

fn mentions(tree: &Json, wanted: &str, registry: &Registry) -> bool {
    let mut is_declared = false;
    in_blackboard(&mut tree.clone(), &mut |name| {
        is_declared |= normalize(name) == wanted;
        None
    });
    is_declared || uses(tree, registry).contains_key(wanted)
}

/// Whether `node` is a SubTree through which `name` means the same variable inside and out, and is used.
fn shares(
    node: &Json,
    name: &str,
    registry: &Registry,
    subtrees: Subtrees,
    seen: &mut BTreeSet<String>,
) -> bool {
    let field = |key| node.get("config").and_then(|config| config.get(key));
    let is_kept_apart = field("shareBlackboard").and_then(Json::to_bool) == Some(false)
        || ["remap", "args"].into_iter().filter_map(field).any(|names| names.get(name).is_some());
    let is_subtree = meta_of(node, registry).is_some_and(|meta| meta.flow == Some(Flow::SubTree));
    let id = field("treeAssetId")
        .and_then(Json::as_str)
        .filter(|id| is_subtree && !is_kept_apart && seen.insert(id.to_string()));
    id.and_then(subtrees).is_some_and(|inner| {
        mentions(&inner, name, registry)
            || crate::nodes::preorder(&inner)
                .into_iter()
                .any(|node| shares(node, name, registry, subtrees, seen))
    })
}

fn meta_of<'r>(node: &Json, registry: &'r Registry) -> Option<&'r NodeMeta> {
    registry.get(node.get("type")?.as_str()?)
}

fn in_blackboard(tree: &mut Json, visit: Visit) {
    let Some(blackboard) = get_mut(tree, "blackboard") else { return };
    for member in members_mut(blackboard) {
        member.key = visit(&member.key).unwrap_or_else(|| member.key.clone());
    }
    for name in items_mut(blackboard).iter_mut().filter_map(|variable| get_mut(variable, "name")) {
        in_name(name, visit);
    }
}

fn in_node(node: &mut Json, registry: &Registry, visit: Visit) {
    for binding in get_mut(node, "bindings").into_iter().flat_map(members_mut) {
        in_name(&mut binding.value, visit);
        items_mut(&mut binding.value).iter_mut().for_each(|name| in_name(name, visit));
        if let Some(expression) = get_mut(&mut binding.value, "expr") {
            edit_text(expression, |text| text::in_expression(text, visit));
        }
    }
    let Some(meta) = meta_of(node, registry) else { return };
    for field in &meta.fields {
        // A field that is left out may name a variable by its default.
        let written = node.get("config").and_then(|config| config.get(&field.name)).cloned();
        let Some(before) = written.or_else(|| field.default.as_ref().map(Json::from)) else {
            continue;
        };
        let mut literal = before.clone();
        match (meta.name.as_str(), field.name.as_str()) {
            ("Log", "message") => edit_text(&mut literal, |text| text::in_template(text, visit)),
            (_, "remap") if meta.flow == Some(Flow::SubTree) => {
                members_mut(&mut literal)
                    .iter_mut()
                    .for_each(|outside| in_name(&mut outside.value, visit));
            }
            _ => in_literal(&mut literal, &field.field_type, visit),
        }
        if literal != before {
            put(node, "config", &field.name, literal);
        }
    }
}

fn in_literal(json: &mut Json, field_type: &FieldType, visit: Visit) {
    match field_type {
        FieldType::Variable { .. } => in_name(json, visit),
        FieldType::Expression { .. } => edit_text(json, |text| text::in_expression(text, visit)),
        FieldType::Optional { item } => in_literal(json, item, visit),
        FieldType::List { item } => {
            items_mut(json).iter_mut().for_each(|json| in_literal(json, item, visit))
        }
        FieldType::Map { item } => members_mut(json)
            .iter_mut()
            .for_each(|member| in_literal(&mut member.value, item, visit)),
        FieldType::Struct { fields } => {
            for field in fields {
                if let Some(json) = get_mut(json, &field.name) {
                    in_literal(json, &field.field_type, visit);
                }
            }
        }
        _ => {}
    }
}

fn in_name(json: &mut Json, visit: Visit) {
    edit_text(json, |name| visit(name).unwrap_or_else(|| name.into()));
}

fn edit_text(json: &mut Json, edit: impl FnOnce(&str) -> String) {
    if let JsonKind::Text(text) = &mut json.kind {
        *text = edit(text);
    }
}
