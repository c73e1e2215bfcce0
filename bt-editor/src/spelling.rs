//! Standardizes loosely spelled names, as in `"abort_type": "Both"`, for the page. The spans are
//! kept, so a save preserves the file's own spelling wherever nothing was edited.

use bt_core::document::{Declaration, Parameter};
use bt_core::json::{Json, JsonKind};
use bt_core::meta::{FieldMeta, FieldType};
use bt_core::{AbortType, Document, NodeSpec, Registry, ValueType, names};

use crate::nodes::{for_each_mut, get_mut, items_mut, members_mut};

/// Each accepted spelling, with the name that it stands for.
type Spellings<'a> = Vec<(&'a str, &'a str)>;

fn plain<'a>(names: impl IntoIterator<Item = &'a str>) -> Spellings<'a> {
    names.into_iter().map(|name| (name, name)).collect()
}

fn with_aliases<'a>(named: impl Iterator<Item = (&'a String, &'a Vec<String>)>) -> Spellings<'a> {
    named
        .flat_map(|(name, aliases)| {
            aliases.iter().chain([name]).map(|one| (one.as_str(), name.as_str()))
        })
        .collect()
}

pub(crate) fn standardize(tree: &mut Json, registry: &Registry) {
    keys(tree, &plain(Document::KEYS.iter().copied()));
    for variable in get_mut(tree, "blackboard").into_iter().flat_map(items_mut) {
        keys(variable, &plain(Declaration::KEYS.iter().copied()));
        option(get_mut(variable, "type"), &plain(ValueType::ALL.iter().map(|one| one.name())));
        flag(get_mut(variable, "readonly"));
        option(
            get_mut(variable, "parameter"),
            &plain([Parameter::In.name(), Parameter::Out.name()]),
        );
    }
    for_each_mut(tree, |node| {
        keys(node, &plain(NodeSpec::KEYS.iter().copied()));
        option(get_mut(node, "abortType"), &plain(AbortType::ALL.map(AbortType::name)));
        flag(get_mut(node, "disabled"));
        let Some(JsonKind::Text(type_name)) = get_mut(node, "type").map(|json| &mut json.kind)
        else {
            return;
        };
        let Some(meta) = registry.get(type_name) else { return };
        let prefix = ["bt:", "game:"].into_iter().find(|prefix| type_name.starts_with(prefix));
        *type_name = format!("{}{}", prefix.unwrap_or_default(), meta.name);
        for group in ["bindings", "config"] {
            if let Some(json) = get_mut(node, group) {
                fields(json, &meta.fields, group == "config");
            }
        }
    });
}

fn fields(object: &mut Json, known: &[FieldMeta], holds_literals: bool) {
    keys(object, &with_aliases(known.iter().map(|field| (&field.name, &field.aliases))));
    for field in known.iter().filter(|_| holds_literals) {
        if let Some(json) = get_mut(object, &field.name) {
            literal(json, &field.field_type);
        }
    }
}

fn literal(json: &mut Json, field_type: &FieldType) {
    match field_type {
        FieldType::Boolean => flag(Some(json)),
        FieldType::Options { options } => {
            option(
                Some(json),
                &with_aliases(options.iter().map(|option| (&option.name, &option.aliases))),
            );
        }
        FieldType::Optional { item } => literal(json, item),
        FieldType::List { item } => items_mut(json).iter_mut().for_each(|json| literal(json, item)),
        FieldType::Tuple { items } => {
            items_mut(json).iter_mut().zip(items).for_each(|(json, item)| literal(json, item))
        }
        FieldType::Variants { variants } => {
            let spellings = with_aliases(variants.iter().map(|one| (&one.name, &one.aliases)));
            option(Some(json), &spellings);
            keys(json, &spellings);
            for member in members_mut(json) {
                if let Some(data) = field_type.variant_data(&member.key) {
                    literal(&mut member.value, data);
                }
            }
        }
        FieldType::Struct { fields: known } => fields(json, known, true),
        _ => {}
    }
}

fn keys(object: &mut Json, spellings: &Spellings) {
    let members = members_mut(object);
    for index in 0..members.len() {
        let name = names::find(&members[index].key, spellings.iter().copied());
        if let Some(name) = name.filter(|name| members.iter().all(|member| member.key != *name)) {
            members[index].key = name.into();
        }
    }
}

fn option(json: Option<&mut Json>, spellings: &Spellings) {
    if let Some(JsonKind::Text(text)) = json.map(|json| &mut json.kind)
        && let Some(name) = names::find(text, spellings.iter().copied())
    {
        *text = name.into();
    }
}

fn flag(json: Option<&mut Json>) {
    if let Some(json) = json
        && let Some(is_on) = json.to_bool()
    {
        json.kind = JsonKind::Bool(is_on);
    }
}
