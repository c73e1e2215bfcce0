//! Flattens the enabled nodes into one array, with each fixed subtree expanded in place.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{Compiler, DocumentRef, Draft};
use crate::base::diagnostic::{Severity, Span};
use crate::base::json::Reader;
use crate::base::names::quote;
use crate::format::meta::{Flow, NodeKind, NodeMeta};
use crate::vm::tree::NodeInfo;
use crate::vm::variables::ScopeId;
use crate::{AbortType, Diagnostic, NodeDefinition, NodeSpec, Text};

/// A limit was exceeded and reported. Continuing would use the resources that the limit protects.
pub(super) struct OverLimit;

#[derive(Default)]
pub(super) struct Expansion<'c> {
    /// The documents that are being expanded, outermost first.
    pub open: Vec<&'c DocumentRef>,
    /// The result of each lookup, by the referring file and the name.
    pub found: HashMap<(Text, Text), Result<&'c DocumentRef, Diagnostic>>,
    /// How many of those lookups failed.
    pub misses: usize,
    pub dynamic_subtrees: usize,
    checked: HashSet<(Text, usize)>,
    /// The files whose read diagnostics have been reported.
    reported: HashSet<Text>,
    /// The number of values in config and declarations so far. A subtree counts each time it is
    /// used.
    weight: usize,
}

#[derive(Clone, Copy)]
struct Position<'c> {
    document: &'c DocumentRef,
    scope: ScopeId,
    parent: Option<u32>,
    child_index: u32,
}

impl<'c> Compiler<'c> {
    pub(super) fn expand(&mut self) -> Result<(), OverLimit> {
        self.expand_document(self.top, self.site.scope, None)
    }

    fn expand_document(
        &mut self,
        document: &'c DocumentRef,
        scope: ScopeId,
        parent: Option<u32>,
    ) -> Result<(), OverLimit> {
        if self.expansion.checked.insert((document.file.key.clone(), document.index)) {
            self.check_document(document, parent)?;
        }
        let defaults =
            document.get().blackboard.iter().map(|declared| declared.span.range().len() / 32 + 1);
        self.weigh(defaults.sum(), document, parent)?;
        self.declare(document, scope, parent);
        if let Some(root) = document.get().root.as_ref().filter(|root| root.is_enabled()) {
            self.expansion.open.push(document);
            self.expand_node(root, Position { document, scope, parent, child_index: 0 })?;
            self.expansion.open.pop();
        }
        Ok(())
    }

    fn expand_node(&mut self, spec: &'c NodeSpec, position: Position<'c>) -> Result<(), OverLimit> {
        let node = self.add_node(spec, position)?;
        if self.expanded.nodes[node as usize].meta.flow == Some(Flow::SubTree) {
            if let Some((document, scope)) = self.open_subtree(node) {
                self.expand_document(document, scope, Some(node))?;
            }
        } else {
            for (child_index, child) in
                (0..).zip(spec.children.iter().filter(|child| child.is_enabled()))
            {
                self.expand_node(child, Position { parent: Some(node), child_index, ..position })?;
            }
        }
        self.expanded.nodes[node as usize].end = self.node_count();
        Ok(())
    }

    #[inline(never)]
    fn add_node(&mut self, spec: &'c NodeSpec, position: Position<'c>) -> Result<u32, OverLimit> {
        let Position { document, scope, parent, child_index } = position;
        let (node, definition) = (self.node_count(), self.definition_of(spec));
        let meta = definition.as_ref().map(|definition| definition.meta.clone());
        let depth =
            parent.map_or(self.site.depth, |parent| self.expanded.nodes[parent as usize].depth + 1);
        self.expanded.nodes.push(NodeInfo {
            meta: meta.unwrap_or_else(|| Arc::new(NodeMeta::new("?", NodeKind::Composite))),
            parent,
            end: node + 1,
            child_index,
            depth,
            test: None,
            abort_type: spec.abort_type,
            scope,
            id: spec.id.as_deref().map(Text::from),
            name: spec.name.as_deref().map(Text::from),
            target: None,
            source: document.get().source.clone(),
            span: spec.spans.node,
            declared: None,
        });
        self.expanded.drafts.push(Draft { spec, document, definition });
        if let Err(error) =
            self.environment.limits.check_nodes(node as usize + 1, depth as usize + 1)
        {
            self.report(node, Span::NONE, error);
            return Err(OverLimit);
        }
        let fields =
            spec.config.iter().chain(&spec.bindings).map(|member| member.value.value_count());
        let labels = [&spec.id, &spec.name].into_iter().flatten().map(|label| label.len() / 32);
        self.weigh(fields.chain(labels).sum(), document, parent)?;
        self.check_type(node);
        Ok(node)
    }

    fn definition_of(&mut self, spec: &'c NodeSpec) -> Option<NodeDefinition> {
        let registry = &self.environment.registry;
        let found = self
            .definitions
            .entry(&spec.type_name)
            .or_insert_with(|| registry.find(&spec.type_name).cloned());
        let likely_kind = match (spec.children.is_empty(), spec.abort_type) {
            (false, _) => NodeKind::Composite,
            (true, AbortType::None) => NodeKind::Action,
            (true, _) => NodeKind::Condition,
        };
        // A stand-in replaces a type that the game may have, and such a type always has a name.
        let name = spec.type_name.rsplit(':').next().filter(|name| !name.trim().is_empty());
        found
            .clone()
            .or_else(|| name.and_then(|_| registry.stand_in_for(&spec.type_name, likely_kind)))
    }

