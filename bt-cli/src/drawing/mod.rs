//! Renders a tree. Every format draws the same [`Card`]s.

pub mod mermaid;
pub mod svg;
pub mod text;
mod transitions;

use bt_core::json::{Json, JsonKind};
use bt_core::meta::{NodeKind, NodeMeta};
use bt_core::names::printable;
use bt_core::{AbortType, NodeSpec};
use transitions::Transition;

const MAX_NAME_LENGTH: usize = 120;
const MAX_VALUE_LENGTH: usize = 80;
const MAX_FIELDS: usize = 12;

/// The content of one node's box. Its strings contain no control characters.
pub struct Card {
    type_name: String,
    name: Option<String>,
    /// `None` for a type that is not registered.
    kind: Option<NodeKind>,
    disabled: bool,
    lines: Vec<(Role, String)>,
    is_machine: bool,
    transitions: Vec<Transition>,
    children: Vec<Card>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Type,
    Name,
    Abort,
    Literal,
    Binding,
    /// The node's transition with this index.
    Transition(usize),
}

impl Card {
    pub fn new<'m>(node: &NodeSpec, meta_of: &impl Fn(&str) -> Option<&'m NodeMeta>) -> Card {
        let meta = meta_of(&node.type_name);
        let (drawn, transitions) = meta.and_then(|meta| transitions::read(node, meta)).unzip();
        let transitions = transitions.unwrap_or_default();
        let field = |name: &str, sign, value: String| {
            format!("{} {sign} {}", shown(name, MAX_VALUE_LENGTH), shown(&value, MAX_VALUE_LENGTH))
        };
        let abort = (node.abort_type != AbortType::None)
            .then(|| (Role::Abort, format!("aborts {}", node.abort_type.name())));
        let literals = node.config.iter().take(MAX_FIELDS);
        let literals = literals.filter(|m| drawn.is_none_or(|drawn| drawn.key != m.key));
        let literals = literals.map(|m| (Role::Literal, field(&m.key, '=', m.value.to_string())));
        let bindings = node.bindings.iter().take(MAX_FIELDS);
        let bindings = bindings.map(|m| (Role::Binding, field(&m.key, '←', source(&m.value))));
        let hidden = [&node.config, &node.bindings].map(|all| all.len().saturating_sub(MAX_FIELDS));
        let hidden = hidden[0] + hidden[1];
        let more = (hidden > 0).then(|| (Role::Literal, format!("and {hidden} more")));

        let mut prefixes = ["bt:", "game:"].into_iter();
        let plain_type = prefixes.find_map(|prefix| node.type_name.strip_prefix(prefix));
        let arrows =
            transitions.iter().enumerate().map(|(at, one)| (Role::Transition(at), one.line()));
        let mut card = Card {
            type_name: shown(plain_type.unwrap_or(&node.type_name), MAX_NAME_LENGTH),
            name: node.name.as_deref().map(|name| shown(name, MAX_NAME_LENGTH)),
            kind: meta.map(|meta| meta.kind),
            disabled: !node.is_enabled(),
            lines: abort
                .into_iter()
                .chain(literals)
                .chain(bindings)
                .chain(more)
                .chain(arrows)
                .collect(),
            is_machine: meta.is_some_and(|meta| meta.name == "StateMachine"),
            transitions,
            children: node.children.iter().map(|child| Card::new(child, meta_of)).collect(),
        };
        if card.is_machine {
            transitions::connect(&mut card, &node.children);
        }
        card
    }

    /// Returns the lines of the node's box.
    fn texts(&self) -> impl Iterator<Item = (Role, String)> {
        let title = format!("{}{}", self.type_name, if self.disabled { " (disabled)" } else { "" });
        let name = self.name.clone().map(|name| (Role::Name, name));
        [(Role::Type, title)].into_iter().chain(name).chain(self.lines.iter().cloned())
    }

    fn kind_name(&self) -> &'static str {
        self.kind.map_or("unknown", NodeKind::name)
    }
}

/// The name, fill colour and outline colour of each kind of node.
const COLORS: [(&str, &str, &str); 6] = [
    ("composite", "#e3effc", "#2f6fb5"),
    ("decorator", "#fdf0dc", "#b8700f"),
    ("service", "#f0e7fa", "#7a4fb0"),
    ("action", "#e4f5e6", "#35833f"),
    ("condition", "#fde7e7", "#bb4040"),
    ("unknown", "#f1f2f4", "#6b7280"),
];

/// Returns what a binding reads: a name, a list of names or an expression.
fn source(binding: &Json) -> String {
    match (&binding.kind, binding.get("expr").and_then(Json::as_str)) {
        (JsonKind::Text(name), _) => name.clone(),
        (_, Some(expression)) => format!("({expression})"),
        _ => binding.to_string(),
    }
}

/// Makes text printable. It also replaces U+FFFE and U+FFFF, which XML does not allow.
fn shown(text: &str, width: usize) -> String {
    printable(text, width).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
