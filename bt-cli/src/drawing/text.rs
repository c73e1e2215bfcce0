//! Renders a tree for a terminal, with one node per line.

use super::{Card, MAX_NAME_LENGTH, Role, shown};

pub fn draw(title: Option<&str>, root: Option<&Card>) -> String {
    let mut out = title.map(|title| shown(title, MAX_NAME_LENGTH) + "\n").unwrap_or_default();
    match root {
        Some(root) => branch(root, "", "", &mut out),
        None => out += "(no nodes)\n",
    }
    out
}

fn branch(card: &Card, own_prefix: &str, prefix_below: &str, out: &mut String) {
    *out += own_prefix;
    *out += &card.type_name;
    out.extend(card.name.iter().map(|name| format!(" \"{name}\"")));
    let (aborts, fields): (Vec<_>, Vec<_>) =
        card.lines.iter().partition(|line| line.0 == Role::Abort);
    out.extend(card.disabled.then_some(" [disabled]"));
    out.extend(aborts.iter().map(|(_, abort)| format!(" [{abort}]")));
    for (index, (_, field)) in fields.iter().enumerate() {
        out.extend([if index == 0 { "  " } else { ", " }, field]);
    }
    out.push('\n');
    for (index, child) in card.children.iter().enumerate() {
        let is_last = index + 1 == card.children.len();
        let (own, below) = if is_last { ("└── ", "    ") } else { ("├── ", "│   ") };
        branch(child, &format!("{prefix_below}{own}"), &format!("{prefix_below}{below}"), out);
    }
}
