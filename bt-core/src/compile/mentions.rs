//! Finds likely mistakes in names that nodes store as plain text.

use std::collections::BTreeSet;

use super::Compiler;
use super::typos::{MAX_CANDIDATES, MAX_SEARCHES};
use crate::base::diagnostic::Span;
use crate::base::names::{self, quote};
use crate::{Diagnostic, Mention};

pub(super) struct Mentioned {
    pub node: u32,
    pub kind: Mention,
    pub name: String,
    pub span: Span,
}

impl Compiler<'_> {
    /// `is_written` tells whether a node writes the variable in a slot.
    pub(super) fn check_mentions(&mut self, is_written: impl Fn(u32) -> bool) {
        let all = &self.notes.plain_names;
        let of_kind = |kind| all.iter().filter(move |one| one.kind == kind).map(|one| &*one.name);
        let raised: BTreeSet<_> = of_kind(Mention::RaisedEvent).collect();
        let tested = self.expanded.nodes.iter().flat_map(|node| node.events()).map(|name| &**name);
        let awaited: BTreeSet<_> = of_kind(Mention::AwaitedEvent).chain(tested).collect();
        let unraised: Vec<_> = awaited.difference(&raised).copied().take(MAX_CANDIDATES).collect();

        let (mut warnings, mut searches) = (Vec::new(), 0..MAX_SEARCHES);
        for Mentioned { node, kind, name, span } in all {
            let is_known = |name: &str| {
                let home = self.table.locate(self.expanded.nodes[*node as usize].scope, name);
                let slot = self.table.find(home).map(|found| found.slot);
                home.global.is_some()
                    || self.table.scope(home.scope).args.iter().any(|arg| **arg == *home.name)
                    || slot.is_some_and(|slot| {
                        self.table[slot].declared_type.is_some() || is_written(slot)
                    })
            };
            let warning = match kind {
                Mention::Variable if !is_known(name) && searches.next().is_some() => {
                    let declared = self.declared_names().filter(|other| is_known(other));
                    names::nearest_short_slip(name, declared)
                        .map(|near| unknown_variable(name, near))
                }
                Mention::UnboundText if is_known(name) => Some(unbound(name)),
                Mention::RaisedEvent if !awaited.contains(&**name) && searches.next().is_some() => {
                    let near = names::nearest_slip(name, unraised.iter().copied());
                    near.map(|near| unknown_event(name, near))
                }
                _ => None,
            };
            warnings.extend(warning.map(|warning| (*node, *span, warning)));
        }
        warnings.into_iter().for_each(|(node, span, warning)| self.report(node, span, warning));
    }
}

fn unknown_variable(name: &str, near: &str) -> Diagnostic {
    let message = format!("nothing declares or writes the variable {}", quote(name));
    Diagnostic::warning("unknown-variable", message)
        .with_help(format!("did you mean {}? If the game writes it, declare it", quote(near)))
}

fn unbound(name: &str) -> Diagnostic {
    let message = format!("this is the text {}, not the variable of that name", quote(name));
    Diagnostic::warning("variable-in-config", message)
        .with_help("to read the variable, move the field from `config` to `bindings`")
}

fn unknown_event(name: &str, near: &str) -> Diagnostic {
    let message = format!("nothing in the tree waits for the event {}", quote(name));
    let help = format!(
        "a node waits for {}, which nothing raises: should they have the same name?",
        quote(near)
    );
    Diagnostic::warning("unknown-event", message).with_help(help)
}
