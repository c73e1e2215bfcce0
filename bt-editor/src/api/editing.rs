//! Calls about the open tree: its node types, its problems and its variables.

use std::collections::{BTreeMap, BTreeSet};

use bt_core::ValueType;
use bt_core::json::Json;
use bt_core::meta::{FieldType, NodeMeta};
use serde::Serialize;
use serde_json::json;

use super::Api;
use crate::draft::Drafts;
use crate::problem::Problem;
use crate::refusal::Answer;
use crate::variables;

#[derive(Serialize)]
pub(super) struct Checked {
    problems: Vec<Problem>,
    uses: Vec<(String, BTreeSet<usize>)>,
    globals: Vec<serde_json::Value>,
}

impl Api {
    pub(super) fn project(&self) -> serde_json::Value {
        let fitting = |wanted: &ValueType| {
            ValueType::ALL.iter().filter(|one| one.can_fit(*wanted)).collect::<Vec<_>>()
        };
        json!({
            "folder": self.catalog.folder.root().file_name().unwrap_or_default().to_string_lossy(),
            "nodes": self.library.registry().nodes().map(describe).collect::<Vec<_>>(),
            "globals": describe_globals(&self.library()),
            "fits": ValueType::ALL.iter().map(|wanted| (wanted.name(), fitting(wanted))).collect::<BTreeMap<_, _>>(),
            "first": self.first,
            "globalsFile": self.catalog.globals,
        })
    }

    pub(super) fn check(&self, drafts: Drafts) -> Answer<Checked> {
        let mut library = self.library();
        let tree = drafts.draft.json(&self.catalog, &library)?;
        let (source, found) = drafts.check(&self.catalog, &mut library);
        Ok(Checked {
            problems: Problem::place_all(&found, &source, &tree, &self.catalog.folder),
            uses: variables::uses(&tree, library.registry()).into_iter().collect(),
            globals: describe_globals(&library),
        })
    }
}

fn describe_globals(library: &bt_core::Library) -> Vec<serde_json::Value> {
    let describe = |one: &bt_core::document::Declaration| {
        let mut described = json!({ "name": one.name, "type": one.value_type, "readonly": one.readonly, "options": one.options.iter().map(|option| &**option).collect::<Vec<_>>(), "description": one.description });
        if let Some(default) = &one.default {
            described["default"] = Json::from(default.clone()).to_serde();
        }
        described
    };
    library.globals().declarations().iter().map(describe).collect()
}

/// Returns a node type's metadata, with the variable types that its fields can be bound to.
fn describe(meta: &NodeMeta) -> serde_json::Value {
    let mut described = json!(meta);
    for (index, field) in meta.fields.iter().enumerate() {
        described["fields"][index]["valueType"] = json!(field.field_type.value_type());
        if let FieldType::List { item } = &field.field_type {
            described["fields"][index]["itemType"] = json!(item.value_type());
        }
    }
    described
}
