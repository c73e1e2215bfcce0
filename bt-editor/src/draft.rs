//! Trees as the page has them, saved or not, and what the library makes of them.

use std::sync::Arc;

use bt_core::diagnostic::{Severity, Source};
use bt_core::document::TreeFile;
use bt_core::json::Json;
use bt_core::{Diagnostic, Diagnostics, Library, Tree};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::nodes::preorder;
use crate::refusal::{Answer, Refusal};
use crate::shelf::{self, Shelf};

/// The tree in view, and the other unsaved ones, which it may include.
#[derive(Deserialize)]
pub(crate) struct Drafts {
    pub draft: Draft,
    #[serde(default)]
    pub others: Vec<Draft>,
}

#[derive(Deserialize)]
pub(crate) struct Draft {
    pub path: String,
    #[serde(default)]
    pub index: usize,
    tree: Box<RawValue>,
}

impl Draft {
    pub fn json(&self, library: &Library) -> Answer<Json> {
        parse(&self.tree, library)
    }

    fn source(&self, shelf: &Shelf) -> Arc<Source> {
        Source::new(shelf.folder.root().join(&self.path).to_string_lossy(), self.tree.get())
    }
}

/// Reads a tree from a request. serde's own value would lose the order of its keys.
pub(crate) fn parse(tree: &RawValue, library: &Library) -> Answer<Json> {
    let json = shelf::parse(&Source::new("the tree", tree.get()), library.limits());
    json.map_err(|problems| Refusal::new(first_error(&problems)))
}

pub(crate) fn first_error(problems: &Diagnostics) -> String {
    problems
        .iter()
        .find(|problem| problem.is_error())
        .map(|error| error.message().into())
        .unwrap_or_default()
}

impl Drafts {
    /// Loads the draft into `library`, where the drafts stand in for their files.
    pub fn load(
        &self,
        shelf: &Shelf,
        library: &mut Library,
    ) -> (Arc<Source>, Result<Tree, Diagnostics>) {
        for draft in self.others.iter().chain([&self.draft]) {
            let mut file = TreeFile::read(&draft.source(shelf), library.limits());
            for document in file.documents.iter_mut().filter(|_| draft.index == 0) {
                document.aliases.extend(shelf::names_of_file(&draft.path));
            }
            let key = if draft.index == 0 {
                draft.path.clone()
            } else {
                format!("{}#{}", draft.path, draft.index)
            };
            library.add(&key, file);
        }
        let source = self.draft.source(shelf);
        let tree = library.load(TreeFile::read(&source, library.limits()));
        (source, tree)
    }

    pub fn check(&self, shelf: &Shelf, library: &mut Library) -> Answer<Vec<Problem>> {
        let json = self.draft.json(library)?;
        let (source, tree) = self.load(shelf, library);
        let found = tree.as_ref().map_or_else(|problems| problems, Tree::warnings);
        let nodes = preorder(&json);
        Ok(found
            .iter()
            .map(|diagnostic| Problem::new(diagnostic, &source, &json, &nodes, shelf))
            .collect())
    }
}

/// A diagnostic, placed on a node, a field or a variable in place of a line.
#[derive(Serialize)]
pub(crate) struct Problem {
    severity: Severity,
    code: &'static str,
    message: String,
    help: Option<String>,
    node: Option<usize>,
    field: Option<String>,
    variable: Option<String>,
    /// The file of a subtree, if it is in one.
    place: Option<String>,
}

impl Problem {
    fn new(
        diagnostic: &Diagnostic,
        source: &Source,
        tree: &Json,
        nodes: &[&Json],
        shelf: &Shelf,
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
        // A field that is missing has no place, and is the last name in its message.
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
                .map(|file| shelf.folder.name_of(file.as_ref()).unwrap_or_else(|| file.into())),
        }
    }
}
