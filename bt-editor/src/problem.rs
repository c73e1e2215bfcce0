//! Attaches diagnostics to a node, a field or a variable, which the page shows instead of a line.

use std::ops::Range;

use bt_core::diagnostic::{Severity, Source};
use bt_core::json::Json;
use bt_core::{Diagnostic, Diagnostics};
use serde::Serialize;

use crate::folder::Folder;
use crate::nodes::preorder;

#[derive(Serialize)]
pub(crate) struct Problem {
    severity: Severity,
    code: &'static str,
    message: String,
    help: Option<String>,
    node: Option<usize>,
    field: Option<String>,
    variable: Option<String>,
    /// The subtree's file, if the problem is in a subtree.
    place: Option<String>,
    fix: Option<Fix>,
}

/// The edit that applies a "did you mean" suggestion.
#[derive(Serialize)]
struct Fix {
    meant: String,
    /// The UTF-8 bytes of the draft that `text` replaces.
    range: Range<usize>,
    text: String,
}

impl Problem {
    /// Converts each diagnostic. `tree` is the JSON of `source`.
    pub fn place_all(
        found: &Diagnostics,
        source: &Source,
        tree: &Json,
        folder: &Folder,
    ) -> Vec<Problem> {
        let nodes = preorder(tree);
        found.iter().map(|one| Problem::new(one, source, tree, &nodes, folder)).collect()
    }

    fn new(
        diagnostic: &Diagnostic,
        source: &Source,
        tree: &Json,
        nodes: &[&Json],
        folder: &Folder,
    ) -> Problem {
        // A problem in a subtree shows on the SubTree node that leads to it.
        let mut places = diagnostic.place().into_iter().chain(diagnostic.included_from());
        let offset = places
            .find(|place| place.source().name() == source.name())
            .map(|place| place.span().start());
        let holds = |from: usize, json: &Json| {
            offset.is_some_and(|at| (from..json.span.range().end).contains(&at))
        };
        let key_in = |object: Option<&Json>| {
            let member = object?
                .as_object()?
                .iter()
                .find(|member| holds(member.key_span.start(), &member.value));
            member.map(|member| member.key.clone())
        };
        let node = nodes.iter().rposition(|node| holds(node.span.start(), node));
        let field = node.and_then(|node| {
            key_in(nodes[node].get("config")).or_else(|| key_in(nodes[node].get("bindings")))
        });
        let elsewhere = diagnostic.file().filter(|file| *file != source.name());
        // A missing field has no span, so its name is taken from the end of the message.
        let missing = || {
            diagnostic
                .message()
                .rsplit('`')
                .nth(1)
                .filter(|_| diagnostic.code() == "missing-field" && elsewhere.is_none())
        };
        let declared = tree
            .get("blackboard")
            .and_then(Json::as_list)
            .into_iter()
            .flatten()
            .find(|one| holds(one.span.start(), one));
        Problem {
            severity: diagnostic.severity(),
            code: diagnostic.code(),
            message: diagnostic.message().into(),
            help: diagnostic.help().map(String::from),
            node,
            field: field.or_else(|| missing().map(String::from)),
            variable: key_in(tree.get("blackboard"))
                .or_else(|| Some(declared?.get("name")?.as_str()?.into())),
            place: elsewhere
                .map(|file| folder.name_of(file.as_ref()).unwrap_or_else(|| file.into())),
            fix: Fix::of(diagnostic, source),
        }
    }
}

impl Fix {
    fn of(diagnostic: &Diagnostic, source: &Source) -> Option<Fix> {
        let (meant, _) = diagnostic.help()?.strip_prefix("did you mean `")?.split_once("`?")?;
        let place = diagnostic.place().filter(|place| place.source().name() == source.name())?;
        let span = place.span().range();
        // The span may be wider than the misspelled name, which the message quotes.
        let (spanned, escape) = (source.text().get(span.clone())?, |text: &str| {
            let quoted = Json::from(text).to_string();
            quoted[1..quoted.len() - 1].to_string()
        });
        let quoted: Vec<_> =
            diagnostic.message().split('`').skip(1).step_by(2).map(escape).collect();
        let range = if quoted.iter().any(|slip| slip == spanned) {
            span
        } else {
            let inside = spanned.strip_prefix('"')?.strip_suffix('"')?;
            let is_whole = quoted.iter().any(|slip| slip == inside);
            let in_braces =
                |slip: &String| Some((inside.find(&format!("{{{slip}}}"))? + 1, slip.len()));
            let (at, length) =
                if is_whole { (0, inside.len()) } else { quoted.iter().find_map(in_braces)? };
            span.start + 1 + at..span.start + 1 + at + length
        };
        // A long name is clipped in a message.
        (!meant.ends_with('…')).then(|| Fix { meant: meant.into(), range, text: escape(meant) })
    }
}
