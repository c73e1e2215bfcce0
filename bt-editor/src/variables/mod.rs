//! Finds the variables that each node of a tree's JSON uses. Unlike the project's index, this
//! includes parked branches.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use bt_core::diagnostic::Source;
use bt_core::json::{Json, JsonKind};
use bt_core::meta::{FieldType, Flow, NodeMeta};
use bt_core::names::normalize;
use bt_core::{Library, Registry};

use crate::catalog;
use crate::nodes::{for_each_mut, get_mut, items_mut, members_mut, put};
use crate::spelling::standardize;

/// Receives a variable's name, and may return a new name for it.
type Visit<'v> = &'v mut dyn FnMut(&str) -> Option<String>;

/// Maps each variable to the indexes of the nodes that use it.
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

/// Returns the strings of a tree's parked branches that name a variable, each with its new content.
pub(crate) fn rename_in_parked(
    source: &Arc<Source>,
    from: &str,
    to: &str,
    library: &Library,
) -> Vec<(Range<usize>, String)> {
    fn changes(old: &Json, new: &Json, found: &mut Vec<(Range<usize>, String)>) {
        match (&old.kind, &new.kind) {
            (JsonKind::Text(before), JsonKind::Text(now)) if before != now => {
                found.push((old.span.range(), now.clone()))
            }
            (JsonKind::List(before), JsonKind::List(now)) => {
                before.iter().zip(now).for_each(|(old, new)| changes(old, new, found))
            }
            (JsonKind::Object(members), _) => {
                let pairs = members
                    .iter()
                    .filter_map(|member| Some((&member.value, new.get(&member.key)?)));
                pairs.for_each(|(old, new)| changes(old, new, found));
            }
            _ => {}
        }
    }
    let (mut tree, mut found) =
        (catalog::parse(source, library.limits()).unwrap_or_default(), Vec::new());
    standardize(&mut tree, library.registry());
    get_mut(&mut tree, "root").map(std::mem::take);
    let (mut renamed, from) = (tree.clone(), normalize(from));
    for_each_mut(&mut renamed, |node| {
        in_node(node, library.registry(), &mut |name| (normalize(name) == from).then(|| to.into()));
    });
    changes(&tree, &renamed, &mut found);
    found
}

fn meta_of<'r>(node: &Json, registry: &'r Registry) -> Option<&'r NodeMeta> {
    registry.get(node.get("type")?.as_str()?)
}

fn in_node(node: &mut Json, registry: &Registry, visit: Visit) {
    for binding in get_mut(node, "bindings").into_iter().flat_map(members_mut) {
        in_name(&mut binding.value, visit);
        items_mut(&mut binding.value).iter_mut().for_each(|name| in_name(name, visit));
        if let Some(expression) = get_mut(&mut binding.value, "expr") {
            edit_text(expression, |text| bt_core::rename_in_expression(text, &mut *visit));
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
            ("Log", "message") => {
                edit_text(&mut literal, |text| bt_nodes::usage::in_template(text, visit))
            }
            (_, "remap") if meta.flow == Some(Flow::SubTree) => {
                members_mut(&mut literal)
                    .iter_mut()
                    .for_each(|outside| in_name(&mut outside.value, visit));
            }
            (_, "args") if meta.flow == Some(Flow::SubTree) => {
                let formulas = members_mut(&mut literal)
                    .iter_mut()
                    .filter_map(|arg| get_mut(&mut arg.value, "expr"));
                formulas.for_each(|formula| {
                    edit_text(formula, |text| bt_core::rename_in_expression(text, &mut *visit))
                });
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
        FieldType::Expression { .. } => {
            edit_text(json, |text| bt_core::rename_in_expression(text, &mut *visit))
        }
        FieldType::Optional { item } => in_literal(json, item, visit),
        FieldType::List { item } => {
            items_mut(json).iter_mut().for_each(|json| in_literal(json, item, visit))
        }
        FieldType::Map { item } => members_mut(json)
            .iter_mut()
            .for_each(|member| in_literal(&mut member.value, item, visit)),
        FieldType::Tuple { items } => items_mut(json)
            .iter_mut()
            .zip(items)
            .for_each(|(json, item)| in_literal(json, item, visit)),
        FieldType::Variants { .. } => {
            for member in members_mut(json) {
                if let Some(data) = field_type.variant_data(&member.key) {
                    in_literal(&mut member.value, data, visit);
                }
            }
        }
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
