//! Builds each node's code.

use std::collections::HashSet;

use super::mentions::Mentioned;
use super::{Built, Compiler};
use crate::base::diagnostic::Span;
use crate::base::names::fold;
use crate::format::meta::{FieldMeta, FieldType, Flow, NodeKind, NodeMeta};
use crate::node::Promises;
use crate::vm::Code;
use crate::{Diagnostic, ListedChild, Loader, NodeDefinition, Setting};

impl Compiler<'_> {
    /// Notes for each node the largest test that it is part of.
    pub(super) fn mark_tests(&mut self) {
        let mut is_test = vec![false; self.expanded.nodes.len()];
        for node in (0..self.node_count()).rev() {
            let meta = &self.expanded.nodes[node as usize].meta;
            let only_tests_below =
                self.expanded.children(node).all(|child| is_test[child as usize]);
            is_test[node as usize] = match meta.flow {
                Some(Flow::Sequence | Flow::Selector | Flow::Pass | Flow::Invert) => {
                    only_tests_below
                }
                Some(Flow::SubTree) => {
                    only_tests_below && self.subtrees.get(&node).is_some_and(|call| !call.is_bound)
                }
                _ => meta.kind == NodeKind::Condition,
            };
        }
        for node in (0..self.node_count()).filter(|node| is_test[*node as usize]) {
            let nodes = &mut self.expanded.nodes;
            let around = nodes[node as usize].parent.and_then(|parent| nodes[parent as usize].test);
            nodes[node as usize].test = around.or(Some(node));
        }
    }

    pub(super) fn build(&mut self) {
        let mut parents = Vec::new();
        for node in 0..self.node_count() {
            self.notes.undecided.node = Some(node);
            let first_use = self.uses.len();
            let definition = self.expanded.drafts[node as usize].definition.clone();
            let mut built = definition
                .and_then(|definition| self.build_node(node, &definition, &mut parents))
                .unwrap_or_default();
            built.reads =
                self.uses[first_use..].iter().fold(0, |reads, (_, one)| reads | one.variable.mask);
            self.built.push(built);
        }
        // Configs are checked in file order, which numbers the variables. A parent's code is built
        // after its children's, so that it can inspect them.
        for (node, definition, config) in parents.into_iter().rev() {
            let built = self.build_code(node, &definition, &config, false).unwrap_or_default();
            self.built[node as usize] = Built { reads: self.built[node as usize].reads, ..built };
        }
    }

    /// A node with code and children is added to `parents` instead.
    fn build_node(
        &mut self,
        node: u32,
        definition: &NodeDefinition,
        parents: &mut Vec<(u32, NodeDefinition, Setting)>,
    ) -> Option<Built> {
        if definition.meta.flow == Some(Flow::SubTree) {
            return self.build_subtree(node);
        }
        let open =
            definition.has_open_fields.then(|| self.with_given_fields(node, &definition.meta));
        let config = self.check_config(node, open.as_ref().unwrap_or(&definition.meta), true)?;
        match definition.meta.flow {
            Some(Flow::Named) => self.build_named(node, &config),
            Some(flow) => Some(Built::of(Code::routing(flow))),
            None if self.expanded.children(node).next().is_some() => {
                parents.push((node, definition.clone(), config));
                None
            }
            None => self.build_code(node, definition, &config, false),
        }
    }

    /// Returns `meta` with a field for each other key that the node's file has.
    fn with_given_fields(&self, node: u32, meta: &NodeMeta) -> NodeMeta {
        let (spec, mut meta) = (self.expanded.drafts[node as usize].spec, meta.clone());
        let mut known: HashSet<_> = meta.fields.iter().map(|field| fold(&field.name)).collect();
        for given in
            spec.config.iter().chain(&spec.bindings).filter(|given| known.insert(fold(&given.key)))
        {
            let field = FieldMeta::new(&given.key, FieldType::Any).with_default(()).bindable();
            meta.fields.push(FieldMeta { multiple: true, ..field });
        }
        meta
    }

    pub(super) fn build_code(
        &mut self,
        node: u32,
        definition: &NodeDefinition,
        config: &Setting,
        is_named: bool,
    ) -> Option<Built> {
        let build = definition.build.as_ref();
        let (code, promises, option_fields, mut declared, matched_slot, mentions) =
            self.loading(node, config, is_named, |loader| {
                (
                    build.and_then(|build| build(loader)),
                    loader.promises,
                    std::mem::take(&mut loader.option_fields),
                    std::mem::take(&mut loader.declared),
                    loader.matched_slot,
                    std::mem::take(&mut loader.mentions),
                )
            });
        let mentions =
            mentions.into_iter().map(|(kind, name, span)| Mentioned { node, kind, name, span });
        self.notes.plain_names.extend(mentions);
        declared.variable = matched_slot.map(|slot| self.table[slot].name.clone());
        self.expanded.nodes[node as usize].declared =
            (!declared.is_empty()).then(|| declared.into());
        self.check_option_fields(node, config, &option_fields);
        if code.is_none() && !self.problems.has_errors() {
            let message = format!(
                "the node `{}` failed to load without reporting an error",
                definition.meta.name
            );
            self.report(node, Span::NONE, Diagnostic::error("bad-definition", message));
        }
        Some(Built { code, behavior: Some(definition.meta.clone()), promises, ..Built::default() })
    }

    pub(super) fn loading<R>(
        &mut self,
        node: u32,
        config: &Setting,
        is_named: bool,
        work: impl FnOnce(&mut Loader) -> R,
    ) -> R {
        let nodes = &self.expanded.nodes;
        let children: Vec<_> =
            self.expanded.children(node).map(|child| &*nodes[child as usize].meta).collect();
        let mut enabled = self.expanded.children(node).enumerate();
        let listed = self.expanded.drafts[node as usize].spec.children.iter().map(|spec| {
            let (index, child) = spec.is_enabled().then(|| enabled.next()).flatten().unzip();
            ListedChild {
                index,
                name: spec.name.as_deref(),
                span: spec.spans.type_name.or(spec.spans.node),
                is_test: child.is_some_and(|child| nodes[child as usize].test.is_some()),
                code: child.and_then(|child| self.built.get(child as usize)?.code.as_ref()),
            }
        });
        let listed: Vec<_> = listed.collect();
        let parent = nodes[node as usize].parent.map(|parent| &*nodes[parent as usize].meta);
        let (resources, abort_type) =
            (&self.environment.resources, nodes[node as usize].abort_type);
        self.expanded.reading(node, self.environment, &mut self.problems, |reader| {
            work(&mut Loader {
                reader,
                resources,
                config,
                children: &children,
                listed_children: &listed,
                parent,
                is_named,
                abort_type,
                promises: Promises::default(),
                test: None,
                forwards_ticks: false,
                declared: Default::default(),
                option_fields: Vec::new(),
                matched_slot: None,
                mentions: Vec::new(),
            })
        })
    }
}
