//! Finds the uses of a variable or a tree, and renames it everywhere.

use std::collections::HashMap;

use bt_core::Library;
use bt_nodes::usage::Usage;
use serde::{Deserialize, Serialize};

use super::Api;
use crate::draft::Drafts;
use crate::lock::lock;
use crate::nodes::preorder;
use crate::refusal::{Answer, Refusal};
use crate::renaming::{Plan, Subject, refusal};
use crate::saving::move_tree;

#[derive(Deserialize)]
pub(super) struct Question {
    path: String,
    /// If this is `None`, the request is about the tree itself.
    variable: Option<String>,
    #[serde(default)]
    unsaved: Vec<crate::draft::Draft>,
}

#[derive(Serialize)]
pub(super) struct Found {
    kind: &'static str,
    name: String,
    path: String,
    line: usize,
    /// The node's index in its tree, if the file is in the native format.
    node: Option<usize>,
}

#[derive(Deserialize)]
pub(super) struct Renaming {
    subject: Subject,
    to: String,
    /// The files that the user has agreed to change. Without them nothing is written.
    agreed: Option<Vec<String>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Renamed {
    #[serde(flatten)]
    plan: Plan,
    is_done: bool,
    /// The same as in the response to a save.
    round: Option<u64>,
}

impl Api {
    fn read_usage(&self, question: &Question) -> Answer<(Usage, Library)> {
        let Question { path, unsaved, .. } = question;
        // An imported tree's draft replaces its file only if the request is about that file.
        let drafts =
            unsaved.iter().filter(|draft| draft.path == *path || !draft.is_imported(&self.catalog));
        let mut library = self.library();
        self.catalog.assets.remove_from(&mut library);
        Drafts::overlay(drafts, &self.catalog, &mut library);
        let folder = self.catalog.library_folder(path);
        library.set_folder(&folder);
        let globals =
            self.catalog.globals.as_ref().map(|name| self.catalog.folder.root().join(name));
        let usage = Usage::read(&library, &folder, globals.as_deref());
        Ok((usage.map_err(|problems| refusal(&problems, &self.catalog.folder))?, library))
    }

    pub(super) fn uses(&self, question: Question) -> Answer<Vec<Found>> {
        let ((usage, library), catalog) = (self.read_usage(&question)?, &self.catalog);
        let path = catalog.folder.resolve(&question.path)?;
        let tree = path.to_string_lossy();
        let uses = match &question.variable {
            Some(name) => {
                usage.of_variable(name, (!catalog.is_globals(&question.path)).then_some(&tree))
            }
            None => usage.of_tree(&tree),
        };
        let mut spans = HashMap::new();
        let found = uses.map_err(|error| Refusal::new(error.message()))?.into_iter().map(|one| {
            let source = one.place.source();
            let path =
                catalog.folder.name_of(source.name().as_ref()).unwrap_or(source.name().into());
            let nodes: &Vec<_> = spans.entry(path.clone()).or_insert_with(|| {
                let tree =
                    catalog.standard_tree(&path, source, library.registry()).unwrap_or_default();
                preorder(&tree).iter().map(|node| node.span.range()).collect()
            });
            let node = nodes.iter().rposition(|span| span.contains(&one.place.span().start()));
            Found { kind: one.kind.name(), line: one.place.line(), name: one.name, path, node }
        });
        Ok(found.collect())
    }

    pub(super) fn rename(
        &self,
        mut question: Question,
        Renaming { subject, to, agreed }: Renaming,
    ) -> Answer<Renamed> {
        let _saving = lock(&self.saving);
        if agreed.is_some() {
            question.unsaved.clear();
        }
        let (usage, library) = self.read_usage(&question)?;
        let plan = Plan::new(&subject, &question.path, &to, &usage, &library, &self.catalog)?;
        let paths: Vec<_> = plan.files.iter().map(|edit| edit.path.clone()).collect();
        if agreed.as_ref() != Some(&paths) {
            return Ok(Renamed { plan, is_done: false, round: None });
        }
        plan.check_writable(&self.catalog.folder)?;
        if matches!(subject, Subject::File {}) {
            move_tree(&self.catalog, &question.path, &to)?;
        }
        plan.write(&self.catalog.folder)?;
        let has_game = lock(&self.link).has_game();
        Ok(Renamed { plan, is_done: true, round: has_game.then(|| self.send_to_game(&paths)) })
    }
}
