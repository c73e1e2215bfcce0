//! The API with which a game writes nodes and runs agents.

mod agent;
mod batch;
mod fields;
mod generics;
mod globals;
mod hooks;
mod host;
mod observers;
mod own_impls;
mod own_types;
mod parameters;
mod registry;
mod scopes;
mod series;
mod skipping;
mod subtrees;
mod tasks;
mod timers;
mod typed_names;

use bt_core::prelude::*;
use bt_core::{Capture, Diagnostics, Plugin};
use serde_json::{Value as Json, json};

/// A library of the built-ins and these nodes.
fn library(nodes: Plugin) -> Library {
    let mut registry = bt_nodes::registry();
    registry.add_plugin(&nodes).unwrap();
    Library::new(registry)
}

fn load(library: &mut Library, document: Json) -> Result<Tree, Diagnostics> {
    library.load_str(&document.to_string())
}

fn agent(nodes: Plugin, document: Json) -> Agent {
    Agent::new(&load(&mut library(nodes), document).unwrap())
}

fn codes(problems: &Diagnostics) -> Vec<&str> {
    problems.iter().map(|problem| problem.code()).collect()
}

fn parent(kind: &str, children: impl IntoIterator<Item = Json>) -> Json {
    json!({ "type": kind, "children": Json::from_iter(children) })
}

fn leaf(kind: &str, config: Json) -> Json {
    json!({ "type": kind, "config": config })
}

fn count_in(key: &str) -> Json {
    leaf("ModifyBlackboardValue", json!({ "key": key, "value": 1 }))
}

/// Takes the lines that were logged.
fn lines<H>(host: &mut Capture<H>) -> Vec<String> {
    host.log.drain(..).map(|line| line.message().into()).collect()
}

/// Takes the faults' messages.
fn faults<H>(host: &mut Capture<H>) -> Vec<String> {
    host.faults.drain(..).map(|fault| fault.message().into()).collect()
}
