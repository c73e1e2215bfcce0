//! Native trees, scenarios and manifests. A scenario brings a tree its subtrees, globals and inputs.

use std::ops::ControlFlow;
use std::sync::Arc;

use bt_core::diagnostic::Source;
use bt_core::json::Json;
use bt_core::prelude::*;
use bt_core::{Diagnostics, Limits, export, names};
use bt_nodes::scenario::{Player, Scenario};
use serde_json::json;

use super::{Target, importers};
use crate::exercise::{self, accepted, library};
use crate::{mutate, seeds};

pub const TARGET: Target = Target { seeds, mutate: mutate::json, run };

const MAX_TICKS: u64 = 24;

fn seeds() -> Vec<Vec<u8>> {
    let scenarios = ["rules", "expressions", "generated"].map(seeds::scenarios).concat();
    let folders = ["tests/fixtures", "tests/snapshots", "examples", "benches/trees"];
    let mut all = folders.map(|folder| seeds::files(folder, ".bt.json")).concat();
    all.extend(seeds::files("tests/fixtures", ".manifest.json"));
    all.extend(scenarios.iter().map(seeds::bytes));
    // Every field of every built-in, as a literal and as a binding.
    for meta in bt_nodes::registry().nodes() {
        let (mut config, mut bindings) = (json!({}), json!({}));
        for field in &meta.fields {
            config[&field.name] = field.default.clone().unwrap_or(json!("a"));
            if field.bindable {
                bindings[&field.name] = json!("a");
            }
        }
        let children =
            if meta.child_count().1 == Some(0) { json!([]) } else { json!([{ "type": "Wait" }]) };
        let root = json!({ "type": meta.name, "config": config, "bindings": bindings, "children": children });
        let steps =
            json!([{ "set": { "a": 2 } }, { "set": { "a": "sub" } }, { "set": { "a": [1, 2] } }]);
        let trees = json!({ "sub": { "root": { "type": "Wait" } } });
        all.push(seeds::bytes(
            &json!({ "tree": { "root": root }, "trees": trees, "steps": steps }),
        ));
        all.push(export::manifest([meta]).to_string().into_bytes());
    }
    all
}

fn run(input: &[u8]) -> bool {
    let Some(source) = exercise::source(input) else { return false };
    match Json::parse(&source, &Limits::default(), &mut Diagnostics::new()) {
        Some(json) if json.get("steps").is_some() => !names_a_file(&json) && scenario(&source),
        Some(json) if json.get("nodes").is_some() => manifest(&source),
        _ => importers::tree_file(&source),
    }
}

/// The fuzzer must not wander over the disk.
fn names_a_file(scenario: &Json) -> bool {
    let is_path = |json: &Json| json.as_str().is_some();
    scenario.as_object().into_iter().flatten().any(|member| match &*names::fold(&member.key) {
        "tree" | "globals" | "reload" => is_path(&member.value),
        "trees" => member.value.as_object().into_iter().flatten().any(|tree| is_path(&tree.value)),
        "steps" => member.value.as_list().into_iter().flatten().any(names_a_file),
        _ => false,
    })
}

/// `None` if it is refused.
pub fn start(source: &Arc<Source>) -> Option<(Scenario, Player)> {
    let folder = "no-such-folder".as_ref();
    let scenario = accepted(Scenario::read(source, folder, &Limits::default()))?;
    let player = accepted(scenario.start(library()))?;
    Some((scenario, player))
}

fn scenario(source: &Arc<Source>) -> bool {
    let Some((scenario, mut player)) = start(source) else { return false };
    let first = player.agent().tree().clone();
    accepted(scenario.play(&mut player, |_, report| {
        if report.tick < MAX_TICKS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }));
    exercise::agent(player.agent_mut(), &first);
    // A check cannot be cut short.
    if player.ticks() < MAX_TICKS / 4 {
        accepted(scenario.check(&mut scenario.start(library()).unwrap()));
    }
    true
}

fn manifest(source: &Arc<Source>) -> bool {
    let (limits, mut problems) = (Limits::default(), Diagnostics::new());
    let nodes = export::read_manifest(source, &limits, &mut problems);
    exercise::show(&problems);
    let written = Source::new("written", export::manifest(&nodes).to_string());
    let mut problems = Diagnostics::new();
    let again = export::read_manifest(&written, &limits, &mut problems);
    assert_eq!(export::manifest(&again).to_string(), written.text(), "{problems}");
    export::json_schema(&nodes);
    export::markdown(&nodes);
    export::esengine_templates(&nodes);
    export::behavior3_nodes(&nodes);

    let mut has_run = false;
    for meta in nodes {
        let mut node = NodeSpec::new(&meta.name);
        node.children.extend((meta.child_count().1 != Some(0)).then(|| NodeSpec::new("Wait")));
        let mut library = library();
        if library.registry_mut().insert(bt_nodes::mock::from_meta(meta)).is_ok()
            && let Some(tree) = accepted(library.load(Document::new(node)))
        {
            exercise::agent(&mut Agent::new(&tree), &tree);
            has_run = true;
        }
    }
    has_run
}
