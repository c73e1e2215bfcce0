//! The expectations that name only what matters: `active`, `inactive`, `called`, `notCalled` and `calledWith`.

use std::collections::BTreeSet;

use bt_core::diagnostic::Span;
use bt_core::json::{Json, Member, Members, Reader};
use bt_core::meta::NodeKind;
use bt_core::names::{printable, quote};
use bt_core::{Agent, Diagnostic, NodeRef};
use serde_json::Value as Plain;

use super::TickReport;
use super::expect::is_close;
use super::node_names::{NodeNames, has_dynamic_subtree, unknown};
use super::read::object;

const CALLS: [&str; 4] = ["start", "tick", "halt", "end"];

#[derive(Debug, Default)]
pub(super) struct Mentions {
    nodes: Vec<Mention>,
    calls: Vec<Mention>,
    pub called_with: Vec<Member>,
}

#[derive(Debug)]
struct Mention {
    name: String,
    is_wanted: bool,
    span: Span,
}

/// What happened in a step's ticks, as far as it is needed.
#[derive(Default)]
pub(super) struct Received {
    calls: BTreeSet<String>,
    /// The mocks in `calledWith` that have had their values.
    satisfied: BTreeSet<String>,
    last_given: serde_json::Map<String, Plain>,
}

fn mock_of(call: &str) -> &str {
    call.rsplit_once(':').map_or(call, |(mock, _)| mock)
}

impl Mentions {
    pub fn read(members: &Members, reader: &mut Reader) -> Mentions {
        let mut read = |key: &str, is_wanted: bool| -> Vec<Mention> {
            let items = match members.get(key) {
                Some(one) if one.as_str().is_some() => std::slice::from_ref(one),
                json => json.and_then(|json| reader.list(json, &quote(key))).unwrap_or_default(),
            };
            let mention = |json: &Json| {
                let name = reader.text(json, &format!("an item of `{key}`"))?.into();
                Some(Mention { name, is_wanted, span: json.span })
            };
            items.iter().filter_map(mention).collect()
        };
        let (mut nodes, mut calls) = (read("active", true), read("called", true));
        nodes.extend(read("inactive", false));
        calls.extend(read("notCalled", false));
        for Mention { name, span, .. } in &calls {
            if name.rsplit_once(':').is_some_and(|(_, call)| !CALLS.contains(&call)) {
                let help =
                    "write a mock's name, alone or with `:start`, `:tick`, `:halt` or `:end`";
                let error =
                    Diagnostic::error("wrong-type", format!("{} is not a call", quote(name)));
                reader.report(*span, error.with_help(help));
            }
        }
        let called_with = object(members, "calledWith", reader).to_vec();
        called_with.iter().for_each(|mock| _ = reader.object(&mock.value, "a mock's values"));
        Mentions { nodes, calls, called_with }
    }

    pub fn record(&self, report: &TickReport, received: &mut Received) {
        if !self.calls.is_empty() {
            received.calls.extend(report.calls.iter().cloned());
        }
        for Member { key, value: wanted, .. } in &self.called_with {
            for given in
                report.given.get(&**key).into_iter().flatten().map(|given| given.to_serde())
            {
                let is_given = |field: &Member| {
                    given
                        .get(&field.key)
                        .is_some_and(|value| is_close(&field.value.to_serde(), value))
                };
                if wanted.as_object().into_iter().flatten().all(is_given) {
                    received.satisfied.insert(key.clone());
                }
                received.last_given.insert(key.clone(), given);
            }
        }
    }

    /// Returns the names that are not in the agent's tree. `inactive` would always pass for them.
    pub fn unknown_names(&self, agent: &Agent, names: &mut NodeNames) -> Vec<(Span, String)> {
        let tree = agent.tree();
        if self.nodes.is_empty() && self.calls.is_empty() || has_dynamic_subtree(tree) {
            return Vec::new();
        }
        let built_in = crate::plugin().meta().clone();
        let mock_name = |node: NodeRef| match node.target() {
            _ if node.meta().kind == NodeKind::Condition => None,
            None if node.meta().plugin.as_ref() == Some(&built_in) => None,
            target => Some(target.unwrap_or(&node.meta().name).to_string()),
        };
        let mocks = || tree.nodes().filter(|node| mock_name(*node).is_some());
        let nodes = self.nodes.iter().filter(|node| names.find(tree, &node.name).is_empty());
        let nodes = nodes.map(|node| (node.span, unknown("node", &node.name, tree.nodes())));
        let calls = self.calls.iter().map(|call| (call.span, mock_of(&call.name)));
        let calls = calls
            .filter(|(_, mock)| !tree.nodes().filter_map(mock_name).any(|known| known == *mock));
        let what = "mocked action, decorator or service";
        nodes.chain(calls.map(|(span, mock)| (span, unknown(what, mock, mocks())))).collect()
    }

    pub fn differences(
        &self,
        received: &Received,
        agent: &Agent,
        names: &mut NodeNames,
    ) -> Vec<(Span, String)> {
        let mut differences = Vec::new();
        let active = if self.nodes.is_empty() { Vec::new() } else { agent.active_nodes() };
        for Mention { name, is_wanted, span } in &self.nodes {
            if active.iter().any(|node| names.means(name, *node)) != *is_wanted {
                let is = if *is_wanted { "is not" } else { "is" };
                differences.push((*span, format!("{} {is} active", quote(name))));
            }
        }
        for Mention { name, is_wanted, span } in &self.calls {
            if received.calls.iter().any(|call| call == name || mock_of(call) == name) != *is_wanted
            {
                let was = if *is_wanted { "was not" } else { "was" };
                differences.push((*span, format!("{} {was} called", quote(name))));
            }
        }
        for Member { key, value, .. } in
            self.called_with.iter().filter(|mock| !received.satisfied.contains(&mock.key))
        {
            let last =
                received.last_given.get(key).map_or("it was given no values".into(), |given| {
                    format!("it was last given {}", printable(&given.to_string(), 400))
                });
            differences
                .push((value.span, format!("{} was not called with {value}; {last}", quote(key))));
        }
        differences
    }
}
