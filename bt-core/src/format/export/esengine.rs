//! The node templates of the esengine editor.

use super::{display_name, is_built_in, sorted};
use crate::AbortType;
use crate::base::json::{Json, JsonKind, Object, object};
use crate::format::document::esengine::HABITS;
use crate::format::meta::{FieldMeta, FieldType, Flow, NodeKind, NodeMeta, OptionMeta};

/// Returns a list of node templates, in the form of esengine's `NodeTemplates.getAllTemplates()`.
/// Print it with `{:#}`.
pub fn esengine_templates<'a>(nodes: impl IntoIterator<Item = &'a NodeMeta>) -> Json {
    sorted(nodes).into_iter().map(template).collect::<Vec<_>>().into()
}

fn template(meta: &NodeMeta) -> Object {
    let (kind, fallback_category, icon, color) = match meta.kind {
        _ if is_built_in(meta) && meta.flow == Some(Flow::Pass) => {
            ("root", "Root", "Circle", "#757575")
        }
        NodeKind::Composite => ("composite", "Composite", "GitBranch", "#1976d2"),
        NodeKind::Decorator | NodeKind::Service => {
            ("decorator", "Decorator", "Settings", "#fb8c00")
        }
        NodeKind::Action => ("action", "Action", "Play", "#388e3c"),
        NodeKind::Condition => ("condition", "Condition", "HelpCircle", "#d32f2f"),
    };
    let fields = fields(meta);
    let mut defaults = object! { "nodeType": kind }
        .with_optional(&format!("{kind}Type"), (kind != "root").then_some(meta.name.as_str()));
    for field in &fields {
        defaults = defaults.with_optional(&field.name, default(field));
    }
    let most = meta.child_count().1;
    let has_children = most != Some(0);
    let template = object! {
        "type": kind,
        "displayName": display_name(meta),
        "category": if meta.category.is_empty() { fallback_category } else { &meta.category },
        "description": meta.description.as_str(),
        "className": meta.name.as_str(),
        "icon": icon,
        "color": color,
        "defaultConfig": defaults,
        "properties": fields.iter().map(property).collect::<Vec<_>>(),
    };
    template
        .with_optional("minChildren", has_children.then_some(1))
        .with_optional("requiresChildren", has_children.then_some(true))
        .with_optional("maxChildren", most)
}

/// Returns the node's fields with their defaults for an esengine file, plus `abortType`, which is a
/// field in esengine.
fn fields(meta: &NodeMeta) -> Vec<FieldMeta> {
    let mut fields = meta.fields.clone();
    fields.retain(|field| field.deprecated.is_none());
    for (_, name, value) in HABITS.iter().filter(|habit| is_built_in(meta) && habit.0 == meta.name)
    {
        if let Some(field) = fields.iter_mut().find(|field| field.name == *name) {
            field.default = Some((*value).into());
        }
    }
    if meta.kind == NodeKind::Decorator && meta.observes != AbortType::None {
        let has_effect = |abort_type: &AbortType| meta.observes.union(*abort_type) == meta.observes;
        let options = AbortType::ALL.into_iter().filter(has_effect);
        let options = options.map(|abort_type| OptionMeta::new(abort_type.name(), "")).collect();
        let mut field = FieldMeta::new("abortType", FieldType::Options { options });
        field.description = "Which branches this node aborts when its condition changes.".into();
        fields.push(field.with_default("none"));
    }
    fields
}

fn property(field: &FieldMeta) -> Object {
    let field_type = match &field.field_type {
        FieldType::Optional { item } => item,
        other => other,
    };
    let (editor_type, options) = match field_type {
        FieldType::Boolean => ("boolean", &[][..]),
        FieldType::Number | FieldType::Integer | FieldType::Entity => ("number", &[][..]),
        FieldType::Options { options } => ("select", &options[..]),
        _ => ("string", &[][..]),
    };
    let option = |o: &OptionMeta| object! { "label": o.name.as_str(), "value": o.name.as_str() };
    let bindable_input =
        || object! { "component": "BindableInput", "props": object! { "supportBinding": true } };
    object! { "name": field.name.as_str(), "type": editor_type, "label": field.name.as_str() }
        .with_filled("description", field.description.as_str())
        .with_optional("defaultValue", default(field))
        .with_optional("min", field.min)
        .with_optional("max", field.max)
        .with_optional("allowMultipleConnections", field.multiple.then_some(true))
        .with_filled("options", options.iter().map(option).collect::<Vec<_>>())
        .with_optional("renderConfig", field.bindable.then(bindable_input))
}

/// Lists and objects are edited as text, and a required name starts as an empty box.
fn default(field: &FieldMeta) -> Option<Json> {
    let Some(default) = field.default.as_ref().map(Json::from) else {
        let is_text = matches!(
            field.field_type,
            FieldType::String | FieldType::Variable { .. } | FieldType::Expression { .. }
        );
        return is_text.then(|| "".into());
    };
    match default.kind {
        JsonKind::Null => None,
        JsonKind::List(_) | JsonKind::Object(_) => Some(default.to_string().into()),
        _ => Some(default),
    }
}
