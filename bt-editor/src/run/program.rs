//! The trees of a run, with their source documents and each node's place in its document.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use bt_core::diagnostic::Source;
use bt_core::document::TreeFile;
use bt_core::json::Json;
use bt_core::meta::{FieldType, Flow, NodeKind, NodeMeta};
use bt_core::trace::{NodeId, TraceNode, TraceTree};
use bt_core::{Document, Library, NodeSpec};
use serde::Serialize;

use super::{private_key, split_private};
use crate::folder::Folder;
use crate::nodes::preorder;
use crate::refusal::{Answer, Refusal};
use crate::spelling::standardize;

/// Nodes are numbered consecutively across trees, and keep their numbers as trees are added.
#[derive(Clone, Default, Serialize)]
pub(crate) struct Program {
    pub documents: Vec<Shown>,
    pub nodes: Vec<Node>,
    #[serde(skip)]
    trees: HashMap<u32, Range<usize>>,
}

#[derive(Clone, Serialize)]
pub(crate) struct Shown {
    pub path: Option<String>,
    pub name: Option<String>,
    #[serde(serialize_with = "crate::api::in_order")]
    pub tree: Json,
    /// The preorder indexes of the nodes that take part in a run.
    #[serde(skip)]
    enabled: Vec<usize>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Node {
    pub label: String,
    pub parent: Option<usize>,
    pub document: usize,
    /// Its number among the document's nodes.
    index: Option<usize>,
    acts: bool,
    is_state: bool,
    /// Whether it is a leaf outside any dynamic subtree.
    can_be_forced: bool,
    /// For a SubTree: the scope of its private variables.
    scope: Option<String>,
    /// The keys of the private variables that it names.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    private: Vec<String>,
    /// The other variables that it names.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    shared: Vec<String>,
    #[serde(skip)]
    pub type_name: String,
    #[serde(skip)]
    pub kind: NodeKind,
    /// For a SubTree, its `config`.
    #[serde(skip)]
    pub subtree: Option<Json>,
}

impl Program {
    pub fn number_of(&self, NodeId(tree, position): NodeId) -> Option<usize> {
        self.trees.get(&tree)?.clone().nth(position as usize)
    }

    pub fn id_of(&self, number: usize) -> Option<NodeId> {
        let (tree, range) = self.trees.iter().find(|(_, range)| range.contains(&number))?;
        Some(NodeId(*tree, (number - range.start) as u32))
    }

    /// Returns the scope and name of each private variable used in the subtrees around a node.
    /// Inner scopes come last. This must match `readableAt` in `page/run/variables.js`.
    pub fn private_at(&self, node: usize) -> Vec<(String, String)> {
        let parent = |node: &usize| self.nodes.get(*node)?.parent;
        let above = std::iter::successors(parent(&node), parent);
        let scopes: Vec<_> = above.filter_map(|node| self.nodes[node].scope.as_deref()).collect();
        let keys = self.nodes.iter().flat_map(|node| &node.private);
        let named: BTreeSet<_> = keys.filter_map(|key| split_private(key)).collect();
        let within = |scope| named.iter().filter(move |(own, _)| *own == scope);
        let found = scopes.into_iter().rev().flat_map(within);
        found.map(|(scope, name)| (scope.to_string(), name.to_string())).collect()
    }

    /// Adds a tree. Returns `false` if it was added before.
    pub fn add(
        &mut self,
        number: u32,
        tree: &TraceTree,
        library: &Library,
        folder: &Folder,
    ) -> Answer<bool> {
        if self.trees.contains_key(&number) {
            return Ok(false);
        }
        let base = self.nodes.len();
        let mut homes = Vec::new();
        let mut by_place = HashMap::new();
        for (root, outline) in outlines(tree, library)? {
            let mut add = || self.add_document(tree, root, outline.clone(), library, folder);
            let document = match &tree.nodes[root].place {
                Some(place) => *by_place.entry(place).or_insert_with(add),
                None => add(),
            };
            homes.push((root, document));
        }
        let written: HashMap<_, _> = homes
            .iter()
            .map(|(_, document)| (*document, preorder(&self.documents[*document].tree)))
            .collect();
        // Each node's index in `homes`, and the number of nodes seen so far in each home.
        let (mut home_of, mut counts) = (Vec::new(), vec![0; homes.len()]);
        for (position, node) in tree.nodes.iter().enumerate() {
            let own = homes.binary_search_by_key(&position, |(root, _)| *root);
            let home = own.unwrap_or_else(|_| home_of[node.parent.unwrap_or_default() as usize]);
            let (document, meta) = (homes[home].1, library.registry().get(&node.type_name));
            let flow = meta.and_then(|meta| meta.flow);
            let index = self.documents[document].enabled.get(counts[home]).copied();
            let json = index.and_then(|index| written[&document].get(index).copied());
            let parent = node.parent.map(|parent| base + parent as usize);
            let private = node.variables.iter().filter(|(scope, _)| !scope.is_empty());
            let shared = node.variables.iter().filter(|(scope, _)| scope.is_empty());
            let is_leaf = matches!(node.kind, NodeKind::Action | NodeKind::Condition)
                && flow != Some(Flow::SubTree);
            let config = json.and_then(|json| json.get("config"));
            let label = || meta.map_or(node.type_name.clone(), |meta| label_of(meta, config));
            self.nodes.push(Node {
                label: node.name.clone().unwrap_or_else(label),
                parent,
                document,
                index,
                is_state: node.type_name == "State" && node.kind == NodeKind::Decorator,
                can_be_forced: is_leaf && tree.nodes[0].depth == 0,
                scope: node.scope.clone(),
                private: private.map(|(scope, name)| private_key(scope, name)).collect(),
                shared: shared.map(|(_, name)| name.clone()).collect(),
                subtree: config.filter(|_| flow == Some(Flow::SubTree)).cloned(),
                acts: node.kind == NodeKind::Action && flow != Some(Flow::SubTree),
                type_name: node.type_name.clone(),
                kind: node.kind,
            });
            counts[home] += 1;
            home_of.push(home);
        }
        self.trees.insert(number, base..self.nodes.len());
        Ok(true)
    }