    fn check_type(&mut self, node: u32) {
        let Draft { spec, document, definition } = &self.expanded.drafts[node as usize];
        let environment = self.environment;
        self.expanded.reading(node, environment, &mut self.problems, |mut reader| {
            let span = spec.spans.type_name.or(spec.spans.node);
            let Some(NodeDefinition { meta, .. }) = definition else {
                // The reader has reported a node without a type.
                if !(spec.type_name.is_empty() && document.file.content.diagnostics.has_errors()) {
                    reader.report_with(span, Severity::Error, || {
                        environment.registry.unknown_node(&spec.type_name)
                    });
                }
                return;
            };
            if let Some(advice) = &meta.deprecated {
                let warning = Diagnostic::warning(
                    "deprecated",
                    format!("{} is deprecated", quote(&meta.name)),
                );
                reader.report(span, warning.with_help(advice));
            }
            if let Some(problem) = check_children(meta, spec) {
                reader.report(span, problem);
            }
        });
    }

    /// Runs the checks that apply once per document, including its disabled nodes.
    #[inline(never)]
    fn check_document(
        &mut self,
        document: &DocumentRef,
        included_by: Option<u32>,
    ) -> Result<(), OverLimit> {
        let include = |problem| self.expanded.included_by(included_by, problem);
        let from_reading = &document.file.content.diagnostics;
        let is_new_file = self.expansion.reported.insert(document.file.key.clone());
        if included_by.is_none() {
            self.problems.merge(from_reading);
        } else if is_new_file {
            from_reading.iter().for_each(|problem| self.problems.push(include(problem.clone())));
        }
        let mut reader =
            Reader::new(document.source(), &self.environment.limits, &mut self.problems);
        let mut reader = reader.decorated(&include);
        let root = document.get().root.as_ref();
        check_ids_and_depth(root, &mut reader)?;
        if !root.is_some_and(NodeSpec::is_enabled) && !from_reading.has_errors() {
            let warning =
                Diagnostic::warning("empty-tree", "the tree has no enabled node, so it fails");
            reader.report(
                root.map_or(Span::NONE, |root| root.spans.type_name),
                warning.with_help("add or enable a node"),
            );
        }
        Ok(())
    }

    fn weigh(
        &mut self,
        weight: usize,
        document: &DocumentRef,
        parent: Option<u32>,
    ) -> Result<(), OverLimit> {
        self.expansion.weight += weight;
        if self.expansion.weight <= self.environment.limits.json_values() {
            return Ok(());
        }
        let message = format!(
            "the tree has more config values than a tree of {} nodes may have",
            self.environment.limits.nodes
        );
        let error = Diagnostic::error("too-many-nodes", message)
            .with_help("a subtree's config counts each time it is used: use fewer subtrees, or raise `Limits::nodes`");
        match parent {
            Some(parent) => self.report(parent, Span::NONE, error),
            None => self.problems.push(error.in_file(document.source().name())),
        }
        Err(OverLimit)
    }
}

fn check_ids_and_depth(root: Option<&NodeSpec>, reader: &mut Reader) -> Result<(), OverLimit> {
    let mut first_with_id = HashMap::new();
    let mut to_visit: Vec<_> = root.map(|root| (root, 1)).into_iter().collect();
    let mut lineage = Vec::new();
    while let Some((spec, depth)) = to_visit.pop() {
        lineage.truncate(depth - 1);
        lineage.push(spec);
        if let Err(error) = reader.limits().check_nodes(0, depth) {
            reader.report(spec.spans.type_name, error);
            return Err(OverLimit);
        }
        if let Some(id) = &spec.id {
            let first: &NodeSpec = first_with_id.entry(id).or_insert(spec);
            if !std::ptr::eq(first, spec) {
                reader.report_with(spec.spans.id.or(spec.spans.node), Severity::Error, || {
                    let message = format!(
                        "the id {} is already used by an earlier {}",
                        quote(id),
                        quote(&first.type_name)
                    );
                    Diagnostic::error("duplicate-id", message)
                        .in_node(crate::format::document::path(
                            lineage.iter().map(|spec| spec.label()),
                        ))
                        .with_help("give each node a unique id")
                });
            }
        }
        to_visit.extend(spec.children.iter().rev().map(|child| (child, depth + 1)));
    }
    Ok(())
}

fn check_children(meta: &NodeMeta, spec: &NodeSpec) -> Option<Diagnostic> {
    let count = spec.children.iter().filter(|child| child.is_enabled()).count();
    let (name, kind) = (quote(&meta.name), meta.kind.name());
    let error = |rule: &str, help: &str| {
        let message = format!("the {kind} {name} takes {rule}, but has {count}");
        Some(Diagnostic::error("wrong-child-count", message).with_help(help))
    };
    match meta.child_count() {
        (_, Some(0)) if count > 0 => {
            error("no children", "put it and the children side by side in a Sequence")
        }
        (_, Some(most)) if count > most => {
            error("one child", "wrap the children in a Sequence or a Selector")
        }
        (least, _) if count < least => {
            error("one child", "put the node that it applies to in its `children`")
        }
        (_, most) if count == 0 && most != Some(0) => Some(
            Diagnostic::warning("no-children", format!("{name} has no children"))
                .with_help("add some, or remove it"),
        ),
        _ => None,
    }
}
