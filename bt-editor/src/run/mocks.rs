//! Mocks for the game's nodes in a simulation.

use std::collections::BTreeMap;

use bt_core::meta::{Flow, NodeKind, NodeMeta};
use bt_core::{Registry, Status, Tree};
use bt_nodes::mock::{self, Given, Mock};
use serde::{Deserialize, Serialize};

use super::Program;
use crate::nodes::preorder;

/// Long enough to see a mocked action run at the page's ten ticks per second.
const USUAL_TICKS: u64 = 10;

/// A mock, in the format of a scenario file.
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub(crate) enum MockSpec {
    Action {
        ticks: u64,
        result: Status,
    },
    /// Reads a variable, so that its result can change during a run that is saved as a scenario.
    Condition {
        key: String,
    },
    Service,
    /// For a type with children that the editor does not know.
    Composite,
}

pub(crate) type Mocks = BTreeMap<String, MockSpec>;

impl MockSpec {
    fn usual(name: &str, kind: NodeKind) -> Option<MockSpec> {
        match kind {
            NodeKind::Action => {
                Some(MockSpec::Action { ticks: USUAL_TICKS, result: Status::Success })
            }
            NodeKind::Condition => Some(MockSpec::Condition { key: name.into() }),
            NodeKind::Service => Some(MockSpec::Service),
            NodeKind::Composite => Some(MockSpec::Composite),
            _ => None,
        }
    }

    fn to_mock(&self) -> Mock {
        match self {
            MockSpec::Action { ticks, result } => Mock::action(*ticks, *result),
            MockSpec::Condition { key } => Mock::condition_on(key),
            MockSpec::Service => Mock::service(),
            MockSpec::Composite => Mock::composite(),
        }
    }
}

fn of_the_game<'m>(
    metas: impl Iterator<Item = &'m NodeMeta>,
) -> impl Iterator<Item = (String, MockSpec)> {
    let built_in = bt_nodes::plugin().meta().clone();
    let own = metas.filter(move |meta| {
        let has_code = meta.flow.is_none() && meta.kind != NodeKind::Composite;
        meta.any_config && meta.kind == NodeKind::Composite
            || has_code && meta.plugin.as_ref() != Some(&built_in)
    });
    own.filter_map(|meta| Some((meta.name.clone(), MockSpec::usual(&meta.name, meta.kind)?)))
}

/// Returns a mock for each of the game's actions, conditions, services and closures in a tree.
pub(super) fn needed_by(tree: &Tree, program: &Program, registry: &Registry) -> Mocks {
    of_the_game(tree.nodes().map(|node| node.meta())).chain(closures(program, registry)).collect()
}

/// Like [`needed_by`], for a program that includes dynamic subtrees. `registry` has the mocks.
pub(super) fn needed_by_all(program: &Program, registry: &Registry) -> Mocks {
    let known = program.nodes.iter().filter_map(|node| registry.get(&node.type_name));
    let unknown = program.nodes.iter().filter(|node| registry.get(&node.type_name).is_none());
    let unknown = unknown.filter_map(|node| {
        Some((node.type_name.clone(), MockSpec::usual(&node.type_name, node.kind)?))
    });
    of_the_game(known).chain(unknown).chain(closures(program, registry)).collect()
}

fn closures(program: &Program, registry: &Registry) -> impl Iterator<Item = (String, MockSpec)> {
    let written = program.documents.iter().flat_map(|document| preorder(&document.tree));
    written.filter_map(|node| {
        let meta = registry
            .get(node.get("type")?.as_str()?)
            .filter(|meta| meta.flow == Some(Flow::Named))?;
        let name = node.get("config")?.get(&meta.fields.first()?.name)?.as_str()?;
        let kind = if meta.kind == NodeKind::Decorator { NodeKind::Service } else { meta.kind };
        Some((name.to_string(), MockSpec::usual(name, kind)?))
    })
}

/// Registers the mocks. The game's other nodes are mocked too, because a dynamic subtree may use
/// them.
pub(super) fn install(mocks: &Mocks, given: &Given, registry: &mut Registry) {
    let others: Mocks = of_the_game(registry.nodes()).collect();
    for (name, spec) in others.iter().chain(mocks) {
        registry.replace(spec.to_mock().reporting_to(given).into_definition(name));
    }
    let given = given.clone();
    registry.set_stand_in(move |name, kind| match MockSpec::usual(name, kind) {
        Some(spec) => spec.to_mock().reporting_to(&given).into_definition(name),
        None => mock::stand_in(name, kind),
    });
}