    fn add_document(
        &mut self,
        tree: &TraceTree,
        root: usize,
        outline: NodeSpec,
        library: &Library,
        folder: &Folder,
    ) -> usize {
        let place = tree.nodes[root].place.as_ref();
        let written = place.and_then(|(file, _, offset)| {
            let source = Source::new(file, tree.files.get(file)?);
            let size = enabled_numbers(&outline).len();
            let fits = |top: &NodeSpec| {
                top.spans.node.start() == *offset && enabled_numbers(top).len() == size
            };
            TreeFile::read(&source, library.limits())
                .documents
                .into_iter()
                .find(|one| one.root.as_ref().is_some_and(fits))
        });
        let document = written.unwrap_or_else(|| Document::new(outline).named(&tree.name));
        let mut json = document.to_json();
        standardize(&mut json, library.registry());
        self.documents.push(Shown {
            path: place.and_then(|(file, ..)| folder.name_of_source(file)),
            enabled: document.root.iter().flat_map(enabled_numbers).collect(),
            name: document.name,
            tree: json,
        });
        self.documents.len() - 1
    }
}

/// Returns the label of an unnamed node: the closure or tree that it calls, the variable that it
/// writes, or its type.
fn label_of(meta: &NodeMeta, config: Option<&Json>) -> String {
    let first = meta.fields.first();
    let subject = first.and_then(|field| config?.get(&field.name)?.as_str());
    let verb = meta.display_name.split(' ').next().unwrap_or_default();
    match (subject, first.map(|field| &field.field_type)) {
        (Some(name), _) if matches!(meta.flow, Some(Flow::Named | Flow::SubTree)) => name.into(),
        (Some(variable), Some(FieldType::Variable { writes: true, .. }))
            if meta.display_name.contains("Blackboard") =>
        {
            format!("{verb} {variable}")
        }
        _ => meta.display_name.clone(),
    }
}

/// Rebuilds each document of a tree from the trace alone, with the position of its root. A tree
/// that was built in code has no other source.
fn outlines(tree: &TraceTree, library: &Library) -> Answer<Vec<(usize, NodeSpec)>> {
    let mut depths = Vec::new();
    for node in &tree.nodes {
        depths.push(node.parent.map_or(1, |parent| depths[parent as usize] + 1));
    }
    let limit = library.limits().node_depth;
    if depths.iter().any(|depth| *depth > limit) {
        return Err(Refusal::new(format!("The tree is deeper than the limit of {limit} levels.")));
    }
    let spec = |node: &TraceNode| {
        let mut spec = NodeSpec::new(&node.type_name).aborts(node.abort_type);
        (spec.id, spec.name) = (node.id.clone(), node.name.clone());
        spec
    };
    let (mut specs, mut roots) = (tree.nodes.iter().map(spec).collect::<Vec<_>>(), Vec::new());
    while let Some(mut spec) = specs.pop() {
        spec.children.reverse();
        // The only action with a child is a SubTree.
        let parent = tree.nodes[specs.len()].parent.map(|parent| parent as usize);
        match parent.filter(|parent| tree.nodes[*parent].kind != NodeKind::Action) {
            Some(parent) => specs[parent].children.push(spec),
            None => roots.push((specs.len(), spec)),
        }
    }
    roots.reverse();
    Ok(roots)
}

fn enabled_numbers(root: &NodeSpec) -> Vec<usize> {
    let mut pending = vec![(root, true)];
    let all = std::iter::from_fn(|| {
        let (node, is_reached) = pending.pop()?;
        let takes_part = is_reached && node.is_enabled();
        pending.extend(node.children.iter().rev().map(|child| (child, takes_part)));
        Some(takes_part)
    });
    all.enumerate().filter_map(|(number, takes_part)| takes_part.then_some(number)).collect()
}
