//! A Mermaid flowchart, for Markdown pages.

use super::{COLORS, Card, MAX_NAME_LENGTH, Role, shown};

/// Returns the flowchart. `variables` are listed in a box beside the root.
pub fn draw(variables: &[String], root: Option<&Card>) -> String {
    let mut out = String::from("flowchart LR\n");
    if !variables.is_empty() {
        let lines =
            Vec::from_iter(variables.iter().map(|one| escape(&shown(one, MAX_NAME_LENGTH))));
        out += &format!("  variables[/\"{}\"/]:::unknown\n", lines.join("<br/>"));
    }
    match root {
        Some(root) => node(root, &mut 0, &mut out),
        None => out += "  n0[\"no nodes\"]\n",
    }
    for (kind, fill, outline) in COLORS {
        out += &format!("  classDef {kind} fill:{fill},stroke:{outline},color:#1f2937\n");
    }
    out
}

fn node(card: &Card, next_id: &mut usize, out: &mut String) {
    let id = *next_id;
    // A transition with an arrow is shown as that arrow's label instead.
    let has_arrow =
        |role: Role| matches!(role, Role::Transition(at) if card.transitions[at].target.is_some());
    let lines: Vec<_> =
        card.texts().filter(|(role, _)| !has_arrow(*role)).map(|(_, line)| escape(&line)).collect();
    *out += &format!("  n{id}[\"{}\"]:::{}\n", lines.join("<br/>"), card.kind_name());
    let mut child_ids = Vec::new();
    for (index, child) in card.children.iter().enumerate() {
        *next_id += 1;
        let child_id = *next_id;
        child_ids.push(child_id);
        node(child, next_id, out);
        // Mermaid may reorder siblings, so the edges are numbered.
        let order =
            if card.children.len() > 1 { format!("|{}|", index + 1) } else { String::new() };
        let arrow = if child.disabled { "-.->" } else { "-->" };
        *out += &format!("  n{id} {arrow}{order} n{child_id}\n");
    }
    for arrow in card.arrows() {
        let from = arrow.from.map_or(id, |state| child_ids[state]);
        // Mermaid rejects an empty label.
        let label = if arrow.label.is_empty() { "?".into() } else { escape(arrow.label) };
        *out += &format!("  n{from} ==>|\"{label}\"| n{}\n", child_ids[arrow.to]);
    }
}

/// Escapes most punctuation, because a label is parsed as HTML, Markdown and Mermaid syntax.
fn escape(text: &str) -> String {
    let is_safe = |c: char| !c.is_ascii_punctuation() || ",.=/'?-".contains(c);
    text.chars()
        .map(|c| if is_safe(c) { c.into() } else { format!("#{};", u32::from(c)) })
        .collect()
}
