//! A node reference for designers.

use super::{display_name, sorted};
use crate::base::json::Json;
use crate::base::names::printable;
use crate::format::meta::{FieldMeta, FieldType, NodeKind, NodeMeta};
use crate::{AbortType, ValueType};

/// Returns a Markdown reference with a section for each node: its description, and a table of its
/// fields.
pub fn markdown<'a>(nodes: impl IntoIterator<Item = &'a NodeMeta>) -> String {
    let mut blocks = vec![
        "# Nodes".to_string(),
        "`bt schema --format markdown` generates this page from the nodes' metadata.\n\
         A field goes in a node's `config`. A bindable field can also go in its `bindings`."
            .into(),
    ];
    for group in sorted(nodes).chunk_by(|a, b| a.kind == b.kind) {
        let (title, children) = match group[0].kind {
            NodeKind::Composite => ("Composites", "A composite has any number of children."),
            NodeKind::Decorator => ("Decorators", "A decorator has one child."),
            NodeKind::Service => {
                ("Services", "A service has one child, and returns that child's status.")
            }
            NodeKind::Action => ("Actions", "An action has no children."),
            NodeKind::Condition => {
                ("Conditions", "A condition has no children, and never returns running.")
            }
        };
        blocks.extend([format!("## {title}"), children.into()]);
        blocks.extend(group.iter().copied().flat_map(section));
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

fn section(meta: &NodeMeta) -> [String; 4] {
    let is_renamed =
        crate::base::names::fold(display_name(meta)) != crate::base::names::fold(&meta.name);
    let plugin = meta.plugin.as_ref().filter(|plugin| plugin.name != "bt-nodes");
    let notes = [
        meta.deprecated.as_deref().map(deprecation),
        is_renamed.then(|| format!("Editors call it \"{}\".", prose(display_name(meta)))),
        (!meta.category.is_empty()).then(|| format!("Category: {}.", prose(&meta.category))),
        former_names(&meta.aliases),
        (meta.observes != AbortType::None).then(|| "It takes an `abortType`.".into()),
        meta.chance.then(|| "It uses random numbers.".into()),
        plugin.map(|plugin| format!("From {} {}.", prose(&plugin.name), prose(&plugin.version))),
    ];
    let mut rows = Vec::new();
    add_rows(&meta.fields, "", &mut rows);
    let head = "| Field | Type | Default | Bindable | Description |\n|---|---|---|---|---|";
    let paragraphs: Vec<_> = meta.description.split("\n\n").map(prose).collect();
    [
        format!("### {}", prose(&meta.name)),
        paragraphs.join("\n\n"),
        sentences(notes),
        if rows.is_empty() { String::new() } else { format!("{head}\n{}", rows.join("\n")) },
    ]
}

fn add_rows(fields: &[FieldMeta], prefix: &str, rows: &mut Vec<String>) {
    for field in fields {
        let name = format!("{prefix}{}", field.name);
        let range = match (field.min, field.max) {
            (Some(min), Some(max)) => format!(", {min} to {max}"),
            (Some(min), None) => format!(", at least {min}"),
            (None, Some(max)) => format!(", at most {max}"),
            (None, None) => String::new(),
        };
        let default = field.default.as_ref().map(|default| code(&Json::from(default).to_string()));
        let binds = match (field.bindable, field.multiple) {
            (true, true) => "to one or several",
            (true, false) => "yes",
            (false, _) => "no",
        };
        let innermost = innermost(&field.field_type);
        let options =
            if let FieldType::Options { options } = innermost { &options[..] } else { &[] };
        let options = options.iter().filter(|option| !option.description.is_empty());
        let options =
            options.map(|o| Some(format!("{}: {}", code(&o.name), prose(&o.description))));
        let about = [field.deprecated.as_deref().map(deprecation), Some(prose(&field.description))];
        let cells = [
            code(&name),
            holds(&field.field_type) + &range,
            default.unwrap_or_else(|| "required".into()),
            binds.into(),
            sentences(about.into_iter().chain(options).chain([former_names(&field.aliases)])),
        ];
        rows.push(format!("| {} |", cells.map(|cell| cell.replace('|', "\\|")).join(" | ")));
        if let FieldType::Struct { fields } = innermost {
            add_rows(fields, &format!("{name}."), rows);
        }
        let variants =
            if let FieldType::Variants { variants } = innermost { &variants[..] } else { &[] };
        for variant in variants {
            if let Some(FieldType::Struct { fields }) = &variant.data {
                add_rows(fields, &format!("{name}.{}.", variant.name), rows);
            }
        }
    }
}

fn innermost(field_type: &FieldType) -> &FieldType {
    match field_type {
        FieldType::List { item } | FieldType::Map { item } | FieldType::Optional { item } => {
            innermost(item)
        }
        other => other,
    }
}

fn holds(field_type: &FieldType) -> String {
    match field_type {
        FieldType::Integer => "whole number".into(),
        FieldType::String => "text".into(),
        FieldType::Options { options } => {
            options.iter().map(|option| code(&option.name)).collect::<Vec<_>>().join(", ")
        }
        FieldType::List { item } => format!("list of {}", holds(item)),
        FieldType::Map { item } => format!("object of name to {}", holds(item)),
        FieldType::Optional { item } => format!("{}, or null", holds(item)),
        FieldType::Tuple { items } => {
            format!("list of ({})", items.iter().map(holds).collect::<Vec<_>>().join("; "))
        }
        FieldType::Variants { variants } => {
            let described = variants.iter().map(|variant| match &variant.data {
                Some(data) => format!("{} with {}", code(&variant.name), holds(data)),
                None => code(&variant.name),
            });
            described.collect::<Vec<_>>().join(", ")
        }
        FieldType::Object => "game object".into(),
        FieldType::Any | FieldType::Schema { .. } => "any JSON".into(),
        FieldType::Variable { holds, writes } => {
            let variable = if *holds == ValueType::Any { "a".into() } else { holds.with_article() };
            format!("name of {variable} variable to {}", if *writes { "write" } else { "read" })
        }
        FieldType::Expression { gives } => {
            format!("expression that returns {}", gives.with_article())
        }
        other => other.value_type().name().into(),
    }
}

fn deprecation(advice: &str) -> String {
    format!("**Deprecated:** {}", prose(advice))
}

fn former_names(aliases: &[String]) -> Option<String> {
    let names: Vec<_> = aliases.iter().map(|alias| code(alias)).collect();
    (!names.is_empty()).then(|| format!("Formerly {}.", names.join(", ")))
}

fn sentences(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Escapes text for one line of Markdown. Code spans are kept, but HTML, links and headings are
/// not.
fn prose(text: &str) -> String {
    let line = printable(&text.split_whitespace().collect::<Vec<_>>().join(" "), usize::MAX);
    let spans_pair_up = line.matches('`').count().is_multiple_of(2) && !line.contains("``");
    let mut in_code = false;
    let mut escaped = String::new();
    for c in line.chars() {
        if c == '`' && spans_pair_up {
            in_code = !in_code;
        } else if !in_code && ("\\`<[*&".contains(c) || (c == '#' && escaped.is_empty())) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

fn code(text: &str) -> String {
    let text = printable(text, usize::MAX);
    match text.split(|c| c != '`').map(str::len).max().unwrap_or(0) {
        0 => format!("`{text}`"),
        longest_run => format!("{fence} {text} {fence}", fence = "`".repeat(longest_run + 1)),
    }
}
