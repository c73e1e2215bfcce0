//! Validates the arguments of `#[node_executor(…)]`.

use proc_macro2::{Ident, Span};
use syn::{Error, Result};

use crate::options::{Kind, Options};

/// Each declaration, with the kinds that can make it.
const DECLARATIONS: [(&str, &[Kind], &str); 6] = [
    (
        "chance",
        &[Kind::Action, Kind::Condition, Kind::Decorator, Kind::Composite, Kind::Service],
        "",
    ),
    ("decides", &[Kind::Decorator, Kind::Composite], "a decorator or a composite"),
    ("pure", &[Kind::Condition, Kind::Decorator], "a condition, or a decorator that observes"),
    (
        "keeps_state",
        &[Kind::Action, Kind::Decorator, Kind::Composite, Kind::Service],
        "a node with state, and a condition has none",
    ),
    ("observes", &[Kind::Decorator], "a decorator; every condition can observe"),
    ("system", &[Kind::Action], "an action"),
];

const FLOWS: [(&str, &[Kind]); 8] = [
    ("Sequence", &[Kind::Composite]),
    ("Selector", &[Kind::Composite]),
    ("Pass", &[Kind::Decorator]),
    ("Invert", &[Kind::Decorator]),
    ("Succeed", &[Kind::Decorator]),
    ("Fail", &[Kind::Decorator]),
    ("SubTree", &[Kind::Action]),
    ("Named", &[Kind::Action, Kind::Condition, Kind::Decorator]),
];

/// The options that an alias of a generic node accepts. The others go on the generic node.
const OF_AN_ALIAS: [&str; 6] =
    ["name", "display_name", "category", "alias", "deprecated", "manual"];

/// Returns the node's kind.
pub fn options(options: &Options) -> Result<Kind> {
    let missing = "specify the kind of node: action, condition, decorator, composite or service";
    let kind = options.kind.ok_or_else(|| Error::new(Span::call_site(), missing))?;
    check_declarations(kind, &options.keys)?;
    options.flow.iter().try_for_each(|flow| check_flow(kind, flow))?;
    Ok(kind)
}

pub fn alias_options(options: &Options) -> Result<()> {
    match options.keys.iter().find(|key| !OF_AN_ALIAS.iter().any(|known| key == known)) {
        Some(key) => Err(Error::new(
            key.span(),
            format!(
                "`{key}` goes on the generic node; its alias takes only: {}",
                OF_AN_ALIAS.join(", ")
            ),
        )),
        None => Ok(()),
    }
}

fn check_declarations(kind: Kind, declared: &[Ident]) -> Result<()> {
    for ident in declared {
        if let Some((_, _, who)) =
            DECLARATIONS.iter().find(|(word, kinds, _)| ident == word && !kinds.contains(&kind))
        {
            return Err(Error::new(ident.span(), format!("`{ident}` is for {who}")));
        }
        if ident == "pure" && declared.iter().any(|other| other == "chance") {
            return Err(Error::new(ident.span(), "a node that declares `chance` cannot be `pure`"));
        }
    }
    Ok(())
}

fn check_flow(kind: Kind, flow: &Ident) -> Result<()> {
    let fitting: Vec<_> =
        FLOWS.iter().filter(|(_, kinds)| kinds.contains(&kind)).map(|(name, _)| *name).collect();
    match fitting.iter().any(|name| flow == name) {
        true => Ok(()),
        false if fitting.is_empty() => Err(Error::new(flow.span(), "a service has no flow")),
        false => Err(Error::new(
            flow.span(),
            format!("the flows of this kind of node are: {}", fitting.join(", ")),
        )),
    }
}
